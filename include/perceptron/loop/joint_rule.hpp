#pragma once

// The joint rule for many classes, also called Kesler's construction.

#include "moves.hpp"

namespace perceptron::detail {

/// The class with the highest score, other than `except`. The lowest class wins a tie.
template <class Scores>
Index best_class(const Scores& scores, Index except = std::numeric_limits<Index>::max()) {
  Index best = except == 0 ? 1 : 0;
  auto top = scores.coeff(best);
  // This is arithmetic and not an `if`, because a processor cannot guess which class will win.
  for (Index i = 1; i < scores.size() - (except < scores.size() ? 1 : 0); ++i) {
    const Index k = i + static_cast<Index>(i >= except);
    best = std::max(best, k * static_cast<Index>(scores.coeff(k) > top));
    top = std::max(top, scores.coeff(k));
  }
  return best;
}

/// A row is a mistake unless its own class beats the best rival by more than the margin. Its own plane then moves
/// toward it, and the rival's away.
template <Real Score, int Classes>
void joint_rule(const Vector<Score, Classes>& scores, Index own, double margin, Moves<Classes>& moves) {
  const Index rival = best_class(scores, own);
  if (scores.coeff(own) - scores.coeff(rival) > margin) return;
  moves.add(own, +1);
  moves.add(rival, -1);
}

}  // namespace perceptron::detail
