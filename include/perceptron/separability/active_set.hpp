#pragma once

// The separator of best margin, exactly: minimise |w| subject to z.w >= 1 for every row.
//
// A dual active-set method (Goldfarb and Idnani, 1983), which visits the same sets as Wolfe's nearest point of the
// hull. The active rows are the columns of Q R. With u = R^-T 1, the shortest w that scores 1 on them all is Q u, and
// its multipliers are R^-1 u. Solving for w afresh like this, instead of summing the rows by their multipliers, is what
// keeps margins near eps times the radius within reach.

#include <Eigen/Jacobi>

#include "signed_rows.hpp"

namespace perceptron::detail {

template <class Signed>
class ActiveSet {
  using Values = typename Signed::Values;

 public:
  ActiveSet(const Signed& rows, Work& work)
      : rows_(rows),
        work_(work),
        room_(std::min(rows.size(), rows.width())),
        q_(rows.width(), room_),
        r_(room_, room_),
        u_(room_),
        multipliers_(room_),
        target_(room_),
        along_(room_),
        again_(room_),
        rest_(rows.width()),
        w_(Values::Zero(rows.width())),
        is_active_(static_cast<std::size_t>(rows.size())) {}

  /// Ends at the optimum, at a witness, or when the work or the precision runs out. The caller checks which.
  Finding solve() {
    const double longest = 1 / (4 * eps * rows_.radius());
    for (Index stalls = 0; stalls < 2 * room_ + 50 && w_.norm() < longest;) {
      Index row = worst_candidate();
      if (row < 0 && find_candidates()) row = worst_candidate();
      const double before = w_.norm();
      if (row < 0 || !work_.spend(rows_.row_work() * static_cast<double>(candidates_.size())) || !enter(row)) break;
      stalls += w_.norm() > before ? 0 : 1;  // in exact arithmetic |w| always grows
    }
    Finding finding{w_, std::move(witness_)};
    if (finding.multipliers.empty()) {
      for (Index j = 0; j < count(); ++j) finding.multipliers.emplace_back(active_[j], multipliers_[j]);
    }
    return finding;
  }

 private:
  static constexpr double eps = std::numeric_limits<double>::epsilon();

  Index count() const { return active_.ssize(); }

  /// How far the row's constraint is from w, squared; 0 if it holds up to rounding.
  double violation(Index row, double score, double rounding) const {
    if (is_active_[row] != 0) return 0;
    const double shortfall = 1 - score;
    if (shortfall < 1e-9 || (shortfall < 0.5 && shortfall * shortfall < rounding * rows_.squares(row))) return 0;
    return shortfall * shortfall / rows_.squares(row);
  }

  Index worst_candidate() const {
    const double rounding = 16 * eps * eps * w_.squaredNorm();
    Index worst = -1;
    double most = 0;
    rows_.for_each_dot(Span::of(candidates_), w_, [&](Index row, double score) {
      const double now = violation(row, score, rounding);
      worst = now > most ? row : worst;
      most = std::max(most, now);
    });
    return worst;
  }

  /// A pass over all the rows is costly, so it keeps the worst few to choose among until none of them is violated.
  bool find_candidates() {
    const double rounding = 16 * eps * eps * w_.squaredNorm();
    const Index most = 256;
    List<std::pair<double, int>> worst_first;
    rows_.for_each_dot(Span::consecutive(0, rows_.size()), w_, [&](Index row, double score) {
      const double now = violation(row, score, rounding);
      if (now > 0 || rows_.size() <= most) worst_first.emplace_back(-now, static_cast<int>(row));
    });
    if (worst_first.ssize() > most) {
      std::nth_element(worst_first.begin(), worst_first.begin() + most, worst_first.end());
    }
    candidates_.resize(std::min(most, worst_first.ssize()));
    for (Index i = 0; i < candidates_.ssize(); ++i) candidates_[i] = worst_first[i].second;
    return work_.spend(rows_.row_work() * static_cast<double>(rows_.size()));
  }

  /// Splits the row into Q along_ + rest_, by Gram-Schmidt done twice, and returns |rest_|.
  double project(Index row) {
    const auto q = q_.leftCols(count());
    rest_.setZero();
    rows_.add_to(rest_, 1, row);
    along_.setZero();
    for (int pass = 0; pass < 2; ++pass) {
      again_.head(count()).noalias() = q.transpose() * rest_;
      rest_.noalias() -= q * again_.head(count());
      along_.head(count()) += again_.head(count());
    }
    work_.spend(4 * static_cast<double>(q.size()));
    return rest_.norm();
  }

