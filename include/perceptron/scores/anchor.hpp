#pragma once

// A filter that skips rows which cannot be mistakes. Late in a run the weights barely turn.
//
// Write x and w with the bias as a last coordinate. Fix an anchor a, a copy of w, and store for each row
// s = y a.x / (|a| L), where L >= |x|. Later, for any c > 0 and r = w - c a,
//
//     y w.x  =  c y a.x + y r.x  >=  L (c |a| s - |r|),
//
// so the row is right if s > (|r| + margin / L) / (c |a|): the threshold. It is least when r is orthogonal to a.
// Rounding moves s, r and the plain score by at most one Tolerance each, relative to |w| L, and storing s as a float
// adds one float eps. The threshold is raised by four times their sum.

#include "../data/rows.hpp"
#include "../loop/learner.hpp"

namespace perceptron::detail {

template <Rows Source, class Weights>
class Anchor {
  using Scalar = typename Source::Scalar;
  using Score = Wide<Scalar>;

 public:
  Anchor(const Source& rows, const Weights& planes, const Task& task, Count epochs)
      : rows_(rows),
        planes_(planes),
        task_(task),
        anchor_(planes),
        slack_(4 * (Tolerance<Scalar>(rows.dimension())(1) + std::numeric_limits<float>::epsilon())),
        period_(std::max<Count>(task.targets.active().size, 8192)),
        epochs_left_(static_cast<double>(epochs)) {}

  /// It has nothing to do until its next review.
  bool stands_aside() const { return !active_ && visits_ - reviewed_ < period_; }
  bool mistakes_are_rare() const { return rare_; }
  void visited(Index rows) { visits_ += rows; }

  /// The first mistake in `span`, given scan(rows), which finds the first among some of them.
  template <class Scan>
  EIGEN_ALWAYS_INLINE Index first_mistake(Span span, const Scan& scan) {
    if (visits_ - reviewed_ >= period_) review();
    // One call of `scan`, so that it is inlined once.
    for (Index done = 0;;) {
      const bool listed = active_ && span.list != nullptr;
      const Span part = span.part(done, listed ? batch : span.size);
      const Span suspects = active_ ? suspects_in(part) : part;
      const Index at = scan(suspects);
      scored_ += at;
      if (at == suspects.size) {
        done += part.size;
      } else {
        done += listed ? positions_[static_cast<std::size_t>(at)] : active_ ? suspects[at] - part.first : at;
      }
      if (at < suspects.size || done == span.size) return done;
    }
  }

  EIGEN_ALWAYS_INLINE void moved() {
    ++updates_;
    if (!active_) return;
    const Score now = threshold();
    if (now > cutoff_) list_suspects(now * 1.1);
  }

 private:
  static constexpr Index batch = 128;

  // Rough costs in cycles. They decide only when to skip, never which rows.
  static constexpr double listing_cost = 2;  ///< a row
  double row_bytes() const { return static_cast<double>(rows_.dimension()) * sizeof(Scalar); }
  double row_cost() const {
    return 3 + row_bytes() / (row_bytes() * static_cast<double>(rows_.size()) > 16e6 ? 9 : 32);
  }
  double threshold_cost() const { return 80 + row_bytes() / 8; }

  Span suspects_in(Span part) {
    if (part.list == nullptr) {
      return {suspects_.data(), rank_.coeff(part.first), rank_.coeff(part.first + part.size) - rank_.coeff(part.first)};
    }
    std::size_t count = 0;
    for (Index at = 0; at < part.size; ++at) {
      positions_[count] = static_cast<int>(at);
      picked_[count] = static_cast<int>(part[at]);
      count += cosines_.coeff(part[at]) <= cutoff_ ? 1U : 0U;
    }
    return {picked_.data(), 0, static_cast<Index>(count)};
  }

  Score threshold() const {
    const auto w = planes_.weights.template cast<Score>();
    const auto a = anchor_.weights.template cast<Score>();
    const Score bias = planes_.bias[0];
    const Score anchor_bias = anchor_.bias[0];
    const Score along = (w.dot(a) + bias * anchor_bias) * inverse_length_;
    if (!(along > 1e-15)) return 2;  // turned away, or so small that underflow matters: no cosine is above 2
    const Score c = along * inverse_length_;
    const Score across = std::sqrt((w - c * a).squaredNorm() + (bias - c * anchor_bias) * (bias - c * anchor_bias));
    return std::min<Score>((across + task_.rule.margin / shortest_) / along * (1 + slack_) + slack_, 2);
  }

