#pragma once

// A linear Classifier as plain weights, and which of them matter most.

#include "classifier.hpp"

namespace perceptron {

/// Whether the score is a weighted sum of the encoded features: there is no kernel but the linear one, and no vote.
inline bool is_linear(const Classifier& classifier) {
  return std::visit(
      []<class Model>(const Model& model) {
        if constexpr (detail::Dual<Model>) {
          return model.kernel() == kernel::Any{} && contents_of(model).expansion.voters.empty();
        }
        return true;
      },
      classifier.model());
}

/// The weights on the encoded features with the bias last: one row for two classes, otherwise one a class.
inline Matrix<double> linear_planes(const Classifier& classifier) {
  if (!is_linear(classifier)) {
    detail::fail("this model has a kernel or a vote, so it has no weights on the columns: train a linear one");
  }
  Matrix<double> planes = std::visit(
      [&]<class Model>(const Model& model) -> Matrix<double> {
        if constexpr (detail::Primal<Model>) {
          return detail::Relay::with_bias(model.weights(), model.bias());
        } else {
          return contents_of(model).expansion.linear_planes().template cast<double>();
        }
      },
      classifier.model());
  for (Index j = 0; const double weight : contents_of(classifier).weighting.weights) planes.col(j++) *= weight;
  return planes;
}

struct NamedWeight {
  std::string feature;
  /// The change in the score for one standard deviation of a number (for svmlight, its largest magnitude), across
  /// a bin, or for a word being there.
  double weight;
};

/// For each row of `linear_planes`, at most `most` weights that are not 0, largest first.
inline std::vector<std::vector<NamedWeight>> largest_weights(const Classifier& classifier,
                                                             Index most = limits::features) {
  const Encoder& encoder = classifier.encoder();
  Matrix<double> planes = linear_planes(classifier);
  for (Index j = 0; j < encoder.dimension(); ++j) planes.col(j) *= encoder.typical(j);
  std::vector<std::vector<NamedWeight>> result;
  for (Index k = 0; k < planes.rows(); ++k) {
    List<Index> order;
    for (Index j = 0; j < encoder.dimension(); ++j) {
      if (planes(k, j) != 0) order.push_back(j);
    }
    const auto rank = [&](Index j) { return std::pair(-std::abs(planes(k, j)), j); };
    std::sort(order.begin(), order.end(), [&](Index a, Index b) { return rank(a) < rank(b); });
    std::vector<NamedWeight>& weights = result.emplace_back();
    for (Index i = 0; i < std::min(most, order.ssize()); ++i) {
      weights.push_back({encoder.feature_name(order[i]), planes(k, order[i])});
    }
  }
  return result;
}

}  // namespace perceptron
