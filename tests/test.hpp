#pragma once

// Catch2 2 or 3, and what many tests share.

#ifdef PERCEPTRON_CATCH_3
#include <catch2/catch_all.hpp>
using Catch::Approx;
#else
#include <catch2/catch.hpp>
#endif

#include <cstdlib>
#include <iostream>
#include <perceptron/perceptron.hpp>

namespace pc = perceptron;

inline auto says(const std::string& part) {
#ifdef PERCEPTRON_CATCH_3
  return Catch::Matchers::ContainsSubstring(part);
#else
  return Catch::Matchers::Contains(part);
#endif
}

/// The folder of public data files, with a final slash. If none was given it is empty, and ctest shows a skip.
inline std::string data_folder() {
  const char* folder = std::getenv("PERCEPTRON_DATA");  // NOLINT(concurrency-mt-unsafe)
  if (folder != nullptr && *folder != '\0') return std::string(folder) + "/";
  std::cout << "skipped: needs ./run test --data FOLDER\n";
  return {};
}

/// Runs the rest of a test once for each vector width that the processor has, and tells which filters were at work.
class AtEveryWidth {
 public:
  AtEveryWidth() {
    pc::detail::simd::width = 16 << GENERATE(range(0, 1 + pc::detail::simd::widest() / 32));
    pc::detail::filters_used.clear();
  }
  AtEveryWidth(const AtEveryWidth&) = delete;
  AtEveryWidth& operator=(const AtEveryWidth&) = delete;
  ~AtEveryWidth() {
    pc::detail::simd::width = pc::detail::simd::widest();
    pc::detail::filters_off.clear();
  }
};
#define AT_EVERY_WIDTH           \
  const AtEveryWidth each_width; \
  CAPTURE(pc::detail::simd::width)

using pc::detail::Filter;
inline bool ran(Filter filter) { return pc::detail::filters_used.has(filter); }

/// Any Eigen vector or matrix as a list, by rows, which Catch2 can compare and print.
template <class X>
std::vector<long double> values(const X& x) {
  std::vector<long double> list;
  for (pc::Index i = 0; i < x.rows(); ++i) {
    for (pc::Index j = 0; j < x.cols(); ++j) list.push_back(x(i, j));
  }
  return list;
}
using Values = std::vector<long double>;

inline pc::Dataset<double> three_rows() { return {{{3, 3}, +1}, {{4, 3}, +1}, {{1, 1}, -1}}; }

inline auto until_clean(pc::Count epochs) { return pc::stop::NoMisclassification{} | pc::stop::MaxEpochs{epochs}; }

inline constexpr std::array all_orders{pc::Order::Cyclic, pc::Order::RepeatUntilCorrect, pc::Order::Shuffle,
                                       pc::Order::RandomMistake};

/// Seeded rows of multiples of `unit`, a third of them 0, so that scores often tie or nearly do.
template <class Scalar>
struct Sample {
  pc::Matrix<Scalar, Eigen::RowMajor> x;
  Eigen::VectorXi y;  ///< -1 and +1 for one class asked for; otherwise 0 to classes - 1

  /// The labels are those of hidden integer weights, but `noise` in a hundred are random.
  Sample(std::uint64_t seed, pc::Index rows, pc::Index features, int classes = 1, int noise = 10,
         Scalar unit = Scalar{1} / 10)
      : x(rows, features), y(rows) {
    pc::detail::Random random(seed);
    const auto small = [&] { return random.below(3) == 0 ? 0 : static_cast<int>(random.below(11)) - 5; };
    Eigen::MatrixXi hidden(classes, features);
    for (int& value : hidden.reshaped()) value = small();
    hidden(0, 0) = 3;
    for (pc::Index i = 0; i < rows; ++i) {
      Eigen::VectorXi row(features);
      for (int& value : row) value = small();
      x.row(i) = row.cast<Scalar>() * unit;
      const int top = hidden.lazyProduct(row).maxCoeff(&y[i]);
      if (classes == 1) y[i] = top > 0 ? 1 : 0;
      const int labels = std::max(classes, 2);
      if (random.below(100) < noise) y[i] = static_cast<int>(random.below(labels));
      if (noise > 0 && i < labels) y[i] = static_cast<int>(i);
      if (classes == 1) y[i] = 2 * y[i] - 1;
    }
  }

  auto dense() const { return pc::view(x, y); }
  auto sparse() const { return pc::view(Eigen::SparseMatrix<Scalar, Eigen::RowMajor>(x.sparseView(0, 0)), y); }
};
