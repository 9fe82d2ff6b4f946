#pragma once

// Which spellings mean the same: two names are one if their keys are equal.

#include "number.hpp"
// The header above says what to do if this one is not installed.
#include <utf8proc.h>

#include <memory>

namespace perceptron {

/// How a Vocabulary compares names.
enum class Matching {
  /// Unicode forms, letter case and a final full stop do not count, and 1, +1 and 1.0 are one. But codes stay apart:
  /// 01 from 1, 1.10 from 1.1, and Aa from AA.
  Loose,
  /// Words by their bytes and numbers by their value, as models of format version 1 were trained.
  ByValue,
  Exact,
};

namespace detail {

/// Appends the text in Unicode's form NFKC, with or without its letter case. Bytes that are not UTF-8 stay as they are.
inline void append_normalised(std::string_view text, bool folds_case, std::string& result) {
  if (std::all_of(text.begin(), text.end(), is_ascii)) {
    const auto first = std::ssize(result);
    result += text;
    if (folds_case) std::transform(result.begin() + first, result.end(), result.begin() + first, lower_case);
    return;
  }
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
                                                      UTF8PROC_IGNORE | (folds_case ? UTF8PROC_CASEFOLD : 0));
  // This is utf8proc_map without its allocation. Encoding works in place, and needs one place to spare.
  thread_local List<utf8proc_int32_t> codes;
  utf8proc_ssize_t length = 64;
  do {
    codes.resize(std::max(codes.ssize(), length + 1));
    length = utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), codes.data(),
                                codes.ssize() - 1, options);
  } while (length >= codes.ssize());
  if (length > 0) length = utf8proc_reencode(codes.data(), length, options);
  result += length > 0 ? std::string_view(reinterpret_cast<const char*>(codes.data()), static_cast<std::size_t>(length))
                       : text;
}

inline std::string normalised(std::string_view text, bool folds_case) {
  std::string result;
  append_normalised(text, folds_case, result);
  return result;
}

/// Integers too long for a double are left as text, so that they stay apart.
inline std::optional<double> exact_number(std::string_view name) {
  const std::optional<double> number = parse_number(name);
  return number && std::abs(*number) < 1e15 ? std::optional(*number == 0 ? 0.0 : *number) : std::nullopt;
}

inline std::string loose_key(std::string_view name) {
  const std::string normal = normalised(name, false);
  std::string_view text = normal;
  for (const std::string_view stop : {".", "。"}) {
    if (text.size() > stop.size() && text.ends_with(stop) && !text.ends_with("..")) text.remove_suffix(stop.size());
  }
  if (const std::optional<double> number = exact_number(text)) {
    take(text, "+");
    const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
    // A leading zero marks a code, and so does a bare E, as in 1E3. Programs write 1e+03 or 1.0E3.
    const bool code = (digits.size() > 1 && digits[0] == '0' && is_digit(digits[1])) ||
                      (digits.find_first_of("eE") != npos && digits.find_first_of(".+-") == npos);
    return is_whole(*number) && !code ? to_text(static_cast<Count>(*number)) : std::string(text);
  }
  // One or two letters are a code, such as a genotype, unless they are one of the short words that answer questions.
  std::string folded = normalised(text, true);
  const auto characters = std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xC0) != 0x80; });
  const bool code = characters <= 2 && !is_one_of(folded, {"no", "ok", "on", "up", "ja", "si", "sí", "да"});
  return code ? std::string(text) : folded;
}

inline std::string key_of(std::string_view name, Matching matching) {
  if (matching == Matching::Loose) return loose_key(name);
  const std::optional<double> number = matching == Matching::ByValue ? exact_number(name) : std::nullopt;
  return number ? to_text(*number) : std::string(name);
}

/// Names of columns are compared in any Unicode form and letter case, and without the # that NumPy puts before them.
inline std::string column_key(std::string_view name) {
  if (name.size() > 1 && take(name, "#")) name = trimmed(name);
  return normalised(name, true);
}

/// What programs write for a cell that has no value. Sodium, Na, is a value.
inline constexpr std::array<std::string_view, 11> missing_marks{"",     "na",  "nan",  "n/a",  "?",  "null",
                                                                "#n/a", "#na", "<na>", "-nan", "\\n"};

inline bool is_missing(std::string_view cell) {
  return cell.empty() || (cell.size() <= 4 && !is_digit(cell.back()) && cell != "Na" && is_one_of(cell, missing_marks));
}

/// Among numbers or dates these mean that the cell is missing as well. Among words they are words.
inline bool is_missing_measure(std::string_view cell) {
  return is_missing(cell) ||
         is_one_of(cell, {"na", "none", "nat", "nil", "n.a.", "missing", "unknown", "-", "--", "–", "—", "."});
}

}  // namespace detail
}  // namespace perceptron
