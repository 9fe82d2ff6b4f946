#pragma once

// Numbers from 0 to 1 in 16 bits. These loops have a fixed length, so compilers make vectors of them at each width.

#include "panel.hpp"

namespace perceptron::detail::simd {

/// The 16-bit number that stands for 1. It is a power of two, so multiplying by it rounds nothing.
inline constexpr float fixed_one = 32768;

/// Rounds `panel_width` values.
struct ToFixed {
  template <int Bytes>
  PERCEPTRON_INLINE static void run(const float* __restrict values, std::uint16_t* __restrict fixed) {
    for (Index j = 0; j < panel_width; ++j) {
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): the values are not negative.
      fixed[j] = static_cast<std::uint16_t>(static_cast<std::int32_t>(values[j] * fixed_one + 0.5F));
    }
  }
};

/// sums += step * x, with each product rounded. The count is a multiple of `panel_width`.
struct AddFixed {
  template <int Bytes>
  PERCEPTRON_INLINE static void run(float* __restrict sums, float step, const std::uint16_t* __restrict x,
                                    Index count) {
    const float unit_step = step / fixed_one;
    for (Index first = 0; first < count; first += panel_width) {
      for (Index j = 0; j < panel_width; ++j) sums[first + j] += unit_step * static_cast<float>(x[first + j]) + 0.0F;
    }
  }
};

}  // namespace perceptron::detail::simd
