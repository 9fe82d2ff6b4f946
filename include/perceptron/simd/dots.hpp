#pragma once

// Dot products of many rows with one vector. The order of the sums depends on the vector width, so they are estimates.

#include "../core/span.hpp"
#include "pack.hpp"

namespace perceptron::detail::simd {

/// Some rows of a row-major matrix, in the order in which they are wanted.
template <Real T>
struct RowList {
  const T* values;
  Index stride;
  Index length;
  Span span;
  /// How many rows ahead to prefetch; 0 if they are all in the cache.
  Index ahead;

  PERCEPTRON_INLINE const T* operator[](Index at) const { return values + span[at] * stride; }
  PERCEPTRON_INLINE const T* later(Index at) const { return (*this)[std::min(at + ahead, span.size - 1)]; }
};

/// The last vector of a row overlaps the one before it. This is 0 in the lanes that do, and 1 in the rest.
template <class P, Real T>
PERCEPTRON_INLINE P fresh_lanes(Index length) {
  static constexpr std::array<T, 32> step{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                                          1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
  return P::load(step.data() + 16 - (-length & (P::size - 1)));
}

template <Real T>
struct Products {
  T with_other;
  T with_itself;
};

/// x . w and x . x for the row at `at`, which is at least a vector long. A later row is prefetched as this one is
/// multiplied, which keeps memory busy throughout. There are four partial sums, because with only one, each addition
/// would have to wait for the one before it.
template <class P, bool WithItself, Real T>
PERCEPTRON_INLINE Products<T> products_of(const RowList<T>& rows, Index at, const T* w) {
  const T* x = rows[at];
  const T* next = rows.later(at);
  const Index last = rows.length - P::size;
  const P tail = P::load(x + last) * fresh_lanes<P, T>(rows.length);
  std::array<P, 4> dots{tail * P::load(w + last), P::all(0), P::all(0), P::all(0)};
  std::array<P, 4> squares{tail * tail, P::all(0), P::all(0), P::all(0)};
  Index j = 0;
  for (; j + 3 * P::size < last; j += 4 * P::size) {
    PERCEPTRON_UNROLL
    for (std::size_t part = 0; part < 4; ++part) {
      const Index from = j + static_cast<Index>(part) * P::size;
      if (part * sizeof(P) % 64 == 0) prefetch(next + from);
      const P values = P::load(x + from);
      dots[part].add_product(values, P::load(w + from));
      if (WithItself) squares[part].add_product(values, values);
    }
  }
  for (; j < last; j += P::size) {
    prefetch(next + j);
    const P values = P::load(x + j);
    dots[1].add_product(values, P::load(w + j));
    if (WithItself) squares[1].add_product(values, values);
  }
  prefetch(next + last);
  return {((dots[0] + dots[1]) + (dots[2] + dots[3])).sum(),
          WithItself ? ((squares[0] + squares[1]) + (squares[2] + squares[3])).sum() : 0};
}

/// The Products of the first `count` rows. Rows have at least four values.
template <bool WithItself = true>
struct RowProducts {
  template <int Bytes, Real T>
  PERCEPTRON_INLINE static void run(const RowList<T>* list, Index count, const T* w, Products<T>* out) {
    using P = Full<T, Bytes>;
    const RowList<T> rows = *list;
    if constexpr (P::size > 4) {
      if (rows.length < P::size) return run<Bytes / 2>(list, count, w, out);
    }
    for (Index at = 0; at < count; ++at) out[at] = products_of<P, WithItself>(rows, at, w);
  }
};

template <Real T>
struct Found {
  Index position;
  T product;
};

/// The first row for which sign * (x . w + offset) is below `floor`, with its x . w. `signs` has one for each row of
/// the matrix. Rows have at least four values. `Listed` says that the span is a list, and not consecutive rows.
///
/// With `in_groups`, several rows are multiplied at once and tested by a single branch, so the processor has
/// few branches to predict. The price is that the rest of the group, after the row found, is multiplied again
/// in the next call.
template <bool Listed>
struct FirstRowBelow {
  static constexpr std::size_t height = Listed ? 4 : 6;

  template <int Bytes, Real T, Real Score>
  PERCEPTRON_INLINE static Found<T> run(const RowList<T>* list, const int* signs, const T* w, Score offset, Score floor,
                                        bool in_groups) {
    using P = Full<T, Bytes>;
    const RowList<T>& rows = *list;
    if constexpr (P::size > 4) {
      // Adding up the widest vectors takes longer than a short row saves on its products.
      if (rows.length < (Bytes == 64 ? 3 : 1) * P::size) {
        return run<Bytes / 2>(list, signs, w, offset, floor, in_groups);
      }
    }
    const auto row_at = [order = rows.span.list, first = rows.span.first](Index at) -> Index {
      return Listed ? order[first + at] : first + at;
    };
    const Index last = rows.length - P::size;
    const P tail = P::load(w + last) * fresh_lanes<P, T>(rows.length);
    Index at = 0;
    for (; in_groups && at + Index{height} <= rows.span.size; at += Index{height}) {
      const bool fetches = rows.ahead > 0 && at + rows.ahead + Index{height} <= rows.span.size;
      std::array<const T*, height> x;
      std::array<P, height> sums;
      PERCEPTRON_UNROLL
      for (std::size_t r = 0; r < height; ++r) {
        x[r] = rows.values + row_at(at + static_cast<Index>(r)) * rows.stride;
        sums[r] = P::load(x[r] + last) * tail;
        if (Listed && fetches) {
          const Index later = row_at(at + rows.ahead + static_cast<Index>(r));
          prefetch_values(rows.values + later * rows.stride, rows.length);
          prefetch(signs + later);
        }
      }
      // Consecutive rows are fetched as one run, a little with each vector.
      const T* next = x[0] + (fetches && !Listed ? rows.ahead * rows.stride : 0);
      if (!Listed) prefetch_lines<height * sizeof(P)>(next + last * Index{height});
      for (Index j = 0; j < last; j += P::size) {
        if (!Listed) prefetch_lines<height * sizeof(P)>(next + j * Index{height});
        const P weights = P::load(w + j);
        PERCEPTRON_UNROLL
        for (std::size_t r = 0; r < height; ++r) sums[r].add_product(P::load(x[r] + j), weights);
      }
      std::array<T, height> products;
      unsigned below = 0;
      PERCEPTRON_UNROLL
      for (std::size_t r = 0; r < height; ++r) {
        const Score y = signs[row_at(at + static_cast<Index>(r))];
        products[r] = sums[r].sum();
        below |= static_cast<unsigned>(std::signbit(y * products[r] + (y * offset - floor))) << r;
      }
      if (below != 0) {
        return {at + std::countr_zero(below), products[static_cast<std::size_t>(std::countr_zero(below))]};
      }
    }
    // A row on its own has had no earlier row to prefetch it.
    if (rows.span.size == 1 && rows.ahead > 0) prefetch_values(rows[0], rows.length);
    for (; at < rows.span.size; ++at) {
      const T product = products_of<P, false>(rows, at, w).with_other;
      if (signs[row_at(at)] * (product + offset) < floor) return {at, product};
    }
    return {at, 0};
  }
};

}  // namespace perceptron::detail::simd
