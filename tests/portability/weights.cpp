// Prints every bit of some models. Builds for any processor must print the same.

#include <iostream>
#include <perceptron/perceptron.hpp>

namespace pc = perceptron;

template <pc::EigenDense Values>
void print(const Values& values) {
  for (const auto value : values.reshaped()) std::cout << std::hexfloat << value << '\n';
}

template <class Scalar>
void print_models(pc::Index features) {
  pc::detail::Random random(1);
  pc::Matrix<Scalar, Eigen::RowMajor> x(400, features);
  Eigen::VectorXi y(400);
  for (pc::Index i = 0; i < 400; ++i) {
    for (Scalar& value : x.row(i)) value = static_cast<Scalar>(random.below(11) - 5) / 10;
    y[i] = static_cast<int>(random.below(3));
  }
  const pc::Options options{.learning_rate = 0.1, .order = pc::Order::Shuffle, .keep = pc::Keep::Average};
  pc::Perceptron<Scalar> binary(options);
  pc::MulticlassPerceptron<Scalar> many(pc::Multiclass::Joint, options);
  binary.fit(pc::one_against_rest(pc::view(x, y), 1), pc::stop::MaxEpochs{30});
  many.fit(pc::view(x, y), pc::stop::MaxEpochs{30});
  print(binary.weights());
  print(binary.decision_batch(x));
  print(many.weights());
  print(many.decision_batch(x));

  // Kernel values are summed with fused multiply-add, where the processor has it.
  const auto print_dual = [&]<class Kernel>(const Kernel& kernel) {
    pc::MulticlassDualPerceptron<Scalar, Kernel> dual(pc::Multiclass::Joint, kernel, options);
    dual.fit(pc::view(x, y), pc::stop::MaxEpochs{3});
    print(dual.decision_batch(x));
  };
  print_dual(pc::kernel::Rbf{0.3});
  print_dual(pc::kernel::Polynomial{3, 0.3, 1.1});
}

int main() {
  for (const pc::Index features : {5, 70}) {
    print_models<float>(features);
    print_models<double>(features);
  }
}
