#pragma once

#include "../core/random.hpp"
#include "../core/span.hpp"
#include "options.hpp"

namespace perceptron::detail {

/// All that an order needs to resume: each random order follows from the seed and its number.
struct Position {
  Count draws = 0;  ///< random orders used up
  Index cursor = 0;
  Index rows = 0;  ///< of the data that the cursor is in
  bool operator==(const Position&) const = default;
};

/// Hands out the rows to visit, in each of the four orders.
class RowOrder {
 public:
  RowOrder(const Options& options, Span rows, Position position)
      : order_(options.order), seed_(options.seed), rows_(rows), sequence_(rows), position_(position) {
    if (position.rows != rows.size || order_ == Order::Shuffle) position_.cursor = 0;
    position_.rows = rows.size;
    if (order_ == Order::RandomMistake) {
      list_rows();
      random_ = Random(seed_, position_.draws);
    }
  }

  Index size() const { return rows_.size; }
  const Position& position() const { return position_; }

  /// Returns whether the rows now come in a new order.
  [[gnu::noinline]] bool begin_epoch() {
    if (order_ != Order::Shuffle) return false;
    list_rows();
    Random(seed_, position_.draws++).shuffle(list_);
    return true;
  }

  /// The next rows: at least one, at most `most`.
  Span next(Index most) {
    if (order_ == Order::RandomMistake) [[unlikely]] {
      most = draw_ahead(most);
    }
    return sequence_.part(position_.cursor, most);
  }

  /// Moves past `right` correct rows and, if there was one, the mistake after them.
  void advance(Index right, bool mistake) {
    position_.cursor += right + (mistake && order_ != Order::RepeatUntilCorrect ? 1 : 0);
    if (position_.cursor == size()) position_.cursor = 0;
    if (mistake && order_ == Order::RandomMistake) [[unlikely]] {
      start_new_order();
    }
  }

 private:
  void list_rows() {
    list_.resize(size());
    for (Index at = 0; at < size(); ++at) list_[at] = static_cast<int>(rows_[at]);
    sequence_ = Span::of(list_);
  }

  /// Fisher-Yates, done only a little farther than has been visited, since the next mistake ends this order.
  [[gnu::noinline]] Index draw_ahead(Index most) {
    const Index count = std::min({most, 4 + position_.cursor / 2, size() - position_.cursor});
    for (Index at = swaps_.ssize(); at < position_.cursor + count; ++at) {
      swaps_.push_back(static_cast<int>(at + random_.below(size() - at)));
      std::swap(list_[at], list_[swaps_[at]]);
    }
    return count;
  }

  [[gnu::noinline]] void start_new_order() {
    for (Index at = swaps_.ssize() - 1; at >= 0; --at) std::swap(list_[at], list_[swaps_[at]]);
    swaps_.clear();
    position_.cursor = 0;
    random_ = Random(seed_, ++position_.draws);
  }

  Order order_;
  std::uint64_t seed_;
  Span rows_;
  Span sequence_;
  Position position_;
  List<int> list_;
  List<int> swaps_;
  Random random_{0};
};

/// The order for a learner that does a whole epoch in one step, as on a stream or under MPI.
struct WholePasses {
  Index rows;
  Index size() const { return rows; }
  static bool begin_epoch() { return false; }
  Span next(Index /*most*/) const { return Span::consecutive(0, rows); }
  static void advance(Index /*right*/, bool /*mistake*/) {}
};

}  // namespace perceptron::detail
