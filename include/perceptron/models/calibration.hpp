#pragma once

// From scores to probabilities.

#include "metrics.hpp"

namespace perceptron {

/// Class k has a probability in proportion to exp(sharpness * its score). The one score of a binary model is that of
/// +1, against 0 for -1. So the most probable class is always the predicted one.
struct Calibration {
  double sharpness = 1;  ///< > 0

  /// For what `decision` returns: the probabilities of -1 and +1, or of each class.
  template <Real Score>
  Vector<double> probabilities(Score score) const {
    return probabilities(Vector<Score, 1>(score));
  }
  template <EigenVector Scores>
  Vector<double> probabilities(const Scores& scores) const {
    Vector<double> result(std::max<Index>(scores.size(), 2));
    fill(scores, result.data());
    return result;
  }

  /// For what `decision_batch` returns: a row of probabilities for each row of scores.
  template <EigenDense Scores>
  auto probabilities_batch(const Scores& scores) const {
    Matrix<double, Eigen::RowMajor> result(scores.rows(), std::max<Index>(scores.cols(), 2));
    for (Index i = 0; i < scores.rows(); ++i) fill(scores.row(i), result.data() + i * result.cols());
    return result;
  }

 private:
  template <class Scores>
  void fill(const Scores& scores, double* result) const {
    const Index classes = std::max<Index>(scores.size(), 2);
    const Index first = classes - scores.size();
    result[0] = 0;
    for (Index k = first; k < classes; ++k) result[k] = static_cast<double>(scores.coeff(k - first));
    const double top = *std::max_element(result, result + classes);
    double total = 0;
    for (Index k = 0; k < classes; ++k)
      total += result[k] = result[k] == top ? 1 : std::exp(sharpness * (result[k] - top));
    for (Index k = 0; k < classes; ++k) result[k] /= total;
  }
};

namespace detail {

/// Scores of rows that the model was not trained on, one row each.
struct ScoredRows {
  Matrix<double> scores;
  List<int> classes;  ///< from 0, also for a single score
  List<double> weights;
};

/// Finds the sharpness of least log loss, by Newton's method.
///
/// The loss is convex in the sharpness. Its slope is the expected score less the true class's, and its curvature is the
/// variance of the score. If every row were right the sharpness would grow without end, so, as Platt (1999) proposed,
/// each row's truth is spread over all the classes by about one part in the number of rows. A row whose scores are far
/// larger than most, as an outlier's are, is scaled down, lest it outweigh all the others.
template <class Parts>
class SharpnessSearch {
 public:
  explicit SharpnessSearch(const Parts& parts) : parts_(parts) {
    List<double> ranges;
    for_each_row([&](const ScoredRows& part, Index i) {
      ++rows_;
      if (range_of(part, i) > 0) ranges.push_back(range_of(part, i));
    });
    if (ranges.empty()) return;
    const auto usual = ranges.begin() + (ranges.ssize() - 1) * 3 / 4;
    std::nth_element(ranges.begin(), usual, ranges.end());
    unit_ = *usual;
  }

  Calibration best() const {
    if (!is_positive(unit_) || !is_finite(1e6 / unit_)) return {};
    // Scores that tell nothing get the lowest sharpness, which still keeps their order.
    double low = 1e-3;
    double high = 1e6;
    double at = 2;
    for (int round = 0; round < 60; ++round) {
      const auto [slope, curvature] = derivatives(at);
      (slope > 0 ? high : low) = at;
      const double newton = curvature > 0 ? at - slope / curvature : 0;
      const double next = newton >= low && newton <= high ? newton : std::sqrt(low * high);
      if (std::abs(std::exchange(at, next) - next) < 1e-3 * next) break;
    }
    return {static_cast<float>(at) / unit_};  // rounded, so that the last bits of the system's exp do not matter
  }

 private:
  static double range_of(const ScoredRows& part, Index i) {
    const auto scores = part.scores.row(i);
    return scores.size() == 1 ? std::abs(scores[0]) : scores.maxCoeff() - scores.minCoeff();
  }

  /// With very many classes, some of the rows are enough to fit one number.
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    for (const ScoredRows& part : parts_) {
      const Index stride = 1 + std::min(part.scores.size() >> 17U, part.scores.rows() >> 8U);
      for (Index i = 0; i < part.scores.rows(); i += stride) {
        if (part.weights[i] > 0) visit(part, i);
      }
    }
  }

  /// The slope and curvature of the loss, for scores measured in units of their usual range.
  std::pair<double, double> derivatives(double sharpness) const {
    const double doubt = 2 / (rows_ + 2);
    double slope = 0;
    double curvature = 0;
    List<double> scores;
    for_each_row([&](const ScoredRows& part, Index i) {
      scores.assign(part.scores.cols() == 1 ? 1 : 0, 0.0);
      const double divisor = std::max(unit_, range_of(part, i) / 4);
      for (Index k = 0; k < part.scores.cols(); ++k) scores.push_back(part.scores(i, k) / divisor);
      const double top = *std::max_element(scores.begin(), scores.end());
      double total = 0;
      double sum = 0;
      double squares = 0;
      double truth = (1 - doubt) * (scores[part.classes[i]] - top);
      for (const double score : scores) {
        const double gap = score - top;
        const double share = gap == 0 ? 1 : std::exp(sharpness * gap);
        total += share;
        sum += share * gap;
        squares += share * gap * gap;
        truth += doubt * gap / static_cast<double>(scores.size());
      }
      slope += part.weights[i] * (sum / total - truth);
      curvature += part.weights[i] * (squares - sum * sum / total) / total;
    });
    return {slope, curvature};
  }

  const Parts& parts_;
  double rows_ = 0;
  double unit_ = 0;
};

}  // namespace detail

/// The Calibration under which these rows' labels are likeliest. The model must not have been trained on them, or the
/// probabilities will be too sure. A few hundred rows are enough.
template <TrainingSet Data, Predicts<Data> Model>
Calibration calibrate(const Model& model, const Data& held_out) {
  const detail::Targets truth = detail::targets_for(model, held_out);
  std::array<detail::ScoredRows, 1> all{{{model.decision_batch(held_out).template cast<double>(), {}, {}}}};
  detail::ScoredRows& rows = all[0];
  if (truth.highest_label() >= std::max<Index>(rows.scores.cols(), 2)) {
    detail::fail("label ", truth.highest_label(), " is not one of the model's ", rows.scores.cols(), " classes");
  }
  for (Index i = 0; i < rows.scores.rows(); ++i) {
    rows.classes.push_back(std::max(truth.label(i), 0));
    rows.weights.push_back(truth.weight(i));
  }
  return detail::SharpnessSearch(all).best();
}

}  // namespace perceptron
