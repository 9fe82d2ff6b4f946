#pragma once

#include <map>

#include "targets.hpp"
#include "view.hpp"

namespace perceptron {

/// The TrainingSet that `one_against_rest` makes.
template <class Stored>
class OneAgainstRest {
  using Data = std::remove_cvref_t<Stored>;

 public:
  OneAgainstRest(Stored data, Count positive) : data_(std::forward<Stored>(data)), positive_(positive) {}

  auto size() const { return data_.size(); }
  auto dimension() const { return data_.dimension(); }
  decltype(auto) features(Index i) const { return data_.features(i); }
  int label(Index i) const { return std::cmp_equal(+data_.label(i), positive_) ? +1 : -1; }
  double row_weight(Index i) const requires detail::Weighted<Data> { return perceptron::row_weight(data_, i); }
  decltype(auto) feature_matrix() const requires detail::MatrixBacked<Data> { return data_.feature_matrix(); }

 private:
  Stored data_;
  Count positive_;
};

/// The same rows, labelled +1 where the label was `positive` and -1 elsewhere. Borrows an lvalue, holds a temporary.
template <class Data, class Positive>
requires TrainingSet<std::remove_cvref_t<Data>> &&
    (Label<Positive> || std::convertible_to<Positive, Count>)auto one_against_rest(Data&& data, Positive positive) {
  return OneAgainstRest<detail::BorrowedOrOwned<Data>>(std::forward<Data>(data), static_cast<Count>(positive));
}

/// Row weights under which every class weighs the same: rows / (classes * rows in the class), for `view(X, y, w)`.
/// Weights that the data already has are scaled.
template <TrainingSet Data>
Vector<double> balanced_weights(const Data& data) {
  Vector<double> weights(static_cast<Index>(data.size()));
  std::map<Count, double> totals;
  double total = 0;
  for (Index i = 0; i < weights.size(); ++i) {
    weights[i] = detail::checked_row_weight(data, i);
    if (weights[i] != 0) totals[static_cast<Count>(data.label(i))] += weights[i];
    total += weights[i];
  }
  for (Index i = 0; i < weights.size(); ++i) {
    if (weights[i] == 0) continue;
    weights[i] *= total / (static_cast<double>(totals.size()) * totals[static_cast<Count>(data.label(i))]);
  }
  return weights;
}

}  // namespace perceptron
