#pragma once

#include <utility>

namespace perceptron::detail {

/// A bool that becomes false when it is moved from. A class uses it to say that its other members hold something, which
/// after a move they no longer do.
class ResetOnMove {
 public:
  ResetOnMove(bool value = false) : value_(value) {}  // NOLINT(google-explicit-constructor)
  ResetOnMove(const ResetOnMove&) = default;
  ResetOnMove& operator=(const ResetOnMove&) = default;
  ResetOnMove(ResetOnMove&& other) noexcept : value_(std::exchange(other.value_, false)) {}
  ResetOnMove& operator=(ResetOnMove&& other) noexcept {
    value_ = std::exchange(other.value_, false) && this != &other;
    return *this;
  }
  ~ResetOnMove() = default;

  operator bool() const { return value_; }  // NOLINT(google-explicit-constructor)

 private:
  bool value_;
};

}  // namespace perceptron::detail
