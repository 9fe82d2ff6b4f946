#pragma once

#include <tuple>

#include "../core/lazy.hpp"
#include "../kernels/kept_sums.hpp"
#include "../loop/run.hpp"
#include "trainable.hpp"

namespace perceptron::detail {

/// The dual form for a Learner: the weights are signed coefficients of the training rows. `Values` holds the
/// kernel values: a Gram or a RoundedGram.
template <Rows Source, int Classes, Kernel K, class Values>
class DualForm {
  using Scalar = typename Source::Scalar;
  using Weights = Planes<Scalar, Classes, Eigen::Dynamic>;

 public:
  DualForm(const Source& rows, const Targets& targets, const K& kernel, const Options& options)
      : gram_(rows, targets.active(), kernel, options), threads_(options.threads) {}

  Values& values() { return gram_; }

  MistakeFinder auto finder(const Weights& planes, const Task& task) { return finder_for(gram_, planes, task); }

  /// An update adds to the coefficient of one row.
  UnitRow<Scalar> direction(Index row) const { return {row}; }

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
  Values gram_;
  int threads_;
};

/// A dual model as a plain value.
template <Real Scalar, int Classes, Kernel K>
struct DualContents {
  K kernel;
  Options options;
  Multiclass scheme;
  Scalar start_bias;
  Expansion<Scalar, Classes, K> expansion{};
  Index training_rows = 0;
};

/// All that DualPerceptron and MulticlassDualPerceptron share.
template <Real S, int Classes, Kernel K>
class KernelModel : public Trainable<KernelModel<S, Classes, K>> {
 public:
  using Scalar = S;
  using Score = Wide<Scalar>;
  using Contents = DualContents<Scalar, Classes, K>;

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
    return expansion().predict_all(contents_.kernel, rows, contents_.options.threads);
  }
  template <Batch Data>
  auto decision_batch(const Data& rows) const {
    return expansion().decide_all(contents_.kernel, rows, contents_.options.threads);
  }

  /// One for each training row. Binary: the rate times the row's updates. Many classes: K x n, and signed.
  const auto& alpha() const {
    require_trained(!contents_.expansion.empty());
    return alpha_.get([&] {
      Weights all(contents_.expansion.planes.count(), contents_.training_rows);
      for (Index k = 0; k < all.count(); ++k) {
        for (Index j = 0; j < contents_.expansion.support.ssize(); ++j) {
          const Scalar c = contents_.expansion.planes.normal(k)[j];
          all.normal(k)[contents_.expansion.support[j]] = binary ? std::abs(c) : c;
        }
      }
      return all.weights;
    });
  }
  decltype(auto) bias() const { return expansion().planes.public_bias(); }
  /// The numbers of the training rows that the model keeps.
  const std::vector<int>& support() const { return expansion().support; }

  Index dimension() const { return contents_.expansion.empty() ? 0 : contents_.expansion.dimension(); }
  const K& kernel() const { return contents_.kernel; }
  const Options& options() const { return contents_.options; }

  /// The model as a plain value, for use inside the library. A user's kernel may not be assignable, so
  /// `replace_contents` leaves such a kernel as it is.
  friend const Contents& contents_of(const KernelModel& model) { return model.contents_; }
  friend void replace_contents(KernelModel& model, Contents contents) {
    Contents& own = contents_to_change(model);
    if constexpr (BuiltInKernel<K>) own.kernel = contents.kernel;
    std::tie(own.options, own.scheme, own.start_bias, own.training_rows) =
        std::tie(contents.options, contents.scheme, contents.start_bias, contents.training_rows);
    own.expansion = std::move(contents.expansion);
  }
  /// Changes a large model in place, without a copy. This clears the cached alpha, so do not keep the reference.
  friend Contents& contents_to_change(KernelModel& model) {
    model.alpha_.reset();
    return model.contents_;
  }

  /// `decision` for the library's own use: the row has the right dimension, and the caller has room for the scores.
  template <class Row>
  friend void write_scores(const KernelModel& model, const Row& x, Score* scores) {
    model.expansion().decide(model.kernel(), x, scores);
  }

  /// `fit`, with the kernel values held in another way.
  template <template <class, class> class Values, TrainingSet Data, StopPolicy Policy, Observer... Observers>
  friend Report fit_on(KernelModel& model, const Data& data, const Policy& policy, Observers&... observers) {
    return model.template fit_from_start<Values>(data, policy, observers...);
  }

 protected:
  KernelModel(const K& kernel, const Options& options, Multiclass scheme, Scalar start_bias)
      : contents_{checked_kernel(kernel), checked<Scalar>(options, true, binary), scheme, start_bias} {
    if (!is_finite(start_bias)) fail("the starting bias must be finite");
  }

