#pragma once

// A filter that estimates the scores of two dense rows for many planes at once, in floats, so that the planes take half
// the cache. A general matrix product would repack them after every update.
//
// A lane sums n = d / lanes products, with at least eight lanes, or four at the narrowest width. With the rounding of x
// and w to floats and the sum across the lanes, that errs by at most (n + 7) u |x| |w|, where u is half of float's eps,
// and by min_normal for each product that underflows. The lengths that we use are at least sqrt(d min_normal), which
// covers the values that underflow on the way to floats. The bias is added in Wide, so it and the plain score need only
// Wide's Tolerance.

#include "../data/rows.hpp"
#include "../simd/buffer.hpp"
#include "../simd/floats.hpp"
#include "tolerance.hpp"

namespace perceptron::detail {

/// The planes in floats, each padded with zeros.
template <Real Scalar>
class FloatPlanes {
  using Score = Wide<Scalar>;

 public:
  template <class Weights>
  explicit FloatPlanes(const Weights& planes)
      : dimension_(planes.dimension()),
        padded_(simd::round_up(dimension_, simd::float_padding)),
        normals_(planes.count() * padded_, 0),
        bias_(planes.count()),
        in_floats_(padded_ / (simd::width > 16 ? 8 : 4) + 4),
        in_wide_(dimension_) {
    const simd::Buffer<Scalar> normal(dimension_);
    for (Index k = 0; k < planes.count(); ++k) {
      for (Index j = 0; j < dimension_; ++j) normal[j] = planes.normal(k).coeff(j);
      note(k, simd::call<simd::RoundToFloats>(normal.data(), dimension_, normal_to_set(k)), planes.bias[k]);
    }
  }

  /// Rounds two row-major planes again, which may be the same one. The same pass multiplies them with a padded row.
  template <class Weights>
  std::array<float, 2> renew(const Weights& planes, Index first, Index second, const float* row) {
    const std::array normals{planes.normal(first).data(), planes.normal(second).data()};
    std::array<float, 2> products{};
    simd::TwoRowsTimesMatrix::Task<Scalar> task{
        normals, normals, dimension_, padded_, {normal_to_set(first), normal_to_set(second)}, row, 1, products.data()};
    simd::call<simd::TwoRowsTimesMatrix>(&task);
    note(first, task.squares[0], planes.bias[first]);
    note(second, task.squares[1], planes.bias[second]);
    return products;
  }

  Index padded() const { return padded_; }
  const float* normal(Index k) const { return normals_.data() + k * padded_; }
  const Vector<Score>& bias() const { return bias_; }

  /// For a row with this sum of squares; nothing if its products could overflow.
  std::optional<Score> tolerance(float squares) const {
    const double product = length_from_squares(squares, padded_) * longest_;
    if (!in_floats_.holds(product)) return std::nullopt;
    const double underflow = static_cast<double>(dimension_) * std::numeric_limits<float>::min();
    return in_floats_(product) + underflow + in_wide_(product + largest_bias_);
  }

 private:
  float* normal_to_set(Index k) { return normals_.data() + k * padded_; }

  /// Takes the bias of a plane that has been rounded, and the sum of the squares of its weights.
  void note(Index k, float squares, Scalar bias) {
    const float length = length_from_squares(squares, padded_);
    longest_ = is_finite(length) ? std::max<double>(longest_, length) : 1e100;
    bias_[k] = bias;
    largest_bias_ = std::max(largest_bias_, std::abs(bias_[k]));
  }

  Index dimension_;
  Index padded_;
  simd::Buffer<float> normals_;
  Vector<Score> bias_;
  Tolerance<float> in_floats_;
  Tolerance<Score> in_wide_;
  double longest_ = 0;  ///< at least every |w_k|
  Score largest_bias_ = 0;
};

/// Two rows in floats, and their products with the planes.
template <Real Scalar>
class Tile {
  using Task = simd::TwoRowsTimesMatrix::Task<Scalar>;
  using Score = Wide<Scalar>;

