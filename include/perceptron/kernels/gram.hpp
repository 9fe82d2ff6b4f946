#pragma once

#include "../data/adapt.hpp"
#include "../data/survey.hpp"
#include "panel.hpp"

namespace perceptron {
namespace detail {

/// Writes the kernel values of the rows in `span` with the panel's row p to columns[p], each at its row's number.
template <Rows Source, class AnyPanel>
void fill_columns(const Source& rows, Span span, const AnyPanel& panel, const List<typename Source::Scalar*>& columns,
                  int threads) {
  using Scalar = typename Source::Scalar;
  constexpr Index block = 240;
  const bool worth_threads = span.size * std::min<Index>(rows.dimension(), 256) > (1 << 16);
  parallel_for(blocks_of(span.size, block), worth_threads ? threads : 1, [&](Index b) {
    const Span part = span.part(b * block, block);
    panel.for_each(Source(rows), part, [&](Index at, const PanelValues<Scalar>& values) {
      const Index row = part[at];
      for (Index place = 0; place < panel.size(); ++place) columns[place][row] = values.coeff(place);
      // The processor cannot prefetch so many columns at once, so they take turns to prefetch their next cache lines.
      constexpr Index line = 64 / sizeof(Scalar);
      for (Index place = at % line; place < panel.size() && row + 2 * line < rows.size(); place += line) {
        simd::prefetch(columns[place] + row + 2 * line);
      }
    });
  });
}

/// The largest magnitude among kernel values, which must be finite.
template <class Values>
auto checked_peak(const Values& values) {
  if (!is_finite(values.cwiseAbs().sum())) fail_kernel_value();
  return values.cwiseAbs().maxCoeff();
}

/// The columns of the Gram matrix. A small matrix that fits the budget is computed at once. Of a larger one, only the
/// columns of rows that are updated are ever needed: each is computed then, and kept while the budget lasts.
template <Rows Source, Kernel K>
class Gram {
 public:
  using Scalar = typename Source::Scalar;
  using RowPanel = Panel<Scalar, Source::sparse, K>;
  struct Column {
    Scalar* values = nullptr;  ///< one for each row; null if the column is not held
    Scalar peak = 0;
  };

  Gram(const Source& rows, Span active, const K& kernel, const Options& options)
      : rows_(rows), active_(active), kernel_(kernel), threads_(options.threads) {
    columns_.resize(rows.size());
    spare_.resize(panel_width);
    const std::size_t affordable = options.gram_budget / (sizeof(Scalar) * static_cast<std::size_t>(rows.size()));
    room_ = static_cast<Index>(std::min(affordable, static_cast<std::size_t>(active.size)));
    if (room_ < active.size) {
      // Part of the budget goes to the spare columns, which are used once and not kept.
      room_ -= panel_width;
    } else if (active.size <= 1024) {
      fetch(active, [](Index /*row*/, const Column& /*column*/) {});
    }
  }

  const Source& rows() const { return rows_; }
  const K& kernel() const { return kernel_; }
  RowPanel panel() const { return {kernel_, rows_.dimension()}; }
  const Column& column(Index row) const { return columns_[row]; }

  /// Calls use(row, column) for the panel's rows, which are `which`.
  template <class Use>
  void compute(const RowPanel& panel, Span which, const Use& use) {
    List<Column*> targets;
    List<Scalar*> outputs;
    for (Index at = 0; at < which.size; ++at) {
      Column& target = room_-- > 0 ? columns_[which[at]] : spare_[at];
      if (target.values == nullptr) target.values = new_column();
      targets.push_back(&target);
      outputs.push_back(target.values);
    }
    fill_columns(rows_, active_, panel, outputs, threads_);
    for (Index at = 0; at < which.size; ++at) {
      targets[at]->peak = checked_peak(DenseRow<Scalar>(targets[at]->values, rows_.size()));
      use(which[at], *targets[at]);
    }
  }

  /// Calls use(row, column) for any rows, computing the columns that are not held.
  template <class Use>
  void fetch(Span which, const Use& use) {
    RowPanel missing = panel();
    List<int> rows;
    for (Index at = 0; at < which.size; ++at) {
      const Index row = which[at];
      if (columns_[row].values != nullptr) {
        use(row, columns_[row]);
      } else {
        missing.push_back(rows_[row]);
        rows.push_back(static_cast<int>(row));
      }
      if (rows.ssize() == panel_width || (at + 1 == which.size && !rows.empty())) {
        compute(missing, Span::of(rows), use);
        missing.clear();
        rows.clear();
      }
    }
  }

 private:
  /// Columns are cut from slabs, which can have huge pages. A slab is touched only as its columns are filled.
  Scalar* new_column() {
    // The stride is an odd multiple of 16 values, so that columns do not compete for the same cache sets.
    const Index stride = (blocks_of(rows_.size(), 16) | 1) * 16;
    if (left_in_slab_ == 0) {
      const Index most = std::min(std::max<Index>(room_, 0) + panel_width, active_.size);
      left_in_slab_ = std::clamp<Index>((Index{1} << 24U) / stride, 1, most);
      next_in_slab_ = slabs_.emplace_back(left_in_slab_ * stride).data();
    }
    --left_in_slab_;
    Scalar* column = std::exchange(next_in_slab_, next_in_slab_ + stride);
    if (active_.size < rows_.size()) std::fill_n(column, rows_.size(), Scalar{0});
    return column;
  }

  Source rows_;
  Span active_;
  const K& kernel_;
  int threads_;
  List<Column> columns_;
  List<Column> spare_;
  List<simd::Buffer<Scalar>> slabs_;
  Scalar* next_in_slab_ = nullptr;
  Index left_in_slab_ = 0;
  Index room_;  ///< how many more columns may be held
};

template <Kernel K>
const K& checked_kernel(const K& kernel) {
  if constexpr (BuiltInKernel<K>) kernel.check();
  return kernel;
}

}  // namespace detail

/// The n x n matrix of kernel values between the rows: the very values that a dual model trains on.
template <TrainingSet Data, Kernel K = kernel::Linear>
auto gram_matrix(const Data& data, const K& kernel = {}) {
  using Scalar = typename FeaturesOf<Data>::Scalar;
  detail::checked_kernel(kernel);
  const auto n = static_cast<Index>(data.size());
  if (n > 0 && n > limits::weights / n) {
    detail::fail("a Gram matrix of ", n, " rows is past the limit of ", limits::weights, " values");
  }
  Matrix<Scalar> gram(n, n);
  detail::with_rows<Scalar, Eigen::Dynamic>(data, [&]<detail::Rows Source>(const Source& rows) {
    const detail::Span all = detail::Span::consecutive(0, n);
    detail::survey(rows, all);
    detail::Panel<Scalar, Source::sparse, K> panel(kernel, rows.dimension());
    // Each block on or below the diagonal is computed once and written twice.
    for (Index first = 0; first < n; first += detail::panel_width) {
      const Index width = std::min(detail::panel_width, n - first);
      panel.clear();
      for (Index i = first; i < first + width; ++i) panel.push_back(rows[i]);
      panel.for_each(rows, all.from(first), [&](Index at, const detail::PanelValues<Scalar>& values) {
        detail::checked_peak(values.head(width));
        gram.col(first + at).segment(first, width) = values.head(width).matrix();
      });
      const Index below = n - first - width;
      gram.block(first + width, first, below, width) = gram.block(first, first + width, width, below).transpose();
    }
  });
  return gram;
}

}  // namespace perceptron
