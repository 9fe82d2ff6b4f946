#pragma once

// Which of the rules a run follows, and what a model predicts. Both work on plain scores.

#include "binary_rule.hpp"
#include "joint_rule.hpp"
#include "options.hpp"

namespace perceptron::detail {

/// The class with the highest score or, for a single plane, the sign. Exactly 0 predicts -1.
template <class Scores>
int predicted_label(const Scores& scores) {
  if (scores.size() > 1) return static_cast<int>(best_class(scores));
  return 2 * static_cast<int>(std::signbit(0 - scores.coeff(0))) - 1;  // score > 0 would become a branch
}

/// The same counted from 0, so that the signs -1 and +1 are the classes 0 and 1.
template <class Scores>
int predicted_class(const Scores& scores) {
  return std::max(predicted_label(scores), 0);
}

struct Rule {
  double margin = 0;
  bool joint = false;
  /// The label of the first plane: +1 in a binary model, and a class in a multiclass one.
  int first_class = 1;

  /// A passive-aggressive step reaches the margin only up to rounding, so the rule's margin is then made slightly
  /// smaller. Otherwise the row could remain a mistake for ever.
  template <Real Scalar>
  static Rule of(bool binary, Multiclass scheme, const Options& options) {
    const double share = options.update == Update::Fixed ? 1 : std::same_as<Scalar, float> ? 1 - 0x1p-12 : 1 - 0x1p-32;
    return {margin_of(options) * share, !binary && scheme == Multiclass::Joint, binary ? 1 : 0};
  }

  /// The plane of a label. It is out of range if this run trains only some classes, and the label is not among them.
  Index plane_of(int label) const { return label - first_class; }

  /// The label y that a row has for one plane: +1 for the plane of its own class, and -1 for any other.
  template <int Classes>
  int sign(int label, Index plane) const {
    return Classes == 1 ? label : 2 * static_cast<int>(plane == plane_of(label)) - 1;
  }

  /// Replaces `moves`, and returns whether the row is a mistake.
  template <Real Score, int Classes>
  bool judge(int label, const Vector<Score, Classes>& scores, Moves<Classes>& moves) const {
    moves.clear();
    if (Classes != 1 && joint) {
      joint_rule(scores, plane_of(label), margin, moves);
    } else {
      for (Index k = 0; k < scores.size(); ++k) binary_rule(k, sign<Classes>(label, k), scores.coeff(k), margin, moves);
    }
    return !moves.empty();
  }

  /// What the planes should predict for a label, if they are joint or there is just one.
  int truth(int label) const { return joint ? label : sign<Eigen::Dynamic>(label, 0); }
};

}  // namespace perceptron::detail
