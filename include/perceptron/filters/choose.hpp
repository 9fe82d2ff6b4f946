#pragma once

// Which filters a run or a prediction uses. Every threshold is here, with its reason. None of them can change a result.

#include <variant>

#include "anchor.hpp"
#include "bytes.hpp"
#include "lengths.hpp"
#include "plain.hpp"
#include "tile.hpp"

namespace perceptron::detail {
namespace choose {

/// Up to this many features, the plain score is the fastest there is.
inline constexpr Index few_features = 4;
/// From this many, a dot product is quicker although the row's length must be found as well.
inline constexpr Index wide_row = 64;
/// Up to this many, rows are multiplied in groups. Longer ones are bound by memory, and a wasted row costs more.
inline constexpr Index grouped_row = 256;
/// Below this many, rounding rows to 8 bits costs more than reading fewer bytes saves.
inline constexpr Index narrowest_for_bytes = 96;
/// Above this many, the integer sums of 8-bit rows could overflow.
inline constexpr Index widest_for_bytes = 16384;
/// Up to this many planes, a column-major matrix is read once for each, and not repacked.
inline constexpr Index few_planes = 12;

/// Typical sizes of the L2 cache and of the last-level cache, in bytes.
inline constexpr double near_cache = 1 << 20;
inline constexpr double far_cache = 32 << 20;

/// Whether a model of this Dim can have at least so many features. If not, a filter is not even compiled.
constexpr bool may_have(int dim, Index features) { return dim == Eigen::Dynamic || dim >= features; }

/// The size of some rows.
struct RowShape {
  Index rows;
  Index dimension;
  Index value_bytes;

  template <Rows Source>
  static RowShape of(const Source& rows) {
    return {rows.size(), rows.dimension(), sizeof(typename Source::Scalar)};
  }
  double row_bytes() const { return static_cast<double>(dimension * value_bytes); }
  double bytes() const { return static_cast<double>(rows) * row_bytes(); }
};

/// About 4 KiB ahead covers the wait for memory.
inline Index rows_ahead(RowShape shape) {
  return shape.bytes() <= near_cache ? 0 : std::min<Index>(1 + 4096 / (shape.dimension * shape.value_bytes), 40);
}

template <Rows Source, class Weights>
Prefetching prefetching(const Source& rows, const Weights& planes) {
  const auto weight_bytes = static_cast<double>(planes.weights.size()) * sizeof(typename Weights::Scalar);
  return {Source::sparse ? 6 : rows_ahead(RowShape::of(rows)), weight_bytes > near_cache};
}

inline bool lengths(Index dimension) { return dimension >= wide_row && !filters_off.has(Filter::Lengths); }

/// Whether to check each row as it is visited, and not all of them beforehand. A separate pass would be much of a short
/// run, if the rows are wide and do not fit in the cache.
inline bool checks_late(RowShape shape, Count epochs) {
  return epochs <= 3 && lengths(shape.dimension) && shape.bytes() > 4 * near_cache;
}

/// Whether to make the 8-bit copy. It needs wide integer vectors, and pays only if the rows do not fit in the cache.
/// Making it costs about as much as reading 600 + 3 d bytes a row. That must be under a tenth of the run, in case the
/// copy turns out to be of no use.
inline bool bytes(RowShape shape, Count epochs) {
  const auto making = static_cast<double>(600 + 3 * shape.dimension);
  return simd::width >= 32 && shape.value_bytes <= 8 && shape.dimension >= narrowest_for_bytes &&
         shape.dimension <= widest_for_bytes && shape.bytes() > far_cache &&
         static_cast<double>(epochs + 1) > 10 * making / shape.row_bytes() && !filters_off.has(Filter::Bytes);
}

/// A row that the copy misses is read twice, and the wait for it is as long as reading 4 KB.
inline BytesTuning bytes_tuning(RowShape shape) {
  return {.rows_ahead = 8, .miss_cost = 1 + 4000 / shape.row_bytes(), .window = 2048};
}

/// A cycle reads about 32 bytes from the cache, or 9 from memory.
inline AnchorTuning anchor_tuning(RowShape shape, Count epochs) {
  const double row_cost = 3 + shape.row_bytes() / (shape.bytes() > far_cache / 2 ? 9 : 32);
  return {.period = filters_off.has(Filter::Anchor) ? unlimited : std::max<Count>(shape.rows, 8192),
          .epochs = static_cast<double>(epochs) - 5,
          .row_cost = row_cost,
          .cosine_cost = row_cost + 12,
          .listing_cost = 2,
          .skipping_cost = 3,
          .threshold_cost = 80 + shape.row_bytes() / 8,
          .least_saving = 0.3,
          .allowance = 1.0 / 14,
          .oldest = 8,
          .headroom = 1.1};
}

/// Whether the rows are long enough for a Tile. On shorter rows, adding up its lanes costs more than its products,
/// though less so for many planes.
template <Real Scalar>
bool tile(Index planes, Index dimension) {
  const int shortest = std::min(std::max(32, 3 * simd::width / 2), planes >= 32 ? 40 : planes >= 12 ? 72 : 96);
  return sizeof(Scalar) <= 8 && dimension >= shortest && !filters_off.has(Filter::Tile);
}
/// In prediction the planes are rounded only once, so a Tile pays on rows two thirds as long, given a few rows.
template <Real Scalar>
bool tile_to_predict(Index rows, Index planes, Index dimension) {
  return rows >= 8 && tile<Scalar>(planes, 3 * dimension / 2);
}

/// The rows in one task: enough to be worth handing to a thread, and few enough that a repacked block stays in cache.
inline Index batch_block(Index dimension) { return std::clamp<Index>((Index{1} << 18) / dimension / 8 * 8, 64, 8192); }

}  // namespace choose

/// One of several finders, chosen when the run starts, so that the loop is compiled only once for them all.
template <MistakeFinder First, MistakeFinder... Others>
class OneOf {
 public:
  using Scalar = typename First::Scalar;

