#pragma once

// Labels and scores of hyperplanes, for one row and for many. Labels are those of the plain scores.

#include "../data/adapt.hpp"
#include "plain.hpp"
#include "tile.hpp"

namespace perceptron::detail {

/// A score of one plane, and how far from it the plain score can be.
template <Real Score>
struct Estimate {
  Score value;
  Score tolerance;
};

template <Real Scalar, int Dim, class Row>
EIGEN_ALWAYS_INLINE Estimate<Wide<Scalar>> estimate(const Planes<Scalar, 1, Dim>& plane, const Row& x, Index row) {
  using Score = Wide<Scalar>;
  if constexpr (EigenDense<Row> && (Dim == Eigen::Dynamic || Dim >= 2 * long_row)) {
    if (x.size() >= 2 * long_row) {
      const Tolerance<Scalar> tolerance(x.size());
      const Score magnitude = Score{length_bound(x)} * length_bound(plane.weights) + std::abs(plane.bias[0]);
      if (tolerance.holds(magnitude)) return {Score{dot(x, plane.weights)} + plane.bias[0], tolerance(magnitude)};
    }
  }
  return {checked_score(plane.score(0, x), x, row), 0};
}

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

/// Predicts long dense rows a Tile at a time. The tile also sums each row's squares, for its Tolerance.
template <Real Scalar, int Classes, int Dim>
class TilePredictor {
  using Score = Wide<Scalar>;

 public:
  explicit TilePredictor(const Planes<Scalar, Classes, Dim>& planes) : planes_(planes) {
    normals_.resize(planes.dimension() * planes.count());
    for (Index k = 0; k < planes.count(); ++k) {
      Eigen::Map<Vector<Scalar>> normal(normals_.data() + k * planes.dimension(), planes.dimension());
      for (Index j = 0; j < normal.size(); ++j) normal[j] = planes.normal(k)[j];
      const Scalar length = finite_length(DenseRow<Scalar>(normal.data(), normal.size()));
      largest_ = std::max<Score>({largest_, length, std::abs(planes.bias[k])});
    }
  }

  template <Rows Source>
  void predict(const Source& rows, Span span, Index offset, Vector<int>& labels) const {
    using Tiles = std::conditional_t<Classes == 1, Tile<Scalar, 1>, Tile<Scalar>>;  // one plane is bound by memory
    constexpr Index height = Tiles::height;
    const Index count = planes_.count();
    const Tolerance<Scalar> tolerance(planes_.dimension());
    Tiles tile(planes_.dimension());
    Vector<Scalar> products(count * height);
    Vector<Score, Classes> estimates = Vector<Score, Classes>::Zero(count);
    for (Index at = 0; at < span.size; ++at) {
      if (at % height == 0) {
        tile.take(rows, span.from(at));
        tile.template multiply<true>(normals_.data(), count, products.data());
      }
      const Index row = span[at];
      const Scalar* own = products.data() + at % height * count;
      const Score magnitude =
          (Score{length_from_squares(tile.squares(at % height), planes_.dimension())} + 1) * largest_;
      if (!tolerance.holds(magnitude)) {
        labels[offset + row] = predict_row(planes_, rows[row], offset + row, estimates);
        continue;
      }
      for (Index k = 0; k < count; ++k) estimates.coeffRef(k) = Score{own[k]} + planes_.bias.coeff(k);
      labels[offset + row] =
          predicted_label(estimates, tolerance(magnitude), [&](Index k) { return planes_.score(k, rows[row]); });
    }
  }

 private:
  const Planes<Scalar, Classes, Dim>& planes_;
  Vector<Scalar> normals_;
  Score largest_ = 0;  ///< at least every |w_k| and |b_k|
};

/// A label for each row of the data. Rows of weight 0 get 0.
template <Real Scalar, int Classes, int Dim, Batch Data>
Vector<int> predict_all(const Planes<Scalar, Classes, Dim>& planes, const Data& data, int threads) {
  constexpr bool can_tile = !has_sparse_rows<Data> && (Dim == Eigen::Dynamic || Dim >= long_row);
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
  std::optional<TilePredictor<Scalar, Classes, Dim>> tiles;
  if constexpr (can_tile) {
    if (planes.dimension() >= long_row && labels.size() >= 8) tiles.emplace(planes);
  }
  for_each_block<Scalar, Dim>(
      data, batch_block(planes.dimension()), threads, [&](const auto& rows, Span span, Index offset) {
        if constexpr (can_tile) {
          if (tiles) return tiles->predict(rows, span, offset, labels);
        }
        Vector<Wide<Scalar>, Classes> scores = Vector<Wide<Scalar>, Classes>::Zero(planes.count());
        for (Index at = 0; at < span.size; ++at) {
          labels[offset + span[at]] = predict_row(planes, rows[span[at]], offset + span[at], scores);
        }
      });
  return labels;
}

}  // namespace perceptron::detail
