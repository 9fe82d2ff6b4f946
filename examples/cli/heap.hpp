#pragma once

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace cli {

/// A short command spends up to a third of its time on first touching each 4 KiB of its memory. So the heap is grown
/// once, in huge pages, and freed arrays stay in it. A page that is never touched takes no memory, but it would count
/// against a limit on the address space.
inline void prepare_heap() {
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
  rlimit space{};
  if (getrlimit(RLIMIT_AS, &space) != 0 || space.rlim_cur != RLIM_INFINITY) return;
  constexpr int mebibyte = 1 << 20;
  mallopt(M_TRIM_THRESHOLD, 96 * mebibyte);
  mallopt(M_MMAP_THRESHOLD, 8 * mebibyte);
  mallopt(M_TOP_PAD, 64 * mebibyte);
  char* const first = static_cast<char*>(sbrk(0));
  void* volatile grown = std::malloc(mebibyte);
  std::free(grown);
  mallopt(M_TOP_PAD, mebibyte);
  madvise(first, static_cast<std::size_t>(static_cast<char*>(sbrk(0)) - first), MADV_HUGEPAGE);
#endif
}

}  // namespace cli
