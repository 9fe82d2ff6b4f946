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

#include "../simd/buffer.hpp"
#include "dots.hpp"

namespace perceptron::detail {

/// Rough costs, in cycles, and shares of the work. They decide only whether skipping is worth while, never which
/// rows may be skipped.
struct AnchorTuning {
  Count period;           ///< visits between reviews
  double epochs;          ///< the epochs left in which a new anchor could still pay for itself
  double row_cost;        ///< of scoring one row
  double cosine_cost;     ///< of computing s for one row
  double listing_cost;    ///< of listing the suspects, for each row
  double skipping_cost;   ///< of reaching one suspect through that list
  double threshold_cost;  ///< of finding the threshold again after an update
  double least_saving;    ///< the share of the work that an anchor must save
  double allowance;       ///< the share of the work that may be spent on anchors that save nothing
  double oldest;          ///< the periods' worth of rows scored after which an anchor is renewed in any case
  double headroom;        ///< the suspects are listed for a threshold this many times the present one
};

/// Passes on to `Next` the rows that it cannot skip.
template <MistakeFinder Next, int Dim>
class AnchorFilter {
 public:
  using Scalar = typename Next::Scalar;
  using Score = Wide<Scalar>;

  AnchorFilter(Next next, DenseRows<Scalar, Dim> rows, const Planes<Scalar, 1, Dim>& plane, const Task& task,
               const AnchorTuning& tuning)
      : next_(std::move(next)),
        rows_(rows),
        plane_(plane),
        task_(task),
        tuning_(tuning),
        anchor_(plane),
        slack_(4 * (Tolerance<Scalar>(rows.dimension())(1) + std::numeric_limits<float>::epsilon())) {}

  Index next_suspect(Span span, const Rule& rule) {
    if (visits_ - reviewed_ >= tuning_.period) [[unlikely]] {
      review();
    }
    const Index at = active_ ? next_among_suspects(span, rule) : next_.next_suspect(span, rule);
    visits_ += at;
    return at;
  }

  auto scores(Index row, const Rule& rule) { return next_.scores(row, rule); }

  void moved(Index plane, Index row, Scalar step) {
    next_.moved(plane, row, step);
    ++updates_;
    if (!active_) return;
    if (const Score now = threshold(); now > cutoff_) list_suspects(now * tuning_.headroom);
  }

 private:
  static constexpr Index batch = 128;

  /// Consecutive rows have their suspects listed already. Rows in another order are picked out a batch at a time.
  [[gnu::noinline]] Index next_among_suspects(Span span, const Rule& rule) {
    const auto scan = [&](Span suspects) {
      const Index at = suspects.size == 0 ? 0 : next_.next_suspect(suspects, rule);
      scored_ += at;
      return at;
    };
    if (span.list == nullptr) {
      const Span suspects{suspects_.data(), rank_[span.first], rank_[span.first + span.size] - rank_[span.first]};
      const Index at = scan(suspects);
      return at == suspects.size ? span.size : suspects[at] - span.first;
    }
    std::array<int, batch> picked;
    std::array<Index, batch> positions;
    for (Index first = 0; first < span.size; first += batch) {
      std::size_t count = 0;
      for (Index at = first; at < std::min(first + batch, span.size); ++at) {
        positions[count] = at;
        picked[count] = static_cast<int>(span[at]);
        count += cosines_[span[at]] <= cutoff_ ? 1U : 0U;
      }
      const auto at = static_cast<std::size_t>(scan({picked.data(), 0, static_cast<Index>(count)}));
      if (at < count) return positions[at];
    }
    return span.size;
  }

  [[gnu::noinline]] Score threshold() const {
    const auto w = plane_.weights.template cast<Score>();
    const auto a = anchor_.weights.template cast<Score>();
    const Score bias = plane_.bias[0];
    const Score anchor_bias = anchor_.bias[0];
    const Score along = (w.dot(a) + bias * anchor_bias) * inverse_length_;
    // If w has turned away from the anchor, or is so small that underflow matters, skip nothing: no cosine is above 2.
    if (!(along > 1e-15)) return 2;
    const Score c = along * inverse_length_;
    const Score across = std::sqrt((w - c * a).squaredNorm() + (bias - c * anchor_bias) * (bias - c * anchor_bias));
    return std::min<Score>((across + task_.rule.margin / shortest_) / along * (1 + slack_) + slack_, 2);
  }

  /// Calls use(row, s) for each of these rows. It also keeps shortest_ up to date.
  template <std::invocable<Index, float> Use>
  void for_each_cosine(Span span, const Use& use) {
    std::array<simd::Products<Scalar>, batch> products;
    for (Index first = 0; first < span.size; first += batch) {
      const simd::RowList<Scalar> list = row_list(rows_, span.from(first), 8);
      const Index count = std::min(batch, span.size - first);
      simd::call<simd::RowProducts<>>(&list, count, static_cast<const Scalar*>(anchor_.weights.data()),
                                      products.data());
      for (Index at = 0; at < count; ++at) {
        const auto [product, squares] = products[static_cast<std::size_t>(at)];
        const Score length = std::sqrt(squares * (1 + slack_) + 1);  // If it overflows, the row stays a suspect.
        const Index row = span[first + at];
        shortest_ = std::min(shortest_, length);
        use(row, static_cast<float>(task_.targets.label(row) * (Score{product} + anchor_.bias[0]) * inverse_length_ /
                                    length));
      }
    }
  }

