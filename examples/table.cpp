// From a CSV to a saved model, and from that to an answer: table iris.csv iris.model

#include <perceptron/classifier.hpp>

namespace pc = perceptron;

int main(int argc, char** argv) try {
  if (argc != 3) throw pc::Error("usage: table iris.csv MODEL");
  const pc::Table table = pc::read_table(argv[1], {.label = "species"});
  const pc::Split split = pc::holdout(table, 0.2);
  pc::Classifier classifier;
  classifier.fit(table, split.train);
  std::cout << "held-out accuracy " << classifier.evaluate(table, split.test).accuracy() << '\n';
  classifier.save(argv[2]);

  const auto loaded = pc::Classifier::load(argv[2]);
  std::cout << loaded.predict({5.1, 3.5, 1.4, 0.2}) << '\n';  // setosa
} catch (const pc::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
