// A training set, a stop policy and a kernel of your own.

#include <iostream>
#include <perceptron/perceptron.hpp>

namespace pc = perceptron;

// The points of a 10 x 10 grid, +1 inside a circle. No row is stored.
struct Disc {
  static pc::Index size() { return 100; }
  static pc::Index dimension() { return 2; }
  static Eigen::Vector2d features(pc::Index i) {
    return Eigen::Vector2<pc::Index>(i % 10, i / 10).cast<double>().array() - 4.5;
  }
  static int label(pc::Index i) { return features(i).norm() < 3 ? +1 : -1; }
};
static_assert(pc::TrainingSet<Disc>);

int main() {
  const auto nearly_clean = [](const pc::Progress& progress) {
    return progress.epoch_ended && progress.epoch_updates < 2;
  };
  const auto laplacian = [](const auto& x, const auto& z) { return std::exp(-(x - z).norm()); };

  pc::DualPerceptron<double, decltype(laplacian)> model(laplacian);
  const pc::Report report = model.fit(Disc{}, nearly_clean | pc::stop::MaxEpochs{100});
  std::cout << "stopped by " << to_string(report.reason) << " with accuracy " << pc::accuracy(model, Disc{}) << '\n';
}
