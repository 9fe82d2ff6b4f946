#pragma once

#include "../core/arithmetic.hpp"
#include "../core/span.hpp"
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

/// The one pass that checks the rows before training. Calls also(i, row, length) while each is in cache, and returns
/// the greatest length.
template <Rows Source, class Also>
typename Source::Scalar survey(const Source& rows, Span span, Also also) {
  typename Source::Scalar longest = 0;
  for (Index at = 0; at < span.size; ++at) {
    if (!Source::sparse && rows.dimension() > 64 && at + 2 < span.size) prefetch_row(rows, span[at + 2]);
    const auto x = rows[span[at]];
    const auto length = checked_length<typename Source::Scalar>(x, span[at]);
    longest = std::max(longest, length);
    also(span[at], x, length);
  }
  return longest;
}

template <Rows Source>
typename Source::Scalar survey(const Source& rows, Span span) {
  return survey(rows, span, [](const auto&...) {});
}

}  // namespace perceptron::detail
