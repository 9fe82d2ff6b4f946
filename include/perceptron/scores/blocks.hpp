#pragma once

#include "dense.hpp"
#include "tile.hpp"

namespace perceptron::detail {

/// Finds the mistakes of several planes on long dense rows. A Tile estimates a few rows at once; after an update, only
/// the planes that moved are estimated again for the rows that remain. Each estimate is within one Tolerance.
template <Rows Source, class Weights>
class BlockScores {
  using Scalar = typename Source::Scalar;
  using Score = Wide<Scalar>;
  static constexpr Index height = Tile<Scalar>::height;

 public:
  BlockScores(const Source& rows, const Weights& planes, const Task& task, const Survey<Scalar>& survey)
      : rows_(rows),
        planes_(planes),
        targets_(task.targets),
        reach_(Score{survey.longest} + 1),
        tolerance_(rows.dimension()),
        tile_(rows.dimension()),
        products_(planes.count(), height),
        estimates_(planes.count()),
        magnitudes_(Vector<Score>::Zero(planes.count())) {
    for (Index k = 0; k < planes.count(); ++k) measure(k);
  }

  Index first_mistake(Span span, const Rule& rule, Correction<Eigen::Dynamic>& correction) {
    for (Index at = 0; at < span.size; ++at) {
      const Index row = span[at];
      if (next_ == held_count_ || held_[next_] != row) estimate_from(span.from(at));
      for (const Index k : moved_) products_(k, next_) = dot(rows_[row], planes_.normal(k));
      estimates_ = products_.col(next_++).template cast<Score>() + planes_.bias.template cast<Score>();
      const Score tolerance = tolerance_(reach_ * largest_);
      const auto plain = [&](Index k) {
        measure(k);
        return planes_.score(k, rows_[row]);
      };
      if (rule.misses(targets_.label(row), estimates_, tolerance, plain, correction)) return at;
    }
    return span.size;
  }

  auto direction(Index row) const { return rows_[row]; }

  void moved(Index k, Index /*row*/, Scalar step) {
    if (std::find(moved_.begin(), moved_.end(), k) == moved_.end()) moved_.push_back(k);
    magnitudes_[k] += std::abs(Score{step}) * reach_;
    magnitudes_[k] *= 1 + 4 * std::numeric_limits<Scalar>::epsilon();
    largest_ = std::max(largest_, magnitudes_[k]);
  }

 private:
  void estimate_from(Span span) {
    tile_.take(rows_, span);
    tile_.template multiply<false>(planes_.weights.data(), planes_.count(), products_.data());
    held_count_ = std::min(height, span.size);
    for (Index at = 0; at < held_count_; ++at) held_[at] = span[at];
    next_ = 0;
    moved_.clear();
  }

  void measure(Index k) {
    magnitudes_[k] = std::max<Score>(finite_length(planes_.normal(k)), std::abs(planes_.bias[k]));
    largest_ = magnitudes_.maxCoeff();
  }

  Source rows_;
  const Weights& planes_;
  const Targets& targets_;
  Score reach_;  ///< at least |x| + 1 for every row
  Tolerance<Scalar> tolerance_;
  Tile<Scalar> tile_;
  Matrix<Scalar> products_;
  Vector<Score> estimates_;
  Vector<Score> magnitudes_;  ///< at least |w_k| and |b_k|
  Score largest_ = 0;
  Eigen::Array<Index, height, 1> held_ = Eigen::Array<Index, height, 1>::Zero();  ///< the rows in products_
  Index held_count_ = 0;
  Index next_ = 0;
  List<Index> moved_;  ///< planes whose products_ are out of date
};

}  // namespace perceptron::detail
