#pragma once

#include <numeric>
#include <unordered_map>

#include "number.hpp"
#include "text.hpp"

namespace perceptron {

/// Class names, or the words of a column, numbered from 0. Spellings of one number, such as 1, +1 and 1.0, are one
/// name, spelt as it first came.
class Vocabulary {
 public:
  Index size() const { return names_.count(); }
  const std::string& operator[](Index id) const { return names_[id]; }
  const std::vector<std::string>& names() const { return names_; }

  /// -1 if it is not here.
  int find(std::string_view name) const {
    auto found = ids_.find(name);
    if (found == ids_.end()) found = ids_.find(key(name));
    return found == ids_.end() ? -1 : found->second;
  }

  int add(std::string_view name) {
    if (const auto found = ids_.find(name); found != ids_.end()) return found->second;
    const auto [entry, is_new] = ids_.try_emplace(key(name), static_cast<int>(size()));
    const int id = entry->second;
    if (is_new) names_.emplace_back(name);
    ids_.try_emplace(std::string(name), id);
    return id;
  }

  /// Numbers ascending, and then words by their bytes.
  Vocabulary sorted() const {
    std::vector<std::tuple<bool, double, std::string_view>> order;
    for (const std::string& name : names_) {
      const std::optional<double> number = detail::parse_number(name);
      order.emplace_back(!number, number.value_or(0), name);
    }
    std::sort(order.begin(), order.end());
    Vocabulary result;
    for (const auto& entry : order) result.add(std::get<2>(entry));
    return result;
  }

  /// Two names that differ only in letter case or a final full stop, and so may be meant as one.
  std::optional<std::pair<std::string, std::string>> lookalikes() const {
    std::unordered_map<std::string, const std::string*> seen;
    for (const std::string& name : names_) {
      std::string folded = name.substr(0, name.find_last_not_of('.') + 1);
      std::transform(folded.begin(), folded.end(), folded.begin(), detail::lower_case);
      if (const auto [entry, is_new] = seen.try_emplace(folded, &name); !is_new) return std::pair(*entry->second, name);
    }
    return std::nullopt;
  }

  /// For each name here, its number in `other`, or -1.
  List<int> numbers_in(const Vocabulary& other) const {
    List<int> ids;
    for (const std::string& name : names_) ids.push_back(other.find(name));
    return ids;
  }

  /// Adds the names of `other`, and returns their numbers here.
  List<int> merge(const Vocabulary& other) {
    List<int> ids;
    for (const std::string& name : other.names_) ids.push_back(add(name));
    return ids;
  }

 private:
  struct Hash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
  };

  /// Integers too long for a double stay as they are, so that they stay apart.
  static std::string key(std::string_view name) {
    const std::optional<double> number = detail::parse_number(name);
    return number && std::abs(*number) < 1e15 ? detail::to_text(*number == 0 ? 0.0 : *number) : std::string(name);
  }

  List<std::string> names_;
  std::unordered_map<std::string, int, Hash, std::equal_to<>> ids_;
};

}  // namespace perceptron
