#pragma once

#include "table.hpp"
#include "value.hpp"

namespace perceptron {

/// One row of a table as a program would give it: a value for each feature column, or svmlight's "index:value" pairs.
/// A text comes back as its tokens, with a space after each.
inline std::vector<Value> values_of(const Table& table, Index row) {
  if (row < 0 || row >= table.size()) detail::fail("row ", row, " is not one of the table's ", table.size());
  std::vector<Value> values;
  for (const Column& column : table.schema.columns) {
    if (column.role == Role::Number) values.emplace_back(table.numbers(column)[row]);
    if (column.role == Role::Category) values.emplace_back(table.categories(column)[row]);
    if (column.role == Role::Date) values.emplace_back(detail::date_text(table.dates(column)[row]));
    if (column.role == Role::FreeText) {
      const Texts& texts = table.texts(column);
      std::string text;
      for (const int id : texts[row]) (text += texts.spellings[id]) += ' ';
      values.emplace_back(text);
    }
    if (column.role == Role::Sparse) {
      detail::for_each_entry(table.sparse.rows()[row], [&](Index index, double value) {
        values.emplace_back(to_text(index) + ':' + to_text(value));
      });
    }
  }
  return values;
}

}  // namespace perceptron
