#include <iostream>
#include <perceptron/perceptron.hpp>

int main() {
  const perceptron::Dataset<double, 2> data{{{3, 3}, +1}, {{4, 3}, +1}, {{1, 1}, -1}};
  perceptron::Perceptron<double, 2> model;
  const perceptron::Report report = model.fit(data);

  std::cout << "w = " << model.weights().transpose() << ", b = " << model.bias() << '\n'      // w = 1 1, b = -3
            << "converged: " << report.converged << " in " << report.updates << " updates\n"  // 1 in 7 updates
            << "(4, 3) is " << model.predict({4, 3}) << '\n';                                 // 1
}
