#pragma once

// The linear map that turns vectors of a given covariance into uncorrelated ones of variance 1. Eigen's Cholesky would
// find it too, but its last bits depend on the processor, and a model's must not.

#include <memory>

#include "panel.hpp"

namespace perceptron::detail {

/// x -> T x, for a lower triangular T.
class Whitening {
 public:
  using Square = Matrix<float, Eigen::RowMajor>;

  Whitening() = default;

  /// Later rows of T are longer, so each panel of them reads only as much of x as it needs.
  explicit Whitening(Square triangle) : triangle_(std::move(triangle)) {
    List<DensePanel<float>> panels;
    for (Index i = 0; i < size(); ++i) {
      const Index length = std::min(simd::round_up(i + 1, panel_width), size());
      if (i % panel_width == 0) panels.emplace_back(length);
      panels.back().set(i % panel_width, DenseRow<float>(&triangle_(i, 0), length));
    }
    panels_ = std::make_shared<const List<DensePanel<float>>>(std::move(panels));
  }

  /// T with T A T' = I. Gaussian elimination turns A into its Cholesky factor, and the same steps turn I into T. Only
  /// the upper half of A is read, and it must be positive definite.
  static Whitening of(Matrix<double, Eigen::RowMajor> a) {
    const Index n = a.rows();
    Matrix<double, Eigen::RowMajor> t = Matrix<double>::Identity(n, n);
    const auto add = [](double* sums, double step, const double* x, Index count) {
      simd::call<simd::AddScaled>(sums, step, x, count);
    };
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < i; ++j) {
        add(&a(i, i), -a(j, i), &a(j, i), n - i);
        add(&t(i, 0), -a(j, i), &t(j, 0), j + 1);
      }
      if (!is_positive(a(i, i))) fail_overflow("a covariance");
      const double root = std::sqrt(a(i, i));
      a.row(i).tail(n - i) /= root;
      t.row(i).head(i + 1) /= root;
    }
    return Whitening(t.cast<float>());
  }

  Index size() const { return triangle_.rows(); }
  const Square& triangle() const { return triangle_; }

  /// The same map with more features before feature `at`, which it leaves as they are.
  Whitening with_features(Index at, Index count) const {
    Square wider = Square::Identity(size() + count, size() + count);
    const auto place = [&](Index i) { return i < at ? i : i + count; };
    for (Index i = 0; i < size(); ++i) {
      for (Index j = 0; j <= i; ++j) wider(place(i), place(j)) = triangle_(i, j);
    }
    return Whitening(std::move(wider));
  }

  /// Writes T x for each row x, one after another.
  void apply(const DenseRows<float>& rows, float* results) const {
    for (Index first = 0; first < size(); first += panel_width) {
      const Index count = std::min(panel_width, size() - first);
      (*panels_)[first / panel_width].for_each(kernel::Linear{}, rows, Span::consecutive(0, rows.size()), count,
                                               [&](Index i, const PanelValues<float>& values) {
                                                 std::copy_n(values.data(), count, results + i * size() + first);
                                               });
    }
  }

 private:
  Square triangle_;
  std::shared_ptr<const List<DensePanel<float>>> panels_;
};

}  // namespace perceptron::detail
