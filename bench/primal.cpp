// Cases for the primal models.

#include "data.hpp"

namespace bench {
namespace {

template <class Scalar, int Layout>
pc::Matrix<Scalar, Layout> converted(const Data& data) {
  pc::Matrix<Scalar, Layout> matrix(data.dense.rows(), data.dense.cols());
  pc::detail::prefer_huge_pages(matrix.data(), matrix.size());
  matrix = data.dense.cast<Scalar>();
  return matrix;
}

/// Calls use(matrix) with the rows in the case's scalar and layout.
template <class Use>
void with_matrix(const Case& c, const Data& data, const Use& use) {
  if (data.is_sparse()) return use(data.sparse);
  if (c.get("scalar") == "float") return use(converted<float, Eigen::RowMajor>(data));
  if (c.get("layout") == "columns") return use(converted<double, Eigen::ColMajor>(data));
  use(data.dense);
}

/// Calls use(model, labels).
template <class Scalar, class Use>
void with_model(const Case& c, const Data& data, const Use& use) {
  const std::string scheme = c.get("scheme");
  if (scheme.empty()) return use(pc::Perceptron<Scalar>(c.options()), data.signs());
  use(pc::MulticlassPerceptron<Scalar>(scheme == "joint" ? pc::Multiclass::Joint : pc::Multiclass::OneVsRest,
                                       c.options()),
      data.labels);
}

/// Calls use(model, matrix, labels).
template <class Use>
void add_model_case(const std::string& name, Use use) {
  add(name, [c = Case(name), use](benchmark::State& state) {
    const Data& data = load(c.data);
    with_matrix(c, data, [&]<class X>(const X& x) {
      with_model<typename X::Scalar>(c, data,
                                     [&](auto model, const Eigen::VectorXi& y) { use(state, c, model, x, y); });
    });
  });
}

auto policy(pc::Count epochs) { return pc::stop::NoMisclassification{} | pc::stop::MaxEpochs{epochs}; }

void add_fit(const std::string& name) {
  add_model_case("fit/" + name, [](benchmark::State& state, const Case& c, auto& model, const auto& x, const auto& y) {
    const auto stop = policy(std::stol(c.get("epochs", "1000000")));
    const bool weighted = c.get("weights") == "balanced";
    const Eigen::VectorXd weights = pc::balanced_weights(pc::view(x, y));
    pc::Report report;
    measure(state,
            [&] { report = weighted ? model.fit(pc::view(x, y, weights), stop) : model.fit(pc::view(x, y), stop); });
    state.counters["epochs"] = static_cast<double>(report.epochs);
    state.counters["updates"] = static_cast<double>(report.updates);
    state.counters["check"] = model.weights().template cast<double>().cwiseAbs().sum();
  });
}

void add_predict(const std::string& name) {
  add_model_case("predict/" + name,
                 [](benchmark::State& state, const Case&, auto& model, const auto& x, const auto& y) {
                   model.fit(pc::view(x, y), policy(1));
                   measure(state, [&] { benchmark::DoNotOptimize(model.predict_batch(x).sum()); });
                 });
}

/// One call for each row.
void add_single(const std::string& task, const std::string& name) {
  add_model_case(task + "/" + name, [learns = task == "learn"](benchmark::State& state, const Case&, auto& model,
                                                               const auto& x, const auto& y) {
    model.fit(pc::view(x, y), policy(1));
    measure(state, [&] {
      for (pc::Index i = 0; i < x.rows(); ++i) {
        benchmark::DoNotOptimize(learns ? int{model.learn(x.row(i), y[i])} : model.predict(x.row(i)));
      }
    });
    state.counters["calls"] = static_cast<double>(x.rows());
  });
}

/// The textbook's loop, which the library must equal bit for bit. With no epochs, it only scores the rows.
template <class X>
void plain_loop(benchmark::State& state, const X& x, const Eigen::VectorXi& y, int epochs) {
  using Scalar = typename X::Scalar;
  pc::Vector<Scalar> w;
  pc::detail::with_rows<Scalar, Eigen::Dynamic>(x, [&](const auto& rows) {
    measure(state, [&] {
      w.setZero(x.cols());
      Scalar b = 0;
      for (int epoch = 0; epoch < std::max(epochs, 1); ++epoch) {
        for (pc::Index i = 0; i < x.rows(); ++i) {
          double score = 0;
          pc::detail::for_each_entry(rows[i], [&](pc::Index j, double value) { score += value * w[j]; });
          benchmark::DoNotOptimize(double{score});
          if (epochs == 0 || y[i] * (score + b) > 0) continue;
          pc::detail::for_each_entry(rows[i],
                                     [&](pc::Index j, Scalar value) { w[j] += static_cast<Scalar>(y[i]) * value; });
          b += static_cast<Scalar>(y[i]);
        }
      }
    });
  });
  state.counters["check"] = w.template cast<double>().cwiseAbs().sum();
}

void add_plain(const std::string& name) {
  add("plain/" + name, [c = Case("plain/" + name)](benchmark::State& state) {
    const Data& data = load(c.data);
    with_matrix(c, data, [&](const auto& x) { plain_loop(state, x, data.signs(), std::stoi(c.get("epochs"))); });
  });
}

/// The floor for one pass: reading every value.
void add_sum(const std::string& name) {
  add("sum/" + name, [name](benchmark::State& state) {
    const Data& data = load(name);
    const Eigen::Map<const Eigen::VectorXi> columns(data.sparse.innerIndexPtr(), data.sparse.nonZeros());
    measure(state, [&] {
      benchmark::DoNotOptimize(data.is_sparse() ? data.sparse.sum() + columns.maxCoeff() : data.dense.sum());
    });
  });
}

/// 2^22 features, 20 classes, 50 non-zeros a row.
void wide_learn(benchmark::State& state, pc::Keep keep) {
  constexpr pc::Index features = pc::Index{1} << 22U;
  pc::MulticlassPerceptron<float> model(pc::Multiclass::Joint, pc::Shape{20, features}, {.keep = keep});
  pc::detail::Random random(0);
  Eigen::SparseVector<float> x(features);
  measure(state, [&] {
    x.setZero();
    for (pc::Index j = 0; j < 50; ++j) x.insertBack(j * (features / 50) + random.below(features / 50)) = 1;
    benchmark::DoNotOptimize(model.predict(x));
    benchmark::DoNotOptimize(model.learn(x, random.below(20)));
  });
}

}  // namespace

void add_primal_case(const std::string& name) {
  const std::string task = name.substr(0, name.find('/'));
  const std::map<std::string, void (*)(const std::string&)> adders{
      {"fit", add_fit}, {"predict", add_predict}, {"plain", add_plain}, {"sum", add_sum}};
  const std::string rest = name.substr(task.size() + 1);
  task == "learn" || task == "predict_one" ? add_single(task, rest) : adders.at(task)(rest);
}

void add_primal_cases() {
  for (const char* name : {"sum/fashion0",
                           "plain/fashion0/epochs:10",
                           "fit/fashion0/epochs:10",
                           "fit/fashion0/epochs:10/scalar:float",
                           "fit/fashion0/epochs:10/layout:columns",
                           "fit/fashion0/epochs:10/weights:balanced",
                           "fit/fashion0@6000/epochs:10/keep:pocket",
                           "predict/fashion0",
                           "learn/fashion0",
                           "predict_one/fashion0",
                           "fit/fashion/epochs:10/scheme:joint",
                           "fit/fashion/epochs:10/scheme:ovr",
                           "fit/fashion/epochs:10/scheme:ovr/threads:2",
                           "predict/fashion/scheme:joint",
                           "learn/fashion/scheme:joint",
                           "fit/noisy-200000-50-2/epochs:1",
                           "fit/gap-1000000-8-0.001",
                           "fit/sonar.all-data",
                           "fit/a9a/epochs:10",
                           "fit/news20/epochs:10/scheme:ovr"}) {
    add_primal_case(name);
  }
  add("learn/wide/keep:last", [](benchmark::State& state) { wide_learn(state, pc::Keep::Last); });
  add("learn/wide/keep:average", [](benchmark::State& state) { wide_learn(state, pc::Keep::Average); });
}

}  // namespace bench
