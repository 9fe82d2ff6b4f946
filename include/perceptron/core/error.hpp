#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <cstdlib>
#include <initializer_list>
#include <stdexcept>
#include <string_view>

#include "standard.hpp"

namespace perceptron {

/// Thrown for all bad input. The model is left as it was.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Under -fno-exceptions this gets the message instead. If it is null or returns, the program aborts.
inline void (*error_handler)(const char* message) = nullptr;

namespace detail {

/// Text or an integer, so that a message is put together without the heap.
class MessagePart {
 public:
  explicit MessagePart(std::string_view text) : text_(text) {}
  template <std::integral Integer>
  explicit MessagePart(Integer number) : number_(static_cast<long long>(number)), is_number_(true) {}

  char* write(char* out, char* end) const {
    if (is_number_) return std::to_chars(out, end, number_).ptr;
    return out + text_.copy(out, static_cast<std::size_t>(end - out));
  }

 private:
  std::string_view text_;
  long long number_ = 0;
  bool is_number_ = false;
};

[[noreturn, gnu::noinline]] inline void raise(std::initializer_list<MessagePart> parts) {
#ifdef __cpp_exceptions
  std::array<char, 2048> message{};
#else
  std::array<char, 192> message{};  // firmware has little stack
#endif
  char* out = message.data();
  for (const MessagePart& part : parts) out = part.write(out, &message.back());
  *out = '\0';
#ifdef __cpp_exceptions
  throw Error(message.data());
#else
  if (error_handler != nullptr) error_handler(message.data());
#ifdef __GNUC__
  __builtin_trap();  // newlib's abort would link the heap
#else
  std::abort();
#endif
#endif
}

/// Every error in the library leaves through here. The parts are taken by value, so that string literals of all
/// lengths share one instantiation.
template <class... Parts>
[[noreturn, gnu::noinline]] void fail(Parts... parts) {
  raise({MessagePart(parts)...});
}

[[noreturn]] inline void fail_overflow(std::string_view what) {
  fail("overflow: ", what, " is too large for the scalar type; scale the features down or lower learning_rate");
}

}  // namespace detail
}  // namespace perceptron
