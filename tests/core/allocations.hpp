#pragma once

// Counts the calls of new, in a program of one file.

#include <cstdlib>

inline int allocations = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

// NOLINTBEGIN(*-no-malloc, misc-definitions-in-headers)
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  return std::malloc(bytes);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }
// NOLINTEND(*-no-malloc, misc-definitions-in-headers)
