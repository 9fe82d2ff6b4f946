#pragma once

// Training across machines by iterative parameter mixing (McDonald, Hall and Mann, 2010). Only this header needs MPI.

#include "core/standard.hpp"
// The header above comes first, so that compiling without C++20 gives one clear error.
#include <mpi.h>

#include <string>

#include "perceptron.hpp"

namespace perceptron {
namespace detail {

/// The collective steps. Every rank must take each of them, so an error on one has to become an error on all.
class Ranks {
 public:
  explicit Ranks(MPI_Comm communicator) : communicator_(communicator) {
    check(MPI_Comm_rank(communicator, &rank_));
    check(MPI_Comm_size(communicator, &size_));
  }
  int size() const { return size_; }

  /// Runs `action` here. If it threw on any rank, throws the lowest such rank's message on all.
  template <class Action>
  void together(const Action& action) const {
    std::array<char, 2048> message{};
    Count failed = size_;
    try {
      action();
    } catch (const std::exception& error) {
      std::string_view(error.what()).copy(message.data(), message.size() - 1);
      failed = rank_;
    } catch (...) {
      std::string_view("something was thrown that is no std::exception").copy(message.data(), message.size() - 1);
      failed = rank_;
    }
    failed = reduced(failed, MPI_MIN);
    if (failed == size_) return;
    check(
        MPI_Bcast(message.data(), static_cast<int>(message.size()), MPI_CHAR, static_cast<int>(failed), communicator_));
    fail("rank ", failed, ": ", message.data());
  }

  Count reduced(Count value, MPI_Op operation) const {
    reduce(&value, 1, operation);
    return value;
  }
  void reduce(Count* values, Index count, MPI_Op operation) const {
    check(MPI_Allreduce(MPI_IN_PLACE, values, static_cast<int>(count), MPI_INT64_T, operation, communicator_));
  }

  /// One rank adds up and tells the others, because MPI does not promise that an all-reduce rounds alike everywhere.
  template <Real Scalar>
  void sum(Scalar* values, Index count) const {
    MPI_Datatype type = std::same_as<Scalar, float>    ? MPI_FLOAT
                        : std::same_as<Scalar, double> ? MPI_DOUBLE
                                                       : MPI_LONG_DOUBLE;
    check(MPI_Reduce(rank_ == 0 ? MPI_IN_PLACE : values, values, static_cast<int>(count), type, MPI_SUM, 0,
                     communicator_));
    check(MPI_Bcast(values, static_cast<int>(count), type, 0, communicator_));
  }

 private:
  /// By default MPI ends the program at an error, but the user's communicator may have been told to return it.
  static void check(int code) {
    if (code == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    fail("MPI failed: ", text.data());
  }

  MPI_Comm communicator_;
  int rank_ = 0;
  int size_ = 1;
};

/// Runs an epoch on each rank's own rows, and then takes the mean of the ranks' weights, weighted by their rows.
template <class Trainer, TrainingSet Data>
class MixedPasses {
 public:
  MixedPasses(const Ranks& ranks, const Trainer& trainer, const Data& data, Count own_rows, Count rows)
      : ranks_(ranks), data_(data), own_rows_(own_rows), rows_(rows), local_(trainer) {}

  Count epoch(Trainer& trainer) {
    auto& state = trainer.state;
    auto& own = local_.state;
    own.running = state.running;
    own.weight_bound = state.weight_bound;
    own.timed_updates.weights.setZero();
    own.timed_updates.bias.setZero();
    for (History& history : own.history) history.visits = history.last_update = 0;

    Count updates = 0;
    ranks_.together([&] { updates = own_rows_ > 0 ? local_.fit(data_, true, stop::MaxEpochs{1}).updates : 0; });
    updates = ranks_.reduced(updates, MPI_SUM);
    List<Count> moved;
    for (const History& history : own.history) moved.push_back(history.last_update);
    ranks_.reduce(moved.data(), moved.ssize(), MPI_MAX);

    if (updates > 0) {
      const bool averages = trainer.options.keep == Keep::Average;
      const Count before = state.history[0].visits;
      mix(state.running.weights, own.running.weights, state.timed_updates.weights, own.timed_updates.weights, averages,
          before);
      mix(state.running.bias, own.running.bias, state.timed_updates.bias, own.timed_updates.bias, averages, before);
      if (!state.measure()) fail_overflow("a weight");
    }
    for (Index k = 0; k < moved.ssize(); ++k) {
      History& history = state.history[k];
      history.visits += rows_;
      if (moved[k] == 0) continue;
      history.last_update = history.visits;
      state.resume_average(k, trainer.rule().joint);
    }
    return updates;
  }

