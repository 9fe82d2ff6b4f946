#pragma once

#include <utility>

#include "types.hpp"

namespace perceptron::detail {

/// SplitMix64 (Steele, Lea and Flood, 2014). std::shuffle and the standard distributions differ between standard
/// libraries, and a seed has to mean the same order everywhere.
class Random {
 public:
  /// Each `stream` of a seed is its own sequence, so a saved model needs only a counter to resume.
  explicit Random(std::uint64_t seed, Count stream = 0) : state_(mix(mix(seed) + static_cast<std::uint64_t>(stream))) {}

  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
  }

  std::uint64_t next() { return mix(state_ += 0x9E3779B97F4A7C15U); }

  /// Uniform in [0, bound) for bound < 2^32: the top word of next() * bound.
  Index below(Index bound) {
    const std::uint64_t bits = next();
    const auto range = static_cast<std::uint64_t>(bound);
    return static_cast<Index>(((bits >> 32U) * range + (((bits & 0xFFFFFFFFU) * range) >> 32U)) >> 32U);
  }

  template <class T>
  void shuffle(List<T>& items) {
    for (Index i = 1; i < items.ssize(); ++i) std::swap(items[i], items[below(i + 1)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace perceptron::detail
