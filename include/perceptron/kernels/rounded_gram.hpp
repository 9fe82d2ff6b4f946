#pragma once

// A Gram matrix in 16 bits, for kernels whose values lie between 0 and 1.
//
// A dual run spends its time making columns of the Gram matrix and adding them to the rows' scores, and both take time
// in proportion to the bytes. Rounded to 2^-15, a value errs by far less than a typical margin, and takes a quarter of
// the room of a double. This is not a filter, because it can change the result: a run on these values is a perceptron
// of its own, whose score is the kept sum. That result depends on neither the vector width nor the budget.

#include "../filters/plain.hpp"
#include "../simd/fixed.hpp"
#include "expansion.hpp"

namespace perceptron::detail {

/// Columns are computed when their rows are first updated, and kept while the budget lasts.
template <std::same_as<DenseRows<float>> Source, BuiltInKernel K>
class RoundedGram {
 public:
  /// So many columns are computed for little more than the price of two.
  static constexpr auto batch = static_cast<Index>(simd::rows_at_once);

  RoundedGram(const Source& rows, Span /*active*/, const K& kernel, const Options& options)
      : rows_(rows),
        kernel_(kernel),
        panels_(panels_of<float>(rows, kernel)),
        length_(panels_.ssize() * panel_width),
        room_(static_cast<Index>(std::min(options.gram_budget / 2 / static_cast<std::size_t>(length_),
                                          static_cast<std::size_t>(rows.size())))),
        values_((room_ + 1) * length_),
        places_(static_cast<std::size_t>(rows.size()), -1) {}

  /// The scores that the run starts from, with a row for each training row and a column for each plane. Empty means 0.
  Matrix<double> earlier_scores;

  const Source& rows() const { return rows_; }
  const K& kernel() const { return kernel_; }
  /// The length of a column: the number of rows, rounded up to whole panels.
  Index length() const { return length_; }
  bool holds(Index row) const { return places_[row] >= 0; }

  /// The column of a row. If it is not held, it is computed, and with it those of `likely()` if there is room.
  template <std::invocable Likely>
  const std::uint16_t* column(Index row, const Likely& likely) {
    if (holds(row)) return values_.data() + places_[row] * length_;
    return compute(row, used_ + batch <= room_ ? likely() : List<int>());
  }

 private:
  [[gnu::noinline]] const std::uint16_t* compute(Index row, List<int> wanted) {
    wanted.insert(wanted.begin(), static_cast<int>(row));
    std::uint16_t* first = values_.data() + used_ * length_;
    for (Index p = 0; p < panels_.ssize(); ++p) {
      panels_[p].for_each(rows_, Span::of(wanted), [&](Index at, const PanelValues<float>& values) {
        simd::call<simd::ToFixed>(values.data(), first + at * length_ + p * panel_width);
      });
    }
    for (Index at = 0; at < wanted.ssize() && used_ < room_; ++at) places_[wanted[at]] = used_++;
    return first;
  }

  Source rows_;
  const K& kernel_;
  List<Panel<float, false, K>> panels_;
  Index length_;
  Index room_;
  Index used_ = 0;
  simd::Buffer<std::uint16_t> values_;  ///< the columns that are held, and one that is passing through
  List<Index> places_;
};

/// The MistakeFinder for a RoundedGram.
template <class Values, class Weights>
class RoundedSums {
 public:
  using Scalar = float;

  RoundedSums(Values& gram, const Weights& planes, const Task& task)
      : gram_(gram), planes_(planes), task_(task), sums_(gram.length() * planes.count(), 0), moves_(planes.count()) {
    scores_.resize(planes.count());
    for (Index k = 0; k < gram.earlier_scores.cols(); ++k) {
      Eigen::Map<Vector<float>>(&sums_[k * gram.length()], gram.rows().size()) =
          gram.earlier_scores.col(k).template cast<float>();
    }
    for (const int row : support_of(planes)) {
      for (Index k = 0; k < planes.count(); ++k) {
        if (const float coefficient = planes.normal(k).coeff(row); coefficient != 0) moved(k, row, coefficient);
      }
    }
  }

  Index next_suspect(Span span, const Rule& /*rule*/) {
    coming_ = span;
    return 0;
  }

  const auto& scores(Index row, const Rule& /*rule*/) {
    for (Index k = 0; k < planes_.count(); ++k) {
      scores_.coeffRef(k) = double{sums_[k * gram_.length() + row]} + planes_.bias.coeff(k);
    }
    if (task_.may_overflow && !is_finite(scores_.sum())) fail_overflow("a score");
    return scores_;
  }

  void moved(Index k, Index row, float step) {
    const std::uint16_t* column = gram_.column(row, [&] { return next_mistakes(row); });
    simd::call<simd::AddFixed>(sums_.data() + k * gram_.length(), step, column, gram_.length());
  }

 private:
  /// Rows that come soon after this one, lack their columns, and would be mistakes if they came now.
  [[gnu::noinline]] List<int> next_mistakes(Index after) {
    List<int> rows;
    for (Index at = 0; at < std::min<Index>(coming_.size, 512) && rows.ssize() + 1 < Values::batch; ++at) {
      const Index row = coming_[at];
      if (row == after || gram_.holds(row)) continue;
      if (task_.rule.judge(task_.targets.label(row), scores(row, task_.rule), moves_)) {
        rows.push_back(static_cast<int>(row));
      }
    }
    return rows;
  }

  Values& gram_;
  const Weights& planes_;
  const Task& task_;
  simd::Buffer<float> sums_;  ///< a column's length for each plane
  Span coming_;
  Moves<Weights::classes> moves_;
  Vector<double, Weights::classes> scores_;
};

template <Rows Source, Kernel K, class Weights>
MistakeFinder auto finder_for(RoundedGram<Source, K>& gram, const Weights& planes, const Task& task) {
  return RoundedSums<RoundedGram<Source, K>, Weights>(gram, planes, task);
}

}  // namespace perceptron::detail
