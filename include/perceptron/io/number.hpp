#pragma once

// Plain numbers from text: exact, and the same in every locale.

#if !__has_include(<fast_float/fast_float.h>) || !__has_include(<utf8proc.h>)
#error "io.hpp and classifier.hpp need fast_float and utf8proc: install both, and link the target perceptron::io"
#endif

#include <fast_float/fast_float.h>

#include <optional>

#include "../core/arithmetic.hpp"
#include "text.hpp"

namespace perceptron {
namespace detail {

/// What a table holds where a number is missing.
inline constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

inline bool is_whole(double value) { return value == std::floor(value); }

template <Real Number>
inline constexpr std::array<Number, 2> signs{1, -1};

/// Reads a finite number from the start of some text, and returns where it ends, or null if there is none. The sign,
/// which no processor can predict, is taken without a branch. Loops over many numbers are marked `flatten`, because a
/// call to fast_float costs as much as reading a short number.
template <Real Number>
const char* parse_leading_number(const char* first, const char* last, Number& value, char decimal_mark = '.') {
  const std::size_t negative = first != last && *first == '-' ? 1 : 0;
  first += negative;
  if (first == last || !(is_digit(*first) || *first == decimal_mark)) return nullptr;  // such as nan
  Number magnitude = 0;
  const auto [end, error] = fast_float::from_chars_advanced(
      first, last, magnitude, fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
  value = magnitude * signs<Number>[negative];
  return error == std::errc{} && is_finite(magnitude) ? end : nullptr;
}

/// The same as a call, for a loop that seldom needs it.
[[gnu::noinline]] inline const char* parse_rare_number(const char* first, const char* last, double& value, char mark) {
  return parse_leading_number(first, last, value, mark);
}

/// What most numbers of a table look like. Each has a loop of its own, since most of reading a table is spent there.
enum class NumberForm { Whole, Decimal, DecimalComma, Exponent };

/// parse_leading_number for text that ends in a newline, and is quickest if the number has this form.
template <NumberForm Form>
const char* parse_usual_number(const char* first, const char* last, double& value) {
  constexpr char mark = Form == NumberForm::DecimalComma ? ',' : '.';
  if constexpr (Form == NumberForm::Exponent) return parse_leading_number(first, last, value);
  const std::size_t negative = *first == '-' ? 1 : 0;
  const char* end = first + negative;
  double magnitude = 0;
  if constexpr (Form == NumberForm::Whole) {
    std::uint32_t whole = 0;
    for (; is_digit(*end); ++end) whole = whole * 10 + static_cast<std::uint32_t>(*end - '0');
    magnitude = whole;
  } else if (is_digit(*end)) {
    end = fast_float::from_chars_advanced(end, last, magnitude,
                                          fast_float::parse_options(fast_float::chars_format::fixed, mark))
              .ptr;
  }
  // So short a number cannot have overflowed.
  constexpr std::ptrdiff_t most_digits = Form == NumberForm::Whole ? 9 : 99;
  if (end == first + negative || end - first > most_digits || *end == mark || (*end | ' ') == 'e') [[unlikely]] {
    return Form == NumberForm::Whole ? parse_leading_number(first, last, value)
                                     : parse_rare_number(first, last, value, mark);
  }
  value = magnitude * signs<double>[negative];
  return end;
}

}  // namespace detail

/// The whole of `text` as a finite number, or nothing.
template <class Number = double>
requires std::is_arithmetic_v<Number> std::optional<Number> parse_number(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  if (text.empty()) return std::nullopt;
  const char* const last = text.data() + text.size();
  Number value{};
  bool whole_text = false;
  if constexpr (std::integral<Number>) {
    const auto [end, error] = std::from_chars(text.data(), last, value);
    whole_text = error == std::errc{} && end == last;
  } else if constexpr (std::same_as<Number, long double>) {  // fast_float has none; only model files hold them
    std::istringstream in{std::string(text)};
    in.imbue(std::locale::classic());
    in >> value;  // A subnormal number sets failbit, but is read.
    whole_text = in.eof() && (!in.fail() || (value != 0 && std::abs(value) < 1)) && detail::is_finite(value);
  } else {
    whole_text = detail::parse_leading_number(text.data(), last, value) == last;
  }
  return whole_text ? std::optional(value) : std::nullopt;
}

}  // namespace perceptron
