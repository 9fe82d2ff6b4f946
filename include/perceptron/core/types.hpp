#pragma once

#include <Eigen/Core>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

static_assert(EIGEN_VERSION_AT_LEAST(3, 4, 0), "perceptron needs Eigen 3.4 or newer");

#ifndef PERCEPTRON_MAX_WEIGHTS
#define PERCEPTRON_MAX_WEIGHTS (1 << 30)
#endif

namespace perceptron {

using Index = Eigen::Index;
/// A number of visits, updates or epochs.
using Count = std::int64_t;

/// The scalar of a model: float, double or long double.
template <class T>
concept Real = std::floating_point<T>;

/// The type in which scores are summed: double, or Scalar if that is wider.
template <Real Scalar>
using Wide = std::common_type_t<Scalar, double>;

template <class Scalar, int Dim = Eigen::Dynamic>
using Vector = Eigen::Matrix<Scalar, Dim, 1>;

template <class Scalar, int Layout = Eigen::ColMajor>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Layout>;

namespace detail {
/// T, in a form that depends on a template's parameter. Eigen expressions on a plain T would be instantiated in every
/// file that includes the template, used or not.
template <class T, bool Parameter>
using Deferred = std::conditional_t<Parameter, T, T>;
}  // namespace detail

/// Input past these limits is refused before anything is allocated for it.
namespace limits {
inline constexpr Index rows = std::numeric_limits<int>::max();
inline constexpr Index features = Index{1} << 26;
inline constexpr Index classes = Index{1} << 16;
inline constexpr Index weights = PERCEPTRON_MAX_WEIGHTS;  ///< classes x features
}  // namespace limits

/// A std::vector that takes Eigen's signed indices.
template <class T>
struct List : std::vector<T> {
  using std::vector<T>::vector;
  T& operator[](Index i) { return this->data()[i]; }
  const T& operator[](Index i) const { return this->data()[i]; }
  Index count() const { return static_cast<Index>(this->size()); }
  void set_count(Index count) { this->resize(static_cast<std::size_t>(count)); }
  void set_count(Index count, const T& fill) { this->resize(static_cast<std::size_t>(count), fill); }
  void make_room(Index count) { this->reserve(static_cast<std::size_t>(count)); }
};

}  // namespace perceptron
