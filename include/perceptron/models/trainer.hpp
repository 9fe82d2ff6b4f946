#pragma once

// How a primal model is trained: by fit, partial_fit and learn, and in passes over a stream or over many machines. They
// all work on one plain value, which a model holds and a file saves.

#include "../core/reset_on_move.hpp"
#include "../loop/run.hpp"
#include "predict.hpp"
#include "trainable.hpp"

namespace perceptron::detail {

template <class Weights>
auto primal_event(const Progress& progress, Index row, const Weights& planes, int first_class) {
  using Event = PrimalEvent<decltype(planes.weights), decltype(planes.public_bias())>;
  return Event{progress, row, planes.weights, planes.public_bias(), first_class};
}

/// The primal form for a Learner: the weights are those of the features, and an update adds a multiple of the row.
template <Rows Source, int Classes, int Dim>
struct PrimalForm : FilteredRows<Source, Classes, Dim> {
  using FilteredRows<Source, Classes, Dim>::FilteredRows;

  auto direction(Index row) const { return this->rows()[row]; }

  template <class Weights>
  static auto event(const Progress& progress, Index row, const Weights& planes, int first_class) {
    return primal_event(progress, row, planes, first_class);
  }

  template <class Weights, TrainingSet Data>
  static Vector<int> predict(const Weights& planes, const Data& data) {
    Planes<typename Source::Scalar, Classes, Dim> by_feature;
    by_feature.weights = planes.weights;
    by_feature.bias = planes.bias;
    return predict_all(by_feature, data, 1);
  }
};

/// The settings and the state of a primal model. A method that throws leaves them as they were, except `fit_in_passes`.
template <Real S, int Classes, int Dim>
struct PrimalTrainer {
  using Scalar = S;
  using Score = Wide<Scalar>;
  using Learnt = State<Scalar, Classes, Dim>;
  using Weights = typename Learnt::Weights;
  static constexpr bool binary = Classes == 1;
  static constexpr Labels labels = binary ? Labels::Signs : Labels::Classes;

  Options options{};
  Multiclass scheme = Multiclass::Joint;
  ResetOnMove declared{};  ///< the constructor fixed the shape and, for a binary model, `start`
  Weights start{};
  ResetOnMove has_weights{};
  Learnt state{};

  Index planes() const { return has_weights ? state.running.count() : Index{binary}; }
  Index dimension() const { return has_weights ? state.running.dimension() : std::max(Dim, 0); }
  Rule rule() const { return Rule::of<Scalar>(binary, scheme, options); }

  /// Where `fit` starts, in this shape unless the constructor fixed one.
  Learnt starting_state(Index plane_count, Index features) const {
    require_shape(plane_count, features);
    require_dimension(features, declared && has_weights ? dimension() : Dim);
    Learnt first(declared && has_weights ? planes() : plane_count, features, options.keep);
    if (binary && declared) {
      first.running = start;
      if (!first.measure()) fail("the starting weights and bias must be finite");
    }
    return first;
  }

  void set(Learnt&& learnt) {
    state = std::move(learnt);
    has_weights = true;
  }

  /// Trains from the start or, if it `resumes`, from where it stands.
  template <TrainingSet Data, StopPolicy Policy, Observer... Observers>
  Report fit(const Data& data, bool resumes, const Policy& policy, Observers&... observers) {
    const Targets targets(data, labels);
    // Without a bias, one label is the textbooks' normalised form: the other class's rows are negated.
    if (!resumes && (!binary || options.fit_bias)) targets.require_two_classes();
    resumes = resumes && has_weights;
    const bool shaped = declared || resumes;
    require_dimension(dimension_of(data), shaped ? dimension() : Dim);
    if (shaped) require_class(targets.highest_label());
    const Index count = binary || shaped ? planes() : targets.highest_label() + 1;
    if (!binary && count < 2) {
      fail("every row has label 0: give a Shape to the constructor, or add rows of another class");
    }
    require_shape(count, dimension_of(data));
    return with_rows<Scalar, Dim>(
        data, [&](const auto& rows) { return fit_rows(rows, targets, count, resumes, policy, observers...); });
  }