  /// Lists the rows at or below the cutoff. The list serves until the threshold passes that.
  [[gnu::noinline]] void list_suspects(Score cutoff) {
    cutoff_ = static_cast<float>(cutoff);
    credit_ -= tuning_.listing_cost * static_cast<double>(rows_.size());
    int count = 0;
    for (Index row = 0, end = rows_.size(); row < end; ++row) {
      rank_[row] = count;
      suspects_[count] = static_cast<int>(row);
      count += cosines_[row] <= cutoff_ ? 1 : 0;
    }
    rank_[rows_.size()] = count;
  }

  /// The share of the rows that an anchor as old as this one leaves to score; from a sample, if none are stored.
  double share_to_score(Span all) {
    if (active_) return static_cast<double>(rank_[rows_.size()]) / static_cast<double>(all.size);
    cutoff_ = static_cast<float>(threshold());
    if (cutoff_ >= 1) return 1;
    std::array<int, 32> sample;
    for (int& row : sample) row = static_cast<int>(all[random_.below(all.size)]);
    double suspects = 0;
    for_each_cosine({sample.data(), 0, std::ssize(sample)},
                    [&](Index /*row*/, float cosine) { suspects += cosine <= cutoff_ ? 1 : 0; });
    return suspects / static_cast<double>(sample.size());
  }

  /// Once a period, decides whether to keep the anchor, set a new one, or stop skipping. A new anchor costs a pass over
  /// the rows. It is due when the share of rows being scored is above its average since the last anchor, that anchor's
  /// pass included, or when several passes' worth have been scored. It must be paid for out of what skipping has saved
  /// and a small allowance, so a run that gains nothing loses little.
  [[gnu::noinline]] void review() {
    const Span all = task_.targets.active();
    const auto rows = static_cast<double>(all.size);
    const auto recent = static_cast<double>(visits_ - reviewed_);
    const double share = share_to_score(all);
    const double work = recent * tuning_.row_cost;
    const double saving =
        work - share * (work + tuning_.skipping_cost * recent) - static_cast<double>(updates_) * tuning_.threshold_cost;
    const bool pays = saving > tuning_.least_saving * work;
    credit_ += tuning_.allowance * work + (active_ ? saving : 0);
    const bool affordable = tuning_.epochs > 0 && credit_ > rows * (tuning_.cosine_cost + 3 * tuning_.listing_cost);
    tuning_.epochs -= recent / rows;
    reviewed_ = visits_;
    updates_ = 0;
    const bool rising = share * static_cast<double>(visits_) > static_cast<double>(all.size + scored_);
    const bool due = rising || static_cast<double>(scored_) > tuning_.oldest * static_cast<double>(tuning_.period);
    if (active_ && pays && !(due && affordable)) return;

    anchor_ = plane_;
    const Score squares =
        anchor_.weights.template cast<Score>().squaredNorm() + Score{anchor_.bias[0]} * anchor_.bias[0];
    inverse_length_ = squares > 1e-30 ? 1 / std::sqrt(squares) : 0;
    visits_ = reviewed_ = scored_ = 0;
    active_ = pays && affordable && inverse_length_ > 0;
    if (!active_) return;
    filters_used.add(Filter::Anchor);
    credit_ -= rows * tuning_.cosine_cost;
    if (cosines_.empty()) {
      cosines_ = {rows_.size(), 3};  // A row of weight 0 is never a suspect.
      suspects_ = simd::Buffer<int>(rows_.size() + 1);
      rank_ = simd::Buffer<int>(rows_.size() + 1);
    }
    for_each_cosine(all, [&](Index row, float cosine) { cosines_[row] = cosine; });
    list_suspects(std::max<Score>(threshold() * tuning_.headroom, cutoff_ / 4));
  }

  Next next_;
  DenseRows<Scalar, Dim> rows_;
  const Planes<Scalar, 1, Dim>& plane_;
  const Task& task_;
  AnchorTuning tuning_;

  Planes<Scalar, 1, Dim> anchor_;
  Score inverse_length_ = 0;
  Score shortest_ = std::numeric_limits<Score>::max();
  Score slack_;
  bool active_ = false;

  simd::Buffer<float> cosines_;
  float cutoff_ = 0;
  simd::Buffer<int> suspects_;
  simd::Buffer<int> rank_;  ///< how many suspects come before each row

  /// The cycles that may be spent on new anchors.
  double credit_ = 0;
  Count visits_ = 0;  ///< since the anchor was set, as is scored_
  Count scored_ = 0;
  Count reviewed_ = 0;
  Count updates_ = 0;  ///< since the last review
  Random random_{0};
};

}  // namespace perceptron::detail
