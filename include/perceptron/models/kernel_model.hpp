#pragma once

#include "../core/lazy.hpp"
#include "../kernels/dual_scores.hpp"
#include "../loop/run.hpp"
#include "trainable.hpp"

namespace perceptron::detail {

/// The dual form for a Learner: the weights are signed coefficients of the training rows.
template <Rows Source, int Classes, Kernel K>
class DualForm {
  using Scalar = typename Source::Scalar;
  using Weights = Planes<Scalar, Classes, Eigen::Dynamic>;

 public:
  DualForm(const Source& rows, const Targets& targets, const K& kernel, const Options& options)
      : gram_(rows, targets.active(), kernel, options), threads_(options.threads) {}

  DualScores<Source, K, Weights> scores(const Weights& planes, const Task& task) { return {gram_, planes, task}; }

  static auto event(const Progress& progress, Index row, const Weights& planes, int first_class) {
    using Bias = decltype(planes.public_bias());
    if constexpr (Classes == 1) {
      return DualEvent<decltype(planes.weights.cwiseAbs()), Bias>{progress, row, planes.weights.cwiseAbs(),
                                                                  planes.public_bias(), first_class};
    } else {
      return DualEvent<const Matrix<Scalar>&, Bias>{progress, row, planes.weights, planes.public_bias(), first_class};
    }
  }

  template <TrainingSet Data>
  Vector<int> predict(const Weights& planes, const Data& data) const {
    return Expansion<Scalar, Classes, K>(gram_.rows(), planes).predict_all(gram_.kernel(), data, threads_);
  }

 private:
  Gram<Source, K> gram_;
  int threads_;
};

/// All that DualPerceptron and MulticlassDualPerceptron share.
template <Real S, int Classes, Kernel K>
class KernelModel : public Trainable<KernelModel<S, Classes, K>> {
 public:
  using Scalar = S;
  using Score = Wide<Scalar>;
  using DualBase = KernelModel;

  template <RowLike X = std::initializer_list<Scalar>>
  int predict(const X& x) const {
    return predicted_label(scores_of(x));
  }
  template <RowLike X = std::initializer_list<Scalar>>
  auto decision(const X& x) const {
    return scalar_if_single(scores_of(x));
  }
  template <Batch Data>
  Vector<int> predict_batch(const Data& rows) const {
    return expansion().predict_all(kernel_, rows, options_.threads);
  }
  template <Batch Data>
  auto decision_batch(const Data& rows) const {
    return expansion().decide_all(kernel_, rows, options_.threads);
  }

  /// One for each training row. Binary: the rate times the row's updates. Many classes: K x n, and signed.
  const auto& alpha() const {
    require_trained(!expansion_.empty());
    return alpha_.get([&] {
      Weights all(expansion_.planes.count(), training_rows_);
      for (Index k = 0; k < all.count(); ++k) {
        for (Index j = 0; j < expansion_.support.count(); ++j) {
          const Scalar c = expansion_.planes.normal(k)[j];
          all.normal(k)[expansion_.support[j]] = binary ? std::abs(c) : c;
        }
      }
      return all.weights;
    });
  }
  decltype(auto) bias() const { return expansion().planes.public_bias(); }
  /// The numbers of the training rows that the model keeps.
  const std::vector<int>& support() const { return expansion().support; }

  Index dimension() const { return expansion_.dimension(); }
  const K& kernel() const { return kernel_; }
  const Options& options() const { return options_; }

 protected:
  KernelModel(const K& kernel, const Options& options, Multiclass scheme, Scalar start_bias)
      : kernel_(checked_kernel(kernel)),
        options_(checked<Scalar>(options, binary)),
        scheme_(scheme),
        start_bias_(start_bias) {
    if (!is_finite(start_bias)) fail("the starting bias must be finite");
  }

  const Expansion<Scalar, Classes, K>& expansion() const {
    require_trained(!expansion_.empty());
    return expansion_;
  }
  Index planes() const { return expansion_.planes.count(); }
  Multiclass scheme() const { return scheme_; }

 private:
  friend Trainable<KernelModel>;
  friend Access;
  using Learnt = State<Scalar, Classes, Eigen::Dynamic>;
  using Weights = typename Learnt::Weights;
  static constexpr bool binary = Classes == 1;

