#pragma once

// The columns of a Classifier's file of format version 1, which knew numbers, words and svmlight.

#include "../features/encoder.hpp"

namespace perceptron::detail {

inline Encoder load_version_1_encoder(Loader& loader) {
  Schema schema{.classes = Vocabulary(Matching::ByValue)};
  loader.choice("format", schema.format, {"csv", "svmlight"});
  loader.field("header", schema.header);
  loader.list("classes", schema.classes);
  loader.count("columns", schema.columns);
  for (Column& column : schema.columns) {
    std::size_t role = 0;
    loader.choice("column", role, {"number", "text", "label", "ignored"});
    column.role = std::array{Role::Number, Role::Category, Role::Label, Role::Ignored}[role];
    loader.value(column.name);
  }
  loader.field("width", schema.width);
  const bool table = schema.format == Format::Csv;
  loader.require(table ? schema.width == schema.features().ssize() && schema.names_of(Role::Label).size() == 1
                       : schema.columns.empty(),
                 "the columns do not fit the width");
  require_shape(1, schema.width);

  Scaling scaling{};
  loader.choice("scaling", scaling, {"none", "standard", "max-abs", "max-abs-unit-rows"});
  loader.require(scaling == Scaling::None || table == (scaling == Scaling::Standard),
                 "the scaling does not fit the format");
  List<double> mean(table ? static_cast<std::size_t>(schema.width) : 0);
  List<double> scale(static_cast<std::size_t>(schema.width));
  loader.numbers("mean", mean.data(), mean.ssize());
  loader.numbers("scale", scale.data(), scale.ssize());
  loader.require(std::all_of(scale.begin(), scale.end(), [&](double s) { return table ? s > 0 : s >= 0; }),
                 "a scale is not positive");

  List<feature::Any> parts;
  for (const Column& column : schema.features()) {
    if (column.role == Role::Number) {
      parts.push_back(feature::Number{mean[parts.ssize()], scale[parts.ssize()], scaling != Scaling::None});
    } else {
      feature::Category category{Vocabulary(Matching::ByValue)};
      loader.list("words", category.values);
      parts.emplace_back(std::move(category));
    }
  }
  if (!table) {
    schema.columns = Schema::svmlight().columns;
    parts.emplace_back(feature::Sparse{scaling, std::move(scale)});
  }
  schema.number_columns();
  return {std::move(schema), std::move(parts)};
}

}  // namespace perceptron::detail
