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

/// Whether the first line is only a name for a model's one text.
inline bool starts_with_name(const Schema& like, const Block& head) {
  const Sample sample(head, ',');
  return sample.records.size() > (head.last ? 1 : 0) && sample.records[0].cells.size() == 1 &&
         is_name_for_text(like, sample.records[0][0]);
}

/// For a model that takes one text, a later file is a table only if it shows it: its rows are of one width, and have
/// a header above them or the model's classes beside them. One or two lines could do so by chance.
inline bool looks_like_table_for(const Schema& like, const Block& head) {
  const std::string name = column_key(like.features()[0].name);
  const auto is_one_word = [](const std::string& cell) { return wording_of(cell) == Wording::Word; };
  for (const char delimiter : {like.delimiter == '\0' ? ',' : like.delimiter, ',', '\t', ';'}) {
    const Sample sample(head, delimiter);
    const Index rows = sample.records.ssize();
    if (sample.width < 2 || 2 * sample.agreeing <= rows) continue;
    List<Index> classes(static_cast<std::size_t>(sample.width));
    for (Index i = 0; i < rows; ++i) {
      const Record& record = sample.records[i];
      // Notes may stand above a header. With no rows below it yet, its cells must be single words.
      const bool may_be_header = i < 4 && sample.spans_table(record) &&
                                 (i + 1 < rows || std::all_of(record.cells.begin(), record.cells.end(), is_one_word));
      for (Index j = 0; j < sample.width; ++j) {
        if (may_be_header && column_key(record[j]) == name) return true;
        classes[j] += like.classes.find(record[j]) >= 0 ? 1 : 0;
      }
    }
    if (sample.agreeing < rows || (rows < 3 && delimiter != '\t')) continue;
    if (2 * *std::max_element(classes.begin(), classes.end()) >= rows || stands_over_texts(like, sample, 0))
      return true;
  }
  return false;
}

/// Under a lone name, the lines are taken as they are, unless some are in CSV's quotes.
inline Format format_for_one_text(const ReadOptions& options, const Block& head) {
  if (options.labelled || options.delimiter) return Format::Csv;
  const Sample sample(head, ',');
  const bool one_name =
      !sample.records.empty() && sample.records[0].cells.size() == 1 && head.text.find('\t') > head.text.find('\n');
  if (options.header.value_or(starts_with_name(*options.like, head))) {
    const bool has_quotes =
        sample.width == 1 && sample.agreeing == sample.records.ssize() && head.text.find("\n\"") != npos;
    return one_name && !has_quotes && !looks_like_table_for(*options.like, head) ? Format::Lines : Format::Csv;
  }
  return looks_like_table_for(*options.like, head) ? Format::Csv : Format::Lines;
}

inline Schema schema_of_texts() {
  Schema schema{.header = true, .columns = {{"text", Role::FreeText}, {"label", Role::Label}}};
  schema.number_columns();
  return schema;
}

inline Description describe_lines(Blocks& blocks, Format format, const ReadOptions& options) {
  const std::string& source = blocks.input().name();
  Description description{.layout = {.format = format},
                          .schema = options.like.value_or(schema_of_texts()),
                          .labelled = options.labelled,
                          .is_later_file = options.like.has_value()};
  if (!takes_one_text(description.schema)) {
    fail(source, " is read as one text a line, but the model does not take one column of free text");
  }
  if (format == Format::Lines && options.labelled) fail(source, " is read as plain lines, which have no labels");
  const auto has_name = [&] {
    return !options.format && starts_with_name(description.schema, blocks.preview(1 << 13, 2));
  };
  if (format == Format::Lines && (options.header ? *options.header : has_name()))
    blocks.skip_to_line(blocks.line() + 1);
  description.fields = {description.schema.features()[0], {"label", Role::Label}};
  find_copied(description, {description.fields[0].name}, options, source);
  return description;
}

}  // namespace perceptron::detail
