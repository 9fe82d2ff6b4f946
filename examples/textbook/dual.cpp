// The dual form: Li Hang, Statistical Learning Methods, example 2.2.

#include "print.hpp"

namespace pc = perceptron;

int main() {
  const pc::Dataset<double, 2> data{{{3, 3}, +1}, {{4, 3}, +1}, {{1, 1}, -1}};
  std::cout << "Gram matrix\n" << pc::gram_matrix(data) << "\n\n";

  pc::DualPerceptron<double> model;
  print_row("update", "row", std::string("alpha"), "b");
  const pc::Report report = model.fit(data, pc::on_update([](const auto& update) {
                                        print_row(update.updates, update.row + 1, tuple(update.alpha), update.bias);
                                      }));
  std::cout << formula(model.to_primal()) << ": " << summary(report) << '\n';

  pc::DualPerceptron<double> halved(pc::Options{.learning_rate = 0.5});
  halved.fit(data);
  std::cout << "At rate 0.5: alpha = " << tuple(halved.alpha()) << ", " << formula(halved.to_primal()) << '\n';
}
