#pragma once

// The first records of a table, and the delimiter that splits them best.

#include <map>

#include "../cells.hpp"
#include "tally.hpp"

namespace perceptron::detail {

struct Record {
  Count line = 0;
  Count next_line = 0;
  List<std::string> cells{};

  /// The record at which `source` stands.
  static Record read(Cells& source) {
    Record record{source.line()};
    while (source.more()) record.cells.emplace_back(source.text());
    record.next_line = source.line();
    return record;
  }

  std::string_view operator[](Index j) const { return j < cells.ssize() ? std::string_view(cells[j]) : ""; }
  Index filled() const { return cells.ssize() - std::count(cells.begin(), cells.end(), ""); }
  Index first_filled() const {
    return std::find_if(cells.begin(), cells.end(), [](const std::string& cell) { return !cell.empty(); }) -
           cells.begin();
  }
  bool is_comment() const { return cells[0].find_first_of("#%|") == 0 || cells[0].starts_with("//"); }
};

struct Sample {
  List<Record> records;  ///< that have something in them
  char delimiter;
  Index width = 0;     ///< the commonest number of cells
  Index agreeing = 0;  ///< the records that have so many

  Sample(const Block& block, char separator) : delimiter(separator) {
    std::map<Index, Index> widths;
    Index best_votes = 0;
    Cells cells(block, {delimiter}, EmptyLines::Delimited);
    for (Index room = 1 << 11; (room > 0 || records.ssize() < 24) && records.ssize() < 256 && cells.next_record();) {
      Record record = Record::read(cells);
      const Index count = record.cells.ssize();
      room -= count;
      if (width == 0) width = count;
      if (cells.is_empty()) continue;
      // A lone cell or a comment is more likely a note than a row, so it has less of a say. A tie goes to the earlier.
      const Index votes = widths[count] += count == 1 || record.is_comment() ? 1 : 4;
      if (votes > best_votes) std::tie(best_votes, width) = std::pair(votes, count);
      records.push_back(std::move(record));
    }
    for (Record& record : records) {
      while (record.cells.ssize() > width && record.cells.back().empty()) record.cells.pop_back();
      agreeing += record.cells.ssize() == width ? 1 : 0;
    }
  }

  /// Whether no record from `first` on has anything in this column.
  bool is_blank(Index column, Index first = 0) const {
    return std::all_of(records.begin() + first, records.end(),
                       [&](const Record& record) { return record[column].empty(); });
  }

  /// Whether the record has a cell for each column, not counting any that a delimiter at the end of every row adds.
  bool spans_table(const Record& record) const {
    bool spans = record.cells.ssize() <= width;
    for (Index j = record.cells.ssize(); spans && j < width; ++j) spans = is_blank(j);
    return spans;
  }

  /// The cells of a column below record `top`, which may be a header and so may have copies further down.
  Tally tally_below(Index top, Index column, bool skips_copies = false) const {
    Tally tally;
    for (Index i = top + 1; i < records.ssize(); ++i) {
      if (!skips_copies || records[i].cells != records[top].cells) tally.add(records[i][column]);
    }
    return tally;
  }
};

/// The delimiter that gives the most rows of one width. In a tie the earlier stands, unless the later turns words into
/// numbers, as blanks do for "1.5 2.5<tab>yes". Blanks are common inside cells, so they can win only in that way.
inline char find_delimiter(const Block& head) {
  struct Score {
    double share = 0;
    Index numbers = 0;
    Index words = 0;
  };
  constexpr std::string_view candidates = "\t;,| ";
  const auto occurs = [&](char candidate) { return head.text.find(candidate) != npos; };
  if (occurs(',') && std::count_if(candidates.begin(), candidates.end(), occurs) == 1) return ',';
  char best = ',';
  Score top;
  for (const char candidate : candidates) {
    if (!occurs(candidate)) continue;
    const Sample sample(head, candidate);
    if (sample.width < 2) continue;
    Score score{static_cast<double>(sample.agreeing + 1) / static_cast<double>(sample.records.ssize() + 1)};
    for (const Record& record : sample.records) {
      for (const std::string& cell : record.cells) {
        const bool is_number = parse_number(cell) || (cell.find(',') != npos && kind_of_cell(cell) == CellKind::Number);
        if (!is_missing(cell)) ++(is_number ? score.numbers : score.words);
      }
    }
    const bool reads_better = score.numbers > top.numbers && score.words < top.words;
    const bool splits_better = score.share > top.share && score.numbers >= top.numbers && candidate != ' ';
    if (top.share == 0 || splits_better || (score.share >= top.share && reads_better)) {
      std::tie(best, top) = std::pair(candidate, score);
    }
  }
  return best;
}

}  // namespace perceptron::detail
