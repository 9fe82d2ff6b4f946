// Novikoff's bound, and where the perceptron fails.

#include "print.hpp"

namespace pc = perceptron;

pc::Dataset<double, 2> gate(int a, int b, int c, int d) { return {{{0, 0}, a}, {{0, 1}, b}, {{1, 0}, c}, {{1, 1}, d}}; }

void show(const std::string& name, const pc::Dataset<double, 2>& data) {
  const auto proof = pc::separability(data);
  pc::Perceptron<double, 2> model;
  const pc::Report report = model.fit(data);
  if (proof.verdict == pc::Verdict::Separable) {
    print_row(name, proof.radius, proof.margin, proof.mistake_bound, report.updates, formula(model));
    return;
  }
  // The witness: a weighted mean of one class that is also a weighted mean of the other.
  Eigen::Vector2d difference = Eigen::Vector2d::Zero();
  for (const auto& [row, weight] : proof.witness) difference += weight * data.label(row) * data.features(row);
  std::cout << name << " is " << to_string(proof.verdict) << ": the means of " << proof.witness.size()
            << " rows differ by " << difference.norm() << "; " << summary(report) << '\n';
}

int main() {
  print_row(std::string("data"), "R", "gamma", "bound", "updates", std::string("model"));
  show("three rows", {{{3, 3}, +1}, {{4, 3}, +1}, {{1, 1}, -1}});
  show("AND", gate(-1, -1, -1, +1));
  show("OR", gate(-1, +1, +1, +1));
  show("NAND", gate(+1, +1, +1, -1));
  show("XOR", gate(-1, +1, +1, -1));
}
