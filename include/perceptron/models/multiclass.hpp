#pragma once

#include "../data/dataset.hpp"
#include "../data/labels.hpp"
#include "linear_model.hpp"

namespace perceptron {

/// The size of a multiclass model, for `learn` and `partial_fit` before any data has shown it.
struct Shape {
  Index classes;
  Index dimension;
};

/// One hyperplane for each of the classes 0 to K - 1. The highest score wins, and a tie goes to the lowest class.
template <Real Scalar = double>
class MulticlassPerceptron : public detail::LinearModel<Scalar, Eigen::Dynamic, Eigen::Dynamic> {
  using Base = detail::LinearModel<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

 public:
  MulticlassPerceptron() : MulticlassPerceptron(Multiclass::Joint) {}
  /// K will be the largest label + 1.
  explicit MulticlassPerceptron(Multiclass how, const Options& options = {}) : Base(options, how) {}

  MulticlassPerceptron(Multiclass how, Shape shape, const Options& options = {}) : Base(options, how) {
    if (shape.classes < 2 || shape.classes > limits::classes) {
      detail::fail("a Shape needs 2 to ", limits::classes, " classes, but has ", shape.classes);
    }
    this->start_from({}, shape.classes, shape.dimension);
  }

  /// Adds classes and features after those that it has. No prediction changes until it learns about them.
  void grow(Shape shape) { contents_to_change(*this).grow(shape.classes, shape.dimension); }

  /// K, or 0 before it is known.
  Index classes() const { return this->planes(); }
  using Base::scheme;
};

}  // namespace perceptron
