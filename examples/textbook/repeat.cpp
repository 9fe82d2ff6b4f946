// Staying on a row until it is right, and stopping when as many rows in a row are right as there are rows.

#include "print.hpp"

namespace pc = perceptron;

void show(const std::string& title, const pc::Dataset<double, 2>& data, pc::Order order) {
  std::cout << title << '\n';
  print_row("visit", "row", std::string("w"), "b");
  pc::Perceptron<double, 2> primal({0, 0}, 0, {.learning_rate = 1, .order = order});
  const pc::Report report = primal.fit(data, pc::stop::ConsecutiveCorrect{}, pc::on_update([](const auto& update) {
                                         print_row(update.visits, update.row + 1, tuple(update.weights), update.bias);
                                       }));
  std::cout << "primal " << formula(primal) << ": " << summary(report) << '\n';

  pc::DualPerceptron<double> dual(0.0, {.learning_rate = 1, .order = order});
  const pc::Report dual_report = dual.fit(data, pc::stop::ConsecutiveCorrect{});
  std::cout << "dual   " << formula(dual.to_primal()) << ": " << summary(dual_report) << "\n\n";
}

int main() {
  show("Three rows, repeating", {{{3, 3}, +1}, {{4, 3}, +1}, {{1, 1}, -1}}, pc::Order::RepeatUntilCorrect);
  const pc::Dataset<double, 2> four{{{-3, 1}, -1}, {{2, -1}, -1}, {{-1, 3}, +1}, {{1, 4}, +1}};
  show("Four rows, cyclic", four, pc::Order::Cyclic);
  show("Four rows, repeating", four, pc::Order::RepeatUntilCorrect);
}
