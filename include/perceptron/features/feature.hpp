#pragma once

// What a kind of column must do to become features. To add a kind, write such a type and list it in any.hpp.

#include <functional>
#include <span>

#include "../io/archive.hpp"
#include "../io/table.hpp"
#include "../io/value.hpp"
#include "source.hpp"

namespace perceptron {

enum class Scaling {
  None,
  Standard,        ///< (x - mean) / deviation, for the numbers of a table
  MaxAbs,          ///< x / the largest magnitude, for svmlight
  MaxAbsUnitRows,  ///< the same, and then each row is divided by its length
  Idf,             ///< log(1 + x) times the rarity of its index, and then each row is divided by its length
};

namespace feature {

/// What is asked of the features. Settings has the same fields, and explains them.
struct Recipe {
  bool scale = true;
  Index bins = 0;
  bool ranks = false;
  bool idf = false;
  Index most_terms = limits::features;  ///< of a column of free text; this one follows from the number of classes

  bool cuts_numbers() const { return bins > 0 || ranks; }
};

/// How rare a word is: 1 if every row has it, and more for each halving of the rows that do.
inline double inverse_document_frequency(Count rows_with, Count rows) {
  return 1 + std::log((1 + static_cast<double>(rows)) / (1 + static_cast<double>(rows_with)));
}

/// What a column is told when it may add features for a new row's values.
struct Room {
  Index features;  ///< that it may add
  Count rows;      ///< that the model has learnt from
};

/// Numbers of rows in a Table.
using Rows = std::span<const int>;
/// What a program gives for one column of one row: a value, or all the pairs of an svmlight row.
using Values = std::span<const ValueView>;

/// Takes one column's features for a few rows. Those that are not put are 0.
class Sink {
 public:
  /// The column's features start at `first`. The rows at hand are the last `rows` of a dense store.
  Sink(DenseStore<double>& store, Index first, Index rows)
      : dense_(store.values.data() + (store.height - rows) * store.width + first), stride_(store.width) {}
  /// A sparse store takes one row at a time, in the order of its features.
  Sink(SparseStore<double>& store, Index first, Index /*rows*/) : sparse_(&store), first_(first) {}

  /// `at` counts the rows at hand, and `feature` the column's own features.
  void put(std::size_t at, Index feature, double value) const {
    if (sparse_ == nullptr) {
      dense_[static_cast<Index>(at) * stride_ + feature] = value;
    } else {
      sparse_->add_entry(first_ + feature, value);
    }
  }

  /// The same for `count` features, which is quicker. entry(i) gives a feature and its value.
  template <std::invocable<Index> Entry>
  void put_each(std::size_t at, Index count, const Entry& entry) const {
    if (sparse_ == nullptr) {
      for (Index i = 0; i < count; ++i) {
        const auto [feature, value] = entry(i);
        put(at, feature, value);
      }
      return;
    }
    const Index before = sparse_->values.ssize();
    sparse_->values.resize(before + count);
    sparse_->columns.resize(before + count);
    for (Index i = 0; i < count; ++i) {
      const auto [feature, value] = entry(i);
      sparse_->values[before + i] = value;
      sparse_->columns[before + i] = static_cast<int>(first_ + feature);
    }
  }

 private:
  double* dense_ = nullptr;
  Index stride_ = 0;
  SparseStore<double>* sparse_ = nullptr;
  Index first_ = 0;
};

/// A table is gone through a few rows at a time, and within those a column at a time, so that it is read from memory
/// once. These are what a column does with such rows. They may keep what they have looked up about their table.
using Observe = std::function<void(Rows)>;
using Encode = std::function<void(Rows, const Sink&)>;

template <class F>
concept Kind = requires(F& f, const F& fitted, typename F::Survey survey, const Table& table, Column& column,
                        Values values, const Sink& sink, Source& source, detail::Loader& loader) {
  // Its word in a model file, and the columns that it is for.
  { F::kind } -> std::convertible_to<std::string_view>;
  { F::role } -> std::convertible_to<Role>;
  // Fitting: a Survey sees the training rows, in any number of tables, and the result must not depend on their cuts.
  // `survey` gives nothing if the recipe asks for another kind.
  { F::survey(Recipe{}) } -> std::same_as<std::optional<typename F::Survey>>;
  { survey.observer(table, column) } -> std::same_as<Observe>;
  { survey.missing } -> std::convertible_to<Count>;
  { survey.fit(column, Recipe{}) } -> std::same_as<F>;
  // Encoding, of a table and of one row's values. The second returns whether training saw such a value.
  { fitted.size() } -> std::same_as<Index>;
  { fitted.filled() } -> std::same_as<Index>;  // how many of those a row sets, roughly
  { fitted.scaling() } -> std::same_as<Scaling>;
  { fitted.encoder(table, column) } -> std::same_as<Encode>;
  { fitted.encode(values, column, sink) } -> std::same_as<bool>;
  // For people: a feature's name, and how large a typical value of it is.
  { fitted.name(column, Index{}) } -> std::same_as<std::string>;
  { fitted.typical(Index{}) } -> std::same_as<double>;
  // Saving and loading; and exporting, which returns a statement as Source describes.
  F::transfer(loader, f, Matching{});
  { fitted.export_to(source, Index{}) } -> std::same_as<std::string>;
};

/// A kind that can learn new values. `extend` adds their features after those that it has.
template <class F>
concept Extensible = Kind<F> && requires(F& f, Values values) {
  f.extend(values, Room{});
};

}  // namespace feature
}  // namespace perceptron
