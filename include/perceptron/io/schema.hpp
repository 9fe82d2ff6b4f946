#pragma once

// What the columns of a file are, and how to read one.

#include <functional>

#include "problem.hpp"
#include "vocabulary.hpp"

namespace perceptron {

/// The last three are tables like any other once they are read, so a Schema has only the first two.
enum class Format {
  Csv,
  Svmlight,
  Arff,
  FastText,  ///< a text a line, with its label as __label__NAME
  Lines,     ///< a text a line, to be predicted
};

enum class Role {
  Number,
  Category,
  Date,
  Sparse,  ///< all the index:value pairs of an svmlight row
  FreeText,
  Label,
  Id,       ///< left out, because it only names or counts the rows
  Ignored,  ///< left out, because ReadOptions::ignore said so
};

enum class DateOrder { Unknown, DayFirst, MonthFirst };

/// How the numbers or dates of a column are written.
struct Notation {
  bool decimal_comma = false;
  bool grouped = false;  ///< the mark that is not the decimal one separates thousands
  std::string unit{};    ///< such as "kg" or "$"
  DateOrder date_order = DateOrder::Unknown;
};

struct Column {
  std::string name;  ///< from the header, or "column 3"
  Role role = Role::Number;
  Notation notation{};
  bool empty = false;  ///< no training row had a value, so later files may hold anything there
  /// A trained model's values, if it has a few thousand at most. They tell a row from a header.
  std::shared_ptr<const Vocabulary> values{};
  Index slot = 0;  ///< its place among the columns of its role

  bool is_feature() const { return role < Role::Label; }
};

/// The description of a training file, by which later files are read.
struct Schema {
  Format format = Format::Csv;
  bool header = false;
  List<Column> columns{};  ///< in the file's order
  Index width = 0;         ///< feature columns; for svmlight, the highest index + 1
  Vocabulary classes{};
  char delimiter = '\0';  ///< 0 if it is not known
  Index margin = 0;       ///< empty columns that stood to the left of the table

  /// An svmlight file has no columns but its pairs.
  static Schema svmlight(Index width = 0) {
    return {.format = Format::Svmlight, .columns = {{"pairs", Role::Sparse}}, .width = width};
  }

  /// Sets what follows from `columns`: each one's slot, and the width of a table.
  void number_columns() {
    std::array<Index, static_cast<std::size_t>(Role::Ignored) + 1> used{};
    for (Column& column : columns) column.slot = used[static_cast<std::size_t>(column.role)]++;
    if (format == Format::Csv) width = features().ssize();
  }

  List<Column> features() const {
    List<Column> result;
    std::copy_if(columns.begin(), columns.end(), std::back_inserter(result), std::mem_fn(&Column::is_feature));
    return result;
  }

  std::vector<std::string> names_of(Role role) const {
    std::vector<std::string> names;
    for (const Column& column : columns) {
      if (column.role == role) names.push_back(column.name);
    }
    return names;
  }

  /// For each column, its place in a row of `count` values that starts at `first`, or -1. The row may have all the
  /// columns, or lack the label, or the ignored columns as well, or be the features alone. The result is empty if
  /// `count` fits none of these.
  List<Index> places_in_row(Index count, Index first = 0) const {
    constexpr std::array<Role, 3> left_out{Role::Label, Role::Ignored, Role::Id};
    List<Index> places(columns.size());
    for (auto end = left_out.begin();; ++end) {
      Index next = first;
      for (Index c = 0; c < columns.ssize(); ++c) {
        places[c] = std::find(left_out.begin(), end, columns[c].role) == end ? next++ : -1;
      }
      if (next == first + count) return places;
      if (end == left_out.end()) return {};
    }
  }

  const Column& column(std::string_view name) const {
    const auto found = std::find_if(columns.begin(), columns.end(), [&](const Column& c) { return c.name == name; });
    if (found == columns.end()) detail::fail("there is no column ", shown(name));
    return *found;
  }
};

/// How to read a file. Whatever is left out is recognised from the content. A column is a name or a number from 1.
struct ReadOptions {
  std::optional<Format> format{};
  std::optional<bool> header{};
  std::optional<char> delimiter{};  ///< a space stands for runs of spaces and tabs
  bool decimal_comma = false;       ///< 1,234 is a little over one
  bool decimal_point = false;       ///< 1,234 is over a thousand
  DateOrder date_order = DateOrder::Unknown;
  Count skip = 0;       ///< lines to pass over at the top
  std::string label{};  ///< by default the last column. If it is given, rows without a label are left out
  std::vector<std::string> ignore{};
  std::vector<std::string> text{};  ///< columns in which each value is a category, even if it is a number or a date
  std::vector<std::string> use{};   ///< columns to keep as they are, although they look like ids or counts of days
  std::optional<Schema> like{};     ///< the training file's, to give this one the same features and classes
  bool labelled = true;             ///< false leaves any labels unread; it needs `like`
  int threads = 1;
  std::vector<std::string> free_text{};  ///< columns to learn from by their words
  std::vector<std::string> with{};       ///< columns of a later file to copy into Table::copied, as text
  bool promptly = false;  ///< a Reader gives the rows of a pipe as they arrive, and judges it by the first that do

  bool names_columns() const {
    return !label.empty() || !ignore.empty() || !text.empty() || !use.empty() || !free_text.empty();
  }
};

}  // namespace perceptron
