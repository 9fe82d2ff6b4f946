#pragma once

// The header of Weka's ARFF format, which declares the names and kinds of the columns.

#include "../cells.hpp"
#include "../description.hpp"

namespace perceptron::detail {

/// Removes and returns the first line of a Block's text, without blanks at either end.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = take_while(text, [](char c) { return c != '\n'; });
  take(text, "\n");
  return trimmed(line);
}

inline bool take_keyword(std::string_view& line, std::string_view keyword) {
  const bool found = same_but_for_case(line.substr(0, keyword.size()), keyword);
  if (found) line = trimmed(line.substr(keyword.size()));
  return found;
}

inline bool looks_like_arff(std::string_view text) {
  while (!text.empty()) {
    std::string_view line = take_line(text);
    if (!line.empty() && line[0] != '%') return take_keyword(line, "@relation");
  }
  return false;
}

/// What follows "@attribute": a name, perhaps in quotes, and a type.
inline void add_attribute(std::string_view line, Layout& layout, std::string_view where) {
  std::string name;
  if (line.starts_with('\'') || line.starts_with('"')) {
    const std::size_t after = after_closing_quote(line, 0, layout.dialect);
    if (after == npos) fail(where, "the quote around the name is never closed");
    name = Cells({joined(line.substr(0, after), "\n"), {}}, layout.dialect).text();
    line.remove_prefix(after);
  } else {
    name = take_while(line, [](char c) { return !is_blank(c) && c != '{'; });
  }
  line = trimmed(line);
  const std::string_view type = line.starts_with('{') ? "string" : take_while(line, is_letter);
  const bool is_number = is_one_of(type, {"numeric", "real", "integer"});
  if (!is_number && !is_one_of(type, {"string", "date"})) {
    fail(where, shown(name), " has the type ", shown(type), ", but only numeric, nominal, string and date are read");
  }
  layout.names.push_back(std::move(name));
  Column& column = layout.declared.emplace_back(Column{"", is_number                         ? Role::Number
                                                           : same_but_for_case(type, "date") ? Role::Date
                                                                                             : Role::Category});
  if (const std::size_t first = line.find_first_of("ydM");
      column.role == Role::Date && first != npos && line[first] != 'y') {
    column.notation.date_order = line[first] == 'd' ? DateOrder::DayFirst : DateOrder::MonthFirst;
  }
}

inline Layout read_arff_header(Blocks& blocks) {
  const std::string& source = blocks.input().name();
  Layout layout{.format = Format::Arff, .dialect = {',', true}, .header = true, .first_line = 0};
  while (layout.first_line == 0) {
    if (blocks.at_end()) fail(source, " has no line @data");
    const Block block = blocks.preview();
    Count number = block.extent.line;
    for (std::string_view text = block.text; !text.empty() && layout.first_line == 0; ++number) {
      std::string_view line = take_line(text);
      if (take_keyword(line, "@attribute")) {
        add_attribute(line, layout, place(source, number));
      } else if (take_keyword(line, "@data")) {
        layout.first_line = number + 1;
      } else if (!line.empty() && line[0] != '%' && !take_keyword(line, "@relation")) {
        fail(place(source, number), "expected @attribute or @data, but found ", shown(line));
      }
    }
    blocks.skip_to_line(number);
  }
  if (layout.names.empty()) fail(source, " declares no @attribute");
  const Block head = blocks.preview(1 << 13, 8);
  for (std::string_view text = head.text; !text.empty();) {
    const std::string_view row = take_line(text);
    if (row.empty() || row[0] == '%') continue;
    if (row[0] == '{') fail(source, " is sparse ARFF, which is not read: save it as dense ARFF or in svmlight format");
    if (row.find(',') == npos && layout.names.size() > 1) layout.dialect.delimiter = ' ';
    break;
  }
  blocks.respect_quotes(layout.dialect);
  return layout;
}

}  // namespace perceptron::detail
