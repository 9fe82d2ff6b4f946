#pragma once

#include <string_view>

#include "../core/types.hpp"

namespace perceptron {

/// How a run stands. Stop policies and observers get this; all counts are for this call of fit or partial_fit.
struct Progress {
  Count rows = 0;    ///< visits in an epoch
  Count epochs = 0;  ///< completed
  Count visits = 0;
  Count updates = 0;
  Count epoch_updates = 0;  ///< in the current epoch, or in the one that has just ended
  Count streak = 0;         ///< correct visits in a row
  bool epoch_ended = false;

  /// Every row has been seen right with the running weights, so no update can come.
  bool all_right() const { return streak >= rows; }
};

enum class StopReason {
  NoMisclassification,
  MaxEpochs,
  ConsecutiveCorrect,
  MaxUpdates,
  HeldOut,
  Custom,   ///< a user's policy
  Ceiling,  ///< a million epochs, under a policy without MaxEpochs
};

constexpr std::string_view to_string(StopReason reason) {
  switch (reason) {
    case StopReason::NoMisclassification:
      return "no misclassification";
    case StopReason::MaxEpochs:
      return "max epochs";
    case StopReason::ConsecutiveCorrect:
      return "consecutive correct";
    case StopReason::MaxUpdates:
      return "max updates";
    case StopReason::HeldOut:
      return "held-out accuracy";
    case StopReason::Custom:
      return "custom policy";
    case StopReason::Ceiling:
      break;
  }
  return "epoch ceiling";
}

/// How a run ended.
struct Report {
  /// The returned model is known to make no mistake on the training set. False means "not known": no extra pass is
  /// made to find out.
  bool converged = false;
  StopReason reason = StopReason::MaxEpochs;
  Count epochs = 0;  ///< including a last one that was cut short
  Count updates = 0;
  Count visits = 0;

  bool operator==(const Report&) const = default;
};

namespace detail {

/// A policy or an observer can be any amount of code, so it is not inlined into the loop with everything else.
template <class Callback, std::derived_from<Progress> Event>
[[gnu::noinline]] decltype(auto) call_out_of_line(Callback& callback, const Event& event) {
  return callback(event);
}

}  // namespace detail
}  // namespace perceptron
