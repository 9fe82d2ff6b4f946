#pragma once

#include <array>

#include "../core/arithmetic.hpp"
#include "../core/pages.hpp"

namespace perceptron::detail {

/// One T for each hyperplane. `Classes` is 1 for a binary model, which has one hyperplane and so needs no heap here,
/// and Eigen::Dynamic for a model with a hyperplane for each class.
template <class T, int Classes>
struct PerPlane : List<T> {
  explicit PerPlane(Index count = 0) { this->resize(count); }
};

template <class T>
struct PerPlane<T, 1> : std::array<T, 1> {
  explicit PerPlane(Index /*count*/ = 1) : std::array<T, 1>{} {}
  T& operator[](Index /*k*/) { return this->front(); }
  const T& operator[](Index /*k*/) const { return this->front(); }
};

/// Hyperplanes w_k . x + b_k. Several are the rows of a K x d matrix: column-major keeps the K weights of a feature
/// together, which suits sparse and short rows, and row-major suits long dense rows.
template <Real S, int Classes, int Dim, int Layout = Eigen::ColMajor>
struct Planes {
  using Scalar = S;
  static constexpr bool binary = Classes == 1;
  static constexpr int classes = Classes;
  static constexpr int dim = Dim;

  std::conditional_t<binary, Vector<Scalar, Dim>, Matrix<Scalar, Layout>> weights{};
  Vector<Scalar, Classes> bias{};

  Planes() { clear(); }
  Planes(Index count, Index dimension) {
    weights.resize(binary ? dimension : count, binary ? 1 : dimension);
    if constexpr (Dim == Eigen::Dynamic) prefer_huge_pages(weights.data(), weights.size());
    bias.resize(count);
    clear();
  }

  Index count() const { return bias.size(); }
  Index dimension() const { return binary ? weights.rows() : weights.cols(); }

  /// The bias as users see it: a number, or a vector of them.
  decltype(auto) public_bias() const {
    if constexpr (binary) {
      return Scalar{bias[0]};
    } else {
      return (bias);
    }
  }

  /// w_k, as a column vector.
  auto normal(Index k) { return map<Vector<Scalar, Dim>>(weights.data(), k); }
  auto normal(Index k) const { return map<const Vector<Scalar, Dim>>(weights.data(), k); }

  template <class Row>
  Wide<Scalar> score(Index k, const Row& x) const {
    return plain_score(
        x, [w = normal(k)](Index j) { return w.coeff(j); }, bias.coeff(k));
  }

  /// Copies `count` planes of `other`, from its `from` to our `to`. Planes that are not in use have no weights.
  template <class Other>
  void copy(Index to, const Other& other, Index from, Index count) {
    if (other.dimension() == 0) return;
    weights.middleRows(to, count) = other.weights.middleRows(from, count);
    bias.segment(to, count) = other.bias.segment(from, count);
  }

  /// Puts features of weight 0 before feature `at`. The memory is extended in place if it can be,
  /// so appending is quick.
  void insert_features(Index at, Index added) requires(Dim == Eigen::Dynamic && Layout == Eigen::ColMajor) {
    const Index before = weights.size();
    weights.conservativeResize(weights.rows() + (binary ? added : 0), weights.cols() + (binary ? 0 : added));
    Scalar* const gap = weights.data() + at * count();
    std::copy_backward(gap, weights.data() + before, weights.data() + weights.size());
    std::fill_n(gap, added * count(), Scalar{0});
  }

  /// The mean of these planes. It never scores above all of them, so as a new class it changes no prediction. Joint
  /// planes add up to 0, so their mean is 0.
  Planes of_a_new_class(bool joint) const requires(!binary) {
    Planes mean(1, dimension());
    for (Index k = 0; k < count() && !joint; ++k) {
      mean.weights += weights.row(k) / static_cast<Scalar>(count());
      mean.bias[0] += bias[k] / static_cast<Scalar>(count());
    }
    return mean;
  }

  /// Adds copies of one plane.
  void add_planes(const Planes& one, Index copies) requires(!binary) {
    weights.conservativeResize(count() + copies, dimension());
    bias.conservativeResize(weights.rows());
    for (Index k = count() - copies; k < count(); ++k) {
      weights.row(k) = one.weights;
      bias[k] = one.bias[0];
    }
  }

 private:
  void clear() {
    std::fill_n(weights.data(), weights.size(), Scalar{0});
    std::fill_n(bias.data(), bias.size(), Scalar{0});
  }

  template <class Mapped, class Pointer>
  auto map(Pointer first, Index k) const {
    if constexpr (binary || Layout == Eigen::RowMajor) {
      return Eigen::Map<Mapped>(first + k * dimension(), dimension());
    } else {
      return Eigen::Map<Mapped, 0, Eigen::InnerStride<>>(first + k, dimension(), Eigen::InnerStride<>(count()));
    }
  }
};

}  // namespace perceptron::detail
