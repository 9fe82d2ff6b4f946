#pragma once

#include <variant>

#include "../loop/options.hpp"
#include "../simd/panel.hpp"

namespace perceptron {

namespace detail {

using simd::Measure;

inline void check_gamma(double gamma) {
  if (!is_positive(gamma)) fail("gamma must be finite and > 0");
}

/// Replaces each distance d by exp(-gamma d).
template <class Values>
void decay(Values& distances, double gamma) {
  static_assert(Values::SizeAtCompileTime == simd::panel_width);
  simd::call<simd::Exponentials>(distances.data(), static_cast<typename Values::Scalar>(-gamma));
}

}  // namespace detail

/// The built-in kernels are functions of x . z or of a distance, so they are computed for many pairs at once.
/// `measure` says of which, and `apply` turns an array of those into kernel values.
namespace kernel {

/// A `double` that is 1 by default, and knows whether it was given. If it was not, a Classifier finds a better one.
class Gamma {
 public:
  constexpr Gamma() = default;
  // NOLINTBEGIN(google-explicit-constructor): it is written and read as a number.
  constexpr Gamma(double value) : value_(value), given_(true) {}
  constexpr operator double() const { return value_; }
  // NOLINTEND(google-explicit-constructor)
  constexpr bool given() const { return given_; }

 private:
  double value_ = 1;
  bool given_ = false;
};

/// x . z
struct Linear {
  static constexpr detail::Measure measure() { return detail::Measure::Product; }
  static void check() {}
  template <class Values>
  static void apply(Values& /*values*/) {}
  bool operator==(const Linear&) const = default;
};

/// (gamma x . z + coef0) ^ degree
struct Polynomial {
  int degree = 2;    ///< 1 to 64
  Gamma gamma{};     ///< > 0
  double coef0 = 1;  ///< finite

  static constexpr detail::Measure measure() { return detail::Measure::Product; }
  void check() const {
    if (degree < 1 || degree > 64) detail::fail("degree must be 1 to 64, but is ", degree);
    detail::check_gamma(gamma);
    if (!detail::is_finite(coef0)) detail::fail("coef0 must be finite");
  }
  template <class Values>
  void apply(Values& values) const {
    using Scalar = typename Values::Scalar;
    const Values base = (values * static_cast<Scalar>(gamma) + Scalar{0}) + static_cast<Scalar>(coef0);
    values = base;
    for (int power = 1; power < degree; ++power) values *= base;
  }
  bool operator==(const Polynomial&) const = default;
};

/// exp(-gamma |x - z|^2)
struct Rbf {
  Gamma gamma{};  ///< > 0

  static constexpr detail::Measure measure() { return detail::Measure::SquaredDistance; }
  void check() const { detail::check_gamma(gamma); }
  template <class Values>
  void apply(Values& values) const {
    detail::decay(values, gamma);
  }
  bool operator==(const Rbf&) const = default;
};

/// exp(-gamma sum |x_j - z_j|). It suits tables, whose columns each have a meaning of their own.
struct Laplacian {
  Gamma gamma{};  ///< > 0

  static constexpr detail::Measure measure() { return detail::Measure::AbsoluteDistance; }
  void check() const { detail::check_gamma(gamma); }
  template <class Values>
  void apply(Values& values) const {
    detail::decay(values, gamma);
  }
  bool operator==(const Laplacian&) const = default;
};

/// One of the four, chosen at run time.
struct Any {
  std::variant<Linear, Polynomial, Rbf, Laplacian> chosen;

  detail::Measure measure() const {
    return std::visit([](const auto& kernel) { return kernel.measure(); }, chosen);
  }
  void check() const {
    std::visit([](const auto& kernel) { kernel.check(); }, chosen);
  }
  template <class Values>
  void apply(Values& values) const {
    std::visit([&](const auto& kernel) { kernel.apply(values); }, chosen);
  }
  bool operator==(const Any&) const = default;
};

}  // namespace kernel

namespace detail {

template <class K>
concept BuiltInKernel = std::same_as<K, kernel::Linear> || std::same_as<K, kernel::Polynomial> ||
    std::same_as<K, kernel::Rbf> || std::same_as<K, kernel::Laplacian> || std::same_as<K, kernel::Any>;

}  // namespace detail

/// A built-in kernel, or a callable that takes two Eigen vectors, dense or sparse as the training rows are, and
/// returns a number. It must be symmetric, and safe to call from Options::threads threads.
template <class K>
concept Kernel = std::copy_constructible<K> && !std::same_as<K, Options>;

}  // namespace perceptron
