#pragma once

#include <bit>

#include "anchor.hpp"
#include "bytes.hpp"
#include "estimate.hpp"
#include "plain.hpp"

namespace perceptron::detail {

/// With a few fixed features the plain score is the fastest there is, and the filters would only cost compile time.
template <int Dim>
inline constexpr bool uses_filters = Dim == Eigen::Dynamic || Dim > 4;
template <int Dim>
inline constexpr bool uses_bytes = Dim == Eigen::Dynamic || Dim >= narrowest_for_bytes;

/// Finds the mistakes of one plane on dense rows. Cheapest first: the anchor skips a row, the 8-bit copy or a group
/// of dot products clears it, its own dot product decides it, and near a tie the plain score does.
template <Rows Source, class Weights>
class DenseScores {
  using Scalar = typename Source::Scalar;
  using Score = Wide<Scalar>;

 public:
  DenseScores(const Source& rows, const Weights& planes, const Task& task, const Survey<Scalar>& survey)
      : rows_(rows),
        planes_(planes),
        targets_(task.targets),
        longest_(survey.longest),
        tolerance_(rows.dimension()),

        anchor_(rows, planes, task, survey.epochs),
        bytes_(survey.bytes, 1),
        filtered_(!task.may_overflow && tolerance_.holds(0)),
        has_bytes_(filtered_ && !survey.bytes.empty()) {
    measure();
  }

  EIGEN_ALWAYS_INLINE Index first_mistake(Span span, const Rule& rule, Correction<1>& correction) {
    const Index at = short_ && anchor_.stands_aside() ? scan_short_rows(span, rule) : scan_with_filters(span, rule);
    anchor_.visited(at);
    if (at < span.size) correction.moves[0] = {0, targets_.label(span[at])};
    return at;
  }

  auto direction(Index row) const { return rows_[row]; }

  EIGEN_ALWAYS_INLINE void moved(Index /*plane*/, Index /*row*/, Scalar step) {
    // |w + step x| <= |w| + |step| |x|, with room for the rounding of the update.
    length_ = (length_ + std::abs(Score{step}) * longest_) * (1 + 4 * std::numeric_limits<Scalar>::epsilon());
    if (has_bytes()) measure();
    anchor_.moved();
  }

 private:
  bool has_bytes() const { return uses_bytes<Weights::dim> && has_bytes_ && bytes_.at_work(); }
  Score tolerance(Score row_length) const { return tolerance_(row_length * length_ + std::abs(planes_.bias[0])); }

  EIGEN_DONT_INLINE void measure() {
    const Scalar length = finite_length(planes_.weights);
    length_ = length;
    if constexpr (uses_bytes<Weights::dim>) {
      if (has_bytes()) bytes_.set(0, planes_.weights, length);
    }
  }

  /// Doubt may come from loose bounds on |w| and |x|, so they are renewed before the plain score is asked. Whole
  /// numbers often tie exactly, and then no bound would help.
  EIGEN_DONT_INLINE bool misses_near_a_tie(Index row, Score estimate, const Rule& rule) {
    if (targets_.label(row) * estimate == rule.margin) {
      return rule.misses(targets_.label(row), planes_.score(0, rows_[row]));
    }
    if (!has_bytes()) measure();
    const auto x = rows_[row];
    return rule.misses(targets_.label(row), estimate, tolerance(finite_length(x)), [&] { return planes_.score(0, x); });
  }

  /// The values of y * estimate between which a row is in doubt.
  struct Band {
    Score below;
    Score above;
  };
  Band band(const Rule& rule) const { return {rule.margin - tolerance(longest_), rule.margin + tolerance(longest_)}; }

  EIGEN_ALWAYS_INLINE bool misses(Index row, Scalar product, Band doubt, const Rule& rule) {
    const Score estimate = product + Score{planes_.bias[0]};
    const Score lead = targets_.label(row) * estimate;
    return !(lead > doubt.above) && (lead < doubt.below || misses_near_a_tie(row, estimate, rule));
  }

  /// Judges each row that next(at, band) stops at.
  template <class Next>
  EIGEN_ALWAYS_INLINE Index scan(Span span, const Rule& rule, const Next& next) {
    const Band doubt = band(rule);
    for (Index at = 0; at < span.size; ++at) {
      at = next(at, doubt);
      if (at == span.size || misses(span[at], dot(rows_[span[at]], planes_.weights), doubt, rule)) return at;
    }
    return span.size;
  }

  /// Each row fetches a later one while it is multiplied, which keeps memory busy throughout.
  Index scan_wide_rows(Span span, const Rule& rule) {
    const Band doubt = band(rule);
    for (Index at = 0; at < span.size; ++at) {
      const Scalar* x = rows_[span[at]].data();
      const Scalar product =
          dots<Scalar, 1, 1>({x}, planes_.weights.data(), planes_.dimension(), row_ahead(rows_, span, at, x))[0];
      if (misses(span[at], product, doubt, rule)) return at;
    }
    return span.size;
  }

