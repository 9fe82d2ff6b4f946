#pragma once

// One cell as a number or a date, by its column's Notation, and the reason when it is neither.

#include <variant>

#include "date.hpp"
#include "quantity.hpp"
#include "schema.hpp"

namespace perceptron {

/// A cell that a program gives: a number, or text as a file would have it. NaN, "" and std::nullopt are missing.
template <class Storage>
class BasicValue {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a row is written as {"Dream", 39.1}.
  BasicValue(std::nullopt_t /*missing*/) {}
  template <class Number>
  requires std::is_arithmetic_v<Number> BasicValue(Number number) : content_(static_cast<double>(number)) {}
  template <std::convertible_to<std::string_view> Text>
  BasicValue(const Text& text) : content_(Storage(detail::trimmed(text))) {}
  template <class OtherStorage>
  BasicValue(const BasicValue<OtherStorage>& other) {
    const auto* text = std::get_if<0>(&other.content_);
    text != nullptr ? void(content_ = Storage(*text)) : void(content_ = std::get<double>(other.content_));
  }
  // NOLINTEND(google-explicit-constructor)

  bool is_text() const { return content_.index() == 0; }

  /// Nothing unless it was given as a finite number.
  std::optional<double> number() const {
    const double* number = std::get_if<double>(&content_);
    return number != nullptr && detail::is_finite(*number) ? std::optional(*number) : std::nullopt;
  }

  /// A number is written into `spare`.
  std::string_view text(std::string& spare) const {
    const double* number = std::get_if<double>(&content_);
    if (number == nullptr) return std::get<Storage>(content_);
    const bool is_integer = detail::is_finite(*number) && detail::is_whole(*number) && std::abs(*number) < 1e18;
    return spare = is_integer ? to_text(static_cast<Count>(*number)) : to_text(*number);
  }
  std::string text() const {
    std::string spare;
    return std::string(text(spare));
  }

 private:
  template <class OtherStorage>
  friend class BasicValue;

  std::variant<Storage, double> content_;
};

/// The first owns its text, and the second borrows it.
using Value = BasicValue<std::string>;
using ValueView = BasicValue<std::string_view>;

/// One row: values in braces, or a container of Values, strings or numbers.
template <class T>
concept ValueList = !std::convertible_to<T, std::string_view> && requires(const T& row) {
  { *row.begin() } -> std::convertible_to<ValueView>;
  requires std::is_reference_v<decltype(*row.begin())> || std::is_arithmetic_v<decltype(*row.begin())>;
  row.end();
};

namespace detail {

/// Sets `number`, to NaN if the cell is missing, or returns false.
inline bool read_cell(std::string_view cell, const Column& column, double& number) {
  number = no_number;
  if (column.empty || is_missing_measure(cell)) return true;
  const Notation& notation = column.notation;
  const std::optional<Quantity> quantity = parse_quantity(cell);
  const auto reading = !quantity ? std::nullopt : notation.decimal_comma ? quantity->with_comma : quantity->with_point;
  if (!reading) {  // A quantity is short, but a plain number may have any number of digits.
    if (!notation.decimal_comma) number = parse_number(cell).value_or(no_number);
    return is_finite(number);
  }
  number = reading->value;
  const bool ambiguous = reading->grouped && !notation.grouped && quantity->with_point && quantity->with_comma;
  // A unit may be left off, except that among percentages 0.5 could be 0.5% or 50%.
  const bool may_be_bare = notation.unit != "%" || number == 0;
  return !ambiguous && (quantity->unit == notation.unit || (quantity->unit.empty() && may_be_bare));
}

/// Sets `date`, to nothing if the cell is missing, or returns false.
inline bool read_cell(std::string_view cell, const Column& column, std::optional<DateTime>& date) {
  const WrittenDate written = parse_date(cell);
  const DateOrder order = column.notation.date_order;
  if (!written) {
    const std::optional<Quantity> number = parse_quantity(cell);
    const auto reading = !number || !number->unit.empty() ? std::nullopt
                         : number->with_point             ? number->with_point
                                                          : number->with_comma;
    date = reading ? date_from_number(reading->value) : std::nullopt;
    return date || is_missing_measure(cell);
  }
  if (order == DateOrder::Unknown) {
    date = written.day_first ? written.day_first : written.month_first;
    return !written.month_first || date == written.month_first;
  }
  date = order == DateOrder::DayFirst ? written.day_first : written.month_first;
  return date.has_value();
}

/// Why `read_cell` returned false. `where` starts the message.
inline Problem misfit(std::string_view where, std::string_view cell, const Column& column) {
  const Notation& notation = column.notation;
  const auto problem = [&](Remedy remedy, const auto&... why) {
    return Problem{joined(where, shown(cell), " in ", shown(column.name), " ", why...), remedy, 0, column.name};
  };
  if (column.role == Role::Date) {
    if (!parse_date(cell)) return problem(Remedy::TextOrIgnore, "is not a date: correct it, or leave it empty");
    if (notation.date_order == DateOrder::Unknown) {
      return problem(Remedy::DateOrder, "is a date whose day and month cannot be told apart");
    }
    return problem(Remedy::TextOrIgnore, "does not have the ",
                   notation.date_order == DateOrder::DayFirst ? "day" : "month",
                   " first, as the column's other dates do: write them all alike");
  }
  if (const std::optional<Quantity> quantity = parse_quantity(cell)) {
    if (quantity->unit != notation.unit && (!quantity->unit.empty() || notation.unit == "%")) {
      return problem(Remedy::TextOrIgnore,
                     notation.unit.empty() ? "has a unit or a sign that the column's numbers lack: remove it"
                                           : "is not in the column's unit, " + shown(notation.unit) + ": convert it");
    }
    if (quantity->with_point && quantity->with_comma) {
      return problem(Remedy::DecimalMark, "has a mark that could stand before decimals or between thousands");
    }
    return problem(Remedy::TextOrIgnore, "does not have a decimal ", notation.decimal_comma ? "comma" : "point",
                   ", as the column's other numbers do: write them all alike");
  }
  const std::string_view bare = cell.substr(cell.starts_with('-') || cell.starts_with('+') ? 1 : 0);
  const std::size_t e = bare.find_first_of("eE");
  const bool out_of_range = e != npos && parse_number(bare.substr(0, e)) && parse_number<Count>(bare.substr(e + 1));
  return problem(Remedy::TextOrIgnore,
                 is_one_of(bare, {"inf", "infinity", "∞"}) ? "is infinite"
                 : out_of_range                            ? "is out of the range of a double"
                                                           : "is a word among numbers",
                 ": correct it, or leave it empty if it is missing");
}

/// A program's value for a column of numbers or dates. It may be a plain number however the training file wrote them.
template <class Cell>
requires std::same_as<Cell, double> || std::same_as<Cell, std::optional<DateTime>> Cell
read_value(const ValueView& value, const Column& column) {
  if constexpr (std::same_as<Cell, double>) {
    if (const std::optional<double> number = value.number(); number && !column.empty) return *number;
  }
  std::string spare;
  const std::string_view text = value.text(spare);
  if constexpr (std::same_as<Cell, double>) {
    const bool plain = !column.empty && !column.notation.decimal_comma && column.notation.unit.empty();
    if (const std::optional<double> number = plain ? parse_number(text) : std::nullopt) return *number;
  }
  Cell cell{};
  if (!read_cell(text, column, cell) && !(column.role == Role::Number && read_cell(text, Column{}, cell))) {
    fail_with(misfit("", text, column));
  }
  return cell;
}

}  // namespace detail
}  // namespace perceptron
