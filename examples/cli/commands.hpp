#pragma once

// What the command line asks for, and the commands that do it.

#include <perceptron/classifier.hpp>

namespace cli {

namespace pc = perceptron;

struct Request {
  std::string data;
  std::string model;
  pc::ReadOptions read;
  bool json = false;
  int threads = 1;

  // train
  pc::Settings settings;
  std::optional<pc::ChoiceOptions> choosing;  ///< unless an option describes the learner
  std::string test;
  double holdout = 0;
  pc::Index folds = 0;
  bool estimate = true;
  bool stream = false;
  pc::StreamOptions streaming;
  bool trace = false;
  std::string plot;

  // the others
  bool scores = false;
  bool probabilities = false;
  std::optional<double> threshold;
  pc::SeparabilityOptions check;
  pc::Index top = 20;
  pc::ExportOptions exporting;
  std::string output;
};

void train(const Request& request);
void predict(const Request& request);
void learn(const Request& request);
void evaluate(const Request& request);
void check(const Request& request);
void inspect(const Request& request);
void export_model(const Request& request);

}  // namespace cli
