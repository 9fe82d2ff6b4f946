#pragma once

// One vector register: on the compiler's vector types, or on a fixed-size Eigen::Array where there are none.

#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "width.hpp"

namespace perceptron::detail::simd {

/// How many values of T a vector of this width holds.
template <class T, int Bytes>
inline constexpr int lanes_of = sizeof(T) > 8 ? 1 : Bytes / static_cast<int>(sizeof(T));

template <class T, int Size>
struct Register {
  using Type = Eigen::Array<T, Size, 1, Eigen::DontAlign>;
  static constexpr bool native = false;
};

#ifdef PERCEPTRON_VECTOR_TYPES
template <class T, int Size>
requires(Size > 1 && sizeof(T) <= 8) struct Register<T, Size> {
  using Type [[gnu::vector_size(Size * sizeof(T))]] = T;
  // NOLINTNEXTLINE(modernize-use-using): clang ignores a lower alignment on an alias.
  typedef T InMemory __attribute__((vector_size(Size * sizeof(T)), aligned(sizeof(T)), may_alias));
  static constexpr bool native = true;
};
#endif

template <class Lanes, Real T>
PERCEPTRON_INLINE void fill(Lanes& lanes, T value) {
  lanes = value - Lanes{};
}

#ifdef PERCEPTRON_THREE_WIDTHS
// GCC fills a vector a lane at a time in a function that is not marked for its width, even if that is then inlined.
template <class Lanes, Real T>
requires(sizeof(Lanes) == 32) [[PERCEPTRON_FOR_32]] void fill(Lanes& lanes, T value) { lanes = value - Lanes{}; }
template <class Lanes, Real T>
requires(sizeof(Lanes) == 64) [[PERCEPTRON_FOR_64]] void fill(Lanes& lanes, T value) { lanes = value - Lanes{}; }

// Vector types have no operator for a fused multiply-add, or for gathering the sign bits.
template <class Lanes>
requires(sizeof(Lanes) < 64) [[PERCEPTRON_FOR_32]] void fuse_into(Lanes& sum, const Lanes& a, const Lanes& b) {
  if constexpr (sizeof(a[0]) == 4) __asm__("vfmadd231ps %2, %1, %0" : "+x"(sum) : "x"(a), "x"(b));
  if constexpr (sizeof(a[0]) == 8) __asm__("vfmadd231pd %2, %1, %0" : "+x"(sum) : "x"(a), "x"(b));
}
template <class Lanes>
requires(sizeof(Lanes) == 64) [[PERCEPTRON_FOR_64]] void fuse_into(Lanes& sum, const Lanes& a, const Lanes& b) {
  if constexpr (sizeof(a[0]) == 4) __asm__("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  if constexpr (sizeof(a[0]) == 8) __asm__("vfmadd231pd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
}

inline unsigned sign_bits(const Register<double, 2>::Type& lanes) {
  return static_cast<unsigned>(__builtin_ia32_movmskpd(lanes));
}
[[PERCEPTRON_FOR_32]] inline unsigned sign_bits(const Register<double, 4>::Type& lanes) {
  return static_cast<unsigned>(__builtin_ia32_movmskpd256(lanes));
}
[[PERCEPTRON_FOR_64]] inline unsigned sign_bits(const Register<double, 8>::Type& lanes) {
  return __builtin_ia32_cvtq2mask512(reinterpret_cast<Register<long long, 8>::Type>(lanes));
}
#endif

template <Real T, int Size>
struct Pack {
  using Lanes = typename Register<T, Size>::Type;
  using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  using BitLanes = typename Register<Bits, Size>::Type;
  static constexpr bool native = Register<T, Size>::native;
  static constexpr Index size = Size;
  Lanes lanes;

  PERCEPTRON_INLINE static Pack all(T value) {
    if constexpr (native) {
      Pack pack;
      fill(pack.lanes, value);
      return pack;
    } else {
      return {Lanes::Constant(value)};
    }
  }

  /// Values of another type are converted.
  template <Real From>
  PERCEPTRON_INLINE static Pack load(const From* from) {
    if constexpr (native && Register<From, Size>::native) {
      return {__builtin_convertvector(*reinterpret_cast<const typename Register<From, Size>::InMemory*>(from), Lanes)};
    } else {
      Pack pack{};
      for (int i = 0; i < Size; ++i) pack.lanes[i] = static_cast<T>(from[i]);
      return pack;
    }
  }

  PERCEPTRON_INLINE void store(T* to) const {
    if constexpr (native) {
      *reinterpret_cast<typename Register<T, Size>::InMemory*>(to) = lanes;
    } else {
      for (int i = 0; i < Size; ++i) to[i] = lanes[i];
    }
  }

  // The compiler may fuse a product with the sum that follows it, so these are for estimates.
  PERCEPTRON_INLINE Pack operator+(const Pack& other) const { return {lanes + other.lanes}; }
  PERCEPTRON_INLINE Pack operator-(const Pack& other) const { return {lanes - other.lanes}; }
  PERCEPTRON_INLINE Pack operator*(const Pack& other) const { return {lanes * other.lanes}; }
  PERCEPTRON_INLINE void add_product(const Pack& a, const Pack& b) { lanes += a.lanes * b.lanes; }

  /// this + a * b with the product rounded, at every width. The zero gives the compiler something else to fuse it with.
  PERCEPTRON_INLINE Pack plus_rounded(const Pack& a, const Pack& b) const {
    return *this + Pack{a.lanes * b.lanes + all(0).lanes};
  }

  /// this + a * b with one rounding if Fused, and otherwise two, whatever the compiler and its flags.
  template <bool Fused>
  PERCEPTRON_INLINE Pack plus_product(const Pack& a, const Pack& b) const {
    if constexpr (!Fused || sizeof(T) > 8) {
      return *this + a * b;
#ifdef PERCEPTRON_THREE_WIDTHS
    } else if constexpr (native) {
      Pack sum = *this;
      fuse_into(sum.lanes, a.lanes, b.lanes);
      return sum;
#endif
    } else {
      Pack sum{};
      PERCEPTRON_UNROLL
      for (int i = 0; i < Size; ++i) sum.lanes[i] = std::fma(a.lanes[i], b.lanes[i], lanes[i]);
      return sum;
    }
  }

  /// In each lane, `a` where this one's sign bit is set, and otherwise `b`.
  PERCEPTRON_INLINE Pack if_negative(const Pack& a, const Pack& b) const {
    if constexpr (native) {
      const BitLanes mask = reinterpret_cast<BitLanes>(lanes) >> (8 * sizeof(T) - 1);
      return {reinterpret_cast<Lanes>((reinterpret_cast<BitLanes>(a.lanes) & mask) |
                                      (reinterpret_cast<BitLanes>(b.lanes) & ~mask))};
    } else {
      Pack chosen{};
      for (int i = 0; i < Size; ++i) chosen.lanes[i] = std::signbit(lanes[i]) ? a.lanes[i] : b.lanes[i];
      return chosen;
    }
  }

  PERCEPTRON_INLINE Pack max(const Pack& other) const { return (*this - other).if_negative(other, *this); }

  PERCEPTRON_INLINE Pack abs() const {
    if constexpr (native) {
      return {reinterpret_cast<Lanes>(reinterpret_cast<BitLanes>(lanes) & std::numeric_limits<Bits>::max())};
    } else {
      return {lanes.abs()};
    }
  }

  /// Each lane's lowest bits, moved to where the exponent stands.
  PERCEPTRON_INLINE Pack low_bits_as_exponent() const {
    constexpr int shift = std::numeric_limits<T>::digits - 1;
    using Unsigned = std::make_unsigned_t<Bits>;
    if constexpr (native) {
      return {reinterpret_cast<Lanes>(reinterpret_cast<typename Register<Unsigned, Size>::Type>(lanes) << shift)};
    } else {
      Pack power{};
      for (int i = 0; i < Size; ++i) power.lanes[i] = std::bit_cast<T>(std::bit_cast<Unsigned>(lanes[i]) << shift);
      return power;
    }
  }

  /// Bit i is the sign of lane i.
  PERCEPTRON_INLINE unsigned signs() const {
    if constexpr (requires { sign_bits(lanes); } && native) {
      return sign_bits(lanes);
    } else {
      unsigned bits = 0;
      for (int i = 0; i < Size; ++i) bits |= static_cast<unsigned>(std::signbit(lanes[i])) << i;
      return bits;
    }
  }

  /// The sum of the lanes, found by adding one half of them to the other until one is left.
  PERCEPTRON_INLINE T sum() const {
    if constexpr (Size <= 2) {
      return Size == 1 ? lanes[0] : lanes[0] + lanes[Size - 1];
    } else {
      constexpr auto half = std::make_integer_sequence<int, Size / 2>();
      return (part<0>(half) + part<Size / 2>(half)).sum();
    }
  }

  /// Lane i is the sum of the lanes of packs[i]. Each round adds neighbouring lanes, and makes one pack of two.
  template <std::size_t Count>
  PERCEPTRON_INLINE static Pack sums_of(const std::array<Pack, Count>& packs) {
    if constexpr (Count == 1) {
      return packs[0];
    } else {
      constexpr auto all_lanes = std::make_integer_sequence<int, Size>();
      std::array<Pack, Count / 2> halved;
      PERCEPTRON_UNROLL
      for (std::size_t i = 0; i < Count / 2; ++i) {
        halved[i] = every_other<0>(packs[2 * i], packs[2 * i + 1], all_lanes) +
                    every_other<1>(packs[2 * i], packs[2 * i + 1], all_lanes);
      }
      return sums_of(halved);
    }
  }

 private:
  /// The even or the odd lanes of a, and then those of b.
  template <int First, int... Lane>
  PERCEPTRON_INLINE static Pack every_other(const Pack& a, const Pack& b,
                                            std::integer_sequence<int, Lane...> /*lanes*/) {
#if defined(PERCEPTRON_VECTOR_TYPES) && (defined(__clang__) || __GNUC__ >= 12)
    return {__builtin_shufflevector(a.lanes, b.lanes, (First + 2 * Lane)...)};
#else
    return load(std::array<T, Size>{(2 * Lane < Size ? a : b).lanes[(First + 2 * Lane) % Size]...}.data());
#endif
  }

  template <int First, int... Lane>
  PERCEPTRON_INLINE Pack<T, sizeof...(Lane)> part(std::integer_sequence<int, Lane...> /*lanes*/) const {
#if defined(PERCEPTRON_VECTOR_TYPES) && (defined(__clang__) || __GNUC__ >= 12)
    return {__builtin_shufflevector(lanes, lanes, (First + Lane)...)};
#else
    return Pack<T, sizeof...(Lane)>::load(std::array<T, sizeof...(Lane)>{lanes[First + Lane]...}.data());
#endif
  }
};

/// The Pack of T that fills a width.
template <Real T, int Bytes>
using Full = Pack<T, lanes_of<T, Bytes>>;

/// Adding this leaves a small number rounded to an integer, in the lowest bits of the sum.
template <Real T>
inline constexpr T rounding_offset = T{1.5} / std::numeric_limits<T>::epsilon();

}  // namespace perceptron::detail::simd
