// A Classifier without a file: from rows of values, and from an Eigen matrix.

#include <perceptron/classifier.hpp>

namespace pc = perceptron;

int main() {
  const pc::Table fruit = pc::make_table(
      {"sugar", "colour", "state"},
      {{7.1, "red", "ripe"}, {3.2, "green", "unripe"}, {6.4, "red", "ripe"}, {std::nullopt, "green", "unripe"}});
  pc::Classifier classifier;
  classifier.fit(fruit);
  std::cout << classifier.predict({6.8, "red"}) << '\n';  // ripe

  const Eigen::MatrixXd x{{7.1, 1.4}, {3.2, 5.0}, {6.4, 2.1}, {2.9, 4.4}};
  classifier.fit(pc::make_table(x, std::vector{"ripe", "unripe", "ripe", "unripe"}));
  std::cout << classifier.predict({3.0, 4.8}) << '\n';  // unripe
}
