#pragma once

// Categories that training never saw. They weigh nothing, so a row of them is answered by the bias alone.

#include <map>

#include "any.hpp"

namespace perceptron {

struct UnknownValues {
  struct Cells {
    Count count = 0;
    std::string example{};
  };
  std::map<std::string, Cells> by_column{};  ///< only the columns that have any

  void operator+=(const UnknownValues& other) {
    for (const auto& [column, cells] : other.by_column) {
      by_column.try_emplace(column, Cells{0, cells.example}).first->second.count += cells.count;
    }
  }
};

namespace detail {

/// How one column's cells stand to its values in training. Missing cells count neither way.
struct Acquaintance {
  const Column* column;
  const feature::Category* fitted;
  Count known = 0;
  Count unknown = 0;
  List<std::string_view> examples{};  ///< the first few unknown values

  Acquaintance(const Column& named, const feature::Category& part, const Categories& cells)
      : column(&named), fitted(&part) {
    List<Count> counts(cells.spellings.names().size());
    for (const int id : cells.ids) ++counts[id];
    for (Index id = 0; id < counts.ssize(); ++id) {
      const std::string& spelling = cells.spellings[id];
      if (counts[id] == 0 || is_missing(spelling)) continue;
      const bool is_known = part.find(spelling) >= 0;
      (is_known ? known : unknown) += counts[id];
      if (!is_known && examples.size() < 16) examples.emplace_back(spelling);
    }
  }

  /// Whether this column seems to hold the values of `other`. One row may well bring a value that another column has,
  /// such as "other", so it takes several such values, or unknown values in both columns.
  bool seems_to_be(const Acquaintance& other) const {
    const Index theirs = std::count_if(examples.begin(), examples.end(),
                                       [&](std::string_view value) { return other.fitted->find(value) >= 0; });
    return unknown > known && 2 * theirs > examples.ssize() &&
           (other.unknown > other.known || (theirs >= 2 && known == 0));
  }
};

/// `cells` has the columns of categories, by slot.
inline UnknownValues find_unknown_values(std::string_view source, const List<Column>& columns,
                                         const List<feature::Any>& parts, const List<Categories>& cells) {
  List<Acquaintance> all;
  for (Index j = 0; j < columns.ssize(); ++j) {
    if (const auto* part = std::get_if<feature::Category>(&parts[j])) {
      all.emplace_back(columns[j], *part, cells[columns[j].slot]);
    }
  }
  UnknownValues found;
  int comparisons_left = 20;  // Each goes through every other column.
  for (const Acquaintance& one : all) {
    if (one.unknown == 0) continue;
    found.by_column[one.column->name] = {one.unknown, std::string(one.examples[0])};
    if (one.unknown <= one.known || comparisons_left-- <= 0) continue;
    for (const Acquaintance& other : all) {
      if (!one.seems_to_be(other)) continue;
      fail(source, ": ", shown(one.column->name), " holds values such as ", shown(one.examples[0]),
           ", which in training were those of ", shown(other.column->name),
           ": put the columns in the training file's order, under their own names");
    }
  }
  return found;
}

}  // namespace detail
}  // namespace perceptron
