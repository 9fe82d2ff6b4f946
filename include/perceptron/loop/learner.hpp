#pragma once

#include "../data/targets.hpp"
#include "state.hpp"
#include "train.hpp"

namespace perceptron::detail {

/// What a run is asked to do.
struct Task {
  Options options;
  const Targets& targets;
  Rule rule;
  bool may_overflow;  ///< false once bounds have shown that no weight or score of this run can
};

/// Joins a rule, the weights and their scores into the learner that `train` drives, and does what Keep asks.
///
/// A Form is primal or dual. `form.scores(planes, task)` gives an object that finds mistakes for those planes:
/// `first_mistake(span, rule, correction)`, `direction(row)`, the vector that an update adds a multiple of, and
/// `moved(plane, row, step)`, which tells it of an update. The form also makes events and predicts.
template <class TrainedState, class Form>
class Learner {
  using Scalar = typename TrainedState::Scalar;
  using Weights = typename TrainedState::Weights;
  using Scores = decltype(std::declval<Form&>().scores(std::declval<const Weights&>(), std::declval<const Task&>()));

 public:
  Learner(TrainedState& state, Form& form, const Task& task)
      : state_(state), form_(form), task_(task), scores_(form.scores(state.running, task)), correction_(planes()) {
    if (keep() == Keep::Pocket && state.history[0].last_update > 0) {
      // The data may differ from that of the last run, so the pocket is judged again.
      Scores pocket_scores = form.scores(state.pocket, task);
      fewest_errors_ = errors(pocket_scores);
    }
    if (keep() == Keep::Average) {
      for (History& history : state.history) history.keeps_running = false;
    }
  }

  /// The position in `span` of the first mistake, or its size.
  EIGEN_ALWAYS_INLINE Index first_mistake(Span span) { return scores_.first_mistake(span, task_.rule, correction_); }

  /// Mends the mistake just found. Returns how many updates that was: one-vs-rest counts one for each plane.
  EIGEN_ALWAYS_INLINE Count update(Index row, Count visits_before) {
    const auto x = scores_.direction(row);
    for (const auto& [plane, sign] : correction_) {
      const Index k = Weights::binary ? 0 : plane;
      const auto step = step_of<Scalar>(sign, task_.options, task_.targets.weight(row));
      const Count visits = state_.history[k].visits + visits_before;
      if (task_.may_overflow) [[unlikely]] {
        // Not x, which would then have to live in memory for every update.
        state_.require_room(k, step, scores_.direction(row), visits, task_.options);
      }
      state_.update(k, step, x, visits, task_.options);
      scores_.moved(k, row, step);
    }
    last_row_ = row;
    const Count updates = Weights::binary || task_.rule.joint ? 1 : correction_.count;
    if (keep() == Keep::Pocket) [[unlikely]] {
      try_pocket();
    }
    return updates;
  }

  auto event(const Progress& progress) const {
    return form_.event(progress, last_row_, state_.running, Weights::binary ? 0 : task_.rule.first_class);
  }

  template <TrainingSet Data>
  double accuracy_on(const Data& data, const Progress& progress) const {
    const Targets truth(data, Weights::binary ? Labels::Signs : Labels::Classes);
    const Vector<int> predicted = form_.predict(state_.kept(keep(), progress.visits), data);
    return truth.mean([&](Index i) {
      return predicted[i] == (task_.rule.joint ? truth.label(i) : task_.rule.sign(truth.label(i), 0)) ? 1.0 : 0.0;
    });
  }

  /// For each plane, whether the kept weights make no mistake on the training set.
  PerPlane<char, Weights::classes> kept_is_clean() {
    const Weights kept = state_.kept(keep());
    Scores kept_scores = form_.scores(kept, task_);
    PerPlane<char, Weights::classes> clean(planes());
    for (char& plane : clean) plane = 1;
    Index left = planes();
    for_each_mistake(kept_scores, task_.rule, [&](Index /*row*/) {
      for (const auto& move : correction_) left -= std::exchange(clean[move.plane], 0);
      return left > 0 && !task_.rule.joint;
    });
    if (task_.rule.joint && left < planes()) clean = PerPlane<char, Weights::classes>(planes());
    return clean;
  }

 private:
  Keep keep() const { return task_.options.keep; }
  Index planes() const { return state_.running.count(); }

  /// Goes on while found(row) returns true.
  template <class Found>
  void for_each_mistake(Scores& scores, const Rule& rule, Found found) {
    for (Span rest = task_.targets.active(); rest.size > 0;) {
      const Index at = scan(scores, rest, rule);
      if (at == rest.size || !found(rest[at])) return;
      rest = rest.from(at + 1);
    }
  }

  /// Out of line, so that the search is inlined only into the training loop.
  EIGEN_DONT_INLINE Index scan(Scores& scores, Span span, const Rule& rule) {
    return scores.first_mistake(span, rule, correction_);
  }

  /// The weight of the rows predicted wrongly, counted only until it reaches the pocket's.
  double errors(Scores& scores) {
    double total = 0;
    for_each_mistake(scores, task_.rule.for_predictions(),
                     [&](Index row) { return (total += task_.targets.weight(row)) < fewest_errors_; });
    return total;
  }

  EIGEN_DONT_INLINE void try_pocket() {
    const double count = errors(scores_);
    if (count >= fewest_errors_) return;
    fewest_errors_ = count;
    state_.pocket = state_.running;
    for (History& history : state_.history) history.keeps_running = false;
  }

  TrainedState& state_;
  Form& form_;
  Task task_;
  Scores scores_;
  Correction<Weights::classes> correction_;
  Index last_row_ = -1;
  double fewest_errors_ = std::numeric_limits<double>::max();
};

}  // namespace perceptron::detail