  const Expansion<Scalar, Classes, K>& expansion() const {
    require_trained(!contents_.expansion.empty());
    return contents_.expansion;
  }
  Index planes() const { return contents_.expansion.planes.count(); }
  Multiclass scheme() const { return contents_.scheme; }

 private:
  friend Trainable<KernelModel>;
  using Learnt = State<Scalar, Classes, Eigen::Dynamic>;
  using Weights = typename Learnt::Weights;
  static constexpr bool binary = Classes == 1;

  template <RowLike X>
  Vector<Score, Classes> scores_of(const X& x) const {
    Vector<Score, Classes> scores = Vector<Score, Classes>::Zero(expansion().planes.count());
    with_row<Scalar, Eigen::Dynamic>(x, dimension(), [&](const auto& row) { write_scores(*this, row, scores.data()); });
    return scores;
  }

  template <template <class, class> class Values = Gram, TrainingSet Data, StopPolicy Policy, Observer... Observers>
  Report fit_from_start(const Data& data, const Policy& policy, Observers&... observers) {
    const Targets targets(data, binary ? Labels::Signs : Labels::Classes);
    if (!binary || contents_.options.fit_bias) targets.require_two_classes();
    const Index count = binary ? 1 : targets.highest_label() + 1;
    require_shape(1, dimension_of(data));
    if (count > limits::weights / size_of(data)) {
      fail("classes x rows is past the limit of ", limits::weights, " weights");
    }

    Expansion<Scalar, Classes, K> trained;
    Report report = with_rows<Scalar, Eigen::Dynamic>(data, [&](const auto& rows) {
      return train_rows<Values>(rows, targets, count, trained, policy, observers...);
    });
    if constexpr (binary) {
      // As with an average: at a clean stop, a vote that errs gives way to the last weights.
      if (!trained.voters.empty()) {
        report.converged = stopped_for_being_clean(report);
        if (report.converged && !is_right(trained, data, targets)) trained.voters.clear();
      }
    }
    contents_.expansion = std::move(trained);
    contents_.training_rows = size_of(data);
    alpha_.reset();
    return report;
  }

  template <TrainingSet Data>
  bool is_right(const Expansion<Scalar, Classes, K>& trained, const Data& data, const Targets& targets) const {
    const auto scores = trained.decide_all(contents_.kernel, data, contents_.options.threads);
    return targets.mean([&](Index i) { return targets.label(i) * scores[i] > 0 ? 0.0 : 1.0; }) == 0;
  }

  template <template <class, class> class Values, Rows Source, StopPolicy Policy, Observer... Observers>
  Report train_rows(const Source& rows, const Targets& targets, Index count, Expansion<Scalar, Classes, K>& trained,
                    const Policy& policy, Observers&... observers) const {
    survey(rows, targets.active());
    DualForm<Source, Classes, K, Values<Source, K>> form(rows, targets, contents_.kernel, contents_.options);
    Learnt state(count, rows.size(), contents_.options.keep);
    state.running.bias.setConstant(contents_.start_bias);
    const Score visits = static_cast<Score>(epoch_limit(policy)) * static_cast<Score>(rows.size());
    const bool may_overflow = Growth<Scalar>(contents_.options, targets.heaviest(), 1, 1)
                                  .may_overflow(std::abs(contents_.start_bias), visits);
    const Task task{contents_.options, targets, Rule::of<Scalar>(binary, contents_.scheme, contents_.options),
                    may_overflow};

    Report report;
    List<Voter<Scalar>> voters;
    if constexpr (binary) {
      const bool votes = contents_.options.keep == Keep::Vote;
      if (votes && uses_accuracy(policy)) {
        fail("HeldOut cannot score a vote before the run has ended: use Keep::Average");
      }
      Voters<Scalar> all(contents_.start_bias);
      auto record = on_update([&](const auto& event) {
        const auto step = step_of<Scalar>(contents_.options, targets.weight(event.row));
        all.add(event.row, static_cast<Scalar>(targets.label(event.row)) * step, event.bias, event.visits);
      });
      record.enabled = votes;
      report = run(state, form, task, policy, record, observers...);
      if (votes) voters = all.finish(report.visits);
    } else {
      report = run_classes<Eigen::ColMajor>(state, form, task, 1, policy, observers...);
    }

    trained = {rows, state.kept(contents_.options.keep)};
    for (Voter<Scalar>& voter : voters) {  // From rows of the training set to support rows.
      const auto place = std::lower_bound(trained.support.begin(), trained.support.end(), voter.row);
      voter.row = place != trained.support.end() && *place == voter.row ? place - trained.support.begin() : -1;
    }
    trained.voters = std::move(voters);
    return report;
  }

  Contents contents_;
  Lazy<decltype(Weights::weights)> alpha_;
};

}  // namespace perceptron::detail