  /// The one scan that is inlined into the training loop, where mistakes come every few nanoseconds.
  EIGEN_ALWAYS_INLINE Index scan_short_rows(Span span, const Rule& rule) {
    if (span.list != nullptr) {
      return scan(span, rule, [&](Index at, Band) PERCEPTRON_INLINE_LAMBDA { return fetching(span, at); });
    }
    const Span rows = Span::consecutive(span.first, span.size);
    return scan(rows, rule,
                [&](Index at, Band doubt) PERCEPTRON_INLINE_LAMBDA { return first_in_doubt<6>(rows, at, doubt); });
  }

  /// For a run in which a row may be bad or a score may overflow.
  Index scan_with_checks(Span span, const Rule& rule) const {
    return for_each_estimate(planes_, rows_, span, 0, [&](Index row, const auto& x, const Estimate<Score>& score) {
      return !rule.misses(targets_.label(row), score.value, score.tolerance, [&] { return planes_.score(0, x); });
    });
  }

  EIGEN_DONT_INLINE Index scan_with_filters(Span span, const Rule& rule) {
    if (!filtered_) return scan_with_checks(span, rule);
    return anchor_.first_mistake(span, [&](Span rows) PERCEPTRON_INLINE_LAMBDA {
      const bool bytes = has_bytes();
      const bool groups = anchor_.mistakes_are_rare() && rows_.dimension() <= 256;
      const bool wide = !bytes && !groups && rows_.dimension() >= wide_row;
      const Index found =
          wide ? scan_wide_rows(rows, rule) : scan(rows, rule, [&](Index at, Band doubt) PERCEPTRON_INLINE_LAMBDA {
            if (bytes) return first_uncleared(rows, at, rule);
            return groups ? first_in_doubt<4>(rows, at, doubt) : fetching(rows, at);
          });
      if (uses_bytes<Weights::dim> && has_bytes_ && bytes_.visited(found + 1)) measure();
      return found;
    });
  }

  EIGEN_ALWAYS_INLINE Index fetching(Span span, Index at) {
    if (far_) fetch_ahead(rows_, targets_, span, at);
    return at;
  }

  /// The position of the first row from `at` that is not certainly right, or of the last few. Rows are scored Height at
  /// once and nothing branches on which is in doubt, so the processor has little to guess. The price is that the rows
  /// after a mistake are scored twice.
  template <std::size_t Height>
  EIGEN_ALWAYS_INLINE Index first_in_doubt(Span span, Index at, Band doubt) {
    const Score bias = planes_.bias[0];
    for (; at + Index{Height} <= span.size; at += Index{Height}) {
      if (far_ && span.list != nullptr) fetch_ahead<Height>(rows_, targets_, span, at);
      Pointers<Scalar, Height> x;
      std::array<Score, Height> y;
      unrolled<Height>([&](std::size_t r) PERCEPTRON_INLINE_LAMBDA {
        const Index row = span[at + static_cast<Index>(r)];
        x[r] = rows_[row].data();
        y[r] = targets_.label(row);
      });
      const Scalar* next = x[0];
      if constexpr (requires { rows_.stride; }) {
        if (span.list == nullptr) next = rows_[span[std::min(at + ahead_, span.size - Index{Height})]].data();
      }
      const std::array<Scalar, Height> products =
          dots<Scalar, Height, Height>(x, planes_.weights.data(), planes_.dimension(), next);
      unsigned doubtful = 0;
      unrolled<Height>([&](std::size_t r) PERCEPTRON_INLINE_LAMBDA {
        doubtful |= static_cast<unsigned>(std::signbit(y[r] * products[r] + (y[r] * bias - doubt.above))) << r;
      });
      if (doubtful != 0) return at + std::countr_zero(doubtful);
    }
    return at;
  }

  /// The position of the first row from `at` that the 8-bit copy cannot clear.
  EIGEN_ALWAYS_INLINE Index first_uncleared(Span span, Index at, const Rule& rule) {
    const auto bias = static_cast<double>(planes_.bias[0]);
    const double floor = rule.margin + 1e-5 * (std::abs(bias) + rule.margin);
    for (; at < span.size; ++at) {
      if (at + 8 < span.size) bytes_.prefetch_row(span[at + 8]);
      const int y = targets_.label(span[at]);
      double product = 0;
      const double error = bytes_.estimate(span[at], &product, 1);
      if (!(y * product - error > floor - y * bias)) break;
    }
    // That row is read twice, and the wait for it is as long as reading 4 KB.
    if (at < span.size) bytes_.wasted(1 + 4000.0 / static_cast<double>(rows_.dimension() * Index{sizeof(Scalar)}));
    return at;
  }

  Source rows_;
  const Weights& planes_;
  const Targets& targets_;
  Score longest_;
  Tolerance<Scalar> tolerance_;

  Anchor<Source, Weights> anchor_;
  ByteScores<Scalar> bytes_;
  bool filtered_;
  bool has_bytes_;
  bool far_ = rows_.size() * rows_.dimension() > (1 << 17);  ///< the rows do not fit the nearer caches
  bool short_ = filtered_ && !has_bytes_ && rows_.dimension() <= 8 * Lanes<Scalar>::size;
  Index ahead_ = 8 + 4096 / (rows_.dimension() * Index{sizeof(Scalar)});  ///< rows
  Score length_ = 0;                                                      ///< at least |w|
};

}  // namespace perceptron::detail
