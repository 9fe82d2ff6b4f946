#pragma once

// Sums and lengths of whole rows.

#include "../core/arithmetic.hpp"
#include "../simd/sums.hpp"

namespace perceptron::detail {

/// An Eigen vector whose values are contiguous, and whose length is dynamic or more than 32.
template <class T>
concept LongContiguous = HasAddress<T> && T::InnerStrideAtCompileTime == 1 &&
                         (T::SizeAtCompileTime == Eigen::Dynamic || T::SizeAtCompileTime > 32);

/// sums += step * x, with each product rounded.
template <class Sums, Real Scalar, class Row>
PERCEPTRON_INLINE void add_scaled(Sums sums, Scalar step, const Row& x) {
  if constexpr (LongContiguous<Sums> && LongContiguous<Row>) {
    if (x.size() >= 4) return simd::call<simd::AddScaled>(sums.data(), step, x.data(), x.size());
  }
  if constexpr (EigenDense<Row> && !LongContiguous<Row>) {
    sums.array() += step * x.array().template cast<Scalar>() + Scalar{0};
  } else {
    for_each_entry(x, [&](Index j, Scalar value) { sums.coeffRef(j) += rounded_product(step, value); });
  }
}

/// An upper bound on |x| that allows for the rounding and underflow of its sum of squares.
template <Real Scalar>
Scalar length_from_squares(Scalar squares, Index count) {
  using Limits = std::numeric_limits<Scalar>;
  const auto terms = static_cast<Scalar>(count + 2);
  return std::sqrt(squares + terms * Limits::min()) * (1 + terms * Limits::epsilon());
}

/// An upper bound on |x|. It is not finite if the row is not, or if its squares overflow.
template <class Row>
auto length_bound(const Row& x) {
  if constexpr (EigenDense<Row>) {
    return length_from_squares(x.squaredNorm(), x.size());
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

}  // namespace perceptron::detail
