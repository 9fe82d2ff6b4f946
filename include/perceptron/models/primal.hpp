#pragma once

#include "../data/dataset.hpp"
#include "../data/labels.hpp"
#include "linear_model.hpp"

namespace perceptron {

/// Rosenblatt's perceptron: sign(w . x + b), for labels -1 and +1.
///
/// A row with y (w . x + b) <= update_margin is a mistake, and is mended by w += rate y x and b += rate y. The weights
/// are, bit for bit, those of that loop written plainly. With a fixed Dim, `learn` and `predict` never use the heap.
template <Real Scalar = double, int Dim = Eigen::Dynamic>
class Perceptron : public detail::LinearModel<Scalar, 1, Dim> {
  using Base = detail::LinearModel<Scalar, 1, Dim>;

 public:
  Perceptron() : Perceptron(Options{}) {}
  explicit Perceptron(const Options& options) : Base(options, Multiclass::OneVsRest) {}

  /// A model with these weights, from which `fit` also restarts.
  template <RowLike X = std::initializer_list<Scalar>>
  Perceptron(const X& weights, Scalar bias, const Options& options = {}) : Perceptron(options) {
    detail::with_row<Scalar, Dim>(weights, Dim, [&](const auto& w) {
      typename Base::Weights start(1, w.size());
      detail::for_each_entry(w, [&](Index j, Scalar value) { start.weights[j] += value; });
      start.bias[0] += bias;
      this->start_from(std::move(start), 1, w.size());
    });
  }

  /// Adds features of weight 0 after those that it has, up to this many in all. What it has learnt stays.
  void grow(Index dimension) requires(Dim == Eigen::Dynamic) { contents_to_change(*this).grow(1, dimension); }
};

}  // namespace perceptron
