#pragma once

#include <utility>

#include "progress.hpp"

namespace perceptron {

/// What an observer of a primal model sees: the progress, and the running weights, valid during the call.
template <class Weights, class Bias>
struct PrimalEvent : Progress {
  Index row;  ///< of the latest update; -1 before the first
  const Weights& weights;
  Bias bias;
  /// The class of the first row of `weights`, which matters when one-vs-rest trains its classes in separate runs.
  int first_class;
};

/// The same for a dual model.
template <class Alpha, class Bias>
struct DualEvent : Progress {
  Index row;
  Alpha alpha;
  Bias bias;
  int first_class;
};

enum class Moment { Update, Epoch };

template <Moment When, class Callback>
struct Hook {
  Callback callback;
  bool enabled = true;  ///< false makes it as if the observer had not been given
  /// True lets one-vs-rest train its classes on several threads, which then call the observer at the same time.
  bool any_thread = false;
};

/// Calls `callback(event)` after each update.
template <class Callback>
Hook<Moment::Update, Callback> on_update(Callback callback) {
  return {std::move(callback)};
}

/// Calls `callback(event)` after each whole epoch.
template <class Callback>
Hook<Moment::Epoch, Callback> on_epoch(Callback callback) {
  return {std::move(callback)};
}

namespace detail {

template <class T>
inline constexpr bool is_hook = false;
template <Moment When, class Callback>
inline constexpr bool is_hook<Hook<When, Callback>> = true;

/// The event is made only for a hook that wants it.
template <Moment Now, Moment When, class Callback, class MakeEvent>
void tell(Hook<When, Callback>& hook, const MakeEvent& event) {
  if constexpr (Now == When) {
    constexpr bool takes_event = std::invocable<Callback&, const std::invoke_result_t<MakeEvent>&>;
    static_assert(takes_event, "an observer takes one argument: write [](const auto& event) { ... }");
    if constexpr (takes_event) {
      if (hook.enabled) static_cast<void>(call_out_of_line(hook.callback, event()));
    }
  }
}

}  // namespace detail

/// What `on_update` and `on_epoch` return.
template <class T>
concept Observer = detail::is_hook<T>;

}  // namespace perceptron
