#pragma once

// From the Tally of a column to its kind and its Notation.

#include "tally.hpp"

namespace perceptron::detail {

/// Below this many rows, numbers that count or differ may do so by chance.
inline constexpr Count rows_to_tell_an_id = 20;

/// So few values, and each so often, that they can be categories or classes.
inline bool are_few(const Tally::Counts& counts) {
  return counts.distinct <= 20 && counts.cells >= 2 * counts.distinct;
}

/// Whether the cells with a unit are measurements, as 3.2kg and $12 are. 11th and 4G are categories, and 12C is a seat.
inline bool has_measurements(const Tally& tally) {
  if (tally.with_unit.cells >= 2 && tally.fractions > 0 && !are_few(tally.with_unit + tally.numbers)) return true;
  if (tally.with_unit.cells == 0 || tally.units.size() > 3) return false;
  const std::string& unit = tally.units[0].first;
  if (tally.units.size() == 1 && std::none_of(unit.begin(), unit.end(), is_letter)) {
    std::string_view sign = unit;
    if (unit == "%" || !take_currency(sign).empty()) return 10 * tally.with_unit.cells >= tally.numbers.cells;
  }
  if (tally.with_unit.cells < tally.numbers.cells) return false;
  if (tally.fractions > 0) return true;
  const bool lower_case_unit = std::any_of(unit.begin(), unit.end(), [](char c) { return c >= 'a' && c <= 'z'; });
  const bool ordinal = is_one_of(unit, {"st", "nd", "rd", "th"});
  return !are_few(tally.with_unit) && !ordinal &&
         (tally.units.size() == 1 || (lower_case_unit && tally.with_unit.distinct > 20));
}

/// Number, Category or Date. A stray word does not change the kind: the parser then refuses it, with its line.
inline Role kind_of(const Tally& tally) {
  const Count others = tally.filled().cells - tally.dates.cells;
  if (tally.dates.cells > 0 && (9 * others <= tally.dates.cells || (others == 1 && tally.dates.cells > 1))) {
    return Role::Date;
  }
  const bool measured = has_measurements(tally);
  const Tally::Counts numbers = measured ? tally.numbers + tally.with_unit : tally.numbers;
  const Tally::Counts words = tally.words + tally.dates + (measured ? Tally::Counts{} : tally.with_unit);
  if (numbers.cells == 0) return words.cells + tally.none > 0 ? Role::Category : Role::Number;
  if (words.cells == 0 || (tally.fractions > 12 && words.cells <= numbers.cells)) return Role::Number;
  // Words are the column's own if they recur beside a few numbers, as in 2, 4, more; if they are many and various, as
  // in ticket numbers; or if they are nearly all that there is.
  const bool recur = words.cells >= 2 && (words.repeats >= words.distinct || 10 * words.cells >= numbers.cells);
  const bool various =
      words.distinct > numbers.cells - numbers.repeats || (words.distinct >= 10 && 20 * words.cells >= numbers.cells);
  return (are_few(numbers) && recur) || various || words.cells > 10 * numbers.cells ? Role::Category : Role::Number;
}

/// The name in lower case, and a space between its words: PassengerId and passenger_id are "passenger id".
inline std::string words_of(std::string_view name) {
  std::string words;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char c = name[at];
    const bool inside = is_letter(c) || is_digit(c) || !is_ascii(c);
    const bool hump =
        at > 0 && c != lower_case(c) && is_letter(name[at - 1]) && name[at - 1] == lower_case(name[at - 1]);
    if ((!inside || hump) && !words.empty() && words.back() != ' ') words += ' ';
    if (inside) words += lower_case(c);
  }
  return std::string(trimmed(words));
}

/// Whether the first or the last word of a name is one of these.
inline bool has_outer_word(std::string_view name, Words wanted) {
  const std::string words = words_of(name);
  return is_one_of(words.substr(0, words.find(' ')), wanted) || is_one_of(words.substr(words.rfind(' ') + 1), wanted);
}

inline bool is_name_of_id(std::string_view name) {
  if (name == "#" || has_outer_word(name, {"id", "uuid", "guid", "unnamed"})) return true;
  std::string letters = words_of(name);
  std::erase(letters, ' ');
  for (const std::string_view thing :
       {"", "row", "record", "serial", "sample", "case", "user", "customer", "client", "member", "patient", "employee",
        "student", "account", "order", "invoice", "item", "product"}) {
    if (letters.starts_with(thing) &&
        is_one_of(letters.substr(thing.size()), {"id", "no", "nr", "num", "number", "key", "index", "idx"})) {
      return true;
    }
  }
  return letters == "row";
}

/// Real lists of names or customers have a few duplicates.
inline bool are_all_different(const Tally::Counts& counts) { return 50 * counts.repeats <= counts.distinct; }

inline bool is_prose(const Tally& tally) { return tally.prose > 0 && 3 * tally.prose >= tally.filled().cells; }

/// So many different sentences are no list of categories.
inline constexpr Count many_sentences = 200;

/// Whether a column of words is better learnt from by its words than by its values. A few dozen long descriptions, each
/// used often, are categories. If there is no other column, shorter phrases will do, since new ones must get an answer.
inline bool is_free_text(const Tally& tally, bool is_alone) {
  const Tally::Counts filled = tally.filled();
  if (is_alone && !are_few(filled) && tally.phrases > 0 && 3 * tally.phrases >= filled.cells) return true;
  const bool various = filled.distinct >= many_sentences || (filled.distinct >= 4 && filled.distinct > filled.repeats);
  return is_prose(tally) && (various || (is_alone && filled.distinct > 1));
}

