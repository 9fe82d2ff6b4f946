#pragma once

#include "../data/rows.hpp"
#include "date.hpp"
#include "schema.hpp"
#include "tokens.hpp"

namespace perceptron {

/// The cells of a column of categories, each spelt as in the file. A model decides which spellings are one value.
struct Categories {
  Vocabulary spellings{Matching::Exact};
  List<int> ids{};  ///< for each row, into `spellings`

  const std::string& operator[](Index row) const { return spellings[ids[row]]; }
};

using Dates = List<std::optional<DateTime>>;

/// A column that was only copied, with each cell as the file has it, less its quotes and the blanks around it.
struct CopiedColumn {
  std::string name;
  List<std::string> cells{};
};

/// The lines of a file that did not become rows.
struct LeftOut {
  Count notes = 0;             ///< a title or comments above the table
  Count repeated_headers = 0;  ///< as where two files were joined
  Count totals = 0;            ///< last rows that sum the others, and notes below them
  Count unlabelled = 0;

  void operator+=(const LeftOut& other) {
    notes += other.notes;
    repeated_headers += other.repeated_headers;
    totals += other.totals;
    unlabelled += other.unlabelled;
  }
};

/// Rows in typed columns, before any encoding or scaling. The readers and `make_table` make one.
struct Table {
  Table() = default;
  /// A table with these columns and no rows or classes.
  Table(std::string name, Schema columns) : source(std::move(name)), schema(std::move(columns)) {
    for (const Column& column : schema.columns) {
      if (column.role == Role::Number) ++dense.width;
      if (column.role == Role::Category) category_columns.emplace_back();
      if (column.role == Role::Date) date_columns.emplace_back();
      if (column.role == Role::FreeText) text_columns.emplace_back();
      if (column.role == Role::Sparse) sparse.width = schema.width;
    }
    clear();
  }

  std::string source;  ///< the file's name
  Schema schema;
  /// The columns of numbers, side by side so that a model can train on them in place. NaN is a missing one.
  DenseStore<double> dense;
  /// The entries of an svmlight file. Index j is column j, so a file that counts from 1 leaves column 0 empty.
  SparseStore<double> sparse;
  List<Categories> category_columns;
  List<Dates> date_columns;
  List<Texts> text_columns;
  List<CopiedColumn> copied;  ///< those of ReadOptions::with
  List<int> class_ids;        ///< into schema.classes; empty if the labels were not read
  List<Count> lines;          ///< where each row starts in the file
  LeftOut left_out;
  List<Count> unlabelled_lines;

  Index size() const { return lines.ssize(); }
  Index dimension() const { return schema.width; }

  /// The cells of one of `schema.columns`, which must have that role.
  Eigen::Map<const Vector<double>, 0, Eigen::InnerStride<>> numbers(const Column& column) const {
    const Index slot = slot_of(column, Role::Number, dense.width);
    return {dense.values.data() + (size() == 0 ? 0 : slot), size(), Eigen::InnerStride<>(dense.width)};
  }
  const Categories& categories(const Column& column) const {
    return category_columns[slot_of(column, Role::Category, category_columns.ssize())];
  }
  const Dates& dates(const Column& column) const {
    return date_columns[slot_of(column, Role::Date, date_columns.ssize())];
  }
  const Texts& texts(const Column& column) const {
    return text_columns[slot_of(column, Role::FreeText, text_columns.ssize())];
  }

  /// The row's number among those of its file, from 1, counting the rows that had no label.
  Count row_in_file(Index row) const {
    return row + 1 +
           (std::lower_bound(unlabelled_lines.begin(), unlabelled_lines.end(), lines[row]) - unlabelled_lines.begin());
  }

  /// Drops the rows, and the values and classes that they brought, but keeps the memory.
  void clear() {
    dense.clear();
    sparse.clear();
    for (Categories& column : category_columns) {
      column.spellings.clear();
      column.ids.clear();
    }
    for (Dates& column : date_columns) column.clear();
    for (Texts& column : text_columns) column.clear();
    for (CopiedColumn& column : copied) column.cells.clear();
    class_ids.clear();
    lines.clear();
    left_out = {};
    unlabelled_lines.clear();
    schema.classes.clear();
  }

