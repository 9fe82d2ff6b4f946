#pragma once

// Where the table starts in a file: its delimiter, any notes above it, and its header.

#include "match.hpp"

namespace perceptron::detail {

/// Excel's first line "sep=;" names the delimiter. It is passed over.
inline std::optional<char> take_sep_line(Blocks& blocks) {
  const Block head = blocks.preview(1);
  std::string_view line = trimmed(std::string_view(head.text).substr(0, head.text.find('\n')));
  take(line, "\"");
  if (!same_but_for_case(line.substr(0, 4), "sep=") || line.size() > 6) return std::nullopt;
  blocks.skip_to_line(blocks.line() + 1);
  return line.size() == 4 || line[4] == '"' ? '\t' : line[4];
}

/// A later file may be too short to show its delimiter, so the training file's stands if it fits.
inline char delimiter_like(const Schema& like, const Block& head) {
  const char found = find_delimiter(head);
  if (found == ' ' && like.delimiter != ' ' && !like.names_of(Role::FreeText).empty())
    return like.delimiter == '\0' ? ',' : like.delimiter;
  if (like.delimiter == '\0' || like.delimiter == found) return found;
  const Sample sample(head, like.delimiter);
  if (sample.agreeing < sample.records.ssize() || sample.width < like.width) return found;
  if (sample.width > 1) return like.delimiter == ' ' ? found : like.delimiter;
  // One value a line, which may hold spaces, or a decimal comma.
  const Column only = like.features()[0];
  const bool is_one_number =
      only.notation.decimal_comma && !sample.records.empty() && !is_word(sample.records.back()[0]);
  return (found == ' ' && only.role != Role::Number) || is_one_number ? like.delimiter : found;
}

class LayoutFinder {
 public:
  LayoutFinder(Sample sample, const ReadOptions& options, std::string_view source)
      : sample_(std::move(sample)), records_(sample_.records), options_(options), source_(source) {}

  /// `first_line` is where the sample started.
  Layout find(Count first_line) {
    Layout layout{.dialect = {sample_.delimiter}, .first_line = first_line};
    layout.names.resize(std::max<Index>(sample_.width, 1));
    if (records_.empty()) return layout;

    std::optional<Index> header = options_.header == false ? std::nullopt : header_below_notes();
    Index top = header.value_or(0);
    if (!header) {
      while (top + 1 < records_.ssize() && is_note(top)) ++top;
      if (top > 0 && options_.header != false && mend_header(top - 1) && !is_header(top).value_or(false)) {
        header = --top;
      } else if (has_header_at(top)) {
        header = top;
      }
    }
    layout.notes = top;
    layout.header = header.has_value();
    if (header || top > 0) layout.first_line = records_[header ? top : top - 1].next_line;
    if (header) take_names(top, layout);
    return layout;
  }

 private:
  std::optional<bool> is_header(Index top) const {
    return options_.like ? is_header_like(*options_.like, sample_, top) : looks_like_header(sample_, top);
  }

  bool has_header_at(Index top) {
    if (options_.header == false) return false;
    if (mend_header(top) || options_.header == true) return true;
    if (!sample_.spans_table(records_[top]) && is_header_of_wrong_width(top)) return true;
    // A column that is asked for by name shows that the names are there.
    NameIndex names(records_[top].cells);
    const auto is_named = [&](const std::string& given) {
      return !given.empty() && !parse_number(given) && names.find(given) >= 0;
    };
    for (const auto* given : {&options_.ignore, &options_.text, &options_.use, &options_.free_text}) {
      if (std::any_of(given->begin(), given->end(), is_named)) return true;
    }
    if (is_named(options_.label)) return true;
    const std::optional<bool> found = is_header(top);
    if (!found) {
      fail_with({place(source_, records_[top].line) + "this line could be a header or a row", Remedy::Header});
    }
    return *found;
  }

  /// Whatever stands above a header is a title or notes, if it is all much thinner than the header or of another width.
  std::optional<Index> header_below_notes() {
    Index most_filled = 0;
    for (Index top = 0; top + 1 < records_.ssize() && top < 100; ++top) {
      const Record& record = records_[top];
      if (!sample_.spans_table(record)) continue;
      const bool stands_out = most_filled < record.filled() && 2 * most_filled <= record.filled() + 1;
      if (top > 0 && stands_out && is_header(top).value_or(false) && !(most_filled > 0 && has_rows_above(top))) {
        return top;
      }
      most_filled = std::max(most_filled, record.filled());
    }
    return std::nullopt;
  }

  /// A thin record whose value recurs below is a row with empty cells, and no note.
  bool has_rows_above(Index top) const {
    return std::any_of(records_.begin(), records_.begin() + top, [&](const Record& record) {
      const Index j = record.first_filled();
      return sample_.spans_table(record) && sample_.tally_below(top, j).contains(record[j]);
    });
  }

