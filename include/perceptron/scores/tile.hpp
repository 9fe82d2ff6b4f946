#pragma once

// Dot products of a few rows with one or many planes at once. Each vector that is loaded serves several products, which
// one row at a time cannot do. A general matrix product would repack the weights after every update.

#include "../core/span.hpp"
#include "../data/rows.hpp"

namespace perceptron::detail {

/// Rows shorter than this are scored plainly for many classes: adding up the lanes would cost more than the products.
inline constexpr Index long_row = 32;

/// The rows must be at least one vector long.
template <Real Scalar, std::size_t Tall = many_registers ? 4 : 2>
class Tile {
  using Pack = Lanes<Scalar>;

 public:
  static constexpr std::size_t height = Tall;
  template <std::size_t Height>
  using Pointers = std::array<const Scalar*, Height>;

  explicit Tile(Index dimension) : dimension_(dimension) {
    // The last vector of a row overlaps the one before it. This mask zeroes the overlap.
    const Index fresh = (dimension - 1) % Pack::size + 1;
    for (Index lane = 0; lane < Pack::size; ++lane) mask_[lane] = lane < Pack::size - fresh ? 0 : 1;
  }

  /// Takes the first `height` rows of the span, repeating the last if there are fewer, and notes the next to fetch.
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

  /// Fills `products` row by row with the products of `count` normals, which lie one after another. With Squares, it
  /// also finds each row's product with itself.
  template <bool Squares>
  void multiply(const Scalar* normals, Index count, Scalar* products) {
    // The first pass fetches the next rows, or the first two half each, so that memory is busy while they multiply.
    Index k = 0;
    if (count >= 10) k += pass<5, Squares, 2>(normals, k, count, products);
    if (count >= 10) k += pass<5, false, 2>(normals, k, count, products);
    if (k == 0) k += pass<1, Squares, 1>(normals, k, count, products);
    while (k + 5 <= count) k += pass<5, false, 0>(normals, k, count, products);
    while (k + 2 <= count) k += pass<2, false, 0>(normals, k, count, products);
    if (k < count) pass<1, false, 0>(normals, k, count, products);
  }

  Scalar squares(Index row) const { return squares_[static_cast<std::size_t>(row)]; }

  /// Calls use(r, c, product) for each row and each of Width normals; with Squares, also for c = Width, the row itself.
  template <std::size_t Width, bool Squares, std::size_t Height, class Fetch, class Use>
  EIGEN_ALWAYS_INLINE void for_each_product(Pointers<Height> rows, const Scalar* normals, const Fetch& fetch,
                                            const Use& use) const {
    std::array<std::array<Pack, Width + 1>, Height> sums;
    PERCEPTRON_UNROLL
    for (std::size_t r = 0; r < Height; ++r) {
      PERCEPTRON_UNROLL
      for (std::size_t c = 0; c <= Width; ++c) sums[r][c] = Pack::all(0);
    }
    const auto step = [&, d = dimension_](Index j, auto masked) PERCEPTRON_INLINE_LAMBDA {
      std::array<Pack, Height> x;
      PERCEPTRON_UNROLL
      for (std::size_t r = 0; r < Height; ++r) {
        x[r] = Width > 1 ? Pack::load_once(rows[r] + j) : Pack::load(rows[r] + j);
        if (Squares) sums[r][Width].add_product(masked ? x[r] * Pack::load(mask_.data()) : x[r], x[r]);
        fetch(r, j);
      }
      PERCEPTRON_UNROLL
      for (std::size_t c = 0; c < Width; ++c) {
        Pack w = Pack::load_once(normals + static_cast<Index>(c) * d + j);
        if (masked) w = w * Pack::load(mask_.data());
        PERCEPTRON_UNROLL
        for (std::size_t r = 0; r < Height; ++r) sums[r][c].add_product(x[r], w);
      }
    };
    const Index last = dimension_ - Pack::size;
    for (Index j = 0; j < last; j += Pack::size) step(j, std::false_type{});
    step(last, std::true_type{});
    PERCEPTRON_UNROLL
    for (std::size_t r = 0; r < Height; ++r) {
      PERCEPTRON_UNROLL
      for (std::size_t c = 0; c < Width + (Squares ? 1 : 0); ++c) use(r, c, sums[r][c].sum());
    }
  }

 private:
  /// The products with Width normals from the k-th. Returns Width.
  template <std::size_t Width, bool Squares, int FetchingPasses>
  EIGEN_DONT_INLINE Index pass(const Scalar* normals, Index k, Index count, Scalar* products) {
    Pointers<height> halves = next_;
    for (const Scalar*& half : halves) half += k == 0 ? 0 : dimension_ / 2;
    const auto fetch = [&](std::size_t r, Index j) PERCEPTRON_INLINE_LAMBDA {
      if (FetchingPasses > 0) prefetch(halves[r] + (FetchingPasses == 2 ? j >> 1 : j));
    };
    for_each_product<Width, Squares>(
        rows_, normals + k * dimension_, fetch, [&](std::size_t r, std::size_t c, Scalar product) {
          (c == Width ? squares_[r] : products[static_cast<Index>(r) * count + k + static_cast<Index>(c)]) = product;
        });
    return Index{Width};
  }

  Index dimension_;
  Eigen::Array<Scalar, Pack::size, 1> mask_;
  Pointers<height> rows_{};
  Pointers<height> next_{};
  std::array<Scalar, height> squares_{};
};

}  // namespace perceptron::detail
