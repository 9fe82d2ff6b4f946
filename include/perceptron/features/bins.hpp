#pragma once

#include "../core/random.hpp"
#include "number.hpp"

namespace perceptron::feature {

/// A column of numbers, cut at edges that share the training values out. A missing number is the mean, and sets a
/// feature of its own if training had any.
///
/// Each bin is one feature: a ramp that climbs from 0 to 1 across it, less its mean. A weighted sum of ramps is any
/// broken line, so a linear model can follow a curve. As a rank, the ramps are added up into one feature, together with
/// a clipped z-score. That evens out a skewed column for a kernel, and still tells far values from near ones.
struct Bins {
  static constexpr std::string_view kind = "bins";
  static constexpr Role role = Role::Number;
  static constexpr Index bins_of_a_rank = 16;

  Number number{};
  List<double> edges{};    ///< ascending; at least one
  List<double> centres{};  ///< the mean of each ramp
  double height = 1;       ///< of the ramps, so that every column varies about as much as a category does
  bool as_rank = false;
  bool flags_missing = false;

  /// The edges come from a random sample of the values.
  struct Survey {
    Index bins = 0;
    Count missing = 0;
    Number::Survey moments{};
    List<double> sample{};
    detail::Random random{0};

    Observe observer(const Table& table, const Column& column) {
      return [this, cells = table.numbers(column)](Rows rows) {
        for (const int row : rows) add(cells[row]);
      };
    }

    void add(double value) {
      moments.add(value);
      if (std::exchange(missing, moments.missing) < moments.missing) return;
      if (sample.ssize() < std::clamp<Index>(4 * bins * bins, 768, 16384)) return sample.push_back(value);
      const Index place = random.below(std::min<Count>(moments.count, limits::rows));
      if (place < sample.ssize()) sample[place] = value;
    }

    Bins fit(Column& column, const Recipe& recipe) const {
      Bins fitted{.number = moments.fit(column, {}), .as_rank = recipe.ranks};
      fitted.flags_missing = missing > 0 && !column.empty;
      List<double> sorted = sample;
      std::sort(sorted.begin(), sorted.end());
      if (fitted.number.deviation == 0) sorted = {fitted.number.mean};
      fitted.edges = edges_of(sorted);
      // If the sample missed the few values that differ, the mean still shows on which side they lie.
      if (fitted.edges.size() == 1 && fitted.number.deviation > 0) {
        const double far_end = sorted[0] + std::copysign(moments.farthest, fitted.number.mean - sorted[0]);
        if (far_end != sorted[0]) fitted.edges = {std::min(sorted[0], far_end), std::max(sorted[0], far_end)};
      }
      if (!fitted.as_rank) fitted.centre_on(sorted);
      return fitted;
    }

    /// Each distinct value counts by the root of its rows. Plain quantiles would all fall on the 0 of a column that is
    /// nearly always 0.
    List<double> edges_of(const List<double>& sorted) const {
      List<double> distinct;
      List<double> middles;
      double total = 0;
      for (auto at = sorted.begin(), end = at; at != sorted.end(); at = end) {
        end = std::find_if(at, sorted.end(), [&](double value) { return value != *at; });
        const double root = std::sqrt(static_cast<double>(end - at));
        distinct.push_back(*at);
        middles.push_back((total += root) - root / 2);
      }
      if (distinct.ssize() <= bins + 1) return distinct;
      const double step = (middles.back() - middles[0]) / static_cast<double>(bins);
      List<double> found{distinct[0]};
      for (Index i = 1; i < distinct.ssize(); ++i) {
        const auto bin_of = [&](Index at) { return std::floor((middles[at] - middles[0]) / step + 1e-9); };
        if (bin_of(i) > bin_of(i - 1)) found.push_back(distinct[i]);
      }
      return found;
    }
  };

  static std::optional<Survey> survey(const Recipe& recipe) {
    if (!recipe.cuts_numbers()) return std::nullopt;
    return Survey{recipe.ranks ? bins_of_a_rank : recipe.bins};
  }

  Index bins() const { return edges.ssize() - 1; }
  Index size() const { return (as_rank ? std::min<Index>(bins(), 1) : bins()) + (flags_missing ? 1 : 0); }
  Index filled() const { return size(); }
  static Scaling scaling() { return Scaling::Standard; }

  /// From 0 at the first edge to bins() at the last. Ramp b is this less b, held between 0 and 1.
  double position(double value) const {
    if (value <= edges[0]) return 0;
    if (value >= edges.back()) return static_cast<double>(bins());
    Index bin = 0;  // This search has no branches, which a processor could not guess.
    for (Index left = bins(); left > 1; left -= left / 2) bin += Index{edges[bin + left / 2] <= value} * (left / 2);
    return static_cast<double>(bin) + (value - edges[bin]) / (edges[bin + 1] - edges[bin]);
  }
  static double ramp(double position, Index bin) {
    const auto whole = static_cast<Index>(position);  // Comparing these, and not doubles, needs no branch.
    return static_cast<double>(bin < whole) +
           static_cast<double>(bin == whole) * (position - static_cast<double>(whole));
  }

