#pragma once

// Tables from text, and back to text that is easy to compare.

#include <perceptron/io.hpp>

#include "../test.hpp"

inline pc::Table read(const std::string& text, const pc::ReadOptions& options = {}) {
  std::istringstream in(text);
  return pc::read_table({in, "file"}, options);
}

inline std::string cell_of(const pc::Table& table, const pc::Column& column, pc::Index row) {
  if (column.role == pc::Role::Category) return table.categories(column)[row] + " ";
  if (column.role == pc::Role::Number) {
    return std::isnan(table.numbers(column)[row]) ? "? " : pc::Value(table.numbers(column)[row]).text() + " ";
  }
  if (column.role == pc::Role::Date) {
    if (!table.dates(column)[row]) return "? ";
    return pc::detail::date_text(table.dates(column)[row]).replace(10, 1, "T").replace(16, 3, " ");
  }
  std::string text;
  if (column.role == pc::Role::FreeText) {
    for (const int id : table.texts(column)[row]) text += table.texts(column).spellings[id] + " ";
    return text;
  }
  pc::detail::for_each_entry(table.sparse.rows()[row],
                             [&](pc::Index j, double x) { text += std::to_string(j) + ":" + pc::to_text(x) + " "; });
  return text;
}

/// "1 2 yes|3 4 no|", with ? for a missing number or date.
inline std::string rows_of(const pc::Table& table) {
  std::string text;
  const pc::List<pc::Column> columns = table.schema.features();
  for (pc::Index i = 0; i < table.size(); ++i) {
    for (const pc::Column& column : columns) text += cell_of(table, column, i);
    text += (table.class_ids.empty() ? "" : table.schema.classes[table.class_ids[i]]) + "|";
  }
  return text;
}

inline std::string rows(const std::string& text, const pc::ReadOptions& options = {}) {
  return rows_of(read(text, options));
}

/// The lines line(0) to line(count - 1).
inline std::string lines(int count, const std::function<std::string(int)>& line) {
  std::string text;
  for (int i = 0; i < count; ++i) text += line(i) + "\n";
  return text;
}

inline std::string label(int i) { return i % 3 == 0 ? "yes" : "no"; }