  /// One visit, without the heap if Dim is fixed. Returns whether it was a mistake.
  template <class Row>
  bool learn(const Row& x, int label) {
    require_class(label);
    if (has_weights) return visit(state, x, label);
    Learnt first = starting_state(1, x.size());
    const bool mistake = visit(first, x, label);
    set(std::move(first));
    return mistake;
  }

  /// Adds planes and features at the end, up to this shape.
  void grow(Index plane_count, Index features) {
    require_trained(has_weights);
    if (plane_count < planes()) fail("a model cannot shrink, and this one has ", planes(), " classes");
    if (features < dimension()) fail("a model cannot shrink, and this one has ", dimension(), " features");
    if (plane_count > limits::classes) fail("there are ", plane_count, " classes; the limit is ", limits::classes);
    require_shape(plane_count, features);
    if constexpr (!binary) {
      if (plane_count > planes()) state.add_planes(options.keep, rule().joint, plane_count - planes());
    }
    if (binary && declared) start.insert_features(dimension(), features - dimension());
    state.insert_features(options.keep, dimension(), features - dimension());
  }

  /// A trainer that has only these weights, and goes on from them.
  static PrimalTrainer with_weights(Weights weights, Options options, Multiclass scheme) {
    options.keep = Keep::Last;
    Learnt learnt(weights.count(), 0, Keep::Last);
    learnt.running = std::move(weights);
    learnt.measure();
    PrimalTrainer trainer{options, scheme};
    trainer.set(std::move(learnt));
    return trainer;
  }

  /// Trains on `rows` rows that no single run can see, because they come from a stream or lie on other machines. It
  /// starts from the current weights, and ends as `fit` would. passes.epoch(trainer) trains once on all the rows, by
  /// resuming `fit` or to the same effect, and returns the number of updates. If it throws, the weights stay partly
  /// trained, so callers work on a copy.
  template <class Passes, StopPolicy Policy, class... Callbacks>
  Report fit_in_passes(Count rows, Passes& passes, Policy policy, Hook<Moment::Epoch, Callbacks>... observers) {
    if (options.keep == Keep::Pocket) fail("a pocket needs every row at hand after each update: use Keep::Average");
    PassLearner<Passes> learner{*this, passes};
    WholePasses order{static_cast<Index>(rows)};
    const Report whole = train(learner, order, policy, observers...);
    for (History& history : state.history) history.visits -= whole.visits;  // `conclude` adds what each plane needed.
    const Position position{options.order == Order::Shuffle ? whole.epochs : 0, 0, order.rows};
    return conclude(state, options, rule().joint, whole, position, policy, [&] { return learner.kept_is_clean(); });
  }

 private:
  /// Lets `train` drive whole passes. A pass with any update is reported as having one mistake, on its last row, which
  /// takes all the pass's updates to mend. So the policy and the observers hear of whole epochs only.
  template <class Passes>
  struct PassLearner {
    PrimalTrainer& trainer;
    Passes& passes;
    Count updates = 0;

    [[gnu::noinline]] Index first_mistake(Span all) {
      updates = passes.epoch(trainer);
      return updates > 0 ? all.size - 1 : all.size;
    }
    Count mend(Index /*row*/, Count /*visits_before*/) const { return updates; }
    auto event(const Progress& progress) const { return primal_event(progress, -1, trainer.state.running, 0); }

    template <TrainingSet Data>
    [[gnu::noinline]] double accuracy_on(const Data& data, const Progress& /*progress*/) const {
      const Targets truth(data, labels);
      const Vector<int> predicted =
          predict_all(trainer.state.kept(trainer.options.keep), data, trainer.options.threads);
      return truth.mean([&](Index i) { return predicted[i] == truth.label(i) ? 1.0 : 0.0; });
    }

