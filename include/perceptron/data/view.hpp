#pragma once

#include <utility>

#include "training_set.hpp"

namespace perceptron {

/// One number or enum for each row: an Eigen vector, or a std::vector, std::array or std::span.
template <class T>
concept Sequence = requires(const T& values) {
  values.size();
  requires std::is_arithmetic_v<std::remove_cvref_t<decltype(values[0])>> ||
      std::is_enum_v<std::remove_cvref_t<decltype(values[0])>>;
};

namespace detail {

template <class T>
inline constexpr bool is_ref = false;
template <class Plain, int Options, class Stride>
inline constexpr bool is_ref<Eigen::Ref<Plain, Options, Stride>> = true;

/// Maps, blocks and expressions are small handles to storage elsewhere. A Ref may own its storage.
template <class T>
concept EigenHandle = EigenMatrix<T> && !std::derived_from<T, typename T::PlainObject> && !is_ref<T>;

/// A copy of a const Ref would point into the original, so a temporary one is evaluated.
template <class T>
struct Owner {
  using Type = T;
};
template <class Plain, int Options, class Stride>
struct Owner<Eigen::Ref<const Plain, Options, Stride>> {
  using Type = Plain;
};

/// A reference to an lvalue that owns storage; anything else by value.
template <class T, class Plain = std::remove_cvref_t<T>>
using BorrowedOrOwned =
    std::conditional_t<std::is_lvalue_reference_v<T> && !EigenHandle<Plain>, const Plain&, typename Owner<Plain>::Type>;

template <Sequence Values>
auto element(const Values& values, Index i) {
  using Subscript = std::conditional_t < EigenMatrix<Values> || requires { values.ssize(); }
  , Index, std::size_t > ;
  return number_of(values[static_cast<Subscript>(i)]);
}

struct Unweighted {};

}  // namespace detail

/// The TrainingSet that `view` makes.
template <class Features, class Labels, class Weights = detail::Unweighted>
class View {
  static constexpr bool weighted = !std::same_as<Weights, detail::Unweighted>;

 public:
  template <class X, class Y, class W>
  View(X&& x, Y&& y, W&& weights)
      : features_(std::forward<X>(x)), labels_(std::forward<Y>(y)), weights_(std::forward<W>(weights)) {
    static_assert(std::integral<decltype(detail::element(labels_, 0))>,
                  "labels must be integers: convert them with .cast<int>()");
    static_cast<void>(size());
  }

  /// Checks the lengths each time, because what is borrowed may have been resized.
  Index size() const {
    const auto require_length = [&](auto length, std::string_view what) {
      if (std::cmp_not_equal(length, features_.rows())) {
        detail::fail("there are ", features_.rows(), " rows but ", length, what, "; each row must be one sample");
      }
    };
    require_length(labels_.size(), " labels");
    if constexpr (weighted) require_length(weights_.size(), " row weights");
    return features_.rows();
  }
  Index dimension() const { return features_.cols(); }
  auto features(Index i) const { return features_.row(i); }
  auto label(Index i) const { return detail::element(labels_, i); }
  auto row_weight(Index i) const requires weighted { return detail::element(weights_, i); }
  const auto& feature_matrix() const { return features_; }

 private:
  Features features_;
  Labels labels_;
  [[no_unique_address]] Weights weights_;
};

namespace detail {

template <class X, class Y, class W>
auto make_view(X&& x, Y&& labels, W&& row_weights) {
  if constexpr (has_false_address<std::remove_cvref_t<X>>) {
    return make_view(evaluated(x), std::forward<Y>(labels), std::forward<W>(row_weights));
  } else {
    return View<BorrowedOrOwned<X>, BorrowedOrOwned<Y>, BorrowedOrOwned<W>>(std::forward<X>(x), std::forward<Y>(labels),
                                                                            std::forward<W>(row_weights));
  }
}

}  // namespace detail

/// A TrainingSet over an Eigen matrix, dense or sparse, with one sample a row. It borrows lvalues, and holds
/// temporaries, blocks and Maps by value. Training reads row-major data in place and repacks anything else once.
template <class X, class Y>
requires EigenMatrix<std::remove_cvref_t<X>> && Sequence<std::remove_cvref_t<Y>>
auto view(X&& x, Y&& labels) {
  return detail::make_view(std::forward<X>(x), std::forward<Y>(labels), detail::Unweighted{});
}

template <class X, class Y, class W>
requires EigenMatrix<std::remove_cvref_t<X>> && Sequence<std::remove_cvref_t<Y>> && Sequence<std::remove_cvref_t<W>>
auto view(X&& x, Y&& labels, W&& row_weights) {
  return detail::make_view(std::forward<X>(x), std::forward<Y>(labels), std::forward<W>(row_weights));
}

/// The same for rows that are each a std::vector or std::array. They are copied into a matrix.
template <Sequence Row, class Y, class... W>
requires Real<typename Row::value_type> && Sequence<std::remove_cvref_t<Y>> &&
    (sizeof...(W) <= 1) auto view(const std::vector<Row>& rows, Y&& labels, W&&... row_weights) {
  const auto width = static_cast<Index>(rows.empty() ? 0 : rows[0].size());
  Matrix<typename Row::value_type, Eigen::RowMajor> x(std::ssize(rows), width);
  for (Index i = 0; const Row& row : rows) {
    if (std::cmp_not_equal(row.size(), width))
      detail::fail("row ", i, " has ", row.size(), " features, but row 0 has ", width);
    std::copy(row.begin(), row.end(), x.data() + width * i++);
  }
  return view(std::move(x), std::forward<Y>(labels), std::forward<W>(row_weights)...);
}

}  // namespace perceptron
