#pragma once

// A kernel perceptron whose time is linear in the rows.
//
// The rows come a block at a time. Within a block it is the dual perceptron, starting from the scores that the model so
// far gives. At the block's end, the updates are replaced by weights on the landmarks' features, and the rows are
// forgotten. Doing that once a block, and not once a row, is the delayed projection of Abedsoltan et al. (2024).

#include "../kernels/landmarks.hpp"
#include "../kernels/rounded_gram.hpp"
#include "kernel_model.hpp"
#include "trainer.hpp"

namespace perceptron::detail {

/// Visits each row of a block once, in order. `trainer` has the weights on the landmarks' features, and their history.
/// Returns the number of updates.
template <int Classes, BuiltInKernel K, TrainingSet Data>
Count learn_block(PrimalTrainer<double, Classes, Eigen::Dynamic>& trainer, const Landmarks<K>& landmarks,
                  const Data& block) {
  auto& whole = trainer.state;
  const Index planes = whole.running.count();
  const auto& x = block.feature_matrix();
  const DenseRows<float> rows{x.data(), x.rows(), x.cols(), x.cols()};
  const Targets targets(block, trainer.labels);
  Options options = trainer.options;
  options.order = Order::Cyclic;
  options.keep = Keep::Average;

  DualForm<DenseRows<float>, Classes, K, RoundedGram<DenseRows<float>, K>> form(rows, targets, landmarks.kernel(),
                                                                                options);
  form.values().earlier_scores = landmarks.expansion(whole.running).decide_all(landmarks.kernel(), x, options.threads);
  State<float, Classes, Eigen::Dynamic> own(planes, rows.size(), options.keep);
  const Count updates = run(own, form, {options, targets, trainer.rule(), true}, stop::MaxEpochs{1}).updates;

  Matrix<double> coefficients(2 * planes, rows.size());
  for (Index k = 0; k < planes; ++k) {
    coefficients.row(k) = own.running.normal(k).template cast<double>();
    coefficients.row(planes + k) = own.timed_updates.normal(k);
  }
  const Matrix<double> sums = landmarks.features_of(rows, coefficients).transpose().template cast<double>();
  const bool averages = trainer.options.keep == Keep::Average;
  for (Index k = 0; k < planes; ++k) {
    History& history = whole.history[k];
    const double bias = own.running.bias[k];
    whole.running.normal(k) += sums.col(k);
    whole.running.bias[k] += bias;
    if (averages) {
      // The block counted its visits from 0, so each of its updates came that many visits later.
      const auto before = static_cast<double>(history.visits);
      whole.timed_updates.normal(k).array() += (before * sums.col(k).array() + 0.0) + sums.col(planes + k).array();
      whole.timed_updates.bias[k] += rounded_product(before, bias) + own.timed_updates.bias[k];
    }
    if (own.history[k].last_update > 0) {
      history.last_update = history.visits + own.history[k].last_update;
      if (averages) whole.resume_average(k, trainer.rule().joint);
    }
    history.visits += rows.size();
  }
  return updates;
}

}  // namespace perceptron::detail
