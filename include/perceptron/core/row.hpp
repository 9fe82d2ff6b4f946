#pragma once

// The two forms in which the library reads a row, and the way from what a user passes to one of them.

#include <iterator>

#include "error.hpp"
#include "expressions.hpp"

namespace perceptron {

/// One sample: an Eigen vector, values in braces, or a std::vector, std::array or std::span.
template <class T>
concept RowLike = EigenVector<T> ||(!EigenMatrix<T> && requires(const T& x) {
  std::data(x);
  std::size(x);
});

namespace detail {

template <Real Scalar, int Dim = Eigen::Dynamic>
using DenseRow = Eigen::Map<const Vector<Scalar, Dim>>;

/// The stored entries of a row, by ascending column.
template <Real Scalar, std::integral Column = int>
struct SparseRow {
  const Scalar* values;
  const Column* columns;
  Index count;
  Index dimension;
  Index following = 0;  ///< how many entries of later rows lie right after these
  Index size() const { return dimension; }
};

/// A row that is 1 in one column and 0 in the others.
template <Real Scalar>
struct UnitRow {
  Index column;
};

template <Real Scalar, class Visit>
inline void for_each_entry(UnitRow<Scalar> x, Visit visit) {
  visit(x.column, Scalar{1});
}

/// Calls visit(column, value) from left to right.
template <class Row, class Visit>
inline void for_each_entry(const Row& x, Visit visit) {
  if constexpr (EigenDense<Row>) {
    for (Index j = 0; j < x.size(); ++j) visit(j, x.data()[j]);
  } else {
    for (Index at = 0; at < x.count; ++at) visit(static_cast<Index>(x.columns[at]), x.values[at]);
  }
}

template <class Given, Real Scalar>
constexpr void require_scalar() {
  static_assert(std::same_as<std::remove_cvref_t<Given>, Scalar>,
                "the data and the model have different scalar types: change one, or convert with .cast<Scalar>()");
}

template <int Given, int Dim>
constexpr void require_dim() {
  static_assert(Given == Eigen::Dynamic || Dim == Eigen::Dynamic || Given == Dim,
                "the data's number of features differs from the model's Dim");
}

/// `expected` is Eigen::Dynamic while the model has no dimension yet.
inline void require_dimension(Index given, Index expected) {
  if (expected != Eigen::Dynamic && given != expected) {
    fail("the data has ", given, " features but the model has ", expected);
  }
}

template <class T>
concept Compressed = EigenSparse<T> && requires(const T& x) {
  x.innerNonZeroPtr();
};

/// Calls use(row) with `x` as a DenseRow or SparseRow. It copies only what is not contiguous.
template <Real Scalar, int Dim, RowLike X, class Use>
decltype(auto) with_row(const X& x, Index dimension, Use use) {
  if constexpr (!EigenMatrix<X>) {
    require_scalar<decltype(*std::data(x)), Scalar>();
    const auto size = static_cast<Index>(std::size(x));
    require_dimension(size, dimension);
    return use(DenseRow<Scalar, Dim>(std::data(x), size));
  } else if constexpr (!std::same_as<typename X::Scalar, Scalar>) {
    require_scalar<typename X::Scalar, Scalar>();
    return use(DenseRow<Scalar, Dim>(nullptr, dimension));  // keeps the compiler's output to the message above
  } else if constexpr (has_false_address<X>) {
    return with_row<Scalar, Dim>(evaluated(x), dimension, use);
  } else {
    require_dim<X::SizeAtCompileTime, Dim>();
    require_dimension(x.size(), dimension);
    if constexpr (Compressed<X>) {
      const Index first = x.outerIndexPtr() == nullptr ? 0 : *x.outerIndexPtr();
      return use(SparseRow<Scalar, typename X::StorageIndex>{x.valuePtr() + first, x.innerIndexPtr() + first,
                                                             x.nonZeros(), x.size()});
    } else if constexpr (EigenSparse<X>) {
      Eigen::SparseVector<Scalar> copy;
      copy = x;
      return with_row<Scalar, Dim>(copy, dimension, use);
    } else {
      if constexpr (HasAddress<X>) {
        if (x.innerStride() == 1) return use(DenseRow<Scalar, Dim>(x.data(), x.size()));
      }
      const Vector<Scalar, Dim> copy = x.matrix();
      return use(DenseRow<Scalar, Dim>(copy.data(), copy.size()));
    }
  }
}

}  // namespace detail
}  // namespace perceptron
