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

namespace detail {

/// At most `most` of the numbers below `count` whose size is above 0, largest first.
template <std::invocable<Index> Size>
List<Index> largest(Index count, const Size& size_of, Index most) {
  List<std::pair<double, Index>> order;
  for (Index j = 0; j < count; ++j) {
    if (const double size = size_of(j); size > 0) order.emplace_back(-size, j);
  }
  const auto end = order.begin() + std::clamp<Index>(most, 0, order.ssize());
  std::partial_sort(order.begin(), end, order.end());
  List<Index> numbers;
  for (auto at = order.begin(); at != end; ++at) numbers.push_back(at->second);
  return numbers;
}

}  // namespace detail

/// For each row of `linear_planes`, at most `most` weights that are not 0, largest first. Those of free text are left
/// to `telling_words`.
inline std::vector<std::vector<NamedWeight>> largest_weights(const Classifier& classifier,
                                                             Index most = limits::features) {
  const Encoder& encoder = classifier.encoder();
  Matrix<double> planes = linear_planes(classifier);
  for (Index j = 0; j < encoder.dimension(); ++j) planes.col(j) *= encoder.typical(j);
  std::vector<std::vector<NamedWeight>> result;
  for (Index k = 0; k < planes.rows(); ++k) {
    const auto is_text = [&](Index j) { return encoder.columns()[encoder.column_of(j)].role == Role::FreeText; };
    const auto size = [&](Index j) { return planes(k, j) == 0 || is_text(j) ? 0 : std::abs(planes(k, j)); };
    std::vector<NamedWeight>& weights = result.emplace_back();
    for (const Index j : detail::largest(encoder.dimension(), size, most))
      weights.push_back({encoder.feature_name(j), planes(k, j)});
  }
  return result;
}

/// For each class, at most `most` words and pairs of words that speak for it, strongest first. A word's weight includes
/// those of its pieces. If there are several columns of free text, each name starts with its column's.
inline std::vector<std::vector<NamedWeight>> telling_words(const Classifier& classifier, Index most = 20) {
  const Encoder& encoder = classifier.encoder();
  const Matrix<double> planes = linear_planes(classifier);
  Matrix<double> words = Matrix<double>::Zero(planes.rows(), encoder.dimension());
  for (Index c = 0; c < encoder.parts().ssize(); ++c) {
    const auto* text = std::get_if<feature::Text>(&encoder.parts()[c]);
    if (text == nullptr) continue;
    const Index first = encoder.offsets()[c];
    const feature::Terms& terms = text->terms;
    feature::TermFinder finder;
    for (Index number = 0; const int word : terms.features[feature::Terms::Word]) {
      for (const int j : finder.find(terms, terms.words.keys()[number++])) {
        if (terms.term_of(j).first == feature::Terms::Pair) continue;
        words.col(first + word) += planes.col(first + j) * (text->weights[j] / text->weights[word]);
      }
    }
    for (Index number = 0; const int j : terms.features[feature::Terms::Pair]) {
      const bool starts_text = feature::Terms::first_of(terms.pairs.keys()[number++]) == feature::Terms::start;
      if (!starts_text) words.col(first + j) = planes.col(first + j);
    }
  }
  const bool several = classifier.schema().names_of(Role::FreeText).size() > 1;
  std::vector<std::vector<NamedWeight>> result;
  for (Index k = 0; k < classifier.classes().size(); ++k) {
    const auto weight = [&](Index j) { return words.rows() > 1 ? words(k, j) : k == 1 ? words(0, j) : -words(0, j); };
    std::vector<NamedWeight>& named = result.emplace_back();
    for (const Index j : detail::largest(encoder.dimension(), weight, most)) {
      const Index c = encoder.column_of(j);
      const std::string term = std::get<feature::Text>(encoder.parts()[c]).terms.name(j - encoder.offsets()[c]);
      named.push_back({several ? encoder.feature_name(j) : term, weight(j)});
    }
  }
  return result;
}

}  // namespace perceptron
