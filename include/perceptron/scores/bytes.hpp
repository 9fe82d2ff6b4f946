#pragma once

// A filter that reads fewer bytes. A pass over wide rows is bound by memory, so it is made on an 8-bit copy.
//
// Write x = s p + e and w = t q + f, with p in 8 bits and q in 16. The integer product p.q is exact, and
//
//     |x.w - s t p.q|  =  |e.w + (x - e).f|  <=  |e| |w| + (|x| + |e|) |f|.
//
// |e| is measured for each row. Truncation leaves |f| <= t sqrt(d). Both are computed in floats, whose rounding,
// and that of the plain score, is covered by adding `slack` |x| |w|.

#include "../core/arithmetic.hpp"
#include "../core/lanes.hpp"
#include "../core/pages.hpp"

namespace perceptron::detail {

/// The loops below run over whole chunks, which lets compilers vectorise them at -O2.
inline constexpr Index byte_chunk = 64;
inline constexpr Index narrowest_for_bytes = 96;

template <Real Scalar>
class ByteRows {
 public:
  struct Rounding {
    float scale;  ///< s
    float error;  ///< at least |e| + slack |x|
    float reach;  ///< at least |x| + |e|
  };

  /// With a longer row, the copy must not be used.
  static constexpr double longest = 1e15;

  /// The copy costs about two passes. It pays on wide data that overflows the cache, with wide integer vectors.
  static bool pays([[maybe_unused]] Index rows, [[maybe_unused]] Index dimension, [[maybe_unused]] Count epochs) {
#ifdef EIGEN_VECTORIZE_AVX2
    constexpr Index bytes = sizeof(Scalar);
    return bytes <= 8 && dimension >= narrowest_for_bytes && dimension <= 16384 &&
           rows * dimension * bytes > (Index{32} << 20) && epochs * bytes >= 32;
#else
    return false;
#endif
  }

  ByteRows() = default;
  ByteRows(Index rows, Index dimension)
      : dimension_(dimension),
        bytes_(rows * dimension + byte_chunk),
        roundings_(static_cast<std::size_t>(rows)),
        scaled_(static_cast<std::size_t>(padded())) {
    prefer_huge_pages(bytes_.data(), bytes_.size());
    std::fill_n(bytes_.data() + rows * dimension, byte_chunk, 0);
  }

  bool empty() const { return roundings_.empty(); }
  Index padded() const { return (dimension_ + byte_chunk - 1) / byte_chunk * byte_chunk; }
  const std::int8_t* row(Index i) const { return bytes_.data() + i * dimension_; }
  const Rounding& rounding(Index i) const { return roundings_[i]; }

  /// Rows must be set in ascending order: each writes a few zeros past its end.
  template <class Row>
  void set(Index i, const Row& x, Scalar length) {
    const bool in_range = length > 1e-15 && length < longest;
    Eigen::Map<Deferred<Vector<float>, Real<Scalar>>> values(scaled_.data(), dimension_);
    if (in_range) {
      values = x.template cast<float>();
    } else {
      values.setZero();
    }
    const float scale = std::max(values.cwiseAbs().maxCoeff(), 1e-30F) / 127;
    const float inverse = 1 / scale;
    std::int8_t* __restrict out = bytes_.data() + i * dimension_;
    float* __restrict rest = scaled_.data();
    for (Index j = 0, end = padded(); j < end; ++j) {
      const float exact = rest[j] * inverse;
      const int whole = static_cast<int>(exact + 128.5F) - 128;
      out[j] = static_cast<std::int8_t>(whole);
      rest[j] = exact - static_cast<float>(whole);
    }
    const float slack = static_cast<float>(Tolerance<Scalar>(dimension_)(1)) + 1e-5F;
    const float bound = in_range ? static_cast<float>(length) : 2e-15F;  // a tiny row is all error
    const float error = in_range ? 1.01F * scale * length_bound(values) + slack * bound : bound;
    roundings_[i] = {scale, error, bound + error};
  }

 private:
  Index dimension_ = 0;
  Deferred<Vector<std::int8_t>, Real<Scalar>> bytes_;
  List<Rounding> roundings_;
  List<float> scaled_;
};

/// Planes in 16 bits, to score ByteRows with.
template <Real Scalar>
class ByteScores {
 public:
  ByteScores(const ByteRows<Scalar>& rows, Index planes)
      : rows_(rows), shorts_(planes * rows.padded()), scales_(rows.empty() ? 0 : static_cast<std::size_t>(planes)) {
    std::fill_n(shorts_.data(), shorts_.size(), 0);
  }

