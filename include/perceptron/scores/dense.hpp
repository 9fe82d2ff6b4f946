#pragma once

#include <bit>

#include "anchor.hpp"
#include "bytes.hpp"
#include "plain.hpp"


namespace perceptron::detail {

/// What the pass that checks the rows leaves for the filters.
template <Real Scalar>
struct Survey {
  Scalar longest = 0;  ///< at least the length of every row
  Count epochs = 0;    ///< at most
  ByteRows bytes;
};

/// With a few fixed features the plain score is the fastest there is, and the filters would only cost compile time.
template <int Dim>
inline constexpr bool uses_filters = Dim == Eigen::Dynamic || Dim > 4;
template <int Classes, int Dim>
inline constexpr bool uses_bytes = Classes == 1 && (Dim == Eigen::Dynamic || Dim >= ByteRows::narrowest);

/// Finds the mistakes of one plane on dense rows. Cheapest first: the anchor skips a row, the 8-bit copy or a Tile
/// clears it, Eigen's dot product decides it, and near a tie the plain score does.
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
        plain_(rows, planes, task),
        anchor_(rows, planes, task, survey.epochs),
        bytes_(survey.bytes),
        
        filtered_(!task.may_overflow && tolerance_.holds(0)),
        has_bytes_(filtered_ && !survey.bytes.empty()) {
    measure();
  }

  EIGEN_ALWAYS_INLINE Index first_mistake(Span span, const Rule& rule, Correction<1>& correction) {
    const bool in_groups = short_ && span.list == nullptr && filtered_ && anchor_.stands_aside();
    const Index at = in_groups ? scan_in_groups(span, rule) : scan_with_filters(span, rule);
    anchor_.visited(at);
    if (uses_bytes<1, Weights::dim> && has_bytes_) judge_bytes(at);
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
  bool has_bytes() const { return uses_bytes<1, Weights::dim> && has_bytes_ && resting_ <= 0; }
  Score tolerance(Score row_length) const { return tolerance_(row_length * length_ + std::abs(planes_.bias[0])); }

  EIGEN_DONT_INLINE void measure() {
    const Scalar length = finite_length(planes_.weights);
    length_ = length;
    if constexpr (uses_bytes<1, Weights::dim>) {
      if (has_bytes()) bytes_.set(planes_.weights, length);
    }
  }

  /// A row that the copy cannot clear is read twice. While that is common, the copy rests, and is tried again later.
  void judge_bytes(Index visits) {
    constexpr Count window = 4096;
    if (resting_ > 0) {
      if ((resting_ -= visits) <= 0) measure();
    } else if ((tried_ += visits) >= window) {
      resting_ = 6 * uncleared_ > tried_ ? 32 * window : 0;
      tried_ = uncleared_ = 0;
    }
  }

  /// Doubt may come from loose bounds on |w| and |x|, so they are renewed before the plain score is asked.
  EIGEN_DONT_INLINE bool misses_near_a_tie(Index row, Score estimate, const Rule& rule) {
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

  EIGEN_ALWAYS_INLINE bool misses(Index row, Band doubt, const Rule& rule) {
    const Score estimate = dot(rows_[row], planes_.weights) + Score{planes_.bias[0]};
    const Score lead = targets_.label(row) * estimate;
    return !(lead > doubt.above) && (lead < doubt.below || misses_near_a_tie(row, estimate, rule));
  }

  /// Judges each row that next(at, band) stops at.
  template <class Next>
  EIGEN_ALWAYS_INLINE Index scan(Span span, const Rule& rule, const Next& next) {
    const Band doubt = band(rule);
    for (Index at = 0; at < span.size; ++at) {
      at = next(at, doubt);
      if (at == span.size || misses(span[at], doubt, rule)) return at;
    }
    return span.size;
  }

  /// Short rows in their own order, while mistakes are common.
  EIGEN_ALWAYS_INLINE Index scan_in_groups(Span span, const Rule& rule) {
    const Span rows = Span::consecutive(span.first, span.size);
    return scan(rows, rule, [&](Index at, Band doubt) PERCEPTRON_INLINE_LAMBDA { return first_in_doubt<6>(rows, at, doubt); });
  }

  EIGEN_DONT_INLINE Index scan_with_filters(Span span, const Rule& rule) {
    if (Correction<1> unused(1); !filtered_) return plain_.first_mistake(span, rule, unused);
    return anchor_.first_mistake(span, [&](Span rows) PERCEPTRON_INLINE_LAMBDA {
      const bool bytes = has_bytes();
      const bool groups = anchor_.mistakes_are_rare() && rows_.dimension() <= 256;
      return scan(rows, rule, [&](Index at, Band doubt) PERCEPTRON_INLINE_LAMBDA {
        if (bytes) return first_uncleared(rows, at, rule);
        if (groups) return first_in_doubt<4>(rows, at, doubt);
        if (far_) fetch_ahead(rows_, targets_, rows, at);
        return at;
      });
    });
  }

  /// The position of the first row from `at` that is not certainly right, or of the last few. Rows are scored Height at
  /// once and nothing branches on which is in doubt, so the processor has little to guess. The price is that the rows
  /// after a mistake are scored twice.
  template <std::size_t Height>
  EIGEN_ALWAYS_INLINE Index first_in_doubt(Span span, Index at, Band doubt) {
    const Score bias = planes_.bias[0];
    for (; at + Index{Height} <= span.size; at += Index{Height}) {
      if (far_) fetch_ahead<Height>(rows_, targets_, span, at);
      Pointers<Scalar, Height> x;
      std::array<Score, Height> y;
      unrolled<Height>([&](std::size_t r) PERCEPTRON_INLINE_LAMBDA {
        const Index row = span[at + static_cast<Index>(r)];
        x[r] = rows_[row].data();
        y[r] = targets_.label(row);
      });
      const std::array<Scalar, Height> products = dots(x, planes_.weights.data(), planes_.dimension());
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
      if (!bytes_.exceeds(span[at], y, floor - y * bias)) break;
    }
    uncleared_ += at < span.size ? 1 : 0;
    return at;
  }

  Source rows_;
  const Weights& planes_;
  const Targets& targets_;
  Score longest_;
  Tolerance<Scalar> tolerance_;
  PlainScores<Source, Weights> plain_;
  Anchor<Source, Weights> anchor_;
  ByteScores bytes_;
  
  bool filtered_;
  bool has_bytes_;
  Count tried_ = 0;  ///< visits, as is resting_
  Count uncleared_ = 0;
  Count resting_ = 0;
  bool far_ = rows_.size() * rows_.dimension() > (1 << 17);  ///< the rows do not fit the nearer caches
  bool short_ = rows_.dimension() <= 8 * Lanes<Scalar>::size;
  Score length_ = 0;                                         ///< at least |w|
};

}  // namespace perceptron::detail
