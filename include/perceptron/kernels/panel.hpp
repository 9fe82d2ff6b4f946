#pragma once

// Kernel values in blocks: a matrix product of any rows with a panel of up to 64.
//
// Each value is summed in one vector lane, feature by feature, so it depends on its two rows alone and not on the block
// that they fell in. Eigen's general product does not promise that, and without it a model would depend on the memory
// budget and the thread count, and prediction could disagree with training.

#include "../core/span.hpp"
#include "../data/row_arithmetic.hpp"
#include "../data/rows.hpp"
#include "../simd/buffer.hpp"
#include "kernel.hpp"

namespace perceptron::detail {

using simd::panel_width;

template <Real Scalar>
using PanelValues = Eigen::Array<Scalar, panel_width, 1>;

[[noreturn]] inline void fail_kernel_value() {
  fail("a kernel value is NaN or overflows: scale the features down, or check the kernel");
}

/// The rows of a panel, transposed.
template <Real Scalar>
class DensePanel {
 public:
  explicit DensePanel(Index dimension) : dimension_(dimension) {}
  void clear() {}

  template <class Row>
  void set(Index place, const Row& x) {
    if (values_.empty()) values_ = {panel_width * dimension_, 0};
    if constexpr (!EigenDense<Row>) {
      for (Index j = 0; j < dimension_; ++j) values_[j * panel_width + place] = 0;
    }
    for_each_entry(x, [&](Index j, Scalar value) { values_[j * panel_width + place] = value; });
  }

  /// Calls use(at, values) with the kernel values of row span[at] and the first `count` places.
  template <BuiltInKernel K, Rows Source, class Use>
  void for_each(const K& kernel, const Source& rows, Span span, Index count, const Use& use) const {
    constexpr auto height = static_cast<Index>(simd::rows_at_once);
    const Measure measure = kernel.measure();
    std::array<PanelValues<Scalar>, simd::rows_at_once> sums;
    simd::PanelTask<Scalar> task{{}, 0, dimension_, nullptr, values_.data(), count, sums[0].data()};
    for (Index at = 0; at < span.size; at += task.row_count) {
      task.row_count = at + height <= span.size ? height : 1;
      for (Index r = 0; r < task.row_count; ++r) {
        task.rows.data()[r] = rows[span[at + r]].data();
        if (count < panel_width) sums.data()[r].setZero();
      }
      task.next = task.rows[0];
      if constexpr (requires { rows.stride; }) {
        if (at + 2 * height <= span.size) task.next = rows[span[at + height]].data();
      }
      simd::rows_times_panel(measure, task);
      for (Index r = 0; r < task.row_count; ++r) {
        kernel.apply(sums.data()[r]);
        use(at + r, sums.data()[r]);
      }
    }
  }

 private:
  Index dimension_;
  simd::Buffer<Scalar> values_;
};

/// The same for sparse rows, over only the features that the panel has. Sums are kept in Wide, because a distance has
/// to come from the distances of x and z from the origin, less what their shared features take off: 2 x z for a squared
/// distance, and |x| + |z| - |x - z| for an absolute one.
template <Real Scalar>
class SparsePanel {
  using Sums = PanelValues<Wide<Scalar>>;

 public:
  explicit SparsePanel(Index dimension) { slots_.resize(dimension, -1); }

  void clear() {
    for (const Index feature : features_) slots_[feature] = -1;
    features_.clear();
    values_.clear();
  }

  template <class Row>
  void set(Index place, const Row& x) {
    squares_[place] = from_origin<Measure::SquaredDistance>(x);
    magnitudes_[place] = from_origin<Measure::AbsoluteDistance>(x);
    for_each_entry(x, [&](Index j, Scalar value) {
      if (value == 0) return;
      if (slots_[j] < 0) {
        slots_[j] = static_cast<int>(features_.ssize());
        features_.push_back(j);
        values_.push_back(Sums::Zero());
      }
      values_[slots_[j]][place] = value;
    });
  }

  template <BuiltInKernel K, Rows Source, class Use>
  void for_each(const K& kernel, const Source& rows, Span span, Index /*count*/, const Use& use) const {
    for (Index at = 0; at < span.size; ++at) {
      PanelValues<Scalar> values = measured(kernel.measure(), rows[span[at]]);
      kernel.apply(values);
      use(at, values);
    }
  }

