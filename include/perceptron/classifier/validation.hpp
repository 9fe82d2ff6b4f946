#pragma once

#include "../separability/separability.hpp"
#include "classifier.hpp"

namespace perceptron {

/// Trains a Classifier like this one on all but one of `folds` stratified folds and tests on that one, for each of the
/// first `used` (by default, all), on its threads. Each fold learns its own encoding, and makes its own choice.
template <std::derived_from<Table> Rows, std::same_as<Classifier> Like>
Evaluation cross_validate(const Rows& table, const Like& like, Index folds, std::optional<Index> used = {},
                          const std::function<void(double)>& share = {}) {
  const Options options = like.settings().options;
  static_cast<void>(fold(table, 0, folds));
  List<Evaluation> results(static_cast<std::size_t>(std::clamp<Index>(used.value_or(folds), 1, folds)));
  // Dual models use the threads themselves, and several at once would each take the whole memory budget.
  const int threads = like.untrained(1).settings().kernel ? 1 : options.threads;
  std::mutex telling;
  Vector<double> done = Vector<double>::Zero(results.ssize());
  detail::parallel_for(results.ssize(), threads, [&](Index index) {
    const Split split = fold(table, index, folds, options.seed);
    Classifier classifier = like.untrained(threads > 1 ? 1 : options.threads);
    const auto tell = [&](double own) {
      const std::lock_guard lock(telling);
      done[index] = own;
      share(done.mean());
    };
    classifier.fit(table, split.train, share ? Watch{.share = tell} : Watch{});
    results[index] = classifier.evaluate(table, split.test);
  });
  Evaluation total{table.schema.classes};
  for (const Evaluation& result : results) total.merge(result);
  return total;
}

template <std::derived_from<Table> Rows>
Evaluation cross_validate(const Rows& table, const Settings& settings, Index folds, std::optional<Index> used = {}) {
  return cross_validate(table, Classifier(settings), folds, used);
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
  detail::TableSurvey survey(table, {.scale = false});
  survey.add(table, detail::all_rows(table));
  const Encoder::Features features = survey.fit().encode(table);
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
