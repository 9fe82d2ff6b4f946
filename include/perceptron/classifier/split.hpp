#pragma once

// Ways to hold rows out: seeded and stratified, or the latest by date.

#include "../core/random.hpp"
#include "../features/encoder.hpp"

namespace perceptron {

/// Row numbers, ascending.
struct Split {
  List<int> train;
  List<int> test;
};

namespace detail {

template <std::predicate<int> IsTest>
Split split_where(feature::Rows rows, const IsTest& is_test) {
  Split split;
  for (const int row : rows) (is_test(row) ? split.test : split.train).push_back(row);
  return split;
}

/// At most so many of the rows, drawn at random, in the order that they had.
inline List<int> sample_of(feature::Rows rows, Index most, std::uint64_t seed) {
  List<int> sample;
  Random random(seed, -1);  // training's orders take the streams from 0
  for (Index left = std::ssize(rows); const int row : rows) {
    if (random.below(left--) < most - sample.ssize()) sample.push_back(row);
  }
  return sample;
}

/// The rows of each class, shuffled.
inline List<List<int>> shuffled_classes(const Table& table, feature::Rows rows, std::uint64_t seed) {
  require_labels(table);
  List<List<int>> classes(table.schema.classes.names().size());
  for (const int row : rows) classes[table.class_ids[row]].push_back(row);
  Random random(seed, -1);
  for (List<int>& members : classes) random.shuffle(members);
  return classes;
}

/// Holds out the rows for which is_test(place, place in its class, size of its class) is true, when they are shuffled
/// and then grouped by class.
template <std::predicate<Index, Index, Index> IsTest>
Split split_by_class(const Table& table, feature::Rows rows, std::uint64_t seed, const IsTest& is_test) {
  List<char> held_out(table.lines.size());
  Index place = 0;
  for (const List<int>& members : shuffled_classes(table, rows, seed)) {
    for (Index i = 0; i < members.ssize(); ++i) held_out[members[i]] = is_test(place++, i, members.ssize()) ? 1 : 0;
  }
  Split split = split_where(rows, [&](int row) { return held_out[row] != 0; });
  if (split.test.empty()) fail(table.source, " has too few rows to hold any out");
  return split;
}

inline Split fold_of(const Table& table, feature::Rows rows, Index index, Index count, std::uint64_t seed) {
  return split_by_class(table, rows, seed,
                        [&](Index place, Index /*i*/, Index /*size*/) { return place % count == index; });
}

inline void require_share(double share) {
  if (!is_positive(share) || share >= 1) fail("the share held out must be between 0 and 1");
}

inline Split holdout_of(const Table& table, feature::Rows rows, double share, std::uint64_t seed) {
  require_share(share);
  return split_by_class(table, rows, seed, [&](Index /*place*/, Index i, Index size) {
    return i < std::min<Index>(std::lround(share * static_cast<double>(size)), size - 1);
  });
}

inline std::optional<Split> latest_of(const Table& table, feature::Rows rows, const Column& column, double share) {
  require_share(share);
  const Dates& dates = table.dates(column);
  if (rows.empty()) return std::nullopt;
  Dates sorted;
  for (const int row : rows) sorted.push_back(dates[row]);
  const double wanted = share * static_cast<double>(rows.size());
  const auto cut = sorted.end() - std::max<Index>(static_cast<Index>(wanted), 1);
  std::nth_element(sorted.begin(), cut, sorted.end());
  for (const bool with_cut : {true, false}) {
    Split split =
        split_where(rows, [&](int row) { return dates[row] > *cut || (with_cut && *cut && dates[row] == *cut); });
    const auto test_rows = static_cast<double>(split.test.size());
    if (2 * test_rows >= wanted && test_rows <= 2 * wanted && !split.train.empty()) return split;
  }
  return std::nullopt;
}

}  // namespace detail

/// Holds out this share of each class, but never all of one.
inline Split holdout(const Table& table, double share, std::uint64_t seed = 0) {
  return detail::holdout_of(table, detail::all_rows(table), share, seed);
}

/// Fold `index` of `count`. Under one seed, the folds' test rows are all the rows, once each.
inline Split fold(const Table& table, Index index, Index count, std::uint64_t seed = 0) {
  if (count < 2 || count > table.size()) {
    detail::fail("the number of folds must be 2 to ", table.size(), ", the number of rows");
  }
  return detail::fold_of(table, detail::all_rows(table), index, count, seed);
}

/// Holds out about this share of the rows, the latest by a column of dates. A model is used on later rows than it
/// learnt from, and rows of one day resemble each other, so a random split would flatter it. Rows of one date stay
/// together, and those without a date are trained on. Nothing if that leaves under half or over twice the share.
inline std::optional<Split> latest(const Table& table, const Column& column, double share) {
  return detail::latest_of(table, detail::all_rows(table), column, share);
}

}  // namespace perceptron
