#pragma once

// Rosenblatt's rule. One-vs-rest is the same rule for each of several planes.

#include "moves.hpp"

namespace perceptron::detail {

/// A row with the label y, -1 or +1, is a mistake if y (w . x + b) <= margin. The plane then moves by y.
template <Real Score, int Classes>
void binary_rule(Index plane, int y, Score score, double margin, Moves<Classes>& moves) {
  if (y * score <= margin) moves.add(plane, y);
}

}  // namespace perceptron::detail
