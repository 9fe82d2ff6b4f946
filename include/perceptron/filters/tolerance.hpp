#pragma once

// How far an estimate can lie from the plain score, and what to do when that leaves the rule in doubt.

#include "finder.hpp"

namespace perceptron::detail {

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

/// Whether the plain score may lie on the other side of `threshold`, or on it.
template <Real Score>
bool is_near(Score estimate, Score tolerance, double threshold) {
  return !(std::abs(estimate - threshold) > tolerance);
}

/// The class with the highest plain score, given estimates of which `top` is the highest. If several may be that class,
/// their estimates are replaced by plain(k). The others can stay, being lower than the best plain score.
template <Real Score, int Classes, std::invocable<Index> Plain>
Index settle_best(Vector<Score, Classes>& scores, Score top, Score tolerance, const Plain& plain) {
  const auto contends = [floor = top - 2 * tolerance](Score score) { return score >= floor; };
  Score* const end = scores.data() + scores.size();
  Score* best = std::find_if(scores.data(), end, contends);
  bool best_is_plain = false;
  for (Score* other = best; (other = std::find_if(other + 1, end, contends)) != end;) {
    if (!std::exchange(best_is_plain, true)) *best = plain(best - scores.data());
    *other = plain(other - scores.data());
    if (*other > *best) best = other;
  }
  return best - scores.data();
}

/// Replaces estimates by plain(k) wherever the rule's answer could depend on the difference.
template <Real Score, int Classes, std::invocable<Index> Plain>
void settle(Vector<Score, Classes>& scores, Score tolerance, int label, const Rule& rule, const Plain& plain) {
  if (Classes == 1 || !rule.joint) {
    for (Index k = 0; k < scores.size(); ++k) {
      if (is_near(rule.sign<Classes>(label, k) * scores.coeff(k), tolerance, rule.margin)) {
        scores.coeffRef(k) = plain(k);
      }
    }
    return;
  }
  const Index own = rule.plane_of(label);
  const Score own_estimate = std::exchange(scores.coeffRef(own), std::numeric_limits<Score>::lowest());  // set aside
  const Score top = scores.maxCoeff();
  const bool certainly_right = own_estimate - top > rule.margin + 2 * tolerance;
  const Index rival = certainly_right ? own : settle_best(scores, top, tolerance, plain);
  scores.coeffRef(own) = own_estimate;
  if (certainly_right || !is_near(own_estimate - top, 2 * tolerance, rule.margin)) return;
  scores.coeffRef(rival) = plain(rival);
  scores.coeffRef(own) = plain(own);
}

}  // namespace perceptron::detail