  template <RowLike X>
  Vector<Score, Classes> scores_of(const X& x) const {
    return with_row<Scalar, Eigen::Dynamic>(x, expansion().dimension(),
                                            [&](const auto& row) { return expansion_.decide(kernel_, row); });
  }

  template <TrainingSet Data, StopPolicy Policy, Observer... Observers>
  Report restart(const Data& data, const Policy& policy, Observers&... observers) {
    const Targets targets(data, binary ? Labels::Signs : Labels::Classes);
    if (!binary || options_.fit_bias) targets.require_two_classes();
    const Index count = binary ? 1 : targets.highest_label() + 1;
    require_shape(1, dimension_of(data));
    if (count > limits::weights / size_of(data)) {
      fail("classes x rows is past the limit of ", limits::weights, " weights");
    }

    Expansion<Scalar, Classes, K> trained;
    Report report = with_rows<Scalar, Eigen::Dynamic>(
        data, [&](const auto& rows) { return train_rows(rows, targets, count, trained, policy, observers...); });
    if constexpr (binary) {
      // As with an average: at a clean stop, a vote that errs gives way to the last weights.
      if (!trained.voters.empty()) {
        report.converged = stopped_for_being_clean(report);
        if (report.converged && !is_right(trained, data, targets)) trained.voters.clear();
      }
    }
    expansion_ = std::move(trained);
    training_rows_ = size_of(data);
    alpha_.reset();
    return report;
  }

  template <TrainingSet Data>
  bool is_right(const Expansion<Scalar, Classes, K>& trained, const Data& data, const Targets& targets) const {
    const auto scores = trained.decide_all(kernel_, data, options_.threads);
    return targets.mean([&](Index i) { return targets.label(i) * scores[i] > 0 ? 0.0 : 1.0; }) == 0;
  }

  template <Rows Source, StopPolicy Policy, Observer... Observers>
  Report train_rows(const Source& rows, const Targets& targets, Index count, Expansion<Scalar, Classes, K>& trained,
                    const Policy& policy, Observers&... observers) const {
    survey(rows, targets.active());
    DualForm<Source, Classes, K> form(rows, targets, kernel_, options_);
    Learnt state(count, rows.size(), options_.keep);
    state.running.bias.setConstant(start_bias_);
    const Score visits = static_cast<Score>(epoch_limit(policy)) * static_cast<Score>(rows.size());
    const Score reach = std::abs(start_bias_) + 2 * options_.learning_rate * targets.heaviest() * visits;
    const Task task{options_, targets, rule_for(binary, scheme_, options_), !has_room<Scalar>(reach, 1, 1)};

    Report report;
    List<Voter<Scalar>> voters;
    if constexpr (binary) {
      const bool votes = options_.keep == Keep::Vote;
      if (votes && uses_accuracy(policy)) {
        fail("HeldOut cannot score a vote before the run has ended: use Keep::Average");
      }
      if (votes) voters.push_back({-1, 0, start_bias_, 0});
      auto record = on_update([&](const auto& update) {
        const auto step = step_of<Scalar>(targets.label(update.row), options_, targets.weight(update.row));
        voters.push_back({update.row, step, update.bias, update.visits - 1});  // for now, the visits before it
      });
      record.enabled = votes;
      report = run(state, form, task, policy, record, observers...);
    } else {
      report = run_classes<Eigen::ColMajor>(state, form, task, 1, policy, observers...);
    }

    trained = {rows, state.kept(options_.keep)};
    for (Index i = 0; i < voters.count(); ++i) {
      Voter<Scalar>& voter = voters[i];
      voter.votes = (i + 1 < voters.count() ? voters[i + 1].votes : report.visits) - voter.votes;
      const auto place = std::lower_bound(trained.support.begin(), trained.support.end(), voter.row);
      voter.row = place != trained.support.end() && *place == voter.row ? place - trained.support.begin() : -1;
    }
    trained.voters = std::move(voters);
    return report;
  }

  K kernel_;
  Options options_;
  Multiclass scheme_;
  Scalar start_bias_;
  Expansion<Scalar, Classes, K> expansion_;
  Index training_rows_ = 0;
  Lazy<decltype(Weights::weights)> alpha_;
};

}  // namespace perceptron::detail
