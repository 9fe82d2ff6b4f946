#pragma once

// What is known about one file before its rows are read. The folder guess/ works it out; the parsers only follow it.

#include "dialect.hpp"
#include "schema.hpp"

namespace perceptron::detail {

struct Layout {
  Format format = Format::Csv;
  Dialect dialect{};
  Count notes = 0;  ///< lines of title or comment above the table
  bool header = false;
  List<std::string> names{};           ///< one for each cell of a row; "" where a column has none
  List<std::string> header_to_skip{};  ///< the header's cells, if a line further down that repeats them is no row
  List<Column> declared{};             ///< the kinds that an ARFF file gives its columns
  Count first_line = 1;                ///< of the rows
  Count totals = 0;                    ///< records at the end that are totals, or notes below them
  Count totals_line = 0;               ///< of the first of those; 0 if there is none
};

struct Description {
  Layout layout{};
  /// The columns of the Table that is made, which are the training file's if this is a later file.
  Schema schema{};
  /// For each cell of a row, the column that it fills, with the Notation of this file. A cell that is not wanted is
  /// Role::Ignored, and if it is also `empty`, it must be so.
  List<Column> fields{};
  /// The cells that ReadOptions::with asks for, and their names.
  List<std::pair<Index, std::string>> copied{};
  NumberForm number_form = NumberForm::Decimal;
  bool labelled = true;
  bool is_later_file = false;
  bool label_is_certain = true;     ///< so a row that lacks it is left out, and is no sign of the wrong column
  std::string likely_labels{};      ///< a sentence for messages about the label
  std::vector<Problem> problems{};  ///< to be reported together with any in the first rows
};

}  // namespace perceptron::detail
