#pragma once

// A kernel model whose support rows are fixed beforehand (Nystrom's method; Williams and Seeger 2001).
//
// Let k(x) be the kernel values of x with the landmarks, and let T whiten the landmarks' own Gram matrix. Then the dot
// product of the features T k(x) and T k(z) is close to K(x, z), and is just that if either is a landmark. So a primal
// perceptron on these features is a kernel perceptron, in time linear in the rows. Its score w . T k(x) is
// (T' w) . k(x): a dual model with the landmarks for support rows.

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
    Matrix<double, Eigen::RowMajor> gram = kernel_values(rows_.rows()).leftCols(size()).template cast<double>();
    gram.diagonal().array() += ridge;
    whitening_ = Whitening::of(std::move(gram));
  }
  Landmarks(const Landmarks&) = delete;  // The panels point to the kernel.
  Landmarks& operator=(const Landmarks&) = delete;
  ~Landmarks() = default;

  Index size() const { return rows_.height; }

  /// Replaces `features` with those of the rows.
  void encode(const DenseStore<float>& rows, DenseStore<double>& features, int threads) const {
    constexpr Index block = 192;  // whose kernel values stay in the cache
    features.width = size();
    features.height = rows.height;
    features.values.reserve(rows.height * size());
    prefer_huge_pages(features.values.data(), rows.height * size());
    features.values.resize(rows.height * size());
    parallel_for(blocks_of(rows.height, block), threads, [&](Index b) {
      const Index first = b * block;
      const Index count = std::min(block, rows.height - first);
      const auto values = kernel_values({rows.values.data() + first * rows.width, count, rows.width, rows.width});
      whitening_.apply({values.data(), count, size(), values.cols()}, features.values.data() + first * size());
    });
  }

  /// The dual form of planes on the features.
  template <int Classes>
  Expansion<float, Classes, K> expansion(const Planes<double, Classes, Eigen::Dynamic>& primal) const {
    Planes<float, Classes, Eigen::Dynamic> dual(primal.count(), size());
    for (Index k = 0; k < primal.count(); ++k) {
      Vector<double> sums = Vector<double>::Zero(size());
      for (Index i = 0; i < size(); ++i) {
        add_scaled(sums.head(size()), primal.normal(k)[i], DenseRow<float>(&whitening_.triangle()(i, 0), size()));
      }
      dual.normal(k) = sums.cast<float>();
    }
    dual.bias = primal.bias.template cast<float>();
    if (!is_finite(dual.weights.sum() + dual.bias.sum())) fail_overflow("a weight");
    return {rows_.rows(), dual};
  }

 private:
  Matrix<float, Eigen::RowMajor> kernel_values(const DenseRows<float>& rows) const {
    Matrix<float, Eigen::RowMajor> values(rows.size(), panels_.ssize() * panel_width);
    for (Index p = 0; p < panels_.ssize(); ++p) {
      panels_[p].for_each(rows, Span::consecutive(0, rows.size()), [&](Index i, const PanelValues<float>& part) {
        values.row(i).segment<panel_width>(p * panel_width) = part;
      });
    }
    return values;
  }

  DenseStore<float> rows_;
  K kernel_;
  List<Panel<float, false, K>> panels_;
  Whitening whitening_;
};

}  // namespace perceptron::detail
