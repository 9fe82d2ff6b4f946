#pragma once

#include "types.hpp"

namespace perceptron::detail {

/// A run of row numbers: part of a list or, without one, consecutive rows.
struct Span {
  const int* list = nullptr;
  Index first = 0;
  Index size = 0;

  static Span of(const List<int>& rows) { return {rows.data(), 0, rows.ssize()}; }
  static Span consecutive(Index first, Index size) { return {nullptr, first, size}; }

  Index operator[](Index at) const { return list == nullptr ? first + at : list[first + at]; }
  /// At most `most` rows, from position `at`.
  Span part(Index at, Index most) const { return {list, first + at, std::min(most, size - at)}; }
  Span from(Index at) const { return {list, first + at, size - at}; }
};

}  // namespace perceptron::detail
