#pragma once

// The cells of a delimited table: RFC 4180, and blanks around a cell do not count.

#include "blocks.hpp"
#include "number.hpp"

namespace perceptron::detail {

/// Which lines with nothing in their cells are records. Every row that is to be predicted needs its answer.
enum class EmptyLines {
  None,
  Delimited,  ///< those with a delimiter or quotes
  All,        ///< blank lines too, as in a table of one column, unless they end the file
};

/// Walks the cells of a Block.
class Cells {
 public:
  Cells(const Block& block, Dialect dialect, EmptyLines kept = EmptyLines::None)
      : at_(block.text.data()),
        end_(at_ + block.text.size()),
        end_of_text_(block.last ? at_ + (block.text.find_last_not_of(" \t\r\n\x1A") + 1) : end_),
        line_(block.extent.line),
        dialect_(dialect),
        kept_(kept) {}

  Count line() const { return line_; }
  /// Whether the last cell had a delimiter after it.
  bool more() const { return more_; }
  bool was_quoted() const { return was_quoted_; }
  /// What was wrong with the quotes of the last cell, if anything.
  std::string_view fault() const { return fault_; }
  /// Whether the record has nothing in any cell.
  bool is_empty() const { return is_empty_; }

  /// Moves to the next record, and returns false at the end.
  [[gnu::always_inline]] bool next_record() {
    for (; at_ < end_; ++at_, ++line_) {
      if (*at_ == byte_order_mark[0] && rest().starts_with(byte_order_mark)) at_ += byte_order_mark.size();
      const char* first = at_;
      bool delimited = false;
      while (is_blank(*first) || *first == dialect_.delimiter ||
             (*first == '"' && first[1] == '"' && first[2] != '"')) {
        delimited |= *first == '"' || (*first == dialect_.delimiter && *first != ' ');
        first += *first == '"' ? 2 : 1;
      }
      is_empty_ = *first == '\n';
      const bool wanted =
          is_empty_ ? (delimited && kept_ != EmptyLines::None) || (kept_ == EmptyLines::All && at_ < end_of_text_)
                    : *first != '\x1A' && !(dialect_.arff && *first == '%');
      if (wanted) return more_ = true;
      at_ = std::find(first, end_, '\n');
    }
    return false;
  }

  /// Passes over the record if its cells are these, in any letter case.
  [[gnu::always_inline]] bool skip_record_of(const List<std::string>& names) {
    if (names.empty()) return false;
    const char first = *at_ == '"' || *at_ == ' ' ? at_[1] : *at_;
    const bool may_be = names[0].empty() ? !is_digit(first) : lower_case(first) == lower_case(names[0][0]);
    return may_be && skip_if_same(names);
  }

  /// Takes up to `most` cells for as long as they are plain numbers, and returns how many were.
  template <NumberForm Form>
  [[gnu::flatten, gnu::noinline]] Index take_numbers(double* values, Index most) {
    const char* const last = end_;
    const char single_delimiter = dialect_.delimiter == ' ' ? '\0' : dialect_.delimiter;
    const char* at = at_;
    Index count = 0;
    while (count < most) {
      const char* end = parse_usual_number<Form>(*at == ' ' ? at + 1 : at, last, values[count]);
      if (end == nullptr) break;
      if (*end == single_delimiter && *end != '\0') {
        at = end + 1;
      } else if (finish(end)) {
        at = at_;
        if (!more_) most = 0;
      } else {
        break;
      }
      ++count;
    }
    at_ = at;
    return count;
  }

  /// The next cell, which is valid until the one after.
  std::string_view text() {
    const char* first = skip_padding(at_);
    was_quoted_ = *first == '"' || (dialect_.arff && *first == '\'');
    if (was_quoted_) {
      const std::size_t after = after_closing_quote({first, end_}, 0, dialect_);
      was_quoted_ = after != 0 && (after != npos || dialect_.delimiter != '\t');
      if (was_quoted_) return quoted(first, after);
    }
    const char delimiter = dialect_.delimiter;
    const char* end = first;
    const char comment = dialect_.arff ? '%' : '\n';
    while (*end != '\n' && *end != comment && *end != delimiter && !(delimiter == ' ' && is_blank(*end))) ++end;
    finish(end);
    return trimmed({first, end});
  }

 private:
  std::string_view rest() const { return {at_, end_}; }

  const char* skip_padding(const char* at) const {
    while (is_blank(*at) && (*at != dialect_.delimiter || dialect_.delimiter == ' ')) ++at;
    return at;
  }

  /// Passes the delimiter or newline after a cell that ends at `end`; false if something else comes first.
  bool finish(const char* end) {
    const char* next = skip_padding(end);
    if (dialect_.arff && *next == '%') next = std::find(next, end_, '\n');
    if (*next == '\n') {
      more_ = false;
      ++line_;
    } else if (dialect_.delimiter == ' ' ? next == end : *next != dialect_.delimiter) {
      return false;
    }
    at_ = more_ && dialect_.delimiter == ' ' ? next : next + 1;
    return true;
  }

  bool skip_if_same(const List<std::string>& names) {
    Cells ahead = *this;
    for (Index j = 0; j < names.ssize() || ahead.more(); ++j) {
      const std::string_view name = j < names.ssize() ? std::string_view(names[j]) : "";
      if (!same_but_for_case(ahead.more() ? ahead.text() : "", name)) return false;
    }
    *this = ahead;
    return true;
  }

  std::string_view quoted(const char* open, std::size_t after) {
    std::string_view inside = after == npos ? "" : std::string_view(open + 1, after - 2);
    const char escape = dialect_.arff ? '\\' : '"';
    if (inside.find(escape) != npos || inside.find('\n') != npos) {
      unquoted_.clear();
      for (std::size_t at = 0; at < inside.size(); ++at) {
        if (inside[at] == escape) ++at;
        if (inside[at] == '\n') ++line_;
        if (!inside.substr(at).starts_with("\r\n")) unquoted_ += inside[at];
      }
      inside = unquoted_;
    }
    if (after == npos || !finish(open + after)) {
      fault_ = after == npos ? "this quote is never closed"
                             : "text follows the closing quote; write a quote inside a cell as \"\"";
      at_ = end_;
      more_ = false;
    }
    return trimmed(inside);
  }

  const char* at_;
  const char* end_;
  const char* end_of_text_;
  Count line_;
  Dialect dialect_;
  EmptyLines kept_;
  bool more_ = false;
  bool is_empty_ = false;
  bool was_quoted_ = false;
  std::string unquoted_;
  std::string_view fault_;
};

}  // namespace perceptron::detail
