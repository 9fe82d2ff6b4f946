#pragma once

// The rows that a model has been told the class of.
//
// Labels are noisy, so weights that fitted each new row would be worse on all the others. Instead each such row
// gets a feature of its own, as Freund and Schapire (1999) give one to every row. Its weight is whatever the row still
// lacks of a lead, so it need not be stored.

#include "../features/encoder.hpp"
#include "../loop/rule.hpp"

namespace perceptron {

namespace limits {
inline constexpr Index corrections = 10000;
}  // namespace limits

namespace detail {

/// A row is known by two sums of its features, each times a fixed random number. Unlike a hash, those can be compared
/// within a tolerance, as an exported header must.
using RowKey = std::array<double, 2>;

/// The two random factors of one feature of a column, from -1 to 1. They stay the same when other features are added.
inline RowKey key_factors(Index column, Index feature) {
  const std::uint64_t bits = Random::mix(static_cast<std::uint64_t>((column + 1) * limits::features + feature));
  return {static_cast<double>(bits >> 40U) * 0x1p-23 - 1, static_cast<double>(bits & 0xFFFFFFU) * 0x1p-23 - 1};
}

inline RowKey key_of_row(const Encoder& encoder, const Encoder::Features& features, Index row) {
  RowKey key{};
  Index column = 0;
  const auto add = [&](Index j, double value) {
    while (j >= encoder.offsets()[column + 1]) ++column;
    const RowKey factors = key_factors(column, j - encoder.offsets()[column]);
    key = {key[0] + rounded_product(value, factors[0]), key[1] + rounded_product(value, factors[1])};
  };
  std::visit([&](const auto& store) { for_each_entry(store.rows()[row], add); }, features);
  return key;
}

struct Correction {
  RowKey key{};
  int label = 0;  ///< its class
  bool was_wrong = false;
  Count changes = 0;  ///< of its label since it was first told
  Count told = 0;     ///< the number of the latest call of `note` for this row
};

class Corrections {
 public:
  /// The least by which a corrected row's class scores above its rivals.
  double lead = 1;

  Count calls() const { return calls_; }
  /// Where equal rows often come with different labels, a row's last label is a worse guess than the weights are.
  bool are_trusted() const { return contradictions_ < std::max<Count>(10, mistakes_ / 10); }

  /// The corrections that decide their rows at present, by ascending key.
  List<Correction> in_force() const {
    List<Correction> some;
    std::copy_if(all_.begin(), all_.end(), std::back_inserter(some), [&](const Correction& c) { return holds(c); });
    return some;
  }

  /// The one that decides this row, or null.
  const Correction* find(const Encoder& encoder, const Encoder::Features& features, Index row) const {
    if (all_.empty()) return nullptr;
    const RowKey key = key_of_row(encoder, features, row);
    const Index at = place_of(key);
    return at < all_.ssize() && all_[at].key == key && holds(all_[at]) ? &all_[at] : nullptr;
  }
  /// The same for every row; empty if there are no corrections.
  List<const Correction*> find_each(const Encoder& encoder, const Encoder::Features& features) const {
    const Index rows = all_.empty() ? 0 : std::visit([](const auto& store) { return store.rows().size(); }, features);
    List<const Correction*> found;
    for (Index row = 0; row < rows; ++row) found.push_back(find(encoder, features, row));
    return found;
  }

  /// Gives a row's scores the lead, if it has a correction.
  template <EigenVector Scores>
  void apply(const Correction* correction, Scores scores) const {
    if (correction == nullptr) return;
    if (scores.size() == 1) {
      scores[0] = correction->label == 1 ? std::max(scores[0], lead) : std::min(scores[0], -lead);
    } else {
      const double rival = scores[best_class(scores, correction->label)];
      const double above = std::nextafter(rival, std::numeric_limits<double>::max());
      scores[correction->label] = std::max({scores[correction->label], rival + lead, above});
    }
  }

  /// Records that a row has the class `label`, where the weights predicted `guess`. To make room, it forgets the oldest
  /// row that the weights always had right or, if there is none, the oldest row.
  void note(const RowKey& key, int label, int guess) {
    ++calls_;
    mistakes_ += label != guess ? 1 : 0;
    if (const Index at = place_of(key); at < all_.ssize() && all_[at].key == key) {
      Correction& known = all_[at];
      contradictions_ += int{label == guess} - int{label == known.label};
      known = {key, label, label != guess || known.was_wrong, known.changes + int{label != known.label}, calls_};
      return;
    }
    const auto goes_sooner = [](const Correction& a, const Correction& b) {
      return std::pair(a.was_wrong, a.told) < std::pair(b.was_wrong, b.told);
    };
    if (all_.ssize() >= limits::corrections) all_.erase(std::min_element(all_.begin(), all_.end(), goes_sooner));
    all_.insert(all_.begin() + place_of(key), {key, label, label != guess, 0, calls_});
  }

  template <class Archive, class Self>
  static void transfer(Archive& archive, Self& self, Index classes) {
    archive.field("calls-mistakes-contradictions-lead", self.calls_, self.mistakes_, self.contradictions_, self.lead);
    archive.count("corrections", self.all_);
    for (auto& one : self.all_) {
      archive.field("corrected", one.key[0], one.key[1], one.label, one.was_wrong, one.changes, one.told);
      archive.require(one.label >= 0 && one.changes <= self.calls_ && one.label < classes &&
                          (&one == self.all_.data() || (&one - 1)->key < one.key),
                      "a correction is out of order or out of range");
    }
    archive.require(self.lead > 0 && self.mistakes_ <= self.calls_ && self.calls_ < Count{1} << 62U &&
                        self.contradictions_ <= self.calls_ && self.contradictions_ >= -self.calls_,
                    "the counts of the corrections are impossible");
  }

 private:
  Index place_of(const RowKey& key) const {
    const auto before = [&](const Correction& one) { return one.key < key; };
    return std::partition_point(all_.begin(), all_.end(), before) - all_.begin();
  }

  /// A correction may be undone once. A row whose label goes on changing is held only until the next call.
  bool holds(const Correction& correction) const {
    return correction.told == calls_ || (are_trusted() && correction.changes < 2);
  }

  List<Correction> all_;  ///< by ascending key
  Count calls_ = 0;
  Count mistakes_ = 0;  ///< the calls in which the weights had predicted another class
  /// When corrected rows came again: how often the weights were right, less how often the correction was.
  Count contradictions_ = 0;
};

}  // namespace detail
}  // namespace perceptron