  /// With no header to go by, a line is a note only if it cannot be a row that was cut short.
  bool is_note(Index top) const {
    const Record& record = records_[top];
    const bool spans = sample_.spans_table(record);
    if (record.is_comment() && (!spans || record.filled() == 1)) return sample_.width > 1;
    const Index first = record.first_filled();
    if ((spans && 2 * record.filled() > sample_.width) || !is_word(record[first]) || has_row_names(top)) return false;
    if (spans && !options_.labelled) return false;  // Every row that is to be predicted gets its answer.
    if (first >= sample_.width || (record.filled() == 1 && sample_.is_blank(first, top + 1))) return true;
    if (!spans && is_header_of_wrong_width(top)) return false;
    Index last_note = top;
    while (last_note + 2 < records_.ssize() && !sample_.spans_table(records_[last_note + 1])) ++last_note;
    const Tally below = sample_.tally_below(last_note, first);
    if (below.filled().cells > 0 && kind_of(below) != Role::Category) return true;
    return !spans && !below.contains(record[first]) &&
           (record.filled() == 1 || record.cells.ssize() > sample_.width + 1);
  }

  bool is_header_of_wrong_width(Index top) const {
    const auto& cells = records_[top].cells;
    if (options_.like && is_header_like(*options_.like, sample_, top) && cells.ssize() > 1) return true;
    return sample_.delimiter != ' ' && cells.ssize() > 1 && std::abs(cells.ssize() - sample_.width) == 1 &&
           !cells[0].ends_with(':') && std::all_of(cells.begin(), cells.end(), is_word);
  }

  /// R writes no name over its row names. They are all different, and are words or count the rows.
  bool has_row_names(Index top) const {
    const Record& record = records_[top];
    if (record.cells.ssize() != sample_.width - 1 || sample_.spans_table(record) || record.is_comment()) return false;
    const Tally first = sample_.tally_below(top, 0);
    return record.cells.ssize() > 1 && std::all_of(record.cells.begin(), record.cells.end(), is_word) &&
           first.filled().distinct == first.cells && first.fractions == 0 && first.lowest >= 0;
  }

  /// Makes a header of the right width from NumPy's "# a b c", or from R's, and says whether it was one of those.
  bool mend_header(Index top) {
    List<std::string>& cells = records_[top].cells;
    if (has_row_names(top)) {
      std::tie(mended_, unmended_) = std::tie(top, cells);
      cells.insert(cells.begin(), "");
      return true;
    }
    if (!cells[0].starts_with('#') || cells.ssize() - (cells[0] == "#" ? 1 : 0) != sample_.width) return false;
    if (cells.ssize() == sample_.width || !std::all_of(cells.begin(), cells.end(), is_word)) return false;
    std::tie(mended_, unmended_) = std::tie(top, cells);
    cells.erase(cells.begin());
    return true;
  }

  void take_names(Index top, Layout& layout) const {
    const Record& header = records_[top];
    if (!sample_.spans_table(header)) {
      fail_with({joined(place(source_, header.line), "this line has ", header.cells.ssize(), " cells, but most have ",
                        sample_.width, ": if it is the header, give each column one name"),
                 Remedy::Skip, header.next_line - 1});
    }
    if (top + 2 < records_.ssize() && is_second_header(top + 1)) {
      fail_with(
          {joined(place(source_, records_[top + 1].line, records_[top + 1].first_filled() + 1),
                  "this line is no row. If it holds units, delete it; if it is the header, the line above is too many"),
           Remedy::Skip, header.next_line - 1});
    }
    std::copy(header.cells.begin(), header.cells.end(), layout.names.begin());
    if (std::any_of(header.cells.begin(), header.cells.end(), is_word)) {
      layout.header_to_skip = mended_ == top ? unmended_ : header.cells;
    }
    if (std::string& first = layout.names[0]; first.starts_with("# ")) first = trimmed(first.substr(1));
  }

  bool is_second_header(Index top) const {
    const auto& cells = records_[top].cells;
    const auto is_value = [](const std::string& cell) { return !is_word(cell) && !is_missing_measure(cell); };
    if (cells == records_[top - 1].cells || std::any_of(cells.begin(), cells.end(), is_value)) return false;
    HeaderSigns signs;
    for (Index j = 0; j < sample_.width; ++j) signs.add(records_[top][j], sample_.tally_below(top, j));
    return signs.words_over_numbers > 0 && signs.recurring == 0;
  }

  Sample sample_;
  List<Record>& records_;
  Index mended_ = -1;  ///< the record that `mend_header` changed
  List<std::string> unmended_;
  const ReadOptions& options_;
  std::string_view source_;
};

inline Layout find_layout(Blocks& blocks, const ReadOptions& options) {
  const std::optional<char> named = take_sep_line(blocks);
  std::optional<char> delimiter = options.delimiter ? options.delimiter : named;
  if (!delimiter) {
    const Block head = blocks.preview(1 << 13, 8);
    delimiter = options.like ? delimiter_like(*options.like, head) : find_delimiter(head);
  }
  if (!can_delimit(*delimiter)) fail("that character cannot be a delimiter");
  blocks.respect_quotes({*delimiter});
  return LayoutFinder(Sample(blocks.preview(1 << 15, 32), *delimiter), options, blocks.input().name())
      .find(blocks.line());
}

}  // namespace perceptron::detail
