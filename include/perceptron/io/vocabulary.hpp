#pragma once

#include <tuple>

#include "numbering.hpp"
#include "spelling.hpp"

namespace perceptron {

/// Class names, or the values of a column, numbered from 0. Spellings that match are one name, spelt as it first came.
class Vocabulary {
 public:
  using Pair = std::pair<std::string, std::string>;

  Vocabulary() = default;
  explicit Vocabulary(Matching matching) : matching_(matching) {}

  Matching matching() const { return matching_; }
  Index size() const { return std::ssize(names()); }
  const std::string& operator[](Index id) const { return names()[static_cast<std::size_t>(id)]; }
  const std::vector<std::string>& names() const { return is_exact() ? spellings_.keys() : names_; }

  /// -1 if it is not here.
  int find(std::string_view name) const {
    const int spelling = spellings_.find(name);
    if (is_exact()) return spelling;
    return spelling >= 0 ? ids_[spelling] : keys_.find(detail::key_of(name, matching_));
  }

  int add(std::string_view name) {
    const int spelling = spellings_.add(name);
    if (is_exact()) return spelling;
    if (spelling == ids_.ssize()) {
      ids_.push_back(keys_.add(detail::key_of(name, matching_)));
      if (ids_.back() == names_.ssize()) names_.emplace_back(name);
    }
    return ids_[spelling];
  }

  /// Forgets the names, but keeps the memory.
  void clear() {
    spellings_.clear();
    ids_.clear();
    keys_.clear();
    names_.clear();
  }

  /// Adds the names of `other`, and returns their numbers here.
  List<int> merge(const Vocabulary& other) {
    List<int> ids;
    for (const std::string& name : other.names()) ids.push_back(add(name));
    add_spellings_from(other);
    return ids;
  }

  /// Notes the other ways in which `other` has seen the names that are here, for `respellings`.
  void add_spellings_from(const Vocabulary& other) {
    for (const Pair& pair : other.respellings()) {
      if (find(pair.first) >= 0) add(pair.first);
    }
  }

  /// For each name here, its number in `other`, or -1.
  List<int> numbers_in(const Vocabulary& other) const {
    List<int> ids;
    for (const std::string& name : names()) ids.push_back(other.find(name));
    return ids;
  }

  /// Numbers ascending, and then words by their bytes. If a word was spelt in several ways, words go by their keys, so
  /// that the order does not depend on which spelling came first.
  Vocabulary sorted() const {
    const std::vector<std::string>& spelt = ids_.ssize() > size() ? keys_.keys() : names();
    std::vector<std::tuple<bool, double, std::string_view, Index>> order;
    for (const std::string& name : spelt) {
      const std::optional<double> number = parse_number(name);
      order.emplace_back(!number, number.value_or(0), name, std::ssize(order));
    }
    std::sort(order.begin(), order.end());
    Vocabulary result(matching_);
    for (const auto& entry : order) result.add((*this)[std::get<Index>(entry)]);
    result.add_spellings_from(*this);
    return result;
  }

  /// Each spelling that was taken as an earlier name, with that name.
  std::vector<Pair> respellings() const {
    std::vector<Pair> pairs;
    for (Index spelling = 0; ids_.ssize() > size() && spelling < ids_.ssize(); ++spelling) {
      const std::string& name = names_[ids_[spelling]];
      if (spellings_.keys()[spelling] != name) pairs.emplace_back(spellings_.keys()[spelling], name);
    }
    return pairs;
  }

  /// Two names that stay apart although they differ only in letter case, or in how a number is written.
  std::optional<Pair> lookalikes() const {
    detail::Numbering<std::string> seen;
    for (Index id = 0; id < size(); ++id) {
      const int first = seen.add(detail::key_of(detail::normalised((*this)[id], true), Matching::ByValue));
      if (first < id) return Pair((*this)[first], (*this)[id]);
    }
    return std::nullopt;
  }

 private:
  bool is_exact() const { return matching_ == Matching::Exact; }

  Matching matching_ = Matching::Loose;
  detail::Numbering<std::string> spellings_;
  List<int> ids_;                        ///< the name of each spelling
  detail::Numbering<std::string> keys_;  ///< the key of each name
  List<std::string> names_;
};

}  // namespace perceptron
