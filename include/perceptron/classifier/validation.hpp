#pragma once

#include "../separability/separability.hpp"
#include "classifier.hpp"

namespace perceptron {

/// Trains on all but one of `folds` stratified folds and tests on that one, for each of the first `used` (by default,
/// all), on Settings::options.threads threads. Each fold learns its own encoding and scaling.
template <std::derived_from<Table> Rows>
Evaluation cross_validate(const Rows& table, Settings settings, Index folds, std::optional<Index> used = {}) {
  // Dual models use the threads themselves, and several at once would each take the whole memory budget.
  const int threads = settings.kernel ? 1 : std::exchange(settings.options.threads, 1);
  static_cast<void>(fold(table, 0, folds));
  List<Evaluation> results(static_cast<std::size_t>(std::clamp<Index>(used.value_or(folds), 1, folds)));
  detail::parallel_for(results.ssize(), threads, [&](Index index) {
    const Split split = fold(table, index, folds, settings.options.seed);
    Classifier classifier(settings);
    classifier.fit(table, split.train);
    results[index] = classifier.evaluate(table, split.test);
  });
  Evaluation total{table.schema.classes};
  for (const Evaluation& result : results) total.merge(result);
  return total;
}

/// Whether one class can be told from the rest by a hyperplane, in the table's own units, after its words are encoded
/// and its missing cells filled.
struct ClassSeparability {
  std::string name;
  Separability<double> proof;  ///< its witness counts the table's rows
};

/// One answer for two classes, of the second against the first; otherwise one for each class.
template <std::derived_from<Table> Rows>
List<ClassSeparability> check_classes(const Rows& table, const SeparabilityOptions& options = {}, int threads = 1) {
  detail::TableSurvey survey(table);
  survey.add(table, detail::all_rows(table));
  const Encoder::Features features = survey.fit(false).encode(table);
  const Vocabulary& classes = table.schema.classes;
  const Index first = classes.size() == 2 ? 1 : 0;
  List<ClassSeparability> results(static_cast<std::size_t>(classes.size() - first));
  detail::parallel_for(results.ssize(), threads, [&](Index i) {
    std::visit(
        [&](const auto& store) {
          results[i] = {classes[first + i],
                        separability(one_against_rest(view(store.matrix(), table.class_ids), first + i), options)};
        },
        features);
  });
  return results;
}

}  // namespace perceptron
