#pragma once

// A filter for one plane on dense rows that have been checked: dot products in vectors, which lie within one Tolerance
// of the plain scores. It needs only a bound on the length of all the rows, and one on |w|.

#include "../data/rows.hpp"
#include "../simd/dots.hpp"
#include "tolerance.hpp"

namespace perceptron::detail {

template <Real Scalar, int Dim>
simd::RowList<Scalar> row_list(const DenseRows<Scalar, Dim>& rows, Span span, Index ahead) {
  return {rows.values, rows.stride, rows.width, span, ahead};
}

template <Real S, int Dim>
class DotsFilter {
 public:
  using Scalar = S;
  using Score = Wide<Scalar>;
  struct Tuning {
    Index rows_ahead;
    bool in_groups;
  };

  /// `longest` is at least the length of every row.
  DotsFilter(DenseRows<Scalar, Dim> rows, const Planes<Scalar, 1, Dim>& plane, const Targets& targets, Scalar longest,
             Tuning tuning)
      : rows_(rows),
        plane_(plane),
        targets_(targets),
        longest_(longest),
        tuning_(tuning),
        tolerance_(rows.dimension()),
        length_(finite_length(plane.weights)) {}

  Index next_suspect(Span span, const Rule& rule) {
    const simd::RowList<Scalar> list = row_list(rows_, span, tuning_.rows_ahead);
    const Score bias = plane_.bias[0];
    const Score floor = rule.margin + doubt_;
    const Scalar* w = plane_.weights.data();
    const auto [position, product] =
        span.list == nullptr
            ? simd::call<simd::FirstRowBelow<false>>(&list, targets_.labels(), w, bias, floor, tuning_.in_groups)
            : simd::call<simd::FirstRowBelow<true>>(&list, targets_.labels(), w, bias, floor, tuning_.in_groups);
    product_ = product;
    return position;
  }

  Vector<Score, 1> scores(Index row, const Rule& rule) {
    const Score estimate = product_ + Score{plane_.bias[0]};
    const Score lead = targets_.label(row) * estimate;
    return Vector<Score, 1>(is_near(lead, doubt_, rule.margin) ? score_near_a_tie(row, estimate, rule) : estimate);
  }

  /// |w + step x| <= |w| + |step| |x|, with room for the rounding of the update.
  void moved(Index /*plane*/, Index /*row*/, Scalar step) {
    length_ = (length_ + std::abs(Score{step}) * longest_) * (1 + 4 * std::numeric_limits<Scalar>::epsilon());
    doubt_ = tolerance(longest_);
  }

 private:
  Score tolerance(Score row_length) const { return tolerance_(row_length * length_ + std::abs(plane_.bias[0])); }

  /// Doubt may come from loose bounds on |w| and |x|, so they are renewed before the plain score is asked. Whole
  /// numbers often tie exactly, and then no bound would help.
  [[gnu::noinline]] Score score_near_a_tie(Index row, Score estimate, const Rule& rule) {
    const Score lead = targets_.label(row) * estimate;
    if (lead != rule.margin) {
      length_ = finite_length(plane_.weights);
      doubt_ = tolerance(longest_);
      if (!is_near(lead, tolerance(finite_length(rows_[row])), rule.margin)) return estimate;
    }
    return plane_.score(0, rows_[row]);
  }

  DenseRows<Scalar, Dim> rows_;
  const Planes<Scalar, 1, Dim>& plane_;
  const Targets& targets_;
  Score longest_;
  Tuning tuning_;
  Tolerance<Scalar> tolerance_;
  Score length_;  ///< at least |w|
  /// The tolerance of the longest row, which therefore holds for every row.
  Score doubt_ = tolerance(longest_);
  Scalar product_ = 0;  ///< of the last suspect
};

}  // namespace perceptron::detail
