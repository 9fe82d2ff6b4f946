#pragma once

#include "encoder.hpp"

namespace perceptron::detail {

/// What the training rows show, gathered a chunk at a time. The result does not depend on where the chunks were cut.
class Census {
 public:
  explicit Census(const Table& first) : source_(first.source), schema_(first.schema) {
    schema_.classes = {};
    for (const Column& column : schema_.features()) columns_.push_back({.is_text = column.role == Role::Text});
  }

  Count rows() const { return rows_; }
  Count missing_cells() const {
    Count missing = 0;
    for (const Figures& column : columns_) missing += rows_ - column.count;
    return missing;
  }

  void add(const Table& table, Span rows) {
    if (table.class_ids.count() != table.size()) fail(source_, " was read without its labels");
    rows_ += rows.size;
    count_names(table.schema.classes, schema_.classes, class_rows_, rows,
                [&](Index row) { return table.class_ids[row]; });
    if (schema_.classes.size() > limits::classes) {
      fail(source_, " has more than ", limits::classes, " classes, which is the limit");
    }
    if (schema_.format == Format::Svmlight) return add_sparse(table, rows);
    for (Index at = 0; at < rows.size; ++at) {
      for_each_entry(table.dense.rows()[rows[at]], [&](Index j, double cell) {
        if (is_finite(cell)) columns_[j].add(cell);
      });
    }
    for (Index j = 0; j < columns_.count(); ++j) {
      if (!columns_[j].is_text) continue;
      count_names(table.words[j], columns_[j].words, columns_[j].word_rows, rows, [&](Index row) {
        const double cell = table.dense.rows()[row][j];
        return is_finite(cell) ? static_cast<int>(cell) : -1;
      });
      if (columns_[j].count > 100'000) refuse_identifiers(j);  // early, before the words fill the memory
    }
  }

  /// For a stream that can be seen only in part: classes and features that may yet come.
  void expect(const std::vector<std::string>& classes, Index highest_index) {
    for (const std::string& name : classes) schema_.classes.add(name);
    class_rows_.set_count(schema_.classes.size());
    if (schema_.format == Format::Csv) return;
    require_shape(1, highest_index + 1);
    largest_.set_count(std::max(largest_.count(), highest_index + 1));
    std::replace(largest_.begin(), largest_.end(), 0.0, 1.0);
  }

  /// The rows of each of these classes.
  List<Count> rows_of(const Vocabulary& classes) const {
    List<Count> counts;
    for (const int id : classes.numbers_in(schema_.classes)) counts.push_back(class_rows_[id]);
    return counts;
  }

  Encoder encoder(bool scales) const {
    if (rows_ == 0) fail(source_, " has no rows");
    refuse_labels();
    Encoder encoder;
    encoder.schema = schema_;
    encoder.schema.classes = schema_.classes.sorted();
    if (schema_.format == Format::Svmlight) {
      encoder.scale = largest_;
      encoder.schema.width = largest_.count();
      const bool thin =
          100 * static_cast<double>(non_zeros_) < static_cast<double>(rows_) * static_cast<double>(largest_.size());
      encoder.scaling = thin ? Scaling::MaxAbsUnitRows : Scaling::MaxAbs;
    } else {
      encoder.scaling = Scaling::Standard;
      for (Index j = 0; j < columns_.count(); ++j) {
        refuse_identifiers(j);
        encoder.words.push_back(columns_[j].words.sorted());
        encoder.mean.push_back(columns_[j].is_text ? 0 : columns_[j].mean());
        encoder.scale.push_back(columns_[j].is_text ? 1 : columns_[j].deviation());
        if (!is_finite(encoder.mean[j] + encoder.scale[j])) {
          fail(source_, ": overflow: the values of ", shown(schema_.features()[j].name), " are too large to add up");
        }
      }
    }
    if (!scales) encoder.scaling = Scaling::None;
    encoder.lay_out();
    require_shape(encoder.schema.classes.size(), encoder.dimension());
    return encoder;
  }

 private:
  /// Sums are taken from the column's first value, so that a large offset does not cancel.
  struct Figures {
    bool is_text = false;
    Count count = 0;
    double origin = 0;
    double sum = 0;
    double squares = 0;
    double farthest = 0;
    Vocabulary words{};
    List<Count> word_rows{};

    void add(double value) {
      if (count++ == 0) origin = value;
      const double offset = value - origin;
      sum += offset;
      squares += rounded_product(offset, offset);
      farthest = std::max(farthest, std::abs(offset));
    }
    double mean() const { return count == 0 ? 0 : origin + sum / static_cast<double>(count); }
    /// Where the squares overflow or vanish, half the spread stands in. A constant column gets 1.
    double deviation() const {
      if (farthest == 0) return 1;
      const double shift = sum / static_cast<double>(count);
      const double variance = squares / static_cast<double>(count) - rounded_product(shift, shift);
      return is_positive(variance) ? std::sqrt(variance) : std::max(farthest / 2, std::numeric_limits<double>::min());
    }
  };

  /// Adds to `ours` the names that these rows use, and counts them. id_of(row) is a number in `theirs`, or -1.
  template <class IdOf>
  static void count_names(const Vocabulary& theirs, Vocabulary& ours, List<Count>& counts, Span rows,
                          const IdOf& id_of) {
    List<Count> seen(static_cast<std::size_t>(theirs.size()));
    for (Index at = 0; at < rows.size; ++at) {
      if (const int id = id_of(rows[at]); id >= 0) ++seen[id];
    }
    for (Index id = 0; id < seen.count(); ++id) {
      if (seen[id] == 0) continue;
      const int own = ours.add(theirs[id]);
      counts.set_count(ours.size());
      counts[own] += seen[id];
    }
  }

  void add_sparse(const Table& table, Span rows) {
    largest_.set_count(std::max(largest_.count(), table.dimension()));
    for (Index at = 0; at < rows.size; ++at) {
      for_each_entry(table.sparse.rows()[rows[at]], [&](Index j, double value) {
        largest_[j] = std::max(largest_[j], std::abs(value));
        non_zeros_ += value != 0 ? 1 : 0;
      });
    }
  }

  void refuse_identifiers(Index j) const {
    if (columns_[j].words.size() < 4 || columns_[j].words.size() < columns_[j].count) return;
    fail(source_, ": ", shown(schema_.features()[j].name), " has a different word in every row, such as ",
         shown(columns_[j].words[0]), ", so nothing can be learnt from it: leave it out with --ignore");
  }

  void refuse_labels() const {
    const auto label = std::find_if(schema_.columns.begin(), schema_.columns.end(),
                                    [](const Column& c) { return c.role == Role::Label; });
    const std::string name = label == schema_.columns.end() ? "the label" : "the label, " + shown(label->name) + ",";
    if (schema_.classes.size() == 1) {
      fail(source_, ": ", name, " is ", shown(schema_.classes[0]),
           " in every row. There is only one class: add rows of another, or choose another column with --label");
    }
    const auto is_fraction = [](const std::string& text) {
      const double number = parse_number(text).value_or(0);
      return number != std::floor(number);
    };
    const auto& names = schema_.classes.names();
    const bool measured = std::count_if(names.begin(), names.end(), is_fraction) > 12;
    if (measured || (rows_ >= 20 && 4 * schema_.classes.size() > 3 * rows_)) {
      fail(source_, ": ", name, " has ", schema_.classes.size(), " values in ", rows_,
           " rows, like a measurement and not a class: choose another column with --label");
    }
  }

  std::string source_;
  Schema schema_;
  Count rows_ = 0;
  List<Count> class_rows_;
  List<Figures> columns_;
  List<double> largest_;
  Count non_zeros_ = 0;
};

}  // namespace perceptron::detail
