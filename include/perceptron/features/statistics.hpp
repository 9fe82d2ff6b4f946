#pragma once

// What a sample of encoded rows shows about the features.

#include "../core/random.hpp"
#include "../data/rows.hpp"
#include "../kernels/kernel.hpp"
#include "../simd/sums.hpp"

namespace perceptron::detail {

/// The number of classes that are counted apart. Any past the first 32 share their counts, which bounds the memory.
inline Index kinds_among(const List<int>& classes) {
  return std::min(*std::max_element(classes.begin(), classes.end()) + 1, 32);
}

/// The Gini impurity that a partition of the rows removes, less what it would by chance, in units of what one cut
/// removes by chance. The table has the rows of each class, with a column for each part.
inline double gini_gain(const Matrix<double>& table) {
  const double rows = table.sum();
  const double chance = table.rowwise().sum().squaredNorm() / rows;
  const double impurity = std::max(1 - chance / rows, 1e-9);
  double gain = 1 - chance / impurity;
  for (const auto& part : table.colwise()) gain += part.sum() == 0 ? 0 : part.squaredNorm() / part.sum() / impurity - 1;
  return gain;
}

/// The gain of each feature alone, when its range is cut into equal parts.
template <Rows Source>
List<double> gains_alone(const Source& rows, const List<int>& classes) {
  constexpr Index parts = 12;
  const Index kinds = kinds_among(classes);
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
  List<double> gains;
  Matrix<double> table;
  for (Index j = 0; j < low.ssize(); ++j) {
    table = Eigen::Map<const Matrix<std::uint16_t>>(&counts[j * parts * kinds], kinds, parts).cast<double>();
    if (Source::sparse) table.col(part_of(j, 0)) += (totals - table.rowwise().sum()).eval();
    gains.push_back(std::max(gini_gain(table), 0.0));
  }
  return gains;
}

/// What each feature adds to its best partner, beyond what the two tell alone and what the best of so many would by
/// luck. Either input of XOR tells nothing alone. Each feature is cut at its mean, and a set of rows is a set of bits.
/// Only features that cut off a tenth of the rows take part, and only as many as keep this quick.
template <Rows Source>
List<double> gains_in_pairs(const Source& rows, const List<int>& classes) {
  const Index kinds = kinds_among(classes);
  const auto count = static_cast<double>(rows.size());
  List<double> means(static_cast<std::size_t>(rows.dimension()));
  List<double> above(means.size());
  for (Index i = 0; i < rows.size(); ++i)
    for_each_entry(rows[i], [&](Index j, double value) { means[j] += value / count; });
  const auto differs_from_0 = [&](Index j, double value) { return (value > means[j]) != (0 > means[j]); };
  for (Index i = 0; i < rows.size(); ++i)
    for_each_entry(rows[i], [&](Index j, double value) { above[j] += differs_from_0(j, value); });
  List<Index> slots(means.size(), -1);
  List<Index> features;
  for (Index j = 0; j < slots.ssize() && features.size() < 256; ++j) {
    if (10 * std::min(above[j], count - above[j]) < count) continue;
    slots[j] = features.ssize();
    features.push_back(j);
  }

  // The rows of a class have words of their own, so one pass over two sets counts every class.
  List<Index> sizes(static_cast<std::size_t>(kinds));
  for (const int id : classes) ++sizes[id % kinds];
  List<Index> starts{0};
  for (const Index size : sizes) starts.push_back(starts.back() + (size + 63) / 64);
  const Index words = starts.back();
  List<std::uint64_t> bits(features.size() * static_cast<std::size_t>(words));
  List<Index> placed(sizes.size());
  for (Index i = 0; i < rows.size(); ++i) {
    const Index place = 64 * starts[classes[i] % kinds] + placed[classes[i] % kinds]++;
    for_each_entry(rows[i], [&](Index j, double value) {
      if (slots[j] >= 0) bits[slots[j] * words + place / 64] |= std::uint64_t{differs_from_0(j, value)} << (place % 64);
    });
  }
  const auto in_both = [&](Index a, Index b, Index kind) {
    int both = 0;
    for (Index at = starts[kind]; at < starts[kind + 1]; ++at)
      both += std::popcount(bits[a * words + at] & bits[b * words + at]);
    return static_cast<double>(both);
  };

  Matrix<double> own(kinds, features.ssize());
  Matrix<double> table(kinds, 4);
  List<double> alone;
  List<double> gains(means.size());
  const double luck = 6 + 3 * static_cast<double>(std::bit_width(features.size()));
  for (Index a = 0; a < features.ssize(); ++a) {
    for (Index kind = 0; kind < kinds; ++kind) own(kind, a) = in_both(a, a, kind);
    for (Index b = a; b >= 0; --b) {
      for (Index kind = 0; kind < kinds; ++kind) {
        const double both = in_both(a, b, kind);
        table.row(kind) << both, own(kind, a) - both, own(kind, b) - both,
            static_cast<double>(sizes[kind]) - own(kind, a) - own(kind, b) + both;
      }
      if (b == a) alone.push_back(gini_gain(table));
      const double added = b == a ? 0 : gini_gain(table) - alone[a] - alone[b] - luck;
      for (const Index j : {features[a], features[b]}) gains[j] = std::max(gains[j], added);
    }
  }
  return gains;
}

/// How much each feature tells about the class: alone and, if a kernel can use it, with a partner. A little is left to
/// every feature, since several together may tell what no two do.
template <Rows Source>
List<double> relevance_of(const Source& rows, const List<int>& classes, bool with_partners) {
  List<double> relevance = gains_alone(rows, classes);
  const List<double> in_pairs = with_partners ? gains_in_pairs(rows, classes) : List<double>(relevance.size());
  for (Index j = 0; j < relevance.ssize(); ++j) relevance[j] = std::sqrt(relevance[j] + in_pairs[j] + 2);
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
