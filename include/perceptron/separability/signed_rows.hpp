#pragma once

#include "../data/row_arithmetic.hpp"
#include "../data/rows.hpp"
#include "../data/targets.hpp"
#include "../simd/dots.hpp"
#include "proof.hpp"

namespace perceptron::detail {

/// Counts multiply-adds, so that a search ends at the same point on every machine.
struct Work {
  double left;
  /// Returns whether any is left.
  bool spend(double amount) { return (left -= amount) > 0; }
};

/// What a search knows. Any w gives a lower bound on the best margin, min z.w / |w|, and any multipliers m >= 0 give an
/// upper bound, |sum of m z| / sum of m. When that is 0, they are a witness that the classes' hulls meet.
struct Finding {
  Vector<double> w;
  List<std::pair<Index, double>> multipliers;
};

/// The rows z = y (x, 1), without the columns that are 0 in all of them. The data is separable when some w has
/// z.w > 0 for every z. With `standardise`, columns are centred and scaled and rows get length 1, which keeps the
/// verdict and changes the margin. Sparse rows are centred only in columns that they all fill.
template <Rows Stored>
class SignedRows {
  static constexpr bool sparse = Stored::sparse;

 public:
  using Scalar = typename Stored::Scalar;
  using Values = Vector<Scalar>;

  template <Rows Source>
  SignedRows(const Source& rows, Span span, const Targets& targets, bool bias, bool standardise)
      : span_(span), dimension_(rows.dimension()), bias_(bias) {
    const List<int> places = find_columns(rows);
    centres_.setZero(columns_.ssize());
    scales_.setOnes(columns_.ssize());
    if (standardise) find_scales(rows, places);
    store_.width = columns_.ssize() + (bias ? 1 : 0);
    store_.values.reserve(sparse ? entries_ + span.size : span.size * store_.width);
    for (Index at = 0; at < span.size; ++at) {
      const double y = targets.label(span[at]);
      const auto put = [&](Index place, double value) {
        if constexpr (sparse) {
          store_.add_entry(place, value);
        } else {
          store_.values.push_back(value);
        }
      };
      for_each_entry(rows[span[at]], [&](Index j, auto given) {
        const auto value = static_cast<double>(given);
        const Index place = places[j];
        if (place >= 0) put(place, y * (standardise ? (value - centres_.coeff(place)) / scales_.coeff(place) : value));
      });
      if (bias) put(columns_.ssize(), y);
      if constexpr (sparse) {
        store_.end_row();
      } else {
        ++store_.height;
      }
    }
    squares_.resize(span.size);
    lengths_.setOnes(span.size);
    for (Index i = 0; i < size(); ++i) {
      if (standardise) lengths_[i] = std::max(stored(i).stableNorm(), std::numeric_limits<double>::min());
      if (standardise) stored(i) /= lengths_[i];
      squares_[i] = stored(i).squaredNorm();
    }
  }

  Index size() const { return span_.size; }
  Index width() const { return store_.width; }
  auto operator[](Index i) const { return store_.rows()[i]; }
  double squares(Index i) const { return squares_.coeff(i); }
  double radius() const { return std::sqrt(squares_.maxCoeff()); }
  /// The work of one dot product. A scattered multiply-add takes about as long as eight in a vector.
  double row_work() const {
    return (sparse ? 8.0 : 1.0) * static_cast<double>(store_.values.size()) / static_cast<double>(size()) + 16;
  }
  Index source_row(Index i) const { return span_[i]; }

  double dot(Index i, const Values& w) const {
    if constexpr (sparse) {
      return plain_score((*this)[i], [&](Index j) { return w.coeff(j); }, 0.0);
    } else {
      return (*this)[i].dot(w);
    }
  }
  /// Calls take(i, dot(i, w)) for each of `rows`.
  template <std::invocable<Index, double> Take>
  void for_each_dot(Span rows, const Values& w, const Take& take) const {
    std::array<simd::Products<Scalar>, 64> products;
    for (Index first = 0; first < rows.size; first += std::ssize(products)) {
      const Span part = rows.part(first, std::ssize(products));
      const simd::RowList<Scalar> list{store_.values.data(), width(), width(), part, 0};
      const bool in_bulk = !sparse && width() >= 4;
      if (in_bulk) simd::call<simd::RowProducts<false>>(&list, part.size, w.data(), products.data());
      for (Index at = 0; at < part.size; ++at) {
        take(part[at], in_bulk ? products.data()[at].with_other : dot(part[at], w));
      }
    }
  }
  void add_to(Values& w, double step, Index i) const { add_scaled(w.head(w.size()), step, (*this)[i]); }

