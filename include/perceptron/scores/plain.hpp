#pragma once

// Plain scores, for sparse and short rows, where an estimate would cost as much as the real thing.

#include "../data/rows.hpp"
#include "../loop/learner.hpp"

namespace perceptron::detail {

/// The plain scores of `count` classes from `first`, in Groups vectors of Width. Each lane is one class summing from
/// left to right, so this is exact. The last vector overlaps the one before it instead of running past the end.
template <int Width, int Groups, class Weights, class Row, Real Score>
EIGEN_ALWAYS_INLINE void score_classes(const Weights& planes, const Row& x, Index first, Index count, Score* scores) {
  using Stored = Eigen::Map<const Eigen::Array<typename Weights::Scalar, Width, 1>>;
  using Sums = Eigen::Array<Score, Width, 1>;
  const auto offset = [&](std::size_t group) {
    return first + (group + 1 == Groups ? count - Width : static_cast<Index>(group) * Width);
  };
  std::array<Sums, static_cast<std::size_t>(Groups)> sums;
  PERCEPTRON_UNROLL
  for (Sums& sum : sums) sum.setZero();
  const auto* weights = planes.weights.data();
  const Index stride = planes.count();
  const auto add = [&](Index j, Score value) PERCEPTRON_INLINE_LAMBDA {
    PERCEPTRON_UNROLL
    for (std::size_t group = 0; group < Groups; ++group) {
      const Sums widened = Stored(weights + j * stride + offset(group)).template cast<Score>();
      sums[group] += widened * value + Score{0};
    }
  };
  Index done = 0;
  if constexpr (!EigenDense<Row>) {
    // Weights that overflow the nearer caches are asked for some entries early, on into the next row.
    constexpr Index ahead = 32;
    const bool fetches = planes.weights.size() > (1 << 17) && x.following >= ahead;
    for (; fetches && done < x.count; ++done) {
      const auto* coming = weights + x.columns[done + ahead] * stride + first;
      constexpr std::size_t lines = (sizeof(*weights) * Width * Groups + 63) / 64;
      unrolled<lines>([&](std::size_t line)
                          PERCEPTRON_INLINE_LAMBDA { prefetch(coming + line * 64 / sizeof(*weights)); });
      add(x.columns[done], x.values[done]);
    }
  }
  if (done == 0) for_each_entry(x, add);
  PERCEPTRON_UNROLL
  for (std::size_t group = 0; group < Groups; ++group) {
    const Sums bias = Stored(planes.bias.data() + offset(group)).template cast<Score>();
    Eigen::Map<Sums>(scores + offset(group)) = sums[group] + bias;
  }
}

/// The plain score of every plane, for weights that lie together by feature.
template <Real Scalar, class Row>
void plain_scores(const Planes<Scalar, Eigen::Dynamic, Eigen::Dynamic>& planes, const Row& x, Wide<Scalar>* scores) {
  const Index count = planes.count();
  if (count == 1) {
    *scores = planes.score(0, x);
  } else if (count <= 4) {
    score_classes<2, 2>(planes, x, 0, count, scores);
  } else if (count <= 8) {
    score_classes<4, 2>(planes, x, 0, count, scores);
  } else if (count <= 16) {
    score_classes<8, 2>(planes, x, 0, count, scores);
  } else {
    const Index width = std::min<Index>(count, 24);
    for (Index first = 0; first < count; first += width) {
      score_classes<8, 3>(planes, x, std::min(first, count - width), width, scores);
    }
  }
}

template <class Scores, class Row>
void require_finite_scores(const Scores& scores, const Row& x, Index row) {
  if constexpr (Scores::SizeAtCompileTime != 1) {
    if (is_finite(scores.sum())) return;
  }
  for (Index k = 0; k < scores.size(); ++k) checked_score(scores.coeff(k), x, row);
}

/// Asks for the Count rows that lie about 4 KiB ahead of `at`. The processor cannot guess a listed order, and in any
/// order it stops looking ahead at each mistake.
template <Index Count = 1, Rows Source>
EIGEN_ALWAYS_INLINE void fetch_ahead(const Source& rows, const Targets& targets, Span span, Index at) {
  const Index ahead = at + (Source::sparse ? 8 : rows.dimension() > 256 ? 2 : rows.dimension() > 32 ? 12 : 32);
  if (ahead + Count > span.size) return;
  for (Index next = ahead; next < ahead + Count; ++next) {
    prefetch_row(rows, span[next]);
    prefetch(targets.label_address(span[next]));
    keep_loop();
  }
}

/// Finds mistakes with no filter: the definition that the other finders are tested against.
template <Rows Source, class Weights>
class PlainScores {
  using Scalar = typename Source::Scalar;
  using Score = Wide<Scalar>;

 public:
  PlainScores(Source rows, const Weights& planes, const Task& task)
      : rows_(std::move(rows)), planes_(planes), task_(task) {
    scores_.resize(planes.count());
  }

  EIGEN_ALWAYS_INLINE Index first_mistake(Span span, const Rule& rule, Correction<Weights::classes>& correction) {
    if constexpr (Weights::binary && Source::sparse) {
      if (span.list == nullptr && !task_.may_overflow) {
        return scan<false>(Span::consecutive(span.first, span.size), rule, correction);
      }
    }
    return scan<true>(span, rule, correction);
  }

  auto direction(Index row) const { return rows_[row]; }
  void moved(Index /*plane*/, Index /*row*/, Scalar /*step*/) {}

 private:
  /// The usual sparse binary run has its own instance, without the tests for a list and for overflow.
  template <bool General>
  EIGEN_ALWAYS_INLINE Index scan(Span span, const Rule& rule, Correction<Weights::classes>& correction) {
    for (Index at = 0; at < span.size; ++at) {
      if (span.list != nullptr) fetch_ahead(rows_, task_.targets, span, at);
      const Index row = span[at];
      const auto x = rows_[row];
      const int label = task_.targets.label(row);
      if constexpr (Weights::binary) {
        const Score score = planes_.score(0, x);
        if (General && task_.may_overflow) checked_score(score, rows_[row], row);
        if (!rule.misses(label, score)) [[likely]] {
          continue;
        }
        correction.moves[0] = {0, label};
        return at;
      } else {
        plain_scores(planes_, x, scores_.data());
        if (task_.may_overflow) require_finite_scores(scores_, x, row);
        if (rule.misses(label, scores_, correction)) return at;
      }
    }
    return span.size;
  }

  Source rows_;
  const Weights& planes_;
  const Task& task_;
  Vector<Score, Weights::classes> scores_;
};

}  // namespace perceptron::detail
