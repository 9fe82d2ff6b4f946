#pragma once

#include <numeric>

#include "../data/training_set.hpp"
#include "table.hpp"

namespace perceptron {

/// A Table of numbers as a TrainingSet. If every class is a different integer, those are the labels; otherwise the
/// labels are 0, 1, 2 ... in the sorted order of the names.
template <Format From>
class NumericTable : public Table {
 public:
  explicit NumericTable(Table table) : Table(std::move(table)) {
    detail::Numbering<std::uint64_t> distinct;
    for (const std::string& name : schema.classes.names()) {
      const double number = parse_number(name).value_or(0.5);
      if (!detail::is_whole(number) || std::abs(number) >= 1e9) break;
      labels_.push_back(static_cast<int>(number));
      distinct.add(static_cast<std::uint64_t>(labels_.back()));
    }
    if (distinct.size() < schema.classes.size()) {
      labels_.resize(schema.classes.size());
      std::iota(labels_.begin(), labels_.end(), 0);
    }
    for (const Column& column : schema.columns) {
      if (column.role == Role::Category || column.role == Role::Date || column.role == Role::FreeText)
        other_column_ = column.name;
    }
  }

  auto feature_matrix() const {
    if (other_column_) {
      detail::fail(source, ": ", shown(*other_column_),
                   " holds words or dates; ignore it, or train a Classifier, which encodes them");
    }
    if constexpr (From == Format::Csv) {
      return dense.matrix();
    } else {
      return sparse.matrix();
    }
  }

  /// A dense row is a Map; a sparse one is a copy.
  auto features(Index i) const {
    if constexpr (From == Format::Csv) {
      return Eigen::Map<const Vector<double>>(feature_matrix().row(i).data(), dimension());
    } else {
      return Eigen::SparseVector<double>(feature_matrix().row(i).transpose());
    }
  }

  int label(Index i) const {
    detail::require_labels(*this);
    return labels_[class_ids[i]];
  }

  /// The label of the class with this name, as for `one_against_rest(table, table.label_of("R"))`.
  int label_of(std::string_view name) const {
    const int id = schema.classes.find(name);
    if (id < 0) detail::fail(source, " has no class ", shown(name));
    return labels_[id];
  }

 private:
  List<int> labels_;
  std::optional<std::string> other_column_;
};

}  // namespace perceptron
