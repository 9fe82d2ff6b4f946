#pragma once

#include "../data/targets.hpp"
#include "keep.hpp"
#include "rule.hpp"
#include "train.hpp"

namespace perceptron::detail {

/// What a run is asked to do.
struct Task {
  Options options;
  const Targets& targets;
  Rule rule;
  /// False once bounds have shown that no weight or score of this run can overflow.
  bool may_overflow;
};

/// Joins a rule, the weights and their scores into the learner that `train` drives.
///
/// A Form is primal or dual. It gives `finder(planes, task)`, the MistakeFinder of filters/finder.hpp that scores rows
/// with those planes, and `direction(row)`, the vector that an update adds a multiple of. Its `event` makes what
/// observers see, and its `predict` labels held-out data.
template <class TrainedState, class Form>
class Learner {
  using Scalar = typename TrainedState::Scalar;
  using Weights = typename TrainedState::Weights;
  using Finder = decltype(std::declval<Form&>().finder(std::declval<const Weights&>(), std::declval<const Task&>()));

 public:
  Learner(TrainedState& state, Form& form, const Task& task)
      : state_(state),
        form_(form),
        task_(task),
        finder_(form.finder(state.running, task_)),
        moves_(state.running.count()) {
    state.pocket_errors = std::numeric_limits<double>::max();
    if (keep() == Keep::Pocket && state.history[0].last_update > 0) {
      // The rows may differ from those of the last run, so the pocket is judged again.
      Finder for_pocket = form.finder(state.pocket, task_);
      state.pocket_errors = errors(for_pocket);
    }
  }

  /// The position in `span` of the first mistake, or its size.
  Index first_mistake(Span span) {
    for (Index at = 0; at < span.size; ++at) {
      at += finder_.next_suspect(span.from(at), task_.rule);
      if (at == span.size) break;
      const Index row = span[at];
      if (task_.rule.judge(task_.targets.label(row), finder_.scores(row, task_.rule), moves_)) return at;
    }
    return span.size;
  }

  /// Mends the mistake just found. Returns how many updates that was: one-vs-rest counts one for each plane.
  Count mend(Index row, Count visits_before) {
    auto step = step_of<Scalar>(task_.options, task_.targets.weight(row));
    if constexpr (!std::same_as<decltype(form_.direction(row)), UnitRow<Scalar>>) {
      if (task_.options.update == Update::PassiveAggressive) [[unlikely]] {
        state_.fit_steps_to_row(moves_, form_.direction(row), std::exchange(step, 1), task_.options, task_.rule.joint);
      }
    }
    state_.mend(moves_, form_.direction(row), step, visits_before,
                {task_.options, task_.rule.joint, task_.may_overflow});
    for (const auto& [plane, steps] : moves_) finder_.moved(plane, row, static_cast<Scalar>(steps) * step);
    last_row_ = row;
    const Count updates = task_.rule.joint ? 1 : moves_.size();
    if (keep() == Keep::Pocket) [[unlikely]] {
      state_.offer_to_pocket(errors(finder_));
    }
    return updates;
  }

  auto event(const Progress& progress) const {
    return form_.event(progress, last_row_, state_.running, Weights::binary ? 0 : task_.rule.first_class);
  }

  template <TrainingSet Data>
  [[gnu::noinline]] double accuracy_on(const Data& data, const Progress& progress) const {
    const Targets truth(data, Weights::binary ? Labels::Signs : Labels::Classes);
    const Vector<int> predicted = form_.predict(state_.kept(keep(), progress.visits), data);
    return truth.mean([&](Index i) { return predicted[i] == task_.rule.truth(truth.label(i)) ? 1.0 : 0.0; });
  }

  /// For each plane, whether the kept weights make no mistake on the training set.
  PerPlane<char, Weights::classes> kept_is_clean() {
    const Weights kept = state_.kept(keep());
    Finder for_kept = form_.finder(kept, task_);
    PerPlane<char, Weights::classes> clean(kept.count());
    std::fill(clean.begin(), clean.end(), 1);
    for_each_suspect(for_kept, task_.rule, [&](Index row, const auto& scores) {
      if (!task_.rule.judge(task_.targets.label(row), scores, moves_)) return true;
      for (const auto& move : moves_) clean[move.plane] = 0;
      if (task_.rule.joint) std::fill(clean.begin(), clean.end(), 0);
      return std::find(clean.begin(), clean.end(), 1) != clean.end();
    });
    return clean;
  }

 private:
  Keep keep() const { return task_.options.keep; }

  /// Goes through the training set while visit(row, scores) returns true.
  template <class Visit>
  void for_each_suspect(Finder& finder, const Rule& rule, const Visit& visit) const {
    const Span rows = task_.targets.active();
    for (Index at = 0; at < rows.size; ++at) {
      at += finder.next_suspect(rows.from(at), rule);
      if (at == rows.size || !visit(rows[at], finder.scores(rows[at], rule))) return;
    }
  }

  /// The weight of the rows that are predicted wrongly, counted only until it reaches the pocket's.
  [[gnu::noinline]] double errors(Finder& finder) const {
    const Rule without_margin{0, task_.rule.joint, task_.rule.first_class};
    double total = 0;
    for_each_suspect(finder, without_margin, [&](Index row, const auto& scores) {
      if (predicted_label(scores) != task_.rule.truth(task_.targets.label(row))) total += task_.targets.weight(row);
      return total < state_.pocket_errors;
    });
    return total;
  }

  TrainedState& state_;
  Form& form_;
  Task task_;
  Finder finder_;
  Moves<Weights::classes> moves_;
  Index last_row_ = -1;
};

}  // namespace perceptron::detail
