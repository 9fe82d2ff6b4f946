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
    archive.choice("column", column.role,
                   {"number", "category", "date", "sparse", "free-text", "label", "id", "ignored"});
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

/// Saves or loads whether the value is there and, if it is, the fields that transfer(value) lists.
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
  if (archive.version() < 3) return;
  archive.field("bins-ranks-idf", settings.bins, settings.ranks, settings.idf);
  archive.field("relevance", settings.relevance);
  archive.field("compact-whiten-landmarks", settings.compact, settings.whiten, settings.landmarks);
  checked(settings);
}

/// What the held-out rows showed.
template <class Archive, class FittedT>
void transfer_findings(Archive& archive, FittedT& fitted) {
  transfer_optional(archive, "sharpness", fitted.calibration, Calibration{}, [&](Calibration& calibration) {
    archive.value(calibration.sharpness);
    archive.require(calibration.sharpness > 0, "the sharpness is not positive");
  });
  archive.field("ranked-on", fitted.importance.rows, fitted.importance.held_out);
  archive.count("ranked", fitted.importance.columns);
  for (auto& column : fitted.importance.columns)
    archive.field("loses", column.column, column.log_loss, column.accuracy);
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
  if constexpr (Archive::loading) {
    const Options& own = self.settings().options;
    self = Classifier({.options = {.threads = own.threads, .gram_budget = own.gram_budget}});
  } else {
    static_cast<void>(self.trained());
  }
  auto& trained = self.fitted_.trained;
  detail::transfer_kind(archive, detail::Kind::Classifier);
  if (archive.version() >= 2) detail::transfer_classifier_settings(archive, trained.settings);
  detail::transfer_encoder(archive, trained.encoder);
  const Index classes = trained.classes().size();
  archive.list("class-rows", trained.class_rows);
  archive.require(classes >= 2 && trained.class_rows.ssize() == classes, "the number of classes is wrong");
  archive.field("missing-cells", trained.missing_cells);
  const bool compact = detail::is_compact_dual(trained.settings);
  if (archive.version() >= 3) {
    detail::transfer_findings(archive, self.fitted_);
    if constexpr (Archive::loading) trained.weighting.compact = compact;
    detail::Weighting::transfer(archive, trained.weighting, trained.encoder.dimension());
    detail::Lessons::transfer(archive, trained.lessons, trained.encoder);
  }

  bool dual = trained.model.index() >= 2;
  archive.choice("form", dual, {"primal", "dual"});
  archive.require(dual || !compact, "a compact model is dual");
  if constexpr (Archive::loading) {
    const Settings blank{.options = {.threads = trained.settings.options.threads}};
    trained.model = compact        ? detail::dual_model<float>(blank, {}, classes == 2)
                    : dual         ? detail::dual_model<double>(blank, {}, classes == 2)
                    : classes == 2 ? Model(Perceptron<double>(blank.options))
                                   : Model(MulticlassPerceptron<double>(blank.scheme, blank.options));
  }
  std::visit(
      [&](auto& model) {
        detail::transfer(archive, model);
        archive.require(model.dimension() == trained.weighting.dimension(trained.encoder.dimension()),
                        "the model does not fit the columns");
        if constexpr (requires { model.classes(); }) {
          archive.require(model.classes() == classes, "the model does not fit the classes");
        }
        if constexpr (requires { model.support(); }) {
          archive.require(trained.lessons.support_rows <= std::ssize(model.support()),
                          "the lessons do not fit the model");
        }
        if constexpr (Archive::loading) {
          if (archive.version() == 1) trained.settings = detail::settings_of(model, trained.encoder);
        }
      },
      trained.model);
}

}  // namespace perceptron
