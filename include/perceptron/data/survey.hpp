#pragma once

#include <optional>

#include "../core/span.hpp"
#include "row_arithmetic.hpp"
#include "rows.hpp"

namespace perceptron::detail {

/// Checks one row and returns a bound on its length, which is the largest Scalar if the length overflows.
template <Real Scalar, class Row>
Scalar checked_length(const Row& x, Index row) {
  if constexpr (!EigenDense<Row>) {
    bool ascending = x.count == 0 || (x.columns[0] >= 0 && x.columns[x.count - 1] < x.dimension);
    for (Index at = 1; at < x.count; ++at) ascending &= x.columns[at - 1] < x.columns[at];
    if (!ascending) fail("the columns of sparse row ", std::max<Index>(row, 0), " must ascend and lie in the matrix");
  }
  const Scalar length = finite_length(x);
  if (length == std::numeric_limits<Scalar>::max()) require_finite(x, row);
  return length;
}

/// Checks short consecutive rows as if they were one long row, which saves starting a loop for each. Returns a bound on
/// their lengths, or nothing if they must be checked one by one. With a fixed Dim of at most 4 the loop is unrolled
/// anyway, so there is nothing to save.
template <Real Scalar, int Dim>
std::optional<Scalar> length_together(const DenseRows<Scalar, Dim>& rows, Span span) requires(Dim<0 || Dim> 4) {
  if (rows.stride != rows.width) return std::nullopt;
  return length_bound(DenseRow<Scalar>(rows[span.first].data(), span.size * rows.width));
}

/// The same for sparse rows. Every column must lie in the matrix, and exceed the one before it unless it starts a row.
template <Real Scalar, std::integral Column>
std::optional<Scalar> length_together(const SparseRows<Scalar, Column>& rows, Span span) {
  const Column* starts = rows.starts + span.first;
  const Index count = starts[span.size] - *starts;
  if (rows.counts != nullptr || count == 0 || count > (1 << 20)) return std::nullopt;
  const Column* columns = rows.columns + *starts;
  const auto last = static_cast<Column>(std::min<Index>(rows.width - 1, std::numeric_limits<Column>::max()));
  int faults = columns[0] < 0 || columns[0] > last;
  for (Index at = 1; at < count; ++at) {
    faults += int{columns[at] <= columns[at - 1]} + int{columns[at] < 0} + int{columns[at] > last};
  }
  for (Index row = 1; row < span.size; ++row) {
    const Index at = starts[row] - *starts;
    if (at > 0 && starts[row] < starts[row + 1]) faults -= int{columns[at] <= columns[at - 1]};
  }
  if (faults != 0) return std::nullopt;
  return length_bound(DenseRow<Scalar>(rows.values + *starts, count));
}

/// The one pass that checks the rows before training. check(i, row) does what checked_length does, and anything else
/// that is best done while the row is in cache. Returns the greatest length.
template <Rows Source, class Check>
typename Source::Scalar survey(const Source& rows, Span span, Check check) {
  typename Source::Scalar longest = 0;
  for (Index at = 0; at < span.size; ++at) {
    if (!Source::sparse && rows.dimension() > 64 && at + 2 < span.size) prefetch_row(rows, span[at + 2]);
    longest = std::max(longest, check(span[at], rows[span[at]]));
  }
  return longest;
}

/// The same checks, for a caller that needs only some bound on the lengths.
template <Rows Source>
typename Source::Scalar survey(const Source& rows, Span span) {
  const auto one_by_one = [&](Span part) {
    return survey(rows, part, [](Index i, const auto& x) { return checked_length<typename Source::Scalar>(x, i); });
  };
  if constexpr (requires { length_together(rows, span); }) {
    if (span.list == nullptr && (Source::sparse || rows.dimension() <= 32)) {
      constexpr Index together = Source::sparse ? 128 : 16;
      typename Source::Scalar longest = 0;
      for (Index first = 0; first < span.size; first += together) {
        const Span part = span.part(first, together);
        const auto length = length_together(rows, part);
        longest = std::max(longest, length && is_finite(*length) ? *length : one_by_one(part));
      }
      return longest;
    }
  }
  return one_by_one(span);
}

}  // namespace perceptron::detail
