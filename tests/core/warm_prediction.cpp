// Once warm, a Classifier predicts a row without allocating.

#include <perceptron/classifier.hpp>

#include "allocations.hpp"

namespace pc = perceptron;

int main() {
  const auto load = [](const std::string& name) {
    return pc::Classifier::load(PERCEPTRON_SOURCE "/tests/io/fixtures/" + name + ".v3.model");
  };
  const std::array tables{load("bins"), load("whitened")};
  const std::array pairs{load("narrow"), load("idf")};
  const pc::Classifier text = load("text");
  const std::vector<std::string> strings{"0.3", "-1", "blue"};
  const auto predict = [&] {
    for (const pc::Classifier& table : tables) {
      table.predict({0.3, std::nullopt, "red"});
      table.predict(strings);
    }
    for (const pc::Classifier& sparse : pairs) sparse.predict({"1:2", "3:1"});
    text.predict({"The CAFÉ was 很难吃, and incomprehensibly so", 2});
  };
  predict();
  predict();
  const int before = allocations;
  predict();
  std::printf("%d allocations\n", allocations - before);
  return allocations == before ? 0 : 1;
}
