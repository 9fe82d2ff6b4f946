#pragma once

// What the cells of one column look like, in memory that does not grow with the rows.

#include <bit>

#include "../tokens.hpp"
#include "../value.hpp"

namespace perceptron::detail {

enum class CellKind : char { Missing, Number, WithUnit, Date, Word };

inline CellKind kind_of_cell(std::string_view cell) {
  if (parse_number(cell)) return CellKind::Number;
  if (is_missing_measure(cell)) return CellKind::Missing;
  if (parse_date(cell)) return CellKind::Date;
  const std::optional<Quantity> quantity = parse_quantity(cell);
  return !quantity ? CellKind::Word : quantity->unit.empty() ? CellKind::Number : CellKind::WithUnit;
}

inline bool is_word(std::string_view cell) { return kind_of_cell(cell) == CellKind::Word; }

enum class Wording { Word, Phrase, Prose };

/// A name has a few words that each start with a capital. Prose has small words as well, or more, or only capitals.
inline Wording wording_of(std::string_view cell) {
  int words = 0;
  int small_words = 0;
  int unspaced = 0;
  const bool shouts = !cell.empty() && is_letter(cell[0]) &&
                      std::none_of(cell.begin(), cell.end(), [](char c) { return c >= 'a' && c <= 'z'; });
  for (Character before{Character::Space}; !cell.empty(); cell.remove_prefix(before.bytes)) {
    const Character next = first_character(cell);
    words += before.kind == Character::Space && next.kind != Character::Space ? 1 : 0;
    small_words += before.kind == Character::Space && next.kind == Character::Letter ? 1 : 0;
    unspaced += next.kind == Character::Unspaced ? 1 : 0;
    if ((words >= 3 && (small_words > 0 || shouts)) || words >= 5 || unspaced >= 5) return Wording::Prose;
    before = next;
  }
  return words + unspaced > 1 + std::min(unspaced, 1) ? Wording::Phrase : Wording::Word;
}

class Tally {
 public:
  /// The cells of one kind. Only the first `capacity` values of a column are remembered, so in a long column `distinct`
  /// and `repeats` describe those.
  struct Counts {
    Count cells = 0;
    Count distinct = 0;
    Count repeats = 0;
    Counts operator+(const Counts& other) const {
      return {cells + other.cells, distinct + other.distinct, repeats + other.repeats};
    }
  };
  /// Cells that can be read in the first way only, in the second only, or in both with different results.
  struct Votes {
    Count first = 0;
    Count second = 0;
    Count either = 0;
  };

  explicit Tally(Index capacity = 4096) : capacity_(capacity) {}

  Count cells = 0;
  Count blanks = 0;  ///< with no text at all
  Count none = 0;    ///< such as "None", which is missing only among numbers
  Counts numbers, with_unit, dates, words;
  Count phrases = 0;  ///< cells of several words
  Count prose = 0;    ///< those of them that are like sentences

  // Of the numbers, with a unit or without:
  double lowest = std::numeric_limits<double>::max();
  double highest = std::numeric_limits<double>::lowest();
  double sum = 0;
  Count fractions = 0;                          ///< distinct values that are not whole
  Count exponents = 0;                          ///< cells such as 1.5e-03
  bool has_codes = false;                       ///< such as 01 beside 1
  Votes point_or_comma;                         ///< as the decimal mark
  std::array<bool, 2> has_groups{};             ///< thousands, if the decimal mark is a point; if it is a comma
  List<std::pair<std::string, Count>> units{};  ///< the first few, with their cells

  Votes day_or_month;  ///< as the first part of a date

  Counts filled() const { return numbers + with_unit + dates + words; }
  bool is_blank() const { return blanks == cells; }

  bool contains(std::string_view cell) const {
    const std::optional<double> number = parse_number(cell);
    return seen_.find(number ? key_of(*number) : key_of(cell)) >= 0;
  }

  void add(double number, std::size_t digits = 0) {
    ++cells;
    const auto [id, is_new] = note(key_of(number), numbers);
    note_value(number, is_new);
    if (id < 0 || digits == 0) return;
    const auto length = static_cast<unsigned char>(digits);
    has_codes |= values_[id].digits != 0 && values_[id].digits != length;
    values_[id].digits = length;
  }

