#pragma once

// The size of a passive-aggressive update: PA-I of Crammer, Dekel, Keshet, Shalev-Shwartz and Singer (2006).

#include "moves.hpp"

namespace perceptron::detail {

/// How much a step of 1 along a row adds to that row's score: |x|^2, and 1 more if the bias moves too.
template <Real Scalar, class Row>
Wide<Scalar> gain_of_a_step(const Row& x, bool fit_bias) {
  Wide<Scalar> squares = 0;
  for_each_entry(x, [&](Index /*j*/, Scalar value) { squares += rounded_product<Wide<Scalar>>(value, value); });
  return squares + (fit_bias ? 1 : 0);
}

/// Makes each move the smallest that gives the row its margin, but no larger than `most`. The two moves of the joint
/// rule raise one lead together, so each goes half the way. score(k) is the plain score of plane k.
template <int Classes, std::invocable<Index> ScoreOf, Real Score>
void passive_aggressive(Moves<Classes>& moves, bool joint, const ScoreOf& score, Score gain, double margin,
                        double most) {
  const auto step_for = [&](Score lead, Score per_step) {
    return static_cast<double>(std::clamp<Score>((margin - lead) / per_step, 0, most));
  };
  if (Classes != 1 && joint) {
    const double step = step_for(score(moves.begin()[0].plane) - score(moves.begin()[1].plane), 2 * gain);
    for (auto& move : moves) move.steps *= step;
  } else {
    for (auto& move : moves) move.steps *= step_for(move.steps * score(move.plane), gain);
  }
}

}  // namespace perceptron::detail
