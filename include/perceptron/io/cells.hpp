#pragma once

// The cells of a delimited table (RFC 4180, and blanks around a cell do not count), and what kind of value each holds.

#include "input.hpp"
#include "table.hpp"

namespace perceptron::detail {

/// Walks the cells of a Block.
class Cells {
 public:
  Cells(const Block& block, char delimiter)
      : at_(block.text.data()), end_(at_ + block.text.size()), line_(block.extent.line), delimiter_(delimiter) {}

  Count line() const { return line_; }
  /// What was wrong with the quotes of the last cell, if anything.
  std::string_view fault() const { return fault_; }
  /// Whether the last cell had a delimiter after it.
  bool more() const { return more_; }

  /// Moves to the next record with anything in it, and returns false at the end.
  EIGEN_ALWAYS_INLINE bool next_record() {
    for (; at_ < end_; ++at_, ++line_) {
      const char* rest = at_;
      while (is_blank(*rest) || *rest == delimiter_ || (*rest == '"' && rest[1] == '"' && rest[2] != '"')) {
        rest += *rest == '"' ? 2 : 1;
      }
      if (*rest != '\n' && *rest != '\x1A') return more_ = true;
      at_ = std::find(rest, end_, '\n');
    }
    return false;
  }

  /// Takes the next cell if it is a plain short number.
  EIGEN_ALWAYS_INLINE bool short_number(double& value) {
    const char* end = parse_short(at_, value);
    if (end == nullptr) return false;
    if (*end == delimiter_ && delimiter_ != ' ') {
      at_ = end + 1;
      return true;
    }
    return finish(end);
  }

  /// The next cell, which is valid until the one after.
  std::string_view text() {
    const char* first = skip_padding(at_);
    if (*first == '"') return quoted(first);
    const char* end = first;
    while (*end != '\n' && *end != delimiter_ && !(delimiter_ == ' ' && is_blank(*end))) ++end;
    finish(end);
    return trimmed({first, end});
  }

 private:
  const char* skip_padding(const char* at) const {
    while (is_blank(*at) && (*at != delimiter_ || delimiter_ == ' ')) ++at;
    return at;
  }

  /// Passes the delimiter or newline after a cell that ends at `end`; false if something else comes first.
  bool finish(const char* end) {
    const char* next = skip_padding(end);
    if (*next == '\n') {
      more_ = false;
      ++line_;
    } else if (delimiter_ == ' ' ? next == end : *next != delimiter_) {
      return false;
    }
    at_ = more_ && delimiter_ == ' ' ? next : next + 1;
    return true;
  }

  std::string_view quoted(const char* open) {
    const std::string_view rest(open, end_);
    const std::size_t after = after_closing_quote(rest, 0);
    unquoted_.clear();
    for (std::size_t at = 1; after != npos && at + 1 < after; at += rest[at] == '"' ? 2U : 1U) {
      if (rest[at] == '\n') ++line_;
      if (rest[at] != '\r' || rest[at + 1] != '\n') unquoted_ += rest[at];
    }
    if (after == npos || !finish(open + after)) {
      fault_ = after == npos ? "this quote is never closed"
                             : "text follows the closing quote; write a quote inside a cell as \"\"";
      at_ = end_;
      more_ = false;
    }
    return trimmed(unquoted_);
  }

  const char* at_;
  const char* end_;
  Count line_;
  char delimiter_;
  bool more_ = false;
  std::string unquoted_;
  std::string_view fault_;
};

inline std::optional<double> cell_number(std::string_view cell, bool decimal_comma) {
  if (!decimal_comma) return parse_number(cell);
  if (cell.find('.') != npos) return std::nullopt;  // it may separate thousands
  std::string pointed(cell);
  std::replace(pointed.begin(), pointed.end(), ',', '.');
  return parse_number(pointed);
}

/// Why a cell that is meant as a number cannot be read as one, and what to do; empty for a word.
inline std::string_view trouble_with_number(std::string_view cell) {
  const std::string_view bare = cell.substr(cell.starts_with('-') || cell.starts_with('+') ? 1 : 0);
  if (same_but_for_case(bare, "inf") || same_but_for_case(bare, "infinity")) {
    return "is infinite: correct it or leave it empty";
  }
  if (std::none_of(cell.begin(), cell.end(), is_digit)) return {};
  if (cell_number(cell, true)) {
    return "has a comma: use --decimal-comma if it marks decimals, and remove it if it separates thousands";
  }
  const std::size_t e = bare.find_first_of("eE");
  if (e != npos && parse_number(bare.substr(0, e)) && parse_number<Count>(bare.substr(e + 1))) {
    return "is out of the range of a double";
  }
  // Digits among signs, separators, brackets and symbols, with no letter. A dash inside makes a range or a date.
  const bool decorated = std::all_of(bare.begin(), bare.end(), [](char c) {
    return is_digit(c) || std::string_view(".,' $%()").find(c) != npos || static_cast<unsigned char>(c) > 127;
  });
  const bool has_script = std::any_of(bare.begin(), bare.end(), [](char c) {  // lead bytes of letters, not of symbols
    return static_cast<unsigned char>(c) >= 0xC3 && static_cast<unsigned char>(c) != 0xE2;
  });
  return decorated && !has_script ? "is a formatted number: save it without separators, currency or percent signs" : "";
}

}  // namespace perceptron::detail
