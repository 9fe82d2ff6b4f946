#pragma once

// No weight or score may overflow unnoticed. Checking every update would be slow, so a bound on the weights is kept,
// and updates are checked only in a run for which that bound is not enough.

#include "../data/row_arithmetic.hpp"
#include "options.hpp"

namespace perceptron::detail {

/// How far some updates can take the weights.
template <Real Scalar>
class Growth {
  using Score = Wide<Scalar>;

 public:
  /// No row is longer than `row_length`, or weighs more than `row_weight`. Rounding can at most double a step.
  Growth(const Options& options, double row_weight, Score row_length, Index dimension)
      : per_update_(2 * options.learning_rate * row_weight * (row_length + 1)),
        per_weight_((row_length + 1) * std::sqrt(static_cast<Score>(dimension + 1))) {}

  /// A bound on the weights after so many updates, from one before them.
  Score bound_after(Score bound, Score updates) const { return bound + per_update_ * updates; }

  /// Whether so many updates could overflow a weight, a score, the sums for the average or the squares of |w|.
  bool may_overflow(Score bound, Score updates) const {
    const Score score = (bound_after(bound, updates) + 1) * per_weight_;
    return !(is_finite(score) && score < std::min<Score>(std::numeric_limits<Scalar>::max() / 8, 1e150));
  }

 private:
  Score per_update_;
  Score per_weight_;  ///< a score is at most this times the bound on the weights
};

/// Throws if `update` with these arguments would overflow.
template <class Weights, class Row>
[[gnu::noinline]] void require_room(const Weights& planes, Index k, typename Weights::Scalar step, const Row& x,
                                    bool fit_bias) {
  bool fits = is_finite(step) && (!fit_bias || is_finite(planes.bias[k] + step));
  if constexpr (Weights::binary && Weights::dim == Eigen::Dynamic && EigenDense<Row>) {
    // Lengths are quicker to find, and nearly always settle it.
    if (fits && is_finite(4 * (length_bound(planes.weights) + std::abs(step) * length_bound(x)))) return;
  }
  for_each_entry(x, [&, w = planes.normal(k)](Index j, typename Weights::Scalar value) {
    fits &= is_finite(w.coeff(j) + rounded_product(step, value));
  });
  if (!fits) fail_overflow("a weight");
}

}  // namespace perceptron::detail
