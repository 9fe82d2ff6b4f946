#pragma once

// Rows as the learners read them: `rows[i]` is a DenseRow or a SparseRow. Views borrow; stores own.

#include "../core/row.hpp"
#include "../simd/width.hpp"

namespace perceptron::detail {

template <class T>
concept Rows = requires(const T& rows, Index i) {
  typename T::Scalar;
  { T::sparse } -> std::convertible_to<bool>;
  rows[i];
  { rows.size() } -> std::same_as<Index>;
  { rows.dimension() } -> std::same_as<Index>;
};

template <Real S, int Dim = Eigen::Dynamic>
struct DenseRows {
  using Scalar = S;
  static constexpr bool sparse = false;
  const Scalar* values;
  Index height;
  Index width;
  Index stride;

  Index size() const { return height; }
  Index dimension() const { return width; }
  DenseRow<Scalar, Dim> operator[](Index i) const { return {values + i * stride, width}; }
};

template <Real S, std::integral Column = int>
struct SparseRows {
  using Scalar = S;
  static constexpr bool sparse = true;
  const Scalar* values;
  const Column* columns;
  const Column* starts;
  const Column* counts;  ///< null if each row ends where the next starts
  Index height;
  Index width;

  Index size() const { return height; }
  Index dimension() const { return width; }
  SparseRow<Scalar, Column> operator[](Index i) const {
    const auto start = static_cast<Index>(starts[i]);
    Index count = starts[i + 1] - start;
    if (counts != nullptr) [[unlikely]] {
      count = counts[i];
    }
    return {values + start, columns + start, count, width, counts == nullptr ? starts[height] - starts[i + 1] : 0};
  }
};

/// Starts loading a row that will be needed soon.
template <Real Scalar, int Dim>
PERCEPTRON_INLINE void prefetch_row(const DenseRows<Scalar, Dim>& rows, Index i) {
  simd::prefetch_values(rows.values + i * rows.stride, std::min<Index>(rows.width, 8192 / sizeof(Scalar)));
}

template <Real Scalar, std::integral Column>
PERCEPTRON_INLINE void prefetch_row(const SparseRows<Scalar, Column>& rows, Index i) {
  const Index count = std::clamp<Index>(rows.starts[i + 1] - rows.starts[i], 1, 512);
  simd::prefetch_values(rows.values + rows.starts[i], count);
  simd::prefetch_values(rows.columns + rows.starts[i], count);
}

template <Rows Other>
void prefetch_row(const Other& /*rows*/, Index /*i*/) {}

}  // namespace perceptron::detail

namespace perceptron {

/// Dense rows that can be added to. `matrix()` is an Eigen Map of them.
template <Real Scalar>
struct DenseStore {
  Index width = 0;
  Index height = 0;
  List<Scalar> values{};

  template <class Row>
  void push_back(const Row& x) {
    values.resize(values.ssize() + width);
    detail::for_each_entry(x, [out = values.data() + height * width](Index j, Scalar value) { out[j] = value; });
    ++height;
  }
  /// Replaces row i, or adds one if i is the height.
  template <class Row>
  void set_row(Index i, const Row& x) {
    if (i == height) return push_back(x);
    std::fill_n(values.data() + i * width, width, Scalar{0});
    detail::for_each_entry(x, [out = values.data() + i * width](Index j, Scalar value) { out[j] = value; });
  }
  /// Puts columns of zeros before column `at`.
  void insert_columns(Index at, Index count) {
    Matrix<Scalar, Eigen::RowMajor> wider = Matrix<Scalar, Eigen::RowMajor>::Zero(height, width + count);
    wider.leftCols(at) = matrix().leftCols(at);
    wider.rightCols(width - at) = matrix().rightCols(width - at);
    values.assign(wider.data(), wider.data() + wider.size());
    width += count;
  }
  void clear() {
    values.clear();
    height = 0;
  }
  template <int Dim = Eigen::Dynamic>
  detail::DenseRows<Scalar, Dim> rows() const {
    return {values.data(), height, width, width};
  }
  Eigen::Map<const Matrix<Scalar, Eigen::RowMajor>> matrix() const { return {values.data(), height, width}; }
};

/// Sparse rows that can be added to. `matrix()` is an Eigen Map of them.
template <Real Scalar>
struct SparseStore {
  Index width = 0;
  List<int> starts{0};
  List<int> columns{};
  List<Scalar> values{};

  void add_entry(Index column, Scalar value) {
    columns.push_back(static_cast<int>(column));
    values.push_back(value);
  }
  void require_room() const {
    if (values.ssize() > limits::rows) {
      detail::fail("more than ", limits::rows, " non-zeros, which is the limit in memory");
    }
  }
  void end_row() {
    require_room();
    starts.push_back(static_cast<int>(values.ssize()));
  }
  template <class Row>
  void push_back(const Row& x) {
    detail::for_each_entry(x, [&](Index j, Scalar value) { add_entry(j, value); });
    end_row();
  }
  /// Replaces row i, or adds one if i is the number of rows. Replacing copies the whole store.
  template <class Row>
  void set_row(Index i, const Row& x) {
    if (i == starts.ssize() - 1) return push_back(x);
    SparseStore next{width};
    for (Index row = 0; row < starts.ssize() - 1; ++row) row == i ? next.push_back(x) : next.push_back(rows()[row]);
    *this = std::move(next);
  }
  void insert_columns(Index at, Index count) {
    for (int& column : columns) column += column >= at ? static_cast<int>(count) : 0;
    width += count;
  }
  void clear() {
    starts.resize(1);
    columns.clear();
    values.clear();
  }
  template <int Dim = Eigen::Dynamic>
  detail::SparseRows<Scalar> rows() const {
    return {values.data(), columns.data(), starts.data(), nullptr, starts.ssize() - 1, width};
  }
  Eigen::Map<const Eigen::SparseMatrix<Scalar, Eigen::RowMajor>> matrix() const {
    return {starts.ssize() - 1, width, values.ssize(), starts.data(), columns.data(), values.data()};
  }
};

namespace detail {
template <Real Scalar, bool Sparse>
using Store = std::conditional_t<Sparse, SparseStore<Scalar>, DenseStore<Scalar>>;
}  // namespace detail

}  // namespace perceptron
