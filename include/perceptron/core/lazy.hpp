#pragma once

#include <atomic>
#include <utility>

namespace perceptron::detail {

/// A value that const methods compute when first asked, safely from several threads.
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy& other) { *this = other; }
  Lazy(Lazy&& other) noexcept = default;
  Lazy& operator=(Lazy&& other) noexcept = default;
  Lazy& operator=(const Lazy& other) {
    if (this == &other) return *this;
    status_ = other.ready() ? Ready : Stale;
    if (status_ == Ready) value_ = other.value_;
    return *this;
  }
  ~Lazy() = default;

  void reset() { status_ = Stale; }
  /// The value to change, or null if there is none yet.
  T* if_ready() { return ready() ? &value_ : nullptr; }
  bool ready() const { return std::atomic_ref(status_).load(std::memory_order_acquire) == Ready; }

  template <class Compute>
  const T& get(const Compute& compute) const {
    if (ready()) return value_;
    T value = compute();
    int expected = Stale;
    if (std::atomic_ref(status_).compare_exchange_strong(expected, Writing)) {
      value_ = std::move(value);
      std::atomic_ref(status_).store(Ready, std::memory_order_release);
    }
    while (!ready()) continue;  // another thread is moving its result in
    return value_;
  }

 private:
  enum : int { Stale, Writing, Ready };
  mutable T value_;
  mutable int status_ = Stale;
};

}  // namespace perceptron::detail
