#pragma once

// A filter for one plane that reads fewer bytes. The speed of a pass over wide rows is limited by memory, so the pass
// is made on an 8-bit copy of the rows.
//
// Write x = s p + e and w = t q + f, with p in 8 bits and q in 16. The integer product p.q is exact, and
//
//     |x.w - s t p.q|  =  |e.w + (x - e).f|  <=  |e| |w| + (|x| + |e|) |f|.
//
// |e| is measured for each row. Truncation leaves |f| <= t sqrt(d). Both are computed in floats, whose rounding,
// and that of the plain score, is covered by adding `slack` |x| |w|.

#include "../data/survey.hpp"
#include "../simd/buffer.hpp"
#include "../simd/floats.hpp"
#include "tolerance.hpp"

namespace perceptron::detail {

/// The 8-bit copy of the rows.
template <Real Scalar>
class ByteRows {
 public:
  struct Rounding {
    float scale;   ///< s
    float error;   ///< at least |e| + slack |x|
    float length;  ///< at least |x| + |e|
  };

  /// Outside these lengths, squares leave the range of floats. With a longer row, the copy must not be used.
  static constexpr float shortest = 1e-15F;
  static constexpr float longest = 1e15F;

  ByteRows() = default;
  ByteRows(Index rows, Index dimension)
      : dimension_(dimension), bytes_(rows * dimension + simd::byte_padding), roundings_(rows), floats_(padded(), 0) {
    std::fill_n(bytes_.data() + rows * dimension, simd::byte_padding, 0);
  }

  bool empty() const { return bytes_.empty(); }
  Index padded() const { return simd::round_up(dimension_, simd::byte_padding); }
  const std::int8_t* row(Index i) const { return bytes_.data() + i * dimension_; }
  const Rounding& rounding(Index i) const { return roundings_[i]; }

  /// Rows must be set in ascending order, because each writes a few zeros past its end. Checks the row, and returns a
  /// bound on its length.
  template <int Dim>
  Scalar set(Index i, const DenseRow<Scalar, Dim>& x) {
    std::int8_t* out = bytes_.data() + i * dimension_;
    const float length =
        length_from_squares(simd::call<simd::RoundToFloats>(x.data(), dimension_, floats_.data()), dimension_);
    if (!is_finite(length) || length < shortest || length >= longest) {
      std::fill_n(out, dimension_, 0);
      roundings_[i] = {0, 2 * shortest, 4 * shortest};  // A tiny row is all error.
      return is_finite(length) ? length : checked_length<Scalar>(x, i);
    }
    const auto [scale, squared_error] = simd::call<simd::QuantiseToBytes>(floats_.data(), padded(), out);
    const float slack = static_cast<float>(Tolerance<Scalar>(dimension_)(1)) + 1e-5F;
    const float error = 1.01F * scale * length_from_squares(squared_error, dimension_) + slack * length;
    roundings_[i] = {scale, error, length + error};
    return length;
  }

 private:
  Index dimension_ = 0;
  simd::Buffer<std::int8_t> bytes_;
  simd::Buffer<Rounding> roundings_;
  simd::Buffer<float> floats_;
};

/// A plane's weights in 16 bits, to multiply ByteRows with.
template <Real Scalar>
class ShortWeights {
 public:
  struct Estimate {
    double product;
    double error;
  };

  explicit ShortWeights(const ByteRows<Scalar>& rows) : rows_(rows), shorts_(rows.padded(), 0) {}

  /// The scale keeps |q| under 2^15, and |p.q| <= 128 sqrt(d) |q| under 2^31.
  template <int Dim>
  void set(const Vector<Scalar, Dim>& w) {
    const double root = std::sqrt(static_cast<double>(w.size()));
    length_ = std::max<double>(static_cast<double>(finite_length(w)), ByteRows<Scalar>::shortest);
    scale_ = length_ / std::min(32000.0, 1.6e7 / root);
    error_ = 1.01 * scale_ * root;
    simd::call<simd::ScaleToShorts>(w.data(), w.size(), static_cast<Scalar>(1 / scale_), shorts_.data());
  }