  /// `length` is at least |w|. The scale keeps |q| under 2^15, and |p.q| <= 128 sqrt(d) |q| under 2^31.
  template <class Normal>
  void set(Index k, const Normal& w, Scalar length) {
    const double root = std::sqrt(static_cast<double>(w.size()));
    const double bound = std::max(static_cast<double>(length), 1e-15);
    scales_[k] = bound / std::min(32000.0, 1.6e7 / root);
    // One plane has its own bounds; several share the largest so far.
    length_ = scales_.size() == 1 ? bound : std::max(length_, bound);
    error_ = 1.01 * length_ / bound * scales_[k] * root;
    const auto inverse = static_cast<Scalar>(1 / scales_[k]);
    const Scalar* __restrict in = w.data();
    std::int16_t* __restrict out = shorts_.data() + k * rows_.padded();
    const Index whole = w.size() / byte_chunk * byte_chunk;
    const auto shorten = [&](Index j) { out[j] = static_cast<std::int16_t>(static_cast<int>(in[j] * inverse)); };

    for (Index j = 0; j < whole; ++j) shorten(j);
    for (Index j = whole; j < w.size(); ++j) shorten(j);
  }

  /// Fills `products` with estimates of x.w for each plane, and returns how far off they can be.
  template <Real Score>
  EIGEN_ALWAYS_INLINE double estimate(Index row, Score* products, Index planes) const {
    Index k = 0;
    for (; k + 5 <= planes; k += 5) multiply<5>(row, k, products);
    for (; k + 2 <= planes; k += 2) multiply<2>(row, k, products);
    if (k < planes) multiply<1>(row, k, products);
    const auto& x = rows_.rounding(row);
    return x.error * length_ + x.reach * error_;
  }

  /// At least |x| |w| for every plane.
  double magnitude(Index row) const { return rows_.rounding(row).reach * length_; }

  EIGEN_ALWAYS_INLINE void prefetch_row(Index row) const {
    for (Index j = 0; j < rows_.padded(); j += 64) {
      prefetch(rows_.row(row) + j);
      keep_loop();
    }
  }

  bool at_work() const { return resting_ <= 0; }
  /// Notes work that the copy did not save, in rows.
  void wasted(double rows) { wasted_ += rows; }
  /// While much is wasted, the copy rests, and is tried again later. Returns whether it has begun or ended a rest.
  bool visited(Index rows) {
    constexpr Count window = 4096;
    if (resting_ > 0) return (resting_ -= rows) <= 0;
    if ((tried_ += rows) < window) return false;
    resting_ = 6 * wasted_ > static_cast<double>(tried_) ? 32 * window : 0;
    tried_ = 0;
    wasted_ = 0;
    return resting_ > 0;
  }

 private:
  template <std::size_t Width, Real Score>
  EIGEN_ALWAYS_INLINE void multiply(Index row, Index k, Score* products) const {
    const Index padded = rows_.padded();
    const std::int8_t* p = rows_.row(row);
    const std::int16_t* q = shorts_.data() + k * padded;
    std::array<int, Width> sums{};
    for (Index j = 0; j < padded; ++j) {
      unrolled<Width>([&](std::size_t c)
                          PERCEPTRON_INLINE_LAMBDA { sums[c] += p[j] * q[static_cast<Index>(c) * padded + j]; });
    }
    const double scale = rows_.rounding(row).scale;
    unrolled<Width>([&](std::size_t c) PERCEPTRON_INLINE_LAMBDA {
      products[k + static_cast<Index>(c)] = sums[c] * scale * scales_[k + static_cast<Index>(c)];
    });
  }

  const ByteRows<Scalar>& rows_;
  Deferred<Vector<std::int16_t>, Real<Scalar>> shorts_;
  List<double> scales_;  ///< t
  double length_ = 0;    ///< at least every |w|
  double error_ = 0;     ///< at least every |f|
  Count tried_ = 0;      ///< visits, as is resting_
  Count resting_ = 0;
  double wasted_ = 0;
};

/// What the pass that checks the rows leaves for the filters.
template <Real Scalar, bool Filtered = true>
struct Survey {
  Scalar longest = 0;  ///< at least the length of every row
  Count epochs = 0;    ///< at most
  std::conditional_t<Filtered, ByteRows<Scalar>, std::nullptr_t> bytes{};
};

}  // namespace perceptron::detail
