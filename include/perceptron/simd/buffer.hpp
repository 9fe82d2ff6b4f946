#pragma once

#include <memory>

#include "../core/pages.hpp"

namespace perceptron::detail::simd {

inline constexpr Index cache_line = 64;

/// The smallest multiple of `step` that is at least `count`.
inline Index round_up(Index count, Index step) { return (count + step - 1) / step * step; }

/// An array that starts on a cache line, since a vector that straddles two takes twice as long to load. Eigen aligns
/// only for the width that the program was compiled for. The values are not initialised.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size) : values_(new (alignment) T[static_cast<std::size_t>(size)]) {
    prefer_huge_pages(data(), size);
  }
  Buffer(Index size, T fill) : Buffer(size) { std::fill_n(data(), size, fill); }

  bool empty() const { return values_ == nullptr; }
  T* data() const { return values_.get(); }
  T& operator[](Index i) const { return data()[i]; }

 private:
  static constexpr std::align_val_t alignment{cache_line};
  struct Release {
    void operator()(T* values) const { ::operator delete[](values, alignment); }
  };
  std::unique_ptr<T, Release> values_;
};

}  // namespace perceptron::detail::simd