  /// target_ = R^-1 values.
  void back_substitute(const Values& values) {
    target_.head(count()) = values.head(count());
    r_.topLeftCorner(count(), count()).template triangularView<Eigen::Upper>().solveInPlace(target_.head(count()));
  }

  /// Makes the row active, dropping others as their multipliers reach 0. Returns false if no w can satisfy it as well.
  bool enter(Index row) {
    double own = 0;
    double distance = project(row);
    while (count() == room_ || distance <= 16 * eps * std::sqrt(rows_.squares(row))) {
      // The row is a combination of the active ones. It replaces one that counts positively in it; if none does, the
      // combination with its signs turned is a witness.
      back_substitute(along_);
      const double noise = count() == 0 ? 0 : 1e-13 * target_.head(count()).cwiseAbs().maxCoeff();
      const auto [leaving, step] = first_to_vanish([&](Index j) { return target_[j] > noise ? target_[j] : 0; });
      if (leaving < 0) {
        witness_ = {{row, 1.0}};
        for (Index j = 0; j < count(); ++j) witness_.emplace_back(active_[j], std::max(-target_[j], 0.0));
        return false;
      }
      multipliers_.head(count()) -= step * target_.head(count());
      own += step;
      drop(leaving);
      distance = project(row);
    }

    const Index last = count();
    q_.col(last) = rest_ / distance;
    r_.col(last).head(last) = along_.head(last);
    r_(last, last) = distance;
    u_[last] = (1 - along_.head(last).dot(u_.head(last))) / distance;
    multipliers_[last] = own;
    active_.push_back(row);
    is_active_[row] = 1;

    // Move the multipliers toward those of the new set, as far as they stay non-negative.
    for (;;) {
      back_substitute(u_);
      const auto [leaving, step] =
          first_to_vanish([&](Index j) { return target_[j] < 0 ? multipliers_[j] - target_[j] : 0; });
      if (leaving < 0) break;
      multipliers_.head(count()) += step * (target_.head(count()) - multipliers_.head(count()));
      drop(leaving);
    }
    multipliers_.head(count()) = target_.head(count());
    w_.noalias() = q_.leftCols(count()) * u_.head(count());
    return work_.spend(static_cast<double>(count() * (count() + q_.rows())));
  }

  /// The multiplier that reaches 0 first when each falls at speed(j), and when; -1 if none falls.
  template <class Speed>
  std::pair<Index, double> first_to_vanish(const Speed& speed) const {
    std::pair<Index, double> first{-1, 0};
    for (Index j = 0; j < count(); ++j) {
      if (!(speed(j) > 0)) continue;
      const double time = std::max(multipliers_[j], 0.0) / speed(j);
      if (first.first < 0 || time < first.second) first = {j, time};
    }
    return first;
  }

  /// Removes a column of R, and restores the triangle with rotations, which Q and u follow.
  void drop(Index leaving) {
    is_active_[active_[leaving]] = 0;
    active_.erase(active_.begin() + leaving);
    for (Index j = leaving; j < count(); ++j) {
      r_.col(j).head(j + 2) = r_.col(j + 1).head(j + 2);
      multipliers_[j] = multipliers_[j + 1];
    }
    for (Index j = leaving; j < count(); ++j) {
      Eigen::JacobiRotation<double> rotation;
      rotation.makeGivens(r_(j, j), r_(j + 1, j));
      r_.middleCols(j, count() - j).applyOnTheLeft(j, j + 1, rotation.adjoint());
      u_.applyOnTheLeft(j, j + 1, rotation.adjoint());
      q_.applyOnTheRight(j, j + 1, rotation);
    }
    work_.spend(4 * static_cast<double>((count() - leaving) * (count() + q_.rows())));
  }

  const Signed& rows_;
  Work& work_;
  Index room_;
  Matrix<typename Signed::Scalar> q_;
  Matrix<typename Signed::Scalar> r_;
  Values u_;
  Values multipliers_;
  Values target_;
  Values along_;
  Values again_;
  Values rest_;
  Values w_;
  List<Index> active_;
  List<char> is_active_;
  List<int> candidates_;
  List<std::pair<Index, double>> witness_;
};

}  // namespace perceptron::detail
