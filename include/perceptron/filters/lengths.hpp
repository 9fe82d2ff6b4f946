#pragma once

// A filter for one plane on dense rows that need not have been checked. It finds each row's length along with its dot
// product, which gives that row a Tolerance of its own. A row with NaN or infinity has no finite length, so it goes on
// to the plain score, which refuses it.

#include "dots.hpp"

namespace perceptron::detail {

/// The estimate, if it is certainly on the plain score's side of `threshold`, and otherwise the plain score. `length`
/// is at least |w|.
template <Real Scalar, int Dim>
Wide<Scalar> score_from_products(const Planes<Scalar, 1, Dim>& plane, Scalar length, const DenseRow<Scalar, Dim>& x,
                                 simd::Products<Scalar> products, double threshold, Index row) {
  using Score = Wide<Scalar>;
  const Tolerance<Scalar> tolerance(x.size());
  const Score magnitude = Score{length_from_squares(products.with_itself, x.size())} * length + std::abs(plane.bias[0]);
  const Score estimate = Score{products.with_other} + plane.bias[0];
  if (tolerance.holds(magnitude) && !is_near(estimate, tolerance(magnitude), threshold)) return estimate;
  return checked_score(plane.score(0, x), x, row);
}

/// The same for a row that comes alone, by Eigen's dot.
template <Real Scalar, int Dim>
Wide<Scalar> score_by_dot(const Planes<Scalar, 1, Dim>& plane, Scalar length, const DenseRow<Scalar, Dim>& x,
                          double threshold, Index row) {
  return score_from_products(plane, length, x, {x.dot(plane.weights), x.squaredNorm()}, threshold, row);
}

/// The same for the first row of a span. The rows of a matrix fetch a later one as they are multiplied.
template <Real Scalar, int Dim, Rows Source>
Wide<Scalar> score_of_first(const Planes<Scalar, 1, Dim>& plane, Scalar length, const Source& rows, Span span,
                            Index rows_ahead, double threshold, Index row) {
  if constexpr (std::same_as<Source, DenseRows<Scalar, Dim>>) {
    const simd::RowList<Scalar> list = row_list(rows, span, rows_ahead);
    simd::Products<Scalar> products{};
    simd::call<simd::RowProducts<>>(&list, Index{1}, plane.weights.data(), &products);
    return score_from_products(plane, length, rows[span[0]], products, threshold, row);
  } else {
    return score_by_dot(plane, length, rows[span[0]], threshold, row);
  }
}

template <Rows Source, int Dim>
class LengthsFilter {
 public:
  using Scalar = typename Source::Scalar;

  LengthsFilter(Source rows, const Planes<Scalar, 1, Dim>& plane, const Targets& targets, Index rows_ahead)
      : rows_(std::move(rows)),
        plane_(plane),
        targets_(targets),
        rows_ahead_(rows_ahead),
        length_(length_bound(plane.weights)) {}

  Index next_suspect(Span span, const Rule& rule) {
    score_[0] =
        score_of_first(plane_, length_, rows_, span, rows_ahead_, targets_.label(span[0]) * rule.margin, span[0]);
    return 0;
  }
  const auto& scores(Index /*row*/, const Rule& /*rule*/) const { return score_; }
  void moved(Index /*plane*/, Index /*row*/, Scalar /*step*/) { length_ = length_bound(plane_.weights); }

 private:
  Source rows_;
  const Planes<Scalar, 1, Dim>& plane_;
  const Targets& targets_;
  Index rows_ahead_;
  Scalar length_;
  Vector<Wide<Scalar>, 1> score_{Wide<Scalar>{0}};
};

}  // namespace perceptron::detail
