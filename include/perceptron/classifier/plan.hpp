#pragma once

// Which rows a Classifier holds out of its trial runs, to choose its settings, to calibrate its scores, to rank its
// columns and to estimate its accuracy.

#include "../features/narrow.hpp"
#include "settings.hpp"
#include "split.hpp"

namespace perceptron::detail {

/// An svmlight file with too many indices to be taken as a table.
inline bool is_wide(const Table& table) { return !feature::Narrow::suits(table); }

struct Plan {
  /// Rows that are held out of one run.
  struct Part {
    Index run;
    List<int> rows;
  };

  /// With fewer rows than this, none are held out.
  static constexpr Index fewest_rows = 20;
  /// A table is tried on a sample of so many rows, or of a twentieth if that is more. Further rows would hardly change
  /// which model is best. Texts go on gaining, and get a quarter; wide svmlight rows get all.
  static constexpr Index sample_rows = 25000;
  /// Folds are added until so many rows are held out.
  static constexpr Index enough_held_out = 1000;

  List<List<int>> runs{};  ///< the rows that each trains on
  List<Part> parts{};      ///< at least two
  Index rows_used = 0;
  std::string method{};  ///< in words, to follow an accuracy; empty if the runs are too small to tell one

  /// It has no runs if there are too few rows. Settings that take long get one short run, only to calibrate them.
  static Plan of(const Table& table, feature::Rows all, const Settings& settings) {
    const Index size = std::ssize(all);
    if (size < fewest_rows) return {};
    const std::uint64_t seed = settings.options.seed;
    const bool takes_long = settings.epochs > 100 || (has_slow_updates(settings) && size > 1000);
    const Index most = takes_long       ? std::max<Index>(1000, size / 4)
                       : is_wide(table) ? size
                                        : std::max(sample_rows, size / (table.text_columns.empty() ? 20 : 4));
    const List<int> rows = size <= most ? List<int>(all.begin(), all.end()) : stratified_sample(table, all, most, seed);

    Plan plan{.rows_used = rows.ssize()};
    if (!plan.hold_out_latest(table, rows, seed)) plan.hold_out_folds(table, rows, takes_long, seed);
    if (rows.ssize() < size) plan.method += joined(" on a sample of ", rows.size(), " rows");
    if (takes_long) plan.method.clear();
    return plan;
  }

  /// On a sample there are more epochs, so that the run gets about as far as the one on all the rows will.
  Settings for_a_run(Settings settings, Index all_rows) const {
    const Count enough = std::min<Count>((settings.landmarks > 0 ? 75000 : 200000) / rows_used, Settings{}.epochs);
    if (settings.epochs < enough) settings.epochs = std::min(enough, settings.epochs * all_rows / rows_used);
    return settings;
  }

 private:
  /// Every class keeps two rows, if it has them, so that one can be learnt from.
  static List<int> stratified_sample(const Table& table, feature::Rows rows, Index size, std::uint64_t seed) {
    return split_by_class(table, rows, seed,
                          [&](Index /*place*/, Index i, Index members) {
                            return i < std::max<Index>(2, (2 * members * size / std::ssize(rows) + 1) / 2);
                          })
        .test;
  }

  /// The latest rows may lack a class that takes time to show, such as a loan's default, or be all of a new one. Then
  /// they cannot tell which model is best. So each side must have two classes, and a class that makes up a twentieth of
  /// one side must have at least a tenth of that share on the other.
  static bool has_like_classes(const Table& table, const Split& split) {
    Matrix<double> shares = Matrix<double>::Zero(table.schema.classes.size(), 2);
    for (const int row : split.train) shares(table.class_ids[row], 0) += 1 / static_cast<double>(split.train.size());
    for (const int row : split.test) shares(table.class_ids[row], 1) += 1 / static_cast<double>(split.test.size());
    const Eigen::ArrayXd most = shares.rowwise().maxCoeff();
    return (shares.array() > 0).colwise().count().minCoeff() >= 2 &&
           (most < 0.05 || 10 * shares.rowwise().minCoeff().array() >= most).all();
  }

  /// Holds out the latest fifth of the rows by the first column of dates. Returns false if that cannot be done.
  bool hold_out_latest(const Table& table, feature::Rows rows, std::uint64_t seed) {
    const auto& columns = table.schema.columns;
    const auto dates =
        std::find_if(columns.begin(), columns.end(), [](const Column& c) { return c.role == Role::Date; });
    std::optional<Split> split = dates == columns.end() ? std::nullopt : latest_of(table, rows, *dates, 0.2);
    if (!split || !has_like_classes(table, *split)) return false;
    method = joined("on the latest ", add(table, std::move(*split), 4, seed), " rows by ", dates->name,
                    ", held out of a second run");
    return true;
  }

  /// A dual run's time goes by the square of its rows, so where they are many it gets two thirds and not four fifths.
  void hold_out_folds(const Table& table, feature::Rows rows, bool only_one, std::uint64_t seed) {
    const Index folds = rows_used <= enough_held_out || rows_used > 12000 ? 5 : 3;
    const Index used = only_one ? 1 : std::min(folds, blocks_of(enough_held_out * folds, rows_used));
    Index held = 0;
    for (Index index = 0; index < used; ++index) {
      held += add(table, fold_of(table, rows, index, folds, seed), used == 1 ? 4 : 1, seed);
    }
    method = used == folds ? joined("by ", folds, "-fold cross-validation")
                           : joined("on ", held, " rows held out of ", used == 1 ? "a second run" : "further runs");
  }

  /// Returns how many rows are held out. They are limited so that their scores take little memory.
  Index add(const Table& table, Split split, Index part_count, std::uint64_t seed) {
    const List<int> held =
        sample_of(split.test, (Index{1} << 23U) / std::max<Index>(table.schema.classes.size(), 256), seed);
    for (Index p = 0; p < std::min(part_count, held.ssize()); ++p) {
      Part& part = parts.emplace_back(Part{runs.ssize(), {}});
      for (Index at = p; at < held.ssize(); at += part_count) part.rows.push_back(held[at]);
    }
    runs.push_back(std::move(split.train));
    return held.ssize();
  }
};

}  // namespace perceptron::detail
