#pragma once

// One training run on a table in memory, as Settings describe it.

#include "../kernels/landmarks.hpp"
#include "../kernels/rounded_gram.hpp"
#include "passes.hpp"
#include "split.hpp"

namespace perceptron::detail {

/// It is a template so that a program which only loads and predicts compiles no training.
template <std::same_as<Table> AnyTable>
class Training {
 public:
  Training(const AnyTable& table, feature::Rows rows, const Settings& settings, const Watch& watch)
      : table_(table), rows_(rows), watch_(watch) {
    if (checked(settings).patience) {
      patience_ = holdout_of(table, rows, 0.1, settings.options.seed);
      rows_ = patience_.train;
    }
    TableSurvey survey(table, recipe_of(settings));
    survey.add(table, rows_);
    trained_ = {settings, survey};
    require_fitting_start(trained_);
    if (settings.compact || settings.relevance > 0) fit_weighting();
    if (watch.share) tell_shares(watch);
  }

  std::pair<Trained, Report> run() && {
    const Report report = settings().landmarks > 0 ? on_landmarks()
                          : settings().compact     ? on_rounded_values()
                                                   : on_features();
    return {std::move(trained_), report};
  }

 private:
  /// Bins and landmarks make many features of a few columns. Past so many values, they are made anew in each epoch.
  static constexpr Index most_in_memory = Index{24} << 20U;
  /// The values of such a part stay in the cache.
  static constexpr Index values_in_part = Index{1} << 20U;

  const Settings& settings() const { return trained_.settings; }

  void fit_weighting() {
    const List<int> sample = sample_of(rows_, Weighting::sample_rows, settings().options.seed);
    const WeightingRecipe recipe{settings().relevance, settings().whiten, settings().compact, measure_of(settings())};
    const List<int> classes = trained_.truth(table_, sample).classes;
    trained_.weighting = std::visit([&](const auto& store) { return Weighting::fit(store.rows(), classes, recipe); },
                                    trained_.encoder.encode(table_, sample));
  }

  void tell_shares(const Watch& given) {
    const auto tell = [&given, epochs = static_cast<double>(settings().epochs)](const Progress& progress) {
      given.share(static_cast<double>(progress.visits) / static_cast<double>(progress.rows) / epochs);
    };
    watch_.progress = [&given, tell](const Progress& progress) {
      if (given.progress) given.progress(progress);
      tell(progress);
    };
    if (!has_slow_updates(settings())) return;
    watch_.update = [&given, tell](const Step& step) {
      if (given.update) given.update(step);
      tell(step);
    };
  }

  /// The kernel of the settings, with a gamma that suits these rows if it has none.
  template <class OwnStore>
  kernel::Any kernel_for(const OwnStore& store) const {
    kernel::Any kernel = *settings().kernel;
    std::visit(
        [&](auto& chosen) {
          if constexpr (requires { chosen.gamma; }) {
            if (chosen.gamma != 0) return;
            const auto values = Eigen::Map<const Vector<typename decltype(store.rows())::Scalar>>(store.values.data(),
                                                                                                  store.values.ssize());
            const double size = chosen.measure() == Measure::AbsoluteDistance
                                    ? mean_distance(store.rows(), chosen.measure())
                                    : values.squaredNorm() / static_cast<double>(store.rows().size());
            chosen.gamma = size > 0 ? 1 / size : 1;
          }
        },
        kernel.chosen);
    return kernel;
  }

  void encode(feature::Rows rows, Encoder::Features& features) const {
    if (landmarks_) {
      return landmarks_->encode(compact_rows(rows), std::get<DenseStore<double>>(features), settings().options.threads);
    }
    trained_.encoder.encode(table_, rows, features);
    trained_.weighting.apply(features);
  }

  DenseStore<float> compact_rows(feature::Rows rows) const {
    DenseStore<float> store{trained_.weighting.dimension(trained_.encoder.dimension())};
    store.values.reserve(store.width * std::ssize(rows));
    trained_.encode_in_parts(table_, rows, [&](feature::Rows /*part*/, const Encoder::Features& features) {
      trained_.append(features, store);
    });
    return store;
  }

