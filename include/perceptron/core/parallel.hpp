#pragma once

#include <algorithm>

#include "types.hpp"

#if defined(__STDCPP_THREADS__) && defined(__cpp_exceptions)
#define PERCEPTRON_THREADS
#include <atomic>
#include <exception>
#include <thread>
#endif

namespace perceptron::detail {

/// Takes the task behind a plain pointer, so that this is compiled once for all kinds of task.
inline void run_tasks(Index count, [[maybe_unused]] int threads, const void* task, void (*run)(const void*, Index)) {
#ifdef PERCEPTRON_THREADS
  if (threads > 1 && count > 1) {
    std::atomic<Index> next = 0;
    List<std::exception_ptr> errors(static_cast<std::size_t>(count));
    const auto work = [&] {
      for (Index i = next++; i < count; i = next++) {
        try {
          run(task, i);
        } catch (...) {
          errors[i] = std::current_exception();
          next = count;
        }
      }
    };
    List<std::thread> helpers(static_cast<std::size_t>(std::min<Index>(threads, count) - 1));
    try {
      for (std::thread& helper : helpers) helper = std::thread(work);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the threads that did start take all the tasks
    }
    work();
    for (std::thread& helper : helpers) {
      if (helper.joinable()) helper.join();
    }
    for (const std::exception_ptr& error : errors) {
      if (error) std::rethrow_exception(error);
    }
    return;
  }
#endif
  for (Index i = 0; i < count; ++i) run(task, i);
}

/// Runs task(0) to task(count - 1), which must be independent. If several fail, the error is that of the first, as on
/// one thread. In a build without threads or exceptions, the caller's thread does it all.
template <std::invocable<Index> Task>
void parallel_for(Index count, int threads, const Task& task) {
  run_tasks(count, threads, &task, [](const void* erased, Index i) { (*static_cast<const Task*>(erased))(i); });
}

inline Index blocks_of(Index size, Index block) { return (size + block - 1) / block; }

}  // namespace perceptron::detail
