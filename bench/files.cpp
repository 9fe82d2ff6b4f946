// Cases for the readers and for separability.

#include <perceptron/io/reader.hpp>

#include "data.hpp"

namespace bench {

void add_file_cases() {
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
