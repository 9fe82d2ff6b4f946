// Cases for the dual models and the Gram matrix.

#include "data.hpp"

namespace bench {
namespace {

using Curved = pc::MulticlassDualPerceptron<float, pc::kernel::Rbf>;
using Floats = pc::Matrix<float, Eigen::RowMajor>;

void add_binary(const std::string& name) {
  add("dual/" + name, [c = Case("dual/" + name)](benchmark::State& state) {
    const Data& data = load(c.data);
    const Eigen::VectorXi y = data.signs();
    const auto stop = pc::stop::NoMisclassification{} | pc::stop::MaxEpochs{std::stol(c.get("epochs", "1000000"))};
    pc::DualPerceptron<double> model(c.options());
    pc::Report report;
    measure(state, [&] {
      report = data.is_sparse() ? model.fit(pc::view(data.sparse, y), stop) : model.fit(pc::view(data.dense, y), stop);
    });
    state.counters["epochs"] = static_cast<double>(report.epochs);
    state.counters["updates"] = static_cast<double>(report.updates);
  });
}

/// Shuffled, averaged, joint and without a bias, with gamma 0.02, for 5 epochs. Prediction is of the test images.
void add_rbf(const std::string& task, const std::string& name) {
  add(task + "/" + name, [c = Case(task + "/" + name), trains = task == "rbf"](benchmark::State& state) {
    const Floats x = load(c.data).dense.cast<float>();
    const Eigen::VectorXi y = load(c.data).labels;
    const Floats test = load("fashion-test").dense.cast<float>();
    static Curved model;  // prediction takes the model of the case before it
    const auto fit = [&] {
      model = Curved(
          pc::Multiclass::Joint, {.gamma = 0.02},
          {.fit_bias = false, .order = pc::Order::Shuffle, .keep = pc::Keep::Average, .threads = c.options().threads});
      model.fit(pc::view(x, y), pc::stop::MaxEpochs{5});
    };
    if (trains) {
      measure(state, fit);
    } else {
      if (model.classes() == 0 || model.alpha().cols() != x.rows() || model.options().threads != c.options().threads) {
        fit();
      }
      measure(state, [&] { benchmark::DoNotOptimize(model.predict_batch(test).sum()); });
    }
    state.counters["accuracy"] = pc::accuracy(model, pc::view(test, load("fashion-test").labels));
    state.counters["support"] = static_cast<double>(model.support().size());
  });
}

void add_gram(const std::string& name) {
  add("gram/" + name, [name](benchmark::State& state) {
    const Data& data = load(name);
    measure(state, [&] { benchmark::DoNotOptimize(pc::gram_matrix(pc::view(data.dense, data.labels)).trace()); });
  });
  add("plain_gram/" + name, [name](benchmark::State& state) {
    const auto& x = load(name).dense;
    Eigen::MatrixXd gram(x.rows(), x.rows());
    measure(state, [&] {
      for (pc::Index i = 0; i < x.rows(); ++i) {
        for (pc::Index k = 0; k <= i; ++k) {
          double sum = 0;
          for (pc::Index j = 0; j < x.cols(); ++j) sum += x(i, j) * x(k, j);
          gram(i, k) = gram(k, i) = sum;
        }
      }
      benchmark::DoNotOptimize(gram.trace());
    });
  });
}

}  // namespace

void add_dual_cases() {
  for (const char* name : {"sonar.all-data", "a9a@3000/epochs:5", "a9a@30000/epochs:5",
                           "fashion0@600/epochs:5/keep:vote", "fashion0@6000/epochs:5/keep:vote"}) {
    add_binary(name);
  }
  add_gram("fashion@2000");
  for (const char* name : {"fashion@6000", "fashion", "fashion/threads:2"}) {
    for (const char* task : {"rbf", "rbf_predict"}) add_rbf(task, name);
  }
}

}  // namespace bench
