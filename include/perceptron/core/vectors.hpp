#pragma once

// The loops over dense rows. They take whole vectors, then a half, a quarter and so on, so a score loads the
// weights in the very pieces in which an update stored them, and does not wait for them to reach the cache. On short
// rows that, and having no alignment to look for, makes them faster than Eigen's expressions.

#include <bit>

#include "lanes.hpp"

namespace perceptron::detail {

template <Real Scalar, std::size_t Height>
using Pointers = std::array<const Scalar*, Height>;

/// For each row, the sum of its lanes and of its products from j on, which are too few to fill a vector.
template <class Pack, Real Scalar, std::size_t Height>
EIGEN_ALWAYS_INLINE std::array<Scalar, Height> finish_dots(const std::array<Pack, Height>& sums,
                                                           const Pointers<Scalar, Height>& x, const Scalar* w, Index j,
                                                           Index count) {
  if constexpr (Pack::has_half) {
    using Half = typename Pack::Half;
    std::array<Half, Height> folded;
    unrolled<Height>([&](std::size_t r) PERCEPTRON_INLINE_LAMBDA { folded[r] = sums[r].folded(); });
    if ((count & Half::size) != 0) {
      unrolled<Height>([&](std::size_t r) PERCEPTRON_INLINE_LAMBDA {
        folded[r].add_product(Half::load(x[r] + j), Half::load(w + j));
      });
      j += Half::size;
    }
    return finish_dots(folded, x, w, j, count);
  } else {
    std::array<Scalar, Height> totals;
    unrolled<Height>([&](std::size_t r) PERCEPTRON_INLINE_LAMBDA { totals[r] = sums[r].sum(); });
    for (; j < count; ++j) {
      unrolled<Height>([&](std::size_t r) PERCEPTRON_INLINE_LAMBDA { totals[r] += x[r][j] * w[j]; });
      keep_loop();
    }
    return totals;
  }
}

/// x . w for a few rows, summed in no fixed order: estimates, within one Tolerance. As it goes, it starts loading
/// Fetched rows that lie together at `next`.
template <Real Scalar, std::size_t Height, std::size_t Fetched = 0>
EIGEN_ALWAYS_INLINE std::array<Scalar, Height> dots(const Pointers<Scalar, Height>& x, const Scalar* w, Index count,
                                                    const Scalar* next = nullptr) {
  using Pack = Lanes<Scalar>;
  constexpr Index size = Pack::size;
  const auto add = [&](Pack& sum, std::size_t r, Index j)
                       PERCEPTRON_INLINE_LAMBDA { sum.add_product(Pack::load(x[r] + j), Pack::load(w + j)); };
  const auto fetch = [&](Index j, auto vectors) PERCEPTRON_INLINE_LAMBDA {
    unrolled<(Fetched * decltype(vectors)::value * sizeof(Pack) + 63) / 64>(
        [&](std::size_t line)
            PERCEPTRON_INLINE_LAMBDA { prefetch(next + j * Index{Fetched} + line * 64 / sizeof(Scalar)); });
  };
  std::array<Pack, Height> sums;
  unrolled<Height>([&](std::size_t r) PERCEPTRON_INLINE_LAMBDA { sums[r] = Pack::all(0); });
  Index j = 0;
  if (Height == 1 && size > 1 && count >= 4 * size) {  // a lone sum would wait on itself
    std::array<Pack, 4> parts{sums[0], sums[0], sums[0], sums[0]};
    for (; j + 4 * size <= count; j += 4 * size) {
      unrolled<4>([&](std::size_t p) PERCEPTRON_INLINE_LAMBDA { add(parts[p], 0, j + static_cast<Index>(p) * size); });
      fetch(j, std::integral_constant<std::size_t, 4>{});
    }
    sums[0] = (parts[0] + parts[1]) + (parts[2] + parts[3]);
  }
  for (; j + size <= count; j += size) {
    unrolled<Height>([&](std::size_t r) PERCEPTRON_INLINE_LAMBDA { add(sums[r], r, j); });
    fetch(j, std::integral_constant<std::size_t, 1>{});
  }
  return finish_dots(sums, x, w, j, count);
}

/// The first position from `at` at which value(position, load) has its sign bit set, or else `count`. `load` reads
/// a number or a vector of them from an address.
template <Real Scalar, class Value>
EIGEN_ALWAYS_INLINE Index first_negative(Index at, Index count, const Value& value) {
  using Pack = Lanes<Scalar>;
  if (count < Pack::size) {
    while (at < count && !std::signbit(value(at, [](const Scalar* from) { return *from; }))) ++at;
    return at;
  }
  // Vectors start where those of add_scaled do, except the last. Positions that have been passed are masked.
  Index first = at & -Pack::size;
  for (unsigned wanted = ~0U << (at - first); first + Pack::size <= count; first += Pack::size, wanted = ~0U) {
    if (const unsigned signs = value(first, Pack::load).signs() & wanted) return first + std::countr_zero(signs);
  }
  const Index last = count - Pack::size;
  at = std::max(at, first);
  return at + std::countr_zero((value(last, Pack::load).signs() | 1U << Pack::size) >> (at - last));
}

/// w += step * x, with each product rounded: the added zero keeps compilers from fusing it into the sum.
template <Real Scalar, class Pack = Lanes<Scalar>>
EIGEN_ALWAYS_INLINE void add_scaled(Scalar* w, Scalar step, const Scalar* x, Index count, Index j = 0) {
  for (; j + Pack::size <= count; j += Pack::size) {
    (Pack::load(w + j) + (Pack::all(step) * Pack::load(x + j) + Pack::all(0))).store(w + j);
  }
  if constexpr (Pack::has_half) {
    if (j < count) add_scaled<Scalar, typename Pack::Half>(w, step, x, count, j);
  } else {
    for (; j < count; ++j) {
      w[j] += step * x[j] + Scalar{0};
      keep_loop();
    }
  }
}

}  // namespace perceptron::detail
