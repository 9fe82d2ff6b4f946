#pragma once

// The joint rule for many classes, also called Kesler's construction.

#include "best_class.hpp"
#include "moves.hpp"

namespace perceptron::detail {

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
