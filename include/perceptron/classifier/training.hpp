#pragma once

// One training run on a table in memory, as Settings describe it.

#include "../models/on_landmarks.hpp"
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
    if (is_compact_dual(settings) || settings.relevance > 0) fit_weighting();
    if (watch.share) tell_shares(watch);
  }

  std::pair<Trained, Report> run() && {
    Report report = settings().landmarks > 0      ? on_landmarks()
                    : is_compact_dual(settings()) ? on_rounded_values()
                                                  : on_features();
    keep_compact(trained_, report);
    return {std::move(trained_), report};
  }

 private:
  /// Bins and texts make many features of a few columns. Past so many values, they are made anew in each epoch.
  static constexpr Index most_in_memory = Index{24} << 20U;
  /// The values of such a part stay in the cache.
  static constexpr Index values_in_part = Index{1} << 20U;
  /// On landmarks, a row's time grows with its block, and each block's end costs about as much as a few hundred rows.
  static constexpr Index rows_in_block = 2048;

  const Settings& settings() const { return trained_.settings; }

  void fit_weighting() {
    const List<int> sample = sample_of(rows_, Weighting::sample_rows, settings().options.seed);
    const WeightingRecipe recipe{settings().relevance, settings().whiten, is_compact_dual(settings()),
                                 measure_of(settings())};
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
    const auto held_rows = held_answers.to(held);
    const SettingsPolicy policy(settings(), held_rows);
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
    const Index dimension = trained_.encoder.dimension();
    const Index per_row = trained_.encoder.values_per_row(table_);
    const bool expands = settings().bins > 0 || !table_.text_columns.empty();
    const auto encode = [this, unweighted = trained_.encoder.for_table(table_)](feature::Rows rows,
                                                                                Encoder::Features& features) {
      unweighted(rows, features);
      trained_.weighting.apply(features);
    };
    Encoder::Features train;
    if (expands && per_row * std::ssize(rows_) > most_in_memory && needs_all_rows(settings()).empty()) {
      const PartByPart passes{[&](const TrainOnPart& learn) {
        for_each_part(blocks_of(values_in_part, per_row), [&](feature::Rows part) {
          encode(part, train);
          learn(train, {trained_, table_, part});
        });
      }};
      return fit_in_parts(trained_, std::ssize(rows_), dimension, passes, settings().options.threads, watch_);
    }
    Encoder::Features held;
    encode(rows_, train);
    encode(patience_.test, held);
    return std::visit(
        [&]<class OwnStore>(const OwnStore& store) {
          trained_.model = settings().kernel ? dual_model<double>(settings(), kernel_for(store), trained_.binary())
                                             : primal_model(trained_, dimension);
          return fit(store, std::get<OwnStore>(held));
        },
        train);
  }

  /// Goes through one epoch, `length` rows at a time.
  void for_each_part(Index length, const std::function<void(feature::Rows)>& use) {
    List<int> order(rows_.begin(), rows_.end());
    if (settings().options.order == Order::Shuffle) Random(settings().options.seed, -2 - visits_).shuffle(order);
    for_each_run(order, static_cast<std::size_t>(length), [&](feature::Rows part) {
      use(part);
      visits_ += std::ssize(part);
      if (watch_.share)
        watch_.share(static_cast<double>(visits_) / static_cast<double>(order.size()) /
                     static_cast<double>(settings().epochs));
    });
  }

  Report on_landmarks() {
    DenseStore<float> chosen = compact_rows(sample_of(rows_, settings().landmarks, settings().options.seed));
    const kernel::Any kernel = kernel_for(chosen);
    AnyModel dual = dual_model<float>(settings(), kernel, trained_.binary());
    const Landmarks landmarks(std::move(chosen), kernel);
    const auto epoch = [&](auto& trainer) {
      Count updates = 0;
      for_each_part(rows_in_block, [&](feature::Rows part) {
        updates += learn_block(trainer, landmarks, Answers(trained_, table_, part).to(compact_rows(part)));
      });
      return updates;
    };
    const Report report = fit_in_parts(trained_, std::ssize(rows_), landmarks.size(), PassesBy<decltype(epoch)>{epoch},
                                       settings().options.threads, watch_);
    const auto take_weights = [&](const auto& from, auto& to) {
      auto contents = contents_of(to);
      contents.expansion = landmarks.expansion(contents_of(from).state.kept(settings().options.keep));
      contents.training_rows = landmarks.size();
      replace_contents(to, std::move(contents));
    };
    if (trained_.binary()) {
      take_weights(std::get<Perceptron<double>>(trained_.model), std::get<DualPerceptron<float, kernel::Any>>(dual));
    } else {
      take_weights(std::get<MulticlassPerceptron<double>>(trained_.model),
                   std::get<MulticlassDualPerceptron<float, kernel::Any>>(dual));
    }
    trained_.model = std::move(dual);
    return report;
  }

  const AnyTable& table_;
  feature::Rows rows_;
  Split patience_;  ///< its test rows are for Settings::patience
  Watch watch_;
  Trained trained_;
  Count visits_ = 0;  ///< of `for_each_part`
};

}  // namespace perceptron::detail
