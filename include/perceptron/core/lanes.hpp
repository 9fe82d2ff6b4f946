#pragma once

// One vector register, on Eigen's packet functions. Only this file names them.

#include <array>

#include "types.hpp"

#ifdef __GNUC__
#define PERCEPTRON_UNROLL _Pragma("GCC unroll 16")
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

template <Real Scalar>
struct Lanes {
  using Packet = typename Eigen::internal::packet_traits<Scalar>::type;
  static constexpr Index size = sizeof(Packet) / sizeof(Scalar);
  Packet packet;

  static Lanes all(Scalar value) { return {Eigen::internal::pset1<Packet>(value)}; }
  static Lanes load(const Scalar* from) { return {Eigen::internal::ploadu<Packet>(from)}; }
  void store(Scalar* to) const { Eigen::internal::pstoreu(to, packet); }

  Lanes operator+(Lanes other) const { return {Eigen::internal::padd(packet, other.packet)}; }
  Lanes operator-(Lanes other) const { return {Eigen::internal::psub(packet, other.packet)}; }
  Lanes operator*(Lanes other) const { return {Eigen::internal::pmul(packet, other.packet)}; }
  /// Fused wherever the processor can, so every lane of every call rounds alike.
  void add_product(Lanes a, Lanes b) { packet = Eigen::internal::pmadd(a.packet, b.packet, packet); }
  Scalar sum() const { return Eigen::internal::predux(packet); }
  Scalar least() const { return Eigen::internal::predux_min(packet); }
};

/// Asks for the cache line at `address`.
inline void prefetch(const void* address) { Eigen::internal::prefetch(static_cast<const char*>(address)); }

}  // namespace perceptron::detail