  /// An upper bound on the best margin of these rows.
  double margin_above(const Finding& finding) const {
    Values sum = Values::Zero(width());
    double total = 0;
    double size = 0;
    for (const auto& [i, multiplier] : finding.multipliers) {
      add_to(sum, multiplier, i);
      total += multiplier;
      size += multiplier * std::sqrt(squares(i));
    }
    const double bound = (sum.norm() + 8 * std::numeric_limits<double>::epsilon() * size) / total;
    return is_finite(bound) ? bound : radius();
  }

  /// The multipliers as weights on the data's rows, without those that are only rounding noise.
  std::vector<WitnessRow> witness(const Finding& finding) const {
    const auto size_of = [&](const auto& entry) { return entry.second * std::sqrt(squares(entry.first)); };
    double largest = 0;
    for (const auto& entry : finding.multipliers) largest = std::max(largest, size_of(entry));
    std::vector<WitnessRow> rows;
    for (const auto& entry : finding.multipliers) {
      if (size_of(entry) > 1e-13 * largest) {
        rows.push_back({source_row(entry.first), entry.second / lengths_[entry.first]});
      }
    }
    return rows;
  }

  /// The weights over the original columns, with the bias last, that score as `w` does here.
  Values original(const Values& w) const {
    Values weights = Values::Zero(dimension_ + 1);
    if (bias_) weights[dimension_] = w[columns_.ssize()];
    for (Index place = 0; place < columns_.ssize(); ++place) {
      weights[columns_[place]] = w[place] / scales_[place];
      weights[dimension_] -= weights[columns_[place]] * centres_[place];
    }
    return weights;
  }

 private:
  Eigen::Map<Values> stored(Index i) {
    if constexpr (sparse) {
      return {store_.values.data() + store_.starts[i], store_.starts[i + 1] - store_.starts[i]};
    } else {
      return {store_.values.data() + i * store_.width, store_.width};
    }
  }

  /// The place of each column here, or -1.
  template <Rows Source>
  List<int> find_columns(const Source& rows) {
    List<int> places;
    places.resize(dimension_, -1);
    for (Index at = 0; at < span_.size; ++at) {
      for_each_entry(rows[span_[at]], [&](Index j, auto value) {
        places[j] = value == 0 ? places[j] : 0;
        ++entries_;
      });
    }
    for (Index j = 0; j < dimension_; ++j) {
      if (places[j] < 0) continue;
      places[j] = static_cast<int>(columns_.ssize());
      columns_.push_back(j);
    }
    return places;
  }

  /// The median of each column, and the median distance from it of the values that differ, so that one wild value
  /// cannot flatten the rest.
  template <Rows Source>
  void find_scales(const Source& rows, const List<int>& places) {
    List<List<double>> values(columns_.size());
    for (Index at = 0; at < span_.size; ++at) {
      for_each_entry(rows[span_[at]], [&](Index j, auto value) {
        if (places[j] >= 0) values[places[j]].push_back(static_cast<double>(value));
      });
    }
    const auto median = [](List<double>& list) {
      std::nth_element(list.begin(), list.begin() + list.ssize() / 2, list.end());
      return list[list.ssize() / 2];
    };
    for (Index place = 0; place < columns_.ssize(); ++place) {
      List<double>& column = values[place];
      if (bias_ && column.ssize() == span_.size) centres_[place] = median(column);
      for (double& value : column) value = std::abs(value - centres_[place]);
      std::erase(column, 0.0);
      if (!column.empty()) scales_[place] = median(column);
    }
  }

  Span span_;
  Index dimension_;
  bool bias_;
  Index entries_ = 0;
  List<Index> columns_;
  Values centres_;
  Values scales_;
  Store<double, sparse> store_;
  Values squares_;
  Values lengths_;  ///< what each row was divided by
};

}  // namespace perceptron::detail
