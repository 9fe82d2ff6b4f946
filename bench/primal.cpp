// Cases for the primal models. Those that docs/performance.md calls headline cases come first.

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
template <class Scalar>
void plain_loop(benchmark::State& state, const Data& data, int epochs) {
  const pc::Matrix<Scalar, Eigen::RowMajor> x = converted<Scalar, Eigen::RowMajor>(data);
  const Eigen::VectorXi y = data.signs();
  pc::Vector<Scalar> w;
  measure(state, [&] {
    w.setZero(x.cols());
    Scalar b = 0;
    for (int epoch = 0; epoch < std::max(epochs, 1); ++epoch) {
      for (pc::Index i = 0; i < x.rows(); ++i) {
        double score = 0;
        for (pc::Index j = 0; j < x.cols(); ++j) score += double{x(i, j)} * w[j] + 0.0;
        benchmark::DoNotOptimize(double{score});
        if (epochs == 0 || y[i] * (score + b) > 0) continue;
        for (pc::Index j = 0; j < x.cols(); ++j) w[j] += static_cast<Scalar>(y[i]) * x(i, j);
        b += static_cast<Scalar>(y[i]);
      }
    }
  });
  state.counters["check"] = w.template cast<double>().cwiseAbs().sum();
}

void add_plain(const std::string& name) {
  add("plain/" + name, [c = Case("plain/" + name)](benchmark::State& state) {
    (c.get("scalar") == "float" ? plain_loop<float> : plain_loop<double>)(state, load(c.data),
                                                                          std::stoi(c.get("epochs")));
  });
}

/// The floor for one pass: reading every value.
void add_sum(const std::string& name) {
  add("sum/" + name, [name](benchmark::State& state) {
    const Data& data = load(name);
    measure(state, [&] { benchmark::DoNotOptimize(data.is_sparse() ? data.sparse.sum() : data.dense.sum()); });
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

void add_primal_cases() {
  add_sum("fashion0");
  for (const char* name :
       {"fashion0/epochs:10", "fashion0/epochs:10/scalar:float", "fashion0/epochs:1", "fashion0/epochs:0"})
    add_plain(name);
  for (const char* name : {"fashion0", "fashion0/layout:columns"}) add_predict(name);
  for (const char* task : {"learn", "predict_one"}) add_single(task, "fashion0");
  for (const char* name :
       {"fashion0/epochs:10", "fashion0/epochs:10/scalar:float", "fashion0/epochs:1", "fashion0/epochs:4",
        "fashion0/epochs:10/order:shuffle", "fashion0/epochs:10/order:shuffle/keep:average",
        "fashion0/epochs:10/weights:balanced", "fashion0/epochs:10/layout:columns", "fashion0/epochs:1/layout:columns",
        "fashion0@6000/epochs:10/order:shuffle/keep:average", "fashion0@6000/epochs:10/weights:balanced",
        "fashion0@600/epochs:10/keep:pocket", "fashion0@6000/epochs:10/keep:pocket", "fashion/epochs:10/scheme:joint",
        "fashion/epochs:10/scheme:ovr", "fashion/epochs:10/scheme:ovr/threads:2",
        "fashion/epochs:10/scheme:joint/scalar:float/order:shuffle/keep:average", "fashion@6000/epochs:10/scheme:joint",
        "fashion@6000/epochs:10/scheme:ovr"}) {
    add_fit(name);
  }
  for (const char* name : {"fashion/scheme:joint", "fashion/scheme:joint/threads:2"}) add_predict(name);
  for (const char* task : {"learn", "predict_one"}) add_single(task, "fashion/scheme:joint");
  for (const char* name : {"noisy-1000000-16-2/epochs:10",
                           "noisy-1000000-16-2/epochs:10/order:shuffle/keep:average",
                           "gap-1000000-8-0.001",
                           "gap-100000-100-0.01",
                           "sonar.all-data",
                           "a9a/epochs:10",
                           "a9a/epochs:10/order:shuffle/keep:average",
                           "news20/epochs:10/scheme:ovr",
                           "news20/epochs:10/scheme:ovr/threads:2",
                           "news20/epochs:10/scheme:joint/order:shuffle/keep:average",
                           "news20/epochs:10",
                           "noisy-1000000-2-2/epochs:10",
                           "noisy-2000-5-2/epochs:1000",
                           "noisy-200000-50-2/epochs:1",
                           "noisy-100000-300-2/epochs:10",
                           "noisy-10000-5000-2/epochs:10",
                           "gap-50000-30-0.02/order:shuffle",
                           "noisy-200000-4-3/epochs:10/scheme:ovr",
                           "noisy-50000-70-3/epochs:10/scheme:ovr",
                           "noisy-20000-20-100/epochs:5/scheme:ovr",
                           "noisy-10000-100-1000/epochs:2/scheme:ovr",
                           "noisy-10000-100-1000/epochs:2/scheme:ovr/threads:2",
                           "noisy-10000-100-1000/epochs:2/scheme:joint"}) {
    add_fit(name);
  }
  for (const char* name :
       {"noisy-10000-100-1000/scheme:joint", "noisy-10000-100-1000/scheme:joint/threads:2", "noisy-1000000-2-2",
        "noisy-1000000-16-2", "noisy-200000-4-3/scheme:joint", "news20/scheme:joint"}) {
    add_predict(name);
  }
  add("learn/wide/keep:last", [](benchmark::State& state) { wide_learn(state, pc::Keep::Last); });
  add("learn/wide/keep:average", [](benchmark::State& state) { wide_learn(state, pc::Keep::Average); });
}

}  // namespace bench
