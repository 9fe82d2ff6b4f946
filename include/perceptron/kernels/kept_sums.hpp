#pragma once

// Finds the mistakes of a dual model, whose weights are signed coefficients c_j of the training rows.
//
// The plain score of row i is the sum of c_j K(j, i), over j ascending, plus the bias. Here every row's sum is kept up
// to date instead, by adding a column of the Gram matrix for each update, so that a visit costs O(1). Updates whose
// column is not held wait in a panel, so that their columns come from one matrix product; until then each visit
// adds their share.
//
// Kept sums gather rounding errors, so they are only estimates. Let `mass` be the sum over the updates of
// |change in c_j| max|K(j, .)|. No partial sum, kept or plain, exceeds it, so each addition to either errs by at most
// eps mass. A row that this leaves in doubt gets its plain score, and when those have cost as much as starting afresh,
// the sums are recomputed.

#include "../filters/finder.hpp"
#include "../filters/tolerance.hpp"
#include "expansion.hpp"
#include "gram.hpp"

namespace perceptron::detail {

template <Rows Source, Kernel K, class Weights>
class KeptSumsFilter {
 public:
  using Scalar = typename Source::Scalar;
  using Score = Wide<Scalar>;
  using Column = typename Gram<Source, K>::Column;

  KeptSumsFilter(Gram<Source, K>& gram, const Weights& planes, const Task& task)
      : gram_(gram),
        planes_(planes),
        targets_(task.targets),
        waiting_(gram.panel()),
        padded_(simd::round_up(planes.dimension(), simd::cache_line / 8)),
        sums_(padded_ * planes.count()),
        estimates_(Vector<Score, Weights::classes>::Zero(planes.count())) {
    if constexpr (Weights::binary) {
      signs_ = simd::Buffer<Score>(planes.dimension());
      for (Index i = 0; i < planes.dimension(); ++i) signs_[i] = targets_.label(i);
    }
    if (trusted_) filters_used.add(Filter::KeptSums);
    recompute();
  }

  /// Skips, a vector at a time, the consecutive rows that a binary model certainly has right.
  Index next_suspect(Span span, const Rule& rule) const {
    if (!Weights::binary || span.list != nullptr || waiting_.size() > 0 || !trusted_) return 0;
    const Score floor = rule.margin + 2 * tolerance_;  // twice, because a lead that equals it passes
    const Score* sums = sums_.data();
    const Score* signs = signs_.data();
    return simd::call<simd::FirstBelow>(sums, signs, Score{planes_.bias[0]}, floor, span.first,
                                        span.first + span.size) -
           span.first;
  }

  const auto& scores(Index row, const Rule& rule) {
    for (Index k = 0; k < planes_.count(); ++k) {
      estimates_.coeffRef(k) = sums_[k * padded_ + row] + planes_.bias.coeff(k);
    }
    const Score doubt = waiting_.size() == 0 ? tolerance_ : add_waiting(row);
    settle(estimates_, trusted_ ? doubt : std::numeric_limits<Score>::max() / 8, targets_.label(row), rule,
           [&](Index k) { return plain_score_of(row, k); });
    return estimates_;
  }

  void moved(Index k, Index row, Scalar step) {
    const Column& column = gram_.column(row);
    if (column.values == nullptr) return wait(k, row);
    // Using the step saves waiting for the new coefficient, and in Wide it differs from the true change by no more than
    // the rounding of one addition. With several planes the true change is needed: the sums may have been recomputed
    // since this plane moved, and then they include its step already.
    apply(k, row, column,
          Weights::binary && std::same_as<Scalar, Score> && changes_.empty() ? step : unapplied(k, row));
    if (doubts_ > planes_.dimension() && additions_ > 4 * planes_.dimension()) recompute();
  }

 private:
  struct Waiting {
    Index plane;
    Index place;
  };

  /// The true change, which in float can differ from the step.
  Score unapplied(Index k, Index row) const { return Score{planes_.normal(k).coeff(row)} - applied_.coeff(row, k); }

  Score tolerance(Score mass, Count additions) const {
    const Score size = mass + planes_.bias.cwiseAbs().maxCoeff();
    if (!(size <= std::numeric_limits<Score>::max() / 4)) fail_overflow("a score");
    return static_cast<Score>(additions + planes_.dimension() + 4) *
           (std::numeric_limits<Score>::epsilon() * size + std::numeric_limits<Score>::min());
  }

  void apply(Index k, Index row, const Column& column, Score change) {
    simd::call<simd::AddScaled>(sums_.data() + k * padded_, change, static_cast<const Scalar*>(column.values),
                                planes_.dimension());
    applied_.coeffRef(row, k) = planes_.normal(k).coeff(row);
    mass_ += std::abs(change) * column.peak;
    additions_ += 3;
    tolerance_ = tolerance(mass_, additions_);
  }

