#pragma once

#include <Eigen/Core>
#include <cfloat>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include "standard.hpp"

static_assert(EIGEN_VERSION_AT_LEAST(3, 4, 0), "perceptron needs Eigen 3.4 or newer");

// The x87 unit keeps extra bits in its registers, so the same program would give other weights there.
#if FLT_EVAL_METHOD == 2 || FLT_EVAL_METHOD < 0
#error "perceptron needs float and double to be rounded as such: on x86, compile with -msse2 -mfpmath=sse"
#endif

// A program may define this to change limits::weights.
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
  Index ssize() const { return static_cast<Index>(this->size()); }
  void resize(std::integral auto size) { std::vector<T>::resize(static_cast<std::size_t>(size)); }
  void resize(std::integral auto size, const T& fill) { std::vector<T>::resize(static_cast<std::size_t>(size), fill); }
  void reserve(std::integral auto size) { std::vector<T>::reserve(static_cast<std::size_t>(size)); }
};

}  // namespace perceptron
