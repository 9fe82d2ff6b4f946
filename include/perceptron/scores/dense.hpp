#pragma once

#include "anchor.hpp"
#include "bytes.hpp"
#include "plain.hpp"

namespace perceptron::detail {

/// What the pass that checks dense rows leaves for the filters.
template <Real Scalar>
struct DenseSurvey {
  Vector<Scalar> lengths;
  ByteRows bytes;
  Count epochs = 0;  ///< at most
};

template <int Classes, int Dim>
inline constexpr bool uses_bytes = Classes == 1 && (Dim == Eigen::Dynamic || Dim >= ByteRows::narrowest);

/// Finds the mistakes of one plane on dense rows. Cheapest first: the anchor skips a row, the 8-bit copy clears it,
/// Eigen's dot product decides it, and near a tie the plain score does.
template <Rows Source, class Weights>
class DenseScores {
  using Scalar = typename Source::Scalar;
  using Score = Wide<Scalar>;

 public:
  DenseScores(const Source& rows, const Weights& planes, const Task& task, const DenseSurvey<Scalar>& survey)
      : rows_(rows),
        planes_(planes),
        task_(task),
        lengths_(survey.lengths),
        tolerance_(rows.dimension()),
        plain_(rows, planes, task),
        anchor_(rows, planes, task, survey.lengths, survey.epochs),
        bytes_(survey.bytes),
        filtered_(!task.may_overflow && tolerance_.holds(0)),
        has_bytes_(filtered_ && !survey.bytes.empty()) {
    measure();
  }

  EIGEN_ALWAYS_INLINE Index first_mistake(Span span, const Rule& rule, Correction<1>& correction) {
    if (!filtered_) return unfiltered(span, rule, correction);
    const Index at =
        anchor_.first_mistake(span, [&](Span suspects) PERCEPTRON_INLINE_LAMBDA { return scan(suspects, rule); });
    if (at < span.size) correction.moves[0] = {0, task_.targets.label(span[at])};
    return at;
  }

  auto direction(Index row) const { return rows_[row]; }

  EIGEN_ALWAYS_INLINE void moved(Index /*plane*/, Index row, Scalar step) {
    // |w + step x| <= |w| + |step| |x|, with room for the rounding of the update.
    length_ =
        (length_ + std::abs(Score{step}) * lengths_.coeff(row)) * (1 + 4 * std::numeric_limits<Scalar>::epsilon());
    if (has_bytes()) measure();
    anchor_.moved();
  }

 private:
  bool has_bytes() const { return uses_bytes<1, Weights::dim> && has_bytes_; }

  EIGEN_DONT_INLINE Index unfiltered(Span span, const Rule& rule, Correction<1>& correction) {
    return plain_.first_mistake(span, rule, correction);
  }

  EIGEN_DONT_INLINE void measure() {
    const Scalar length = finite_length(planes_.weights);
    length_ = length;
    if constexpr (uses_bytes<1, Weights::dim>) {
      if (has_bytes_) bytes_.set(planes_.weights, length);
    }
  }

  /// Doubt may mean that the bound on |w| has grown loose, so it is renewed here.
  EIGEN_DONT_INLINE Score plain(Index row) {
    measure();
    return planes_.score(0, rows_[row]);
  }

  /// The position of the first row from `at` that the 8-bit copy cannot clear.
  EIGEN_DONT_INLINE Index first_uncleared(Span span, Index at, const Rule& rule) const {
    const auto bias = static_cast<double>(planes_.bias[0]);
    const double floor = rule.margin + 1e-5 * (std::abs(bias) + rule.margin);
    for (; at < span.size; ++at) {
      if (at + rows_ahead < span.size) bytes_.prefetch_row(span[at + rows_ahead]);
      const int y = task_.targets.label(span[at]);
      if (!bytes_.exceeds(span[at], y, floor - y * bias)) break;
    }
    return at;
  }

  EIGEN_ALWAYS_INLINE Index scan(Span span, const Rule& rule) {
    const auto w = planes_.normal(0);
    const Score bias = planes_.bias[0];
    for (Index at = 0; at < span.size; ++at) {
      if (has_bytes()) {
        at = first_uncleared(span, at, rule);
        if (at == span.size) break;
      } else if (span.list != nullptr && far_ && at + rows_ahead < span.size) {
        prefetch_row(rows_, span[at + rows_ahead]);
      }
      const Index row = span[at];
      const Score estimate = rows_[row].dot(w) + bias;
      const Score tolerance = tolerance_(lengths_.coeff(row) * length_ + std::abs(bias));
      if (rule.misses(task_.targets.label(row), estimate, tolerance, [&] { return plain(row); })) return at;
    }
    return span.size;
  }

  Source rows_;
  const Weights& planes_;
  const Task& task_;
  const Vector<Scalar>& lengths_;
  Tolerance<Scalar> tolerance_;
  PlainScores<Source, Weights> plain_;
  Anchor<Source, Weights> anchor_;
  ByteScores bytes_;
  bool filtered_;
  bool has_bytes_;
  bool far_ = rows_.size() * rows_.dimension() > (1 << 17);  ///< the rows do not fit the nearer caches
  Score length_ = 0;                                         ///< at least |w|
};

}  // namespace perceptron::detail
