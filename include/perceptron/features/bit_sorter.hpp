#pragma once

#include <bit>
#include <utility>

#include "../core/types.hpp"

namespace perceptron::detail {

/// Sorts a few of many numbers, by a bit for each number and one for each 64 of those. Comparing them would take most
/// of the time of training on text, since a processor cannot guess the outcomes.
class BitSorter {
 public:
  /// The numbers are from 0 to below `end`. Each comes back once.
  void sort_distinct(List<int>& list, Index end) {
    const auto groups = static_cast<int>(end / 4096 + 1);
    groups_.resize(std::max<Index>(groups_.ssize(), groups));
    numbers_.resize(64 * groups_.ssize());
    const auto bit = [](int place) { return std::uint64_t{1} << (static_cast<unsigned>(place) % 64U); };
    for (const int number : list) {
      numbers_[number >> 6] |= bit(number);
      groups_[number >> 12] |= bit(number >> 6);
    }
    Index count = 0;
    for (int group = 0; group < groups; ++group) {
      for (auto words = std::exchange(groups_[group], 0); words != 0; words &= words - 1) {
        const int word = 64 * group + std::countr_zero(words);
        for (auto bits = std::exchange(numbers_[word], 0); bits != 0; bits &= bits - 1) {
          list[count++] = 64 * word + std::countr_zero(bits);
        }
      }
    }
    list.resize(count);
  }

 private:
  /// Both are all 0 between calls.
  List<std::uint64_t> numbers_;
  List<std::uint64_t> groups_;
};

}  // namespace perceptron::detail
