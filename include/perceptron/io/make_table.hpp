#pragma once

// Tables that a program builds in memory.

#include "../data/adapt.hpp"
#include "../data/targets.hpp"
#include "guess/describe.hpp"
#include "table_filler.hpp"

namespace perceptron {

/// Class names or numbers, one for each row: a std::vector or std::array of them, or an Eigen vector.
template <class T>
concept LabelList = requires(const T& labels) {
  { *labels.begin() } -> std::convertible_to<Value>;
  labels.end();
  labels.size();
};

/// A table of these rows, whose columns are recognised as a file's are. `names` may be empty. With ReadOptions::like,
/// as from a Classifier's `read_options()`, the columns are matched to those of training.
inline Table make_table(const std::vector<std::string>& names, const std::vector<std::vector<Value>>& rows,
                        const ReadOptions& options = {}) {
  constexpr std::string_view source = "the table";
  detail::check(options);
  if (rows.empty() || rows[0].empty()) detail::fail(source, " has no rows");
  if (options.like && options.like->format == Format::Svmlight) {
    detail::fail("the model was trained on sparse rows: make its tables from a sparse matrix");
  }
  detail::Description description{.layout = {.header = !names.empty(), .names = {names.begin(), names.end()}}};
  if (names.empty()) description.layout.names.resize(rows[0].size());
  const std::size_t width = description.layout.names.size();

  List<detail::Tally> tallies(width, detail::Tally(std::max<Index>((1 << 18) / static_cast<Index>(width), 256)));
  for (const std::vector<Value>& row : rows) {
    if (row.size() != width) {
      detail::fail(detail::place(source, &row - rows.data() + 1), "there are ", row.size(), " values for ", width,
                   " columns");
    }
    for (Index j = 0; j < tallies.ssize(); ++j) {
      const Value& value = row.data()[j];
      const std::optional<double> number = value.number();
      number ? tallies[j].add(*number) : tallies[j].add(value.text());
    }
  }
  detail::describe_columns(description, tallies, options, source, detail::Purpose::Classifier,
                           static_cast<double>(rows.size()));

  Table table(std::string(source), description.schema);
  detail::TableFiller filler(description, table);
  for (const std::vector<Value>& row : rows) {
    double* numbers = filler.start_row(&row - rows.data() + 1);
    for (Index j = 0; j < description.fields.ssize(); ++j) {
      const Column& field = description.fields[j];
      const Value& value = row.data()[j];
      if (const std::optional<double> number = value.number(); number && field.role == Role::Number && !field.empty) {
        numbers[field.slot] = *number;
      } else {
        filler.put(j, value.text(), value.is_text());
      }
    }
    filler.end_row();
  }
  filler.finish();
  if (table.size() == 0) detail::fail(source, " has no rows with a label");
  detail::sort_classes(table, description.schema.classes);
  return table;
}

/// A std::vector or std::array of strings.
template <class T>
concept TextList = LabelList<T> && std::convertible_to<decltype(*std::declval<const T&>().begin()), std::string_view>;

namespace detail {

template <LabelList Labels>
void add_labels(Table& table, const Labels& labels) {
  if (std::cmp_not_equal(labels.size(), table.size())) {
    fail("there are ", table.size(), " rows but ", labels.size(), " labels; each row must be one sample");
  }
  for (const auto& given : labels) {
    const Value label = given;
    const std::string name = label.text();
    if (label.is_text() ? name.empty() : !label.number())
      fail("the label of row ", table.class_ids.size(), " is missing");
    add_label(table, name, table.class_ids.ssize() + 1, 0);
  }
  sort_classes(table, {});
}

template <EigenMatrix X>
void add_rows(Table& table, const X& x) {
  with_rows<typename X::Scalar, Eigen::Dynamic>(x, [&](const auto& rows) {
    for (Index i = 0; i < rows.size(); ++i) {
      if constexpr (EigenSparse<X>) require_finite(rows[i], i);
      for_each_entry(rows[i], [&](Index j, double value) {
        if constexpr (EigenSparse<X>) {
          table.sparse.add_entry(j + 1, value);
        } else {
          if (!is_finite(value) && !is_missing(to_text(value))) fail("row ", i, ", column ", j, " is infinite");
          table.dense.values.push_back(value);
        }
      });
      EigenSparse<X> ? table.sparse.end_row() : void(++table.dense.height);
      table.lines.push_back(i + 1);
    }
  });
}

}  // namespace detail

/// A table of numbers, with one sample a row and NaN where a number is missing. Every column is a feature, and `names`
/// may be empty. A sparse matrix is like an svmlight file whose indices count from 1.
template <EigenMatrix X, LabelList Labels>
requires Real<typename X::Scalar> Table make_table(const X& x, const Labels& labels,
                                                   const std::vector<std::string>& names = {}) {
  if (!names.empty() && std::cmp_not_equal(names.size(), x.cols())) {
    detail::fail("there are ", x.cols(), " columns but ", names.size(), " names");
  }
  detail::require_shape(1, x.cols());
  Schema schema = Schema::svmlight(x.cols() + 1);
  if constexpr (EigenDense<X>) {
    List<std::string> given(names.begin(), names.end());
    given.resize(x.cols());
    schema = {.header = !names.empty()};
    for (const std::string& name : detail::with_default_names(given)) schema.columns.push_back({name, Role::Number});
    schema.columns.push_back({"label", Role::Label});
    schema.number_columns();
  }
  Table table("the table", schema);
  detail::add_rows(table, x);
  detail::add_labels(table, labels);
  return table;
}

/// The same without labels, to be predicted by a model with this schema, whose features must all be numbers.
template <EigenMatrix X>
requires Real<typename X::Scalar> Table make_table(const X& x, const Schema& like) {
  Table table("the table", like);
  const bool sparse = like.format == Format::Svmlight;
  if (sparse != EigenSparse<X>) {
    detail::fail("the model was trained on ", sparse ? "sparse" : "dense", " rows, so the matrix must be too");
  }
  if (!sparse && table.dense.width < like.width) {
    detail::fail("the model takes words or dates: make the table from rows of values");
  }
  if (!sparse) detail::require_dimension(x.cols(), like.width);
  table.sparse.width = sparse ? std::max(like.width, x.cols() + 1) : 0;
  detail::add_rows(table, x);
  return table;
}

/// Texts to be predicted by a model with this schema, which must take one column of free text.
template <TextList Strings>
Table make_text_table(const Strings& texts, const Schema& like) {
  if (!detail::takes_one_text(like)) detail::fail("the model does not take one column of free text");
  Table table("the table", like);
  for (const std::string_view text : texts) {
    table.text_columns[0].add_row();
    table.text_columns[0].add_text(text);
    table.lines.push_back(++table.dense.height);
  }
  return table;
}

/// A table of one column of free text, with a label for each.
template <TextList Strings, LabelList Labels>
Table make_text_table(const Strings& texts, const Labels& labels) {
  Table table = make_text_table(texts, detail::schema_of_texts());
  detail::add_labels(table, labels);
  return table;
}

}  // namespace perceptron
