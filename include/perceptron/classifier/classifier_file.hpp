#pragma once

// The fields of a Classifier's file, which end with those of its model.

#include "classifier.hpp"

namespace perceptron {
namespace detail {

template <class Archive, class Names>
void transfer_names(Archive& archive, std::string_view key, Names& vocabulary) {
  List<std::string> names(vocabulary.names().begin(), vocabulary.names().end());
  archive.count(key, names);
  for (std::string& name : names) {
    archive.value(name);
    if constexpr (Archive::loading) vocabulary.add(name);
  }
  archive.require(vocabulary.size() == names.count(), "a name comes twice");
}

template <class Archive, class Held>
void transfer_encoder(Archive& archive, Held& encoder) {
  auto& schema = encoder.schema;
  archive.choice("format", schema.format, {"csv", "svmlight"});
  archive.field("header", schema.header);
  transfer_names(archive, "classes", schema.classes);
  archive.count("columns", schema.columns);
  for (auto& column : schema.columns) {
    archive.choice("column", column.role, {"number", "text", "label", "ignored"});
    archive.value(column.name);
  }
  archive.field("width", schema.width);
  const bool table = encoder.is_table();
  const auto labels = std::count_if(schema.columns.begin(), schema.columns.end(),
                                    [](const Column& c) { return c.role == Role::Label; });
  archive.require(table ? schema.width == schema.features().count() && labels == 1 : schema.columns.empty(),
                  "the columns do not fit the width");
  require_shape(1, schema.width);

  archive.choice("scaling", encoder.scaling, {"none", "standard", "max-abs", "max-abs-unit-rows"});
  archive.require(encoder.scaling == Scaling::None || table == (encoder.scaling == Scaling::Standard),
                  "the scaling does not fit the format");
  if constexpr (Archive::loading) {
    encoder.scale.set_count(schema.width);
    encoder.mean.set_count(table ? schema.width : 0);
    encoder.words.set_count(table ? schema.width : 0);
  }
  archive.numbers("mean", encoder.mean.data(), encoder.mean.count());
  archive.numbers("scale", encoder.scale.data(), encoder.scale.count());
  archive.require(
      std::all_of(encoder.scale.begin(), encoder.scale.end(), [&](double s) { return table ? s > 0 : s >= 0; }),
      "a scale is not positive");
  const List<Column> features = schema.features();
  for (Index j = 0; j < features.count(); ++j) {
    if (features[j].role == Role::Text) transfer_names(archive, "words", encoder.words[j]);
  }
  if constexpr (Archive::loading) encoder.lay_out();
}

}  // namespace detail

template <class Archive, class Self>
void Classifier::transfer(Archive& archive, Self& self) {
  if constexpr (Archive::loading) {
    self.encoder_ = {};
  } else {
    detail::require_trained(!self.class_rows_.empty());
  }
  detail::transfer_kind(archive, detail::Kind::Classifier);
  detail::transfer_encoder(archive, self.encoder_);
  const Index classes = self.encoder_.schema.classes.size();
  archive.count("class-rows", self.class_rows_);
  for (auto& rows : self.class_rows_) archive.value(rows);
  archive.require(classes >= 2 && self.class_rows_.count() == classes, "the number of classes is wrong");
  archive.field("missing-cells", self.missing_cells_);

  bool dual = self.model_.index() >= 2;
  archive.choice("form", dual, {"primal", "dual"});
  if constexpr (Archive::loading) {
    const Options options{.threads = self.settings_.options.threads};
    const std::array<Model, 4> models{Perceptron<double>(options),
                                      MulticlassPerceptron<double>(Multiclass::Joint, options),
                                      DualPerceptron<double, kernel::Any>(options),
                                      MulticlassDualPerceptron<double, kernel::Any>(Multiclass::Joint, {}, options)};
    self.model_ = models[(dual ? 2U : 0U) + (classes == 2 ? 0U : 1U)];
    self.settings_ = {};
    self.settings_.options.threads = options.threads;
  }
  std::visit(
      [&](auto& model) {
        detail::transfer(archive, model);
        archive.require(model.dimension() == self.encoder_.dimension(), "the model does not fit the columns");
        if constexpr (requires { model.classes(); }) {
          archive.require(model.classes() == classes, "the model does not fit the classes");
        }
      },
      self.model_);
}

}  // namespace perceptron
