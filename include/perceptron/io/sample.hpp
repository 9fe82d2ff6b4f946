#pragma once

// The first records of a table, and what they show: the delimiter, the width, the kind of each column, a header.

#include <map>
#include <set>
#include <utility>

#include "cells.hpp"

namespace perceptron::detail {

struct Record {
  Count line;
  Count next_line;
  List<std::string> cells;
};

/// The cells of one column below the first record, by kind.
struct Tally {
  Index numbers = 0;
  Index words = 0;
  /// A few numbers among many words are words too. Any more, and it is the words that are wrong.
  bool numeric() const { return numbers * 10 >= words; }
};

inline bool is_numeral(std::string_view cell) { return parse_number(cell) || !trouble_with_number(cell).empty(); }
inline bool is_word(std::string_view cell) { return !is_missing(cell) && !is_numeral(cell); }

class Sample {
 public:
  List<Record> records;
  char delimiter;
  Index width = 0;  ///< the commonest number of cells

  Sample(const Block& block, char separator, Index most_cells) : delimiter(separator) {
    std::map<Index, Index> widths;
    Cells cells(block, delimiter);
    while ((most_cells > 0 || records.count() < 8) && cells.next_record()) {
      Record& record = records.emplace_back(Record{cells.line(), 0, {}});
      while (cells.more()) record.cells.emplace_back(cells.text());
      record.next_line = cells.line();
      most_cells -= record.cells.count();
      // A tie goes to the earlier width, but never to a lone cell, which is more likely a title.
      if (const Index count = ++widths[record.cells.count()]; count > agreeing_ || (count == agreeing_ && width == 1)) {
        agreeing_ = count;
        width = record.cells.count();
      }
    }
  }

  /// The delimiter that gives the most rows of one width. In a tie the earlier stands, unless the later turns words
  /// into numbers, as blanks do for "1.5 2.5<tab>yes".
  static char find_delimiter(const Block& block) {
    Block head{block.text.substr(0, block.text.find('\n', 1 << 14)), block.extent};
    head.text += '\n';
    char best = ',';
    double best_share = 0;
    Tally best_tally;
    for (const char candidate : {'\t', ';', ',', '|', ' '}) {
      if (head.text.find(candidate) == npos) continue;
      const Sample sample(head, candidate, 1 << 14);
      if (sample.width < 2) continue;
      Tally tally;
      for (const Record& record : sample.records) {
        for (const std::string& cell : record.cells) {
          const bool number = parse_number(cell) || cell_number(cell, true);
          tally.numbers += number ? 1 : 0;
          tally.words += number || is_missing(cell) ? 0 : 1;
        }
      }
      const double share = static_cast<double>(sample.agreeing_) / static_cast<double>(sample.records.count());
      const bool reads_better = tally.numbers > best_tally.numbers && tally.words < best_tally.words;
      const bool reads_worse = tally.numbers < best_tally.numbers;
      if (best_share == 0 || (share > best_share && !reads_worse) || (share == best_share && reads_better)) {
        best = candidate;
        best_share = share;
        best_tally = tally;
      }
    }
    return best;
  }

  std::string_view cell(Index record, Index column) const {
    return column < records[record].cells.count() ? std::string_view(records[record].cells[column]) : "";
  }

  /// Without the columns that a delimiter at the end of every line adds.
  Index filled_width() const {
    Index filled = 1;
    for (Index i = 0; i < records.count(); ++i) {
      for (Index j = filled; j < width; ++j) filled = cell(i, j).empty() ? filled : j + 1;
    }
    return filled;
  }

  /// Counts from `first` until the kind is clear.
  Tally tally(Index column, Index first) const {
    Tally tally;
    for (Index i = first; i < records.count() && tally.numbers + tally.words < 200; ++i) {
      if (!is_missing(cell(i, column))) ++(is_numeral(cell(i, column)) ? tally.numbers : tally.words);
    }
    return tally;
  }

  /// Whether the first record names the columns; nothing if it could be either.
  std::optional<bool> has_header() const {
    if (records.count() == 1) return std::none_of(records[0].cells.begin(), records[0].cells.end(), is_numeral);
    Index words_over_numbers = 0;
    Index numbers_over_numbers = 0;
    Index counting = 0;  // numbers that are one more than the cell before, as in 0,1,2 or 2019,2020,2021
    Index recurring = 0;
    Index strangers = 0;  // words that never recur in a column where others do
    bool stranger_among_few = false;
    bool ascending = true;  // as numbers that name columns do
    double latest = std::numeric_limits<double>::lowest();
    for (Index j = 0; j < width; ++j) {
      const std::string_view top = cell(0, j);
      const Tally below = tally(j, 1);
      if (is_missing(top) || below.numbers + below.words == 0) continue;
      if (below.numeric()) {
        ++(is_word(top) ? words_over_numbers : numbers_over_numbers);
        if (const std::optional<double> number = parse_number(top)) {
          ascending &= *number > std::exchange(latest, *number);
        }
        const std::optional<Count> before = j == 0 ? std::nullopt : parse_number<Count>(cell(0, j - 1));
        counting += before && *before < 10000 && parse_number<Count>(top) == *before + 1 ? 1 : 0;
        continue;
      }
      std::set<std::string_view> seen;
      for (Index i = 1; i < records.count(); ++i) seen.insert(cell(i, j));
      recurring += seen.contains(top) ? 1 : 0;
      strangers += !seen.contains(top) && std::ssize(seen) < records.count() - 1 ? 1 : 0;
      stranger_among_few |= !seen.contains(top) && std::ssize(seen) * 10 < records.count();
    }
    if (words_over_numbers > 0 && numbers_over_numbers == 0) return true;
    if (recurring > 0) return false;
    if (words_over_numbers > 0) return stranger_among_few ? std::optional(true) : std::nullopt;
    if (numbers_over_numbers == 0) return strangers > 0 ? std::optional(true) : std::nullopt;
    const bool counts_up = counting >= 2 && counting + 1 == numbers_over_numbers && records.count() > 10;
    return counts_up || (stranger_among_few && ascending) ? std::nullopt : std::optional(false);
  }

 private:
  Index agreeing_ = 0;
};

}  // namespace perceptron::detail
