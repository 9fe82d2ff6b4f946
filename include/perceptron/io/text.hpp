#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace perceptron::detail {

inline constexpr std::size_t npos = std::string_view::npos;

inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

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

inline char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

inline bool same_but_for_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return lower_case(x) == lower_case(y); });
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

/// As one cell of a CSV.
inline std::string csv_quoted(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  return out + '"';
}

/// A user's text inside a message: short, and harmless to a terminal.
inline std::string shown(std::string_view text) {
  return escaped(text.substr(0, 60)) + (text.size() > 60 ? "..." : "");
}

}  // namespace perceptron::detail
