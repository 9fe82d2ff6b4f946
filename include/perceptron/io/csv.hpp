#pragma once

#include "layout.hpp"

namespace perceptron::detail {

/// The value of a cell in a numeric column: NaN if it is missing, nothing if it is no number.
inline std::optional<double> numeric_cell(std::string_view cell, bool decimal_comma) {
  if (const std::optional<double> number = cell_number(cell, decimal_comma)) return number;
  return is_missing(cell) ? std::optional(std::numeric_limits<double>::quiet_NaN()) : std::nullopt;
}

class CsvParser {
 public:
  /// Finds the layout from the start of the file, and passes over any header.
  CsvParser(Blocks& blocks, const ReadOptions& options) : decimal_comma_(options.decimal_comma) {
    const char delimiter = options.delimiter ? *options.delimiter : Sample::find_delimiter(blocks.preview());
    if (is_digit(delimiter) || std::string_view("\"\n\r.-+eE\0", 9).find(delimiter) != npos) {
      fail("that character cannot be a delimiter");
    }
    blocks.respect_quotes(delimiter);
    const Sample sample(blocks.preview(), delimiter, 1 << 15);
    if (sample.records.empty()) fail(blocks.input().name(), " has no rows");
    layout_ = LayoutFinder(sample, options, blocks.input().name()).find();
    if (layout_.header) blocks.skip_lines(sample.records[0].next_line - blocks.line());
    first_line_ = blocks.line();
    if (layout_.header) names_ = sample.records[0].cells;
  }

  Schema schema() const {
    Schema schema{.format = Format::Csv, .header = layout_.header, .columns = layout_.columns};
    schema.width = schema.features().count();
    return schema;
  }

  /// Appends the block's rows.
  void parse(const Block& block, Table& table) const {
    const Index columns = layout_.columns.count();
    Cells cells(block, layout_.delimiter);
    while (cells.next_record()) {
      const Count line = cells.line();
      table.dense.values.set_count(table.dense.values.count() + table.dimension());
      double* row = table.dense.values.data() + table.dense.height++ * table.dimension();
      table.lines.push_back(line);
      Index j = 0;
      for (; j < columns && cells.more(); ++j) {
        if (layout_.columns[j].role == Role::Number && !decimal_comma_ && cells.short_number(row[layout_.slots[j]])) {
          continue;
        }
        parse_cell(cells, j, line, row, table);
      }
      if (j < columns) {
        fail_at(table.source, line, j + 1, "the row ends after ", j, " of ", columns,
                " cells: complete it or delete it");
      }
      for (; cells.more(); ++j) {
        if (const std::string_view extra = cells.text(); !extra.empty() || !cells.fault().empty()) {
          fail_at(table.source, line, j + 1, "the row has more than ", columns,
                  " cells: put quotes around a cell that holds the delimiter");
        }
      }
    }
  }

 private:
  void parse_cell(Cells& cells, Index j, Count line, double* row, Table& table) const {
    const std::string_view cell = cells.text();
    if (!cells.fault().empty()) fail_at(table.source, line, j + 1, cells.fault());
    const Column& column = layout_.columns[j];
    const Index slot = layout_.slots[j];
    if (column.role == Role::Label) {
      add_label(table, cell, line, j + 1);
    } else if (column.role == Role::Text) {
      row[slot] = is_missing(cell) ? std::numeric_limits<double>::quiet_NaN() : table.words[slot].add(cell);
    } else if (column.role == Role::Number) {
      const std::optional<double> value = numeric_cell(cell, decimal_comma_);
      if (!value) {
        fail_at(table.source, line, j + 1, shown(cell), " in ", shown(column.name), " ",
                why_not_a_number(cell, j, line));
      }
      row[slot] = *value;
    }
  }

  std::string why_not_a_number(std::string_view cell, Index j, Count line) const {
    if (decimal_comma_ && cell.find('.') != npos) return "has a point, though --decimal-comma was given";
    if (const std::string_view trouble = trouble_with_number(cell); !trouble.empty()) return std::string(trouble);
    if (j < names_.count() && names_[j] == cell) return "repeats the header: delete this line";
    return std::string(line == first_line_ && layout_.header
                           ? "is not a number. If this line holds units or a second header, delete it; else"
                           : "is a word among numbers:") +
           " correct it, leave it empty if it is missing, or give the column to --text or --ignore";
  }

  Layout layout_;
  List<std::string> names_;
  Count first_line_ = 1;
  bool decimal_comma_;
};

}  // namespace perceptron::detail
