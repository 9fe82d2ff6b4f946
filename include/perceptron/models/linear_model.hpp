#pragma once

#include "../core/lazy.hpp"
#include "trainable.hpp"
#include "trainer.hpp"

namespace perceptron::detail {

/// All that Perceptron and MulticlassPerceptron share: a trainer, and predictions by the weights that it keeps.
template <Real S, int Classes, int Dim>
class LinearModel : public Trainable<LinearModel<S, Classes, Dim>> {
 public:
  using Scalar = S;
  using Score = Wide<Scalar>;
  using Trainer = PrimalTrainer<Scalar, Classes, Dim>;

  /// Trains on from where the model stands: one more epoch, unless a policy says otherwise.
  template <TrainingSet Data, StopPolicy Policy, Observer... Observers>
  Report partial_fit(const Data& data, Policy policy, Observers... observers) {
    const Report report = trainer_.fit(data, true, policy, observers...);
    kept_.reset();
    return report;
  }
  template <TrainingSet Data, Observer... Observers>
  Report partial_fit(const Data& data, Observers... observers) {
    return partial_fit(data, stop::MaxEpochs{1}, std::move(observers)...);
  }

  /// Visits one row, and returns whether it caused an update.
  template <RowLike X = std::initializer_list<Scalar>, Label Given = int>
  bool learn(const X& x, Given label) {
    if (options().keep == Keep::Pocket) {
      fail("learn has no training set to judge a pocket on: use partial_fit or Keep::Average");
    }
    if (!Trainer::binary && !trainer_.has_weights) {
      fail("learn needs the number of classes and features: give a Shape to the constructor, or fit first");
    }
    const int y = checked_label(label, Trainer::labels, -1);
    kept_.reset();
    return with_row<Scalar, Dim>(x, trainer_.has_weights ? dimension() : Dim,
                                 [&](const auto& row) { return trainer_.learn(row, y); });
  }

  /// The label of one row: -1 or +1, or a class.
  template <RowLike X = std::initializer_list<Scalar>>
  int predict(const X& x) const {
    return with_row<Scalar, Dim>(x, trained_dimension(), [&](const auto& row) {
      return predicted_label(is_stale_for(row) ? scores_of(row) : scores_to_compare(kept(), row, 0));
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
    return predict_all(kept(), rows, options().threads);
  }
  template <Batch Data>
  auto decision_batch(const Data& rows) const {
    return decide_all(kept(), rows, options().threads);
  }

  /// The weights that Options::keep chose: a vector, or for many classes a K x d matrix.
  const auto& weights() const { return kept().weights; }
  decltype(auto) bias() const { return kept().public_bias(); }

  /// 0 while a dynamic model has seen no data.
  Index dimension() const { return trainer_.dimension(); }
  const Options& options() const { return trainer_.options; }

  /// The model as a plain value, for saving, streams and MPI. Those work on a copy, and put it back whole.
  friend const Trainer& contents_of(const LinearModel& model) { return model.trainer_; }
  friend void replace_contents(LinearModel& model, Trainer trainer) { contents_to_change(model) = std::move(trainer); }
  /// Changes a large model in place, without a copy. This clears the cached weights, so do not keep the reference.
  friend Trainer& contents_to_change(LinearModel& model) {
    model.kept_.reset();
    return model.trainer_;
  }

  /// `decision` for the library's own use: the row has the right dimension, and the caller has room for the scores.
  template <class Row>
  friend void write_scores(const LinearModel& model, const Row& x, Score* scores) {
    plain_scores(model.kept(), x, scores);
    require_finite_scores(Eigen::Map<Vector<Score, Classes>>(scores, model.planes()), x, -1);
  }

 protected:
  using Weights = typename Trainer::Weights;

  LinearModel(const Options& options, Multiclass scheme)
      : trainer_{checked<Scalar>(options, false, Trainer::binary), scheme} {}

  /// Sets where `fit` starts. Planes without weights mean zeros, in the shape given.
  void start_from(Weights start, Index planes, Index dimension) {
    trainer_.start = std::move(start);
    trainer_.declared = true;
    trainer_.set(trainer_.starting_state(planes, dimension));
  }

  Index planes() const { return trainer_.planes(); }
  Multiclass scheme() const { return trainer_.scheme; }

 private:
  friend Trainable<LinearModel>;

  template <TrainingSet Data, StopPolicy Policy, Observer... Observers>
  Report fit_from_start(const Data& data, const Policy& policy, Observers&... observers) {
    const Report report = trainer_.fit(data, false, policy, observers...);
    kept_.reset();
    static_cast<void>(kept());  // The first prediction should not have to wait for the average.
    return report;
  }

  Index trained_dimension() const {
    require_trained(trainer_.has_weights);
    return dimension();
  }

  const Weights& kept() const {
    require_trained(trainer_.has_weights);
    return options().keep == Keep::Last ? trainer_.state.running
                                        : kept_.get([&] { return trainer_.state.kept(options().keep); });
  }

  /// Whether to compute only the kept weights that this row needs. Each call of `learn` clears the cached average, and
  /// predicting one sparse row must not pay for averaging every weight again.
  template <class Row>
  bool is_stale_for(const Row& /*x*/) const {
    return !EigenDense<Row> && options().keep != Keep::Last && !kept_.ready();
  }

  template <class Row>
  Vector<Score, Classes> scores_of(const Row& x) const {
    if (!is_stale_for(x)) return checked_scores(kept(), x);
    Vector<Score, Classes> scores = Vector<Score, Classes>::Zero(planes());
    for (Index k = 0; k < planes(); ++k) {
      const auto weight = [&](Index j) { return trainer_.state.kept(options().keep, k, j); };
      scores[k] = checked_score(plain_score(x, weight, weight(-1)), x, -1);
    }
    return scores;
  }

  Trainer trainer_;
  Lazy<Weights> kept_;
};

}  // namespace perceptron::detail
