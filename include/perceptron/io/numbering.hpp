#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <string>
#include <string_view>

#include "../core/random.hpp"

namespace perceptron::detail {

/// Numbers distinct keys from 0, in the order in which they come. It is a hash table with open addressing, because a
/// reader asks it about every cell, and std::unordered_map would allocate for every key.
template <class Key>
requires std::same_as<Key, std::string> || std::same_as<Key, std::uint64_t>
class Numbering {
  using View = std::conditional_t<std::same_as<Key, std::string>, std::string_view, Key>;

 public:
  Index size() const { return keys_.count(); }
  const List<Key>& keys() const { return keys_; }

  /// -1 if it is not here.
  int find(View key) const { return slots_.empty() ? -1 : slots_[place_of(key, hash_of(key))].number; }

  int add(View key) {
    if (2 * keys_.size() >= slots_.size()) grow();
    const std::uint32_t hash = hash_of(key);
    Slot& slot = slots_[place_of(key, hash)];
    if (slot.number < 0) {
      keys_.emplace_back(key);
      slot = {hash, static_cast<int>(size() - 1)};
    }
    return slot.number;
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    int number = -1;
  };

  static std::uint32_t hash_of(std::uint64_t key) { return static_cast<std::uint32_t>(Random::mix(key)); }
  /// Most labels and categories are short, and their bytes then fit in one number.
  static std::uint32_t hash_of(std::string_view key) {
    if (key.size() > 8) return static_cast<std::uint32_t>(std::hash<std::string_view>{}(key));
    std::array<std::uint32_t, 2> ends{};
    if (key.size() >= 4) {
      std::memcpy(&ends.front(), key.data(), 4);
      std::memcpy(&ends.back(), key.data() + key.size() - 4, 4);
    } else {
      for (const char c : key) ends[0] = ends[0] << 8U | static_cast<unsigned char>(c);
    }
    return hash_of(std::bit_cast<std::uint64_t>(ends) + key.size());
  }

  /// The key's slot, or the free one in which it belongs. The number of slots is a power of two.
  Index place_of(View key, std::uint32_t hash) const {
    for (Index place = hash;; ++place) {
      place &= slots_.count() - 1;
      const Slot& slot = slots_[place];
      if (slot.number < 0 || (slot.hash == hash && keys_[slot.number] == key)) return place;
    }
  }

  void grow() {
    const List<Slot> old = std::exchange(slots_, List<Slot>(std::max<std::size_t>(2 * slots_.size(), 8)));
    for (const Slot& slot : old) {
      if (slot.number >= 0) slots_[place_of(keys_[slot.number], slot.hash)] = slot;
    }
  }

  List<Key> keys_;
  List<Slot> slots_;
};

}  // namespace perceptron::detail
