#pragma once

#include "feature.hpp"

namespace perceptron::feature {

/// A column of numbers is one feature: (x - mean) / deviation, by the training rows. A missing number is the mean.
struct Number {
  static constexpr std::string_view kind = "number";
  static constexpr Role role = Role::Number;

  double mean = 0;
  double deviation = 1;  ///< 0 for a column that was constant, whose feature is then always 0
  bool scaled = true;    ///< false leaves the numbers as they are

  /// Sums are taken from the column's first value, so that a large offset does not cancel.
  struct Survey {
    Count missing = 0;
    Count count = 0;
    double origin = 0;
    double sum = 0;
    double squares = 0;
    double farthest = 0;
    bool all_residues = true;

    Observe observer(const Table& table, const Column& column) {
      return [this, cells = table.numbers(column)](Rows rows) {
        Survey local = *this;  // so that the sums stay in registers
        for (const int row : rows) local.add(cells[row]);
        *this = local;
      };
    }

    void add(double value) {
      if (!detail::is_finite(value)) return void(++missing);
      if (count++ == 0) origin = value;
      const double offset = value - origin;
      sum += offset;
      squares += detail::rounded_product(offset, offset);
      farthest = std::max(farthest, std::abs(offset));
      all_residues = all_residues && std::abs(value) < 1e-14 && detail::is_whole(value * 0x1p62);
    }

    /// A spreadsheet's 0.1 + 0.2 is 0.30000000000000004, and less 0.3 it leaves the residue 2^-54. Dividing by such a
    /// deviation would blow up any real change. A step of 1 is never rounding, however large the numbers.
    bool is_constant_up_to_rounding() const {
      return farthest == 0 || all_residues || farthest <= std::min(1e-14 * std::abs(origin), 0.5);
    }

    Number fit(Column& column, const Recipe& recipe) const {
      column.empty = count == 0;
      if (is_constant_up_to_rounding()) return {origin, 0, recipe.scale};
      const double shift = sum / static_cast<double>(count);
      const double variance = squares / static_cast<double>(count) - detail::rounded_product(shift, shift);
      // Where the squares overflow or vanish, half the spread stands in.
      const double spread = detail::is_positive(variance) ? std::sqrt(variance)
                                                          : std::max(farthest / 2, std::numeric_limits<double>::min());
      if (!detail::is_finite(origin + shift + spread)) {
        detail::fail("overflow: the values of ", shown(column.name), " are too large to add up");
      }
      return {origin + shift, spread, recipe.scale};
    }
  };

  static std::optional<Survey> survey(const Recipe& /*recipe*/) { return Survey{}; }

  static Index size() { return 1; }
  static Index filled() { return 1; }
  Scaling scaling() const { return scaled ? Scaling::Standard : Scaling::None; }

  double encoded(double cell) const {
    const double value = detail::is_finite(cell) ? cell : mean;
    return !scaled ? value : deviation == 0 ? 0 : (value - mean) / deviation;
  }

  Encode encoder(const Table& table, const Column& column) const {
    return [this, cells = table.numbers(column)](Rows rows, const Sink& sink) {
      for (std::size_t at = 0; at < rows.size(); ++at) sink.put(at, 0, encoded(cells[rows[at]]));
    };
  }

  bool encode(Values values, const Column& column, const Sink& sink) const {
    sink.put(0, 0, encoded(detail::read_value<double>(values[0], column)));
    return true;
  }

  static std::string name(const Column& column, Index /*feature*/) { return column.name; }
  double typical(Index /*feature*/) const { return scaled ? 1 : deviation; }

  template <class Archive, class Self>
  static void transfer(Archive& archive, Self& self, Matching /*matching*/) {
    archive.field("mean-deviation-scaled", self.mean, self.deviation, self.scaled);
    archive.require(self.deviation >= 0, "a deviation is negative");
  }

  std::string export_to(Source& source, Index column) const {
    source.set("mean", column, mean);
    const std::string value = "(values[j] == values[j] ? values[j] : mean[j])";
    if (!scaled) return "put(to, first_feature[j], " + value + ");";
    source.set("scale", column, deviation);
    if (deviation > 0) source.amplification += std::abs(mean) / deviation;
    return "if (scale[j] != 0) put(to, first_feature[j], (" + value + " - mean[j]) / scale[j]);";
  }
};

}  // namespace perceptron::feature
