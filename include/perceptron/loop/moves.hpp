#pragma once

#include "planes.hpp"

namespace perceptron::detail {

/// What a rule answers: the planes to move, each by so many steps toward the row. No moves means no mistake.
template <int Classes>
class Moves {
 public:
  struct Move {
    Index plane;
    double steps;
  };

  explicit Moves(Index planes) : moves_(planes) {}

  void clear() { size_ = 0; }
  void add(Index plane, int steps) { moves_[size_++] = {plane, static_cast<double>(steps)}; }

  bool empty() const { return size_ == 0; }
  Index size() const { return size_; }
  Move* begin() { return moves_.data(); }
  Move* end() { return begin() + size(); }
  const Move* begin() const { return moves_.data(); }
  const Move* end() const { return begin() + size(); }

 private:
  PerPlane<Move, Classes> moves_;
  Index size_ = 0;
};

}  // namespace perceptron::detail
