#pragma once

// Numbers as people and spreadsheets format them: 1,234.5 and 1.234,5 and $12 and 3.2 kg.

#include "spelling.hpp"

namespace perceptron::detail {

/// A formatted number. Which mark is the decimal one is the column's matter, so it is read both ways.
struct Quantity {
  struct Reading {
    double value;
    bool grouped;  ///< the other mark separates thousands
  };
  std::optional<Reading> with_point;
  std::optional<Reading> with_comma;
  std::string unit;  ///< what stands before or after the digits
};

/// Digits with this decimal mark. The other mark, spaces or apostrophes may divide the whole part into threes.
inline std::optional<Quantity::Reading> read_digits(std::string_view text, char decimal_mark, bool negative) {
  std::string plain(take_while(text, is_digit));
  const char separator = text.empty() ? decimal_mark : text[0];
  const bool has_groups = separator != decimal_mark && lower_case(separator) != 'e';
  if (has_groups && (plain.empty() || plain.size() > 3 || plain[0] == '0')) return std::nullopt;
  while (has_groups && take(text, {&separator, 1})) {
    const std::string_view group = take_while(text, is_digit);
    if (group.size() != 3) return std::nullopt;
    plain += group;
  }
  plain += text;
  double value = 0;
  const char* const last = plain.data() + plain.size();
  if (parse_leading_number(plain.data(), last, value, decimal_mark) != last) return std::nullopt;
  return Quantity::Reading{negative ? -value : value, has_groups && (separator == '.' || separator == ',')};
}

inline std::string_view take_currency(std::string_view& text) {
  utf8proc_int32_t character = 0;
  const auto bytes =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &character);
  const bool found = bytes > 0 && utf8proc_category(character) == UTF8PROC_CATEGORY_SC;
  const std::string_view sign = text.substr(0, found ? static_cast<std::size_t>(bytes) : 0);
  text = trimmed(text.substr(sign.size()));
  return sign;
}

/// Nothing, or a short word or sign, such as kg, %, °C or m/s2.
inline bool is_unit(std::string_view text) {
  const auto belongs = [](char c) { return is_letter(c) || !is_ascii(c) || c == '%' || c == '$' || c == '/'; };
  const std::string_view word = take_while(text, belongs);
  return word.size() <= 12 && !word.starts_with('/') &&
         (text.empty() || (!word.empty() && (text == "2" || text == "3")));
}

inline std::optional<Quantity> parse_quantity(std::string_view cell) {
  if (cell.size() > 64) return std::nullopt;
  // Full-width digits start with the byte EF. Other text is left alone, since NFKC would turn 10² into 102.
  std::string plain = cell.find('\xEF') == npos ? std::string(cell) : normalised(cell, false);
  if (std::none_of(plain.begin(), plain.end(), is_digit)) return std::nullopt;
  for (const auto& [typeset, typed] : {std::pair{"\u2212", "-"}, {"\u00A0", " "}, {"\u202F", " "}, {"\u2019", "'"}}) {
    for (std::size_t at = 0; (at = plain.find(typeset, at)) != npos;) plain.replace(at, std::strlen(typeset), typed);
  }
  std::string_view text = plain;
  // Accounts put a negative amount in brackets, but (1) is more likely a footnote.
  bool negative = text.starts_with('(') && text.ends_with(')') && !is_digits(text.substr(1, text.size() - 2));
  if (negative) text = text.substr(1, text.size() - 2);
  const auto take_sign = [&] { negative = negative || (!take(text, "+") && take(text, "-")); };
  take_sign();
  const std::string_view currency = take_currency(text);
  if (!currency.empty()) take_sign();

  std::size_t length = std::min(text.find_first_not_of("0123456789.,' "), text.size());
  if (length + 1 < text.size() && lower_case(text[length]) == 'e') {
    const std::size_t first = length + (text[length + 1] == '-' || text[length + 1] == '+' ? 2 : 1);
    const std::size_t end = std::min(text.find_first_not_of("0123456789", first), text.size());
    if (end > first) length = end;
  }
  const std::string_view digits = trimmed(text.substr(0, length));
  const std::string_view unit = trimmed(text.substr(length));
  if (!is_unit(unit)) return std::nullopt;
  Quantity quantity{read_digits(digits, '.', negative), read_digits(digits, ',', negative), joined(currency, unit)};
  return quantity.with_point || quantity.with_comma ? std::optional(std::move(quantity)) : std::nullopt;
}

}  // namespace perceptron::detail
