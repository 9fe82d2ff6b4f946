#pragma once

#include <numeric>

#include "../core/pages.hpp"
#include "any.hpp"
#include "unknown_values.hpp"

namespace perceptron {
namespace detail {

inline List<int> all_rows(const Table& table) {
  List<int> rows(table.lines.size());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

/// So many rows of a table stay in the cache while each of their columns is visited.
inline constexpr std::size_t rows_in_cache = 64;

template <std::invocable<feature::Rows> Visit>
void for_each_run(feature::Rows rows, std::size_t length, const Visit& visit) {
  for (std::size_t at = 0; at < rows.size(); at += length) visit(rows.subspan(at, std::min(length, rows.size() - at)));
}

}  // namespace detail

/// Turns rows into features: those of each feature column, side by side.
class Encoder {
 public:
  /// svmlight rows stay sparse, and a table becomes so if its categories make it wide.
  using Features = std::variant<DenseStore<double>, SparseStore<double>>;

  Encoder() = default;
  /// `parts` has one for each of `schema.features()`.
  Encoder(Schema schema, List<feature::Any> parts)
      : schema_(std::move(schema)), columns_(schema_.features()), parts_(std::move(parts)) {
    for (Index c = 0, j = 0; c < schema_.columns.ssize(); ++c) {
      const auto* category = schema_.columns[c].is_feature() ? std::get_if<feature::Category>(&parts_[j++]) : nullptr;
      if (category == nullptr) continue;
      auto& known = schema_.columns[c].values;
      if (category->size() > 4096) {
        known = nullptr;
      } else if (!known || known->names() != category->values.names()) {
        known = std::make_shared<Vocabulary>(category->values);
      }
    }
    for (const feature::Any& part : parts_) {
      std::visit(
          [&](const auto& fitted) {
            offsets_.push_back(offsets_.back() + fitted.size());
            filled_ += fitted.filled();
            scaling_ = std::max(scaling_, fitted.scaling());
          },
          part);
    }
    const Index all = schema_.columns.ssize();
    for (const Index count : {schema_.width, all, all - 1, all - 1 - std::ssize(schema_.names_of(Role::Ignored))}) {
      const List<Index> places = schema_.places_in_row(count);
      if (places.empty()) continue;
      RowShape& shape = row_shapes_.emplace_back(RowShape{count, {}});
      for (Index c = 0; c < all; ++c) {
        if (schema_.columns[c].is_feature()) shape.places.push_back(places[c]);
      }
    }
  }

  const Schema& schema() const { return schema_; }
  /// The feature columns, what was learnt about each, and where each one's features start.
  const List<Column>& columns() const { return columns_; }
  const List<feature::Any>& parts() const { return parts_; }
  const List<Index>& offsets() const { return offsets_; }
  Scaling scaling() const { return scaling_; }

  Index dimension() const { return offsets_.back(); }
  /// How many features there are before any number is cut into bins, less the feature 0 that an svmlight file which
  /// counts from 1 leaves empty.
  Index features() const {
    Index count = dimension();
    for (const feature::Any& part : parts_) {
      if (const auto* bins = std::get_if<feature::Bins>(&part)) count -= bins->size() - 1;
      if (const auto* sparse = std::get_if<feature::Sparse>(&part))
        count -= !sparse->is_packed() && sparse->largest[0] == 0 ? 1 : 0;
      if (const auto* narrow = std::get_if<feature::Narrow>(&part))
        count = narrow->columns.ssize() - (narrow->offsets[1] == 0 ? 1 : 0);
    }
    return count;
  }

  /// About how many numbers an encoded row of this table holds.
  Index values_per_row(const Table& table) const {
    Index entries = table.sparse.values.ssize();
    for (const Texts& texts : table.text_columns) entries += 4 * texts.ids.ssize();  // a word, a pair and pieces
    return is_sparse() ? entries / std::max<Index>(table.size(), 1) + 1 + filled_ : dimension();
  }

