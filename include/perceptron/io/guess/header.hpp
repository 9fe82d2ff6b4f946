#pragma once

// Whether a record names the columns, judged by how unlike the rows below it is.

#include "kind.hpp"
#include "sample.hpp"

namespace perceptron::detail {

/// How the cells of the top record stand to their columns.
struct HeaderSigns {
  Index words_over_numbers = 0;
  Index recurring = 0;  ///< words that their column has again, and sentences over sentences
  Index strangers = 0;  ///< words that it does not, although others recur
  Index unlikely = 0;   ///< strangers that a row would hardly have, because their column has so few values

  List<double> numbers{};  ///< that stand over numbers
  Index outliers = 0;      ///< of those, the ones far outside their column's range
  Index over_fractions = 0;
  Index among_few = 0;  ///< of those, the ones that are one of their column's few values

  void add(std::string_view top, const Tally& below) {
    const CellKind kind = kind_of_cell(top);
    const Tally::Counts filled = below.filled();
    if (is_missing(top) || filled.cells == 0) return;
    const Role role = kind_of(below);
    if (role == Role::Category) {
      if (below.contains(top) || (is_prose(below) && wording_of(top) == Wording::Prose)) return void(++recurring);
      const bool usual_name = is_one_of(top, {"id", "name", "text", "message", "class", "label", "target", "category"});
      strangers += filled.repeats > 0 || usual_name ? 1 : 0;
      unlikely += usual_name ? 2 : 4 * filled.distinct <= filled.cells ? 1 : 0;
    } else if (role == Role::Date && kind == CellKind::Date) {
      ++recurring;
    } else if (role == Role::Number &&
               (kind == CellKind::Number || (kind == CellKind::WithUnit && below.with_unit.cells > 0))) {
      const double number = parse_number(top).value_or(below.lowest);
      const double span = below.highest - below.lowest;
      numbers.push_back(number);
      outliers += filled.cells >= 5 && (number < below.lowest - 2 * span || number > below.highest + 2 * span) ? 1 : 0;
      over_fractions += 2 * below.fractions > filled.distinct ? 1 : 0;
      among_few += are_few(filled) && below.contains(top) ? 1 : 0;
    } else if (kind != CellKind::Missing) {
      ++words_over_numbers;
    }
  }

  bool numbers_ascend() const {
    return std::adjacent_find(numbers.begin(), numbers.end(), std::greater_equal<>()) == numbers.end();
  }

  /// So many columns agree that the rest of a wide table need not be asked.
  bool are_conclusive() const {
    return numbers.empty() ? words_over_numbers >= 4
                           : words_over_numbers == 0 && numbers.ssize() - outliers >= 4 && numbers.ssize() <= 16 &&
                                 !numbers_ascend();
  }

  /// Nothing if it could be either.
  std::optional<bool> is_header(Index rows_below) const {
    const bool none_fits = outliers == numbers.ssize();
    if (words_over_numbers > 0) {
      if (none_fits || unlikely > recurring) return true;
      return recurring > 0 || !std::all_of(numbers.begin(), numbers.end(), is_whole) ? std::optional(false)
                                                                                     : std::nullopt;
    }
    if (numbers.empty()) {
      if (recurring == 0) return strangers > 0 ? std::optional(true) : std::nullopt;
      return unlikely == recurring ? std::nullopt : std::optional(unlikely > recurring);
    }
    // Numbers that name columns ascend, as years and wavelengths do, or count, as pandas' 0, 1, 2 do.
    const bool ascend = numbers_ascend();
    const bool count = numbers.ssize() >= 2 && ascend && std::all_of(numbers.begin(), numbers.end(), is_whole) &&
                       numbers.back() - numbers[0] + 1 == static_cast<double>(numbers.ssize());
    const bool years = numbers[0] >= 1900 && numbers.back() <= 2100;
    if (none_fits && ascend && (count || (unlikely > 0 && (numbers.ssize() >= 2 || years)))) return true;
    if (recurring > 0) return false;
    if (count && years && unlikely > 0) return true;
    if (count && numbers[0] == 0 && among_few == 0 && over_fractions >= 2 && rows_below >= 10) return true;
    const bool doubtful =
        (count && numbers.ssize() >= 3 && rows_below >= 10) || (ascend && unlikely > 0 && rows_below >= 20);
    return doubtful ? std::nullopt : std::optional(false);
  }
};

/// Whether record `top` names the columns; nothing if it could be either.
inline std::optional<bool> looks_like_header(const Sample& sample, Index top) {
  const Record& record = sample.records[top];
  const Index below = sample.records.ssize() - top - 1;
  if (below == 0) {
    return std::all_of(record.cells.begin(), record.cells.end(),
                       [](const std::string& cell) { return cell.empty() || is_word(cell); });
  }
  // A few exact copies are a repeated header. Many are rows.
  const Index copies = std::count_if(sample.records.begin() + top + 1, sample.records.end(),
                                     [&](const Record& other) { return other.cells == record.cells; });
  const auto signs_with = [&](bool skips_copies) {
    HeaderSigns signs;
    for (Index j = 0; j < sample.width && !signs.are_conclusive(); ++j) {
      signs.add(record[j], sample.tally_below(top, j, skips_copies));
    }
    return signs;
  };
  const HeaderSigns signs = signs_with(true);
  const bool copies_are_headers =
      signs.words_over_numbers > 0 || (10 * copies <= below && signs.recurring == 0 && signs.unlikely > 0);
  return (copies == 0 || copies_are_headers ? signs : signs_with(false)).is_header(below);
}

}  // namespace perceptron::detail
