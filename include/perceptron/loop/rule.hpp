#pragma once

// What a mistake is, which planes it moves, and what a model predicts.
//
// Each function takes estimates that lie within `tolerance` of the plain scores, and calls `plain` when that leaves
// doubt. So an estimate can make a decision faster, but never different.

#include <utility>

#include "options.hpp"
#include "planes.hpp"

namespace perceptron::detail {

/// The planes that a mistake moves, each toward the row (+1) or away from it (-1).
template <int Classes>
struct Correction {
  struct Move {
    Index plane;
    int sign;
  };
  explicit Correction(Index planes) : moves(planes) {}

  void clear() { count = 0; }
  void add(Index plane, int sign) { moves[count++] = {plane, sign}; }
  const Move* begin() const { return moves.data(); }
  const Move* end() const { return begin() + (Classes == 1 ? 1 : count); }

  PerPlane<Move, Classes> moves;
  Index count = 0;
};

/// A little less than x, so that "above this" includes x itself.
template <Real Score>
Score just_below(Score x) {
  return x - (std::abs(x) * std::numeric_limits<Score>::epsilon() + std::numeric_limits<Score>::min());
}

/// The first plane from k whose estimate is above `floor`, or the number of planes.
template <class Scores, Real Score>
EIGEN_ALWAYS_INLINE Index next_above(const Scores& estimates, Index k, Score floor) {
  if constexpr (Contiguous<Scores, Score>) {
    return first_negative<Score>(k, estimates.size(),
                                 [&, first = estimates.data()](Index at, auto load)
                                     PERCEPTRON_INLINE_LAMBDA { return floor - load(first + at); });
  } else {
    while (k < estimates.size() && estimates.coeff(k) <= floor) ++k;
    return k;
  }
}

/// The plane with the highest plain score, the lowest on a tie. `top` is the highest estimate.
template <class Scores, Real Score, class Plain>
Index highest(const Scores& estimates, Score top, Score tolerance, const Plain& plain) {
  const Score contending = just_below(top - 2 * tolerance);
  Index best = next_above(estimates, 0, contending);
  bool scored = false;
  for (Index k = best; (k = next_above(estimates, k + 1, contending)) < estimates.size();) {
    if (!scored) top = plain(best);
    scored = true;
    if (const Score score = plain(k); score > top) {
      best = k;
      top = score;
    }
  }
  return best;
}

/// Exactly 0 predicts -1.
template <Real Score, class Plain>
int predicted_sign(Score estimate, Score tolerance, const Plain& plain) {
  const Score score = std::abs(estimate) > tolerance ? estimate : plain();
  return 2 * static_cast<int>(std::signbit(0 - score)) - 1;  // score > 0 would become a branch that cannot be predicted
}

/// The class with the highest score or, for a single plane, the sign.
template <class Scores, Real Score, class Plain>
int predicted_label(const Scores& estimates, Score tolerance, const Plain& plain) {
  if (estimates.size() == 1) return predicted_sign(estimates.coeff(0), tolerance, [&] { return plain(0); });
  return static_cast<int>(highest(estimates, estimates.maxCoeff(), tolerance, plain));
}

/// The same from plain scores.
template <class Scores>
int predicted_label(const Scores& scores) {
  if (scores.size() == 1 || scores.size() > 8) {
    return predicted_label(scores, typename Scores::Scalar{0}, [&](Index k) { return scores.coeff(k); });
  }
  int best = 0;  // among a few, arithmetic is faster than a branch that cannot be predicted
  auto top = scores.coeff(0);
  for (int k = 1; k < scores.size(); ++k) {
    best += (k - best) * static_cast<int>(scores.coeff(k) > top);
    top = std::max(top, scores.coeff(k));
  }
  return best;
}

struct Rule {
  double margin = 0;
  bool joint = false;
  /// The label that is +1 for the first plane: +1 in a binary model, a class in a multiclass one.
  int first_class = 1;
  /// Training counts every tie as a mistake. The pocket counts wrong predictions, and prediction wins some ties.
  bool counts_predictions = false;

