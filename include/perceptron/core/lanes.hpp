#pragma once

// One vector register, on Eigen's packet functions. Only this file names them.

#include <array>
#include <cmath>

#include "types.hpp"

#ifdef __GNUC__
#define PERCEPTRON_UNROLL _Pragma("GCC unroll 32")
#define PERCEPTRON_INLINE_LAMBDA __attribute__((always_inline))
#else
#define PERCEPTRON_UNROLL
#define PERCEPTRON_INLINE_LAMBDA
#endif

namespace perceptron::detail {

#if defined(EIGEN_VECTORIZE_AVX512) || EIGEN_ARCH_ARM64
inline constexpr bool many_registers = true;  // 32, not 16
#else
inline constexpr bool many_registers = false;
#endif

/// Calls step(0) to step(Times - 1) with no loop between them, so that small arrays stay in registers.
template <std::size_t Times, class Step>
EIGEN_ALWAYS_INLINE void unrolled(const Step& step) {
  PERCEPTRON_UNROLL
  for (std::size_t i = 0; i < Times; ++i) step(i);
}

template <Real Scalar, int Halvings>
auto packet_of() {
  if constexpr (Halvings == 0) {
    return typename Eigen::internal::packet_traits<Scalar>::type{};
  } else {
    return typename Eigen::internal::unpacket_traits<decltype(packet_of<Scalar, Halvings - 1>())>::half{};
  }
}

/// The widest vector of S, or that halved `Halvings` times.
template <Real S, int Halvings = 0>
struct Lanes {
  using Scalar = S;
  using Packet = decltype(packet_of<Scalar, Halvings>());
  using Half = Lanes<Scalar, Halvings + 1>;
  static constexpr Index size = Eigen::internal::unpacket_traits<Packet>::size;
  static constexpr bool has_half = sizeof(packet_of<Scalar, Halvings + 1>()) < sizeof(Packet);
  Packet packet;

  static Lanes all(Scalar value) { return {Eigen::internal::pset1<Packet>(value)}; }
  static Lanes load(const Scalar* from) { return {Eigen::internal::ploadu<Packet>(from)}; }
  /// Loads `size` values of a wider type, or of the same.
  template <Real From>
  EIGEN_ALWAYS_INLINE static Lanes rounded(const From* from) {
    std::array<Scalar, static_cast<std::size_t>(size)> values;
    unrolled<static_cast<std::size_t>(size)>(
        [&](std::size_t i) PERCEPTRON_INLINE_LAMBDA { values[i] = static_cast<Scalar>(from[i]); });
    return load(values.data());
  }
  /// For a vector that is used several times. GCC would otherwise load it again for each use.
  Lanes held() const {
    Lanes lanes = *this;
#if defined(__GNUC__) && defined(EIGEN_VECTORIZE_SSE2)
    if constexpr (size > 1) __asm__("" : "+v"(lanes.packet));
#endif
    return lanes;
  }
  void store(Scalar* to) const { Eigen::internal::pstoreu(to, packet); }

  Lanes operator+(Lanes other) const { return {Eigen::internal::padd(packet, other.packet)}; }
  Lanes operator-(Lanes other) const { return {Eigen::internal::psub(packet, other.packet)}; }
  Lanes operator+(Scalar other) const { return *this + all(other); }
  Lanes operator-(Scalar other) const { return *this - all(other); }
  friend Lanes operator-(Scalar a, Lanes b) { return all(a) - b; }
  Lanes operator*(Lanes other) const { return {Eigen::internal::pmul(packet, other.packet)}; }
  /// Fused wherever the processor can, so every lane of every call rounds alike.
  void add_product(Lanes a, Lanes b) { packet = Eigen::internal::pmadd(a.packet, b.packet, packet); }
  Lanes abs() const { return {Eigen::internal::pabs(packet)}; }
  Lanes max(Lanes other) const { return {Eigen::internal::pmax(packet, other.packet)}; }
  /// To the nearest integers.
  Lanes whole() const { return {Eigen::internal::print(packet)}; }
  Scalar largest() const { return Eigen::internal::predux_max(packet); }
  /// The sum of the two halves.
  Half folded() const {
    std::array<Scalar, static_cast<std::size_t>(size)> values;
    store(values.data());
    return Half::load(values.data()) + Half::load(values.data() + Half::size);
  }
  /// By halves, which is faster than the horizontal additions that Eigen uses for wide vectors.
  Scalar sum() const {
    if constexpr (has_half) return folded().sum();
    return Eigen::internal::predux(packet);
  }
  /// The sign bit of each lane. Eigen has no function for the one instruction that gathers them.
  unsigned signs() const {
    [[maybe_unused]] constexpr Index doubles = std::same_as<Scalar, double> ? size : 0;
#ifdef EIGEN_VECTORIZE_AVX512DQ
    if constexpr (doubles == 8) return _mm512_movepi64_mask(_mm512_castpd_si512(packet));
#endif
#ifdef EIGEN_VECTORIZE_AVX
    if constexpr (doubles == 4) return static_cast<unsigned>(_mm256_movemask_pd(packet));
#endif
#ifdef EIGEN_VECTORIZE_SSE2
    if constexpr (doubles == 2) return static_cast<unsigned>(_mm_movemask_pd(packet));
#endif
    std::array<Scalar, static_cast<std::size_t>(size)> values;
    store(values.data());
    unsigned bits = 0;
    for (std::size_t i = 0; i < values.size(); ++i) bits |= static_cast<unsigned>(std::signbit(values[i])) << i;
    return bits;
  }
};

/// Keeps the compiler from vectorising or removing the loop that it is in. A sum in order gains nothing from vectors,
/// and on short rows it loses.
EIGEN_ALWAYS_INLINE void keep_loop() {
#ifdef __GNUC__
  __asm__ volatile("");
#endif
}

/// Asks for the cache line at `address`. It must be inlined all the way: GCC deletes calls that only prefetch.
EIGEN_ALWAYS_INLINE void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

/// The same, but into the second cache, for a line that would push out of the first what is needed sooner.
EIGEN_ALWAYS_INLINE void prefetch_far([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address, 0, 2);
#endif
}

}  // namespace perceptron::detail
