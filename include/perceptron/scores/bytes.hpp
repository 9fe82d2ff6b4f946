#pragma once

// A filter that reads fewer bytes. A pass over wide rows is bound by memory, so it is made on an 8-bit copy.
//
// Write x = s p + e and w = t q + f, with p in 8 bits and q in 16. The integer product p.q is exact, and
//
//     |x.w - s t p.q|  =  |e.w + (x - e).f|  <=  |e| |w| + (|x| + |e|) |f|.
//
// |e| is measured for each row. Truncation leaves |f| <= t sqrt(d). Both are computed in floats, whose rounding,
// and that of the plain score, is covered by adding `slack` |x| |w|.

#include "../core/pages.hpp"
#include "../data/survey.hpp"

namespace perceptron::detail {

/// The integer loops run over whole chunks, each in a function of its own. That lets GCC vectorise them at -O2.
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

  /// It takes wide integer vectors, and wide data that overflows the cache. Making the copy costs about as much as
  /// reading 600 + 3 d bytes a row; the run must be long enough for that to be under a tenth of it if the copy clears
  /// nothing. For several planes the rival is a Tile, which is as fast on floats, and on rows of a few hundred
  /// features.
  static bool pays([[maybe_unused]] Index rows, [[maybe_unused]] Index dimension, [[maybe_unused]] Count epochs,
                   [[maybe_unused]] bool one_plane) {
#ifdef EIGEN_VECTORIZE_AVX2
    const Index row_bytes = dimension * Index{sizeof(Scalar)};
    return sizeof(Scalar) <= 8 &&
           (one_plane ? dimension >= narrowest_for_bytes : sizeof(Scalar) == 8 && dimension >= 512) &&
           dimension <= 16384 && rows * row_bytes > (Index{32} << 20) &&
           epochs >= 10 * (600 + 3 * dimension) / row_bytes;
#else
    return false;
#endif
  }

  ByteRows() = default;
  ByteRows(Index rows, Index dimension)
      : dimension_(dimension),
        bytes_(rows * dimension + byte_chunk),
        roundings_(static_cast<std::size_t>(rows)),
        wholes_(static_cast<std::size_t>(padded())) {
    prefer_huge_pages(bytes_.data(), bytes_.size());
    std::fill_n(bytes_.data() + rows * dimension, byte_chunk, 0);
  }

  bool empty() const { return roundings_.empty(); }
  Index padded() const { return (dimension_ + byte_chunk - 1) & -byte_chunk; }
  const std::int8_t* row(Index i) const { return bytes_.data() + i * dimension_; }
  const Rounding& rounding(Index i) const { return roundings_[i]; }

  /// Rows must be set in ascending order: each writes a few zeros past its end. Checks the row, and returns a bound on
  /// its length.
  template <class Row>
  Scalar set(Index i, const Row& x) {
    using Pack = Lanes<Deferred<float, Real<Scalar>>>;
    std::int8_t* out = bytes_.data() + i * dimension_;
    // Calls use(j, values) for each vector of the row. The last overlaps the one before it.
    const auto for_each_vector = [&](const auto& use) PERCEPTRON_INLINE_LAMBDA {
      const Index last = dimension_ - Pack::size;
      const Scalar* values = x.data();
      for (Index j = 0; j < last; j += Pack::size) use(j, Pack::rounded(values + j));
      use(last, Pack::rounded(values + last));
    };
    Pack top = Pack::all(0);
    Pack squares = Pack::all(0);
    for_each_vector([&](Index /*j*/, Pack values) PERCEPTRON_INLINE_LAMBDA {
      top = top.max(values.abs());
      squares.add_product(values, values);
    });
    const float length = length_from_squares(squares.sum(), dimension_);
    if (!is_finite(length) || length < 1e-15 || length >= longest) {
      std::fill_n(out, dimension_, 0);
      roundings_[i] = {0, 2e-15F, 4e-15F};  // a tiny row is all error
      return is_finite(length) ? length : checked_length<Scalar>(x, i);
    }
    const float scale = top.largest() / 127;
    const Pack inverse = Pack::all(1 / scale);
    Pack errors = Pack::all(0);
    for_each_vector([&](Index j, Pack values) PERCEPTRON_INLINE_LAMBDA {
      const Pack exact = values * inverse;
      const Pack whole = exact.whole();
      errors.add_product(exact - whole, exact - whole);
      whole.store(wholes_.data() + j);
    });
    narrow(out, wholes_.data(), padded());
    const float slack = static_cast<float>(Tolerance<Scalar>(dimension_)(1)) + 1e-5F;
    const float error = 1.01F * scale * length_from_squares(errors.sum(), dimension_) + slack * length;
    roundings_[i] = {scale, error, length + error};
    return length;
  }

 private:
  EIGEN_DONT_INLINE static void narrow(std::int8_t* __restrict out, const float* __restrict wholes, Index count) {
    for (Index j = 0; j < (count & -byte_chunk); ++j) out[j] = static_cast<std::int8_t>(static_cast<int>(wholes[j]));
  }

  Index dimension_ = 0;
  Deferred<Vector<std::int8_t>, Real<Scalar>> bytes_;
  List<Rounding> roundings_;
  List<float> wholes_;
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
    const Index whole = w.size() & -byte_chunk;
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
  /// Notes work that the copy did not save, in units of scoring a row without it.
  void wasted(double rows) { wasted_ += rows; }
  /// While much is wasted, the copy rests, for longer after each new try. Returns whether it has begun or ended a rest.
  bool visited(Index rows) {
    constexpr Count window = 2048;
    if (resting_ > 0) return (resting_ -= rows) <= 0;
    if ((tried_ += rows) < window && 2 * wasted_ < window) return false;
    failures_ = 2 * wasted_ > static_cast<double>(tried_) ? std::min(failures_ + 1, 12) : 0;
    resting_ = failures_ > 0 ? window << (2 * failures_) : 0;
    tried_ = 0;
    wasted_ = 0;
    return resting_ > 0;
  }

 private:
  template <std::size_t Width, Real Score>
  EIGEN_DONT_INLINE void multiply(Index row, Index k, Score* products) const {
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
  int failures_ = 0;  ///< in a row
};

/// What the pass that checks the rows leaves for the filters.
template <Real Scalar, bool Filtered = true>
struct Survey {
  Scalar longest = 0;  ///< at least the length of every row
  Count epochs = 0;    ///< at most
  std::conditional_t<Filtered, ByteRows<Scalar>, std::nullptr_t> bytes{};
};

}  // namespace perceptron::detail
