// The primal form: Li Hang, Statistical Learning Methods, example 2.1. Given a path, it also draws the run as SVG.

#include <perceptron/plot.hpp>

#include "print.hpp"

namespace pc = perceptron;

int main(int argc, char** argv) {
  const pc::Dataset<double, 2> data{{{3, 3}, +1}, {{4, 3}, +1}, {{1, 1}, -1}};
  pc::Perceptron<double, 2> model;
  pc::plot::Trail trail;

  print_row("update", "row", std::string("w"), "b");
  const pc::Report report = model.fit(data, pc::on_update([&](const auto& update) {
                                        print_row(update.updates, update.row + 1, tuple(update.weights), update.bias);
                                        trail.add({update.weights[0], update.weights[1], update.bias});
                                      }));
  std::cout << formula(model) << ": " << summary(report) << ", " << report.epochs << " epochs, loss "
            << pc::perceptron_loss(model, data) << '\n';

  pc::Perceptron<double, 2> halved({.learning_rate = 0.5});
  halved.fit(data);
  std::cout << "At rate 0.5: " << formula(halved) << '\n';

  if (argc > 1) pc::write_file(argv[1], pc::plot::regions(model, data, trail));
}
