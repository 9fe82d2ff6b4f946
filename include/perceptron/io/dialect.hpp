#pragma once

// Where quoted cells, and so records, end. The cutting of blocks and the walk over cells both follow this.

#include "text.hpp"

namespace perceptron::detail {

struct Dialect {
  char delimiter = '\0';  ///< a space stands for any blanks; 0 means that there are no cells or quotes
  bool arff = false;      ///< % starts a comment, either kind of quote counts, and a backslash escapes
};

inline bool can_delimit(char c) { return c != '\0' && !is_digit(c) && std::string_view("\"\n\r.-+eE").find(c) == npos; }

/// The position after the quote that closes the one at `open`; npos if `text` ends first; or `open` itself if that
/// quote is ordinary text. Two quotes in a row stand for one.
///
/// Most programs write tab-separated files with no quoting, so a cell there may begin with a quote. It is taken as
/// quoted only if the closing quote ends the cell, and the two do not enclose both a tab and a line break.
inline std::size_t after_closing_quote(std::string_view text, std::size_t open, Dialect dialect) {
  if (dialect.arff) {
    for (std::size_t at = open + 1; at < text.size() && text[at] != '\n'; at += text[at] == '\\' ? 2U : 1U) {
      if (text[at] == text[open]) return at + 1;
    }
    return npos;
  }
  std::size_t close = text.find('"', open + 1);
  while (close != npos && text.substr(close + 1).starts_with('"')) close = text.find('"', close + 2);
  if (dialect.delimiter != '\t') return close == npos ? npos : close + 1;
  const std::string_view inside = text.substr(open, close - open);
  if (inside.find('\n') != npos && inside.find('\t') != npos) return open;
  const std::size_t next = close == npos ? npos : text.find_first_not_of(" \r", close + 1);
  if (next == npos) return npos;
  return text[next] == '\t' || text[next] == '\n' ? close + 1 : open;
}

/// The length of the whole records at the start of `text`. A quote counts only at the start of a cell.
inline std::size_t end_of_records(std::string_view text, Dialect dialect) {
  const char delimiter = dialect.delimiter;
  std::size_t end = 0;
  for (std::size_t from = 0; from != npos;) {
    const std::size_t quote = delimiter == '\0' || dialect.arff ? npos : text.find('"', from);
    const std::size_t newline = text.substr(from, quote - from).rfind('\n');
    if (newline != npos) end = from + newline + 1;
    if (quote == npos) break;
    std::size_t start = quote;
    while (start > 0 && is_blank(text[start - 1]) && text[start - 1] != delimiter) --start;
    const bool opens = start == end || text[start - 1] == delimiter || (delimiter == ' ' && start < quote) ||
                       text.substr(end, start - end) == byte_order_mark;
    from = opens ? std::max(after_closing_quote(text, quote, dialect), quote + 1) : quote + 1;
  }
  return end;
}

}  // namespace perceptron::detail
