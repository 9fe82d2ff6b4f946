#pragma once

#include <unordered_map>

#include "active_set.hpp"
#include "descent.hpp"
#include "proof.hpp"

namespace perceptron {

struct SeparabilityOptions {
  bool fit_bias = true;
  double work = 1e11;  ///< the budget, in dense multiply-adds; the default takes about ten seconds at most
};

namespace detail {

/// Runs the searches, cheapest first, until the checks in proof.hpp accept an answer.
template <Rows Source>
class SeparabilitySearch {
  using Scalar = typename Source::Scalar;
  using Signed = SignedRows<std::conditional_t<Source::sparse, SparseRows<double>, DenseRows<double>>>;

 public:
  SeparabilitySearch(const Source& rows, const Targets& targets, const SeparabilityOptions& options)
      : rows_(rows), targets_(targets), bias_(options.fit_bias), work_{options.work} {}

  Separability<Scalar> run() {
    const Span all = targets_.active();
    survey(rows_, all, [&](Index row, const auto& x) {
      const auto length = checked_length<Scalar>(x, row);
      double squares = bias_ ? 1 : 0;
      for_each_entry(
          x, [&](Index /*j*/, Scalar value) { squares += static_cast<double>(value) * static_cast<double>(value); });
      proof_.radius = std::max(proof_.radius, squares);
      return length;
    });
    if (!is_finite(proof_.radius)) fail_overflow("the length of a row");
    proof_.margin_at_most = proof_.radius = std::sqrt(proof_.radius);

    find_twins();
    // The margin can only be measured on the columns as they are. If those are too badly scaled to decide, standardised
    // columns still give the verdict.
    for (const bool standardise : {false, true}) {
      if (proof_.verdict != Verdict::Undecided || work_.left <= 0) break;
      const double kept_back = standardise ? 0 : work_.left / 3;
      work_.left -= kept_back;
      search(Signed(rows_, all, targets_, bias_, standardise), !standardise);
      work_.left += kept_back;
    }
    proof_.margin_at_most = std::max(proof_.margin_at_most, proof_.margin);
    return std::move(proof_);
  }

 private:
  /// Identical rows with opposite labels, or without a bias a row of zeros, settle it at once.
  void find_twins() {
    const Span all = targets_.active();
    std::unordered_map<std::uint64_t, Index> seen;
    seen.reserve(static_cast<std::size_t>(std::min<Index>(all.size, 1 << 16)));
    for (Index at = 0; at < all.size && proof_.verdict == Verdict::Undecided; ++at) {
      std::uint64_t hash = 0;
      for_each_entry(rows_[all[at]], [&](Index j, Scalar value) {
        const auto wide = static_cast<double>(value);
        std::uint64_t bits = 0;
        std::memcpy(&bits, &wide, sizeof bits);
        hash += value == 0 ? 0 : Random::mix(bits + 0x9E3779B97F4A7C15U * static_cast<std::uint64_t>(j + 1));
      });
      const Index twin = seen.try_emplace(hash, all[at]).first->second;
      if (hash == 0 && !bias_) offer_witness(proof_, rows_, targets_, {{all[at], 1}}, bias_);
      if (targets_.label(twin) != targets_.label(all[at])) {
        offer_witness(proof_, rows_, targets_, {{twin, 1}, {all[at], 1}}, bias_);
      }
    }
  }

  /// `measures` says that margins in these rows are those of the data.
  void offer(const Signed& rows, const Finding& finding, bool measures, bool may_be_witness) {
    offer_separator(proof_, rows_, targets_, rows.original(finding.w), bias_);
    if (measures) proof_.margin_at_most = std::min(proof_.margin_at_most, rows.margin_above(finding));
    if (may_be_witness) offer_witness(proof_, rows_, targets_, rows.witness(finding), bias_);
  }

  /// About the work that ActiveSet takes, or the largest double if its matrices would not fit in 256 MiB.
  static double exact_work(const Signed& rows) {
    const auto rank = static_cast<double>(std::min(rows.size(), rows.width()));
    const double entries = rank * static_cast<double>(rows.width());
    return entries > 1 << 24 ? std::numeric_limits<double>::max() : 8 * rank * entries;
  }

  void solve_exactly(const Signed& rows, bool measures) {
    if (rows.width() > 0) offer(rows, ActiveSet(rows, work_).solve(), measures, true);
  }

  bool finished(bool measures) const {
    return proof_.verdict == Verdict::Inseparable ||
           (measures ? proof_.margin_is_best() : proof_.verdict == Verdict::Separable);
  }

  void search(const Signed& rows, bool measures) {
    const double exact = exact_work(rows);
    const double start = work_.left;
    if (exact > 1e8) {
      // A witness among some rows is one for all, so the rows that the descent cannot settle are solved exactly.
      Descent descent(rows);
      const auto allowance = [&] {
        return std::min(exact / 4, start / (exact < start || proof_.verdict == Verdict::Separable ? 4 : 1));
      };
      for (int rounds = 1; !finished(measures) && start - work_.left < allowance();
           rounds = std::min(2 * rounds, 256)) {
        const double before = work_.left;
        descent.improve(work_, rounds);
        offer(rows, descent.finding(), measures, false);
        if (proof_.verdict != Verdict::Undecided) continue;
        const List<int> suspects = descent.suspects(static_cast<Index>(std::cbrt((before - work_.left) / 400)) + 8);
        if (suspects.empty()) break;
        const Signed few(rows_, Span::of(suspects), targets_, bias_, !measures);
        if (exact_work(few) < work_.left) solve_exactly(few, measures);
      }
    }
    if (!finished(measures) && exact < std::max(start, 1e8)) solve_exactly(rows, measures);
  }

  const Source& rows_;
  const Targets& targets_;
  bool bias_;
  Work work_;
  Separability<Scalar> proof_;
};

}  // namespace detail

/// Whether a hyperplane separates the labels -1 and +1, with a proof either way, or Undecided if the work or the
/// precision of double runs out. It never guesses.
template <TrainingSet Data>
auto separability(const Data& data, const SeparabilityOptions& options = {}) {
  if (!detail::is_positive(options.work)) detail::fail("work must be finite and > 0");
  const detail::Targets targets(data, detail::Labels::Signs);
  if (options.fit_bias) targets.require_two_classes();
  detail::require_shape(1, detail::dimension_of(data));
  return detail::with_rows<typename FeaturesOf<Data>::Scalar, Eigen::Dynamic>(
      data, [&](const auto& rows) { return detail::SeparabilitySearch(rows, targets, options).run(); });
}

}  // namespace perceptron
