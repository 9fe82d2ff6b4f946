#pragma once

#include "order.hpp"
#include "rule.hpp"

namespace perceptron::detail {

/// The past of one plane, over all calls of fit, partial_fit and learn.
struct History {
  Position position;
  Count visits = 0;
  Count last_update = 0;  ///< the number of the visit that made it; 0 for none
  /// The running weights are returned whatever Keep says: there is no average or pocket yet, or only they are clean.
  bool keeps_running = true;
};

/// Everything that training changes. A dual model has one too, whose "features" are the training rows.
template <Real S, int Classes, int Dim, int Layout = Eigen::ColMajor>
struct State {
  using Scalar = S;
  using Weights = Planes<Scalar, Classes, Dim, Layout>;

  Weights running;
  /// The sum of update x (visits before it). The mean of the weights over T visits is running - lag / T, so the
  /// average costs nothing on a visit without an update.
  Planes<Wide<Scalar>, Classes, Dim, Layout> lag;
  Weights pocket;
  PerPlane<History, Classes> history;
  /// At least the size of every weight, and of lag / (visits + 1). While it is small, nothing can overflow.
  Wide<Scalar> reach = 0;

  State() = default;
  State(Index planes, Index dimension, Keep keep) : running(planes, dimension), history(planes) {
    if (keep == Keep::Average) lag = {planes, dimension};
    if (keep == Keep::Pocket) pocket = {planes, dimension};
  }

  /// The perceptron update: w += step * x and b += step, where step = y * rate.
  template <class Row>
  EIGEN_ALWAYS_INLINE void update(Index k, Scalar step, const Row& x, Count visits_before, const Options& options) {
    add(running, k, step, x, options.fit_bias);
    if (options.keep == Keep::Average) add(lag, k, lag_step(step, visits_before), x, options.fit_bias);
    history[k].last_update = visits_before + 1;
  }

  /// Throws if that update would overflow.
  template <class Row>
  EIGEN_DONT_INLINE void require_room(Index k, Scalar step, const Row& x, Count visits_before,
                                      const Options& options) const {
    require_room_in(running, k, step, x, options.fit_bias);
    if (options.keep == Keep::Average) require_room_in(lag, k, lag_step(step, visits_before), x, options.fit_bias);
  }

  /// A weight of plane k as `keep` returns it, `later` visits from now; the bias for j < 0.
  Scalar kept(Keep keep, Index k, Index j, Count later = 0) const {
    const auto of = [&](const auto& planes) { return j < 0 ? planes.bias.coeff(k) : planes.normal(k).coeff(j); };
    if (history[k].keeps_running || keep == Keep::Last || keep == Keep::Vote) return of(running);
    if (keep == Keep::Pocket) return of(pocket);
    return static_cast<Scalar>(of(running) - of(lag) / static_cast<Wide<Scalar>>(history[k].visits + later));
  }

  Weights kept(Keep keep, Count later = 0) const {
    Weights planes = running;
    for (Index j = 0; j < running.dimension(); ++j) {
      for (Index k = 0; k < running.count(); ++k) planes.normal(k).coeffRef(j) = kept(keep, k, j, later);
    }
    for (Index k = 0; k < running.count(); ++k) planes.bias[k] = kept(keep, k, -1, later);
    return planes;
  }

  /// Raises `reach` to cover the weights as they stand, and returns whether they are all finite.
  bool measure() {
    bool finite = true;
    const auto take = [&](const auto& values) {
      for (Index i = 0; i < values.size(); ++i) {
        finite = finite && is_finite(values.data()[i]);
        reach = std::max<Wide<Scalar>>(reach, std::abs(values.data()[i]));
      }
    };
    const auto take_planes = [&](const auto&... planes) { ((take(planes.weights), take(planes.bias)), ...); };
    take_planes(running, lag, pocket);
    return finite;
  }

  /// Copies `count` planes of `other` with their past, from its `from` to our `to`.
  template <class Other>
  void copy(Index to, const Other& other, Index from, Index count) {
    running.copy(to, other.running, from, count);
    lag.copy(to, other.lag, from, count);
    pocket.copy(to, other.pocket, from, count);
    for (Index k = 0; k < count; ++k) history[to + k] = other.history[from + k];
  }

 private:
  static Wide<Scalar> lag_step(Scalar step, Count visits) {
    return rounded_product<Wide<Scalar>>(step, static_cast<Wide<Scalar>>(visits));
  }

  template <class Target, Real Step, class Row>
  EIGEN_ALWAYS_INLINE static void add(Target& planes, Index k, Step step, const Row& x, bool fit_bias) {
    add_scaled(planes.normal(k), step, x);
    if (fit_bias) planes.bias.coeffRef(k) += step;
  }

  template <class Target, Real Step, class Row>
  static void require_room_in(const Target& planes, Index k, Step step, const Row& x, bool fit_bias) {
    bool fits = is_finite(step) && (!fit_bias || is_finite(planes.bias[k] + step));
    if constexpr (Target::binary && Target::dim == Eigen::Dynamic && EigenDense<Row>) {
      // Lengths come from vectors, and nearly always settle it.
      if (fits && is_finite(4 * (length_bound(planes.weights) + std::abs(step) * length_bound(x)))) return;
    }
    for_each_entry(x, [&, w = planes.normal(k)](Index j, Step value) {
      fits &= is_finite(w.coeff(j) + rounded_product(step, value));
    });
    if (!fits) fail_overflow("a weight");
  }
};

/// Whether nothing can overflow with weights of at most `reach` and rows no longer than `length`: no weight, score or
/// lag, nor the squares of |w| in Wide.
template <Real Scalar>
bool has_room(Wide<Scalar> reach, Wide<Scalar> length, Index dimension) {
  const Wide<Scalar> score = (reach + 1) * (length + 1) * std::sqrt(static_cast<Wide<Scalar>>(dimension + 1));
  return is_finite(score) && score < std::min<Wide<Scalar>>(std::numeric_limits<Scalar>::max() / 8, 1e150);
}

/// y * rate * row weight, in the model's scalar.
template <Real Scalar>
Scalar step_of(int sign, const Options& options, double row_weight) {
  return static_cast<Scalar>(sign) * static_cast<Scalar>(rounded_product(options.learning_rate, row_weight));
}

}  // namespace perceptron::detail
