#pragma once

// Numbers to and from text: exact, and the same in every locale.

#include <charconv>
#include <optional>
#include <sstream>
#include <string>

#include "../core/arithmetic.hpp"

namespace perceptron::detail {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Reads the commonest numbers from text that is sure to end in a non-digit, and returns where it stopped, or null to
/// leave the text to `parse_number`. Digits up to 2^53 and a power of ten up to 22 are both exact in a double, so one
/// multiplication or division rounds correctly (Clinger, 1990).
EIGEN_ALWAYS_INLINE const char* parse_short(const char* text, double& value) {
  static constexpr std::array<double, 23> powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                                 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  static constexpr std::array<double, 2> signs{1, -1};
  const std::size_t negative = *text == '-' ? 1 : 0;
  const char* at = text + negative;
  std::uint64_t digits = 0;
  const auto take_digits = [&] {
    const char* first = at;
    for (; is_digit(*at); ++at) digits = digits * 10 + static_cast<std::uint64_t>(*at - '0');
    return at - first;
  };
  std::ptrdiff_t count = take_digits();
  std::ptrdiff_t exponent = 0;
  if (*at == '.') {
    ++at;
    exponent = -take_digits();
    count -= exponent;
  }
  if (count == 0 || count > 19 || digits > (std::uint64_t{1} << 53U)) return nullptr;
  const double whole = static_cast<double>(static_cast<std::int64_t>(digits)) * signs[negative];
  if (*at == 'e' || *at == 'E') {
    const bool down = at[1] == '-';
    at += down || at[1] == '+' ? 2 : 1;
    digits = 0;
    count = take_digits();
    if (count == 0 || count > 3) return nullptr;
    exponent += static_cast<std::ptrdiff_t>(digits) * (down ? -1 : 1);
    if (exponent < -22 || exponent > 22) return nullptr;
  }
  const double power = powers[static_cast<std::size_t>(std::abs(exponent))];
  value = exponent < 0 ? whole / power : whole * power;
  return at;
}

/// The whole of `text` as a finite number, or nothing.
template <class Number = double>
std::optional<Number> parse_number(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  Number value{};
#ifndef __cpp_lib_to_chars  // libc++ before 20
  if constexpr (Real<Number>) {
    std::istringstream in{std::string(text)};
    in.imbue(std::locale::classic());
    in >> value;  // a subnormal number sets failbit, but is read
    const bool read = in.eof() && (!in.fail() || (value != 0 && std::abs(value) < 1));
    return read && text.find_first_not_of("0123456789+-.eE") == std::string_view::npos ? std::optional(value)
                                                                                       : std::nullopt;
  } else
#endif
  {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    if constexpr (Real<Number>) {
      if (!is_finite(value)) return std::nullopt;
    }
    return value;
  }
}

/// Text that reads back as the same bits.
template <class Number>
std::string to_text(Number value) {
  if constexpr (std::same_as<Number, long double>) {  // libc++'s to_chars would narrow it
    std::ostringstream out;
    out.imbue(std::locale::classic());
    out.precision(std::numeric_limits<Number>::max_digits10);
    out << value;
    return out.str();
  } else {
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
  }
}

/// For people to read: `digits` significant ones.
inline std::string to_text(double value, int digits) {
  std::array<char, 40> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), value + 0.0, std::chars_format::general, digits).ptr};
}

}  // namespace perceptron::detail
