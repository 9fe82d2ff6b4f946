// Cases for the readers.

#include <perceptron/io/reader.hpp>

#include "data.hpp"

namespace bench {

void add_file_cases() {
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
