#pragma once

#include "../data/dataset.hpp"
#include "../data/labels.hpp"
#include "kernel_model.hpp"

namespace perceptron {

/// The dual form for the classes 0 to K - 1: class k scores the sum of alpha(k, j) K(x_j, x), plus b_k.
template <Real Scalar = double, Kernel K = kernel::Linear>
class MulticlassDualPerceptron : public detail::KernelModel<Scalar, Eigen::Dynamic, K> {
  using Base = detail::KernelModel<Scalar, Eigen::Dynamic, K>;

 public:
  MulticlassDualPerceptron() : MulticlassDualPerceptron(Multiclass::Joint) {}
  explicit MulticlassDualPerceptron(Multiclass how, const K& kernel = {}, const Options& options = {})
      : Base(kernel, options, how, 0) {}

  /// K, or 0 before `fit`.
  Index classes() const { return this->planes(); }
  using Base::scheme;
};

}  // namespace perceptron