  Estimate times(Index row) const {
    const auto& x = rows_.rounding(row);
    const int product = simd::call<simd::BytesTimesShorts>(
        rows_.row(row), static_cast<const std::int16_t*>(shorts_.data()), rows_.padded());
    return {product * (x.scale * scale_), x.error * length_ + x.length * error_};
  }

 private:
  const ByteRows<Scalar>& rows_;
  simd::Buffer<std::int16_t> shorts_;
  double scale_ = 0;   ///< t
  double length_ = 0;  ///< at least |w|
  double error_ = 0;   ///< at least |f|
};

struct BytesTuning {
  Index rows_ahead;
  /// The cost of a row that the copy cannot show to be right, in units of one row scored without the copy. If such
  /// rows cost over half of the work in a window of visits, the copy is left unused for a while, four times as long
  /// after each failed try.
  double miss_cost;
  Count window;
};

/// Passes on to `Next` the rows that the copy cannot show to be right. With an empty copy, that is all of them.
template <MistakeFinder Next, int Dim>
class BytesFilter {
 public:
  using Scalar = typename Next::Scalar;

  BytesFilter(Next next, const ByteRows<Scalar>& rows, const Planes<Scalar, 1, Dim>& plane, const Targets& targets,
              BytesTuning tuning)
      : next_(std::move(next)),
        rows_(rows),
        plane_(plane),
        targets_(targets),
        tuning_(tuning),
        weights_(rows),
        rest_(rows.empty() ? unlimited : 0) {}

  Index next_suspect(Span span, const Rule& rule) {
    if (rest_ <= 0) return next_uncleared(span, rule);
    const Index at = next_.next_suspect(span, rule);
    rest_ -= at + 1;
    return at;
  }

  auto scores(Index row, const Rule& rule) { return next_.scores(row, rule); }

  void moved(Index plane, Index row, Scalar step) {
    stale_ = true;
    next_.moved(plane, row, step);
  }

 private:
  [[gnu::noinline]] Index next_uncleared(Span span, const Rule& rule) {
    if (std::exchange(stale_, false)) weights_.set(plane_.weights);
    const auto bias = static_cast<double>(plane_.bias[0]);
    const double floor = rule.margin + 1e-5 * (std::abs(bias) + rule.margin);
    Index at = 0;
    Index misses = 0;
    for (; at < span.size; ++at) {
      if (at + tuning_.rows_ahead < span.size) {
        simd::prefetch_values(rows_.row(span[at + tuning_.rows_ahead]), rows_.padded());
      }
      const auto [product, error] = weights_.times(span[at]);
      if (targets_.label(span[at]) * (product + bias) - error > floor) continue;
      ++misses;
      if (next_.next_suspect(span.part(at, 1), rule) == 0) break;
    }
    if (at > misses) filters_used.add(Filter::Bytes);
    review(at + 1, misses);
    return at;
  }

  void review(Count visits, Count misses) {
    tried_ += visits;
    wasted_ += tuning_.miss_cost * static_cast<double>(misses);
    if (tried_ < tuning_.window && 2 * wasted_ < static_cast<double>(tuning_.window)) return;
    failures_ = 2 * wasted_ > static_cast<double>(tried_) ? std::min(failures_ + 1, 12) : 0;
    rest_ = failures_ > 0 ? tuning_.window << (2 * failures_) : 0;
    tried_ = 0;
    wasted_ = 0;
  }

  Next next_;
  const ByteRows<Scalar>& rows_;
  const Planes<Scalar, 1, Dim>& plane_;
  const Targets& targets_;
  BytesTuning tuning_;
  ShortWeights<Scalar> weights_;
  bool stale_ = true;  ///< the plane has moved since `weights_` was set
  Count rest_;         ///< visits until the next try
  Count tried_ = 0;
  double wasted_ = 0;
  int failures_ = 0;  ///< in a row
};

}  // namespace perceptron::detail
