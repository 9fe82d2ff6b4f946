#pragma once

#include "../core/arithmetic.hpp"

namespace perceptron {

/// Which rows come next. An epoch is as many visits as there are rows, in every order.
enum class Order {
  Cyclic,              ///< first row to last, again and again
  RepeatUntilCorrect,  ///< the same, but stay on a row until it is right
  Shuffle,             ///< a new random order each epoch
  RandomMistake,       ///< a new random order after each update: a uniform pick among the mistakes
};

/// Which weights a model returns and predicts with.
enum class Keep {
  Last,     ///< the running weights
  Average,  ///< their mean over every visit
  Pocket,   ///< those with the fewest training errors after any update
  Vote,     ///< all of them, voting by how long each lasted (DualPerceptron only)
};

/// How large an update is.
enum class Update {
  Fixed,              ///< the learning rate
  PassiveAggressive,  ///< the smallest that gives the row its margin, but at most that rate (primal models only)
};

enum class Multiclass {
  Joint,      ///< add the row to its class and subtract it from the best rival
  OneVsRest,  ///< one binary perceptron for each class
};

/// The defaults are the textbook's algorithm.
struct Options {
  double learning_rate = 1;  ///< the size of an update; > 0
  bool fit_bias = true;      ///< false leaves the bias where it started
  double update_margin = 0;  ///< a row is a mistake when y * score <= this; >= 0
  Order order = Order::Cyclic;
  std::uint64_t seed = 0;  ///< for the two random orders
  Keep keep = Keep::Last;
  int threads = 1;  ///< >= 1; never changes a result
  /// The bytes of kernel values that a dual model may keep while it trains.
  std::size_t gram_budget = std::size_t{1} << 31U;
  /// Update::PassiveAggressive takes an `update_margin` of 0 as 1.
  Update update = Update::Fixed;

  bool operator==(const Options&) const = default;
};

namespace detail {

/// The margin that an update aims at. Without one, a passive-aggressive step would always be 0.
inline double margin_of(const Options& options) {
  return options.update == Update::PassiveAggressive && options.update_margin == 0 ? 1 : options.update_margin;
}

template <Real Scalar>
const Options& checked(const Options& options, bool dual, bool binary) {
  if (!is_positive(options.learning_rate) || !is_positive(static_cast<Scalar>(options.learning_rate))) {
    fail("learning_rate must be finite and > 0 in the model's scalar type");
  }
  if (!is_finite(options.update_margin) || options.update_margin < 0) fail("update_margin must be finite and >= 0");
  if (options.threads < 1) fail("threads must be >= 1, but is ", options.threads);
  if (options.order < Order::Cyclic || options.order > Order::RandomMistake) fail("order is not one of Order's values");
  if (options.keep < Keep::Last || options.keep > Keep::Vote) fail("keep is not one of Keep's values");
  if (options.keep == Keep::Vote && !(dual && binary))
    fail("Keep::Vote needs the binary dual model; use Keep::Average here");
  if (options.update != Update::Fixed && (dual || options.update != Update::PassiveAggressive)) {
    fail("update must be Update::Fixed or, for a primal model, Update::PassiveAggressive");
  }
  return options;
}

}  // namespace detail
}  // namespace perceptron
