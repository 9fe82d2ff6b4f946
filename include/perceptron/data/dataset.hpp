#pragma once

#include <initializer_list>

#include "rows.hpp"

namespace perceptron {

/// A TrainingSet that owns dense rows: `Dataset<double, 2> data{{{3, 3}, +1}, {{1, 1}, -1}};`
template <Real Scalar, int Dim = Eigen::Dynamic>
class Dataset {
 public:
  /// The features are a std::vector because Eigen would read {3, 3} as a shape.
  struct Sample {
    std::vector<Scalar> features;
    int label;
  };

  Dataset() = default;
  Dataset(std::initializer_list<Sample> samples) {
    for (const Sample& sample : samples) add(sample.features, sample.label);
  }

  /// Appends a row. With a dynamic Dim, the first row sets the dimension.
  template <RowLike X = std::initializer_list<Scalar>>
  void add(const X& x, int label) {
    const auto length = static_cast<Index>(std::size(x));
    if (size() == 0) store_ = {Dim == Eigen::Dynamic ? length : Dim};
    if (length != dimension()) detail::fail("row ", size(), " has ", length, " features, not ", dimension());
    // A copy, because x may be one of this set's own rows, which growing would move.
    List<Scalar> copy(static_cast<std::size_t>(length));
    detail::with_row<Scalar, Dim>(x, length, [&](const auto& row) {
      detail::for_each_entry(row, [&](Index j, Scalar value) { copy[j] = value; });
    });
    store_.push_back(detail::DenseRow<Scalar, Dim>(copy.data(), length));
    labels_.push_back(label);
  }

  Index size() const { return std::ssize(labels_); }
  Index dimension() const { return store_.width; }
  Eigen::Map<const Vector<Scalar, Dim>> features(Index i) const { return store_.template rows<Dim>()[i]; }
  int label(Index i) const { return labels_[i]; }
  Eigen::Map<const Matrix<Scalar, Eigen::RowMajor>> feature_matrix() const {
    return {store_.values.data(), size(), dimension()};
  }

 private:
  DenseStore<Scalar> store_{std::max(Dim, 0)};
  List<int> labels_;
};

}  // namespace perceptron
