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

/// Holds out the rows for which is_test(place, place in its class, size of its class) is true, when they are shuffled
/// and then grouped by class.
template <std::predicate<Index, Index, Index> IsTest>
Split split_by_class(const Table& table, feature::Rows rows, std::uint64_t seed, const IsTest& is_test) {
  require_labels(table);
  List<List<int>> classes(table.schema.classes.names().size());
  for (const int row : rows) classes[table.class_ids[row]].push_back(row);
  Random random(seed, -1);  // training's orders take the streams from 0
  List<char> held_out(table.lines.size());
  Index place = 0;
  for (List<int>& members : classes) {
    random.shuffle(members);
    for (Index i = 0; i < members.ssize(); ++i) held_out[members[i]] = is_test(place++, i, members.ssize()) ? 1 : 0;
  }
  Split split = split_where(rows, [&](int row) { return held_out[row] != 0; });
  if (split.test.empty()) fail(table.source, " has too few rows to hold any out");
  return split;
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
  return detail::split_by_class(table, detail::all_rows(table), seed,
                                [&](Index place, Index /*i*/, Index /*size*/) { return place % count == index; });
}

/// Holds out about this share of the rows, the latest by a column of dates. A model is used on later rows than it
/// learnt from, and rows of one day resemble each other, so a random split would flatter it. Rows of one date stay
/// together, and those without a date are trained on. Nothing if that leaves under half or over twice the share.
inline std::optional<Split> latest(const Table& table, const Column& column, double share) {
  detail::require_share(share);
  const Dates& dates = table.dates(column);
  if (dates.empty()) return std::nullopt;
  Dates sorted = dates;
  const double wanted = share * static_cast<double>(table.size());
  const auto cut = sorted.end() - std::max<Index>(static_cast<Index>(wanted), 1);
  std::nth_element(sorted.begin(), cut, sorted.end());
  for (const bool with_cut : {true, false}) {
    Split split = detail::split_where(detail::all_rows(table), [&](int row) {
      return dates[row] > *cut || (with_cut && *cut && dates[row] == *cut);
    });
    const auto test_rows = static_cast<double>(split.test.size());
    if (2 * test_rows >= wanted && test_rows <= 2 * wanted && !split.train.empty()) return split;
  }
  return std::nullopt;
}

}  // namespace perceptron
