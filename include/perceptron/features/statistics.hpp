#pragma once

// What a sample of encoded rows shows about the features.

#include "../core/random.hpp"
#include "../data/rows.hpp"
#include "../kernels/kernel.hpp"
#include "../simd/sums.hpp"

namespace perceptron::detail {

/// How much each feature alone tells about the class.
///
/// Its range is cut into equal parts, and this is the Gini impurity that knowing the part removes, in units of what one
/// cut removes by chance. What chance would give is taken off, and a little is left to every feature, since two
/// together may tell what neither does. Classes past 32 share their counts, which bounds the memory.
template <Rows Source>
List<double> relevance_of(const Source& rows, const List<int>& classes) {
  constexpr Index parts = 12;
  const Index kinds = std::min(*std::max_element(classes.begin(), classes.end()) + 1, 32);
  const auto for_each_value = [&](const auto& visit) {
    for (Index i = 0; i < rows.size(); ++i) {
      for_each_entry(rows[i], [&, kind = classes[i] % kinds](Index j, double value) { visit(j, value, kind); });
    }
  };
  const double infinity = Source::sparse ? 0 : std::numeric_limits<double>::max();
  List<double> low(static_cast<std::size_t>(rows.dimension()), infinity);
  List<double> stretch(low.size(), -infinity);
  for_each_value([&](Index j, double value, Index /*kind*/) {
    low[j] = std::min(low[j], value);
    stretch[j] = std::max(stretch[j], value);
  });
  for (Index j = 0; j < low.ssize(); ++j) {
    stretch[j] = (parts - 0.01) / (stretch[j] - low[j]);
    if (!is_positive(stretch[j])) stretch[j] = low[j] = 0;
  }
  const auto part_of = [&](Index j, double value) { return static_cast<Index>((value - low[j]) * stretch[j]); };
  List<std::uint16_t> counts(low.size() * static_cast<std::size_t>(parts * kinds));
  for_each_value([&](Index j, double value, Index kind) { ++counts[(j * parts + part_of(j, value)) * kinds + kind]; });

  Vector<double> totals = Vector<double>::Zero(kinds);
  for (const int id : classes) ++totals[id % kinds];
  const double chance = totals.squaredNorm() / totals.sum();
  const double impurity = std::max(1 - chance / totals.sum(), 1e-9);
  List<double> relevance;
  Matrix<double> table;
  for (Index j = 0; j < low.ssize(); ++j) {
    table = Eigen::Map<const Matrix<std::uint16_t>>(&counts[j * parts * kinds], kinds, parts).cast<double>();
    if (Source::sparse) table.col(part_of(j, 0)) += (totals - table.rowwise().sum()).eval();
    double gain = 1 - chance / impurity;
    for (const auto& part : table.colwise())
      gain += part.sum() == 0 ? 0 : part.squaredNorm() / part.sum() / impurity - 1;
    relevance.push_back(std::sqrt(std::max(gain, 0.0) + 2));
  }
  return relevance;
}

/// The mean distance between two of the rows, over some random pairs.
template <Rows Source>
double mean_distance(const Source& rows, Measure measure) {
  constexpr Index pairs = 512;
  Random random(0);
  List<double> gaps(static_cast<std::size_t>(rows.dimension()));
  double sum = 0;
  const auto collect = [&](Index j, double /*value*/) {
    const double gap = std::abs(std::exchange(gaps[j], 0));
    sum += measure == Measure::AbsoluteDistance ? gap : rounded_product(gap, gap);
  };
  for (Index pair = 0; pair < pairs; ++pair) {
    const Index first = pair * rows.size() / pairs;
    const auto x = rows[first];
    const auto z = rows[(first + 1 + random.below(rows.size() - 1)) % rows.size()];
    for_each_entry(x, [&](Index j, double value) { gaps[j] = value; });
    for_each_entry(z, [&](Index j, double value) { gaps[j] -= value; });
    for_each_entry(x, collect);
    for_each_entry(z, collect);
  }
  return sum / pairs;
}

/// The covariance of the rows around the means of their classes, times the number of rows.
template <Real Scalar>
Matrix<double, Eigen::RowMajor> scatter_within_classes(const DenseRows<Scalar>& rows, const List<int>& classes) {
  using Square = Matrix<double, Eigen::RowMajor>;
  const Index width = rows.dimension();
  Square sums = Square::Zero(*std::max_element(classes.begin(), classes.end()) + 1, width);
  Vector<double> counts = Vector<double>::Zero(sums.rows());
  for (Index i = 0; i < rows.size(); ++i) {
    sums.row(classes[i]) += rows[i].template cast<double>();
    ++counts[classes[i]];
  }
  Square scatter = Square::Zero(width, width);
  List<double> offset(static_cast<std::size_t>(width));
  for (Index i = 0; i < rows.size(); ++i) {
    for (Index j = 0; j < width; ++j) offset[j] = rows[i][j] - sums(classes[i], j) / counts[classes[i]];
    for (Index j = 0; j < width; ++j) {
      simd::call<simd::AddScaled>(&scatter(j, 0), offset[j], std::as_const(offset).data(), width);
    }
  }
  return scatter;
}

}  // namespace perceptron::detail
