#pragma once

#include <utility>

#include "../core/arithmetic.hpp"
#include "../core/span.hpp"
#include "training_set.hpp"

namespace perceptron::detail {

enum class Labels { Signs, Classes };

template <Label Given>
int checked_label(Given given, Labels kind, Index row) {
  const auto label = +number_of(given);  // std::cmp_equal takes no bool or char
  if (kind == Labels::Signs ? std::cmp_equal(label, 1) || std::cmp_equal(label, -1)
                            : std::cmp_greater_equal(label, 0) && std::cmp_less(label, limits::classes)) {
    return static_cast<int>(label);
  }
  const std::string_view advice =
      kind == Labels::Classes ? ", but a multiclass model takes 0, 1, 2 and so on, up to 65535"
      : row < 0               ? ", but a binary model takes -1 and +1: for 0 and 1, write learn(x, 2 * label - 1)"
      : label == 0 ? ", but a binary model takes -1 and +1: for 0 and 1, write fit(one_against_rest(view(X, y), 1))"
                   : ", but a binary model takes -1 and +1: convert with one_against_rest(data, positive_label)";
  if (row < 0) fail("the label is ", label, advice);
  fail("row ", row, " has label ", label, advice);
}

template <TrainingSet Data>
double checked_row_weight(const Data& data, Index row) {
  const double weight = row_weight(data, row);
  if (!is_finite(weight) || weight < 0) fail("the weight of row ", row, " must be finite and >= 0");
  return weight;
}

[[noreturn]] inline void fail_one_class(Count label) {
  fail("every row has label ", label, ": there is only one class, so add rows of another");
}

inline void require_shape(Index classes, Index dimension) {
  if (dimension < 1) fail("the data has no features");
  if (dimension > limits::features) fail("there are ", dimension, " features; the limit is ", limits::features);
  if (classes > limits::weights / dimension) {
    fail(classes, " classes x ", dimension, " features is past the limit of ", limits::weights, " weights");
  }
}

/// The checked labels and row weights of a training set.
class Targets {
 public:
  Targets() = default;

  template <TrainingSet Data>
  Targets(const Data& data, Labels kind) {
    const auto size = static_cast<Index>(data.size());
    if (size < 1) fail("the data has no rows");
    if (size > limits::rows) fail("there are ", size, " rows; the limit is ", limits::rows);
    labels_.resize(size);
    for (Index i = 0; i < size; ++i) {
      if constexpr (Weighted<Data>) {
        weights_.push_back(checked_row_weight(data, i));
        heaviest_ = std::max(heaviest_, weights_[i]);
        labels_[i] = 0;
        if (weights_[i] == 0) continue;
        active_.push_back(static_cast<int>(i));
      }
      labels_[i] = checked_label(data.label(i), kind, i);
      lowest_ = std::min(lowest_, labels_[i]);
      highest_ = std::max(highest_, labels_[i]);
    }
    if (lowest_ > highest_) fail("the data has no rows: every row has weight 0");
    if (active_.ssize() == size) active_ = {};
  }

  int label(Index row) const { return labels_.coeff(row); }
  const int* labels() const { return labels_.data(); }
  double weight(Index row) const { return weights_.empty() ? 1 : weights_[row]; }
  /// The rows whose weight is not 0.
  Span active() const { return active_.empty() ? Span::consecutive(0, labels_.size()) : Span::of(active_); }
  /// At least 1 and at least every row weight.
  double heaviest() const { return heaviest_; }
  int highest_label() const { return highest_; }

  /// The mean of value(row), by weight.
  template <std::invocable<Index> Value>
  double mean(const Value& value) const {
    const Span rows = active();
    double sum = 0;
    double total = 0;
    for (Index at = 0; at < rows.size; ++at) {
      sum += weight(rows[at]) * value(rows[at]);
      total += weight(rows[at]);
    }
    return sum / total;
  }

  void require_two_classes() const {
    if (lowest_ == highest_) fail_one_class(lowest_);
  }

 private:
  Vector<int> labels_;
  List<double> weights_;
  List<int> active_;
  double heaviest_ = 1;
  int lowest_ = std::numeric_limits<int>::max();
  int highest_ = std::numeric_limits<int>::min();
};

}  // namespace perceptron::detail
