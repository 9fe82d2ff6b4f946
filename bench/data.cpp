#include "data.hpp"

#include <malloc.h>

#include <deque>
#include <map>
#include <perceptron/io/reader.hpp>
#include <perceptron/io/write_file.hpp>
#include <set>

#include "../examples/fashion_mnist.hpp"

namespace bench {

std::string data_folder;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream in(text);
  for (std::string part; std::getline(in, part, separator);) parts.push_back(part);
  return parts;
}

/// NumPy asks for huge pages for its arrays, so our inputs get them too.
void allocate(pc::Matrix<double, Eigen::RowMajor>& matrix, pc::Index rows, pc::Index columns) {
  matrix.resize(rows, columns);
  pc::detail::prefer_huge_pages(matrix.data(), matrix.size());
}

Data gaussian(pc::Index rows, pc::Index features, pc::Index classes, double gap, double noise) {
  std::mt19937_64 engine(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::normal_distribution<double> normal;
  const auto draw = [&] { return normal(engine); };
  Eigen::MatrixXd truth = Eigen::MatrixXd::NullaryExpr(classes, features, draw);
  if (classes == 2) truth.row(0).setZero();
  truth.row(1).normalize();
  if (classes > 2) truth.rowwise().normalize();
  Data data;
  allocate(data.dense, rows, features);
  data.labels.resize(rows);
  for (pc::Index i = 0; i < rows; ++i) {
    Eigen::VectorXd scores(classes);
    do {
      data.dense.row(i) = Eigen::RowVectorXd::NullaryExpr(features, draw);
      scores = truth * data.dense.row(i).transpose();
    } while (std::abs(scores[1]) < gap);
    scores.maxCoeff(&data.labels[i]);
    if (std::bernoulli_distribution(noise)(engine)) {
      data.labels[i] = static_cast<int>(
          (data.labels[i] + std::uniform_int_distribution<pc::Index>(1, classes - 1)(engine)) % classes);
    }
  }
  return data;
}

/// Rows like texts: their lengths vary, and column j is about 1 / j as common as the first.
Data zipf(pc::Index rows, pc::Index features, pc::Index classes, double noise, double entries) {
  std::mt19937_64 engine(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::normal_distribution<double> normal;
  std::uniform_real_distribution<double> uniform;
  const Eigen::MatrixXd truth = Eigen::MatrixXd::NullaryExpr(classes, features, [&] { return normal(engine); });
  pc::SparseStore<double> store{features};
  Data data;
  data.labels.resize(rows);
  for (int& label : data.labels) {
    std::set<pc::Index> columns;
    const double length = std::min(entries * (0.5 + uniform(engine)), static_cast<double>(features) / 2);
    while (static_cast<double>(columns.size()) < length) {
      columns.insert(static_cast<pc::Index>(std::pow(static_cast<double>(features), uniform(engine))));
    }
    Eigen::VectorXd scores = Eigen::VectorXd::Zero(classes);
    for (const pc::Index j : columns) {
      store.add_entry(j, uniform(engine));
      scores += (store.values.back() - 0.5) * truth.col(j);
    }
    store.end_row();
    scores.maxCoeff(&label);
    if (uniform(engine) < noise) label = static_cast<int>((label + 1) % classes);
  }
  data.sparse.resize(rows, features);
  data.sparse.resizeNonZeros(store.values.ssize());
  const auto copy = [](const auto& from, auto* to) {
    pc::detail::prefer_huge_pages(to, from.ssize());
    std::copy(from.begin(), from.end(), to);
  };
  copy(store.values, data.sparse.valuePtr());
  copy(store.columns, data.sparse.innerIndexPtr());
  copy(store.starts, data.sparse.outerIndexPtr());
  return data;
}

Data make(const std::string& name) {
  const std::vector<std::string> parts = split(name, '-');
  Data data;
  if (const std::size_t at = name.find('@'); at != std::string::npos) {
    const Data& whole = load(name.substr(0, at));
    const pc::Index rows = std::stol(name.substr(at + 1));
    if (whole.is_sparse()) return {{}, whole.sparse.topRows(rows), whole.labels.head(rows)};
    return {whole.dense.topRows(rows), {}, whole.labels.head(rows)};
  }
  const auto count = [&](std::size_t at) { return std::stol(parts.at(at)); };
  const auto number = [&](std::size_t at) { return std::stod(parts.at(at)); };
  if (parts[0] == "noisy") return gaussian(count(1), count(2), count(3), 0, parts.size() > 4 ? number(4) : 0.1);
  if (parts[0] == "zipf") return zipf(count(1), count(2), count(3), number(4), number(5));
  if (parts[0] == "gap") return gaussian(count(1), count(2), 2, number(3), 0);
  if (name.starts_with("fashion")) {
    const auto images = fashion::read<double>(fashion::usual_folder, name == "fashion-test" ? "t10k" : "train");
    allocate(data.dense, images.pixels.rows(), images.pixels.cols());
    data.dense = images.pixels;
    data.labels = name == "fashion0" ? (images.labels.array() == 0).cast<int>().matrix().eval() : images.labels;
    return data;
  }
  const pc::Table table = pc::read_table(file_path(name));
  data.labels = Eigen::Map<const Eigen::VectorXi>(table.class_ids.data(), table.size());
  if (table.schema.format == pc::Format::Csv) {
    data.dense = table.dense.matrix();
  } else {
    data.sparse = table.sparse.matrix();
  }
  return data;
}

double resident_megabytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) return std::stod(line.substr(key.size())) / 1024;
  }
  return 0;
}