 private:
  template <class Row>
  PanelValues<Scalar> measured(Measure measure, const Row& x) const {
    Sums sums = Sums::Zero();
    for_each_entry(x, [&](Index j, Wide<Scalar> value) {
      if (slots_[j] < 0) return;
      const Sums& z = values_[slots_[j]];
      if (measure == Measure::AbsoluteDistance) {
        sums += (z.abs() + std::abs(value)) - (z - value).abs();
      } else {
        add_scaled(Eigen::Map<Sums>(sums.data()), value, z);
      }
    });
    if (measure == Measure::SquaredDistance) {
      sums = ((squares_ + from_origin<Measure::SquaredDistance>(x)) - 2 * sums).abs();
    } else if (measure == Measure::AbsoluteDistance) {
      sums = ((magnitudes_ + from_origin<Measure::AbsoluteDistance>(x)) - sums).abs();
    }
    if (measure != Measure::Product && !is_finite(sums.sum())) fail_kernel_value();
    return sums.template cast<Scalar>();
  }

  template <Measure Distance, class Row>
  static Wide<Scalar> from_origin(const Row& x) {
    Wide<Scalar> sum = 0;
    for_each_entry(x, [&](Index /*j*/, Wide<Scalar> value) {
      sum += Distance == Measure::SquaredDistance ? rounded_product(value, value) : std::abs(value);
    });
    return sum;
  }

  List<int> slots_;  ///< for each feature, its place in features_ and values_, or -1
  List<Index> features_;
  List<Sums> values_;
  Sums squares_ = Sums::Zero();
  Sums magnitudes_ = Sums::Zero();
};

/// Calls use(x) with a row as an Eigen vector, for a user's kernel.
template <class Row, class Use>
auto as_eigen(const Row& x, const Use& use) {
  if constexpr (EigenDense<Row>) {
    return use(x);
  } else {
    using Column = std::remove_cvref_t<decltype(*x.columns)>;
    using Sparse = Eigen::SparseMatrix<std::remove_cvref_t<decltype(*x.values)>, Eigen::ColMajor, Column>;
    const std::array<Column, 2> ends{0, static_cast<Column>(x.count)};
    const Eigen::Map<const Sparse> matrix(x.dimension, 1, x.count, ends.data(), x.columns, x.values);
    return use(matrix.col(0));
  }
}

/// Up to `panel_width` rows, to compare other rows with. `Sparse` is the kind of those others.
template <Real Scalar, bool Sparse, Kernel K>
class Panel {
  using Packed = std::conditional_t<Sparse, SparsePanel<Scalar>, DensePanel<Scalar>>;

 public:
  Panel(const K& kernel, Index dimension) : kernel_(&kernel), rows_{dimension} {}

  Index size() const { return size_; }
  void clear() {
    rows_.clear();
    size_ = 0;
  }

  template <class Row>
  void push_back(const Row& x) {
    if constexpr (BuiltInKernel<K>) {
      rows_.set(size_, x);
    } else {
      rows_.push_back(x);
    }
    ++size_;
  }

  /// Calls use(at, values) with the kernel values of row span[at] and the panel's rows. Those past size() mean nothing.
  template <Rows Source, class Use>
  void for_each(const Source& rows, Span span, const Use& use) const {
    if constexpr (BuiltInKernel<K>) {
      rows_.for_each(*kernel_, rows, span, size_, use);
    } else {
      PanelValues<Scalar> values = PanelValues<Scalar>::Zero();
      for (Index at = 0; at < span.size; ++at) {
        as_eigen(rows[span[at]], [&](const auto& x) {
          for (Index place = 0; place < size_; ++place) {
            values[place] = as_eigen(rows_.rows()[place], [&](const auto& z) { return call(x, z); });
          }
        });
        use(at, values);
      }
    }
  }

 private:
  template <class X, class Z>
  Scalar call(const X& x, const Z& z) const {
    constexpr bool callable = std::is_invocable_r_v<Scalar, const K&, const X&, const Z&>;
    static_assert(callable,
                  "a kernel takes two Eigen vectors and returns a number: [](const auto& x, const auto& z) { ... }");
    if constexpr (callable) return static_cast<Scalar>((*kernel_)(x, z));
    return 0;
  }

  const K* kernel_;
  std::conditional_t<BuiltInKernel<K>, Packed, Store<Scalar, Sparse>> rows_;
  Index size_ = 0;
};

/// All the rows, `panel_width` to a panel. The panels point to the kernel.
template <Real Scalar, Kernel K>
List<Panel<Scalar, false, K>> panels_of(const DenseRows<Scalar>& rows, const K& kernel) {
  List<Panel<Scalar, false, K>> panels;
  for (Index i = 0; i < rows.size(); ++i) {
    if (i % panel_width == 0) panels.emplace_back(kernel, rows.dimension());
    panels.back().push_back(rows[i]);
  }
  return panels;
}

}  // namespace perceptron::detail
