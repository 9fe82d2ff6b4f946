#pragma once

// Training a primal model on rows that are encoded a part at a time: those of a stream, or of a large table whose
// features would not fit in memory.

#include "trained.hpp"
#include "watch.hpp"

namespace perceptron::detail {

/// Labels and row weights as the models take them.
struct Answers {
  List<int> labels;
  List<double> weights;

  Answers() = default;
  Answers(const Trained& trained, const Table& table, feature::Rows rows) {
    ScoredRows truth = trained.truth(table, rows);
    for (const int id : truth.classes) {
      if (id < 0) fail(table.source, " changed while it was being read");
      labels.push_back(trained.binary() ? 2 * id - 1 : id);
    }
    weights = std::move(truth.weights);
  }

  template <class OwnStore>
  auto to(const OwnStore& store) const {
    return view(store.matrix(), labels, weights);
  }
};

/// The untrained primal model that the settings ask for.
inline AnyModel primal_model(const Trained& trained, Index dimension) {
  const Settings& s = trained.settings;
  if (!trained.binary())
    return MulticlassPerceptron<double>(s.scheme, Shape{trained.classes().size(), dimension}, s.options);
  const Index features = recipe_of(s).cuts_numbers() ? dimension : trained.encoder.features();
  if (!s.start.empty() && std::ssize(s.start) != features) {
    fail("there are ", s.start.size(), " starting weights for ", features, " features");
  }
  if (s.start.empty() && s.start_bias == 0) return Perceptron<double>(s.options);
  std::vector<double> start(static_cast<std::size_t>(dimension));
  std::copy_backward(s.start.begin(), s.start.end(), start.end());
  return Perceptron<double>(start, s.start_bias, s.options);
}

inline void require_fitting_start(const Trained& trained) {
  const Settings& s = trained.settings;
  if (!trained.binary() && (!s.start.empty() || s.start_bias != 0)) {
    fail("starting weights and bias are for two classes, but there are ", trained.classes().size());
  }
  if (s.kernel && !s.start.empty())
    fail("the dual form starts from alpha = 0: it takes a starting bias, but no weights");
}

/// What Settings::compact does to a primal model once it is trained. Rounded to a few decimal digits, the weights are
/// short in a file, and many are 0. Whether they are still right on every row is then not known.
inline void keep_compact(Trained& trained, Report& report) {
  if (!trained.settings.compact) return;
  std::visit(
      [&]<class Model>(Model& model) {
        if constexpr (Primal<Model>) {
          const auto& trainer = contents_of(model);
          auto planes = trainer.state.kept(trainer.options.keep);
          const double largest = planes.weights.cwiseAbs().maxCoeff();
          double parts = 1;
          while (largest * parts < 1000 && parts < 1e22) parts *= 10;
          planes.weights = planes.weights.unaryExpr(
              [parts](double weight) { return weight == 0 ? 0 : std::round(weight * parts) / parts + 0.0; });
          replace_contents(model, Model::Trainer::with_weights(std::move(planes), trainer.options, trainer.scheme));
          report.converged = false;
        }
      },
      trained.model);
}

using TrainOnPart = std::function<void(const Encoder::Features&, const Answers&)>;

/// The Passes of PrimalTrainer::fit_in_passes.
struct PartByPart {
  std::function<void(const TrainOnPart&)> for_each_part;

  /// The policy and the observers have the types of a run in memory, so that the loop is compiled once for both.
  template <class Trainer>
  Count epoch(Trainer& trainer) const {
    const Watch nobody;
    auto updates = update_relay(nobody, {});
    auto epochs = epoch_relay(nobody);
    Count total = 0;
    for_each_part([&](const Encoder::Features& features, const Answers& answers) {
      std::visit(
          [&](const auto& store) {
            const auto data = answers.to(store);
            const SettingsPolicy one_epoch({.epochs = 1, .stop_when_clean = false}, data);
            total += trainer.fit(data, true, one_epoch, updates, epochs).updates;
          },
          features);
    });
    return total;
  }
};

/// The Passes that call epoch(trainer).
template <class Epoch>
struct PassesBy {
  Epoch epoch;
};

/// Gives `trained` a primal model, trained on `rows` rows of this dimension. `watch.update` is not told.
template <class Passes>
Report fit_in_parts(Trained& trained, Count rows, Index dimension, const Passes& passes, int threads,
                    const Watch& watch) {
  trained.model = primal_model(trained, dimension);
  Report report;
  std::visit(
      [&]<class Model>(Model& model) {
        if constexpr (Primal<Model>) {
          auto trainer = contents_of(model);
          if (!trainer.has_weights) trainer.set(trainer.starting_state(1, dimension));
          trainer.options.threads = threads;
          report = trainer.fit_in_passes(rows, passes, SettingsPolicy<>(trained.settings), epoch_relay(watch));
          trainer.options.threads = trained.settings.options.threads;
          replace_contents(model, std::move(trainer));
        }
      },
      trained.model);
  return report;
}

}  // namespace perceptron::detail
