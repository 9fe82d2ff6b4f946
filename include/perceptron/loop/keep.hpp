#pragma once

// All that training changes, and which weights are returned from it: the last, their average, the pocket or a vote.

#include "moves.hpp"
#include "order.hpp"
#include "overflow.hpp"
#include "passive_aggressive.hpp"
#include "update.hpp"

namespace perceptron::detail {

/// The past of one plane, over all calls of fit, partial_fit and learn.
struct History {
  Position position;
  Count visits = 0;
  Count last_update = 0;  ///< the number of the visit that made it; 0 for none
  /// If true, the running weights are returned whatever Keep says: either there is no average or pocket yet, or the
  /// running weights are clean (make no mistake) and the average is not. The next update brings the average back.
  bool keeps_running = true;
};

/// The settings that an update needs, apart from the row and the step.
struct Mending {
  const Options& options;
  bool joint;
  bool may_overflow;
};

/// The weights and their history. A dual model has a State too, whose "features" are the training rows.
template <Real S, int Classes, int Dim, int Layout = Eigen::ColMajor>
struct State {
  using Scalar = S;
  using Score = Wide<Scalar>;
  using Weights = Planes<Scalar, Classes, Dim, Layout>;

  Weights running;
  /// The sum of the updates, each times the number of visits before it. The mean of the weights over T visits is
  /// running - timed_updates / T, so the average costs nothing on a visit without an update.
  Planes<Score, Classes, Dim, Layout> timed_updates;
  Weights pocket;
  double pocket_errors = std::numeric_limits<double>::max();  ///< on the rows of the current run
  PerPlane<History, Classes> history;
  /// At least the size of every weight, and of timed_updates / (visits + 1).
  Score weight_bound = 0;

  State() = default;
  State(Index planes, Index dimension, Keep keep) : running(planes, dimension), history(planes) {
    if (keep == Keep::Average) timed_updates = {planes, dimension};
    if (keep == Keep::Pocket) pocket = {planes, dimension};
  }

  /// Replaces the moves' steps by passive-aggressive ones of at most `most`.
  template <class Row>
  [[gnu::noinline]] void fit_steps_to_row(Moves<Classes>& moves, const Row& x, Scalar most, const Options& options,
                                          bool joint) const {
    const Score gain = gain_of_a_step<Scalar>(x, options.fit_bias);
    if (!is_finite(gain)) fail_overflow("a row's squared length");
    passive_aggressive(
        moves, joint, [&](Index k) { return running.score(k, x); }, gain, margin_of(options),
        static_cast<double>(most));
  }

  /// Makes the moves, at a visit that comes after `visits` others of the current run. An overflow changes nothing.
  template <class Row>
  void mend(const Moves<Classes>& moves, const Row& x, Scalar step, Count visits, const Mending& how) {
    const bool averages = how.options.keep == Keep::Average;
    const auto for_each_update = [&](const auto& act) {
      for (const auto& [k, steps] : moves) {
        const Scalar change = static_cast<Scalar>(steps) * step;
        act(running, k, change);
        if (averages) {
          act(timed_updates, k, rounded_product<Score>(change, static_cast<Score>(history[k].visits + visits)));
        }
      }
    };
    if (how.may_overflow) [[unlikely]] {
      for_each_update(
          [&](const auto& planes, Index k, auto by) { require_room(planes, k, by, x, how.options.fit_bias); });
    }
    for_each_update([&](auto& planes, Index k, auto by) { update(planes, k, by, x, how.options.fit_bias); });
    for (const auto& move : moves) {
      history[move.plane].last_update = history[move.plane].visits + visits + 1;
      if (averages) resume_average(move.plane, how.joint);
    }
  }

  /// After an update, plane k returns its average again. Joint planes only make sense together, so they all
  /// do so at once.
  void resume_average(Index k, bool joint) {
    if (!std::exchange(history[k].keeps_running, false) || !joint) return;
    for (History& other : history) other.keeps_running = false;
  }

  /// The pocket takes the running weights if they make fewer errors than any before them.
  [[gnu::noinline]] void offer_to_pocket(double errors) {
    if (errors >= pocket_errors) return;
    pocket_errors = errors;
    pocket = running;
    for (History& past : history) past.keeps_running = false;
  }

