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

class ByteRows {
 public:
  struct Rounding {
    float scale;  ///< s
    float error;  ///< at least |e| + slack |x|
    float reach;  ///< at least |x| + |e|
  };

  static constexpr Index narrowest = 96;

  /// The copy costs about two passes. It pays on wide data that overflows the cache, with wide integer vectors.
  template <Real Scalar>
  static bool pays([[maybe_unused]] Index rows, [[maybe_unused]] Index dimension, [[maybe_unused]] Count epochs) {
#ifdef EIGEN_VECTORIZE_AVX2
    constexpr Index bytes = sizeof(Scalar);
    return bytes <= 8 && dimension >= narrowest && dimension <= 16384 && rows * dimension * bytes > (Index{32} << 20) &&
           epochs * bytes >= 32;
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
  template <class Row, Real Scalar>
  void set(Index i, const Row& x, Scalar length) {
    constexpr float never = std::numeric_limits<float>::max();
    const bool in_range = length > 1e-15 && length < 1e15;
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
    const float bound = in_range ? static_cast<float>(length) : 0;
    const float error = 1.01F * scale * length_bound(values) + slack * bound;
    roundings_[i] = {scale, in_range ? error : never, bound + error};
  }

 private:
  Index dimension_ = 0;
  Vector<std::int8_t> bytes_;
  List<Rounding> roundings_;
  List<float> scaled_;
};

/// One plane in 16 bits, to score ByteRows with.
class ByteScores {
 public:
  explicit ByteScores(const ByteRows& rows) : rows_(rows), shorts_(rows.padded()) {
    std::fill_n(shorts_.data(), shorts_.size(), 0);
  }

  /// `length` is at least |w|. The scale keeps |q| under 2^15, and |p.q| <= 128 sqrt(d) |q| under 2^31.
  template <class Normal, Real Scalar>
  void set(const Normal& w, Scalar length) {
    usable_ = length > 1e-15 && length < 1e15;
    if (!usable_) return;
    const double root = std::sqrt(static_cast<double>(w.size()));
    length_ = static_cast<double>(length);
    scale_ = length_ / std::min(32000.0, 1.6e7 / root);
    error_ = 1.01 * scale_ * root;
    const auto inverse = static_cast<Scalar>(1 / scale_);
    const Scalar* __restrict in = w.data();
    std::int16_t* __restrict out = shorts_.data();
    const Index whole = w.size() / byte_chunk * byte_chunk;
    const auto shorten = [&](Index j) { out[j] = static_cast<std::int16_t>(static_cast<int>(in[j] * inverse)); };
    for (Index j = 0; j < whole; ++j) shorten(j);
    for (Index j = whole; j < w.size(); ++j) shorten(j);
  }

  /// Whether y x.w is certainly above `floor`.
  EIGEN_ALWAYS_INLINE bool exceeds(Index row, int y, double floor) const {
    const std::int8_t* p = rows_.row(row);
    const std::int16_t* q = shorts_.data();
    int product = 0;
    for (Index j = 0, end = rows_.padded(); j < end; ++j) product += p[j] * q[j];
    const ByteRows::Rounding& x = rows_.rounding(row);
    return usable_ && y * product * scale_ * x.scale - (x.error * length_ + x.reach * error_) > floor;
  }

  EIGEN_ALWAYS_INLINE void prefetch_row(Index row) const {
    for (Index j = 0; j < rows_.padded(); j += 64) {
      prefetch(rows_.row(row) + j);
      keep_loop();
    }
  }

 private:
  const ByteRows& rows_;
  Vector<std::int16_t> shorts_;
  bool usable_ = false;
  double length_ = 0;
  double scale_ = 0;  ///< t
  double error_ = 0;  ///< at least |f|
};

}  // namespace perceptron::detail
