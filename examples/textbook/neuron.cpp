// A single neuron without a bias, shown one row at a time, for at most a given number of epochs.

#include "print.hpp"

namespace pc = perceptron;

int main() {
  const pc::Dataset<double, 3> pqr{{{3.7, -10.5, 27.49}, +1}, {{4.8, 0.13, 21.75}, -1}, {{4.9, 1.25, 22.31}, -1}};
  constexpr int max_epochs = 10;
  pc::Perceptron<double, 3> neuron({.fit_bias = false});

  print_row("epoch", "row", "updated", std::string("w"), "predicts");
  bool changed = true;
  for (int epoch = 1; epoch <= max_epochs && changed; ++epoch) {
    changed = false;
    for (const char name : std::string("PQRQPRPRQPRQ")) {
      const pc::Index i = name - 'P';
      const bool updated = neuron.learn(pqr.features(i), pqr.label(i));
      print_row(epoch, name, updated, tuple(neuron.weights()), neuron.predict(pqr.features(i)));
      changed = changed || updated;
    }
  }
  std::cout << formula(neuron) << '\n';
}
