#pragma once

// One call of fit or partial_fit: the loop, and then the choice of weights to return. One-vs-rest makes a run for each
// group of classes.

#include "../core/parallel.hpp"
#include "learner.hpp"

namespace perceptron::detail {

inline bool stopped_for_being_clean(const Report& report) {
  return report.converged &&
         (report.reason == StopReason::NoMisclassification || report.reason == StopReason::ConsecutiveCorrect);
}

/// One report for the runs of several classes. The reason is that of the longest run. Among equally long runs it is the
/// one listed last in StopReason, so that reaching MaxEpochs is not hidden by a class that converged.
template <class Reports>
Report combined(const Reports& reports) {
  Report all = reports.front();
  bool converged = true;
  Count updates = 0;
  for (const Report& report : reports) {
    if (report.visits > all.visits || (report.visits == all.visits && report.reason > all.reason)) all = report;
    converged = converged && report.converged;
    updates += report.updates;
  }
  all.converged = converged;
  all.updates = updates;
  return all;
}

/// How a class that shared its passes would have ended alone. It has made no update since its first clean epoch, so
/// only the count of visits, and with it the average, can differ.
template <StopPolicy Policy>
Report as_if_trained_apart(Report shared, Count last_update, Count rows, Policy& policy) {
  const Count clean_epoch = (std::max<Count>(last_update, 0) + rows - 1) / rows + 1;
  if (clean_epoch > shared.epochs) return shared;
  shared.converged = true;
  const Progress then{
      .rows = rows, .epochs = clean_epoch, .visits = clean_epoch * rows, .streak = rows, .epoch_ended = true};
  const stop::Answer reason = ask(policy, then, [](const auto& /*data*/) { return 0.0; });
  return reason ? Report{true, *reason, then.epochs, shared.updates, then.visits} : shared;
}

/// Ends a run: adds it to each plane's history, and decides which weights are returned and whether those are known to
/// be clean, that is, to make no mistake on the training set. An average often still errs at the first clean epoch, so
/// it is checked, and the running weights are returned if it does.
template <class TrainedState, StopPolicy Policy, class Check>
Report conclude(TrainedState& state, const Options& options, bool joint, const Report& shared, Position position,
                Policy& policy, const Check& kept_is_clean) {
  constexpr int classes = TrainedState::Weights::classes;
  const Index planes = state.running.count();
  PerPlane<Report, classes> reports(planes);
  for (Index k = 0; k < planes; ++k) {
    History& history = state.history[k];
    const bool shared_passes = classes != 1 && planes > 1 && !joint && counts_epochs_only(policy);
    reports[k] = shared_passes
                     ? as_if_trained_apart(shared, history.last_update - history.visits, position.rows, policy)
                     : shared;
    history.visits += reports[k].visits;
    history.position = position;
    if (options.order == Order::Shuffle) history.position.draws -= shared.epochs - reports[k].epochs;
  }
  if (options.keep == Keep::Pocket && shared.converged) state.pocket = state.running;
  if (options.keep == Keep::Average) {
    bool any = false;
    for (const Report& report : reports) any = any || stopped_for_being_clean(report);
    const PerPlane<char, classes> clean = any ? kept_is_clean() : PerPlane<char, classes>(planes);
    for (Index k = 0; k < planes; ++k) {
      reports[k].converged = stopped_for_being_clean(reports[k]);
      if (reports[k].converged && clean[k] == 0) state.history[k].keeps_running = true;
    }
  }
  Report report = combined(reports);
  report.updates = shared.updates;
  return report;
}

template <class TrainedState, class Form, StopPolicy Policy, Observer... Observers>
Report run(TrainedState& state, Form& form, const Task& task, Policy policy, Observers&... observers) {
  Learner learner(state, form, task);
  RowOrder order(task.options, task.targets.active(), state.history[0].position);
  const Report report = train(learner, order, policy, observers...);
  return conclude(state, task.options, task.rule.joint, report, order.position(), policy,
                  [&] { return learner.kept_is_clean(); });
}

/// The first class of each group that can share its passes, and at the end the number of classes. One-vs-rest must
/// equal K binary fits, so classes share only if nothing that one does can change what another visits or keeps.
template <StopPolicy Policy>
List<Index> class_groups(const List<History>& history, const Task& task, const Policy& policy, int threads) {
  if (task.rule.joint) return {0, history.ssize()};
  const Options& options = task.options;
  const bool can_share = (options.order == Order::Cyclic || options.order == Order::Shuffle) &&
                         options.keep != Keep::Pocket && counts_epochs_only(policy);
  const Index largest = can_share ? blocks_of(history.ssize(), threads) : 1;
  List<Index> firsts{0};
  for (Index k = 1; k < history.ssize(); ++k) {
    if (k - firsts.back() == largest || history[k].position != history[k - 1].position) firsts.push_back(k);
  }
  firsts.push_back(history.ssize());
  return firsts;
}

/// Trains a multiclass state, with the weights in `Layout` while it does.
template <int Layout, Real Scalar, class Form, StopPolicy Policy, Observer... Observers>
Report run_classes(State<Scalar, Eigen::Dynamic, Eigen::Dynamic>& state, Form& form, const Task& task, int threads,
                   const Policy& policy, Observers&... observers) {
  const List<Index> firsts = class_groups(state.history, task, policy, threads);
  const Index groups = firsts.ssize() - 1;
  if constexpr (Layout == Eigen::ColMajor) {
    if (groups == 1) return run(state, form, task, policy, observers...);
  }
  List<Report> reports;
  reports.resize(groups);
  parallel_for(groups, threads, [&](Index group) {
    const Index first = firsts[group];
    const Index count = firsts[group + 1] - first;
    State<Scalar, Eigen::Dynamic, Eigen::Dynamic, Layout> part(count, state.running.dimension(), task.options.keep);
    part.copy(0, state, first, count);
    Task own = task;
    own.rule.first_class = static_cast<int>(first);
    reports[group] = run(part, form, own, policy, observers...);
    state.copy(first, part, 0, count);
  });
  return combined(reports);
}

}  // namespace perceptron::detail
