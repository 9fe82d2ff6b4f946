#pragma once

#include "../features/unknown_values.hpp"
#include "../models/metrics.hpp"

namespace perceptron {

/// Predictions against the truth, by class name, over any number of chunks or folds.
struct Evaluation {
  Vocabulary classes{};   ///< the model's, then any that only the evaluated rows have
  Confusion confusion{};  ///< by number in `classes`
  double majority_rows = 0;
  UnknownValues unknown{};  ///< of a whole table or file
  LeftOut left_out{};       ///< likewise

  double rows() const { return confusion.rows(); }
  double accuracy() const { return confusion.accuracy(); }
  /// The accuracy of always answering the commonest class of the training rows.
  double baseline() const { return rows() == 0 ? 0 : majority_rows / rows(); }

  void merge(const Evaluation& other) {
    const List<int> ids = classes.merge(other.classes);
    other.confusion.for_each(
        [&](int truth, int predicted, double rows) { confusion.add(ids[truth], ids[predicted], rows); });
    majority_rows += other.majority_rows;
    unknown += other.unknown;
    left_out += other.left_out;
  }
};

}  // namespace perceptron
