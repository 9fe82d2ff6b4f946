#pragma once

#include <unordered_map>

#include "../models/roc.hpp"
#include "trained.hpp"

namespace perceptron {

/// Predictions against the truth, by class name, over any number of chunks or folds.
struct Evaluation {
  Vocabulary classes{};      ///< the model's, then any that only the evaluated rows have
  Confusion confusion{};     ///< by number in `classes`
  double majority_rows = 0;  ///< those whose class was the commonest in training
  UnknownValues unknown{};   ///< of a whole table or file
  LeftOut left_out{};        ///< likewise
  RocCurve roc{};            ///< of the second of two classes
  /// The sum of -log(the probability of the true class), if the model gives probabilities.
  std::optional<double> total_log_loss{};

  double rows() const { return confusion.rows(); }
  double accuracy() const { return confusion.accuracy(); }
  /// The accuracy of always answering the commonest class of the training rows.
  double baseline() const { return rows() == 0 ? 0 : majority_rows / rows(); }
  /// The mean log loss of a row. Lower is better; a coin scores 0.693. A probability counts as at least 1e-15.
  std::optional<double> log_loss() const {
    return total_log_loss && rows() > 0 ? std::optional(*total_log_loss / rows()) : std::nullopt;
  }

  void merge(const Evaluation& other) {
    const List<int> ids = classes.merge(other.classes);
    other.confusion.for_each(
        [&](int truth, int predicted, double rows) { confusion.add(ids[truth], ids[predicted], rows); });
    majority_rows += other.majority_rows;
    unknown += other.unknown;
    left_out += other.left_out;
    roc.merge(other.roc);
    if (other.total_log_loss) total_log_loss = total_log_loss.value_or(0) + *other.total_log_loss;
  }
};

namespace detail {

/// How a model did on one row.
struct RowResult {
  int predicted;
  bool wrong;
  double log_loss;
};

inline List<RowResult> judge(const ScoredRows& rows, const Calibration& calibration) {
  const auto probabilities = calibration.probabilities_batch(rows.scores);
  List<RowResult> results;
  for (Index i = 0; i < rows.scores.rows(); ++i) {
    const int predicted = predicted_class(rows.scores.row(i));
    const int truth = rows.classes[i];
    results.push_back(
        {predicted, predicted != truth, -std::log(std::max(truth < 0 ? 0 : probabilities(i, truth), 1e-15))});
  }
  return results;
}

/// Adds rows of the table, with their scores, to an evaluation that has the model's classes first.
inline void add_rows(Evaluation& evaluation, const Trained& trained, const std::optional<Calibration>& calibration,
                     const Table& table, feature::Rows rows, const ScoredRows& scored) {
  const List<int> ids = evaluation.classes.merge(table.schema.classes);
  const auto majority =
      std::max_element(trained.class_rows.begin(), trained.class_rows.end()) - trained.class_rows.begin();
  const Calibration used = calibration.value_or(Calibration{});
  const List<RowResult> results = judge(scored, used);
  std::unordered_map<Index, double> pairs;  // counted first, which is quicker than telling the matrix of each row
  double loss = 0;
  for (Index at = 0; at < results.ssize(); ++at) {
    ++pairs[ids[table.class_ids[rows.data()[at]]] * limits::classes + results[at].predicted];
    loss += results[at].log_loss;
    evaluation.majority_rows += scored.classes[at] == majority ? 1 : 0;
    if (trained.binary() && scored.classes[at] >= 0)
      evaluation.roc.add(used.sharpness * scored.scores(at, 0), scored.classes[at] == 1);
  }
  for (const auto& [pair, count] : pairs) {
    evaluation.confusion.add(static_cast<int>(pair / limits::classes), static_cast<int>(pair % limits::classes), count);
  }
  if (calibration) evaluation.total_log_loss = evaluation.total_log_loss.value_or(0) + loss;
}

}  // namespace detail

}  // namespace perceptron
