// Times mlpack's perceptron on exported dense data: mlpack_peer FILE_PREFIX fit|predict EPOCHS double|float
// Prints the best seconds of up to three runs.

#include <chrono>
#include <fstream>
#include <iostream>
#include <mlpack/core.hpp>
#include <mlpack/methods/perceptron.hpp>

namespace {

template <class Values>
Values read(const std::string& path) {
  Values values;
  if (!values.load(path, arma::raw_binary)) throw std::runtime_error("cannot read " + path);
  return values;
}

template <class Scalar>
double best_seconds(const std::string& prefix, bool predicts, std::size_t epochs) {
  const auto labels = arma::conv_to<arma::Row<std::size_t>>::from(read<arma::Col<int>>(prefix + ".labels"));
  auto x = arma::conv_to<arma::Mat<Scalar>>::from(read<arma::mat>(prefix + ".values"));
  x.reshape(x.n_elem / labels.n_elem, labels.n_elem);
  using Model = mlpack::Perceptron<mlpack::SimpleWeightUpdate, mlpack::ZeroInitialization, arma::Mat<Scalar>>;
  Model model(x, labels, labels.max() + 1, 1);
  arma::Row<std::size_t> predicted;
  double best = 1e9;
  double total = 0;
  for (int run = 0; run < 3 && total < 1; ++run) {
    const auto start = std::chrono::steady_clock::now();
    if (predicts) {
      model.Classify(x, predicted);
    } else {
      model = Model(x, labels, labels.max() + 1, epochs);
    }
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    best = std::min(best, seconds);
    total += seconds;
  }
  return best;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  const auto run = arguments.at(4) == "float" ? best_seconds<float> : best_seconds<double>;
  std::cout << run(arguments[1], arguments[2] == "predict", std::stoul(arguments[3])) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