  /// The features of one cell, numbered from `first`.
  void put(double cell, std::size_t at, Index first, const Sink& sink) const {
    const bool missing = !detail::is_finite(cell);
    const double place = position(missing ? number.mean : cell);
    if (!as_rank) {
      for (Index b = 0, count = bins(); b < count; ++b) sink.put(at, first + b, (ramp(place, b) - centres[b]) * height);
    } else if (bins() > 0) {
      const double z_part = std::min(std::max(number.encoded(cell) / 3.5, -1.5), 1.5);
      sink.put(at, first, place / static_cast<double>(bins()) - 0.5 + z_part);
    }
    if (missing && flags_missing) sink.put(at, first + size() - 1, 1);
  }

  Encode encoder(const Table& table, const Column& column) const {
    return [this, cells = table.numbers(column)](Rows rows, const Sink& sink) {
      for (std::size_t at = 0; at < rows.size(); ++at) put(cells[rows[at]], at, 0, sink);
    };
  }

  bool encode(Values values, const Column& column, const Sink& sink) const {
    put(detail::read_value<double>(values[0], column), 0, 0, sink);
    return true;
  }

  std::string name(const Column& column, Index feature) const {
    if (flags_missing && feature == size() - 1) return column.name + " is missing";
    if (as_rank) return column.name;
    return detail::joined(column.name, " from ", to_text(edges[feature], 6), " to ", to_text(edges[feature + 1], 6));
  }
  /// A ramp's typical value is its climb across the bin.
  double typical(Index feature) const { return as_rank || feature == bins() ? 1 : height; }

  template <class Archive, class Self>
  static void transfer(Archive& archive, Self& self, Matching matching) {
    Number::transfer(archive, self.number, matching);
    archive.field("height-rank-missing", self.height, self.as_rank, self.flags_missing);
    archive.list("edges", self.edges);
    archive.list("centres", self.centres);
    archive.require(
        !self.edges.empty() && self.centres.ssize() == (self.as_rank ? 0 : self.bins()) &&
            std::adjacent_find(self.edges.begin(), self.edges.end(), std::greater_equal<>()) == self.edges.end(),
        "the edges are out of order, or do not fit the centres");
  }

  std::string export_to(Source& source, Index column) const {
    source.set("mean", column, number.mean);
    source.set("scale", column, as_rank ? number.deviation : height);
    if (number.deviation > 0)
      source.amplification += std::abs(number.mean) / number.deviation * static_cast<double>(size());
    source.set("first_edge", column, source.size("edges"));
    source.set("bin_count", column, bins());
    source.set("missing_feature", column, flags_missing ? size() - 1 : -1);
    for (Index b = 0; b <= bins(); ++b) {
      source.add("edges", edges[b]);
      if (!as_rank) source.add("centres", b < bins() ? centres[b] : 0.0);
    }
    source.define(detail::joined(
        R"(
static inline double held(double value, double low, double high) { return value < low ? low : value > high ? high : value; }

static inline void put_number(Sink* to, int j, int first, double cell) {
  const double value = cell == cell ? cell : mean[j];
  const double* edge = edges + first_edge[j];
  double position = 0;
  for (int b = 0; b < bin_count[j] && value > edge[b]; ++b) position = b + held((value - edge[b]) / (edge[b + 1] - edge[b]), 0, 1);
)",
        as_rank
            ? R"(  if (bin_count[j] > 0) put(to, first, position / bin_count[j] - 0.5 + held((value - mean[j]) / scale[j] / 3.5, -1.5, 1.5));)"
            : R"(  for (int b = 0; b < bin_count[j]; ++b) put(to, first + b, (held(position - b, 0, 1) - centres[first_edge[j] + b]) * scale[j]);)",
        R"(
  if (cell != cell && missing_feature[j] >= 0) put(to, first + missing_feature[j], 1);
}
)"));
    return "put_number(to, j, first_feature[j], values[j]);";
  }

 private:
  /// A column that is nearly always the same is not blown up to vary like the others.
  void centre_on(const List<double>& values) {
    const auto count = static_cast<double>(values.size());
    centres.resize(bins());
    double squares = 0;
    for (const double value : values) {
      const double place = position(value);
      for (Index b = 0; b < bins(); ++b) {
        centres[b] += ramp(place, b);
        squares += detail::rounded_product(ramp(place, b), ramp(place, b));
      }
    }
    double variance = squares / count;
    for (double& centre : centres) {
      centre /= count;
      variance -= detail::rounded_product(centre, centre);
    }
    height = 0.7 / std::sqrt(std::max(variance, 0.2));
  }
};

}  // namespace perceptron::feature
