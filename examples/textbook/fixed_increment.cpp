// The fixed-increment rule from a given start: Wang Zengfu, Pattern Recognition.

#include "print.hpp"

namespace pc = perceptron;

void show(const pc::Dataset<double>& data) {
  const pc::Index d = data.dimension();

  // The plain form adds a class 1 row and subtracts a class 2 row. The bias is the book's last weight.
  pc::Perceptron<double> plain(Eigen::VectorXd::Ones(d), 1);
  print_row("visit", "row", std::string("w"), "b");
  const pc::Report report = plain.fit(data, pc::stop::ConsecutiveCorrect{}, pc::on_update([](const auto& update) {
                                        print_row(update.visits, update.row + 1, tuple(update.weights), update.bias);
                                      }));
  std::cout << "plain      " << formula(plain) << ": " << summary(report) << '\n';

  // The normalised form appends a 1 to each row, negates class 2, and then only adds.
  pc::Dataset<double> negated;
  for (pc::Index i = 0; i < data.size(); ++i) {
    negated.add(data.label(i) * (Eigen::VectorXd(d + 1) << data.features(i), 1).finished(), +1);
  }
  pc::Perceptron<double> normalised(Eigen::VectorXd::Ones(d + 1), 0, {.fit_bias = false});
  const pc::Report same = normalised.fit(negated, pc::stop::ConsecutiveCorrect{});
  std::cout << "normalised " << tuple(normalised.weights()) << ": " << summary(same) << "\n\n";
}

int main() {
  show({{{0, 0}, +1}, {{0, 1}, +1}, {{1, 0}, -1}, {{1, 1}, -1}});
  show({{{1, 0, 1}, +1}, {{0, 1, 1}, +1}, {{1, 1, 0}, -1}, {{0, 1, 0}, -1}});
}
