// A service that answers when it is confident, and takes corrections.
//
//   service MODEL     then a message a line, or "CLASS <- message" to correct it

#include <perceptron/classifier.hpp>

namespace pc = perceptron;

int main(int argc, char** argv) try {
  if (argc != 2) return std::cerr << "usage: service MODEL\n", 2;
  pc::Classifier classifier = pc::Classifier::load(argv[1]);
  for (std::string line; std::getline(std::cin, line);) {
    if (const std::size_t arrow = line.find(" <- "); arrow != std::string::npos) {
      classifier.learn({line.substr(arrow + 4)}, line.substr(0, arrow));
      classifier.save(argv[1]);
      std::cout << "noted" << std::endl;
    } else {
      Eigen::Index best = 0;
      const double chance = classifier.probabilities({line}).maxCoeff(&best);
      std::cout << (chance >= 0.8 ? classifier.classes()[best] : "ask a person") << std::endl;
    }
  }
} catch (const pc::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
