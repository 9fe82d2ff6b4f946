#pragma once

#include "observer.hpp"
#include "order.hpp"
#include "stop.hpp"

namespace perceptron::detail {

/// The perceptron algorithm, for every model: go from mistake to mistake until the policy says stop.
/// `converged` in the result is about the running weights.
///
/// A mistake can come every few nanoseconds, so everything that this calls is inlined, except the rarely needed
/// functions that are marked noinline.
template <class Learner, class VisitOrder, StopPolicy Policy, Observer... Observers>
[[gnu::flatten]] Report train(Learner& learner, VisitOrder& order, Policy& policy, Observers&... observers) {
  Progress progress{.rows = order.size(), .epoch_ended = true};
  const Count last_epoch = epoch_limit(policy);
  const auto accuracy_on = [&](const auto& data) { return learner.accuracy_on(data, progress); };
  [[maybe_unused]] const auto event = [&] { return learner.event(progress); };
  Count epoch_end = 0;  // the visit that ends the current epoch

  for (;;) {
    if (progress.epoch_ended) [[unlikely]] {
      epoch_end += progress.rows;
      progress.epoch_updates = 0;
      // A streak that ran on into a new shuffle would count some rows twice and miss others.
      if (order.begin_epoch() && !progress.all_right()) progress.streak = 0;
    }

    const Count unasked = horizon(policy, progress);
    const Span span = order.next(static_cast<Index>(std::min(unasked, epoch_end - progress.visits)));
    const Index right = learner.first_mistake(span);
    const bool mistake = right < span.size;
    progress.visits += right;
    progress.streak += right;
    if (mistake) [[likely]] {
      const Count updates = learner.mend(span[right], progress.visits++);
      progress.updates += updates;
      progress.epoch_updates += updates;
      progress.streak = 0;
    }
    order.advance(right, mistake);
    progress.epoch_ended = progress.visits == epoch_end;
    if (progress.epoch_ended) ++progress.epochs;

    if (mistake) (tell<Moment::Update>(observers, event), ...);
    if (progress.epoch_ended) (tell<Moment::Epoch>(observers, event), ...);

    // Within an epoch, a policy is asked after an update or at its horizon, unless it only counts epochs.
    if (!progress.epoch_ended && (counts_epochs_only(policy) || (!mistake && right < unasked))) continue;
    const stop::Answer reason = ask(policy, progress, accuracy_on);
    if (reason || progress.epochs == last_epoch) {
      return {.converged = progress.all_right(),
              .reason = reason.value_or(StopReason::Ceiling),
              .epochs = progress.epochs + (progress.epoch_ended ? 0 : 1),
              .updates = progress.updates,
              .visits = progress.visits};
    }
  }
}

}  // namespace perceptron::detail
