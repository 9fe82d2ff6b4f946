#pragma once

#include "../features/survey.hpp"
#include "../features/weighting.hpp"
#include "../models/calibration.hpp"
#include "../models/multiclass.hpp"
#include "../models/multiclass_dual.hpp"
#include "lessons.hpp"
#include "settings.hpp"

namespace perceptron {

/// The model in a Classifier. Those in float are for Settings::compact.
using AnyModel = std::variant<Perceptron<double>, MulticlassPerceptron<double>, DualPerceptron<double, kernel::Any>,
                              MulticlassDualPerceptron<double, kernel::Any>, DualPerceptron<float, kernel::Any>,
                              MulticlassDualPerceptron<float, kernel::Any>>;

namespace detail {

/// A binary model, which predicts the second class as +1, or else a multiclass one.
template <Real Scalar>
AnyModel dual_model(const Settings& s, const kernel::Any& kernel, bool binary) {
  if (binary) return DualPerceptron<Scalar, kernel::Any>(kernel, static_cast<Scalar>(s.start_bias), s.options);
  return MulticlassDualPerceptron<Scalar, kernel::Any>(s.scheme, kernel, s.options);
}

/// What one training run leaves: the way from a table's rows to their scores.
struct Trained {
  Settings settings{};
  Encoder encoder{};
  Weighting weighting{};
  AnyModel model{};
  List<Count> class_rows{};
  Count missing_cells = 0;
  Lessons lessons{};

  Trained() = default;
  /// With its columns, but no weighting or model yet.
  Trained(const Settings& given, const TableSurvey& survey)
      : settings(given),
        encoder(survey.fit()),
        class_rows(survey.rows_of(classes())),
        missing_cells(survey.missing_cells()) {
    if (given.idf && encoder.schema().format != Format::Svmlight) fail("idf is for svmlight files");
  }

  const Vocabulary& classes() const { return encoder.schema().classes; }
  bool binary() const { return classes().size() == 2; }

  /// The class of each row, or -1 for one that training did not see, and the weight that the settings give it.
  ScoredRows truth(const Table& table, feature::Rows rows) const {
    require_labels(table);
    const List<int> ids = table.schema.classes.numbers_in(classes());
    const auto total = static_cast<double>(std::accumulate(class_rows.begin(), class_rows.end(), Count{0}));
    ScoredRows result;
    for (const int row : rows) {
      const int id = result.classes.emplace_back(ids[table.class_ids[row]]);
      result.weights.push_back(id < 0              ? 0
                               : settings.balanced ? total / static_cast<double>(classes().size() * class_rows[id])
                                                   : 1);
    }
    return result;
  }

  /// Adds encoded rows to `store` in the form that a compact model takes.
  void append(const Encoder::Features& features, DenseStore<float>& store) const {
    std::visit([&](const auto& encoded) { weighting.append(encoded.rows(), store); }, features);
  }

  /// The scores and the predicted classes of encoded rows, with any corrections. Both may weight `features` in place.
  Matrix<double> scores(Encoder::Features& features) const {
    const List<const Correction*> told = lessons.corrections.find_each(encoder, features);
    auto all = ask<Matrix<double>>(features, [](const auto& own, const auto& x) { return own.decision_batch(x); });
    for (Index i = 0; i < told.ssize(); ++i) lessons.corrections.apply(told[i], all.row(i));
    return all;
  }
  Vector<int> ids(Encoder::Features& features) const {
    const List<const Correction*> told = lessons.corrections.find_each(encoder, features);
    auto all = ask<Vector<int>>(features, [](const auto& own, const auto& x) { return own.predict_batch(x); });
    for (Index i = 0; i < told.ssize(); ++i) all[i] = told[i] != nullptr ? told[i]->label : all[i];
    return all.cwiseMax(0);
  }

  /// The scores of one row, without allocating. They last until the thread's next such call.
  Eigen::Map<Vector<double>> scores_of_row(Encoder::Features& features) const {
    thread_local List<double> memory;
    memory.resize(binary() ? 1 : classes().size());
    Eigen::Map<Vector<double>> scores(memory.data(), memory.ssize());
    const Correction* told = lessons.corrections.find(encoder, features, 0);
    with_row(model, features, [&](const auto& own, const auto& x) { write_scores(own, x, scores.data()); });
    lessons.corrections.apply(told, scores);
    return scores;
  }

  /// Calls use(model, x), where x is the one row of `features`, weighted and in the form that the model takes.
  template <class Variant, class Use>
  void with_row(Variant& any_model, Encoder::Features& features, const Use& use) const {
    std::visit(
        [&]<class Model>(Model& own) {
          if constexpr (std::same_as<typename Model::Scalar, float>) {
            thread_local DenseStore<float> store;
            store.clear();
            append(features, store);
            use(own, store.rows()[0]);
          } else {
            weighting.apply(features);
            std::visit([&](const auto& store) { use(own, store.rows()[0]); }, features);
          }
        },
        any_model);
  }

  /// Calls use(some rows, their features) for parts so small that the features and their scores take little memory.
  template <std::invocable<feature::Rows, Encoder::Features&> Use>
  void encode_in_parts(const Table& table, feature::Rows rows, const Use& use) const {
    const Index per_row = encoder.values_per_row(table) + classes().size();
    const Index length =
        std::max<Index>((Index{1} << 19U) * (settings.kernel ? settings.options.threads : 1) / per_row / 256, 1) * 256;
    Encoder::Features features;
    const auto encode = encoder.for_table(table);
    for_each_run(rows, static_cast<std::size_t>(length), [&](feature::Rows part) {
      encode(part, features);
      use(part, features);
    });
  }

  Matrix<double> scores(const Table& table, feature::Rows rows) const {
    Matrix<double> all(std::ssize(rows), binary() ? 1 : classes().size());
    encode_on_threads(table, rows, [&](feature::Rows part, Encoder::Features& features) {
      all.middleRows(part.data() - rows.data(), std::ssize(part)) = scores(features);
    });
    return all;
  }
  Vector<int> ids(const Table& table, feature::Rows rows) const {
    Vector<int> all(std::ssize(rows));
    encode_on_threads(table, rows, [&](feature::Rows part, Encoder::Features& features) {
      all.segment(part.data() - rows.data(), std::ssize(part)) = ids(features);
    });
    return all;
  }

 private:
  /// A linear model spends its time on encoding, so each thread takes a share of the rows. A kernel model uses the
  /// threads itself, and so gets all the rows as one share.
  template <std::invocable<feature::Rows, Encoder::Features&> Use>
  void encode_on_threads(const Table& table, feature::Rows rows, const Use& use) const {
    const auto shares = static_cast<std::size_t>(
        settings.kernel ? 1 : std::clamp<Index>(std::ssize(rows) / 512, 1, settings.options.threads));
    parallel_for(static_cast<Index>(shares), settings.options.threads, [&](Index share) {
      const auto start = [&](Index of) { return rows.size() * static_cast<std::size_t>(of) / shares; };
      encode_in_parts(table, rows.subspan(start(share), start(share + 1) - start(share)), use);
    });
  }

  template <class Answer, class Question>
  Answer ask(Encoder::Features& features, const Question& question) const {
    return std::visit(
        [&]<class Model>(const Model& own) -> Answer {
          if constexpr (std::same_as<typename Model::Scalar, float>) {
            DenseStore<float> store;
            append(features, store);
            return question(own, store.matrix());
          } else {
            weighting.apply(features);
            return std::visit([&](const auto& store) -> Answer { return question(own, store.matrix()); }, features);
          }
        },
        model);
  }
};

}  // namespace detail
}  // namespace perceptron
