#pragma once

#include "../core/lazy.hpp"
#include "../loop/run.hpp"
#include "../scores/primal_form.hpp"
#include "trainable.hpp"

namespace perceptron::detail {

/// All that Perceptron and MulticlassPerceptron share: hyperplanes over the features, trained by the one loop.
template <Real S, int Classes, int Dim>
class LinearModel : public Trainable<LinearModel<S, Classes, Dim>> {
 public:
  using Scalar = S;
  using Score = Wide<Scalar>;
  using PrimalBase = LinearModel;

  /// Trains on from where the model stands: one more epoch, unless a policy says otherwise.
  template <TrainingSet Data, StopPolicy Policy, Observer... Observers>
  Report partial_fit(const Data& data, Policy policy, Observers... observers) {
    return train_on(data, false, policy, observers...);
  }
  template <TrainingSet Data, Observer... Observers>
  Report partial_fit(const Data& data, Observers... observers) {
    return partial_fit(data, stop::MaxEpochs{1}, std::move(observers)...);
  }

  /// Visits one row, and returns whether it caused an update.
  template <RowLike X = std::initializer_list<Scalar>, std::integral Label = int>
  bool learn(const X& x, Label label) {
    if (options_.keep == Keep::Pocket) {
      fail("learn has no training set to judge a pocket on: use partial_fit or Keep::Average");
    }
    if (!binary && !ready_) {
      fail("learn needs the number of classes and features: give a Shape to the constructor, or fit first");
    }
    const int y = checked_label(label, labels, -1);
    require_class(y);
    return with_row<Scalar, Dim>(x, ready_ ? dimension() : Dim, [&](const auto& row) {
      if (ready_) return learn_row(state_, row, y);
      require_shape(1, row.size());
      Learnt first(1, row.size(), options_.keep);
      const bool updated = learn_row(first, row, y);
      commit(std::move(first));
      return updated;
    });
  }

  /// The label of one row: -1 or +1, or a class.
  template <RowLike X = std::initializer_list<Scalar>>
  int predict(const X& x) const {
    return with_row<Scalar, Dim>(x, trained_dimension(), [&](const auto& row) {
      if constexpr (!EigenDense<std::remove_cvref_t<decltype(row)>>) {
        if (is_stale_for(row)) return predicted_label(scores_of(row));
      }
      Scores scores;
      scores.resize(planes());
      return predict_row(kept(), row, -1, scores);
    });
  }

  /// The plain score of one row; for many classes, a vector of them.
  template <RowLike X = std::initializer_list<Scalar>>
  auto decision(const X& x) const {
    return scalar_if_single(
        with_row<Scalar, Dim>(x, trained_dimension(), [&](const auto& row) { return scores_of(row); }));
  }

  template <Batch Data>
  Vector<int> predict_batch(const Data& rows) const {
    return predict_all(kept(), rows, options_.threads);
  }
  template <Batch Data>
  auto decision_batch(const Data& rows) const {
    return decide_all(kept(), rows, options_.threads);
  }

  /// The weights that Options::keep chose: a vector, or for many classes a K x d matrix.
  const auto& weights() const { return kept().weights; }
  decltype(auto) bias() const { return kept().public_bias(); }

  /// 0 while a dynamic model has seen no data.
  Index dimension() const { return state_.running.dimension(); }
  const Options& options() const { return options_; }

 protected:
  using Learnt = State<Scalar, Classes, Dim>;
  using Weights = typename Learnt::Weights;

  LinearModel(const Options& options, Multiclass scheme) : options_(checked<Scalar>(options)), scheme_(scheme) {}

  /// Sets what `fit` restarts from. Planes without weights mean zeros, in the shape given.
  void start_from(Weights start, Index planes, Index dimension) {
    require_shape(planes, dimension);
    start_ = std::move(start);
    declared_ = true;
    commit(fresh(planes, dimension));
  }

  Index planes() const { return state_.running.count(); }
  Multiclass scheme() const { return scheme_; }

 private:
  friend Trainable<LinearModel>;
  friend Access;
  using Scores = Vector<Score, Classes>;
  static constexpr bool binary = Classes == 1;
  static constexpr Labels labels = binary ? Labels::Signs : Labels::Classes;

  Rule rule() const { return rule_for(binary, scheme_, options_); }

  Index trained_dimension() const {
    require_trained(ready_);
    return dimension();
  }

  void require_class(int label) const {
    if (!binary && label >= planes()) {
      fail("label ", label, " is not one of the model's ", planes(),
           " classes: give a larger Shape to the constructor");
    }
  }

  Learnt fresh(Index planes, Index dimension) const {
    Learnt state(planes, dimension, options_.keep);
    if (binary && declared_) {
      state.running = start_;
      if (!state.measure()) fail("the starting weights and bias must be finite");
    }
    return state;
  }

  void commit(Learnt&& state) {
    state_ = std::move(state);
    kept_.reset();
    ready_ = true;
  }

  const Weights& kept() const {
    require_trained(ready_);
    return options_.keep == Keep::Last ? state_.running : kept_.get([&] { return state_.kept(options_.keep); });
  }

  /// Between calls of `learn`, a sparse row must not pay for averaging every weight.
  template <class Row>
  bool is_stale_for(const Row& /*x*/) const {
    return !EigenDense<Row> && options_.keep != Keep::Last && !kept_.ready();
  }

