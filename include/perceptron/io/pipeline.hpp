#pragma once

// How reading uses threads.

#include <utility>

#include "../core/parallel.hpp"

#ifdef PERCEPTRON_THREADS
#include <condition_variable>
#include <mutex>
#endif

namespace perceptron::detail {

/// Does `while (take(item)) { work(item); give(item); }` with `work` on several threads at once. Items are taken and
/// given in order, and the error is that of the first to fail. Each thread reuses one Item, which stays in its cache.
template <std::default_initializable Item, class Take, class Work, class Give>
void work_in_order([[maybe_unused]] int threads, const Take& take, const Work& work, const Give& give) {
#ifdef PERCEPTRON_THREADS
  std::mutex taking;
  Index taken = 0;
  std::atomic<bool> ended = false;
  std::mutex giving;
  std::condition_variable has_given;
  Index given = 0;
  std::exception_ptr first_error;
  parallel_for(threads, threads, [&](Index /*thread*/) {
    for (Item item; !ended;) {
      std::exception_ptr error;
      bool holds = false;
      std::unique_lock lock(taking);
      const Index number = taken++;
      try {
        holds = !ended && take(item);
        lock.unlock();
        if (holds) work(item);
      } catch (...) {
        error = std::current_exception();
      }
      if (error || !holds) ended = true;
      if (lock) lock.unlock();
      lock = std::unique_lock(giving);
      has_given.wait(lock, [&] { return given == number; });
      try {
        if (error) std::rethrow_exception(error);
        if (holds && !first_error) give(item);
      } catch (...) {
        if (!first_error) first_error = std::current_exception();
        ended = true;
      }
      ++given;
      has_given.notify_all();
    }
  });
  if (first_error) std::rethrow_exception(first_error);
#else
  for (Item item; take(item); give(item)) work(item);
#endif
}

}  // namespace perceptron::detail