  /// The place in `columns()` of the one that a feature comes from.
  Index column_of(Index feature) const {
    return std::upper_bound(offsets_.begin(), offsets_.end(), feature) - offsets_.begin() - 1;
  }

  /// "bill_length_mm", "island=Dream", "date on Monday", or an svmlight index.
  std::string feature_name(Index feature) const {
    const Index j = column_of(feature);
    return std::visit([&](const auto& part) { return part.name(columns_[j], feature - offsets_[j]); }, parts_[j]);
  }

  /// The feature's value for one standard deviation of a number, for a category being there, or for an index at its
  /// largest.
  double typical(Index feature) const {
    const Index j = column_of(feature);
    return std::visit([&](const auto& part) { return part.typical(feature - offsets_[j]); }, parts_[j]);
  }

  /// A function that replaces `features` with those of some rows of this table, in the memory that it has. It keeps
  /// what it has looked up, and must not outlive the table or the Encoder.
  std::function<void(feature::Rows, Features&)> for_table(const Table& table) const {
    require_same_columns(table);
    List<feature::Encode> encoders;
    for (Index j = 0; j < parts_.ssize(); ++j) {
      std::visit([&](const auto& part) { encoders.push_back(part.encoder(table, columns_[j])); }, parts_[j]);
    }
    return [this, encoders, per_row = values_per_row(table)](feature::Rows rows, Features& features) {
      with_cleared(features, per_row * std::ssize(rows), [&](auto& store, std::size_t rows_at_once) {
        detail::for_each_run(rows, rows_at_once, [&](feature::Rows run) {
          add_rows(store, std::ssize(run), [&](Index j, const feature::Sink& sink) { encoders[j](run, sink); });
        });
      });
    };
  }

  Features encode(const Table& table, feature::Rows rows) const {
    Features features;
    for_table(table)(rows, features);
    return features;
  }
  Features encode(const Table& table) const { return encode(table, detail::all_rows(table)); }

  /// One row: a value for each feature column. It may also have the other columns of the training file, in their
  /// places. The features are in memory that the thread uses again, so they last until its next such call.
  Features& encode(feature::Values values) const {
    thread_local std::array<Features, 2> dense_and_sparse;
    Features& features = dense_and_sparse[is_sparse() ? 1 : 0];
    const Cells cells = by_column(values);
    Index unknown = 0;
    with_cleared(features, 0, [&](auto& store, std::size_t /*rows_at_once*/) {
      add_rows(store, 1, [&](Index j, const feature::Sink& sink) {
        const auto put = [&](const auto& part) { return part.encode(cells(j), columns_[j], sink); };
        unknown += std::visit(put, parts_[j]) ? 0 : 1;
      });
    });
    if (unknown > 1) {  // Two columns may have changed places.
      List<Categories> row;
      for (Index j = 0; j < columns_.ssize(); ++j) {
        if (columns_[j].role != Role::Category) continue;
        Categories& cell = row.emplace_back();
        cell.ids = {cell.spellings.add(cells(j)[0].text())};
      }
      detail::find_unknown_values("the row", columns_, parts_, row);
    }
    return features;
  }

  /// Adds features for the values of one row that are new, as far as there is room. For each column that grew, it calls
  /// grown(its first feature, the end of its old ones, how many are new).
  template <std::invocable<Index, Index, Index> Grown>
  void extend(feature::Values values, feature::Room room, const Grown& grown) {
    const Cells cells = by_column(values);
    Index added = 0;
    for (Index j = 0; j < parts_.ssize(); ++j) {
      std::visit(
          [&]<feature::Kind Part>(Part& part) {
            if constexpr (feature::Extensible<Part>) {
              const Index before = part.size();
              part.extend(cells(j), {room.features - added, room.rows});
              if (part.size() > before) grown(offsets_[j] + added, offsets_[j + 1] + added, part.size() - before);
              added += part.size() - before;
            }
          },
          parts_[j]);
    }
    if (const auto* sparse = std::get_if<feature::Sparse>(parts_.data())) {  // Readers drop the indices past the width.
      for (Index j = sparse->size() - added; j < sparse->size(); ++j)
        schema_.width = std::max(schema_.width, sparse->index_of(j) + 1);
    }
    if (added > 0) *this = {std::move(schema_), std::move(parts_)};
  }

