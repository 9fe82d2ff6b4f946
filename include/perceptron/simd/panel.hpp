#pragma once

// The sums and exponentials that kernel values are made of. Each lane works alone, and products are fused explicitly,
// never by the compiler's choice, so every width that has fused multiply-add gives the same bits on any processor.

#include <numbers>

#include "pack.hpp"

namespace perceptron::detail::simd {

inline constexpr Index panel_width = 64;

/// What is summed over the features of two rows: x z, (x - z)^2 or |x - z|.
enum class Measure { Product, SquaredDistance, AbsoluteDistance };

/// How many rows are multiplied with a panel at once.
inline constexpr std::size_t rows_at_once = 6;

/// A few rows and a panel. The panel is transposed: it has `panel_width` values for each feature, of which the first
/// `count` are in use.
template <Real T>
struct PanelTask {
  std::array<const T*, rows_at_once> rows;
  Index row_count;  ///< 1 or `rows_at_once`
  Index length;
  /// The next `rows_at_once` rows, which are prefetched while these are multiplied.
  const T* next;
  const T* panel;
  Index count;
  T* sums;  ///< `panel_width` for each row
};

/// The measure of each of those rows with each row of the panel.
template <Measure Summed>
struct RowsTimesPanel {
  template <int Bytes, Real T>
  PERCEPTRON_INLINE static void run(const PanelTask<T>* task) {
    using P = Full<T, Bytes>;
    constexpr std::size_t vectors = Bytes == 64 ? 4 : 2;  // Only the widest has 32 registers.
    for (Index first = 0; first < task->count; first += Index{vectors} * P::size) {
      if (task->row_count == 1) {
        strip<P, fuses<Bytes>, 1, vectors>(*task, first);
      } else if (task->count - first <= P::size) {
        strip<P, fuses<Bytes>, rows_at_once, 1>(*task, first);
      } else {
        strip<P, fuses<Bytes>, rows_at_once, vectors>(*task, first);
      }
    }
  }

  template <class P, bool Fused, std::size_t Height, std::size_t Vectors, Real T>
  PERCEPTRON_INLINE static void strip(const PanelTask<T>& task, Index first) {
    std::array<P, Height * Vectors> sums;
    PERCEPTRON_UNROLL
    for (P& sum : sums) sum = P::all(0);
    for (Index j = 0; j < task.length; ++j) {
      prefetch(task.next + j * Index{Height});
      PERCEPTRON_UNROLL
      for (std::size_t at = 0; at < Height * Vectors; ++at) {
        const P x = P::all(task.rows[at / Vectors][j]);
        const P z = P::load(task.panel + j * panel_width + first + static_cast<Index>(at % Vectors) * P::size);
        if constexpr (Summed == Measure::Product) {
          sums[at] = sums[at].template plus_product<Fused>(x, z);
        } else if constexpr (Summed == Measure::SquaredDistance) {
          // The difference is taken first: |x|^2 + |z|^2 - 2 x.z would cancel on data far from the origin.
          sums[at] = sums[at].template plus_product<Fused>(x - z, x - z);
        } else {
          sums[at] = sums[at] + (x - z).abs();
        }
      }
    }
    PERCEPTRON_UNROLL
    for (std::size_t at = 0; at < Height * Vectors; ++at) {
      sums[at].store(task.sums + static_cast<Index>(at / Vectors) * panel_width + first +
                     static_cast<Index>(at % Vectors) * P::size);
    }
  }
};

/// It is inlined, so that a kernel with a fixed measure compiles only that one.
template <Real T>
PERCEPTRON_INLINE void rows_times_panel(Measure measure, const PanelTask<T>& task) {
  if (measure == Measure::Product) return call<RowsTimesPanel<Measure::Product>>(&task);
  if (measure == Measure::SquaredDistance) return call<RowsTimesPanel<Measure::SquaredDistance>>(&task);
  call<RowsTimesPanel<Measure::AbsoluteDistance>>(&task);
}

/// Replaces each of `panel_width` values v by exp(factor * v), which must not exceed 1. Results near underflow become
/// 0, because subnormal numbers are slow.
///
/// With x = n ln 2 + r and |r| <= ln 2 / 2, exp(x) = 2^n exp(r), and exp(r) is its Taylor series. ln 2 is taken in two
/// parts, of which the first is so short that its product with n is exact.
struct Exponentials {
  template <int Bytes, Real T>
  PERCEPTRON_INLINE static void run(T* values, T factor) {
    constexpr T lowest = T{0.69F} * std::numeric_limits<T>::min_exponent + 2;
#ifdef __FAST_MATH__
    constexpr bool rounds_as_written = false;
#else
    constexpr bool rounds_as_written = true;
#endif
    if constexpr (sizeof(T) > 8 || !rounds_as_written) {
      for (Index j = 0; j < panel_width; ++j) {
        values[j] = factor * values[j] < lowest ? 0 : std::exp(factor * values[j]);
      }
    } else {
      using P = Full<T, Bytes>;
      constexpr bool fused = fuses<Bytes>;
      constexpr T offset = rounding_offset<T> + (std::numeric_limits<T>::max_exponent - 1);
      constexpr std::size_t term_count = sizeof(T) == 4 ? 8 : 14;
      constexpr auto terms = inverse_factorials<T, term_count>();
      for (Index j = 0; j < panel_width; j += P::size) {
        const P x = P::all(0).template plus_product<fused>(P::load(values + j), P::all(factor));
        const P shifted = P::all(offset).template plus_product<fused>(x, P::all(std::numbers::log2e_v<T>));
        const P n = shifted - P::all(offset);
        const P r = x.template plus_product<fused>(n, P::all(T{-0.693359375}))
                        .template plus_product<fused>(n, P::all(static_cast<T>(2.1219444005469058e-4)));
        P series = P::all(terms.back());
        PERCEPTRON_UNROLL
        for (std::size_t power = 2; power <= terms.size(); ++power) {
          series = P::all(terms[terms.size() - power]).template plus_product<fused>(series, r);
        }
        (x - P::all(lowest)).if_negative(P::all(0), series * shifted.low_bits_as_exponent()).store(values + j);
      }
    }
  }

  template <Real T, std::size_t Count>
  static constexpr std::array<T, Count> inverse_factorials() {
    std::array<T, Count> terms{1};
    double factorial = 1;
    for (std::size_t power = 1; power < Count; ++power) {
      terms[power] = static_cast<T>(1 / (factorial *= static_cast<double>(power)));
    }
    return terms;
  }
};

}  // namespace perceptron::detail::simd
