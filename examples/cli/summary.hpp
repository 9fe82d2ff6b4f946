#pragma once

// What perceptron train found, as a summary or as JSON.

#include "notes.hpp"

namespace cli {

struct Outcome {
  pc::Classifier classifier;
  pc::Report report{};
  pc::Count rows = 0;
  pc::LeftOut left_out{};
  pc::Evaluation training{};
  std::optional<pc::Evaluation> test{};
  std::string test_method{};
  std::optional<pc::Count> epochs_to_converge{};
  Notes warnings{};

  const pc::Evaluation& judged() const { return test ? *test : training; }
};

/// "w = (1, 1), b = -3", for each plane.
std::string planes_text(const Eigen::MatrixXd& planes, const std::string& name);
void print_summary(const Request& request, const Outcome& outcome);
Json summary_json(const Request& request, const Outcome& outcome);

}  // namespace cli
