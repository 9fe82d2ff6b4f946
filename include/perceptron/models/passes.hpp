#pragma once

// Training where no one run sees all the rows: they come from a stream, or lie on other machines.

#include "../loop/run.hpp"
#include "../scores/primal_form.hpp"
#include "access.hpp"
#include "metrics.hpp"

namespace perceptron::detail {

/// Drives a primal model an epoch at a time, and ends as `fit` would. The policy is asked as each epoch ends.
///
/// `passes.epoch(model)` trains on all `rows` once, by partial_fit, and returns the number of updates.
/// `passes.agreed(ask)` returns what everyone involved makes of ask().
template <Primal Model, class Passes, StopPolicy Policy, class... Callbacks>
Report train_in_passes(Model& model, Count rows, Passes& passes, Policy policy,
                       Hook<Moment::Epoch, Callbacks>&... observers) {
  const auto parts = Access::parts(model);
  auto& state = parts.state;
  using Weights = decltype(state.running);
  const Options& options = parts.options;
  if (options.keep == Keep::Pocket) fail("a pocket needs every row at hand after each update: use Keep::Average");

  Progress progress{.rows = rows, .epoch_ended = true};
  const auto event = [&] { return primal_event(progress, -1, state.running, 0); };
  stop::Answer reason;
  while (!reason && progress.epochs < epoch_limit(policy)) {
    progress.epoch_updates = passes.epoch(model);
    progress.updates += progress.epoch_updates;
    progress.streak = progress.epoch_updates == 0 ? progress.streak + rows : 0;
    progress.visits += rows;
    ++progress.epochs;
    reason = passes.agreed([&] {
      (tell<Moment::Epoch>(observers, event), ...);
      return ask(policy, progress, [&](const auto& data) { return accuracy(model, data); });
    });
  }

  // A plane of the average is clean if an epoch that starts from it never updates it.
  const bool joint = rule_for(Weights::binary, parts.scheme, options).joint;
  const auto kept_is_clean = [&] {
    Model probe = model;
    auto& tried = Access::parts(probe).state;
    tried.running = state.kept(options.keep);
    for (History& history : tried.history) history.last_update = 0;
    const Count updates = passes.epoch(probe);
    PerPlane<char, Weights::classes> clean(state.running.count());
    for (Index k = 0; k < state.running.count(); ++k) {
      clean[k] = joint ? updates == 0 : tried.history[k].last_update == 0;
    }
    return clean;
  };
  for (History& history : state.history) history.visits -= progress.visits;  // conclude adds what each plane needed
  const Report whole{progress.all_right(), reason.value_or(StopReason::Ceiling), progress.epochs, progress.updates,
                     progress.visits};
  const Position position{options.order == Order::Shuffle ? progress.epochs : 0, 0, static_cast<Index>(rows)};
  const Report report = conclude(state, options, joint, whole, position, policy, kept_is_clean);
  parts.kept.reset();
  return report;
}

}  // namespace perceptron::detail