    /// A plane of the average is clean if an epoch that starts from it never updates it.
    PerPlane<char, Classes> kept_is_clean() {
      PrimalTrainer probe = trainer;
      probe.state.running = trainer.state.kept(trainer.options.keep);
      for (History& history : probe.state.history) history.last_update = 0;
      const bool none_moved = passes.epoch(probe) == 0;
      PerPlane<char, Classes> clean(probe.planes());
      for (Index k = 0; k < probe.planes(); ++k) {
        clean[k] = probe.rule().joint ? none_moved : probe.state.history[k].last_update == 0;
      }
      return clean;
    }
  };

  void require_class(int label) const {
    if (!binary && label >= planes()) {
      fail("label ", label, " is not one of the model's ", planes(),
           " classes: give a larger Shape to the constructor, or to grow");
    }
  }

  template <class Row>
  bool visit(Learnt& learnt, const Row& x, int label) const {
    const Growth<Scalar> growth(options, 1, checked_length<Scalar>(x, -1), x.size());
    Moves<Classes> moves(learnt.running.count());
    const bool mistake = rule().judge(label, scores_to_compare(learnt.running, x, label * rule().margin), moves);
    if (mistake) {
      auto step = step_of<Scalar>(options, 1);
      if (options.update == Update::PassiveAggressive) {
        learnt.fit_steps_to_row(moves, x, std::exchange(step, 1), options, rule().joint);
      }
      learnt.mend(moves, x, step, 0, {options, rule().joint, growth.may_overflow(learnt.weight_bound, 1)});
      learnt.weight_bound = growth.bound_after(learnt.weight_bound, 1);
    }
    for (History& history : learnt.history) ++history.visits;
    return mistake;
  }

  template <Rows Source, StopPolicy Policy, Observer... Observers>
  Report fit_rows(const Source& rows, const Targets& targets, Index count, bool resumes, const Policy& policy,
                  Observers&... observers) {
    const Count epochs = epoch_limit(policy);
    const bool runs_own_code_only = !(observers.enabled || ...) && counts_epochs_only(policy);
    using Form = PrimalForm<Source, Classes, Dim>;
    Form form(rows, targets.active(), epochs, runs_own_code_only && options.order == Order::Cyclic);
    Learnt scratch = resumes ? Learnt() : starting_state(count, rows.dimension());

    const Growth<Scalar> growth(options, targets.heaviest(), form.longest(), rows.dimension());
    const Score visits = static_cast<Score>(epochs) * static_cast<Score>(targets.active().size);
    const Task task{options, targets, rule(), growth.may_overflow((resumes ? state : scratch).weight_bound, visits)};

    // A run that can fail works on a copy. One that cannot does not, so a small batch does not pay for a large model.
    const bool in_place = resumes && !task.may_overflow && runs_own_code_only && std::is_trivially_copyable_v<Source>;
    if (resumes && !in_place) scratch = state;
    Learnt& trained = in_place ? state : scratch;

    const Report report = [&] {
      if constexpr (binary) {
        return run(trained, form, task, policy, observers...);
      } else {
        const bool any_thread = counts_epochs_only(policy) && ((!observers.enabled || observers.any_thread) && ...);
        const int threads = any_thread ? options.threads : 1;
        if constexpr (Form::can_tile) {
          if (choose::tile<Scalar>(count, rows.dimension()) && !task.may_overflow) {
            return run_classes<Eigen::RowMajor>(trained, form, task, threads, policy, observers...);
          }
        }
        return run_classes<Eigen::ColMajor>(trained, form, task, threads, policy, observers...);
      }
    }();
    if (task.may_overflow) {
      trained.measure();
    } else {
      trained.weight_bound = growth.bound_after(trained.weight_bound, static_cast<Score>(report.updates));
    }
    if (!in_place) set(std::move(scratch));
    return report;
  }
};

}  // namespace perceptron::detail
