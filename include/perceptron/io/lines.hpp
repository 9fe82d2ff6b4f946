#pragma once

// Files with one text a line: fastText's, in which a word that starts with __label__ is the label, and plain ones.

#include "blocks.hpp"
#include "table_filler.hpp"

namespace perceptron::detail {

inline constexpr std::string_view label_prefix = "__label__";

inline bool has_a_text_a_line(Format format) { return format == Format::FastText || format == Format::Lines; }

/// Where the first word that is a label starts, or npos.
inline std::size_t find_label(std::string_view line) {
  std::size_t at = line.find(label_prefix);
  while (at != npos && at > 0 && !is_blank(line[at - 1])) at = line.find(label_prefix, at + 1);
  return at;
}

/// The description's fields are the text and then the label.
class LinesParser {
 public:
  explicit LinesParser(const Description& description) : description_(&description) {}

  /// Appends the block's rows. Every line that is to be predicted is one, even if it is blank.
  void parse(const Block& block, Table& table) const {
    TableFiller filler(*description_, table);
    Count number = block.extent.line;
    for (std::string_view rest = block.text; !rest.empty(); ++number) {
      std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(line.size() + 1);
      take(line, byte_order_mark);
      if (line.ends_with('\r')) line.remove_suffix(1);
      if (description_->labelled && trimmed(line).empty()) continue;
      filler.start_row(number);
      for (int labels = 0; !line.empty(); ++labels) {
        const std::size_t at = find_label(line);
        filler.put(0, line.substr(0, at), false);
        if (at == npos) break;
        line.remove_prefix(at + label_prefix.size());
        const std::string_view label = take_while(line, [](char c) { return !is_blank(c); });
        if (!description_->labelled) continue;
        if (labels > 0) filler.stop(-1, "there are several labels; a row must have one");
        filler.put(1, label, true);
      }
      filler.end_row();
    }
    filler.finish();
  }

 private:
  const Description* description_;
};

}  // namespace perceptron::detail
