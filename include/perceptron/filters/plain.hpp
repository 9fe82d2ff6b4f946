#pragma once

// No filter: the plain scores of every row. For sparse and short rows an estimate would cost as much.

#include "../data/rows.hpp"
#include "finder.hpp"

namespace perceptron::detail {

/// Fills `scores` with the plain score of each plane. With `fetches`, the weights for a sparse row are prefetched.
template <Real Scalar, int Classes, int Dim, class Row>
void plain_scores(const Planes<Scalar, Classes, Dim>& planes, const Row& x, Wide<Scalar>* scores,
                  bool fetches = false) {
  if (Classes == 1 || planes.count() == 1) {
    *scores = planes.score(0, x);
  } else if constexpr (Classes != 1) {
    const auto entries = [&] {
      if constexpr (EigenDense<Row>) {
        return simd::Entries<Scalar, void>{x.data(), nullptr, x.size(), 0};
      } else {
        using Column = std::remove_cvref_t<decltype(*x.columns)>;
        return simd::Entries<Scalar, Column>{x.values, x.columns, x.count, x.count + x.following};
      }
    }();
    simd::call<simd::MatrixTimesRow>(planes.weights.data(), planes.bias.data(), planes.count(), &entries, fetches,
                                     scores);
  }
}

template <class Scores, class Row>
void require_finite_scores(const Scores& scores, const Row& x, Index row) {
  if constexpr (Scores::SizeAtCompileTime != 1) {
    if (is_finite(scores.sum())) return;
  }
  for (Index k = 0; k < scores.size(); ++k) checked_score(scores.coeff(k), x, row);
}

/// What to prefetch. The processor foresees consecutive rows by itself, but not rows that come from a list.
struct Prefetching {
  Index rows_ahead = 0;
  bool weights = false;
};

template <Rows Source, class Weights>
class PlainFinder {
 public:
  using Scalar = typename Source::Scalar;

  PlainFinder(Source rows, const Weights& planes, const Task& task, Prefetching prefetching)
      : rows_(std::move(rows)), planes_(planes), task_(task), prefetching_(prefetching) {
    scores_.resize(planes.count());
  }

  Index next_suspect(Span span, const Rule& /*rule*/) const {
    if (span.list != nullptr && prefetching_.rows_ahead < span.size) {
      prefetch_row(rows_, span[prefetching_.rows_ahead]);
      simd::prefetch(task_.targets.labels() + span[prefetching_.rows_ahead]);
      if constexpr (requires { rows_.starts; }) {  // Asking for a sparse row reads where it starts.
        simd::prefetch(rows_.starts + span[std::min(2 * prefetching_.rows_ahead, span.size - 1)]);
      }
    }
    return 0;
  }

  const auto& scores(Index row, const Rule& /*rule*/) {
    plain_scores(planes_, rows_[row], scores_.data(), prefetching_.weights);
    if (task_.may_overflow) [[unlikely]] {
      require_finite_scores(scores_, rows_[row], row);
    }
    return scores_;
  }

  void moved(Index /*plane*/, Index /*row*/, Scalar /*step*/) {}

 private:
  Source rows_;
  const Weights& planes_;
  const Task& task_;
  Prefetching prefetching_;
  Vector<Wide<Scalar>, Weights::classes> scores_;
};

}  // namespace perceptron::detail
