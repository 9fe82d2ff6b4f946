#pragma once

// A kernel model whose support rows are fixed beforehand (Nystrom's method; Williams and Seeger 2001).
//
// Let k(x) be the kernel values of x with the landmarks, and let T whiten the landmarks' own Gram matrix. Then the dot
// product of the features T k(x) and T k(z) is close to K(x, z), and is just that if either is a landmark. So any
// weights on the rows can be replaced by weights w on these features, which score as near to them as the landmarks
// allow. The score w . T k(x) is (T' w) . k(x): a dual model with the landmarks for support rows.

#include "expansion.hpp"
#include "whitening.hpp"

namespace perceptron::detail {

template <BuiltInKernel K>
class Landmarks {
 public:
  /// The kernel's values must lie between 0 and 1.
  Landmarks(DenseStore<float> rows, const K& kernel)
      : rows_(std::move(rows)), kernel_(kernel), panels_(panels_of(rows_.rows(), kernel_)) {
    // Landmarks may repeat each other. This much on the diagonal keeps T small enough for float.
    constexpr double ridge = 1e-3;
    Matrix<double, Eigen::RowMajor> gram(size(), size());
    for (Index p = 0; p < panels_.ssize(); ++p) {
      panels_[p].for_each(rows_.rows(), Span::consecutive(0, size()), [&](Index i, const PanelValues<float>& values) {
        std::copy_n(values.data(), panels_[p].size(), &gram(i, p * panel_width));
      });
    }
    gram.diagonal().array() += ridge;
    whitening_ = Whitening::of(std::move(gram));
  }
  Landmarks(const Landmarks&) = delete;  // The panels point to the kernel.
  Landmarks& operator=(const Landmarks&) = delete;
  ~Landmarks() = default;

  Index size() const { return rows_.height; }
  const K& kernel() const { return kernel_; }

  /// For each row of `coefficients`, the sum of the rows' features, each times its coefficient.
  Matrix<float, Eigen::RowMajor> features_of(const DenseRows<float>& rows, const Matrix<double>& coefficients) const {
    List<int> used;
    for (int i = 0; i < rows.size(); ++i) {
      if ((coefficients.col(i).array() != 0).any()) used.push_back(i);
    }
    Matrix<double> sums = Matrix<double>::Zero(panels_.ssize() * panel_width, coefficients.rows());
    for (Index p = 0; p < panels_.ssize(); ++p) {
      panels_[p].for_each(rows, Span::of(used), [&](Index at, const PanelValues<float>& values) {
        for (Index k = 0; k < sums.cols(); ++k) {
          const double coefficient = coefficients(k, used[at]);
          if (coefficient != 0) add_scaled(sums.col(k).segment(p * panel_width, panel_width), coefficient, values);
        }
      });
    }
    const Matrix<float> narrowed = sums.cast<float>();
    Matrix<float, Eigen::RowMajor> features(sums.cols(), size());
    whitening_.apply({narrowed.data(), sums.cols(), size(), sums.rows()}, features.data());
    return features;
  }

  /// The dual form of planes on the features.
  template <int Classes>
  Expansion<float, Classes, K> expansion(const Planes<double, Classes, Eigen::Dynamic>& primal) const {
    Planes<float, Classes, Eigen::Dynamic> dual(primal.count(), size());
    for (Index k = 0; k < primal.count(); ++k) {
      Vector<double> sums = Vector<double>::Zero(size());
      for (Index i = 0; i < size(); ++i) {
        add_scaled(sums.head(i + 1), primal.normal(k)[i], DenseRow<float>(&whitening_.triangle()(i, 0), i + 1));
      }
      dual.normal(k) = sums.cast<float>();
    }
    dual.bias = primal.bias.template cast<float>();
    if (!is_finite(dual.weights.sum() + dual.bias.sum())) fail_overflow("a weight");
    return {rows_.rows(), dual};
  }

 private:
  DenseStore<float> rows_;
  K kernel_;
  List<Panel<float, false, K>> panels_;
  Whitening whitening_;
};

}  // namespace perceptron::detail
