#pragma once

#include <algorithm>
#include <optional>

#include "../core/error.hpp"
#include "../core/types.hpp"

namespace perceptron {

/// How well a score ranks the rows of one class above the rest, over every threshold. It is exact up to a quarter of a
/// million rows. Past that, neighbouring scores are pooled, so its memory is bounded.
class RocCurve {
 public:
  struct Point {
    double false_positives;  ///< the share of the other rows that score at least the threshold
    double true_positives;   ///< the share of the class's rows that do
  };

  void add(double score, bool positive) {
    if (std::isnan(score)) detail::fail("the score is NaN");
    add({score, positive ? 1.0 : 0.0, positive ? 0.0 : 1.0});
  }
  void merge(const RocCurve& other) {
    for (const Level& level : other.levels_) add(level);
  }

  /// From (0, 0) to (1, 1). Empty unless there are rows of both kinds.
  std::vector<Point> points() const {
    std::vector<Point> curve{{0, 0}};
    for (const Level& level : pooled(levels_, 0)) {
      curve.push_back({curve.back().false_positives + level.negatives, curve.back().true_positives + level.positives});
    }
    const Point all = curve.back();
    if (all.false_positives == 0 || all.true_positives == 0) return {};
    for (Point& point : curve)
      point = {point.false_positives / all.false_positives, point.true_positives / all.true_positives};
    return curve;
  }

  /// The chance that a row of the class outscores another row, with a tie counting half.
  std::optional<double> area() const {
    const std::vector<Point> curve = points();
    if (curve.empty()) return std::nullopt;
    double sum = 0;
    for (std::size_t i = 1; i < curve.size(); ++i) {
      sum += (curve[i].false_positives - curve[i - 1].false_positives) *
             (curve[i].true_positives + curve[i - 1].true_positives) / 2;
    }
    return std::min(sum, 1.0);
  }

 private:
  static constexpr std::size_t most_levels = std::size_t{1} << 18U;

  struct Level {
    double score;
    double positives;
    double negatives;
  };

  void add(const Level& level) {
    levels_.push_back(level);
    rows_ += level.positives + level.negatives;
    if (levels_.size() <= most_levels) return;
    levels_ = pooled(std::move(levels_), 0);
    if (levels_.size() > most_levels / 2) levels_ = pooled(std::move(levels_), 16 * rows_ / most_levels);
  }

  /// By falling score, with equal scores as one level, and neighbours too while they have at most so many rows.
  static std::vector<Level> pooled(std::vector<Level> levels, double most_rows) {
    const auto higher = [](const Level& a, const Level& b) { return a.score > b.score; };
    if (!std::is_sorted(levels.begin(), levels.end(), higher)) std::sort(levels.begin(), levels.end(), higher);
    std::vector<Level> result;
    for (const Level& level : levels) {
      Level* last = result.empty() ? nullptr : &result.back();
      if (last != nullptr && (last->score == level.score ||
                              last->positives + last->negatives + level.positives + level.negatives <= most_rows)) {
        last->positives += level.positives;
        last->negatives += level.negatives;
      } else {
        result.push_back(level);
      }
    }
    return result;
  }

  std::vector<Level> levels_;
  double rows_ = 0;
};

}  // namespace perceptron
