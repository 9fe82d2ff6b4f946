#pragma once

#include "../core/random.hpp"
#include "signed_rows.hpp"

namespace perceptron::detail {

/// The same problem as ActiveSet's, one multiplier at a time (Hildreth, 1957): a perceptron whose step brings the row's
/// score to exactly 1, and which can take its steps back. It converges only in the limit, but a step costs one row, so
/// it suits wide data. On inseparable data, the multipliers of a witness's rows grow without end.
template <class Signed>
class Descent {
  using Values = typename Signed::Values;

 public:
  explicit Descent(const Signed& rows)
      : rows_(rows), w_(Values::Zero(rows.width())), multipliers_(Values::Zero(rows.size())), before_(multipliers_) {}

  /// Each round makes one pass over all the rows, and then spends about three times that work on those near the margin.
  void improve(Work& work, int rounds) {
    before_ = multipliers_;
    List<int> close_rows;
    for (int round = 0; round < rounds && work.left > 0; ++round) {
      close_rows.clear();
      for (Index row = 0; row < rows_.size(); ++row) {
        if (step(row) < 1.2 || multipliers_.coeff(row) > 0) close_rows.push_back(static_cast<int>(row));
      }
      Index visits = rows_.size();
      for (; visits < 4 * rows_.size() && !close_rows.empty(); visits += close_rows.ssize()) {
        random_.shuffle(close_rows);
        for (const int row : close_rows) step(row);
      }
      work.spend(2 * rows_.row_work() * static_cast<double>(visits));
    }
  }

  Finding finding() const {
    Finding result{w_, {}};
    for (Index row = 0; row < rows_.size(); ++row) {
      if (multipliers_[row] > 0) result.multipliers.emplace_back(row, multipliers_[row]);
    }
    return result;
  }

  /// The rows of the data whose multipliers grew most in the last call of `improve`, ascending.
  List<int> suspects(Index most) const {
    List<std::pair<double, Index>> growth;
    for (Index row = 0; row < rows_.size(); ++row) {
      const double change = (multipliers_[row] - before_[row]) * std::sqrt(rows_.squares(row));
      if (change > 0) growth.emplace_back(-change, row);
    }
    std::sort(growth.begin(), growth.end());
    List<int> found;
    for (Index i = 0; i < std::min(most, growth.ssize()); ++i) {
      found.push_back(static_cast<int>(rows_.source_row(growth[i].second)));
    }
    std::sort(found.begin(), found.end());
    return found;
  }

 private:
  /// Returns the row's score before the step.
  double step(Index row) {
    const double score = rows_.dot(row, w_);
    const double change = std::max((1 - score) / rows_.squares(row), -multipliers_.coeff(row));
    if (change != 0) {
      multipliers_.coeffRef(row) += change;
      rows_.add_to(w_, change, row);
    }
    return score;
  }

  const Signed& rows_;
  Values w_;
  Values multipliers_;
  Values before_;
  Random random_{0};
};

}  // namespace perceptron::detail