/// The arrays of a data set, for the peers: NAME.shape, NAME.labels, and NAME.values with .columns and .starts if
/// sparse.
void export_data(const std::string& name, const std::string& folder) {
  const Data& data = load(name);
  const auto write = [&](const std::string& part, const auto* values, pc::Index count) {
    std::ofstream(folder + "/" + name + "." + part, std::ios::binary)
        .write(static_cast<const char*>(static_cast<const void*>(values)),
               count * static_cast<pc::Index>(sizeof *values));
  };
  const std::array shape{data.labels.size(), std::max(data.dense.cols(), data.sparse.cols())};
  write("shape", shape.data(), 2);
  write("labels", data.labels.data(), data.labels.size());
  if (!data.is_sparse()) return write("values", data.dense.data(), data.dense.size());
  write("values", data.sparse.valuePtr(), data.sparse.nonZeros());
  write("columns", data.sparse.innerIndexPtr(), data.sparse.nonZeros());
  write("starts", data.sparse.outerIndexPtr(), data.sparse.rows() + 1);
}

}  // namespace

const Data& load(const std::string& name) {
  static std::deque<std::pair<std::string, Data>> recent;
  for (const auto& [known, data] : recent) {
    if (known == name) return data;
  }
  recent.emplace_back(name, make(name));
  if (recent.size() > 3) recent.pop_front();
  return recent.back().second;
}

std::string file_path(const std::string& name) {
  if (name != "table.csv") {
    if (data_folder.empty()) throw pc::Error("skipped: " + name + " needs --data=FOLDER");
    return data_folder + "/" + name;
  }
  std::string path = (std::filesystem::temp_directory_path() / "perceptron-bench-table.csv").string();
  if (std::filesystem::exists(path)) return path;
  const Data data = gaussian(400000, 29, 2, 0, 0.1);
  std::string text;
  for (pc::Index i = 0; i < data.labels.size(); ++i) {
    for (const double value : data.dense.row(i)) (text += pc::to_text(value, 7)) += ',';
    (text += std::to_string(data.labels[i])) += '\n';
  }
  pc::write_file(path, text);
  return path;
}

void add(const std::string& name, const std::function<void(benchmark::State&)>& body, benchmark::TimeUnit unit) {
  const auto guarded = [body](benchmark::State& state) {
    try {
      body(state);
    } catch (const pc::Error& error) {
      state.SkipWithError(error.what());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), guarded)->Unit(unit)->UseRealTime();
}

void measure(benchmark::State& state, const std::function<void()>& work) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";  // resets the peak
  const double before = resident_megabytes("VmRSS:");
  while (state.KeepRunning()) work();
  state.counters["peak_MB"] = std::max(resident_megabytes("VmHWM:") - before, 0.0);
}

Case::Case(std::string full_name) : name(std::move(full_name)), data(split(name, '/')[1]) {}

std::string Case::get(const std::string& key, const std::string& otherwise) const {
  for (const std::string& part : split(name, '/')) {
    if (part.starts_with(key + ":")) return part.substr(key.size() + 1);
  }
  return otherwise;
}

pc::Options Case::options() const {
  const std::string keep = get("keep");
  return {.order = get("order") == "shuffle" ? pc::Order::Shuffle : pc::Order::Cyclic,
          .keep = keep == "average"  ? pc::Keep::Average
                  : keep == "pocket" ? pc::Keep::Pocket
                  : keep == "vote"   ? pc::Keep::Vote
                                     : pc::Keep::Last,
          .threads = std::stoi(get("threads", "1"))};
}

}  // namespace bench

/// Besides Google Benchmark's own options: --data=FOLDER; --case=NAME, which runs any primal case in place of the usual
/// ones; and --export=NAME=FOLDER, which writes a data set and ends.
int main(int argc, char** argv) try {
  namespace detail = perceptron::detail;
  using enum detail::Filter;
  const std::map<std::string, int> widths{{"16", 16}, {"32", 32}, {"64", 64}};
  const std::map<std::string, detail::Filter> filters{{"dots", Dots},   {"lengths", Lengths}, {"anchor", Anchor},
                                                      {"bytes", Bytes}, {"tile", Tile},       {"kept_sums", KeptSums}};
  bool usual_cases = true;
  benchmark::Initialize(&argc, argv);
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    const std::vector<std::string> parts = bench::split(argument, '=');
    if (argument.starts_with("--data=")) {
      bench::data_folder = argument.substr(7);
    } else if (parts.size() == 2 && parts[0] == "--width" && widths.contains(parts[1])) {
      detail::simd::width = std::min(widths.at(parts[1]), detail::simd::widest());
    } else if (parts.size() == 2 && parts[0] == "--off" && filters.contains(parts[1])) {
      detail::filters_off.add(filters.at(parts[1]));
    } else if (parts.size() == 2 && parts[0] == "--case") {
      bench::add_primal_case(parts[1]);
      usual_cases = false;
    } else if (parts.size() == 3 && parts[0] == "--export") {
      bench::export_data(parts[1], parts[2]);
      return 0;
    } else {
      throw perceptron::Error("unknown option " + argument);
    }
  }
  if (usual_cases) {
    bench::add_primal_cases();
    bench::add_dual_cases();
    bench::add_file_cases();
  }
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
