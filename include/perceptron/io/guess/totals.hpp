#pragma once

// A spreadsheet's last row, which sums the others.

#include "kind.hpp"
#include "sample.hpp"

namespace perceptron::detail {

/// Whether the record starts with a word for a total that its column does not otherwise hold.
inline bool is_called_totals(const Record& record, const List<Tally>& above) {
  const Index j = record.first_filled();
  std::string name = normalised(record[j], true);
  if (name.ends_with(':')) name.pop_back();
  return j < above.ssize() && !above[j].contains(record[j]) &&
         is_one_of(name, {"total", "totals", "grand total", "sum", "average", "mean", "summe", "gesamt", "somme",
                          "totale", "totaal", "suma", "итого", "всего", "合计", "总计", "合計", "합계"});
}

/// Whether holds(number, its column) is true for at least `least` of the record's numbers, and for most of them.
template <std::predicate<double, const Tally&> Holds>
bool most_numbers(const Record& record, const List<Tally>& above, Index least, const Holds& holds) {
  Index numbers = 0;
  Index holding = 0;
  for (Index j = 0; j < above.ssize(); ++j) {
    Tally cell;
    cell.add(record[j]);
    if (cell.numbers.cells + cell.with_unit.cells == 0 || kind_of(above[j]) != Role::Number) continue;
    ++numbers;
    holding += holds(cell.sum, above[j]) ? 1 : 0;
  }
  return holding >= least && 2 * holding > numbers;
}

/// `above` has all the other rows.
inline bool is_totals(const Record& record, const List<Tally>& above) {
  if (above[0].cells < 2) return false;
  const bool called = is_called_totals(record, above);
  const auto sums = [&](double number, const Tally& column) {
    const auto is_about = [&](double value) {
      return std::abs(number - value) <= (called ? 1e-2 : 1e-4) * std::abs(value);
    };
    if (called) return is_about(column.sum) || is_about(column.sum / static_cast<double>(column.filled().cells));
    return column.cells >= 10 && is_about(column.sum) && (number < column.lowest || number > column.highest);
  };
  // A row of totals leaves the columns of words empty. A row with a missing number does not.
  bool has_gaps = false;
  bool has_values = false;
  for (Index j = 0; j < above.ssize(); ++j) {
    has_gaps |= record[j].empty() && above[j].blanks == 0;
    has_values |= is_word(record[j]) && j != record.first_filled();
  }
  const bool among_numbers = called && kind_of(above[record.first_filled()]) != Role::Category;
  return (called && ((has_gaps && !has_values) || among_numbers)) || most_numbers(record, above, called ? 1 : 2, sums);
}

/// `above` has only the first rows. This says whether to read them all, for `is_totals`.
inline bool may_be_totals(const Record& record, const List<Tally>& above) {
  return is_called_totals(record, above) || most_numbers(record, above, 2, [](double number, const Tally& column) {
           return std::abs(number) > 10 * std::max(std::abs(column.lowest), std::abs(column.highest));
         });
}

}  // namespace perceptron::detail
