#pragma once

#include "../data/survey.hpp"
#include "blocks.hpp"
#include "dense.hpp"
#include "predict.hpp"

namespace perceptron::detail {

template <class Weights>
auto primal_event(const Progress& progress, Index row, const Weights& planes, int first_class) {
  using Event = PrimalEvent<decltype(planes.weights), decltype(planes.public_bias())>;
  return Event{progress, row, planes.weights, planes.public_bias(), first_class};
}

/// The primal form for a Learner: the weights are those of the features. It checks the rows once, and picks the way
/// to find mistakes that suits them.
template <Rows Source, int Classes, int Dim>
class PrimalForm {
  using Scalar = typename Source::Scalar;
  static constexpr bool filtered = !Source::sparse && uses_filters<Dim>;

 public:
  /// `may_fail_late` says that the run will visit every row, and that nobody can tell when it fails.
  PrimalForm(const Source& rows, const Targets& targets, Count epochs, bool may_fail_late) : rows_(rows) {
    survey_.epochs = epochs;
    // A pass of its own would be much of a short run on wide rows. With no bound on them, each is checked as it is
    // scored.
    if (Classes == 1 && filtered && may_fail_late && epochs <= 3 && rows.dimension() >= wide_row &&
        rows.size() * rows.dimension() > (1 << 20)) {
      survey_.longest = std::numeric_limits<Scalar>::max();
      return;
    }
    if constexpr (!Source::sparse && uses_bytes<Dim>) {
      if (ByteRows<Scalar>::pays(targets.active().size, rows.dimension(), epochs, Classes == 1)) {
        survey_.bytes = ByteRows<Scalar>(rows.size(), rows.dimension());
        survey_.longest =
            survey(rows, targets.active(), [&](Index i, const auto& x) { return survey_.bytes.set(i, x); });
        if (survey_.longest >= ByteRows<Scalar>::longest) survey_.bytes = {};
        return;
      }
    }
    survey_.longest = survey(rows, targets.active());
  }

  /// At least the length of every row.
  Scalar longest() const { return survey_.longest; }

  template <int Layout>
  auto scores(const Planes<Scalar, Classes, Dim, Layout>& planes, const Task& task) const {
    using Weights = Planes<Scalar, Classes, Dim, Layout>;
    if constexpr (Classes == 1 && filtered) {
      return DenseScores<Source, Weights>(rows_, planes, task, survey_);
    } else if constexpr (Layout == Eigen::RowMajor) {
      return BlockScores<Source, Weights>(rows_, planes, task, survey_);
    } else {
      return PlainScores<Source, Weights>(rows_, planes, task);
    }
  }

  template <class Weights>
  static auto event(const Progress& progress, Index row, const Weights& planes, int first_class) {
    return primal_event(progress, row, planes, first_class);
  }

  template <class Weights, TrainingSet Data>
  static Vector<int> predict(const Weights& planes, const Data& data) {
    Planes<Scalar, Classes, Dim> by_feature;
    by_feature.weights = planes.weights;
    by_feature.bias = planes.bias;
    return predict_all(by_feature, data, 1);
  }

 private:
  Source rows_;
  Survey<Scalar, filtered> survey_;
};

}  // namespace perceptron::detail
