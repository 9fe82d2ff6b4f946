#pragma once

#include "../io/guess/columns.hpp"
#include "encoder.hpp"

namespace perceptron::detail {

/// What the training rows show, gathered a chunk at a time. The result does not depend on where the chunks were cut.
class TableSurvey {
 public:
  TableSurvey(const Table& first, const feature::Recipe& recipe)
      : recipe_(recipe), source_(first.source), schema_(first.schema), columns_(schema_.features()) {
    schema_.classes = {};
    for (const Column& column : columns_) surveys_.push_back(FeatureKinds::survey_for(column.role, recipe));
  }

  Count rows() const { return rows_; }
  const Vocabulary& classes() const { return schema_.classes; }

  Count missing_cells() const {
    Count missing = 0;
    for (const FeatureKinds::Survey& survey : surveys_) {
      missing += std::visit([](const auto& s) { return s.missing; }, survey);
    }
    return missing;
  }

  /// The rows of each of these classes.
  List<Count> rows_of(const Vocabulary& names) const {
    List<Count> counts;
    for (const int id : names.numbers_in(schema_.classes)) counts.push_back(class_rows_[id]);
    return counts;
  }

  void add(const Table& table, feature::Rows rows) {
    rows_ += std::ssize(rows);
    schema_.width = std::max(schema_.width, table.schema.width);
    add_classes(table, rows);
    List<feature::Observe> observers;
    for (Index j = 0; j < columns_.ssize(); ++j) {
      std::visit([&](auto& survey) { observers.push_back(survey.observer(table, columns_[j])); }, surveys_[j]);
    }
    for_each_run(rows, rows_in_cache, [&](feature::Rows run) {
      for (const feature::Observe& observe : observers) observe(run);
    });
  }

  Encoder fit() const {
    if (rows_ == 0) fail(source_, " has no rows");
    refuse_labels();
    Schema schema = schema_;
    schema.classes = schema_.classes.sorted();
    // Each class has a weight for each term, so with many classes the texts share fewer.
    constexpr Index weights_for_texts = Index{1} << 25U;
    feature::Recipe recipe = recipe_;
    recipe.most_terms =
        weights_for_texts / schema.classes.size() / std::max<Index>(std::ssize(schema.names_of(Role::FreeText)), 1);
    List<feature::Any> parts;
    for (Column& column : schema.columns) {
      if (!column.is_feature()) continue;
      parts.push_back(std::visit([&](const auto& survey) { return feature::Any(survey.fit(column, recipe)); },
                                 surveys_[parts.ssize()]));
    }
    Encoder encoder(std::move(schema), std::move(parts));
    require_shape(schema_.classes.size(), encoder.dimension());
    return encoder;
  }

 private:
  void add_classes(const Table& table, feature::Rows rows) {
    require_labels(table);
    const Vocabulary& theirs = table.schema.classes;
    List<Count> counts(theirs.names().size());
    for (const int row : rows) ++counts[table.class_ids[row]];
    for (Index id = 0; id < counts.ssize(); ++id) {
      if (counts[id] == 0) continue;
      const int own = schema_.classes.add(theirs[id]);
      class_rows_.resize(schema_.classes.size());
      class_rows_[own] += counts[id];
    }
    schema_.classes.add_spellings_from(theirs);
    if (schema_.classes.size() > limits::classes) {
      fail(source_, " has more than ", limits::classes, " classes, which is the limit");
    }
  }

  void refuse_labels() const {
    const std::vector<std::string> label = schema_.names_of(Role::Label);
    const auto refuse = [&](const auto&... why) {
      fail_with({joined(source_, ": the label", label.empty() ? " " : ", " + shown(label[0]) + ", ", why...),
                 label.empty() ? Remedy::None : Remedy::Label});
    };
    const std::vector<std::string>& names = schema_.classes.names();
    if (names.size() == 1) {
      refuse("is ", shown(names[0]), " in every row. There is only one class: add rows of another");
    }
    const auto is_fraction = [](const std::string& name) { return !is_whole(parse_number(name).value_or(0)); };
    if (looks_measured(std::ssize(names), std::count_if(names.begin(), names.end(), is_fraction), rows_)) {
      refuse("has ", names.size(), " values in ", rows_, " rows, like a measurement and not a class");
    }
  }

  feature::Recipe recipe_;
  std::string source_;
  Schema schema_;
  List<Column> columns_;
  List<FeatureKinds::Survey> surveys_;
  Count rows_ = 0;
  List<Count> class_rows_;
};

}  // namespace perceptron::detail
