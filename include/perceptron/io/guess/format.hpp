#pragma once

// Which of the formats a file has.

#include "../svmlight.hpp"
#include "arff.hpp"
#include "lines.hpp"

namespace perceptron::detail {

inline bool is_pair(std::string_view token) {
  const std::string_view name = token.substr(0, token.find(':'));
  return ends_in_number(token) && (is_digits(name) || is_one_of(name, {"qid", "sid", "cost"}));
}

/// Whether any line has nothing but index:value pairs after its first token. A table's row that ends in a date and a
/// time, as "7,2024-01-31 10:30" does, is no such line.
inline bool looks_like_svmlight(std::string_view text) {
  for (std::size_t start = 0; start < text.size(); start = text.find('\n', start) + 1) {
    std::string_view token = token_at(skip_blanks(text.data() + start));
    if (parse_date(token.substr(token.find_last_of(",;|") + 1))) continue;
    const bool has_cells = token.find_first_of(",;|") != npos && std::any_of(token.begin(), token.end(), is_letter);
    int pairs = is_pair(token) ? 1 : 0;
    while (is_pair(token = token_at(skip_blanks(token.data() + token.size())))) ++pairs;
    if (pairs > (has_cells ? 1 : 0) && token.empty()) return true;
  }
  return false;
}

inline Format find_format(Blocks& blocks, const ReadOptions& options) {
  if (options.format) return *options.format;
  const Block head = blocks.preview(1 << 13, 200);
  if (looks_like_arff(head.text.starts_with('%') ? blocks.preview().text : head.text)) return Format::Arff;
  if (looks_like_fasttext(head.text)) return Format::FastText;
  if (options.like && takes_one_text(*options.like)) return format_for_one_text(options, head);
  if (looks_like_svmlight(head.text)) return Format::Svmlight;
  // Rows with only a label look like nothing.
  return options.like && head.text.find_first_of(",;") == npos ? options.like->format : Format::Csv;
}

/// Where labels are not needed, "1:0.5 3:1" could be a row without one, or have the label 1 and the weight 0.5. It is
/// the second if every row starts with a class, and some would otherwise have their indices out of order.
inline void refuse_weighted_labels(Blocks& blocks, const Vocabulary& classes) {
  const Block head = blocks.preview(1 << 13, 200);
  std::string_view suspect;
  for (std::string_view text = head.text; !text.empty(); take_line(text)) {
    const std::string_view first = token_at(skip_blanks(text.data()));
    if (first.empty()) continue;
    const std::string_view second = token_at(skip_blanks(first.data() + first.size()));
    const auto index = [](std::string_view token) { return token.substr(0, token.find(':')); };
    if (!is_pair(first) || classes.find(index(first)) < 0) return;
    if (is_pair(second) && parse_number(index(second)) <= parse_number(index(first))) suspect = first;
  }
  if (!suspect.empty()) refuse_row_weight(blocks.input().name() + ": ", suspect);
}

}  // namespace perceptron::detail
