#pragma once

// A Tally for each column of a file.

#include "../description.hpp"
#include "totals.hpp"

namespace perceptron::detail {

/// So many records at the end of a file may be totals, and notes below them.
inline constexpr Index footer_records = 4;

/// The length of the text without the empty rows at its end.
inline std::size_t length_of_rows(std::string_view text, Dialect dialect) {
  return text.find_last_not_of(joined(" \t\r\n\x1A", std::string(1, dialect.delimiter))) + 1;
}

/// The records on the last few lines of a file that can be read again.
inline List<Record> last_records(const Input& input, Dialect dialect) {
  const Count bytes = std::min<Count>(input.bytes(), 1 << 14);
  Block tail;
  input.seek(input.bytes() - bytes);
  input.read(tail.text, static_cast<std::size_t>(bytes));
  std::replace(tail.text.begin(), tail.text.end(), '\r', '\n');
  List<Record> records;
  for (std::size_t start = 0; records.ssize() < footer_records; tail.text.resize(start)) {
    start = tail.text.rfind('\n', length_of_rows(tail.text, dialect) - 1);
    if (start == npos) break;
    const Block line{tail.text.substr(start) + '\n', {}};
    if (Cells cells(line, dialect); cells.next_record()) records.push_back(Record::read(cells));
  }
  return records;
}

class Tallies {
 public:
  List<Tally> columns;

  /// Of the rows in `head`.
  Tallies(const Block& head, const Layout& layout)
      : columns(layout.names.size(), Tally(1 << 16)), wanted_(columns.size(), 1) {
    add(head, layout);
  }

  /// Counts some columns again, over all the rows.
  void count_all_rows(const Input& input, const Layout& layout, const List<Index>& which) {
    std::fill(wanted_.begin(), wanted_.end(), 0);
    for (const Index j : which) {
      wanted_[j] = 1;
      columns[j] = Tally(std::max<Index>((1 << 18) / which.ssize(), 64));
    }
    footer_.clear();
    Blocks blocks(input);
    blocks.skip_to_line(layout.first_line);
    blocks.respect_quotes(layout.dialect);
    for (Block block; blocks.next(block);) add(block, layout);
  }

  /// Counts the last records too, except for a row of totals and what follows it, which are noted in the layout.
  void finish(Layout& layout, bool may_have_totals) {
    for (auto record = footer_.begin(); record != footer_.end(); ++record) {
      const auto is_no_row = [&](const Record& later) {
        return later.filled() == 1 || is_called_totals(later, columns);
      };
      if (may_have_totals && std::all_of(record + 1, footer_.end(), is_no_row) && is_totals(*record, columns)) {
        layout.totals_line = record->line;
        layout.totals = footer_.end() - record;
        break;
      }
      for (Index j = 0; j < columns.ssize(); ++j) {
        if (wanted_[j] != 0) columns[j].add((*record)[j]);
      }
    }
    footer_.clear();
  }

 private:
  void add(const Block& block, const Layout& layout) {
    const std::string_view rows = std::string_view(block.text).substr(0, length_of_rows(block.text, layout.dialect));
    const Count footer_line =
        block.last ? block.extent.line + count_of('\n', rows) - footer_records : std::numeric_limits<Count>::max();
    for (Cells cells(block, layout.dialect); cells.next_record();) {
      if (cells.skip_record_of(layout.header_to_skip)) continue;
      if (cells.line() > footer_line) footer_.push_back(Record::read(cells));
      for (Index j = 0; cells.more(); ++j) {
        const std::string_view cell = cells.text();
        if (j < columns.ssize() && wanted_[j] != 0) columns[j].add(cell);
      }
    }
  }

  List<char> wanted_;
  List<Record> footer_;
};

}  // namespace perceptron::detail
