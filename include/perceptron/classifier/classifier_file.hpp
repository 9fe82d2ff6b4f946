#pragma once

// The fields of a Classifier's file, which end with those of its model. docs/model-file.md describes them.

#include "classifier.hpp"
#include "version_1.hpp"

namespace perceptron {
namespace detail {

template <class Archive, class SchemaT>
void transfer_schema(Archive& archive, SchemaT& schema) {
  archive.choice("format", schema.format, {"csv", "svmlight"});
  std::string delimiter(schema.delimiter == '\0' ? 0 : 1, schema.delimiter);
  archive.field("layout", schema.header, delimiter, schema.margin, schema.width);
  Matching matching = schema.classes.matching();
  archive.choice("matching", matching, {"loose", "by-value"});
  if constexpr (Archive::loading) {
    archive.require(delimiter.size() <= 1 && (delimiter.empty() || can_delimit(delimiter[0])) && schema.margin >= 0,
                    "the layout is impossible");
    schema.delimiter = delimiter[0];
    schema.classes = Vocabulary(matching);
  }
  archive.list("classes", schema.classes);
  archive.count("columns", schema.columns);
  for (auto& column : schema.columns) {
    archive.choice("column", column.role, {"number", "category", "date", "sparse", "label", "id", "ignored"});
    archive.value(column.name);
    auto& notation = column.notation;
    if (column.role == Role::Number) {
      archive.field("notation", notation.decimal_comma, notation.grouped, notation.unit, column.empty);
    }
    if (column.role == Role::Date) {
      archive.choice("date-order", notation.date_order, {"unknown", "day-first", "month-first"});
    }
  }
  require_shape(1, schema.width);
  const auto count = [&](Role role) { return schema.names_of(role).size(); };
  archive.require(schema.format == Format::Csv
                      ? schema.width == schema.features().ssize() && count(Role::Label) == 1 && count(Role::Sparse) == 0
                      : schema.columns.size() == 1 && count(Role::Sparse) == 1,
                  "the columns do not fit the format");
}

inline void transfer_encoder(Saver& saver, const Encoder& encoder) {
  transfer_schema(saver, encoder.schema());
  for (Index j = 0; j < encoder.parts().ssize(); ++j) {
    FeatureKinds::transfer(saver, encoder.parts()[j], encoder.columns()[j].role, encoder.schema().classes.matching());
  }
}

inline void transfer_encoder(Loader& loader, Encoder& encoder) {
  if (loader.version() == 1) return void(encoder = load_version_1_encoder(loader));
  Schema schema;
  transfer_schema(loader, schema);
  schema.number_columns();
  List<feature::Any> parts;
  for (const Column& column : schema.features()) {
    FeatureKinds::transfer(loader, parts.emplace_back(), column.role, schema.classes.matching());
  }
  encoder = {std::move(schema), std::move(parts)};
}

/// Whether the value is there, and then what transfer(value) says.
template <class Archive, class Optional, class Value, class Transfer>
void transfer_optional(Archive& archive, std::string_view key, Optional& optional, const Value& blank,
                       const Transfer& transfer) {
  bool present = optional.has_value();
  archive.field(key, present);
  if (!present) return;
  Value value = optional.value_or(blank);
  transfer(value);
  if constexpr (Archive::loading) optional = value;
}

template <class Archive, class SettingsT>
void transfer_classifier_settings(Archive& archive, SettingsT& settings) {
  transfer_options(archive, settings.options, settings.scheme);
  transfer_optional(archive, "has-kernel", settings.kernel, kernel::Any{},
                    [&](kernel::Any& kernel) { transfer_kernel(archive, kernel); });
  archive.field("scale", settings.scale);
  archive.field("balanced", settings.balanced);
  archive.list("start", settings.start);
  archive.field("start-bias", settings.start_bias);
  archive.field("epochs", settings.epochs);
  archive.field("stop-when-clean", settings.stop_when_clean);
  transfer_optional(archive, "consecutive", settings.consecutive, stop::ConsecutiveCorrect{},
                    [&](stop::ConsecutiveCorrect& policy) {
                      Count count = policy.count();
                      archive.value(count);
                      if (count != 0) policy = stop::ConsecutiveCorrect{count};
                    });
  transfer_optional(archive, "max-updates", settings.max_updates, stop::MaxUpdates{1}, [&](stop::MaxUpdates& policy) {
    Count count = policy.count();
    archive.value(count);
    policy = stop::MaxUpdates{count};
  });
  transfer_optional(archive, "patience", settings.patience, Count{1}, [&](Count& epochs) { archive.value(epochs); });
}

/// Version 1 saved no Settings. These are what its model shows of them.
template <class Model>
Settings settings_of(const Model& model, const Encoder& encoder) {
  const bool has_numbers = encoder.schema().names_of(Role::Category).size() < encoder.columns().size();
  Settings settings{.options = model.options(), .scale = !has_numbers || encoder.scaling() != Scaling::None};
  if constexpr (HasClasses<Model>) settings.scheme = model.scheme();
  if constexpr (Dual<Model>) settings.kernel = model.kernel();
  return settings;
}

}  // namespace detail

template <class Archive, class Self>
void Classifier::transfer(Archive& archive, Self& self) {
  bool has_settings = true;
  if constexpr (Archive::loading) {
    has_settings = archive.version() >= 2;
    self = Classifier(
        {.options = {.threads = self.settings_.options.threads, .gram_budget = self.settings_.options.gram_budget}});
  } else {
    detail::require_trained(!self.class_rows_.empty());
  }
  detail::transfer_kind(archive, detail::Kind::Classifier);
  if (has_settings) detail::transfer_classifier_settings(archive, self.settings_);
  detail::transfer_encoder(archive, self.encoder_);
  const Index classes = self.encoder_.schema().classes.size();
  archive.list("class-rows", self.class_rows_);
  archive.require(classes >= 2 && self.class_rows_.ssize() == classes, "the number of classes is wrong");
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
  }
  std::visit(
      [&](auto& model) {
        detail::transfer(archive, model);
        archive.require(model.dimension() == self.encoder_.dimension(), "the model does not fit the columns");
        if constexpr (requires { model.classes(); }) {
          archive.require(model.classes() == classes, "the model does not fit the classes");
        }
        if constexpr (Archive::loading) {
          if (!has_settings) self.settings_ = detail::settings_of(model, self.encoder_);
        }
      },
      self.model_);
}

}  // namespace perceptron
