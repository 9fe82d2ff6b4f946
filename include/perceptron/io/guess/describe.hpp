#pragma once

// All the guessing about a file happens in `describe`, and in the files beside this one that it calls.

#include <numeric>

#include "columns.hpp"
#include "format.hpp"
#include "layout.hpp"
#include "tallies.hpp"

namespace perceptron::detail {

/// The rows by which the kinds of columns are judged.
enum class Scope {
  FirstRows,  ///< and the rest only for a column that those leave in doubt
  AllRows,
};

/// Whether a column that counts the first rows has gone on counting by the last, and so cannot have started again.
inline bool counts_to_the_end(const Tally& tally, std::string_view last_cell, double rows) {
  const std::optional<double> last = parse_number(last_cell);
  if (!last || tally.numbers.cells == 0) return false;
  const double expected = (tally.highest - tally.lowest) * rows / static_cast<double>(tally.numbers.cells);
  return 1.6 * std::max(*last - tally.lowest, tally.highest - *last) > expected;
}

inline Description describe_table(Blocks& blocks, Layout table, const ReadOptions& options, Purpose purpose,
                                  Scope scope) {
  const Input& input = blocks.input();
  Description description{.layout = std::move(table)};
  Layout& layout = description.layout;
  blocks.skip_to_line(layout.first_line);
  const bool rereadable = input.bytes() >= 0;
  const Block head = blocks.preview(rereadable ? 1 << 14 : Blocks::usual_bytes / 2, 64);
  Tallies tallies(head, layout);

  bool whole = head.last;
  const List<Record> last = whole || !rereadable ? List<Record>{} : last_records(input, layout.dialect);
  const auto is_suspect = [&](const Record& record) {
    return options.labelled && may_be_totals(record, tallies.columns);
  };
  if (!whole && rereadable && (scope == Scope::AllRows || std::any_of(last.begin(), last.end(), is_suspect))) {
    List<Index> all(layout.names.size());
    std::iota(all.begin(), all.end(), 0);
    tallies.count_all_rows(input, layout, all);
    whole = true;
  }
  tallies.finish(layout, options.labelled);  // Every row that is to be predicted gets its answer.
  if (tallies.columns[0].cells == 0 && whole && (options.labelled || head.text.find_first_not_of(" \r\n") == npos)) {
    if (!options.like) fail(input.name(), " has no rows");
    Description empty{.layout = layout, .schema = *options.like, .labelled = true};
    for (const std::string& name : options.with) empty.copied.emplace_back(-1, name);
    return empty;
  }

  const double share =
      whole || !rereadable ? 1 : static_cast<double>(head.text.size()) / static_cast<double>(input.bytes());
  const double rows = static_cast<double>(tallies.columns[0].cells) / share;
  List<Index> doubts = describe_columns(description, tallies.columns, options, input.name(), purpose, rows);
  std::erase_if(doubts, [&](Index j) {
    return description.fields[j].role == Role::Id && !last.empty() &&
           counts_to_the_end(tallies.columns[j], last[0][j], rows);
  });
  if (!whole && rereadable && !doubts.empty()) {
    tallies.count_all_rows(input, layout, doubts);
    tallies.finish(layout, false);
    describe_columns(description, tallies.columns, options, input.name(), purpose, rows);
  }
  return description;
}

inline void check(const ReadOptions& options) {
  if (options.threads < 1) fail("threads must be >= 1, but is ", options.threads);
  if (options.decimal_comma && options.decimal_point) fail("the decimal mark cannot be both a comma and a point");
  if (!options.labelled && !options.like) fail("reading without labels needs `like`, the training file's schema");
  if (!options.with.empty() && !options.like) fail("`with` needs `like`, the training file's schema");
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
  if (!svmlight && !has_a_text_a_line(format)) {
    return describe_table(blocks, format == Format::Arff ? read_arff_header(blocks) : find_layout(blocks, options),
                          options, purpose, scope);
  }
  if (options.names_columns() || (svmlight && !options.with.empty())) {
    fail(blocks.input().name(), " is in ", svmlight ? "svmlight" : "fastText's",
         " format, which has no columns to choose among");
  }
  if (!svmlight) return describe_lines(blocks, format, options);
  if (options.like && !options.labelled) refuse_weighted_labels(blocks, options.like->classes);
  return {.layout = {.format = format},
          .schema = options.like.value_or(Schema::svmlight()),
          .labelled = options.labelled,
          .is_later_file = options.like.has_value()};
}

}  // namespace perceptron::detail