  /// Trains the model that `trained_` has, on rows of its own scalar.
  template <class OwnStore>
  Report fit(const OwnStore& train, const OwnStore& held) {
    const Answers answers(trained_, table_, rows_);
    const Answers held_answers(trained_, table_, patience_.test);
    const SettingsPolicy policy(settings(), held_answers.to(held));
    auto updates = update_relay(watch_, rows_);
    auto epochs = epoch_relay(watch_, rows_);
    Report report;
    std::visit(
        [&]<class Model>(Model& model) {
          using Scalar = typename Model::Scalar;
          if constexpr (std::same_as<Scalar, float> && std::same_as<OwnStore, DenseStore<float>>) {
            report = fit_on<RoundedGram>(model, answers.to(train), policy, updates, epochs);
          } else if constexpr (std::same_as<Scalar, typename decltype(train.rows())::Scalar>) {
            report = model.fit(answers.to(train), policy, updates, epochs);
          }
        },
        trained_.model);
    return report;
  }

  Report on_rounded_values() {
    const DenseStore<float> train = compact_rows(rows_);
    trained_.model = dual_model<float>(settings(), kernel_for(train), trained_.binary());
    return fit(train, compact_rows(patience_.test));
  }

  Report on_features() {
    const Index dimension = landmarks_ ? landmarks_->size() : trained_.encoder.dimension();
    const Index per_row = landmarks_ ? dimension : trained_.encoder.values_per_row(table_);
    if ((landmarks_ || settings().bins > 0) && per_row * std::ssize(rows_) > most_in_memory &&
        needs_all_rows(settings()).empty()) {
      return in_parts(dimension, blocks_of(values_in_part, per_row));
    }
    Encoder::Features train;
    Encoder::Features held;
    encode(rows_, train);
    encode(patience_.test, held);
    return std::visit(
        [&]<class OwnStore>(const OwnStore& store) {
          trained_.model = settings().kernel && !landmarks_
                               ? dual_model<double>(settings(), kernel_for(store), trained_.binary())
                               : primal_model(trained_, dimension);
          return fit(store, std::get<OwnStore>(held));
        },
        train);
  }

  Report in_parts(Index dimension, Index rows_in_part) {
    const Options& options = settings().options;
    List<int> order(rows_.begin(), rows_.end());
    Encoder::Features features;
    Count visits = 0;
    const PartByPart passes{[&](const TrainOnPart& train) {
      if (options.order == Order::Shuffle) Random(options.seed, -2 - visits).shuffle(order);
      for_each_run(order, static_cast<std::size_t>(rows_in_part), [&](feature::Rows part) {
        encode(part, features);
        train(features, {trained_, table_, part});
        visits += std::ssize(part);
        if (watch_.share)
          watch_.share(static_cast<double>(visits) / static_cast<double>(order.size()) /
                       static_cast<double>(settings().epochs));
      });
    }};
    return fit_in_parts(trained_, order.ssize(), dimension, passes, options.threads, watch_);
  }

  Report on_landmarks() {
    DenseStore<float> chosen = compact_rows(sample_of(rows_, settings().landmarks, settings().options.seed));
    const kernel::Any kernel = kernel_for(chosen);
    AnyModel dual = dual_model<float>(settings(), kernel, trained_.binary());
    landmarks_.emplace(std::move(chosen), kernel);
    const Report report = on_features();
    if (trained_.binary()) {
      take_weights(std::get<Perceptron<double>>(trained_.model), std::get<DualPerceptron<float, kernel::Any>>(dual));
    } else {
      take_weights(std::get<MulticlassPerceptron<double>>(trained_.model),
                   std::get<MulticlassDualPerceptron<float, kernel::Any>>(dual));
    }
    trained_.model = std::move(dual);
    return report;
  }

  template <Primal From, Dual To>
  void take_weights(const From& primal, To& dual) const {
    auto contents = contents_of(dual);
    contents.expansion = landmarks_->expansion(contents_of(primal).state.kept(settings().options.keep));
    contents.training_rows = landmarks_->size();
    replace_contents(dual, std::move(contents));
  }

  const AnyTable& table_;
  feature::Rows rows_;
  Split patience_;  ///< its test rows are for Settings::patience
  Watch watch_;
  Trained trained_;
  std::optional<Landmarks<kernel::Any>> landmarks_;
};

}  // namespace perceptron::detail