/// Whole numbers, all different, that span little more than `rows`: they count the rows, in whatever order.
inline bool counts_rows(const Tally& tally, double rows) {
  return tally.numbers.repeats == 0 && tally.highest - tally.lowest < 1.1 * rows;
}

inline bool may_be_numeric_id(const Tally& tally) {
  return tally.numbers.cells >= rows_to_tell_an_id && tally.with_unit.cells == 0 && tally.fractions == 0 &&
         are_all_different(tally.numbers);
}

/// Whether these are spread evenly enough to be the first of `rows` numbers that count the rows in a shuffled order.
inline bool may_count_rows(const Tally& tally, double rows) {
  const double span = tally.highest - tally.lowest;
  const double mean = tally.sum / static_cast<double>(tally.numbers.cells);
  return may_be_numeric_id(tally) && counts_rows(tally, 1.3 * rows) && 2 * span > rows &&
         std::abs(mean - tally.lowest - span / 2) < span / 8;
}

/// An id says nothing about a new row, but in a sorted file it gives the class away.
inline bool is_id(const Column& column, const Tally& tally) {
  if (column.role == Role::Number) {
    return may_be_numeric_id(tally) &&
           (is_name_of_id(column.name) || counts_rows(tally, static_cast<double>(tally.numbers.cells)));
  }
  const Tally::Counts filled = tally.filled();
  const bool enough = filled.cells >= rows_to_tell_an_id || (filled.cells >= 4 && filled.cells == tally.cells);
  return column.role == Role::Category && enough && are_all_different(filled);
}

/// A spreadsheet that loses a date's format leaves a count of days. Only the column's name tells that from a number.
inline bool holds_dates_as_numbers(std::string_view name, const Tally& tally) {
  return tally.numbers.cells > 0 && tally.numbers.cells == tally.filled().cells && tally.highest < 1e5 &&
         date_from_number(tally.lowest) && date_from_number(tally.highest) && !words_of(name).ends_with("to date") &&
         has_outer_word(name, {"date", "datetime", "timestamp", "when", "datum", "fecha"});
}

/// Settles each column's Notation: by the options, or else by its own cells, or else by the file's other columns if
/// they agree. A later file keeps the training file's. Where it plainly has another, only the cells that have a single
/// reading are accepted, so that no row's answer depends on another row.
inline void settle_notations(List<Column>& fields, const List<Tally>& tallies, const ReadOptions& options) {
  const auto majority = [](const Tally::Votes& votes) {
    return votes.second > votes.first ? std::optional(true) : votes.first > 0 ? std::optional(false) : std::nullopt;
  };
  const auto agreed = [&](Role role, Tally::Votes Tally::*votes) {
    std::array<bool, 2> found{};
    for (Index j = 0; j < fields.ssize(); ++j) {
      if (const auto own = majority(tallies[j].*votes); own && fields[j].role == role) found[*own ? 1 : 0] = true;
    }
    return found[0] == found[1] ? std::nullopt : std::optional(found[1]);
  };
  const std::optional<bool> file_has_commas = agreed(Role::Number, &Tally::point_or_comma);
  const std::optional<bool> file_has_month_first = agreed(Role::Date, &Tally::day_or_month);
  for (Index j = 0; j < fields.ssize(); ++j) {
    Notation& notation = fields[j].notation;
    if (fields[j].role == Role::Number) {
      const bool given = options.decimal_comma || options.decimal_point;
      std::optional<bool> comma = given ? options.decimal_comma : majority(tallies[j].point_or_comma);
      if (!comma) comma = file_has_commas;
      if (!comma) continue;
      const bool differs = options.like && !given && *comma != notation.decimal_comma;
      if (differs && notation.grouped && tallies[j].point_or_comma.either > 0) continue;
      notation.decimal_comma = *comma;
      notation.grouped = given || (options.like ? !differs : tallies[j].has_groups[*comma ? 1 : 0]);
    } else if (fields[j].role == Role::Date) {
      std::optional<bool> month_first = majority(tallies[j].day_or_month);
      if (!month_first) month_first = file_has_month_first;
      if (month_first) {
        const DateOrder found = *month_first ? DateOrder::MonthFirst : DateOrder::DayFirst;
        const bool differs = notation.date_order != DateOrder::Unknown && notation.date_order != found;
        notation.date_order = differs ? DateOrder::Unknown : found;
      }
      if (options.date_order != DateOrder::Unknown) notation.date_order = options.date_order;
    }
  }
}

inline NumberForm usual_number_form(const List<Column>& fields, const List<Tally>& tallies) {
  Count cells = 0;
  Count commas = 0;
  Count points = 0;
  Count exponents = 0;
  for (Index j = 0; j < fields.ssize(); ++j) {
    if (fields[j].role != Role::Number) continue;
    const Tally& tally = tallies[j];
    cells += tally.numbers.cells;
    commas += fields[j].notation.decimal_comma ? tally.numbers.cells : 0;
    points += tally.point_or_comma.first + tally.point_or_comma.either;
    exponents += tally.exponents;
  }
  if (2 * commas > cells) return NumberForm::DecimalComma;
  return 4 * exponents > cells ? NumberForm::Exponent : 4 * points > cells ? NumberForm::Decimal : NumberForm::Whole;
}

/// Whether more rows might settle what the sample left open.
inline bool is_ambiguous(const Column& field, const Tally& tally) {
  const Notation& notation = field.notation;
  if (field.role == Role::Date) return notation.date_order == DateOrder::Unknown && tally.day_or_month.either > 0;
  return field.role == Role::Number && !notation.grouped && tally.has_groups[notation.decimal_comma ? 1 : 0];
}

}  // namespace perceptron::detail