  template <class Row>
  Scores scores_of(const Row& x) const {
    Scores scores = Scores::Zero(planes());
    if (!is_stale_for(x)) {
      decide(kept(), x, -1, scores);
      return scores;
    }
    for (Index k = 0; k < planes(); ++k) {
      const auto weight = [&](Index j) { return state_.kept(options_.keep, k, j); };
      scores[k] = checked_score(plain_score(x, weight, weight(-1)), x, -1);
    }
    return scores;
  }

  template <class Row>
  bool learn_row(Learnt& state, const Row& x, int label) {
    const Score length = checked_length<Scalar>(x, -1);
    Correction<Classes> correction(state.running.count());
    bool mistake = false;
    if constexpr (binary) {
      const auto [value, tolerance] = estimate(state.running, x, -1);
      mistake = rule().misses(label, value, tolerance, [&] { return state.running.score(0, x); });
      correction.add(0, label);
    } else {
      Scores scores(state.running.count());
      decide(state.running, x, -1, scores);
      mistake = rule().misses(label, scores, correction);
    }
    if (mistake) {
      const Score reach = state.reach + 2 * options_.learning_rate * (length + 1);
      const auto step = [&](int sign) { return step_of<Scalar>(sign, options_, 1); };
      if (!has_room<Scalar>(reach, length, x.size())) {
        for (const auto& [k, sign] : correction) {
          state.require_room(k, step(sign), x, state.history[k].visits, options_);
        }
      }
      for (const auto& [k, sign] : correction) state.update(k, step(sign), x, state.history[k].visits, options_);
      state.reach = reach;
    }
    for (History& history : state.history) {
      ++history.visits;
      history.keeps_running = false;
    }
    kept_.reset();
    return mistake;
  }

  template <TrainingSet Data, StopPolicy Policy, Observer... Observers>
  Report restart(const Data& data, const Policy& policy, Observers&... observers) {
    const Report report = train_on(data, true, policy, observers...);
    static_cast<void>(kept());
    return report;
  }

  template <TrainingSet Data, StopPolicy Policy, Observer... Observers>
  Report train_on(const Data& data, bool restarts, const Policy& policy, Observers&... observers) {
    const Targets targets(data, labels);
    // Without a bias, one label is the textbooks' normalised form: the other class's rows are negated.
    if (restarts && (!binary || options_.fit_bias)) targets.require_two_classes();
    const bool shaped = declared_ || (ready_ && !restarts);
    require_dimension(dimension_of(data), shaped ? dimension() : Dim);
    if (shaped) require_class(targets.highest_label());
    const Index count = binary ? 1 : shaped ? planes() : targets.highest_label() + 1;
    if (!binary && count < 2) {
      fail("every row has label 0: give a Shape to the constructor, or add rows of another class");
    }
    require_shape(count, dimension_of(data));
    return with_rows<Scalar, Dim>(data, [&](const auto& rows) {
      return train_rows(rows, targets, count, ready_ && !restarts, policy, observers...);
    });
  }

  template <Rows Source, StopPolicy Policy, Observer... Observers>
  Report train_rows(const Source& rows, const Targets& targets, Index count, bool resumes, const Policy& policy,
                    Observers&... observers) {
    const Count epochs = epoch_limit(policy);
    const bool runs_own_code_only = !(observers.enabled || ...) && counts_epochs_only(policy);
    PrimalForm<Source, Classes, Dim> form(rows, targets, epochs, runs_own_code_only && options_.order == Order::Cyclic);
    Learnt scratch = resumes ? Learnt() : fresh(count, rows.dimension());

    // An update moves a weight by at most this, and rounding can at most double it.
    const Score stride = 2 * options_.learning_rate * targets.heaviest() * (Score{form.longest()} + 1);
    const Score visits = static_cast<Score>(epochs) * static_cast<Score>(targets.active().size);
    const Score reach = resumes ? state_.reach : scratch.reach;
    const Task task{options_, targets, rule(),
                    !has_room<Scalar>(reach + stride * visits, form.longest(), rows.dimension())};

    // A run that can fail works on a copy. One that cannot does not, so a small batch does not pay for a large model.
    const bool in_place = resumes && !task.may_overflow && runs_own_code_only && std::is_trivially_copyable_v<Source>;
    if (resumes && !in_place) scratch = state_;
    Learnt& state = in_place ? state_ : scratch;
    kept_.reset();

    Report report;
    if constexpr (binary) {
      report = run(state, form, task, policy, observers...);
    } else {
      // A user's observers and policies are called from the caller's thread only.
      const int threads = runs_own_code_only ? options_.threads : 1;
      const bool tiles = rows.dimension() >= long_row && !task.may_overflow;
      if constexpr (!Source::sparse) {
        if (tiles) report = run_classes<Eigen::RowMajor>(state, form, task, threads, policy, observers...);
      }
      if (Source::sparse || !tiles) {
        report = run_classes<Eigen::ColMajor>(state, form, task, threads, policy, observers...);
      }
    }
    if (task.may_overflow) {
      state.measure();
    } else {
      state.reach += stride * static_cast<Score>(report.updates);
    }
    if (!in_place) commit(std::move(scratch));
    return report;
  }

  Options options_;
  Multiclass scheme_;
  Weights start_;
  bool declared_ = false;  ///< the constructor fixed the shape and, for a binary model, the start
  bool ready_ = false;     ///< there are weights
  Learnt state_;
  Lazy<Weights> kept_;
};

}  // namespace perceptron::detail
