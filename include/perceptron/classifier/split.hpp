#pragma once

// Seeded, stratified ways to hold rows out.

#include "../core/random.hpp"
#include "../core/span.hpp"
#include "../io/table.hpp"

namespace perceptron {

/// Row numbers, ascending.
struct Split {
  List<int> train;
  List<int> test;
};

namespace detail {

/// Holds out the rows for which held(place, place in its class, size of its class) is true, when they are shuffled and
/// then grouped by class.
template <class Held>
Split split_by(const Table& table, Span rows, std::uint64_t seed, const Held& held) {
  if (table.class_ids.count() != table.size()) fail(table.source, " was read without its labels");
  List<List<int>> classes(static_cast<std::size_t>(table.schema.classes.size()));
  for (Index at = 0; at < rows.size; ++at) classes[table.class_ids[rows[at]]].push_back(static_cast<int>(rows[at]));
  Random random(seed, -1);  // training's orders take the streams from 0
  List<char> is_held(static_cast<std::size_t>(table.size()));
  Index place = 0;
  for (List<int>& members : classes) {
    random.shuffle(members);
    for (Index i = 0; i < members.count(); ++i) is_held[members[i]] = held(place++, i, members.count()) ? 1 : 0;
  }
  Split split;
  for (Index at = 0; at < rows.size; ++at) {
    (is_held[rows[at]] != 0 ? split.test : split.train).push_back(static_cast<int>(rows[at]));
  }
  if (split.test.empty()) fail(table.source, " has too few rows to hold any out");
  return split;
}

inline Span all_rows(const Table& table) { return Span::consecutive(0, table.size()); }

inline Split holdout_of(const Table& table, Span rows, double share, std::uint64_t seed) {
  if (!is_positive(share) || share >= 1) fail("the share held out must be between 0 and 1");
  return split_by(table, rows, seed, [&](Index /*place*/, Index i, Index size) {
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
  return detail::split_by(table, detail::all_rows(table), seed,
                          [&](Index place, Index /*i*/, Index /*size*/) { return place % count == index; });
}

}  // namespace perceptron
