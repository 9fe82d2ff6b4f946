#pragma once

// The result of `separability`, and the checks that alone may give it a verdict. The searches only make suggestions.

#include <map>

#include "../models/primal.hpp"

namespace perceptron {

enum class Verdict { Separable, Inseparable, Undecided };

constexpr std::string_view to_string(Verdict verdict) {
  return verdict == Verdict::Separable ? "separable" : verdict == Verdict::Inseparable ? "inseparable" : "undecided";
}

struct WitnessRow {
  Index row;
  double weight;
};

/// Lengths and margins are those of the rows with a final 1 for the bias, as in Novikoff's theorem.
template <Real Scalar>
struct Separability {
  /// In each column, a witness's sum of weight * y * x is within this share of the largest magnitude in its rows.
  static constexpr double tolerance = 1e-11;

  Verdict verdict = Verdict::Undecided;
  double radius = 0;          ///< the length of the longest row
  double margin = 0;          ///< that of `separator`, so the best margin is at least this; 0 without one
  double margin_at_most = 0;  ///< the best margin is at most this
  /// (radius / margin)^2: a perceptron that starts from zero makes no more updates than this. Without a separator, it
  /// is the largest double.
  double mistake_bound = std::numeric_limits<double>::max();
  /// If separable: right on every row, by the plain score.
  Perceptron<Scalar> separator;
  /// If inseparable: rows, ascending, whose weighted means in the two classes coincide. In each class the weights sum
  /// to 1. Without a bias, all the weights together sum to 1, and the sum of weight * y * x is 0.
  std::vector<WitnessRow> witness;

  /// The separator's margin is the best to six digits.
  bool margin_is_best() const { return verdict == Verdict::Separable && margin_at_most <= margin * (1 + 1e-6); }
};

namespace detail {

/// Takes the weights, with the bias last, if the plain score separates with them, and by more than before.
template <Rows Source, Real Scalar>
void offer_separator(Separability<Scalar>& proof, const Source& rows, const Targets& targets,
                     const EigenVector auto& found, bool bias) {
  const Vector<Scalar> w = found.template cast<Scalar>();
  const auto length = static_cast<double>(w.template cast<Wide<Scalar>>().stableNorm());
  if (!is_positive(length) || !is_finite(w.sum())) return;
  const Span span = targets.active();
  double least = std::numeric_limits<double>::max();
  for (Index at = 0; at < span.size; ++at) {
    const auto score = plain_score(
        rows[span[at]], [&](Index j) { return w.coeff(j); }, w[rows.dimension()]);
    const double margin = targets.label(span[at]) * static_cast<double>(score) / length;
    if (!is_finite(margin) || margin <= proof.margin) return;
    least = std::min(least, margin);
  }
  proof.verdict = Verdict::Separable;
  proof.margin = least;
  proof.mistake_bound = (proof.radius / least) * (proof.radius / least);
  proof.separator = Perceptron<Scalar>(w.head(rows.dimension()), w[rows.dimension()], {.fit_bias = bias});
}

/// Takes the rows if their weighted sums cancel. With a bias, each column is measured from its value in the heaviest
/// row, so that a large offset, as in a timestamp, cannot hide a gap.
template <Rows Source, Real Scalar>
void offer_witness(Separability<Scalar>& proof, const Source& rows, const Targets& targets,
                   std::vector<WitnessRow> witness, bool bias) {
  if (witness.empty() || proof.verdict != Verdict::Undecided) return;
  std::sort(witness.begin(), witness.end(), [](WitnessRow a, WitnessRow b) { return a.weight > b.weight; });
  std::array<double, 2> totals{};
  const auto side = [&](WitnessRow entry) { return bias && targets.label(entry.row) > 0 ? 1U : 0U; };
  for (const WitnessRow entry : witness) totals[side(entry)] += entry.weight;
  if (!is_positive(totals[0]) || (bias && !is_positive(totals[1]))) return;

  struct Sum {
    long double centre = 0;
    long double signed_sum = 0;
    long double size = 0;
    long double largest = 0;
    std::size_t entries = 0;
  };
  std::map<Index, Sum> columns;
  for (const WitnessRow entry : witness) {
    for_each_entry(rows[entry.row], [&](Index j, long double value) {
      if (Sum& column = columns[j]; column.entries++ == 0) column.centre = value;
    });
  }
  for (WitnessRow& entry : witness) {
    entry.weight /= totals[side(entry)];
    for_each_entry(rows[entry.row], [&](Index j, long double value) {
      Sum& column = columns[j];
      if (bias && column.entries == witness.size()) value -= column.centre;
      column.signed_sum += entry.weight * targets.label(entry.row) * value;
      column.size += entry.weight * std::abs(value);
      column.largest = std::max(column.largest, std::abs(value));
    });
  }
  for (const auto& [j, column] : columns) {
    // A row of tiny weight must not widen the tolerance with a huge value.
    if (!(std::abs(column.signed_sum) <= proof.tolerance / 4 * std::min(column.largest, 1e4L * column.size))) return;
  }
  std::sort(witness.begin(), witness.end(), [](WitnessRow a, WitnessRow b) { return a.row < b.row; });
  proof.verdict = Verdict::Inseparable;
  proof.margin_at_most = 0;
  proof.witness = std::move(witness);
}

}  // namespace detail
}  // namespace perceptron
