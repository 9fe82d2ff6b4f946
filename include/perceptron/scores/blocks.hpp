#pragma once

#include "../loop/learner.hpp"
#include "bytes.hpp"
#include "tile.hpp"

namespace perceptron::detail {

/// Finds the mistakes of several planes on long dense rows: from the 8-bit copy while that pays, else a Tile at a time.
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
        floats_(planes),
        tile_(floats_),
        bytes_(survey.bytes, planes.count()),
        has_bytes_(!survey.bytes.empty()),
        estimates_(planes.count()),
        refined_(planes.count()) {
    if (has_bytes_) measure_all();
  }

  Index first_mistake(Span span, const Rule& rule, Correction<Eigen::Dynamic>& correction) {
    for (Index at = 0; at < span.size; ++at) {
      if (has_bytes_ && bytes_.visited(1)) measure_all();
      const Span rest = span.from(at);
      if (on_bytes() ? misses_by_bytes(rest, rule, correction) : misses_by_tile(rest, rule, correction)) return at;
    }
    return span.size;
  }

  auto direction(Index row) const { return rows_[row]; }

  void moved(Index k, Index /*row*/, Scalar /*step*/) {
    if (on_bytes()) return bytes_.set(k, planes_.normal(k), finite_length(planes_.normal(k)));
    floats_.set(k, planes_.normal(k).data(), planes_.bias[k]);
    if (std::find(moved_.begin(), moved_.end(), k) == moved_.end()) moved_.push_back(k);
  }

 private:
  bool on_bytes() const { return has_bytes_ && bytes_.at_work(); }

  void measure_all() {
    for (Index k = 0; k < planes_.count(); ++k) moved(k, 0, 0);
    next_ = held_count_;
  }

  bool misses(Index row, Vector<Score>& estimates, Score tolerance, const Rule& rule,
              Correction<Eigen::Dynamic>& correction) const {
    const auto plain = [&](Index k) { return planes_.score(k, rows_[row]); };
    return rule.misses(targets_.label(row), estimates, tolerance, plain, correction);
  }

  /// After an update, only the planes that moved are multiplied again with the rows that remain in the tile.
  bool misses_by_tile(Span rest, const Rule& rule, Correction<Eigen::Dynamic>& correction) {
    if (next_ == held_count_ || held_[next_] != rest[0]) {
      tile_.take(floats_, rows_, rest);
      held_count_ = std::min(height, rest.size);
      for (Index at = 0; at < held_count_; ++at) held_[at] = rest[at];
      next_ = 0;
      moved_.clear();
    }
    for (const Index k : moved_) tile_.renew(floats_, next_, k);
    const Score tolerance = tile_.estimate(floats_, next_++, estimates_);
    return misses(rest[0], estimates_, tolerance, rule, correction);
  }

  /// Where the rule would ask for a plain score, it first gets a dot product, and is then asked again with the finer
  /// tolerance of those. A plane that it did not ask about is too far from mattering for its coarse estimate to
  /// mislead.
  bool misses_by_bytes(Span rest, const Rule& rule, Correction<Eigen::Dynamic>& correction) {
    const Index row = rest[0];
    if (rest.size > 8) bytes_.prefetch_row(rest[8]);
    const Score bias = planes_.bias.cwiseAbs().maxCoeff();
    const Score coarse = bytes_.estimate(row, estimates_.data(), planes_.count()) + 1e-5 * (bias + rule.margin);
    estimates_ += planes_.bias.template cast<Score>();
    refined_ = estimates_;
    Index asked = 0;
    const auto refine = [&](Index k) {
      if (asked++ == 0) prefetch_row(rows_, row);
      return refined_[k] = Score{dot(rows_[row], planes_.normal(k))} + planes_.bias[k];
    };
    const bool mistake = rule.misses(targets_.label(row), estimates_, coarse, refine, correction);
    bytes_.wasted((mistake || asked > 0 ? 0.75 : 0) +
                  3 * static_cast<double>(asked) / static_cast<double>(planes_.count()));
    if (asked == 0) {
      if (mistake) prefetch_row(rows_, row);
      return mistake;
    }
    return misses(row, refined_, Tolerance<Scalar>(rows_.dimension())(bytes_.magnitude(row) + bias), rule, correction);
  }

  Source rows_;
  const Weights& planes_;
  const Targets& targets_;
  FloatPlanes<Scalar> floats_;
  Tile<Scalar> tile_;
  ByteScores<Scalar> bytes_;
  bool has_bytes_;
  Vector<Score> estimates_;
  Vector<Score> refined_;
  Eigen::Array<Index, height, 1> held_ = Eigen::Array<Index, height, 1>::Zero();  ///< the rows in the tile
  Index held_count_ = 0;
  Index next_ = 0;
  List<Index> moved_;  ///< planes whose products in the tile are out of date
};

}  // namespace perceptron::detail
