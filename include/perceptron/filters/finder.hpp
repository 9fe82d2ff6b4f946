#pragma once

// Speed lives in finding the next mistake. A finder never decides what one is: the rule does that.

#include <atomic>

#include "../loop/learner.hpp"

namespace perceptron::detail {

/// Scores the training rows with one set of planes. A filter is a finder that does so faster than the plain arithmetic,
/// by a bound that it argues at the top of its file. It can change the time that a run takes, and nothing else.
template <class Finder>
concept MistakeFinder = requires(Finder& finder, Span span, const Rule& rule, Index row, typename Finder::Scalar step) {
  // The position of the first row that is not certainly right, or the size of the span, which has at least one row.
  { finder.next_suspect(span, rule) } -> std::same_as<Index>;
  // That row's scores: the plain ones, or estimates on which the rule certainly does the same.
  finder.scores(row, rule).coeff(0);
  // A plane has moved by `step` times a row.
  finder.moved(Index{}, row, step);
};

enum class Filter : unsigned { Dots = 1, Lengths = 2, Anchor = 4, Bytes = 8, Tile = 16, KeptSums = 32 };

/// For tests and benchmarks: the filters that are switched off, and those that have really been at work.
class FilterSet {
 public:
  bool has(Filter filter) const { return (bits_.load(std::memory_order_relaxed) & static_cast<unsigned>(filter)) != 0; }
  void add(Filter filter) {
    if (!has(filter)) bits_ |= static_cast<unsigned>(filter);
  }
  void clear() { bits_ = 0; }

 private:
  std::atomic<unsigned> bits_ = 0;
};
inline FilterSet filters_off;
inline FilterSet filters_used;

}  // namespace perceptron::detail
