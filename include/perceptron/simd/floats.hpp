#pragma once

// Rows rounded to floats or to small integers, and their products: coarser estimates, which read fewer bytes. The
// rounded arrays are padded with zeros to a multiple of float_padding, or of byte_padding for integers.

#include <cstring>

#include "pack.hpp"

namespace perceptron::detail::simd {

inline constexpr Index float_padding = 16;
inline constexpr Index byte_padding = 64;

/// Rounds `count` values to floats, and returns the sum of their squares.
struct RoundToFloats {
  template <int Bytes, Real T>
  PERCEPTRON_INLINE static float run(const T* x, Index count, float* out) {
    using P = Pack<float, lanes_of<T, Bytes>>;
    std::array<P, 2> squares{P::all(0), P::all(0)};
    Index j = 0;
    for (; j + 2 * P::size <= count; j += 2 * P::size) {
      PERCEPTRON_UNROLL
      for (std::size_t part = 0; part < 2; ++part) {
        const P values = P::load(x + j + static_cast<Index>(part) * P::size);
        values.store(out + j + static_cast<Index>(part) * P::size);
        squares[part].add_product(values, values);
      }
    }
    float sum = (squares[0] + squares[1]).sum();
    for (; j < count; ++j) {
      out[j] = static_cast<float>(x[j]);
      sum += out[j] * out[j];
    }
    return sum;
  }
};

/// Two rows times the rows of a matrix of floats. Each vector that is loaded serves several products. The first pass
/// over the two rows also rounds them to floats and sums their squares. The first one or two passes prefetch the rows
/// that come next, so that memory is busy while they multiply.
struct TwoRowsTimesMatrix {
  template <Real T>
  struct Task {
    std::array<const T*, 2> rows;
    std::array<const T*, 2> next;
    Index length;
    Index padded;
    std::array<float*, 2> floats;  ///< where the two go once they are rounded; each has room for `padded`
    const float* matrix;
    Index height;
    float* products;  ///< `height` for each of the two
    std::array<float, 2> squares{};
  };

  template <int Bytes, Real T>
  PERCEPTRON_INLINE static void run(Task<T>* task) {
    // A vector comes from at most one cache line of a row. With two, the processor fetches ahead much less well.
    using P = Pack<float, std::min(lanes_of<float, Bytes>, std::max(lanes_of<T, 64>, 4))>;
    for (Index j = task->length & -P::size; j < task->length; ++j) {
      task->floats[0][j] = static_cast<float>(task->rows[0][j]);
      task->floats[1][j] = static_cast<float>(task->rows[1][j]);
    }
    Index k = task->height >= 10  ? pass<P, 5, true, 2>(*task, 0)
              : task->height >= 3 ? pass<P, 5, true, 1>(*task, 0)
              : task->height == 2 ? pass<P, 2, true, 1>(*task, 0)
                                  : pass<P, 1, true, 0>(*task, 0);
    if (task->height >= 10) k += pass<P, 5, false, 2>(*task, k);
    using Whole = Full<float, Bytes>;
    for (; k + 2 < task->height && task->height > 10; k += Whole::size / 2) {
      full_pass<Whole>(*task, std::min(k, task->height - Whole::size / 2));
    }
    while (k < task->height) {
      k += task->height - k >= 3 ? pass<P, 5, false, 0>(*task, k) : pass<P, 2, false, 0>(*task, k);
    }
  }

  /// For many rows of the matrix: as many products as a vector has lanes, so that they are all added up together.
  template <class P, Real T>
  PERCEPTRON_INLINE static void full_pass(const Task<T>& task, Index k) {
    constexpr auto count = static_cast<std::size_t>(P::size);
    std::array<P, count> sums;
    PERCEPTRON_UNROLL
    for (P& sum : sums) sum = P::all(0);
    for (Index j = 0; j < task.padded; j += P::size) {
      const std::array<P, 2> x{P::load(task.floats[0] + j), P::load(task.floats[1] + j)};
      PERCEPTRON_UNROLL
      for (std::size_t c = 0; c < count / 2; ++c) {
        const P w = P::load(task.matrix + (k + static_cast<Index>(c)) * task.padded + j);
        sums[c].add_product(x[0], w);
        sums[count / 2 + c].add_product(x[1], w);
      }
    }
    std::array<float, count> products;
    P::sums_of(sums).store(products.data());
    std::memcpy(task.products + k, products.data(), sizeof products / 2);
    std::memcpy(task.products + task.height + k, products.data() + count / 2, sizeof products / 2);
  }

