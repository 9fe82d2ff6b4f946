#pragma once

#include <optional>

#include "../core/error.hpp"
#include "progress.hpp"

namespace perceptron {

namespace stop {
/// A reason to stop, or nothing to go on.
using Answer = std::optional<StopReason>;
}  // namespace stop

namespace detail {

template <class Policy>
concept AsksProgress = std::invocable<Policy&, const Progress&> &&
    (std::same_as<std::invoke_result_t<Policy&, const Progress&>, bool> ||
     std::same_as<std::invoke_result_t<Policy&, const Progress&>, stop::Answer>);

/// A policy that also gets `accuracy_on(data)`, which scores the model as it would be returned now.
template <class Policy>
concept AsksModel = requires(const Policy& policy) {
  policy.uses_accuracy();
};

}  // namespace detail

/// A `bool(const Progress&)`, asked after each update and each epoch. It may add `Count horizon(const Progress&)`, the
/// number of correct visits that may pass before it is asked again.
template <class Policy>
concept StopPolicy = std::copy_constructible<Policy> &&(detail::AsksModel<Policy> || detail::AsksProgress<Policy>);

namespace detail {

inline constexpr Count unlimited = std::numeric_limits<Count>::max();
inline constexpr Count epoch_ceiling = 1'000'000;

inline stop::Answer stop_if(bool condition, StopReason reason) {
  return condition ? stop::Answer(reason) : std::nullopt;
}

template <StopPolicy Policy, class Accuracy>
stop::Answer ask(Policy& policy, const Progress& progress, const Accuracy& accuracy_on) {
  if constexpr (AsksModel<Policy>) {
    return policy(progress, accuracy_on);
  } else if constexpr (std::same_as<decltype(policy(progress)), bool>) {
    return stop_if(call_out_of_line(policy, Progress(progress)), StopReason::Custom);
  } else {
    return call_out_of_line(policy, Progress(progress));
  }
}

template <StopPolicy Policy>
Count horizon(Policy& policy, const Progress& progress) {
  if constexpr (requires { policy.horizon(progress); }) {
    return std::max<Count>(policy.horizon(progress), 1);
  } else {
    return unlimited;
  }
}

template <StopPolicy Policy>
Count max_epochs(const Policy& policy) {
  if constexpr (requires { policy.max_epochs(); }) {
    return policy.max_epochs();
  } else {
    return unlimited;
  }
}

/// The most epochs that a run under this policy can take.
template <StopPolicy Policy>
Count epoch_limit(const Policy& policy) {
  return max_epochs(policy) == unlimited ? epoch_ceiling : max_epochs(policy);
}

/// The policy keeps no state, cannot throw, and stops only as an epoch ends, by its number or for being clean.
template <StopPolicy Policy>
bool counts_epochs_only(const Policy& policy) {
  if constexpr (requires { policy.counts_epochs_only(); }) {
    return policy.counts_epochs_only();
  } else {
    return false;
  }
}

template <StopPolicy Policy>
bool uses_accuracy(const Policy& policy) {
  if constexpr (AsksModel<Policy>) {
    return policy.uses_accuracy();
  } else {
    return false;
  }
}

inline Count checked_count(Count count, std::string_view policy) {
  if (count < 1) fail(policy, " must be >= 1, but is ", count);
  return count;
}

}  // namespace detail

namespace stop {

/// Stops after an epoch without an update.
struct NoMisclassification {
  Answer operator()(const Progress& progress) const {
    return detail::stop_if(progress.epoch_ended && progress.epoch_updates == 0, StopReason::NoMisclassification);
  }
  static bool counts_epochs_only() { return true; }
};

class MaxEpochs {
 public:
  explicit MaxEpochs(Count epochs) : epochs_(detail::checked_count(epochs, "MaxEpochs")) {}
  Answer operator()(const Progress& progress) const {
    return detail::stop_if(progress.epochs >= epochs_, StopReason::MaxEpochs);
  }
  Count max_epochs() const { return std::min(epochs_, detail::unlimited - 1); }
  static bool counts_epochs_only() { return true; }

 private:
  Count epochs_;
};

/// Stops at the very visit that makes `count` correct in a row; by default, as many as there are rows.
class ConsecutiveCorrect {
 public:
  ConsecutiveCorrect() = default;
  explicit ConsecutiveCorrect(Count count) : count_(detail::checked_count(count, "ConsecutiveCorrect")) {}
  Answer operator()(const Progress& progress) const {
    return detail::stop_if(horizon(progress) <= 0, StopReason::ConsecutiveCorrect);
  }
  Count horizon(const Progress& progress) const { return (count_ == 0 ? progress.rows : count_) - progress.streak; }
  /// 0 stands for the number of rows.
  Count count() const { return count_; }

 private:
  Count count_ = 0;
};

/// Stops after this many updates, or with StopReason::NoMisclassification once no update can come.
class MaxUpdates {
 public:
  explicit MaxUpdates(Count updates) : updates_(detail::checked_count(updates, "MaxUpdates")) {}
  Answer operator()(const Progress& progress) const {
    if (progress.updates >= updates_) return StopReason::MaxUpdates;
    return detail::stop_if(progress.all_right(), StopReason::NoMisclassification);
  }
  Count count() const { return updates_; }

 private:
  Count updates_;
};

/// Stops when either policy does. The left one wins a tie.
template <StopPolicy Left, StopPolicy Right>
class Either {
 public:
  Either(Left left, Right right) : left_(std::move(left)), right_(std::move(right)) {}

  template <class Accuracy>
  Answer operator()(const Progress& progress, const Accuracy& accuracy_on) {
    if (const Answer answer = detail::ask(left_, progress, accuracy_on)) return answer;
    return detail::ask(right_, progress, accuracy_on);
  }
  Count horizon(const Progress& progress) {
    return std::min(detail::horizon(left_, progress), detail::horizon(right_, progress));
  }
  Count max_epochs() const { return std::min(detail::max_epochs(left_), detail::max_epochs(right_)); }
  bool counts_epochs_only() const { return detail::counts_epochs_only(left_) && detail::counts_epochs_only(right_); }
  bool uses_accuracy() const { return detail::uses_accuracy(left_) || detail::uses_accuracy(right_); }

 private:
  Left left_;
  Right right_;
};

template <StopPolicy Left, StopPolicy Right>
Either<Left, Right> operator|(Left left, Right right) {
  return {std::move(left), std::move(right)};
}

/// A policy that is chosen at run time: without a value, it never stops.
template <StopPolicy Policy>
class Maybe {
 public:
  explicit Maybe(std::optional<Policy> policy) : policy_(std::move(policy)) {}

  template <class Accuracy>
  Answer operator()(const Progress& progress, const Accuracy& accuracy_on) {
    return policy_ ? detail::ask(*policy_, progress, accuracy_on) : std::nullopt;
  }
  Count horizon(const Progress& progress) { return policy_ ? detail::horizon(*policy_, progress) : detail::unlimited; }
  Count max_epochs() const { return policy_ ? detail::max_epochs(*policy_) : detail::unlimited; }
  bool counts_epochs_only() const { return !policy_ || detail::counts_epochs_only(*policy_); }
  bool uses_accuracy() const { return policy_ && detail::uses_accuracy(*policy_); }

 private:
  std::optional<Policy> policy_;
};

/// The policy of `fit` when none is given.
inline Either<NoMisclassification, MaxEpochs> by_default() { return NoMisclassification{} | MaxEpochs{1000}; }

}  // namespace stop
}  // namespace perceptron