  void add(std::string_view cell) {
    if (const std::optional<double> number = parse_number(cell)) {
      if (const std::size_t point = cell.find('.'); point != npos) {
        // The point is the decimal mark for certain, unless the cell is like 1.234.
        const bool may_group = cell.size() == point + 4 && std::abs(*number) >= 1 && std::abs(*number) < 1000;
        vote(point_or_comma, true, may_group);
        has_groups[1] |= may_group;
        exponents += cell.size() > 4 && lower_case(cell[cell.size() - 4]) == 'e' ? 1 : 0;
      }
      return add(*number, is_digits(cell) ? cell.size() : 0);
    }
    ++cells;
    blanks += cell.empty() ? 1 : 0;
    if (is_missing(cell)) return;
    const int id = seen_.find(key_of(cell));
    const CellKind kind = id >= 0 && values_[id].is_word ? CellKind::Word : kind_of_cell(cell);
    if (kind == CellKind::Missing) {
      ++none;
      Counts unused;
      note(key_of(cell), unused);
    } else if (kind == CellKind::Word) {
      if (const int word = note(key_of(cell), words).first; word >= 0) values_[word].is_word = true;
      const Wording wording = wording_of(cell);
      phrases += wording >= Wording::Phrase ? 1 : 0;
      prose += wording == Wording::Prose ? 1 : 0;
    } else if (kind == CellKind::Date) {
      note(key_of(cell), dates);
      const WrittenDate date = parse_date(cell);
      if (date.day_first != date.month_first) {
        vote(day_or_month, date.day_first.has_value(), date.month_first.has_value());
      }
    } else if (const std::optional<Quantity> quantity = parse_quantity(cell)) {
      const bool is_new = note(key_of(cell), kind == CellKind::Number ? numbers : with_unit).second;
      note_value((quantity->with_comma && !quantity->with_point ? quantity->with_comma : quantity->with_point)->value,
                 is_new);
      note_marks(*quantity);
      if (kind == CellKind::WithUnit) note_unit(quantity->unit);
    }
  }

 private:
  /// So many show a measurement, of which nothing more need be remembered.
  static constexpr Count most_fractions = 32;

  struct Seen {
    bool is_word = false;
    unsigned char digits = 0;
  };

  static std::uint64_t key_of(double number) { return std::bit_cast<std::uint64_t>(number + 0.0); }
  static std::uint64_t key_of(std::string_view text) { return std::hash<std::string_view>{}(text); }
  static void vote(Votes& votes, bool first, bool second) {
    ++(first && second ? votes.either : first ? votes.first : votes.second);
  }

  /// Counts a cell. Returns its value's number, or -1 if there is no room for it, and whether that is new.
  std::pair<int, bool> note(std::uint64_t key, Counts& counts) {
    ++counts.cells;
    const int id = seen_.size() < capacity_ && fractions < most_fractions ? seen_.add(key) : seen_.find(key);
    const bool is_new = id == values_.ssize();
    if (is_new) values_.emplace_back();
    if (id >= 0) ++(is_new ? counts.distinct : counts.repeats);
    return {id, is_new};
  }

  void note_value(double number, bool is_new) {
    lowest = std::min(lowest, number);
    highest = std::max(highest, number);
    sum += number;
    fractions += is_new && !is_whole(number) ? 1 : 0;
  }

  void note_marks(const Quantity& quantity) {
    const auto& [point, comma, unit] = quantity;
    if (!point || !comma || point->value != comma->value) vote(point_or_comma, point.has_value(), comma.has_value());
    has_groups[0] |= point && point->grouped;
    has_groups[1] |= comma && comma->grouped;
  }

  void note_unit(const std::string& unit) {
    const auto found = std::find_if(units.begin(), units.end(), [&](const auto& entry) { return entry.first == unit; });
    if (found != units.end()) {
      ++found->second;
    } else if (units.size() < 4) {
      units.emplace_back(unit, 1);
    }
  }

  Index capacity_;
  Numbering<std::uint64_t> seen_;
  List<Seen> values_;
};

}  // namespace perceptron::detail
