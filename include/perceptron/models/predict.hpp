#pragma once

// Labels and scores of hyperplanes, for one row and for many. Labels are those of the plain scores.

#include "../data/adapt.hpp"
#include "../filters/choose.hpp"

namespace perceptron::detail {

/// The plain score of each plane, for a row that comes alone.
template <Real Scalar, int Classes, int Dim, class Row>
Vector<Wide<Scalar>, Classes> checked_scores(const Planes<Scalar, Classes, Dim>& planes, const Row& x) {
  Vector<Wide<Scalar>, Classes> scores;
  scores.resize(planes.count());
  plain_scores(planes, x, scores.data());
  require_finite_scores(scores, x, -1);
  return scores;
}

/// The same, except that the score of a single plane may be an estimate on the same side of `threshold`.
template <Real Scalar, int Classes, int Dim, class Row>
Vector<Wide<Scalar>, Classes> scores_to_compare(const Planes<Scalar, Classes, Dim>& planes, const Row& x,
                                                [[maybe_unused]] double threshold) {
  if constexpr (Classes == 1 && EigenDense<Row> && choose::may_have(Dim, choose::wide_row)) {
    if (choose::lengths(x.size())) {
      return Vector<Wide<Scalar>, 1>(score_by_dot(planes, length_bound(planes.weights), x, threshold, -1));
    }
  }
  return checked_scores(planes, x);
}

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

/// One row of scores for each row of the data. Rows of weight 0 get zeros.
template <Real Scalar, int Classes, int Dim, Batch Data>
auto decide_all(const Planes<Scalar, Classes, Dim>& planes, const Data& data, int threads) {
  using Scores = Eigen::Matrix<Wide<Scalar>, Eigen::Dynamic, Classes, Classes == 1 ? Eigen::ColMajor : Eigen::RowMajor>;
  require_dimension(dimension_of(data), planes.dimension());
  Scores scores = Scores::Zero(size_of(data), planes.count());
  if constexpr (ByColumns<Data>) {
    if (planes.count() <= choose::few_planes) {
      decide_by_columns(planes, matrix_or_self(data), threads,
                        [&](Index first, const auto& block) { scores.middleRows(first, block.rows()) = block; });
      return scores;
    }
  }
  for_each_block<Scalar, Dim>(data, choose::batch_block(planes.dimension()), threads,
                              [&](const auto& rows, Span span, Index offset) {
                                const bool fetches = choose::prefetching(rows, planes).weights;
                                for (Index at = 0; at < span.size; ++at) {
                                  const Index row = offset + span[at];
                                  const auto x = rows[span[at]];
                                  plain_scores(planes, x, scores.row(row).data(), fetches);
                                  require_finite_scores(scores.row(row), x, row);
                                }
                              });
  return scores;
}

/// Predicts long dense rows a Tile at a time.
template <Real Scalar>
void predict_by_tiles(const Planes<Scalar, Eigen::Dynamic, Eigen::Dynamic>& planes, const FloatPlanes<Scalar>& floats,
                      const DenseRows<Scalar>& rows, Span span, Index offset, Vector<int>& labels) {
  Tile<Scalar> tile(floats);
  Vector<Wide<Scalar>> scores(planes.count());
  for (Index at = 0; at < span.size; ++at) {
    if (at % 2 == 0) tile.take(floats, rows, span.from(at));
    const Index row = span[at];
    const Wide<Scalar> tolerance = tile.estimate(floats, at % 2, scores);
    const auto plain = [&](Index k) { return checked_score(planes.score(k, rows[row]), rows[row], offset + row); };
    labels[offset + row] = static_cast<int>(settle_best(scores, scores.maxCoeff(), tolerance, plain));
  }
}

/// Predicts the rows of one block, by the filter that suits them.
template <Real Scalar, int Classes, int Dim, Rows Source>
void predict_block(const Planes<Scalar, Classes, Dim>& planes, const Source& rows, Span span, Index offset,
                   Vector<int>& labels) {
  Vector<Wide<Scalar>, Classes> scores = Vector<Wide<Scalar>, Classes>::Zero(planes.count());
  if constexpr (Classes == 1 && !Source::sparse && choose::may_have(Dim, choose::wide_row)) {
    if (choose::lengths(planes.dimension())) {
      const Scalar length = length_bound(planes.weights);
      const Index ahead = choose::rows_ahead(choose::RowShape::of(rows));
      for (Index at = 0; at < span.size; ++at) {
        scores[0] = score_of_first(planes, length, rows, span.from(at), ahead, 0, offset + span[at]);
        labels[offset + span[at]] = predicted_label(scores);
      }
      return;
    }
  }
  const bool fetches = choose::prefetching(rows, planes).weights;
  for (Index at = 0; at < span.size; ++at) {
    const auto x = rows[span[at]];
    plain_scores(planes, x, scores.data(), fetches);
    require_finite_scores(scores, x, offset + span[at]);
    labels.coeffRef(offset + span[at]) = predicted_label(scores);
  }
}

/// A label for each row of the data. Rows of weight 0 get 0.
template <Real Scalar, int Classes, int Dim, Batch Data>
Vector<int> predict_all(const Planes<Scalar, Classes, Dim>& planes, const Data& data, int threads) {
  constexpr bool can_tile = !has_sparse_rows<Data> && Classes != 1;
  require_dimension(dimension_of(data), planes.dimension());
  Vector<int> labels = Vector<int>::Zero(size_of(data));
  if constexpr (ByColumns<Data>) {
    if (planes.count() <= choose::few_planes) {
      decide_by_columns(planes, matrix_or_self(data), threads, [&](Index first, const auto& block) {
        for (Index i = 0; i < block.rows(); ++i) labels[first + i] = predicted_label(block.row(i));
      });
      return labels;
    }
  }
  std::optional<std::conditional_t<can_tile, FloatPlanes<Scalar>, std::monostate>> floats;
  if constexpr (can_tile) {
    if (choose::tile_to_predict<Scalar>(labels.size(), planes.count(), planes.dimension())) floats.emplace(planes);
  }
  for_each_block<Scalar, Dim>(data, choose::batch_block(planes.dimension()), threads,
                              [&]<Rows Source>(const Source& rows, Span span, Index offset) {
                                if constexpr (can_tile && std::same_as<Source, DenseRows<Scalar>>) {
                                  if (floats) return predict_by_tiles(planes, *floats, rows, span, offset, labels);
                                }
                                predict_block(planes, rows, span, offset, labels);
                              });
  return labels;
}

}  // namespace perceptron::detail
