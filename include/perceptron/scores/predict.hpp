#pragma once

// Labels and scores of hyperplanes, for one row and for many. Labels are those of the plain scores.

#include "../data/adapt.hpp"
#include "estimate.hpp"
#include "plain.hpp"
#include "tile.hpp"

namespace perceptron::detail {

/// Fills `scores` with the plain score of each plane.
template <class Weights, class Row, class Scores>
void decide(const Weights& planes, const Row& x, Index row, Scores&& scores) {
  if constexpr (Weights::binary) {
    scores[0] = planes.score(0, x);
  } else {
    plain_scores(planes, x, scores.data());
  }
  require_finite_scores(scores, x, row);
}

/// `scores` is room to work in.
template <class Weights, class Row, class Scores>
EIGEN_ALWAYS_INLINE int predict_row(const Weights& planes, const Row& x, Index row, Scores& scores) {
  if constexpr (Weights::binary) {
    const auto [value, tolerance] = estimate(planes, x, row);
    return predicted_sign(value, tolerance, [&] { return planes.score(0, x); });
  } else {
    decide(planes, x, row, scores);
    return predicted_label(scores);
  }
}

/// Rows a task: enough to be worth handing to a thread, few enough that a repacked block stays in cache.
inline Index batch_block(Index dimension) { return std::clamp<Index>((Index{1} << 18) / dimension / 8 * 8, 64, 8192); }

/// A matrix whose columns each lie together, as Eigen's do by default, in a batch without row weights.
template <class Data, class X = std::remove_cvref_t<decltype(matrix_or_self(std::declval<const Data&>()))>>
concept ByColumns = !Weighted<Data> && HasAddress<X> && !RowContiguous<X> && X::InnerStrideAtCompileTime == 1;

/// Calls use(first row, scores) with the plain scores of blocks of such a matrix, which is not repacked: each lane is
/// one row, summing from left to right. That reads every value once for each plane, so it is for a few planes.
template <class Weights, EigenDense X, class Use>
void decide_by_columns(const Weights& planes, const X& x, int threads, const Use& use) {
  using Score = Wide<typename Weights::Scalar>;
  require_scalar<typename X::Scalar, typename Weights::Scalar>();
  const Index block = 8192 / planes.count() / 8 * 8;
  parallel_for(blocks_of(x.rows(), block), threads, [&](Index b) {
    const auto rows = x.middleRows(b * block, std::min(block, x.rows() - b * block));
    Matrix<Score> scores = Matrix<Score>::Zero(rows.rows(), planes.count());
    for (Index j = 0; j < x.cols(); ++j) {
      for (Index k = 0; k < planes.count(); ++k) {
        add_scaled(scores.col(k), Score{planes.normal(k).coeff(j)}, rows.col(j));
      }
    }
    scores.rowwise() += planes.bias.transpose().template cast<Score>();
    for (Index i = is_finite(scores.sum()) ? rows.rows() : 0; i < rows.rows(); ++i) {
      require_finite_scores(scores.row(i), Vector<typename X::Scalar>(rows.row(i)), b * block + i);
    }
    use(b * block, scores);
  });
}

inline constexpr Index few_planes = 12;

/// One row of scores for each row of the data. Rows of weight 0 get zeros.
template <Real Scalar, int Classes, int Dim, Batch Data>
auto decide_all(const Planes<Scalar, Classes, Dim>& planes, const Data& data, int threads) {
  using Scores = Eigen::Matrix<Wide<Scalar>, Eigen::Dynamic, Classes, Classes == 1 ? Eigen::ColMajor : Eigen::RowMajor>;
  require_dimension(dimension_of(data), planes.dimension());
  Scores scores = Scores::Zero(size_of(data), planes.count());
  if constexpr (ByColumns<Data>) {
    if (planes.count() <= few_planes) {
      decide_by_columns(planes, matrix_or_self(data), threads,
                        [&](Index first, const auto& block) { scores.middleRows(first, block.rows()) = block; });
      return scores;
    }
  }
  for_each_block<Scalar, Dim>(data, batch_block(planes.dimension()), threads,
                              [&](const auto& rows, Span span, Index offset) {
                                for (Index at = 0; at < span.size; ++at) {
                                  decide(planes, rows[span[at]], offset + span[at], scores.row(offset + span[at]));
                                }
                              });
  return scores;
}

/// Predicts long dense rows a Tile at a time.
template <Real Scalar, Rows Source>
void predict_by_tiles(const Planes<Scalar, Eigen::Dynamic, Eigen::Dynamic>& planes, const FloatPlanes<Scalar>& floats,
                      const Source& rows, Span span, Index offset, Vector<int>& labels) {
  constexpr Index height = Tile<Scalar>::height;
  Tile<Scalar> tile(floats);
  Vector<Wide<Scalar>> estimates(planes.count());
  for (Index at = 0; at < span.size; ++at) {
    if (at % height == 0) tile.take(floats, rows, span.from(at));
    const Index row = span[at];
    const Wide<Scalar> tolerance = tile.estimate(floats, at % height, estimates);
    labels[offset + row] = predicted_label(estimates, tolerance, [&](Index k) {
      return checked_score(planes.score(k, rows[row]), rows[row], offset + row);
    });
  }
}

/// A label for each row of the data. Rows of weight 0 get 0.
template <Real Scalar, int Classes, int Dim, Batch Data>
Vector<int> predict_all(const Planes<Scalar, Classes, Dim>& planes, const Data& data, int threads) {
  constexpr bool can_tile = !has_sparse_rows<Data> && Classes != 1;
  require_dimension(dimension_of(data), planes.dimension());
  Vector<int> labels = Vector<int>::Zero(size_of(data));
  if constexpr (ByColumns<Data>) {
    if (planes.count() <= few_planes) {
      decide_by_columns(planes, matrix_or_self(data), threads, [&](Index first, const auto& block) {
        for (Index i = 0; i < block.rows(); ++i) labels[first + i] = predicted_label(block.row(i));
      });
      return labels;
    }
  }
  std::conditional_t<can_tile, std::optional<FloatPlanes<Scalar>>, bool> floats{};
  if constexpr (can_tile) {
    if (3 * planes.dimension() >= 2 * long_row && labels.size() >= 8) floats.emplace(planes);
  }
  for_each_block<Scalar, Dim>(
      data, batch_block(planes.dimension()), threads, [&](const auto& rows, Span span, Index offset) {
        if constexpr (can_tile) {
          if (floats) return predict_by_tiles(planes, *floats, rows, span, offset, labels);
        }
        if constexpr (Classes == 1 && (Dim == Eigen::Dynamic || Dim >= wide_row) && !has_sparse_rows<Data>) {
          if (planes.dimension() >= wide_row) {
            for_each_estimate(planes, rows, span, offset, [&](Index row, const auto& x, const auto& score) {
              labels[offset + row] = predicted_sign(score.value, score.tolerance, [&] { return planes.score(0, x); });
              return true;
            });
            return;
          }
        }
        Vector<Wide<Scalar>, Classes> scores = Vector<Wide<Scalar>, Classes>::Zero(planes.count());
        for (Index at = 0; at < span.size; ++at) {
          labels[offset + span[at]] = predict_row(planes, rows[span[at]], offset + span[at], scores);
        }
      });
  return labels;
}

}  // namespace perceptron::detail
