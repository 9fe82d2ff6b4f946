#pragma once

#include "../core/row.hpp"

namespace perceptron {

template <class Data>
using FeaturesOf = std::remove_cvref_t<decltype(std::declval<const Data&>().features(Index{}))>;

/// A label is an integer or an enum.
template <class T>
concept Label = std::integral<T> || std::is_enum_v<T>;

/// Labelled rows, counted from 0. `features(i)` is an Eigen vector, dense or sparse. A type may add
/// `row_weight(i)`, which scales the row's updates; a row of weight 0 is skipped everywhere.
template <class Data>
concept TrainingSet = requires(const Data& data, Index i) {
  { data.size() } -> std::integral;
  { data.dimension() } -> std::integral;
  requires EigenVector<FeaturesOf<Data>>;
  requires std::integral<std::remove_cvref_t<decltype(data.label(i))>>;
};

/// What a model can predict many rows of: an Eigen matrix with one sample a row, or a TrainingSet.
template <class Data>
concept Batch = EigenMatrix<Data> || TrainingSet<Data>;

namespace detail {

/// An enum's number; any other value as it is.
template <class T>
auto number_of(T value) {
  if constexpr (std::is_enum_v<T>) {
    return static_cast<std::underlying_type_t<T>>(value);
  } else {
    return value;
  }
}

/// Found by name alone, so that a `row_weight` which is not const is a compile error and not quietly ignored.
template <class Data>
concept Weighted = requires(Data& data, Index i) {
  data.row_weight(i);
};

/// A training set whose rows are those of an Eigen matrix.
template <class Data>
concept MatrixBacked = TrainingSet<Data> && requires(const Data& data) {
  requires EigenMatrix<std::remove_cvref_t<decltype(data.feature_matrix())>>;
};

}  // namespace detail

/// The weight of row i, which is 1 in a set without weights.
template <Batch Data>
double row_weight(const Data& data, [[maybe_unused]] Index i) {
  if constexpr (detail::Weighted<Data>) {
    return static_cast<double>(data.row_weight(i));
  } else {
    return 1;
  }
}

}  // namespace perceptron
