// Cases for the readers, Classifier, streaming and separability.

#include <chrono>
#include <perceptron/classifier.hpp>

#include "data.hpp"

namespace bench {

namespace {

/// About 1 GB: a file of the data folder, again and again.
std::string gigabyte_of(const std::string& name) {
  std::string path = (std::filesystem::temp_directory_path() / ("perceptron-bench-" + name)).string();
  std::string text;
  const pc::Input input(file_path(name));
  input.read(text, static_cast<std::size_t>(input.bytes()));
  std::ofstream out(path, std::ios::binary);
  for (std::size_t size = 0; size < 1'000'000'000; size += text.size()) out << text;
  return path;
}

/// Two epochs make four passes, with those that learn the columns and score the model. The yardstick is one bare pass.
void stream(benchmark::State& state, const std::string& name) {
  const std::string path = gigabyte_of(name);
  const auto start = std::chrono::steady_clock::now();
  pc::Reader(path).for_each([](const pc::Table& /*chunk*/) {});
  state.counters["reader_s"] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  pc::Settings settings{.epochs = 2, .stop_when_clean = false};
  settings.options.threads = 2;
  pc::Classifier classifier(settings);
  measure(state, [&] { pc::fit_stream(classifier, path, {.threads = 2}); });
  std::filesystem::remove(path);
}

/// One call for each row in turn, of the half of a file that the model was not trained on.
void one_row(benchmark::State& state, const std::string& name, bool linear, bool learns) {
  const pc::Table table =
      pc::read_table(name == "iris" ? PERCEPTRON_SOURCE "/examples/data/iris.csv" : file_path(name));
  pc::Split split = pc::holdout(table, 0.5);
  pc::Classifier trained = linear ? pc::Classifier(pc::Settings{}) : pc::Classifier();
  trained.fit(table, split.train);
  std::vector<std::pair<std::vector<pc::Value>, std::string>> rows;
  pc::detail::Random(0).shuffle(split.test);
  for (const int i : split.test) rows.emplace_back(pc::values_of(table, i), table.schema.classes[table.class_ids[i]]);
  pc::Classifier classifier = trained;
  std::size_t next = 0;
  for ([[maybe_unused]] auto round : state) {
    const auto& [row, label] = rows[next];
    benchmark::DoNotOptimize(learns ? std::size_t{classifier.learn(row, label)} : classifier.predict(row).size());
    if (++next < rows.size()) continue;
    next = 0;
    if (!learns) continue;
    state.PauseTiming();
    classifier = trained;
    state.ResumeTiming();
  }
}

}  // namespace

void add_file_cases() {
  for (const std::string name : {"iris", "tables/vehicle.csv", "text/banking.train.csv", "text/waimai.train.csv"}) {
    for (const bool learns : {false, true}) {
      add(
          "classifier_one/" + name + (learns ? "/learn" : "/predict"),
          [=](benchmark::State& state) { one_row(state, name, name == "iris", learns); }, benchmark::kMicrosecond);
    }
  }
  for (const std::string name : {"a9a", "news20"}) {
    add("stream/" + name, [name](benchmark::State& state) { stream(state, name); });
  }
  for (const std::string name : {"sonar.all-data", "mushrooms", "a9a"}) {
    add("separability/" + name, [name](benchmark::State& state) {
      const Data& data = load(name);
      const Eigen::VectorXi y = data.signs();
      double margin = 0;
      measure(state, [&] {
        margin =
            (data.is_sparse() ? pc::separability(pc::view(data.sparse, y)) : pc::separability(pc::view(data.dense, y)))
                .margin;
      });
      state.counters["check"] = margin;
    });
  }
  for (const std::string name :
       {"read/news20", "read/news20/threads:2", "read/table.csv", "read/table.csv/threads:2"}) {
    add(name, [c = Case(name)](benchmark::State& state) {
      const std::string path = file_path(c.data);
      measure(state, [&] { benchmark::DoNotOptimize(pc::read_table(path, {.threads = c.options().threads}).size()); });
      state.SetBytesProcessed(state.iterations() * pc::Input(path).bytes());
      state.SetLabel(path);
    });
  }
}

}  // namespace bench
