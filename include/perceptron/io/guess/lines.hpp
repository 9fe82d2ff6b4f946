#pragma once

// Whether a file has one text a line.

#include "../lines.hpp"
#include "layout.hpp"

namespace perceptron::detail {

/// Whether the first line with anything in it has a label. In a table, the label would run into a delimiter.
inline bool looks_like_fasttext(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  std::string_view line = text.substr(0, text.find('\n'));
  const std::size_t at = find_label(line);
  if (at == npos) return false;
  line.remove_prefix(at);
  return take_while(line, [](char c) { return !is_blank(c); }).find_first_of(",;|\"") == npos;
}

inline bool takes_one_text(const Schema& schema) {
  return schema.width == 1 && schema.features()[0].role == Role::FreeText;
}

/// For a model that takes one text, a later file is a table only if it shows it: its rows are of one width, and have
/// the text's name above them or the model's classes beside them.
inline bool looks_like_table_for(const Schema& like, const Block& head) {
  const std::string name = column_key(like.features()[0].name);
  for (const char delimiter : {like.delimiter == '\0' ? ',' : like.delimiter, ',', '\t', ';'}) {
    const Sample sample(head, delimiter);
    const Index rows = sample.records.ssize();
    if (2 * sample.agreeing <= rows) continue;
    List<Index> classes(static_cast<std::size_t>(sample.width));
    for (Index i = 0; i < rows; ++i) {
      const Record& record = sample.records[i];
      // Notes may stand above a header, but a lone word further down is a text.
      const bool may_be_header = sample.width > 1 ? i < 4 && sample.spans_table(record) : i == 0 && rows > 1;
      for (Index j = 0; j < sample.width; ++j) {
        if (may_be_header && column_key(record[j]) == name) return true;
        classes[j] += like.classes.find(record[j]) >= 0 ? 1 : 0;
      }
    }
    const Index labelled = sample.width > 1 ? *std::max_element(classes.begin(), classes.end()) : 0;
    if (labelled > 0 && 2 * labelled >= rows && sample.agreeing == rows) return true;
  }
  return false;
}

inline Schema schema_of_texts() {
  Schema schema{.header = true, .columns = {{"text", Role::FreeText}, {"label", Role::Label}}};
  schema.number_columns();
  return schema;
}

inline Description describe_lines(Format format, const ReadOptions& options, std::string_view source) {
  Description description{.layout = {.format = format},
                          .schema = options.like.value_or(schema_of_texts()),
                          .labelled = options.labelled,
                          .is_later_file = options.like.has_value()};
  if (!takes_one_text(description.schema)) {
    fail(source, " is read as one text a line, but the model does not take one column of free text");
  }
  if (format == Format::Lines && options.labelled) fail(source, " is read as plain lines, which have no labels");
  description.fields = {description.schema.features()[0], {"label", Role::Label}};
  return description;
}

}  // namespace perceptron::detail
