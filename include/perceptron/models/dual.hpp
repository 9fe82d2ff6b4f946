#pragma once

#include "kernel_model.hpp"
#include "primal.hpp"

namespace perceptron {

/// The dual form: sign(sum of alpha_j y_j K(x_j, x) + b), for labels -1 and +1.
///
/// A mistake on row i adds the rate to alpha_i and rate * y_i to b. With the linear kernel this is the primal
/// perceptron, with w = sum of alpha_j y_j x_j. There is no partial_fit, because alpha belongs to one training set.
template <Real Scalar = double, Kernel K = kernel::Linear>
class DualPerceptron : public detail::KernelModel<Scalar, 1, K> {
  using Base = detail::KernelModel<Scalar, 1, K>;

 public:
  DualPerceptron() : DualPerceptron(Options{}) {}
  explicit DualPerceptron(const Options& options) : DualPerceptron(K{}, options) {}
  explicit DualPerceptron(const K& kernel, const Options& options = {}) : DualPerceptron(kernel, 0, options) {}

  /// `fit` starts from this bias.
  explicit DualPerceptron(Scalar bias, const Options& options = {}) : DualPerceptron(K{}, bias, options) {}
  DualPerceptron(const K& kernel, Scalar bias, const Options& options = {})
      : Base(kernel, options, Multiclass::OneVsRest, bias) {}

  /// The same classifier as weights on the features, up to rounding.
  template <int Dim = Eigen::Dynamic>
  Perceptron<Scalar, Dim> to_primal() const {
    static_assert(std::same_as<K, kernel::Linear> || std::same_as<K, kernel::Any>,
                  "to_primal needs the linear kernel: no weights on the features stand for another");
    if constexpr (std::same_as<K, kernel::Any>) {
      if (this->kernel() != kernel::Any{}) detail::fail("to_primal needs the linear kernel");
    }
    const auto& expansion = this->expansion();
    if (!expansion.voters.empty()) detail::fail("a vote is not one hyperplane: use Keep::Average with to_primal");
    Options options = this->options();
    if (options.keep == Keep::Vote) options.keep = Keep::Last;
    return {Vector<Scalar>(expansion.linear_planes().row(0).head(this->dimension())), this->bias(), options};
  }
};

}  // namespace perceptron
