#pragma once

#include <variant>

#include "../loop/options.hpp"
#include "../simd/panel.hpp"

namespace perceptron {

/// The built-in kernels are functions of x . z or of |x - z|^2, so they are computed for many pairs at once.
/// `apply` turns an array of those into kernel values.
namespace kernel {

/// x . z
struct Linear {
  static constexpr bool uses_distance() { return false; }
  static void check() {}
  template <class Values>
  static void apply(Values& /*values*/) {}
  bool operator==(const Linear&) const = default;
};

/// (gamma x . z + coef0) ^ degree
struct Polynomial {
  int degree = 2;    ///< 1 to 64
  double gamma = 1;  ///< > 0
  double coef0 = 1;  ///< finite

  static constexpr bool uses_distance() { return false; }
  void check() const {
    if (degree < 1 || degree > 64) detail::fail("degree must be 1 to 64, but is ", degree);
    if (!detail::is_positive(gamma)) detail::fail("gamma must be finite and > 0");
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
  double gamma = 1;  ///< > 0

  static constexpr bool uses_distance() { return true; }
  void check() const {
    if (!detail::is_positive(gamma)) detail::fail("gamma must be finite and > 0");
  }
  template <class Values>
  void apply(Values& values) const {
    static_assert(Values::SizeAtCompileTime == detail::simd::panel_width);
    detail::simd::call<detail::simd::Exponentials>(values.data(), static_cast<typename Values::Scalar>(-gamma));
  }
  bool operator==(const Rbf&) const = default;
};

/// One of the three, chosen at run time.
struct Any {
  std::variant<Linear, Polynomial, Rbf> chosen;

  bool uses_distance() const { return std::holds_alternative<Rbf>(chosen); }
  void check() const {
    if (const auto* polynomial = std::get_if<Polynomial>(&chosen)) polynomial->check();
    if (const auto* rbf = std::get_if<Rbf>(&chosen)) rbf->check();
  }
  template <class Values>
  void apply(Values& values) const {
    if (const auto* polynomial = std::get_if<Polynomial>(&chosen)) polynomial->apply(values);
    if (const auto* rbf = std::get_if<Rbf>(&chosen)) rbf->apply(values);
  }
  bool operator==(const Any&) const = default;
};

}  // namespace kernel

namespace detail {

template <class K>
concept BuiltInKernel = std::same_as<K, kernel::Linear> || std::same_as<K, kernel::Polynomial> ||
    std::same_as<K, kernel::Rbf> || std::same_as<K, kernel::Any>;

}  // namespace detail

/// A built-in kernel, or a callable that takes two Eigen vectors, dense or sparse as the training rows are, and
/// returns a number. It must be symmetric, and safe to call from Options::threads threads.
template <class K>
concept Kernel = std::copy_constructible<K> && !std::same_as<K, Options>;

}  // namespace perceptron
