#pragma once

// Kinds of Eigen expression, and which of them can be read through a pointer.

#include <Eigen/SparseCore>

#include "types.hpp"

namespace perceptron {

template <class T>
concept EigenDense = std::same_as<typename T::StorageKind, Eigen::Dense>;

template <class T>
concept EigenSparse = std::same_as<typename T::StorageKind, Eigen::Sparse>;

/// An Eigen matrix, array, Map, block or expression, dense or sparse.
template <class T>
concept EigenMatrix = EigenDense<T> || EigenSparse<T>;

template <class T>
concept EigenVector = EigenMatrix<T> && static_cast<bool>(T::IsVectorAtCompileTime);

namespace detail {

template <class T>
concept ClaimsAddress = EigenDense<T> &&((T::Flags & Eigen::DirectAccessBit) != 0);

template <class T>
inline constexpr bool is_slice = false;
template <class Nested, class RowIndices, class ColumnIndices>
inline constexpr bool is_slice<Eigen::IndexedView<Nested, RowIndices, ColumnIndices>> = true;

template <class T>
inline constexpr bool is_transpose = false;
template <class Nested>
inline constexpr bool is_transpose<Eigen::Transpose<Nested>> = true;

/// The order in which a reshaped expression is read, or -1 for any other.
template <class T>
inline constexpr int reshaping_order = -1;
template <class Nested, int Rows, int Columns, int Order>
inline constexpr int reshaping_order<Eigen::Reshaped<Nested, Rows, Columns, Order>> = Order;

/// Eigen 3.4 claims direct access to two kinds of expression that it cannot address: a slice with a step has no data(),
/// and a reshaped vector whose values lie apart has the wrong strides. A block, transpose or array of one is no better.
template <class T>
inline constexpr bool has_false_address = [] {
  if constexpr (ClaimsAddress<T> && requires(const T& x) { x.nestedExpression(); }) {
    using Nested = std::remove_cvref_t<decltype(std::declval<const T&>().nestedExpression())>;
    return is_slice<T> || has_false_address<Nested> ||
           (reshaping_order<T> >= 0 && Nested::InnerStrideAtCompileTime != 1);
  }
  return false;
}();

template <class T>
concept HasAddress = ClaimsAddress<T> && !has_false_address<T>;

/// A copy of such an expression. Eigen itself misreads some of them, so each step is taken again on a sound copy.
template <EigenDense X>
typename X::PlainObject evaluated(const X& x) {
  if constexpr (!has_false_address<X> || is_slice<X>) {
    return x;
  } else {
    const auto nested = evaluated(x.nestedExpression());
    if constexpr (reshaping_order<X> >= 0) {
      return nested.template reshaped<reshaping_order<X>>(x.rows(), x.cols());
    } else if constexpr (requires { x.startRow(); }) {
      return nested.block(x.startRow(), x.startCol(), x.rows(), x.cols());
    } else if constexpr (is_transpose<X>) {
      return nested.transpose();
    } else {
      return nested;
    }
  }
}

}  // namespace detail
}  // namespace perceptron
