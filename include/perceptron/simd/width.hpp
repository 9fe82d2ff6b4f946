#pragma once

// The choice of vector width. Users compile without -march, so on x86-64 each bulk routine is compiled for three
// widths, and the widest that the processor has is picked when the program starts.

#include "../core/types.hpp"

// Defining PERCEPTRON_NO_VECTOR_TYPES gives the path that other compilers take.
#if defined(__GNUC__) && !defined(PERCEPTRON_NO_VECTOR_TYPES)
#define PERCEPTRON_VECTOR_TYPES
// On Windows, g++ does not align its stack for wider vectors (GCC bug 54412).
#if defined(__x86_64__) && !defined(_WIN32)
#define PERCEPTRON_THREE_WIDTHS
#endif
#endif

// Code that is not inlined into the function for its width would be compiled for the narrowest. Unrolled loops over
// small arrays keep those in registers.
#ifdef __GNUC__
#define PERCEPTRON_INLINE [[gnu::always_inline]] inline
#define PERCEPTRON_UNROLL _Pragma("GCC unroll 32")
#else
#define PERCEPTRON_INLINE inline
#define PERCEPTRON_UNROLL
#endif

namespace perceptron::detail::simd {

#ifdef PERCEPTRON_THREE_WIDTHS

#define PERCEPTRON_FOR_32 gnu::target("avx2,fma")
#define PERCEPTRON_FOR_64 gnu::target("avx2,fma,avx512f,avx512bw,avx512dq,avx512vl")

/// The width of the processor's widest vectors, in bytes.
inline int widest() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 16;
  const bool has_avx512 =
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return has_avx512 ? 64 : 32;
}

/// The width in use. Tests and benchmarks lower it, between runs.
inline int width = widest();

template <class Routine, class... Arguments>
[[PERCEPTRON_FOR_64, gnu::flatten]] auto call_64(Arguments... arguments) {
  return Routine::template run<64>(arguments...);
}
template <class Routine, class... Arguments>
[[PERCEPTRON_FOR_32, gnu::flatten]] auto call_32(Arguments... arguments) {
  return Routine::template run<32>(arguments...);
}
template <class Routine, class... Arguments>
[[gnu::noinline]] auto call_16(Arguments... arguments) {
  return Routine::template run<16>(arguments...);
}

/// Routine::run<Bytes>(arguments...), for the width in use.
template <class Routine, class... Arguments>
PERCEPTRON_INLINE auto call(Arguments... arguments) {
  if (width == 64) return call_64<Routine>(arguments...);
  return width == 32 ? call_32<Routine>(arguments...) : call_16<Routine>(arguments...);
}

#else

inline int widest() { return 16; }
inline int width = 16;

template <class Routine, class... Arguments>
auto call(Arguments... arguments) {
  return Routine::template run<16>(arguments...);
}

#endif

/// Whether the code for this width has fused multiply-add.
template <int Bytes>
inline constexpr bool fuses =
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__FP_FAST_FMA)
    true;
#else
    Bytes > 16;
#endif

/// Starts loading the cache line at `address`. With `soon` false it goes to the L2 cache, and leaves L1 alone.
PERCEPTRON_INLINE void prefetch([[maybe_unused]] const void* address, [[maybe_unused]] bool soon = true) {
#ifdef __GNUC__
  if (soon) __builtin_prefetch(address);
  if (!soon) __builtin_prefetch(address, 0, 2);
#endif
}

template <std::size_t Bytes, class T>
PERCEPTRON_INLINE void prefetch_lines(const T* values, bool soon = true) {
  PERCEPTRON_UNROLL
  for (std::size_t j = 0; j < Bytes / sizeof(T); j += 64 / sizeof(T)) prefetch(values + j, soon);
}

/// Prefetches `count` values. The empty asm statement stops GCC from deleting a loop that only prefetches.
template <class T>
PERCEPTRON_INLINE void prefetch_values(const T* values, Index count) {
  for (Index j = 0; j < count; j += 64 / Index{sizeof(T)}) {
    prefetch(values + j);
#ifdef __GNUC__
    __asm__ volatile("");
#endif
  }
  prefetch(values + count - 1);
}

}  // namespace perceptron::detail::simd
