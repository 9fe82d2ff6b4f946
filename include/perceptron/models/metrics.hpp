#pragma once

#include <algorithm>
#include <map>

#include "../data/targets.hpp"

namespace perceptron {

/// Anything with `predict_batch`: every model in the library.
template <class Model, class Data>
concept Predicts = TrainingSet<Data> && requires(const Model& model, const Data& data) {
  { model.predict_batch(data) } -> std::convertible_to<Vector<int>>;
};

namespace detail {

template <class Model>
concept HasClasses = requires(const Model& model) {
  model.classes();
};

/// The labels that the model's own training takes, checked.
template <class Model, TrainingSet Data>
Targets targets_for(const Model& /*model*/, const Data& data) {
  return {data, HasClasses<Model> ? Labels::Classes : Labels::Signs};
}

}  // namespace detail

/// The share of the rows, by weight, that the model predicts correctly.
template <TrainingSet Data, Predicts<Data> Model>
double accuracy(const Model& model, const Data& data) {
  const detail::Targets truth = detail::targets_for(model, data);
  const Vector<int> predicted = model.predict_batch(data);
  return truth.mean([&](Index i) { return predicted[i] == truth.label(i) ? 1.0 : 0.0; });
}

/// What a binary perceptron minimises: the sum of -y * score over the mistakes, by weight.
template <TrainingSet Data, Predicts<Data> Model>
auto perceptron_loss(const Model& model, const Data& data) {
  static_assert(!detail::HasClasses<Model>, "perceptron_loss is for binary models");
  const detail::Targets truth(data, detail::Labels::Signs);
  const auto scores = model.decision_batch(data);
  typename Model::Score loss = 0;
  for (Index i = 0; i < scores.size(); ++i) {
    if (truth.label(i) * scores[i] < 0) loss += truth.weight(i) * std::abs(scores[i]);
  }
  return loss;
}

/// A confusion matrix: the total weight of the rows with each pair of true and predicted label. It is a template so
/// that only the files that use it compile its maps.
template <Real Weight>
class BasicConfusion {
 public:
  void add(int truth, int predicted, Weight weight = 1) {
    counts_[{truth, predicted}] += weight;
    totals_[truth].actual += weight;
    totals_[predicted].predicted += weight;
    total_ += weight;
    right_ += truth == predicted ? weight : 0;
  }

  Weight count(int truth, int predicted) const { return lookup(counts_, {truth, predicted}); }
  /// The rows whose true label this is.
  Weight rows(int label) const { return lookup(totals_, label).actual; }
  Weight rows() const { return total_; }

  Weight accuracy() const { return share(right_, total_); }
  /// Of the rows predicted as `label`, the share that are; 0 if there are none.
  Weight precision(int label) const { return share(count(label, label), lookup(totals_, label).predicted); }
  /// Of the rows of `label`, the share predicted so; 0 if there are none.
  Weight recall(int label) const { return share(count(label, label), rows(label)); }

  /// Calls visit(truth, predicted, rows) for each pair that occurs.
  template <std::invocable<int, int, Weight> Visit>
  void for_each(Visit visit) const {
    for (const auto& [pair, weight] : counts_) visit(pair.first, pair.second, weight);
  }

  /// The labels that occur, true or predicted, ascending.
  std::vector<int> labels() const {
    std::vector<int> all;
    for (const auto& entry : totals_) all.push_back(entry.first);
    return all;
  }

  /// A row for each true label and a column for each predicted one, in the order of labels().
  Matrix<Weight> matrix() const {
    const std::vector<int> all = labels();
    const auto place = [&](int label) { return std::lower_bound(all.begin(), all.end(), label) - all.begin(); };
    Matrix<Weight> result = Matrix<Weight>::Zero(std::ssize(all), std::ssize(all));
    for (const auto& [pair, weight] : counts_) result(place(pair.first), place(pair.second)) = weight;
    return result;
  }

 private:
  struct Totals {
    Weight actual = 0;
    Weight predicted = 0;
  };
  template <class Key, class Value>
  static Value lookup(const std::map<Key, Value>& map, const Key& key) {
    const auto found = map.find(key);
    return found == map.end() ? Value{} : found->second;
  }
  static Weight share(Weight part, Weight whole) { return whole == 0 ? 0 : part / whole; }

  std::map<std::pair<int, int>, Weight> counts_;
  std::map<int, Totals> totals_;
  Weight total_ = 0;
  Weight right_ = 0;
};
using Confusion = BasicConfusion<double>;

template <TrainingSet Data, Predicts<Data> Model>
Confusion confusion_matrix(const Model& model, const Data& data) {
  const detail::Targets truth = detail::targets_for(model, data);
  const Vector<int> predicted = model.predict_batch(data);
  const detail::Span rows = truth.active();
  Confusion confusion;
  for (Index at = 0; at < rows.size; ++at) {
    confusion.add(truth.label(rows[at]), predicted[rows[at]], truth.weight(rows[at]));
  }
  return confusion;
}

}  // namespace perceptron
