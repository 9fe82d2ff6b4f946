#pragma once

// The perceptron update, for every model.

#include "../data/row_arithmetic.hpp"
#include "planes.hpp"

namespace perceptron::detail {

/// w += step * x and b += step, for plane k. The step is y times the learning rate.
template <class Weights, class Row>
void update(Weights& planes, Index k, typename Weights::Scalar step, const Row& x, bool fit_bias) {
  add_scaled(planes.normal(k), step, x);
  if (fit_bias) planes.bias.coeffRef(k) += step;
}

}  // namespace perceptron::detail