  void add_class(std::string_view name) { schema_.classes.add(name); }

  /// The cells of each column whose values training never saw. It throws if they are another column's, as they are when
  /// two columns have changed places.
  UnknownValues unknown_values(const Table& table) const {
    require_same_columns(table);
    return detail::find_unknown_values(table.source, columns_, parts_, table.category_columns);
  }

 private:
  /// Where each feature column's value is, in a row of `count` values.
  struct RowShape {
    Index count;
    List<Index> places;
  };

  /// The values of one row, by feature column.
  struct Cells {
    feature::Values values;
    const Index* places;  ///< null if they are all the pairs of one column
    feature::Values operator()(Index j) const {
      return places == nullptr ? values : feature::Values(values.data() + places[j], 1);
    }
  };

  bool has_pairs() const { return columns_[0].role == Role::Sparse; }
  bool is_sparse() const {
    return std::holds_alternative<feature::Sparse>(parts_[0]) || dimension() > 3 * filled_ + 32;
  }

  void require_same_columns(const Table& table) const {
    const auto same = [](const Column& a, const Column& b) { return a.role == b.role && a.name == b.name; };
    const List<Column>& theirs = table.schema.columns;
    if (!std::equal(theirs.begin(), theirs.end(), schema_.columns.begin(), schema_.columns.end(), same)) {
      detail::fail(table.source,
                   " does not have the training file's columns: read it with the classifier's read_options()");
    }
  }

  Cells by_column(feature::Values values) const {
    if (has_pairs()) return {values, nullptr};
    for (const RowShape& shape : row_shapes_) {
      if (shape.count == std::ssize(values)) return {values, shape.places.data()};
    }
    detail::fail("the row has ", values.size(), " values, but the model takes ", schema_.width);
  }

  /// Calls fill(store, how many rows it takes at once) on an empty store of the right kind, with room for `values`.
  template <class Fill>
  void with_cleared(Features& features, Index values, const Fill& fill) const {
    const auto prepared = [&]<class Store>(std::type_identity<Store> /*kind*/) -> Store& {
      Store& store = std::holds_alternative<Store>(features) ? std::get<Store>(features) : features.emplace<Store>();
      store.clear();
      store.width = dimension();
      store.values.reserve(values);
      detail::prefer_huge_pages(store.values.data(), values);
      return store;
    };
    if (is_sparse()) {
      SparseStore<double>& store = prepared(std::type_identity<SparseStore<double>>{});
      store.columns.reserve(values);
      detail::prefer_huge_pages(store.columns.data(), values);
      fill(store, 1);
    } else {
      fill(prepared(std::type_identity<DenseStore<double>>{}), detail::rows_in_cache);
    }
  }

  /// Calls put(j, sink) for each column j of some new rows.
  template <class Store, std::invocable<Index, const feature::Sink&> Put>
  void add_rows(Store& store, Index rows, const Put& put) const {
    constexpr bool dense = std::same_as<Store, DenseStore<double>>;
    if constexpr (dense) store.values.resize((store.height += rows) * store.width);
    for (Index j = 0; j < columns_.ssize(); ++j) put(j, feature::Sink(store, offsets_[j], rows));
    if constexpr (!dense) store.end_row();
  }

  Schema schema_;
  List<Column> columns_;
  List<feature::Any> parts_;
  List<Index> offsets_{0};
  List<RowShape> row_shapes_;
  Index filled_ = 0;
  Scaling scaling_ = Scaling::None;
};

}  // namespace perceptron
