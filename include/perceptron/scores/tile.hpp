#pragma once

// A filter that estimates the scores of a few rows for many planes at once, in floats. Each vector that is loaded
// serves several products, and the planes take half the cache. A general matrix product would repack them after every
// update.
//
// A lane sums n = d / lanes products. With the rounding of x and w to floats and the sum across the lanes, that errs by
// at most (n + 7) u |x| |w|, where u is half of float's eps, and by min_normal for each product that underflows. The
// lengths that we use are at least sqrt(d min_normal), which covers the values that underflow on the way to floats.
// The bias is added in Wide, so it and the plain score need only Wide's Tolerance.

#include <optional>

#include "../core/parallel.hpp"
#include "../core/span.hpp"
#include "../data/rows.hpp"
#include "../loop/planes.hpp"

namespace perceptron::detail {

/// Shorter rows are scored plainly for many classes: adding up the lanes would cost more than the products. Prediction
/// has no planes to round again, and gains from two thirds of this.
inline constexpr Index long_row = std::max<Index>(32, 12 * Lanes<double>::size);

/// The planes as a Tile reads them: in groups, whose planes take turns a vector at a time. The last vector of a row
/// overlaps the one before it, so here the overlap is zero.
template <Real Scalar>
class FloatPlanes {
  using Score = Wide<Scalar>;

 public:
  using Float = Deferred<float, Real<Scalar>>;
  /// A vector comes from at most one cache line of a row. With two, the processor fetches ahead much less well.
  using Pack = Lanes<Float, (Lanes<Float>::size * sizeof(Scalar) > 64 ? 1 : 0)>;
  static constexpr Index group = 5;

  template <class Weights>
  explicit FloatPlanes(const Weights& planes)
      : dimension_(planes.dimension()),
        width_((dimension_ + Pack::size - 1) / Pack::size * Pack::size),
        normals_(Vector<Float>::Zero(blocks_of(planes.count(), group) * group * width_)),
        bias_(planes.count()),
        narrow_(width_ / Pack::size + 4),
        wide_(dimension_) {
    Vector<Scalar> normal(dimension_);
    for (Index k = 0; k < planes.count(); ++k) {
      for (Index j = 0; j < dimension_; ++j) normal.coeffRef(j) = planes.normal(k).coeff(j);
      set(k, normal.data(), planes.bias[k]);
    }
  }

  void set(Index k, const Scalar* normal, Scalar bias) {
    float* out = normals_.data() + start_of(k);
    Pack squares = Pack::all(0);
    const auto keep = [&](Index j, Pack values) PERCEPTRON_INLINE_LAMBDA {
      values.store(out + j * group);
      squares.add_product(values, values);
    };
    const Index last = width_ - Pack::size;
    for (Index j = 0; j < last; j += Pack::size) keep(j, Pack::rounded(normal + j));
    keep(last, Pack::rounded(normal + dimension_ - Pack::size) * Pack::load(fresh_.data()));
    const float length = length_from_squares(squares.sum(), width_);
    longest_ = is_finite(length) ? std::max<double>(longest_, length) : 1e100;
    bias_[k] = bias;
    largest_bias_ = std::max(largest_bias_, std::abs(bias_[k]));
  }

  Index dimension() const { return dimension_; }
  Index width() const { return width_; }
  const float* normal(Index k) const { return normals_.data() + start_of(k); }
  const Vector<Score>& bias() const { return bias_; }

  /// For a row with this sum of squares; nothing if its products could overflow.
  std::optional<Score> tolerance(float squares) const {
    const double product = length_from_squares(squares, width_) * longest_;
    if (!narrow_.holds(product)) return std::nullopt;
    const double underflow = static_cast<double>(dimension_) * std::numeric_limits<float>::min();
    return narrow_(product) + underflow + wide_(product + largest_bias_);
  }

 private:
  using Floats = Eigen::Array<Float, Pack::size, 1>;

  Index start_of(Index k) const { return k / group * group * width_ + k % group * Pack::size; }

  Index dimension_;
  Index width_;
  Floats fresh_ = Floats::NullaryExpr([this](Index lane) { return lane < width_ - dimension_ ? 0.0F : 1.0F; });
  Vector<Float> normals_;
  Vector<Score> bias_;
  Tolerance<float> narrow_;
  Tolerance<Score> wide_;
  double longest_ = 0;  ///< at least every |w_k|
  Score largest_bias_ = 0;
};

template <Real Scalar>
class Tile {
  using Score = Wide<Scalar>;
  using Pack = typename FloatPlanes<Scalar>::Pack;
  using Float = typename Pack::Scalar;
  static constexpr Index group = FloatPlanes<Scalar>::group;
  static constexpr std::size_t tall = 2;

 public:
  static constexpr Index height = tall;

  explicit Tile(const FloatPlanes<Scalar>& planes)
      : count_(planes.bias().size()),
        rows_(planes.width() * height),
        stride_(blocks_of(count_, group) * group),
        products_(stride_ * height) {}

