#pragma once

// Routines whose results are exact: each lane rounds as the plain arithmetic does, so the width cannot change a bit.

#include "pack.hpp"

namespace perceptron::detail::simd {

/// sums += step * x, with each product rounded.
struct AddScaled {
  template <int Bytes, Real Sum, Real Value>
  PERCEPTRON_INLINE static void run(Sum* sums, Sum step, const Value* x, Index count) {
    using P = Full<Sum, Bytes>;
    Index j = 0;
    for (; j + P::size <= count; j += P::size) {
      P::load(sums + j).plus_rounded(P::all(step), P::load(x + j)).store(sums + j);
    }
    if constexpr (P::size > 2) {
      if (j < count) run<Bytes / 2>(sums + j, step, x + j, count - j);
    } else if (j < count) {
      sums[j] += step * static_cast<Sum>(x[j]) + Sum{0};
    }
  }
};

/// The first position from `at` at which (values + offset) * signs is below `floor`, or else `end`.
struct FirstBelow {
  template <int Bytes, Real T>
  PERCEPTRON_INLINE static Index run(const T* values, const T* signs, T offset, T floor, Index at, Index end) {
    using P = Full<T, Bytes>;
    // Vectors start where those of AddScaled do, so that the processor can pass that routine's stores straight to these
    // loads. The lanes before `at` are masked.
    Index first = at & -P::size;
    for (unsigned wanted = ~0U << (at - first); first + P::size <= end; first += P::size, wanted = ~0U) {
      const P excess = (P::load(values + first) + P::all(offset)) * P::load(signs + first) - P::all(floor);
      if (const unsigned below = excess.signs() & wanted) return first + std::countr_zero(below);
    }
    for (at = std::max(at, first); at < end && (values[at] + offset) * signs[at] >= floor;) ++at;
    return at;
  }
};

/// The entries of one row: values[i] is in column columns[i], or in column i if there are none. `readable` entries can
/// be read, those of later rows included.
template <Real T, class Column>
struct Entries {
  const T* values;
  const Column* columns;
  Index count;
  Index readable;
};

/// sums = the matrix times a row, plus offsets. The matrix is column-major with `height` rows, and each lane sums one
/// of those rows from left to right. With `fetches`, the columns of later entries are prefetched.
struct MatrixTimesRow {
  template <int Bytes, Real T, class Column, Real Sum>
  PERCEPTRON_INLINE static void run(const T* matrix, const T* offsets, Index height, const Entries<T, Column>* row,
                                    bool fetches, Sum* sums) {
    constexpr int lanes = lanes_of<Sum, Bytes>;
    if (height <= 4) return part<std::min(lanes, 2), 4>(matrix, offsets, height, *row, fetches, height, sums);
    if (height <= 8) return part<std::min(lanes, 4), 8>(matrix, offsets, height, *row, fetches, height, sums);
    if (height <= 16) return part<lanes, 16>(matrix, offsets, height, *row, fetches, height, sums);
    if constexpr (std::integral<Column>) {
      if (fetches && height >= 128) {  // Long columns come from memory much faster when each is read whole.
        std::fill_n(sums, height, Sum{0});
        for (Index i = 0; i < row->count; ++i) {
          prefetch_lines<512>(matrix + row->columns[std::min(i + 2, row->count - 1)] * height);
          AddScaled::run<Bytes>(sums, Sum{row->values[i]}, matrix + row->columns[i] * height, height);
        }
        return AddScaled::run<Bytes>(sums, Sum{1}, offsets, height);
      }
    }
    const Index count = std::min<Index>(height, 24);
    for (Index next = 0; next < height; next += count) {
      const Index first = std::min(next, height - count);
      part<lanes, 24>(matrix + first, offsets + first, height, *row, fetches, count, sums + first);
    }
  }

  /// The first `count` sums, at most Most. The last vectors overlap those before them instead of running past the end.
  template <int Size, std::size_t Most, Real T, class Column, Real Sum>
  PERCEPTRON_INLINE static void part(const T* matrix, const T* offsets, Index height, Entries<T, Column> row,
                                     bool fetches, Index count, Sum* sums) {
    using P = Pack<Sum, Size>;
    constexpr std::size_t vectors = Most / Size;
    constexpr Index entries_ahead = 32;
    std::array<Index, vectors> starts;
    std::array<P, vectors> totals;
    PERCEPTRON_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) {
      starts[v] = 2 * v < vectors ? static_cast<Index>(v) * Size : std::min(static_cast<Index>(v) * Size, count - Size);
      totals[v] = P::all(0);
    }
    fetches = fetches && row.count + entries_ahead <= row.readable;
    for (Index i = 0; i < row.count; ++i) {
      const T* column = matrix + i * height;
      if constexpr (std::integral<Column>) {
        column = matrix + row.columns[i] * height;
        if (fetches) prefetch_lines<Most * sizeof(T)>(matrix + row.columns[i + entries_ahead] * height);
      }
      PERCEPTRON_UNROLL
      for (std::size_t v = 0; v < vectors; ++v) {
        totals[v] = totals[v].plus_rounded(P::load(column + starts[v]), P::all(row.values[i]));
      }
    }
    PERCEPTRON_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) (totals[v] + P::load(offsets + starts[v])).store(sums + starts[v]);
  }
};

}  // namespace perceptron::detail::simd