  /// Also keeps shortest_ up to date.
  float cosine(Index row) {
    const auto x = rows_[row];
    const Score length = std::sqrt(dot(x, x) * (1 + slack_) + 1);  // if it overflows, the row stays a suspect
    const Score score = Score{dot(x, anchor_.weights)} + anchor_.bias[0];
    shortest_ = std::min(shortest_, length);
    return static_cast<float>(task_.targets.label(row) * score * inverse_length_ / length);
  }

  /// Lists the rows at or below the cutoff. The list serves until the threshold passes that.
  EIGEN_DONT_INLINE void list_suspects(Score cutoff) {
    cutoff_ = static_cast<float>(cutoff);
    credit_ -= listing_cost * static_cast<double>(rows_.size());
    int count = 0;
    for (Index row = 0; row < cosines_.size(); ++row) {
      rank_.coeffRef(row) = count;
      suspects_.coeffRef(count) = static_cast<int>(row);
      count += cosines_.coeff(row) <= cutoff_ ? 1 : 0;
    }
    rank_[cosines_.size()] = count;
  }

  /// The share of the rows that an anchor as old as this one leaves to score; from a sample, if none are stored.
  double share_to_score(Span all) {
    if (active_) return static_cast<double>(rank_[cosines_.size()]) / static_cast<double>(all.size);
    constexpr int sample = 32;
    const Score now = threshold();
    cutoff_ = static_cast<float>(now);
    int suspects = 0;
    for (int i = 0; i < sample; ++i) suspects += now >= 1 || cosine(all[random_.below(all.size)]) <= now ? 1 : 0;
    return static_cast<double>(suspects) / sample;
  }

  /// Once an epoch: keep the anchor, set a new one, or stand aside. A new one costs a pass, and is due when the rows
  /// are being scored faster than on average since the last, that pass included, or have cost several passes.
  /// It must be paid for out of what skipping has saved and a fourteenth of the other work, so a run that gains nothing
  /// loses little.
  EIGEN_DONT_INLINE void review() {
    const Span all = task_.targets.active();
    const auto recent = static_cast<double>(visits_ - reviewed_);
    const double share = share_to_score(all);
    const double plain = recent * row_cost();
    const double saving = plain - share * (plain + 3 * recent) - static_cast<double>(updates_) * threshold_cost();
    const bool pays = saving > 0.3 * plain;
    credit_ += plain / 14 + (active_ ? saving : 0);
    const double price = static_cast<double>(all.size) * (row_cost() + 12);
    const bool affordable = epochs_left_ > 5 && credit_ > price + 3 * listing_cost * static_cast<double>(rows_.size());
    rare_ = 10 * static_cast<double>(updates_) < recent;
    epochs_left_ -= recent / static_cast<double>(all.size);
    reviewed_ = visits_;
    updates_ = 0;
    const bool rising = share * static_cast<double>(visits_) > static_cast<double>(all.size + scored_);
    const bool due = (rising || scored_ > 8 * period_) && affordable;

    if (active_ && pays && !due) return;

    anchor_ = planes_;
    const Score squares =
        anchor_.weights.template cast<Score>().squaredNorm() + Score{anchor_.bias[0]} * anchor_.bias[0];
    inverse_length_ = squares > 1e-30 ? 1 / std::sqrt(squares) : 0;
    visits_ = reviewed_ = scored_ = 0;
    active_ = pays && affordable && inverse_length_ > 0;
    if (!active_) return;
    credit_ -= price;
    if (cosines_.size() == 0) {
      cosines_.setConstant(rows_.size(), 3);
      suspects_.resize(rows_.size() + 1);
      rank_.resize(rows_.size() + 1);
    }
    for (Index at = 0; at < all.size; ++at) cosines_.coeffRef(all[at]) = cosine(all[at]);
    list_suspects(std::max<Score>(threshold() * 1.1, cutoff_ / 4));
  }

  Source rows_;
  const Weights& planes_;
  const Task& task_;
  Weights anchor_;
  Score inverse_length_ = 0;
  Score shortest_ = std::numeric_limits<Score>::max();
  Score slack_;
  bool active_ = false;
  bool rare_ = false;

  Deferred<Vector<float>, Real<Scalar>> cosines_;
  float cutoff_ = 0;
  Vector<int> suspects_;
  Vector<int> rank_;  ///< how many suspects come before each row
  std::array<int, batch> picked_{};
  std::array<int, batch> positions_{};

  Count period_;
  double epochs_left_;
  double credit_ = 0;  ///< cycles
  Count visits_ = 0;   ///< since the anchor was set, as is scored_
  Count scored_ = 0;
  Count reviewed_ = 0;
  Count updates_ = 0;  ///< since the last review
  Random random_{0};
};

}  // namespace perceptron::detail