  /// Adds one row of another part of the same file.
  void append(const Table& other, Index row) {
    if (!other.class_ids.empty()) class_ids.push_back(schema.classes.add(other.schema.classes[other.class_ids[row]]));
    lines.push_back(other.lines[row]);
    schema.width = std::max(schema.width, other.schema.width);
    sparse.width = std::max(sparse.width, other.sparse.width);
    if (sparse.width > 0) sparse.push_back(other.sparse.rows()[row]);
    dense.push_back(other.dense.rows()[row]);
    for (Index j = 0; j < category_columns.ssize(); ++j) {
      category_columns[j].ids.push_back(category_columns[j].spellings.add(other.category_columns[j][row]));
    }
    for (Index j = 0; j < copied.ssize(); ++j) copied[j].cells.push_back(other.copied[j].cells[row]);
    for (Index j = 0; j < date_columns.ssize(); ++j) date_columns[j].push_back(other.date_columns[j][row]);
    for (Index j = 0; j < text_columns.ssize(); ++j) {
      text_columns[j].add_row();
      for (const int id : other.text_columns[j][row]) text_columns[j].add_token(other.text_columns[j].spellings[id]);
    }
  }

  /// Adds all its rows.
  void append(const Table& other) {
    const auto extend = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
    const auto extend_renumbered = [](List<int>& to, const List<int>& from, const List<int>& numbers) {
      for (const int id : from) to.push_back(numbers[id]);
    };
    extend_renumbered(class_ids, other.class_ids, schema.classes.merge(other.schema.classes));
    extend(lines, other.lines);
    extend(unlabelled_lines, other.unlabelled_lines);
    left_out += other.left_out;

    extend(dense.values, other.dense.values);
    dense.height += other.dense.height;
    for (Index j = 0; j < category_columns.ssize(); ++j) {
      const Categories& theirs = other.category_columns[j];
      extend_renumbered(category_columns[j].ids, theirs.ids, category_columns[j].spellings.merge(theirs.spellings));
    }
    for (Index j = 0; j < date_columns.ssize(); ++j) extend(date_columns[j], other.date_columns[j]);
    for (Index j = 0; j < text_columns.ssize(); ++j) text_columns[j].append(other.text_columns[j]);
    for (Index j = 0; j < copied.ssize(); ++j) extend(copied[j].cells, other.copied[j].cells);

    const Index start = sparse.values.ssize();
    schema.width = std::max(schema.width, other.schema.width);
    sparse.width = std::max(sparse.width, other.sparse.width);
    extend(sparse.columns, other.sparse.columns);
    extend(sparse.values, other.sparse.values);
    sparse.require_room();
    for (Index i = 1; i < other.sparse.starts.ssize(); ++i) {
      sparse.starts.push_back(static_cast<int>(start + other.sparse.starts[i]));
    }
  }

 private:
  static Index slot_of(const Column& column, Role role, Index slots) {
    if (column.role != role || column.slot >= slots) detail::fail(shown(column.name), " is a column of another kind");
    return column.slot;
  }
};

namespace detail {

inline void require_labels(const Table& table) {
  if (table.class_ids.ssize() != table.size()) fail(table.source, " was read without its labels");
}

inline void add_label(Table& table, std::string_view name, Count line, Index column) {
  table.class_ids.push_back(table.schema.classes.add(name));
  if (table.class_ids.back() >= limits::classes) {
    fail_with({joined(place(table.source, line, column), "more than ", limits::classes,
                      " classes, which is the limit; is this the label?"),
               table.schema.format == Format::Csv ? Remedy::Label : Remedy::None});
  }
}

/// Renumbers the classes: those that are known come first, and then the rest in sorted order.
inline void sort_classes(Table& table, Vocabulary known) {
  known.merge(table.schema.classes.sorted());
  const List<int> ids = table.schema.classes.numbers_in(known);
  for (int& id : table.class_ids) id = ids[id];
  table.schema.classes = std::move(known);
}

}  // namespace detail
}  // namespace perceptron
