#pragma once

// The plain arithmetic that defines every result. Faster code may only agree with it.

#include <cmath>
#include <cstring>

#include "row.hpp"

namespace perceptron::detail {

/// std::isfinite, but read from the bits in memory, which -ffast-math cannot assume away.
template <Real Scalar>
bool is_finite(Scalar value) {
  if constexpr (sizeof(Scalar) > sizeof(double)) {
    // The layout of long double varies. This factor takes every finite one into the range of double.
    return is_finite(static_cast<double>(value * std::numeric_limits<Scalar>::min()));
  } else {
    using Bits = std::conditional_t<sizeof(Scalar) == 4, std::uint32_t, std::uint64_t>;
    constexpr Bits exponent = (~Bits{0} >> 1U) & (~Bits{0} << (std::numeric_limits<Scalar>::digits - 1));
    const volatile Scalar stored = value;
    const Scalar loaded = stored;
    Bits bits = 0;
    std::memcpy(&bits, &loaded, sizeof bits);
    return (bits & exponent) != exponent;
  }
}

template <Real Scalar>
bool is_positive(Scalar value) {
  return is_finite(value) && value > 0;
}

/// a * b, rounded before it is used. A compiler may fuse a product with the next sum into one multiply-add, which
/// rounds only once and so gives other bits. Adding 0 gives it something harmless to fuse with instead. On x86-64, an
/// empty asm statement that claims to change the product also prevents fusing, and costs no addition.
template <Real Scalar>
Scalar rounded_product(Scalar a, Scalar b) {
#if defined(__GNUC__) && defined(__x86_64__)
  if constexpr (sizeof(Scalar) <= sizeof(double)) {
    Scalar product = a * b;
    __asm__("" : "+x"(product));
    return product;
  }
#endif
  return a * b + Scalar{0};
}

/// The plain score: widen, round each product, sum from left to right, then add the bias.
template <class Row, std::invocable<Index> Weights, Real Scalar>
inline Wide<Scalar> plain_score(const Row& x, const Weights& weight, Scalar bias) {
  Wide<Scalar> sum = 0;
  for_each_entry(x, [&](Index j, Scalar value) { sum += rounded_product<Wide<Scalar>>(value, weight(j)); });
  return sum + bias;
}

/// Refuses NaN and infinity, naming the row and column. `row` is negative for a row that is not part of a batch.
template <class Row>
void require_finite(const Row& x, Index row) {
  for_each_entry(x, [&](Index j, auto value) {
    if (is_finite(value)) return;
    if (row < 0) fail("column ", j, " is NaN or infinite");
    fail("row ", row, ", column ", j, " is NaN or infinite");
  });
}

/// A score that is not finite comes from a bad row or from overflow. It must be refused, because NaN <= 0 is false and
/// the rule would take the row to be right.
template <Real Score, class Row>
Score checked_score(Score score, const Row& x, Index row) {
  if (is_finite(score)) return score;
  require_finite(x, row);
  fail_overflow("a score");
}

}  // namespace perceptron::detail
