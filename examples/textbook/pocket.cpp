// The pocket exercise of Hsuan-Tien Lin's Machine Learning Foundations: the mean test error over 2000 seeds.
// Give it hw1_18_train.dat and hw1_18_test.dat, or any two tables of numbers with labels -1 and +1.

#include <perceptron/io.hpp>

#include "print.hpp"

namespace pc = perceptron;

int main(int argc, char** argv) try {
  if (argc != 3) throw pc::Error("usage: pocket TRAIN TEST");
  const auto train = pc::read_csv(argv[1]);
  const auto test = pc::read_csv(argv[2]);

  print_row("updates", std::string("weights"), "error");
  for (const pc::Count updates : {50, 100}) {
    for (const pc::Keep keep : {pc::Keep::Last, pc::Keep::Pocket}) {
      double error = 0;
      for (std::uint64_t seed = 0; seed < 2000; ++seed) {
        pc::Perceptron<double> model({.order = pc::Order::RandomMistake, .seed = seed, .keep = keep});
        model.fit(train, pc::stop::MaxUpdates{updates});
        error += (1 - pc::accuracy(model, test)) / 2000;
      }
      print_row(updates, std::string(keep == pc::Keep::Last ? "last" : "pocket"), std::round(1000 * error) / 1000);
    }
  }
} catch (const pc::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
