// No line separates XOR, but a kernel of degree 2 does.

#include "print.hpp"

namespace pc = perceptron;

int main() {
  const pc::Dataset<double, 2> data{{{0, 0}, -1}, {{0, 1}, +1}, {{1, 0}, +1}, {{1, 1}, -1}};
  pc::DualPerceptron<double, pc::kernel::Polynomial> model(pc::kernel::Polynomial{.degree = 2});
  const pc::Report report = model.fit(data);

  print_row(std::string("x"), "alpha", "score", "predicts");
  for (pc::Index i = 0; i < data.size(); ++i) {
    print_row(tuple(data.features(i)), model.alpha()[i], model.decision(data.features(i)),
              model.predict(data.features(i)));
  }
  std::cout << "b = " << model.bias() << ": " << summary(report) << '\n';
}
