// Fashion-MNIST with a linear and an RBF multiclass perceptron: fashion [linear|rbf] [SEED] [FOLDER]

#include <iostream>

#include "fashion_mnist.hpp"

namespace pc = perceptron;

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  const std::string folder = argc > 3 ? arguments[3] : fashion::usual_folder;
  const auto train = fashion::read<float>(folder, "train");
  const auto test = fashion::read<float>(folder, "t10k");
  pc::Options options{.order = pc::Order::Shuffle,
                      .seed = argc > 2 ? std::stoul(arguments[2]) : 0,
                      .keep = pc::Keep::Average,
                      .threads = 2};

  const auto run = [&](auto model, pc::Count epochs) {
    model.fit(pc::view(train.pixels, train.labels), pc::stop::MaxEpochs{epochs},
              pc::on_epoch([](const pc::Progress& epoch) {
                std::cout << "epoch " << epoch.epochs << ": " << epoch.epoch_updates << " mistakes\n";
              }));
    const pc::Confusion confusion = pc::confusion_matrix(model, pc::view(test.pixels, test.labels));
    std::cout << confusion.matrix() << "\ntest accuracy " << confusion.accuracy() << '\n';
  };
  if (argc > 1 && arguments[1] == "rbf") {
    options.fit_bias = false;  // a step of 1 in the bias dwarfs most kernel values, and costs a third of a point
    run(pc::MulticlassDualPerceptron<float, pc::kernel::Rbf>(pc::Multiclass::Joint, {.gamma = 0.02}, options), 5);
  } else {
    run(pc::MulticlassPerceptron<float>(pc::Multiclass::Joint, options), 10);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
