#pragma once

#include <algorithm>
#include <bit>
#include <string>
#include <string_view>

#include "../core/pages.hpp"
#include "../core/random.hpp"
#include "../simd/width.hpp"

namespace perceptron::detail {

/// Numbers distinct keys from 0, in the order in which they come. It is a hash table with open addressing, because a
/// reader asks it about every cell, and std::unordered_map would allocate for every key.
template <class Key>
requires std::same_as<Key, std::string> || std::same_as<Key, std::uint64_t>
class Numbering {
  using View = std::conditional_t<std::same_as<Key, std::string>, std::string_view, Key>;

 public:
  Index size() const { return keys_.ssize(); }
  const List<Key>& keys() const { return keys_; }

  /// -1 if it is not here.
  int find(View key) const { return slots_.empty() ? -1 : slots_[place_of(key, code_of(key))].number; }

  int add(View key) {
    if (2 * keys_.size() >= slots_.size()) reserve(size() + 1);
    const std::uint64_t code = code_of(key);
    Slot& slot = slots_[place_of(key, code)];
    if (slot.number < 0) {
      keys_.emplace_back(key);
      slot = {code, static_cast<int>(size() - 1)};
    }
    return slot.number;
  }

  /// Starts loading what `find` or `add` will read first.
  void prefetch(View key) const {
    if (!slots_.empty()) simd::prefetch(&slots_[first_place(code_of(key))]);
  }

  void reserve(Index count) {
    const std::size_t wanted = std::bit_ceil(static_cast<std::size_t>(std::max<Index>(2 * count, 8)));
    if (wanted <= slots_.size()) return;
    keys_.reserve(wanted / 2);
    List<Slot> old;
    old.reserve(wanted);
    prefer_huge_pages(old.data(), static_cast<Index>(wanted));
    old.resize(wanted);
    slots_.swap(old);
    for (const Slot& slot : old) {
      if (slot.number < 0) continue;
      Index place = first_place(slot.code);
      while (slots_[place].number >= 0) place = (place + 1) & (slots_.ssize() - 1);
      slots_[place] = slot;
    }
  }

  /// Forgets the keys, but keeps the memory.
  void clear() {
    keys_.clear();
    std::fill(slots_.begin(), slots_.end(), Slot{});
  }

 private:
  struct Slot {
    std::uint64_t code = 0;
    int number = -1;
  };

  /// A number is its own code. So is text of up to seven bytes, with its length in the eighth, and then a look-up never
  /// has to read the keys. The code of longer text is a hash with its top bit set.
  static std::uint64_t code_of(std::uint64_t key) { return key; }
  static std::uint64_t code_of(std::string_view key) {
    if (!is_own_code(key)) return std::hash<std::string_view>{}(key) | std::uint64_t{1} << 63U;
    std::uint64_t code = 0;
    for (const char c : key) code = code << 8U | static_cast<unsigned char>(c);
    return code | std::uint64_t{key.size()} << 56U;
  }
  static bool is_own_code(std::uint64_t /*key*/) { return true; }
  static bool is_own_code(std::string_view key) { return key.size() < 8; }

  /// The number of slots is a power of two.
  Index first_place(std::uint64_t code) const {
    return static_cast<Index>(Random::mix(code) >> 33U) & (slots_.ssize() - 1);
  }

  /// The key's slot, or the free one in which it belongs.
  Index place_of(View key, std::uint64_t code) const {
    for (Index place = first_place(code);; place = (place + 1) & (slots_.ssize() - 1)) {
      const Slot& slot = slots_[place];
      if (slot.number < 0 || (slot.code == code && (is_own_code(key) || keys_[slot.number] == key))) return place;
    }
  }

  List<Key> keys_;
  List<Slot> slots_;
};

}  // namespace perceptron::detail
