#pragma once

// The data sets of the benchmarks, by name, and what every case measures.

#include <benchmark/benchmark.h>

#include <functional>
#include <perceptron/perceptron.hpp>
#include <string>

namespace bench {

namespace pc = perceptron;

struct Data {
  pc::Matrix<double, Eigen::RowMajor> dense;
  Eigen::SparseMatrix<double, Eigen::RowMajor> sparse;
  Eigen::VectorXi labels;  ///< 0 to K - 1

  bool is_sparse() const { return sparse.rows() > 0; }
  /// Class 1 against the rest.
  Eigen::VectorXi signs() const { return (labels.array() == 1).cast<int>() * 2 - 1; }
};

/// The folder of public data files, from --data; empty if there is none.
extern std::string data_folder;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

/// A file in the folder; "fashion", "fashion0" (class 0 against the rest) or "fashion-test"; or
/// "noisy-ROWS-FEATURES-CLASSES-NOISE" (Gaussian rows, with that share of the labels changed, or a tenth),
/// "zipf-ROWS-FEATURES-CLASSES-NOISE-ENTRIES" (sparse, with about so many entries a row) or "gap-ROWS-FEATURES-GAP"
/// (separable). "NAME@ROWS" takes the first rows. The last three sets asked for are kept.
const Data& load(const std::string& name);

/// A file for the readers: a name in the folder, or "table.csv", 400,000 x 29 numbers of 7 digits and a label.
std::string file_path(const std::string& name);

/// Registers a case called TASK/DATA/key:value/... Missing data makes it show as skipped.
void add(const std::string& name, const std::function<void(benchmark::State&)>& body,
         benchmark::TimeUnit unit = benchmark::kMillisecond);

/// Times `work`, and counts the most memory that it took beyond what was in use, as peak_MB.
void measure(benchmark::State& state, const std::function<void()>& work);

/// The parts of a case's name.
struct Case {
  explicit Case(std::string full_name);
  /// The value of "key:value", or `otherwise`.
  std::string get(const std::string& key, const std::string& otherwise = "") const;
  pc::Options options() const;

  std::string name;
  std::string data;
};

/// TASK is fit, predict, learn, predict_one, plain or sum.
void add_primal_case(const std::string& name);
void add_primal_cases();
void add_dual_cases();
void add_file_cases();

}  // namespace bench
