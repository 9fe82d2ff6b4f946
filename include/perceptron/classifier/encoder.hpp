#pragma once

#include <variant>

#include "../core/pages.hpp"
#include "../core/span.hpp"
#include "../data/targets.hpp"
#include "../io/table.hpp"

namespace perceptron {

enum class Scaling {
  None,
  Standard,        ///< (x - mean) / scale, for the numbers of a table
  MaxAbs,          ///< x / scale, for svmlight
  MaxAbsUnitRows,  ///< the same, and then each row is divided by its length
};

/// Turns the rows of a file into features. A number is scaled; a missing one is the training mean. A column of words
/// becomes one feature a word, 1 or 0; a word that is missing or new sets none.
struct Encoder {
  Schema schema;
  Scaling scaling = Scaling::None;
  List<double> mean;       ///< for each feature column of a table
  List<double> scale;      ///< its standard deviation; for svmlight the largest magnitude, and 0 if never seen
  List<Vocabulary> words;  ///< for each feature column of a table

  // These follow from the rest, by `lay_out`.
  List<Index> offsets;  ///< where each feature column's features start, and at the end how many there are
  List<std::string> names;
  List<char> is_text;

  void lay_out() {
    offsets = {0};
    is_text.clear();
    names.clear();
    for (const Column& column : schema.features()) {
      names.push_back(column.name);
      is_text.push_back(column.role == Role::Text ? 1 : 0);
      offsets.push_back(offsets.back() + (column.role == Role::Text ? words[is_text.count() - 1].size() : 1));
    }
  }

  bool is_table() const { return schema.format == Format::Csv; }
  Index dimension() const { return is_table() ? offsets.back() : schema.width; }
  /// The dimension, less the column 0 that an svmlight file which counts from 1 leaves empty.
  Index features() const { return dimension() - (!is_table() && scale[0] == 0 ? 1 : 0); }

  /// "bill_length_mm", "island=Dream", or an svmlight index.
  std::string feature_name(Index feature) const {
    if (!is_table()) return detail::to_text(feature);
    const Index j = std::upper_bound(offsets.begin(), offsets.end(), feature) - offsets.begin() - 1;
    return is_text[j] == 0 ? names[j] : names[j] + "=" + words[j][feature - offsets[j]];
  }

  using Features = std::variant<detail::DenseStore<double>, detail::SparseStore<double>>;

  /// Replaces `features` with those of some rows. svmlight stays sparse, and a table becomes so if words make it wide.
  void encode(const Table& table, detail::Span rows, Features& features) const {
    require_same_columns(table);
    const bool sparse = !is_table() || dimension() > 3 * schema.width + 32;
    if (sparse && features.index() == 0) features = detail::SparseStore<double>{};
    if (!sparse && features.index() == 1) features = detail::DenseStore<double>{};
    std::visit(
        [&](auto& store) {
          store.clear();
          store.width = dimension();
        },
        features);
    if (!is_table()) return encode_sparse(table, rows, std::get<1>(features));
    std::visit([&](auto& store) { encode_table(table, rows, store); }, features);
  }

  Features encode(const Table& table, detail::Span rows) const {
    Features features;
    encode(table, rows, features);
    return features;
  }

 private:
  void require_same_columns(const Table& table) const {
    const auto same = [](const Column& a, const Column& b) { return a.role == b.role && a.name == b.name; };
    const List<Column>& theirs = table.schema.columns;
    if (table.schema.format != schema.format ||
        !std::equal(theirs.begin(), theirs.end(), schema.columns.begin(), schema.columns.end(), same)) {
      detail::fail(table.source,
                   " does not have the training file's columns: read it with the classifier's read_options()");
    }
  }

  template <class Held>
  void encode_table(const Table& table, detail::Span rows, Held& store) const {
    constexpr bool sparse = std::same_as<Held, detail::SparseStore<double>>;
    List<List<int>> known;
    for (Index j = 0; j < words.count(); ++j) known.push_back(table.words[j].numbers_in(words[j]));
    store.values.make_room(rows.size * (sparse ? schema.width : dimension()));
    detail::prefer_huge_pages(store.values.data(), static_cast<Index>(store.values.capacity()));
    for (Index at = 0; at < rows.size; ++at) {
      if constexpr (!sparse) store.values.set_count(++store.height * store.width);
      const auto put = [&](Index feature, double value) {
        if constexpr (sparse) {
          store.add_entry(feature, value);
        } else {
          store.values[at * store.width + feature] = value;
        }
      };
      detail::for_each_entry(table.dense.rows()[rows[at]], [&](Index j, double cell) {
        const bool present = detail::is_finite(cell);
        if (is_text[j] == 0) {
          const double value = present ? cell : mean[j];
          put(offsets[j], scaling == Scaling::None ? value : (value - mean[j]) / scale[j]);
        } else if (const int word = present ? known[j][static_cast<Index>(cell)] : -1; word >= 0) {
          put(offsets[j] + word, 1);
        }
      });
      if constexpr (sparse) store.end_row();
    }
  }

  void encode_sparse(const Table& table, detail::Span rows, detail::SparseStore<double>& store) const {
    store.values.make_room(table.sparse.values.count());
    store.columns.make_room(table.sparse.values.count());
    detail::prefer_huge_pages(store.values.data(), table.sparse.values.count());
    for (Index at = 0; at < rows.size; ++at) {
      double squares = 0;
      detail::for_each_entry(table.sparse.rows()[rows[at]], [&](Index j, double value) {
        if (j >= schema.width || scale[j] == 0) return;
        const double scaled = scaling == Scaling::None ? value : value / scale[j];
        store.add_entry(j, scaled);
        squares += detail::rounded_product(scaled, scaled);
      });
      if (scaling == Scaling::MaxAbsUnitRows && squares > 0) {
        if (!detail::is_finite(squares)) {
          detail::fail_at(table.source, table.lines[rows[at]], 0, "overflow: a value is far beyond those in training");
        }
        const Index start = store.starts.back();
        Eigen::Map<Eigen::ArrayXd>(store.values.data() + start, store.values.count() - start) /= std::sqrt(squares);
      }
      store.end_row();
    }
  }
};

}  // namespace perceptron
