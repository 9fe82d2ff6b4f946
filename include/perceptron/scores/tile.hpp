#pragma once

// Dot products of a few rows with many planes at once. Each vector that is loaded serves several products, which one
// row at a time cannot do. A general matrix product would repack the weights after every update.

#include "../core/span.hpp"
#include "../data/rows.hpp"

namespace perceptron::detail {

/// Rows shorter than this are scored plainly: adding up the lanes would cost more than the products.
inline constexpr Index long_row = 32;

template <Real Scalar>
class Tile {
  using Pack = Lanes<Scalar>;

 public:
  static constexpr std::size_t height = many_registers ? 4 : 2;

  explicit Tile(Index dimension) : dimension_(dimension) {
    // The last vector of a row overlaps the one before it. This mask zeroes the overlap.
    const Index fresh = (dimension - 1) % Pack::size + 1;
    for (Index lane = 0; lane < Pack::size; ++lane) mask_[lane] = lane < Pack::size - fresh ? 0 : 1;
  }

  /// Takes the first `height` rows of the span, repeating the last if there are fewer, and notes the next for
  /// prefetching.
  template <Rows Source>
  void take(const Source& rows, Span span) {
    for (std::size_t r = 0; r < height; ++r) {
      const auto at = static_cast<Index>(r);
      rows_[r] = at < span.size ? rows[span[at]].data() : rows_[r - 1];
      next_[r] = rows_[r];
      if constexpr (requires { rows.stride; }) {
        if (at + Index{height} < span.size) next_[r] = rows[span[at + Index{height}]].data();
      }
    }
  }

  /// Fills `products` row by row with the products of `count` normals, which lie one after another, and with Squares
  /// the row's product with itself after those.
  template <bool Squares>
  void multiply(const Scalar* normals, Index count, Scalar* products) const {
    const Index stride = count + (Squares ? 1 : 0);
    Index k = 0;
    for (; k + 5 <= count; k += 5) multiply_few<5, false>(normals + k * dimension_, k == 0, products + k, stride);
    for (; k + 2 <= count; k += 2) multiply_few<2, false>(normals + k * dimension_, k == 0, products + k, stride);
    if (Squares || k < count) {
      k = count - 1;
      multiply_few<Squares ? 2 : 1, Squares>(normals + k * dimension_, k == 0, products + k, stride);
    }
  }

 private:
  template <std::size_t Width, bool Squares>
  void multiply_few(const Scalar* normals, bool fetch_next, Scalar* products, Index stride) const {
    std::array<Pack, height * Width> sums;
    PERCEPTRON_UNROLL
    for (std::size_t r = 0; r < height; ++r) {
      PERCEPTRON_UNROLL
      for (std::size_t c = 0; c < Width; ++c) sums[r * Width + c] = Pack::all(0);
    }
    const auto step = [&](Index j, auto masked) PERCEPTRON_INLINE_LAMBDA {
      std::array<Pack, height> x;
      PERCEPTRON_UNROLL
      for (std::size_t r = 0; r < height; ++r) {
        x[r] = Pack::load(rows_[r] + j);
        if (masked) x[r] = x[r] * Pack::load(mask_.data());
        if (fetch_next) prefetch(next_[r] + j);
      }
      PERCEPTRON_UNROLL
      for (std::size_t c = 0; c < Width; ++c) {
        const bool square = Squares && c + 1 == Width;
        const Pack w = Pack::load(normals + (square ? 0 : static_cast<Index>(c) * dimension_) + j);
        PERCEPTRON_UNROLL
        for (std::size_t r = 0; r < height; ++r) sums[r * Width + c].add_product(x[r], square ? x[r] : w);
      }
    };
    for (Index j = 0; j + Pack::size < dimension_; j += Pack::size) step(j, std::false_type{});
    step(dimension_ - Pack::size, std::true_type{});
    PERCEPTRON_UNROLL
    for (std::size_t r = 0; r < height; ++r) {
      PERCEPTRON_UNROLL
      for (std::size_t c = 0; c < Width; ++c) {
        products[static_cast<Index>(r) * stride + static_cast<Index>(c)] = sums[r * Width + c].sum();
      }
    }
  }

  Index dimension_;
  Eigen::Array<Scalar, Pack::size, 1> mask_;
  std::array<const Scalar*, height> rows_{};
  std::array<const Scalar*, height> next_{};
};

}  // namespace perceptron::detail