  /// A weight of plane k as `keep` returns it, `later` visits from now; the bias for j < 0.
  Scalar kept(Keep keep, Index k, Index j, Count later = 0) const {
    const auto of = [&](const auto& planes) { return j < 0 ? planes.bias.coeff(k) : planes.normal(k).coeff(j); };
    if (history[k].keeps_running || keep == Keep::Last || keep == Keep::Vote) return of(running);
    if (keep == Keep::Pocket) return of(pocket);
    return static_cast<Scalar>(of(running) - of(timed_updates) / static_cast<Score>(history[k].visits + later));
  }

  Weights kept(Keep keep, Count later = 0) const {
    Weights planes = running;
    for (Index j = 0; j < running.dimension(); ++j) {
      for (Index k = 0; k < running.count(); ++k) planes.normal(k).coeffRef(j) = kept(keep, k, j, later);
    }
    for (Index k = 0; k < running.count(); ++k) planes.bias[k] = kept(keep, k, -1, later);
    return planes;
  }

  /// Raises `weight_bound` to cover the weights as they stand, and returns whether they are all finite.
  bool measure() {
    bool finite = true;
    const auto take = [&](const auto& values) {
      for (Index i = 0; i < values.size(); ++i) {
        finite = finite && is_finite(values.data()[i]);
        weight_bound = std::max<Score>(weight_bound, std::abs(values.data()[i]));
      }
    };
    const auto take_planes = [&](const auto&... planes) { ((take(planes.weights), take(planes.bias)), ...); };
    take_planes(running, timed_updates, pocket);
    return finite;
  }

  /// Puts features of weight 0 before feature `at`.
  void insert_features(Keep keep, Index at, Index count) {
    running.insert_features(at, count);
    if (keep == Keep::Average) timed_updates.insert_features(at, count);
    if (keep == Keep::Pocket) pocket.insert_features(at, count);
  }

  /// Adds planes as if they had been there from the start, and never moved.
  void add_planes(Keep keep, bool joint, Index count) {
    const Weights first = kept(keep).of_a_new_class(joint);
    running.add_planes(first, count);
    if (keep == Keep::Average) timed_updates.add_planes({1, first.dimension()}, count);
    if (keep == Keep::Pocket) pocket.add_planes(first, count);
    History past = history[0];
    past.last_update = 0;
    history.resize(running.count(), past);
  }

  /// Copies `count` planes of `other` with their past, from its `from` to our `to`.
  template <class Other>
  void copy(Index to, const Other& other, Index from, Index count) {
    running.copy(to, other.running, from, count);
    timed_updates.copy(to, other.timed_updates, from, count);
    pocket.copy(to, other.pocket, from, count);
    for (Index k = 0; k < count; ++k) history[to + k] = other.history[from + k];
  }
};

/// The learning rate times a row's weight, in the model's scalar.
template <Real Scalar>
Scalar step_of(const Options& options, double row_weight) {
  return static_cast<Scalar>(rounded_product(options.learning_rate, row_weight));
}

/// One of the perceptrons that a run passed through, for Freund and Schapire's vote.
template <Real Scalar>
struct Voter {
  Index row;  ///< the row whose coefficient changed by `step` to make it; -1 for the start
  Scalar step;
  Scalar bias;
  Count votes;  ///< the visits after which it was the running one
};

/// Collects the voters of a run, from its updates.
template <Real Scalar>
class Voters {
 public:
  explicit Voters(Scalar start_bias) : voters_{{-1, 0, start_bias, 0}} {}

  /// `visits` includes the one that made the update.
  void add(Index row, Scalar step, Scalar bias, Count visits) {
    count_votes_until(visits - 1);
    voters_.push_back({row, step, bias, 0});
  }

  List<Voter<Scalar>> finish(Count visits) {
    count_votes_until(visits);
    return std::move(voters_);
  }

 private:
  void count_votes_until(Count visits) { voters_.back().votes = visits - std::exchange(counted_, visits); }

  List<Voter<Scalar>> voters_;
  Count counted_ = 0;
};

}  // namespace perceptron::detail