 public:
  explicit Tile(const FloatPlanes<Scalar>& planes)
      : count_(planes.bias().size()), rows_(2 * planes.padded(), 0), products_(2 * count_) {
    filters_used.add(Filter::Tile);
  }

  /// Multiplies the first two rows of the span, and fetches the next two. The last row stands in for any that it lacks.
  void take(const FloatPlanes<Scalar>& planes, const DenseRows<Scalar>& rows, Span span) {
    const auto row = [&](Index at) { return rows[span[std::min(at, span.size - 1)]].data(); };
    Task task{{row(0), row(1)},
              {row(2), row(3)},
              rows.width,
              planes.padded(),
              {rows_.data(), rows_.data() + planes.padded()},
              planes.normal(0),
              count_,
              products_.data()};
    simd::call<simd::TwoRowsTimesMatrix>(&task);
    squares_ = task.squares;
  }

  /// Brings `floats`, and the products of the second row, up to date with two planes that have moved.
  template <class Weights>
  void renew(FloatPlanes<Scalar>& floats, const Weights& planes, Index first, Index second) {
    const std::array<float, 2> products = floats.renew(planes, first, second, rows_.data() + floats.padded());
    products_[count_ + first] = products[0];
    products_[count_ + second] = products[1];
  }

  /// Fills `estimates` for row 0 or 1, and returns their tolerance. Past the range of floats, every score is in doubt.
  Score estimate(const FloatPlanes<Scalar>& planes, Index which, Vector<Score>& estimates) const {
    const std::optional<Score> tolerance = planes.tolerance(squares_[static_cast<std::size_t>(which)]);
    if (!tolerance) {
      estimates.setZero();
      return std::numeric_limits<Score>::max() / 8;
    }
    std::copy_n(planes.bias().data(), count_, estimates.data());
    add_scaled(Eigen::Map<Vector<Score>>(estimates.data(), count_), Score{1},
               DenseRow<float>(products_.data() + which * count_, count_));
    return *tolerance;
  }

 private:
  Index count_;
  simd::Buffer<float> rows_;
  simd::Buffer<float> products_;
  std::array<float, 2> squares_{};
};

template <Real S>
class TileFilter {
 public:
  using Scalar = S;
  using Weights = Planes<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  TileFilter(DenseRows<Scalar> rows, const Weights& planes, const Targets& targets)
      : rows_(rows), planes_(planes), targets_(targets), floats_(planes), tile_(floats_), scores_(planes.count()) {}

  Index next_suspect(Span span, const Rule& /*rule*/) {
    if (const Index k = std::exchange(unpaired_, -1); k >= 0) tile_.renew(floats_, planes_, k, k);
    const bool is_second = span[0] == std::exchange(second_, -1);
    if (!is_second) {
      tile_.take(floats_, rows_, span);
      if (span.size > 1) second_ = span[1];
    }
    tolerance_ = tile_.estimate(floats_, is_second ? 1 : 0, scores_);
    return 0;
  }

  const auto& scores(Index row, const Rule& rule) {
    settle(scores_, tolerance_, targets_.label(row), rule, [&](Index k) { return planes_.score(k, rows_[row]); });
    return scores_;
  }

  /// Planes are renewed two at a time, as the joint rule moves them.
  void moved(Index k, Index /*row*/, Scalar /*step*/) {
    const Index waiting = std::exchange(unpaired_, unpaired_ < 0 ? k : -1);
    if (waiting >= 0) tile_.renew(floats_, planes_, waiting, k);
  }

 private:
  DenseRows<Scalar> rows_;
  const Weights& planes_;
  const Targets& targets_;
  FloatPlanes<Scalar> floats_;
  Tile<Scalar> tile_;
  Index second_ = -1;    ///< the row that waits in the tile, if one does
  Index unpaired_ = -1;  ///< a plane that has moved and is not yet renewed, if there is one
  Vector<Wide<Scalar>> scores_;
  Wide<Scalar> tolerance_ = 0;
};

}  // namespace perceptron::detail
