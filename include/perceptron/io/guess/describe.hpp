#pragma once

// All the guessing about a file happens in `describe`, and in the files beside this one that it calls.

#include "columns.hpp"
#include "format.hpp"
#include "layout.hpp"
#include "totals.hpp"

namespace perceptron::detail {

/// The rows by which the kinds of columns are judged.
enum class Scope {
  FirstRows,  ///< and the rest only for a column that those leave in doubt
  AllRows,
};

/// A Tally for each column, and the file's last record apart from them, because it may be a row of totals.
struct Tallies {
  List<Tally> columns;
  std::optional<Record> last{};

  /// Counts the cells of the columns that are `wanted`.
  void add(const Block& block, const Layout& layout, const List<char>& wanted) {
    const std::size_t end =
        block.text.find_last_not_of(joined(" \t\r\n\x1A", std::string(1, layout.dialect.delimiter)));
    const Count last_line =
        !block.last || end == npos ? 0 : block.extent.line + count_of('\n', {block.text.data(), end});
    for (Cells cells(block, layout.dialect); cells.next_record();) {
      if (cells.skip_record_of(layout.header_to_skip)) continue;
      if (cells.line() == last_line) return void(last = Record::read(cells));
      for (Index j = 0; cells.more(); ++j) {
        const std::string_view cell = cells.text();
        if (j < columns.count() && wanted[j] != 0) columns[j].add(cell);
      }
    }
  }

  /// Counts the last record too, unless it is a row of totals, whose line is then noted in the layout.
  void finish(Layout& layout, const List<char>& wanted, bool may_have_totals) {
    if (!last) return;
    if (may_have_totals && is_totals(*last, columns)) layout.totals_line = last->line;
    for (Index j = 0; j < columns.count() && layout.totals_line == 0; ++j) {
      if (wanted[j] != 0) columns[j].add((*last)[j]);
    }
    last.reset();
  }
};

inline std::optional<Record> last_record(const Input& input, Dialect dialect) {
  const Count bytes = std::min<Count>(input.bytes(), 1 << 14);
  Block tail;
  input.seek(input.bytes() - bytes);
  input.read(tail.text, static_cast<std::size_t>(bytes));
  std::replace(tail.text.begin(), tail.text.end(), '\r', '\n');
  const std::size_t start =
      tail.text.rfind('\n', tail.text.find_last_not_of(joined(" \t\n\x1A", std::string(1, dialect.delimiter))));
  if (start == npos) return std::nullopt;
  tail.text = tail.text.substr(start) + '\n';
  Cells cells(tail, dialect);
  return cells.next_record() ? std::optional(Record::read(cells)) : std::nullopt;
}

/// Tallies the columns that are wanted again, over all the rows.
inline void tally_all_rows(const Input& input, const Layout& layout, const List<char>& wanted, Tallies& tallies) {
  const Index room = std::max<Index>((1 << 18) / std::count(wanted.begin(), wanted.end(), 1), 64);
  for (Index j = 0; j < wanted.count(); ++j) {
    if (wanted[j] != 0) tallies.columns[j] = Tally(room);
  }
  Blocks blocks(input);
  blocks.skip_to_line(layout.first_line);
  blocks.respect_quotes(layout.dialect);
  for (Block block; blocks.next(block);) tallies.add(block, layout, wanted);
}

inline Description describe_table(Blocks& blocks, Layout table, const ReadOptions& options, Purpose purpose,
                                  Scope scope) {
  const Input& input = blocks.input();
  Description description{.layout = std::move(table)};
  Layout& layout = description.layout;
  blocks.skip_to_line(layout.first_line);
  const bool rereadable = input.bytes() >= 0;
  const Block head = blocks.preview(rereadable ? 1 << 14 : Blocks::usual_bytes / 2, 64);
  List<char> wanted(layout.names.size(), 1);
  Tallies tallies{List<Tally>(wanted.size(), Tally(1 << 16))};
  tallies.add(head, layout, wanted);

  bool whole = head.last;
  if (!whole && rereadable) {
    const std::optional<Record> last = options.labelled ? last_record(input, layout.dialect) : std::nullopt;
    whole = scope == Scope::AllRows || (last && may_be_totals(*last, tallies.columns));
    if (whole) tally_all_rows(input, layout, wanted, tallies);
  }
  tallies.finish(layout, wanted, options.labelled);  // Every row that is to be predicted gets its answer.
  if (tallies.columns[0].cells == 0 && whole && (options.labelled || head.text.find_first_not_of(" \r\n") == npos)) {
    if (!options.like) fail(input.name(), " has no rows");
    return {.layout = layout, .schema = *options.like, .labelled = true};
  }

  const double share =
      whole || !rereadable ? 1 : static_cast<double>(head.text.size()) / static_cast<double>(input.bytes());
  const double rows = static_cast<double>(tallies.columns[0].cells) / share;
  const List<Index> doubts = describe_columns(description, tallies.columns, options, input.name(), purpose, rows);
  if (!whole && rereadable && !doubts.empty()) {
    std::fill(wanted.begin(), wanted.end(), 0);
    for (const Index j : doubts) wanted[j] = 1;
    tally_all_rows(input, layout, wanted, tallies);
    tallies.finish(layout, wanted, false);
    describe_columns(description, tallies.columns, options, input.name(), purpose, rows);
  }
  return description;
}

inline void check(const ReadOptions& options) {
  if (options.threads < 1) fail("threads must be >= 1, but is ", options.threads);
  if (options.decimal_comma && options.decimal_point) fail("the decimal mark cannot be both a comma and a point");
  if (!options.labelled && !options.like) fail("reading without labels needs `like`, the training file's schema");
}

/// Works out a file's layout and the kind of each column, and leaves `blocks` at its first row.
inline Description describe(Blocks& blocks, const ReadOptions& options, Purpose purpose, Scope scope) {
  check(options);
  blocks.skip_to_line(options.skip + 1);
  const Format format = find_format(blocks, options);
  const bool svmlight = format == Format::Svmlight;
  if (options.like && (options.like->format == Format::Svmlight) != svmlight) {
    fail(blocks.input().name(), svmlight ? " is in svmlight format, but the training file was a table"
                                         : " is a table, but the training file was in svmlight format");
  }
  if (!svmlight) {
    return describe_table(blocks, format == Format::Arff ? read_arff_header(blocks) : find_layout(blocks, options),
                          options, purpose, scope);
  }
  if (!options.label.empty() || !options.ignore.empty() || !options.text.empty() || !options.use.empty()) {
    fail(blocks.input().name(), " is in svmlight format, which has no columns to choose among");
  }
  if (options.like && !options.labelled) refuse_weighted_labels(blocks, options.like->classes);
  return {.layout = {.format = format},
          .schema = options.like.value_or(Schema::svmlight()),
          .labelled = options.labelled,
          .is_later_file = options.like.has_value()};
}

}  // namespace perceptron::detail
