#pragma once

#include "description.hpp"
#include "table.hpp"
#include "value.hpp"

namespace perceptron::detail {

/// Adds rows to a Table a cell at a time. It goes on past a cell that does not fit, so that one message can name the
/// first in each column.
class TableFiller {
 public:
  /// Numbers are added this many at a time, and `finish` takes back those that were not used.
  static constexpr Index spare_numbers = 1024;

  TableFiller(const Description& description, Table& table)
      : description_(description), table_(table), problems_(description.problems) {}

  /// Returns the row's numbers, by slot. Every cell is missing until it is put.
  double* start_row(Count line) {
    line_ = line;
    DenseStore<double>& dense = table_.dense;
    if (dense.values.ssize() < (dense.height + 1) * dense.width) {
      dense.values.resize((dense.height + 1) * dense.width + spare_numbers, no_number);
    }
    for (Categories& column : table_.category_columns) column.ids.push_back(-1);
    for (Dates& column : table_.date_columns) column.emplace_back();
    for (Texts& column : table_.text_columns) column.add_row();
    for (CopiedColumn& column : table_.copied) column.cells.emplace_back();
    return numbers_ = dense.values.data() + dense.height * dense.width;
  }

  /// Cell j of the row. In a label, quotes make a class of what would be missing, as R writes "NA" for North America.
  void put(Index j, std::string_view cell, bool quoted) {
    for (Index c = 0; c < table_.copied.ssize(); ++c) {
      if (description_.copied[c].first == j) table_.copied[c].cells.back() += cell;
    }
    const Column& field = description_.fields[j];
    if (field.role == Role::Category) {
      Categories& column = table_.category_columns[field.slot];
      column.ids.back() = column.spellings.add(cell);
    } else if (field.role == Role::Number) {
      if (!read_cell(cell, field, numbers_[field.slot])) note_misfit(j, cell);
    } else if (field.role == Role::Date) {
      if (!read_cell(cell, field, table_.date_columns[field.slot].back())) note_misfit(j, cell);
    } else if (field.role == Role::FreeText) {
      table_.text_columns[field.slot].add_text(cell);
    } else if (field.role == Role::Label) {
      put_label(j, cell, quoted);
    } else if (field.empty && !cell.empty()) {
      note(j, {place(table_.source, line_, j + 1) + shown(cell) + " stands in a column that is otherwise empty"});
    }
  }

  void end_row() {
    if (description_.labelled && table_.class_ids.ssize() == table_.size()) return leave_row_out();
    for (Categories& column : table_.category_columns) {
      if (column.ids.back() < 0) column.ids.back() = column.spellings.add("");
    }
    ++table_.dense.height;
    table_.lines.push_back(line_);
  }

  const Vocabulary& classes() const { return table_.schema.classes; }

  /// For a fault after which the rest cannot be read.
  [[noreturn]] void stop(Index j, std::string_view why) {
    problems_.push_back({joined(place(table_.source, line_, j + 1), why)});
    fail_with(std::move(problems_));
  }

  void finish() {
    table_.dense.values.resize(table_.dense.height * table_.dense.width);
    if (!problems_.empty()) fail_with(std::move(problems_));
  }

 private:
  void put_label(Index j, std::string_view cell, bool quoted) {
    const bool lacking = cell.empty() || cell == "?" ||
                         (is_missing(cell) && !quoted && description_.layout.format != Format::Arff &&
                          description_.schema.classes.find(cell) < 0);
    if (!lacking) return add_label(table_, cell, line_, j + 1);
    if (description_.label_is_certain) return;
    const std::string& name = description_.fields[j].name;
    note(j, {joined(place(table_.source, line_, j + 1), "the label is missing; is the last column, ", shown(name),
                    ", the label?", description_.likely_labels),
             Remedy::ConfirmLabel, j + 1, name});
  }

  void leave_row_out() {
    std::fill_n(numbers_, table_.dense.width, no_number);
    for (Categories& column : table_.category_columns) column.ids.pop_back();
    for (Dates& column : table_.date_columns) column.pop_back();
    for (Texts& column : table_.text_columns) column.drop_last_row();
    for (CopiedColumn& column : table_.copied) column.cells.pop_back();
    table_.unlabelled_lines.push_back(line_);
    ++table_.left_out.unlabelled;
  }

  void note_misfit(Index j, std::string_view cell) {
    if (has_problem(j)) return;
    Problem problem = misfit(place(table_.source, line_, j + 1), cell, description_.fields[j]);
    // The kinds of a later file's columns were settled in training.
    if (description_.is_later_file && problem.remedy == Remedy::TextOrIgnore) problem.remedy = Remedy::None;
    note(j, std::move(problem));
  }

  bool has_problem(Index j) const {
    return std::any_of(problems_.begin(), problems_.end(),
                       [&](const Problem& problem) { return problem.number == j + 1; });
  }

  void note(Index j, Problem problem) {
    if (has_problem(j)) return;
    problem.number = j + 1;
    problems_.push_back(std::move(problem));
    constexpr std::size_t most_problems = 20;
    if (problems_.size() >= most_problems) finish();
  }

  const Description& description_;
  Table& table_;
  std::vector<Problem> problems_;
  Count line_ = 0;
  double* numbers_ = nullptr;
};

}  // namespace perceptron::detail