  /// Multiplies `Height` rows of the matrix, from row k, and returns `Height`. The last row stands in for any that lie
  /// past the end. `Rounds` marks the first pass, and `FetchingPasses` is how many passes share the prefetching.
  template <class P, std::size_t Height, bool Rounds, Index FetchingPasses, Real T>
  PERCEPTRON_INLINE static Index pass(Task<T>& given, Index k) {
    const Task<T> task = given;
    std::array<Index, Height> picked;
    std::array<std::array<P, 2>, Height + 1> sums;  // The last two are the squares.
    PERCEPTRON_UNROLL
    for (auto& pair : sums) pair = {P::all(0), P::all(0)};
    PERCEPTRON_UNROLL
    for (std::size_t c = 0; c < Height; ++c) picked[c] = std::min(k + static_cast<Index>(c), task.height - 1);
    for (Index j = 0; j < task.length; j += P::size) {
      std::array<P, 2> x;
      PERCEPTRON_UNROLL
      for (std::size_t r = 0; r < 2; ++r) {
        float* kept = task.floats[r] + j;
        x[r] = Rounds && j + P::size <= task.length ? P::load(task.rows[r] + j) : P::load(kept);
        if constexpr (Rounds) {
          x[r].store(kept);
          sums[Height][r].add_product(x[r], x[r]);
        }
        if constexpr (FetchingPasses > 0) {
          prefetch_lines<P::size * sizeof(T) / FetchingPasses>(
              task.next[r] + (Rounds ? j : task.length + j) / FetchingPasses, false);
        }
      }
      PERCEPTRON_UNROLL
      for (std::size_t c = 0; c < Height; ++c) {
        const P w = P::load(task.matrix + picked[c] * task.padded + j);
        sums[c][0].add_product(x[0], w);
        sums[c][1].add_product(x[1], w);
      }
    }
    PERCEPTRON_UNROLL
    for (std::size_t c = 0; c < Height; ++c) {
      task.products[picked[c]] = sums[c][0].sum();
      task.products[task.height + picked[c]] = sums[c][1].sum();
    }
    if (Rounds) given.squares = {sums[Height][0].sum(), sums[Height][1].sum()};
    return Height;
  }
};

struct Quantised {
  float scale;
  float squared_error;  ///< in units of the scale
};

/// Rounds floats, not all of them 0, to a scale times integers from -127 to 127. `x` is overwritten.
struct QuantiseToBytes {
  template <int Bytes, class Byte>
  PERCEPTRON_INLINE static Quantised run(float* __restrict x, Index count, Byte* __restrict out) {
    using P = Full<float, Bytes>;
    // There are four of each, so that a step does not have to wait for the one before it.
    std::array<P, 4> tops{P::all(0), P::all(0), P::all(0), P::all(0)};
    std::array<P, 4> errors = tops;
    for (Index j = 0; j < count; j += 4 * P::size) {
      PERCEPTRON_UNROLL
      for (std::size_t part = 0; part < 4; ++part) {
        const P values = P::load(x + j + static_cast<Index>(part) * P::size);
        tops[part] = tops[part].max(values * values);
      }
    }
    const P top = tops[0].max(tops[1]).max(tops[2].max(tops[3]));
    float largest = 0;
    for (int i = 0; i < P::size; ++i) largest = std::max<float>(largest, top.lanes[i]);
    const float scale = std::sqrt(largest) / 127;
    for (Index j = 0; j < count; j += 4 * P::size) {
      PERCEPTRON_UNROLL
      for (std::size_t part = 0; part < 4; ++part) {
        float* values = x + j + static_cast<Index>(part) * P::size;
        const P exact = P::load(values) * P::all(1 / scale);
        const P whole = (exact + P::all(rounding_offset<float>)) - P::all(rounding_offset<float>);
        errors[part].add_product(exact - whole, exact - whole);
        whole.store(values);
      }
    }
    // Compilers vectorise the loops over integers by themselves, once they can see that there is no remainder.
    for (Index j = 0; j < (count & -byte_padding); ++j) out[j] = static_cast<Byte>(static_cast<int>(x[j]));
    return {scale, ((errors[0] + errors[1]) + (errors[2] + errors[3])).sum()};
  }
};

/// out = x * factor, cut to 16-bit integers.
struct ScaleToShorts {
  template <int Bytes, Real T>
  PERCEPTRON_INLINE static void run(const T* __restrict x, Index count, T factor, std::int16_t* __restrict out) {
    const Index whole = count & -byte_padding;
    for (Index j = 0; j < whole; ++j) out[j] = static_cast<std::int16_t>(static_cast<int>(x[j] * factor));
    for (Index j = whole; j < count; ++j) out[j] = static_cast<std::int16_t>(static_cast<int>(x[j] * factor));
  }
};

struct BytesTimesShorts {
  template <int Bytes, class Byte>
  PERCEPTRON_INLINE static int run(const Byte* bytes, const std::int16_t* shorts, Index count) {
    int sum = 0;
    for (Index j = 0; j < (count & -byte_padding); ++j) sum += bytes[j] * shorts[j];
    return sum;
  }
};

}  // namespace perceptron::detail::simd