  Rule for_predictions() const { return {0, joint, first_class, true}; }
  int sign(int label, Index plane) const { return label == first_class + plane ? +1 : -1; }

  /// The binary rule, y * score <= margin, on a plain score.
  template <Real Score>
  EIGEN_ALWAYS_INLINE bool misses(int y, Score score) const {
    return falls_short(static_cast<Score>(y) * score, y < 0);
  }

  /// The same on an estimate.
  template <Real Score, class Plain>
  EIGEN_ALWAYS_INLINE bool misses(int y, Score estimate, Score tolerance, const Plain& plain) const {
    const auto signed_by_y = [y](Score score) { return static_cast<Score>(y) * score; };
    return falls_short(signed_by_y(estimate), tolerance, y < 0, [&] { return signed_by_y(plain()); });
  }

  /// Whether a row is a mistake for any of several planes; if so, `correction` says how to mend it.
  template <Real Score, class Plain>
  bool misses(int label, Vector<Score>& estimates, Score tolerance, const Plain& plain,
              Correction<Eigen::Dynamic>& correction) const {
    const Index own = label - first_class;
    const bool present = own >= 0 && own < estimates.size();
    constexpr Score lowest = std::numeric_limits<Score>::lowest();
    const Score own_estimate = present ? std::exchange(estimates.coeffRef(own), lowest) : Score{0};  // set aside
    const Score top = estimates.maxCoeff();
    correction.clear();

    if (joint) {
      // The true class must beat its best rival by more than the margin.
      if (own_estimate - top > margin + 2 * tolerance) return false;
      const Index rival = top == lowest ? Index{own == 0} : highest(estimates, top, tolerance, plain);
      if (!falls_short(own_estimate - top, 2 * tolerance, own < rival, [&] { return plain(own) - plain(rival); })) {
        return false;
      }
      correction.add(own, +1);
      correction.add(rival, -1);
      return true;
    }

    // One against the rest: the binary rule for each plane.
    if (present && misses(+1, own_estimate, tolerance, [&] { return plain(own); })) correction.add(own, +1);
    if (-top > margin + tolerance) return correction.count > 0;
    const auto floor = just_below<Score>(-margin - tolerance);
    for (Index k = -1; (k = next_above(estimates, k + 1, floor)) < estimates.size();) {
      if (k != own && misses(-1, estimates.coeff(k), tolerance, [&] { return plain(k); })) correction.add(k, -1);
    }
    return correction.count > 0;
  }

  /// The same on plain scores.
  template <Real Score>
  bool misses(int label, Vector<Score>& scores, Correction<Eigen::Dynamic>& correction) const {
    const Index own = label - first_class;
    const Score own_score = own >= 0 && own < scores.size() ? scores.coeff(own) : Score{0};
    return misses(
        label, scores, Score{0}, [&](Index k) { return k == own ? own_score : scores.coeff(k); }, correction);
  }

 private:
  template <Real Score>
  EIGEN_ALWAYS_INLINE bool falls_short(Score lead, bool wins_tie) const {
    if (lead > margin) [[likely]] {
      return false;
    }
    return !counts_predictions || !wins_tie || lead < margin;
  }

  template <Real Score, class Plain>
  EIGEN_ALWAYS_INLINE bool falls_short(Score lead, Score tolerance, bool wins_tie, const Plain& plain_lead) const {
    if (lead > margin + tolerance) return false;
    if (lead < margin - tolerance) return true;
    return falls_short(plain_lead(), wins_tie);
  }
};

inline Rule rule_for(bool binary, Multiclass scheme, const Options& options) {
  return {options.update_margin, !binary && scheme == Multiclass::Joint, binary ? 1 : 0};
}

}  // namespace perceptron::detail
