#pragma once

// The plain arithmetic that defines every result. Faster code may only agree with it.

#include <cmath>
#include <cstring>

#include "row.hpp"
#include "vectors.hpp"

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

/// a * b, rounded. Compilers fuse a product into the next sum; this gives them a zero to fuse it with instead.
template <Real Scalar>
Scalar rounded_product(Scalar a, Scalar b) {
  return a * b + Scalar{0};
}

/// The plain score: widen, round each product, sum from left to right, then add the bias.
template <class Row, std::invocable<Index> Weights, Real Scalar>
EIGEN_ALWAYS_INLINE Wide<Scalar> plain_score(const Row& x, const Weights& weight, Scalar bias) {
  Wide<Scalar> sum = 0;
  for_each_entry(x, [&](Index j, Scalar value) {
    sum += rounded_product<Wide<Scalar>>(value, weight(j));
    keep_loop();
  });
  return sum + bias;
}

/// An Eigen vector whose values lie together.
template <class T, class Scalar>
concept Contiguous = HasAddress<T> && T::InnerStrideAtCompileTime == 1 && std::same_as<typename T::Scalar, Scalar>;

template <EigenDense X, Contiguous<typename X::Scalar> W>
requires Contiguous<X, typename X::Scalar>

    EIGEN_ALWAYS_INLINE typename X::Scalar dot(const X& x, const W& w) {
  return dots<typename X::Scalar, 1>({x.data()}, w.data(), x.size())[0];
}

/// weights += step * x, with each product rounded.
template <class Weights, Real Scalar, class Row>
EIGEN_ALWAYS_INLINE void add_scaled(Weights weights, Scalar step, const Row& x) {
  if constexpr (Contiguous<Weights, Scalar> && Contiguous<Row, Scalar>) {
    add_scaled(weights.data(), step, x.data(), x.size());
  } else if constexpr (EigenDense<Row>) {
    weights.array() += step * x.array().template cast<Scalar>() + Scalar{0};
  } else {
    for_each_entry(x, [&](Index j, Scalar value) {
      weights.coeffRef(j) += rounded_product(step, value);
      keep_loop();
    });
  }
}

/// Refuses NaN and infinity by name. `row` is negative for a row that came alone.
template <class Row>
void require_finite(const Row& x, Index row) {
  for_each_entry(x, [&](Index j, auto value) {
    if (is_finite(value)) return;
    if (row < 0) fail("column ", j, " is NaN or infinite");
    fail("row ", row, ", column ", j, " is NaN or infinite");
  });
}

/// A score that is not finite comes from a bad row or from overflow. NaN <= 0 is false, so it must not pass.
template <Real Score, class Row>
Score checked_score(Score score, const Row& x, Index row) {
  if (is_finite(score)) return score;
  require_finite(x, row);
  fail_overflow("a score");
}

/// An upper bound on |x| that allows for the rounding and underflow of its sum of squares.
template <Real Scalar>
Scalar length_from_squares(Scalar squares, Index count) {
  using Limits = std::numeric_limits<Scalar>;
  const auto terms = static_cast<Scalar>(count + 2);
  return std::sqrt(squares + terms * Limits::min()) * (1 + terms * Limits::epsilon());
}

/// Not finite if the row is not, or if its squares overflow.
template <class Row>
auto length_bound(const Row& x) {
  if constexpr (EigenDense<Row>) {
    return length_from_squares(dot(x, x), x.size());
  } else {
    return length_bound(DenseRow<std::remove_cvref_t<decltype(*x.values)>>(x.values, x.count));
  }
}

/// The same for finite values, with the largest Scalar where the squares overflow.
template <class Row>
auto finite_length(const Row& x) {
  const auto length = length_bound(x);
  return is_finite(length) ? length : std::numeric_limits<std::remove_const_t<decltype(length)>>::max();
}

/// How far a score summed in Scalar, in any order, fused or not, can lie from the plain score.
///
/// A sum of d rounded products errs by at most d u sum|x_j w_j| <= d u |x| |w|, where u = eps / 2, and by
/// min_normal for each product that underflows. Both sums err so. The other half of each eps pays for the
/// second-order terms, for adding the bias, and for the rounding of this bound and of the comparison that uses it.
template <Real Scalar>
class Tolerance {
 public:
  explicit Tolerance(Index dimension)
      : relative_(static_cast<Wide<Scalar>>(dimension + 4) *
                  (std::numeric_limits<Scalar>::epsilon() + std::numeric_limits<Wide<Scalar>>::epsilon())),
        absolute_(static_cast<Wide<Scalar>>(dimension + 1) * std::numeric_limits<Scalar>::min()) {}

  /// `magnitude` is at least |x| |w| + |bias|.
  Wide<Scalar> operator()(Wide<Scalar> magnitude) const { return relative_ * magnitude + absolute_; }

  /// The argument needs d eps to be small, and no partial sum to overflow.
  bool holds(Wide<Scalar> magnitude) const {
    return relative_ < 0.25 && is_finite(magnitude) && magnitude < std::numeric_limits<Scalar>::max() / 4;
  }

 private:
  Wide<Scalar> relative_;
  Wide<Scalar> absolute_;
};

}  // namespace perceptron::detail
