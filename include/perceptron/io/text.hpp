#pragma once

// Writing numbers and users' text. Plots use this too, so it needs no other library.

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <limits>
#include <sstream>
#include <string>
#include <string_view>

namespace perceptron {

/// Text that reads back as the same bits, in any locale.
template <class Number>
requires std::is_arithmetic_v<Number> std::string to_text(Number value) {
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

/// In double quotes, with quotes, backslashes and control characters as three octal digits: valid in C++ as well.
inline std::string escaped(std::string_view text, bool ascii_only = false) {
  std::string out = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 32 || byte == 127 || c == '"' || c == '\\' || (ascii_only && (byte > 127 || c == '?'))) {
      out += '\\';
      for (const unsigned shift : {6U, 3U, 0U}) out += static_cast<char>('0' + ((byte >> shift) & 7U));
    } else {
      out += c;
    }
  }
  return out + '"';
}

/// A user's text inside a message: short, and harmless to a terminal.
inline std::string shown(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 60);
  while (length > 56 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;  // not inside a character
  return escaped(text.substr(0, length)) + (length < text.size() ? "..." : "");
}

namespace detail {

inline constexpr std::size_t npos = std::string_view::npos;
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

using Words = std::initializer_list<std::string_view>;

inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
inline bool is_letter(char c) { return lower_case(c) >= 'a' && lower_case(c) <= 'z'; }
inline bool is_ascii(char c) { return static_cast<unsigned char>(c) < 128; }
inline bool is_digits(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), is_digit);
}

/// Without spaces, tabs, carriage returns or no-break spaces at either end.
inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break = "\xC2\xA0";
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(no_break))) {
    text.remove_prefix(is_blank(text.front()) ? 1 : 2);
  }
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : 2);
  }
  return text;
}

inline bool same_but_for_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return lower_case(x) == lower_case(y); });
}

/// Whether `text` is one of `words`, whatever the case of its ASCII letters.
template <class WordList = Words>
bool is_one_of(std::string_view text, const WordList& words) {
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) { return same_but_for_case(text, word); });
}

/// Removes `prefix` from `text` if it is there, and says whether it was.
inline bool take(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

/// Removes and returns the characters at the start of `text` that are wanted.
template <std::predicate<char> Wanted>
std::string_view take_while(std::string_view& text, const Wanted& wanted) {
  std::size_t length = 0;
  while (length < text.size() && wanted(text[length])) ++length;
  const std::string_view taken(text.data(), length);
  text.remove_prefix(length);
  return taken;
}

/// Text and integers, one after another.
template <class... Parts>
std::string joined(const Parts&... parts) {
  std::string text;
  const auto add = [&]<class Part>(const Part& part) {
    if constexpr (std::integral<Part>) {
      text += to_text(part);
    } else {
      text += part;
    }
  };
  (add(parts), ...);
  return text;
}

/// The first few names, for a message.
template <class Names>
std::string shown_list(const Names& names, std::size_t most = 12) {
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) text += (i == 0 ? "" : ", ") + shown(names.data()[i]);
  return names.size() > most ? joined(text, " and ", names.size() - most, " more") : text;
}

}  // namespace detail
}  // namespace perceptron
