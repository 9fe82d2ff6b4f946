#pragma once

#include <algorithm>
#include <array>

#include "../core/types.hpp"

namespace perceptron::detail {

/// For many classes it is quicker to find the top score first, as four independent maxima, and then look for its class.
template <class Scores>
[[gnu::noinline]] Index best_of_many(const Scores& scores, Index except) {
  const auto first = scores.coeff(except == 0 ? 1 : 0);
  std::array tops{first, first, first, first};
  const auto take = [&](Index k, Index end) {
    for (; k + 4 <= end; k += 4) {
      tops = {std::max(tops[0], scores.coeff(k)), std::max(tops[1], scores.coeff(k + 1)),
              std::max(tops[2], scores.coeff(k + 2)), std::max(tops[3], scores.coeff(k + 3))};
    }
    for (; k < end; ++k) tops[0] = std::max(tops[0], scores.coeff(k));
  };
  take(0, std::min(except, scores.size()));
  if (except < scores.size()) take(except + 1, scores.size());
  const auto top = std::max({tops[0], tops[1], tops[2], tops[3]});
  Index best = 0;
  while (scores.coeff(best) < top || best == except) ++best;
  return best;
}

/// The class with the highest score, other than `except`. The lowest class wins a tie.
template <class Scores>
Index best_class(const Scores& scores, Index except = std::numeric_limits<Index>::max()) {
  if (scores.size() > 24) return best_of_many(scores, except);
  Index best = except == 0 ? 1 : 0;
  auto top = scores.coeff(best);
  // This is arithmetic and not an `if`, because a processor cannot guess which class will win.
  for (Index i = 1; i < scores.size() - (except < scores.size() ? 1 : 0); ++i) {
    const Index k = i + static_cast<Index>(i >= except);
    best = std::max(best, k * static_cast<Index>(scores.coeff(k) > top));
    top = std::max(top, scores.coeff(k));
  }
  return best;
}

}  // namespace perceptron::detail
