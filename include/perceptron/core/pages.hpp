#pragma once

#include "types.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace perceptron::detail {

/// Asks for huge pages for a large array that is about to be filled. Otherwise the page faults, one for every 4 KiB,
/// would cost more than the filling.
template <class T>
void prefer_huge_pages([[maybe_unused]] T* values, [[maybe_unused]] Index count) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{1} << 21U;
  const std::size_t bytes = sizeof(T) * static_cast<std::size_t>(count);
  if (bytes < 2 * page) return;
  char* first = static_cast<char*>(static_cast<void*>(values));
  const std::size_t skip = page - reinterpret_cast<std::uintptr_t>(first) % page;  // NOLINT(*-reinterpret-cast)
  madvise(first + skip, (bytes - skip) / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace perceptron::detail
