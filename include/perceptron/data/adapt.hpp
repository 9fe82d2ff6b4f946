#pragma once

// From any matrix or TrainingSet to Rows, so that the learners are compiled for few types.

#include "../core/pages.hpp"
#include "../core/parallel.hpp"
#include "../core/span.hpp"
#include "rows.hpp"
#include "training_set.hpp"

namespace perceptron::detail {

/// A user's own TrainingSet, read a row at a time. A row stays valid until eight more have been read.
/// Each thread needs its own copy.
template <Real S, int Dim, TrainingSet Data>
class FetchedRows {
 public:
  using Scalar = S;
  static constexpr bool sparse = EigenSparse<FeaturesOf<Data>>;

  explicit FetchedRows(const Data& data) : data_(&data) { recent_.fill({dimension()}); }
  Index size() const { return static_cast<Index>(data_->size()); }
  Index dimension() const { return static_cast<Index>(data_->dimension()); }

  [[gnu::noinline]] auto operator[](Index i) const {
    Store<Scalar, sparse>& slot = recent_[next_++ % recent_.size()];
    const auto& x = data_->features(i);
    if (x.size() != slot.width) fail("row ", i, " has ", x.size(), " features, but dimension() is ", slot.width);
    slot.clear();
    with_row<Scalar, Dim>(x, slot.width, [&](const auto& row) { slot.push_back(row); });
    return slot.template rows<Dim>()[0];
  }

 private:
  const Data* data_;
  mutable std::array<Store<Scalar, sparse>, 8> recent_;
  mutable std::size_t next_ = 0;
};

template <Batch Data>
Index size_of(const Data& data) {
  if constexpr (TrainingSet<Data>) {
    return static_cast<Index>(data.size());
  } else {
    return data.rows();
  }
}

template <Batch Data>
Index dimension_of(const Data& data) {
  if constexpr (TrainingSet<Data>) {
    return static_cast<Index>(data.dimension());
  } else {
    return data.cols();
  }
}

template <Batch Data>
inline constexpr bool has_sparse_rows = EigenSparse<Data>;
template <Batch Data>
requires TrainingSet<Data>
inline constexpr bool has_sparse_rows<Data> = EigenSparse<FeaturesOf<Data>>;

/// Each row lies together in memory.
template <class X>
concept RowContiguous = HasAddress<X> &&
    (X::ColsAtCompileTime == 1 || (X::IsRowMajor != 0 && X::InnerStrideAtCompileTime == 1));

/// Copies in tiles, so that a column-major source and the row-major copy both stay in cache.
template <EigenDense X>
Matrix<typename X::Scalar, Eigen::RowMajor> repack(const X& x) {
  if constexpr (!HasAddress<X>) {
    return x.matrix();
  } else {
    constexpr Index tile_height = 512;
    constexpr Index tile_width = 8;
    Matrix<typename X::Scalar, Eigen::RowMajor> packed(x.rows(), x.cols());
    prefer_huge_pages(packed.data(), packed.size());
    for (Index top = 0; top < x.rows(); top += tile_height) {
      for (Index left = 0; left < x.cols(); left += tile_width) {
        for (Index i = top; i < std::min(top + tile_height, x.rows()); ++i) {
          for (Index j = left; j < std::min(left + tile_width, x.cols()); ++j) packed(i, j) = x.coeff(i, j);
        }
      }
    }
    return packed;
  }
}

/// Calls use(rows). Row-major data is read in place; other matrices are repacked for the length of the call.
template <Real Scalar, int Dim, Batch Data, class Use>
decltype(auto) with_rows(const Data& data, Use use) {
  if constexpr (TrainingSet<Data>) {
    require_dim<FeaturesOf<Data>::SizeAtCompileTime, Dim>();
    if constexpr (MatrixBacked<Data>) {
      return with_rows<Scalar, Dim>(data.feature_matrix(), use);
    } else {
      return use(FetchedRows<Scalar, Dim, Data>(data));
    }
  } else if constexpr (!std::same_as<typename Data::Scalar, Scalar>) {
    require_scalar<typename Data::Scalar, Scalar>();
    return use(DenseRows<Scalar, Dim>{});  // keeps the compiler's output to the message above
  } else if constexpr (has_false_address<Data>) {
    return with_rows<Scalar, Dim>(evaluated(data), use);
  } else if constexpr (RowContiguous<Data>) {
    require_dim<Data::ColsAtCompileTime, Dim>();
    return use(DenseRows<Scalar, Dim>{data.data(), data.rows(), data.cols(), data.rowStride()});
  } else if constexpr (EigenDense<Data>) {
    require_dim<Data::ColsAtCompileTime, Dim>();
    if constexpr (HasAddress<Data>) {
      if (data.colStride() == 1) {
        return use(DenseRows<Scalar, Dim>{data.data(), data.rows(), data.cols(), data.rowStride()});
      }
    }
    return with_rows<Scalar, Dim>(repack(data), use);
  } else if constexpr (Compressed<Data> && Data::IsRowMajor != 0 && !EigenVector<Data>) {
    return use(SparseRows<Scalar, typename Data::StorageIndex>{
        data.valuePtr(), data.innerIndexPtr(), data.outerIndexPtr(), data.innerNonZeroPtr(), data.rows(), data.cols()});
  } else {
    return with_rows<Scalar, Dim>(Eigen::SparseMatrix<Scalar, Eigen::RowMajor, typename Data::StorageIndex>(data), use);
  }
}

template <Batch Data>
decltype(auto) matrix_or_self(const Data& data) {
  if constexpr (MatrixBacked<Data>) {
    return data.feature_matrix();
  } else {
    return (data);
  }
}

/// Calls use(rows, span, offset) on blocks of `block` rows, in parallel, leaving out rows of weight 0. `rows[span[at]]`
/// is row `offset + span[at]` of the data: a dense matrix that needs repacking gets it one block at a time.
template <Real Scalar, int Dim, Batch Data, class Use>
void for_each_block(const Data& data, Index block, int threads, const Use& use) {
  const Index size = size_of(data);
  const auto use_block = [&](const auto& rows, Index first, Index offset) {
    const Span all = Span::consecutive(first - offset, std::min(block, size - first));
    if constexpr (Weighted<Data>) {
      List<int> wanted;
      for (Index at = 0; at < all.size; ++at) {
        if (row_weight(data, first + at) != 0) wanted.push_back(static_cast<int>(all[at]));
      }
      use(rows, Span::of(wanted), offset);
    } else {
      use(rows, all, offset);
    }
  };
  const auto& source = matrix_or_self(data);
  using Source = std::remove_cvref_t<decltype(source)>;
  if constexpr (HasAddress<Source> && !RowContiguous<Source>) {
    parallel_for(blocks_of(size, block), threads, [&](Index i) {
      const Index first = i * block;
      with_rows<Scalar, Dim>(source.middleRows(first, std::min(block, size - first)),
                             [&](const auto& rows) { use_block(rows, first, first); });
    });
  } else {
    with_rows<Scalar, Dim>(data, [&]<Rows Shared>(const Shared& rows) {
      parallel_for(blocks_of(size, block), threads, [&](Index i) { use_block(Shared(rows), i * block, 0); });
    });
  }
}

}  // namespace perceptron::detail
