#pragma once

// The models among which a Classifier chooses, simplest first. docs/choosing.md gives the reason for each.

#include <set>

#include "plan.hpp"

namespace perceptron {

struct Candidate {
  std::string name;
  Settings settings;
  /// On the rows that were held out of its trial runs.
  double accuracy = 0;
  double log_loss = 0;
};

namespace detail {

/// A large table gets epochs enough for this many visits. A kernel model gets half of that, or a quarter on landmarks.
inline constexpr Count usual_visits = 400000;
/// Up to this many rows, any row may become a support row. With more, a kernel model uses `usual_landmarks` of them.
inline constexpr Index most_rows_for_dual = 12000;
inline constexpr Index usual_landmarks = 1024;
/// A dual model keeps a score for each class and row.
inline constexpr Index most_classes_for_kernels = 256;
/// Beyond this, the few hundred features of a compact model are too small a part.
inline constexpr Index most_columns_for_kernels = 10000;
/// The columns of numbers share about this many bins among them.
inline constexpr Index bins_for_all_columns = 1024;

/// Texts need several epochs however many they are, and more if they are few.
inline Settings settings_for_text(Count rows, Index classes, const ChoiceOptions& options) {
  Settings settings = plain_settings(options);
  settings.options.update_margin = (classes > 2 ? 4 : 2) * feature::Text::length * feature::Text::length;
  settings.epochs = options.epochs.value_or(std::clamp<Count>(40000 / std::max<Count>(rows, 1), 6, 20));
  settings.stop_when_clean = false;
  settings.compact = true;
  return settings;
}

inline List<Candidate> candidates_for(const Table& table, Index rows, const ChoiceOptions& options) {
  const Index classes = table.schema.classes.size();
  const bool thin = 100 * table.sparse.values.ssize() < table.size() * table.sparse.width;  // so its rows get length 1
  const bool like_counts = thin || is_wide(table);
  List<Candidate> all;
  // A lead over a rival is between two planes that both move, so it gets twice the margin.
  const auto add = [&](const std::string& name, double margin, Count epochs) -> Settings& {
    Settings& settings = all.emplace_back(Candidate{name, plain_settings(options)}).settings;
    settings.options.update_margin = classes > 2 ? 2 * margin : margin;
    settings.epochs = options.epochs.value_or(like_counts ? epochs : std::min(epochs, blocks_of(usual_visits, rows)));
    return settings;
  };
  const auto add_kernel = [&](const std::string& name, const kernel::Any& kernel, double margin, double relevance,
                              Count epochs) -> Settings& {
    Settings& settings =
        add(name, margin, std::min(epochs, blocks_of(usual_visits / (rows > most_rows_for_dual ? 4 : 2), rows)));
    settings.kernel = kernel;
    settings.options.fit_bias = false;
    settings.ranks = settings.compact = true;
    settings.relevance = relevance;
    settings.stop_when_clean = false;  // so that the average is kept, whose probabilities are better
    if (rows > most_rows_for_dual) settings.landmarks = usual_landmarks;
    return settings;
  };

  // The squared length of a row. A standardised number or a category adds 1, and a scaled svmlight entry about 1/3.
  const Index length = table.sparse.width == 0 ? table.dimension() : table.sparse.values.ssize() / table.size() / 3;
  const bool has_text = !table.text_columns.empty();
  if (has_text) {
    all.push_back({"linear, on words", settings_for_text(rows, classes, options)});
    if (table.text_columns.ssize() == table.dimension() || rows < Plan::fewest_rows) return all;
  } else {
    add("linear", static_cast<double>(thin ? 1 : blocks_of(length, 3)), is_wide(table) ? 10 : 20);
  }
  if (like_counts) {
    add("linear, idf", 1, 10).idf = true;
    return all;
  }

  const Index numbers = std::max(table.dense.width, table.sparse.width);
  const Index bins = std::min<Index>(rows < 5000    ? 8
                                     : rows < 20000 ? 16
                                                    : 64,
                                     bins_for_all_columns / std::max<Index>(numbers, 1));
  if (bins >= 4 && has_text) {  // Relevance comes from a sample, in which most words are too rare to show any.
    if (numbers > 0) all.emplace_back(Candidate{"linear, on words and bins", all[0].settings}).settings.bins = bins;
  } else if (bins >= 4) {
    Settings& binned = add(numbers > 0 ? "linear, on bins" : "linear, weighted", 7, 20);
    binned.bins = numbers > 0 ? bins : 0;
    binned.relevance = 0.75;
  }
  if (classes > most_classes_for_kernels || table.dimension() > most_columns_for_kernels) return all;
  if (rows <= 2000) add_kernel("smooth Laplacian", {kernel::Laplacian{0.6}}, 1, 1, 10);
  add_kernel("Laplacian", {kernel::Laplacian{1}}, 0.75, 0.75, 20);
  add_kernel("RBF, whitened", {kernel::Rbf{1.2}}, 0.4, 0.5, 20).whiten = true;
  return all;
}

/// A table that has each combination of its two-valued columns once leaves nothing to generalise to.
inline bool is_truth_table(const Table& table, feature::Rows rows) {
  const Index columns = table.dimension();
  if (columns > 10 || std::ssize(rows) != Index{1} << columns ||
      table.dense.width + table.category_columns.ssize() != columns)
    return false;
  List<std::size_t> patterns(rows.size());
  const auto add_bit = [&](const auto& cell_of) {
    std::set<double> values;
    for (Index i = 0; i < patterns.ssize(); ++i) {
      const double cell = cell_of(rows.data()[i]);
      if (!is_finite(cell)) return false;
      values.insert(cell);
      patterns[i] = 2 * patterns[i] + (cell == cell_of(rows[0]) ? 0 : 1);
    }
    return values.size() == 2;
  };
  for (Index j = 0; j < table.dense.width; ++j) {
    if (!add_bit([&](int row) { return table.dense.matrix()(row, j); })) return false;
  }
  for (const Categories& column : table.category_columns) {
    if (!add_bit([&](int row) { return column.ids[row]; })) return false;
  }
  return std::set(patterns.begin(), patterns.end()).size() == rows.size();
}

/// For a table that is to be learnt exactly. A narrow kernel can learn any truth table.
inline List<Candidate> exact_candidates(bool truth_table, const ChoiceOptions& options) {
  Settings linear = plain_settings(options);
  linear.epochs = options.epochs.value_or(1000);
  Settings curved = linear;
  curved.kernel = {kernel::Rbf{truth_table ? 1.0 : 0.0}};
  return {{"linear", linear}, {"RBF", curved}};
}

}  // namespace detail
}  // namespace perceptron