  void apply_all(Index row, const Column& column) {
    for (Index k = 0; k < planes_.count(); ++k) {
      if (const Score change = unapplied(k, row); change != 0) apply(k, row, column, change);
    }
  }

  [[gnu::noinline]] void wait(Index k, Index row) {
    const auto place_of = [&] {
      return std::find(waiting_rows_.begin(), waiting_rows_.end(), row) - waiting_rows_.begin();
    };
    if (place_of() == panel_width) flush();
    const Index place = place_of();
    if (place == waiting_rows_.ssize()) {
      waiting_rows_.push_back(static_cast<int>(row));
      waiting_.push_back(gram_.rows()[row]);
    }
    const auto same = [&](const Waiting& other) { return other.plane == k && other.place == place; };
    if (std::none_of(changes_.begin(), changes_.end(), same)) changes_.push_back({k, place});
  }

  void forget_waiting() {
    waiting_.clear();
    waiting_rows_.clear();
    changes_.clear();
    waited_ = 0;
  }

  void flush() {
    gram_.compute(waiting_, Span::of(waiting_rows_), [&](Index row, const Column& column) { apply_all(row, column); });
    tolerance_ = tolerance(mass_, additions_);
    forget_waiting();
  }

  /// Adds the waiting updates to the estimates of one row, and returns their tolerance.
  [[gnu::noinline]] Score add_waiting(Index row) {
    Score mass = mass_;
    waiting_.for_each(gram_.rows(), Span::consecutive(row, 1), [&](Index /*at*/, const PanelValues<Scalar>& values) {
      for (const auto& [k, place] : changes_) {
        const Score change = unapplied(k, waiting_rows_[place]);
        estimates_.coeffRef(k) += change * values.coeff(place);
        mass += std::abs(change * values.coeff(place));
      }
    });
    if (!is_finite(mass)) fail_kernel_value();
    const Score doubt = tolerance(mass, additions_ + 2 * changes_.ssize());
    // One row at a time is the slow way to these values, so a panel that fills slowly does not wait for ever.
    if (++waited_ > planes_.dimension() / 8) flush();
    return doubt;
  }

  [[gnu::noinline]] void recompute() {
    std::fill_n(sums_.data(), padded_ * planes_.count(), Score{0});
    applied_.setZero(planes_.dimension(), planes_.count());
    mass_ = 0;
    additions_ = doubts_ = 0;
    tolerance_ = tolerance(0, 0);
    forget_waiting();
    const List<int> support = support_of(planes_);
    gram_.fetch(Span::of(support), [&](Index row, const Column& column) { apply_all(row, column); });
  }

  [[gnu::noinline]] Score plain_score_of(Index row, Index k) {
    ++doubts_;
    const auto coefficients = planes_.normal(k);
    List<int> missing;
    for (Index j = 0; j < coefficients.size(); ++j) {
      if (coefficients.coeff(j) != 0 && gram_.column(j).values == nullptr) missing.push_back(static_cast<int>(j));
    }
    List<Scalar> computed;
    if (!missing.empty()) {
      auto single = gram_.panel();
      single.push_back(gram_.rows()[row]);
      single.for_each(gram_.rows(), Span::of(missing),
                      [&](Index /*at*/, const PanelValues<Scalar>& values) { computed.push_back(values[0]); });
    }
    Score sum = 0;
    for (Index j = 0, next = 0; j < coefficients.size(); ++j) {
      if (coefficients.coeff(j) == 0) continue;
      const Scalar* column = gram_.column(j).values;
      sum += rounded_product<Score>(coefficients.coeff(j), column == nullptr ? computed[next++] : column[row]);
    }
    return sum + planes_.bias[k];
  }

  Gram<Source, K>& gram_;
  const Weights& planes_;
  const Targets& targets_;
  bool trusted_ = !filters_off.has(Filter::KeptSums);
  Score mass_ = 0;
  Score tolerance_ = 0;
  Count additions_ = 0;
  Count doubts_ = 0;

  typename Gram<Source, K>::RowPanel waiting_;
  List<int> waiting_rows_;
  List<Waiting> changes_;
  /// The visits made while updates have been waiting.
  Index waited_ = 0;

  Index padded_;
  simd::Buffer<Score> sums_;  ///< `padded_` for each plane
  Matrix<Scalar> applied_;    ///< the coefficients that sums_ has
  simd::Buffer<Score> signs_;
  Vector<Score, Weights::classes> estimates_;
};

template <Rows Source, Kernel K, class Weights>
MistakeFinder auto finder_for(Gram<Source, K>& gram, const Weights& planes, const Task& task) {
  return KeptSumsFilter<Source, K, Weights>(gram, planes, task);
}

}  // namespace perceptron::detail