 private:
  /// Changes are mixed, not weights, so that a plane which no rank moved keeps its bits. The average is over every
  /// visit on every rank. Since the mix is weighted by rows, the timed updates grow by the visits before the epoch
  /// times the change, plus each rank's own timed updates.
  template <class Running, class Timed>
  void mix(Running& running, Running& own, Timed& timed, Timed& own_timed, bool averages, Count visits_before) const {
    using Scalar = typename Running::Scalar;
    using Score = typename Timed::Scalar;
    own = (own - running) * (static_cast<Scalar>(own_rows_) / static_cast<Scalar>(rows_));
    ranks_.sum(own.data(), own.size());
    running += own;
    if (!averages) return;
    ranks_.sum(own_timed.data(), own_timed.size());
    timed.array() +=
        (own.array().template cast<Score>() * static_cast<Score>(visits_before) + Score{0}) + own_timed.array();
  }

  const Ranks& ranks_;
  const Data& data_;
  Count own_rows_;
  Count rows_;
  Trainer local_;
};

/// A policy that all ranks follow together: if any rank's says stop, all stop.
template <StopPolicy Policy>
struct AgreedPolicy {
  const Ranks* ranks;
  Policy own;

  template <class Accuracy>
  stop::Answer operator()(const Progress& progress, const Accuracy& accuracy_on) {
    stop::Answer answer;
    ranks->together([&] { answer = ask(own, progress, accuracy_on); });
    const Count reason = ranks->reduced(answer ? static_cast<Count>(*answer) : unlimited, MPI_MIN);
    return stop_if(reason != unlimited, static_cast<StopReason>(reason == unlimited ? 0 : reason));
  }
  Count max_epochs() const { return detail::max_epochs(own); }
  bool counts_epochs_only() const { return detail::counts_epochs_only(own); }
  bool uses_accuracy() const { return detail::uses_accuracy(own); }
};

}  // namespace detail

namespace mpi {

/// Trains a Perceptron or MulticlassPerceptron from the start on the rows of all ranks. Every rank calls it, with the
/// same model and its own rows, of which it may have none; all get the same model and report, or the same Error.
/// The policy is asked as each epoch ends, with the totals of all ranks, and only `on_epoch` observers can be given.
template <detail::Primal Model, TrainingSet Data, StopPolicy Policy = decltype(stop::by_default()), class... Callbacks>
Report fit(MPI_Comm communicator, Model& model, const Data& data, Policy policy = stop::by_default(),
           Hook<Moment::Epoch, Callbacks>... observers) {
  constexpr bool binary = !requires { model.classes(); };
  const detail::Ranks ranks(communicator);
  if (ranks.size() == 1) return model.fit(data, policy, observers...);  // there is nothing to mix

  Count own_rows = 0;
  // The maxima of label, -label, dimension and -dimension, so that one MPI_MAX finds both ends of both ranges.
  std::array<Count, 4> most{};
  most.fill(std::numeric_limits<int>::min());
  ranks.together([&] {
    for (Index i = 0; i < detail::size_of(data); ++i) {
      if (detail::checked_row_weight(data, i) == 0) continue;
      const Count label =
          detail::checked_label(data.label(i), binary ? detail::Labels::Signs : detail::Labels::Classes, i);
      most = {std::max(most[0], label), std::max(most[1], -label), detail::dimension_of(data),
              -detail::dimension_of(data)};
      ++own_rows;
    }
  });
  ranks.reduce(most.data(), 4, MPI_MAX);
  const Count rows = ranks.reduced(own_rows, MPI_SUM);
  if (rows == 0) detail::fail("no rank has any rows");
  if (most[2] != -most[3]) detail::fail("one rank's rows have ", -most[3], " features and another's ", most[2]);
  if (most[0] == -most[1] && (!binary || model.options().fit_bias)) detail::fail_one_class(most[0]);

  auto trainer = contents_of(model);
  ranks.together([&] { trainer.set(trainer.starting_state(binary ? 1 : most[0] + 1, most[2])); });
  // The number of weights and the Keep are packed into one integer, so that the ranks can compare both at once.
  const Count weights =
      trainer.state.running.weights.size() + static_cast<Count>(model.options().keep) * (Count{1} << 40U);
  if (ranks.reduced(weights, MPI_MAX) != ranks.reduced(weights, MPI_MIN)) {
    detail::fail("the ranks' models differ in shape or in Keep");
  }

  detail::MixedPasses passes(ranks, trainer, data, own_rows, rows);
  const auto tell_all = on_epoch([&]([[maybe_unused]] const auto& event) {
    ranks.together([&] { (detail::tell<Moment::Epoch>(observers, [&] { return event; }), ...); });
  });
  const Report report =
      trainer.fit_in_passes(rows, passes, detail::AgreedPolicy<Policy>{&ranks, std::move(policy)}, tell_all);
  replace_contents(model, std::move(trainer));
  return report;
}

}  // namespace mpi
}  // namespace perceptron