  /// Multiplies the first `height` rows of the span, repeating the last if there are fewer, and fetches the next.
  template <Rows Source>
  void take(const FloatPlanes<Scalar>& planes, const Source& rows, Span span) {
    for (std::size_t r = 0; r < tall; ++r) {
      const auto at = static_cast<Index>(r);
      next_[r] = sources_[r] = at < span.size ? rows[span[at]].data() : sources_[r - 1];
      if constexpr (requires { rows.stride; }) {
        if (at + height < span.size) next_[r] = rows[span[at + height]].data();
      }
    }
    // The first pass fetches the next rows, or the first two half each, so that memory is busy while they multiply.
    if (count_ <= 2) return pass<2, true, 1>(planes, 0);
    if (count_ <= group + 2) {
      pass<group, true, 1>(planes, 0);
    } else {
      pass<group, true, 2>(planes, 0);
      pass<group, false, 2>(planes, group);
    }
    for (Index k = count_ <= group + 2 ? group : 2 * group; k < count_; k += group) {
      if (count_ - k <= 2) return pass<2>(planes, k);
      pass<group>(planes, k);
    }
  }

  /// Multiplies row r again with a plane that has moved.
  void renew(const FloatPlanes<Scalar>& planes, Index r, Index k) {
    const float* x = rows_.data() + r * Pack::size;
    const float* w = planes.normal(k);
    Pack sum = Pack::all(0);
    for (Index j = 0; j < planes.width(); j += Pack::size) {
      sum.add_product(Pack::load(x + j * height), Pack::load(w + j * group));
    }
    products_[r * stride_ + k] = sum.sum();
  }

  /// Fills `estimates` for row r and returns their tolerance. Past the range of floats, it leaves every score in doubt.
  Score estimate(const FloatPlanes<Scalar>& planes, Index r, Vector<Score>& estimates) const {
    const std::optional<Score> tolerance = planes.tolerance(squares_[static_cast<std::size_t>(r)]);
    if (!tolerance) {
      estimates.setZero();
      return std::numeric_limits<Score>::max() / 8;
    }
    estimates = products_.segment(r * stride_, count_).template cast<Score>() + planes.bias();
    return *tolerance;
  }

 private:
  /// The products with Width planes from the k-th. The First pass also rounds the rows and sums their squares.
  template <std::size_t Width, bool First = false, int FetchingPasses = 0>
  EIGEN_DONT_INLINE void pass(const FloatPlanes<Scalar>& planes, Index k) {
    const Index width = planes.width();
    const Index last = planes.dimension() - Pack::size;
    const float* normals = planes.normal(k);
    float* rows = rows_.data();
    const Pointers<Scalar, tall> sources = sources_;
    const Pointers<Scalar, tall> next = next_;
    constexpr std::size_t count = (Width + 1) * tall;
    std::array<Pack, count> sums;
    const auto sum = [&](std::size_t r, std::size_t c) PERCEPTRON_INLINE_LAMBDA -> Pack& { return sums[c * tall + r]; };
    unrolled<count>([&](std::size_t i) PERCEPTRON_INLINE_LAMBDA { sums[i] = Pack::all(0); });
    const auto step = [&](Index j, Index from) PERCEPTRON_INLINE_LAMBDA {
      std::array<Pack, tall> x;
      unrolled<tall>([&](std::size_t r) PERCEPTRON_INLINE_LAMBDA {
        float* kept = rows + j * height + static_cast<Index>(r) * Pack::size;
        x[r] = (First ? Pack::rounded(sources[r] + from) : Pack::load(kept)).held();
        if (First) x[r].store(kept);
        if (First) sum(r, Width).add_product(x[r], x[r]);
        if (FetchingPasses > 0) prefetch_far(next[r] + ((First ? j : width + j) >> (FetchingPasses - 1)));
      });
      unrolled<Width>([&](std::size_t c) PERCEPTRON_INLINE_LAMBDA {
        const Pack w = Pack::load(normals + j * group + static_cast<Index>(c) * Pack::size).held();
        unrolled<tall>([&](std::size_t r) PERCEPTRON_INLINE_LAMBDA { sum(r, c).add_product(x[r], w); });
      });
    };
    for (Index j = 0; j < (First ? last : width); j += Pack::size) step(j, j);
    if (First) step(width - Pack::size, last);
    unrolled<tall>([&](std::size_t r) PERCEPTRON_INLINE_LAMBDA {
      float* out = products_.data() + static_cast<Index>(r) * stride_ + k;
      unrolled<Width>([&](std::size_t c) PERCEPTRON_INLINE_LAMBDA { out[c] = sum(r, c).sum(); });
      if (First) squares_[r] = sum(r, Width).sum();
    });
  }

  Index count_;
  Pointers<Scalar, tall> sources_{};
  Pointers<Scalar, tall> next_{};
  Vector<Float> rows_;
  Index stride_;
  Vector<Float> products_;
  std::array<float, tall> squares_{};
};

}  // namespace perceptron::detail
