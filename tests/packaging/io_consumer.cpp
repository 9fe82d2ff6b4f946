// Reads a number, which needs fast_float, and compares two spellings, which needs utf8proc.

#include <perceptron/io.hpp>

int main() {
  perceptron::Vocabulary names;
  names.add("Crème");
  if (names.find("CRÈME") == 0 && perceptron::parse_number("0.5") == 0.5) std::cout << "linked\n";
}