  template <MistakeFinder Chosen>
  OneOf(Chosen chosen) : chosen_(std::move(chosen)) {}  // NOLINT(google-explicit-constructor)

  Index next_suspect(Span span, const Rule& rule) {
    return std::visit([&](auto& finder) { return finder.next_suspect(span, rule); }, chosen_);
  }
  auto scores(Index row, const Rule& rule) {
    return std::visit([&](auto& finder) { return Vector<Wide<Scalar>, 1>(finder.scores(row, rule)); }, chosen_);
  }
  void moved(Index plane, Index row, Scalar step) {
    std::visit([&](auto& finder) { finder.moved(plane, row, step); }, chosen_);
  }

 private:
  std::variant<First, Others...> chosen_;
};

/// The rows of a primal run: checked once, with what the filters need to know about them.
template <Rows Source, int Classes, int Dim>
class FilteredRows {
  using Scalar = typename Source::Scalar;
  static constexpr bool one_dense_plane =
      Classes == 1 && !Source::sparse && choose::may_have(Dim, choose::few_features + 1);
  static constexpr bool is_matrix = std::same_as<Source, DenseRows<Scalar, Dim>>;

 public:
  /// Whether `finder` takes planes that are stored row by row, as a tile needs them.
  static constexpr bool can_tile = Classes != 1 && is_matrix;

  /// `may_fail_late` says that the run will visit every row, and that a failure part of the way would look the same to
  /// the caller as one at the start.
  FilteredRows(const Source& rows, Span active, Count epochs, bool may_fail_late) : rows_(rows), epochs_(epochs) {
    [[maybe_unused]] const choose::RowShape shape{active.size, rows.dimension(), sizeof(Scalar)};
    if constexpr (one_dense_plane) {
      if (may_fail_late && choose::checks_late(shape, epochs)) return;
    }
    if constexpr (one_dense_plane && is_matrix) {
      if (choose::bytes(shape, epochs)) {
        bytes_ = {rows.size(), rows.dimension()};
        longest_ = survey(rows, active, [&](Index i, const auto& x) { return bytes_.set(i, x); });
        if (longest_ >= ByteRows<Scalar>::longest) bytes_ = {};
        return;
      }
    }
    longest_ = survey(rows, active);
  }

  const Source& rows() const { return rows_; }
  /// At least the length of every row.
  Scalar longest() const { return longest_; }

  template <int Layout>
  MistakeFinder auto finder(const Planes<Scalar, Classes, Dim, Layout>& planes, const Task& task) const {
    if constexpr (Layout == Eigen::RowMajor) {
      return TileFilter<Scalar>(rows_, planes, task.targets);
    } else if constexpr (!one_dense_plane) {
      return plain(planes, task);
    } else {
      return for_one_plane(planes, task);
    }
  }

 private:
  using Weights = Planes<Scalar, Classes, Dim>;

  auto plain(const Weights& planes, const Task& task) const {
    return PlainFinder<Source, Weights>(rows_, planes, task, choose::prefetching(rows_, planes));
  }

  /// Cheapest first: the anchor skips a row, the 8-bit copy or a dot product clears it, and near a tie the plain score
  /// decides. Those need rows that lie in a matrix, and bounds that show that nothing overflows.
  auto for_one_plane(const Weights& plane, const Task& task) const {
    using Chain = AnchorFilter<BytesFilter<DotsFilter<Scalar, Dim>, Dim>, Dim>;
    using Plain = PlainFinder<Source, Weights>;
    using Finder = std::conditional_t<is_matrix, OneOf<Chain, Plain, LengthsFilter<Source, Dim>>,
                                      OneOf<Plain, LengthsFilter<Source, Dim>>>;
    const choose::RowShape shape{task.targets.active().size, rows_.dimension(), sizeof(Scalar)};
    if constexpr (is_matrix) {
      if (shape.dimension > choose::few_features && !task.may_overflow && Tolerance<Scalar>(shape.dimension).holds(0) &&
          !filters_off.has(Filter::Dots)) {
        filters_used.add(Filter::Dots);
        DotsFilter<Scalar, Dim> dots(rows_, plane, task.targets, longest_,
                                     {choose::rows_ahead(shape), shape.dimension <= choose::grouped_row});
        BytesFilter bytes(std::move(dots), bytes_, plane, task.targets, choose::bytes_tuning(shape));
        return Finder(Chain(std::move(bytes), rows_, plane, task, choose::anchor_tuning(shape, epochs_)));
      }
    }
    if (!choose::lengths(shape.dimension)) return Finder(plain(plane, task));
    filters_used.add(Filter::Lengths);
    return Finder(LengthsFilter<Source, Dim>(rows_, plane, task.targets, choose::rows_ahead(shape)));
  }

  Source rows_;
  Count epochs_;
  Scalar longest_ = std::numeric_limits<Scalar>::max();
  std::conditional_t<one_dense_plane && is_matrix, ByteRows<Scalar>, std::monostate> bytes_;
};

}  // namespace perceptron::detail
