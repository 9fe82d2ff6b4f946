#pragma once

// The score of one plane for a row that nothing has checked: it finds the row's length as it goes.

#include "../core/span.hpp"
#include "../data/rows.hpp"
#include "../loop/planes.hpp"

namespace perceptron::detail {

/// A score of one plane, and how far from it the plain score can be.
template <Real Score>
struct Estimate {
  Score value;
  Score tolerance;
};

/// One plane is scored by dot products from this many dense features.
inline constexpr Index wide_row = 64;

/// `length` is at least |w|, and `next` is a row to start loading.
template <Real Scalar, int Dim>
EIGEN_ALWAYS_INLINE Estimate<Wide<Scalar>> estimate_wide(const Planes<Scalar, 1, Dim>& plane, Scalar length,
                                                         const DenseRow<Scalar, Dim>& x, const Scalar* next,
                                                         Index row) {
  using Score = Wide<Scalar>;
  const Tolerance<Scalar> tolerance(x.size());
  const auto [squares, product] = dots<Scalar, 2, 1>({x.data(), plane.weights.data()}, x.data(), x.size(), next);
  const Score magnitude = Score{length_from_squares(squares, x.size())} * length + std::abs(plane.bias[0]);
  if (tolerance.holds(magnitude)) return {Score{product} + plane.bias[0], tolerance(magnitude)};
  return {checked_score(plane.score(0, x), x, row), 0};
}

template <Real Scalar, int Dim, class Row>
EIGEN_ALWAYS_INLINE Estimate<Wide<Scalar>> estimate(const Planes<Scalar, 1, Dim>& plane, const Row& x, Index row) {
  if constexpr (EigenDense<Row> && (Dim == Eigen::Dynamic || Dim >= wide_row)) {
    if (x.size() >= wide_row) return estimate_wide<Scalar>(plane, length_bound(plane.weights), x, x.data(), row);
  }
  return {checked_score(plane.score(0, x), x, row), 0};
}

/// The row that lies about 4 KiB after span[at], to start loading.
template <Rows Source, Real Scalar>
EIGEN_ALWAYS_INLINE const Scalar* row_ahead(const Source& rows, Span span, Index at, const Scalar* otherwise) {
  if constexpr (requires { rows.stride; }) {
    const Index ahead = rows.dimension() > 512 ? 1 : rows.dimension() > 128 ? 3 : 6;
    if (at + ahead < span.size) return rows[span[at + ahead]].data();
  }
  return otherwise;
}

/// Calls use(row, x, estimate) for each row of the span, while that returns true. Returns where it stopped.
template <Real Scalar, int Dim, Rows Source, class Use>
EIGEN_ALWAYS_INLINE Index for_each_estimate(const Planes<Scalar, 1, Dim>& plane, const Source& rows, Span span,
                                            Index offset, const Use& use) {
  const Scalar length = length_bound(plane.weights);
  for (Index at = 0; at < span.size; ++at) {
    const auto x = rows[span[at]];
    if (!use(span[at], x, estimate_wide(plane, length, x, row_ahead(rows, span, at, x.data()), offset + span[at]))) {
      return at;
    }
  }
  return span.size;
}

}  // namespace perceptron::detail
