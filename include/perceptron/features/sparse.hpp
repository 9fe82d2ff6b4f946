#pragma once

#include "../data/targets.hpp"
#include "../io/svmlight.hpp"
#include "feature.hpp"

namespace perceptron::feature {

/// The index:value pairs of svmlight rows. Each value is divided by the largest magnitude that its index had in
/// training, and an index that had none weighs nothing. Below 1% density, each row is then divided by its length.
///
/// With Scaling::Idf, which suits counts of words, a value x becomes log(1 + |x|) with its sign, times its
/// `inverse_document_frequency`.
struct Sparse {
  static constexpr std::string_view kind = "sparse";
  static constexpr Role role = Role::Sparse;

  Scaling how = Scaling::MaxAbs;
  List<double> largest{};  ///< the divisor of each feature
  /// The index of each feature. It is empty if feature j is index j, as it is unless the indices are so far
  /// apart that most weights would be wasted, or `extend` has added higher ones.
  detail::Numbering<std::uint64_t> indices{};

  struct Survey {
    /// Indices below this have a place in an array, and those above are looked up.
    static constexpr Index most_direct = Index{1} << 20U;

    struct Seen {
      double largest = 0;
      Count rows = 0;
    };

    Count missing = 0;
    Count rows_seen = 0;
    Count non_zeros = 0;
    Index width = 0;
    List<Seen> low{};
    detail::Numbering<std::uint64_t> high_indices{};
    List<Seen> high{};

    Observe observer(const Table& table, const Column& /*column*/) {
      width = std::max(width, table.sparse.width);
      low.resize(std::min(width, most_direct));
      return [this, cells = table.sparse.rows()](Rows rows) {
        rows_seen += std::ssize(rows);
        for (const int row : rows) {
          detail::for_each_entry(cells[row], [&](Index index, double value) {
            Seen& seen = index < most_direct ? low[index] : high_entry(index);
            seen.largest = std::max(seen.largest, std::abs(value));
            seen.rows += value != 0 ? 1 : 0;
            non_zeros += value != 0 ? 1 : 0;
          });
        }
      };
    }

    Seen& high_entry(Index index) {
      const int place = high_indices.add(static_cast<std::uint64_t>(index));
      high.resize(high_indices.size());
      return high[place];
    }

    Sparse fit(Column& /*column*/, const Recipe& recipe) const {
      const auto divisor = [&](const Seen& seen) -> double {
        if (!recipe.idf || seen.rows == 0) return seen.largest;
        return static_cast<float>(1 / inverse_document_frequency(seen.rows, rows_seen));
      };
      List<std::pair<Index, double>> occurring;
      for (Index index = 0; index < low.ssize(); ++index) {
        if (low[index].rows > 0) occurring.emplace_back(index, divisor(low[index]));
      }
      for (Index place = 0; place < high.ssize(); ++place) {
        occurring.emplace_back(high_indices.keys()[place], divisor(high[place]));
      }
      std::sort(occurring.end() - high.ssize(), occurring.end());

      const bool thin =
          100 * static_cast<double>(non_zeros) < static_cast<double>(rows_seen) * static_cast<double>(width);
      Sparse fitted{recipe.idf      ? Scaling::Idf
                    : !recipe.scale ? Scaling::None
                    : thin          ? Scaling::MaxAbsUnitRows
                                    : Scaling::MaxAbs};
      const bool packs = width > 4 * occurring.ssize() + 4096 && !occurring.empty();
      fitted.largest.resize(packs ? occurring.ssize() : width);
      for (const auto& [index, most] : occurring) {
        fitted.largest[packs ? fitted.indices.add(static_cast<std::uint64_t>(index)) : index] = most;
      }
      return fitted;
    }
  };

  static std::optional<Survey> survey(const Recipe& /*recipe*/) { return Survey{}; }

  Index size() const { return largest.ssize(); }
  static Index filled() { return 1; }
  Scaling scaling() const { return how; }
  bool is_packed() const { return indices.size() > 0; }
  bool has_unit_rows() const { return how == Scaling::MaxAbsUnitRows || how == Scaling::Idf; }
  Index index_of(Index feature) const { return is_packed() ? static_cast<Index>(indices.keys()[feature]) : feature; }

  /// -1 if there is none.
  Index feature_of(Index index) const {
    return is_packed() ? indices.find(static_cast<std::uint64_t>(index)) : index < size() ? index : -1;
  }

  /// Returns false if the row's length overflows. `scratch` is only memory to reuse.
  bool put(const detail::SparseRow<double>& row, std::size_t at, const Sink& sink,
           List<detail::SparseEntry>& scratch) const {
    scratch.resize(std::max(scratch.ssize(), row.count));
    Index count = 0;
    double squares = 0;
    detail::for_each_entry(row, [&](Index index, double value) {
      const Index feature = feature_of(index);
      if (feature < 0 || largest[feature] == 0) return;
      if (how == Scaling::Idf)
        value = value == 1 ? std::numbers::ln2 : std::copysign(std::log1p(std::abs(value)), value);
      const double scaled = how == Scaling::None ? value : value / largest[feature];
      scratch[count++] = {feature, scaled};
      squares += detail::rounded_product(scaled, scaled);
    });
    const auto by_feature = [](const auto& a, const auto& b) { return a.index < b.index; };
    if (is_packed() && !std::is_sorted(scratch.data(), scratch.data() + count, by_feature)) {
      std::sort(scratch.data(), scratch.data() + count, by_feature);
    }
    const bool divides = has_unit_rows() && squares > 0;
    const double length = std::sqrt(squares);
    sink.put_each(at, count, [&](Index k) {
      return std::pair(scratch[k].index, divides ? scratch[k].value / length : scratch[k].value);
    });
    return !divides || detail::is_finite(squares);
  }

  static constexpr std::string_view too_large = "overflow: a value is far beyond those in training";

  Encode encoder(const Table& table, const Column& /*column*/) const {
    return [this, &table, scratch = List<detail::SparseEntry>()](Rows rows, const Sink& sink) mutable {
      for (std::size_t at = 0; at < rows.size(); ++at) {
        if (!put(table.sparse.rows()[rows[at]], at, sink, scratch)) {
          detail::fail(detail::place(table.source, table.lines[rows[at]]), too_large);
        }
      }
    };
  }

  /// Text is "index:value". Numbers are the values of the indices 1, 2, 3 and so on. The row lasts until the thread's
  /// next call.
  static detail::SparseRow<double> row_of(Values values) {
    thread_local SparseStore<double> row;
    row.clear();
    std::string spare;
    for (const ValueView& value : values) {
      const Index place = row.values.ssize() + 1;
      const std::optional<double> number = value.number();
      const auto [index, amount] =
          number ? detail::SparseEntry{place, *number}
                 : detail::parse_entry(
                       value.is_text() ? value.text(spare) : spare = detail::joined(place, ":", value.text()),
                       [] { return std::string(); });
      row.add_entry(index, amount);
    }
    if (std::adjacent_find(row.columns.begin(), row.columns.end(), std::greater_equal<>()) != row.columns.end()) {
      detail::sort_last_row(row, "");
    }
    row.end_row();
    return row.rows()[0];
  }

  bool encode(Values values, const Column& /*column*/, const Sink& sink) const {
    thread_local List<detail::SparseEntry> scratch;
    if (!put(row_of(values), 0, sink, scratch)) detail::fail(too_large);
    return true;
  }

  /// A new index is scaled as if training had seen it in this row alone. Values so large that their squares could
  /// overflow are passed over.
  void extend(Values values, Room room) {
    detail::for_each_entry(row_of(values), [&](Index index, double value) {
      if (value == 0 || std::abs(value) > 1e100) return;
      if (feature_of(index) < 0 && room.features-- > 0) {
        for (Index own = indices.size(); own < size(); ++own) indices.add(static_cast<std::uint64_t>(own));
        indices.add(static_cast<std::uint64_t>(index));
        largest.push_back(0);
      }
      if (const Index feature = feature_of(index); feature >= 0 && largest[feature] == 0) {
        largest[feature] =
            how == Scaling::Idf ? static_cast<float>(1 / inverse_document_frequency(1, room.rows)) : std::abs(value);
      }
    });
  }

  std::string name(const Column& /*column*/, Index feature) const { return to_text(index_of(feature)); }
  double typical(Index feature) const { return how == Scaling::None ? largest[feature] : 1; }

  template <class Archive, class Self>
  static void transfer(Archive& archive, Self& self, Matching /*matching*/) {
    archive.choice("scaling", self.how, {"none", "standard", "max-abs", "max-abs-unit-rows", "idf"});
    Index size = self.size();
    archive.field("size", size);
    detail::require_shape(1, size);
    if constexpr (Archive::loading) self.largest.resize(size);
    archive.numbers("largest", self.largest.data(), size);
    List<std::uint64_t> listed = self.indices.keys();
    archive.list("indices", listed);
    if constexpr (Archive::loading) {
      for (const std::uint64_t index : listed) {
        if (index < limits::features) self.indices.add(index);
      }
    }
    archive.require(self.is_valid() && (listed.empty() || (listed.ssize() == size && self.indices.size() == size)),
                    "the scaling, the magnitudes or the indices are impossible");
  }

  bool is_valid() const {
    return how != Scaling::Standard &&
           std::all_of(largest.begin(), largest.end(), [](double most) { return most >= 0; });
  }

  std::string export_to(Source& source, Index /*column*/) const {
    List<std::uint64_t> ascending = indices.keys();
    std::sort(ascending.begin(), ascending.end());
    for (const double most : largest) source.add("scale", most);
    for (const std::uint64_t index : ascending) {
      source.add("known_index", static_cast<Index>(index));
      source.add("known_feature", Index{indices.find(index)});
    }
    source.take_pairs(is_packed() ? static_cast<Index>(ascending.back()) : size() - 1);
    source.define(is_packed()
                      ? R"(
static inline int feature_of(int index) {
  int low = 0, high = feature_count - 1;
  while (low < high) {
    const int middle = low + (high - low) / 2;
    if (known_index[middle] < index) low = middle + 1; else high = middle;
  }
  return known_index[low] == index ? known_feature[low] : -1;
}
)"
                      : "\nstatic inline int feature_of(int index) { return index < feature_count ? index : -1; }\n");
    const std::string loop =
        detail::joined(R"(  for (int i = 0; i < count; ++i) {
    const int f = feature_of(indices ? indices[i] : i + 1);
    if (f < 0 || scale[f] == 0) continue;
    const double x = )",
                       how == Scaling::Idf ? "copysign(log1p(fabs(values[i])), values[i])" : "values[i]",
                       how == Scaling::None ? "" : " / scale[f]", ";\n");
    const bool unit = has_unit_rows();
    source.needs_math = source.needs_math || unit;
    source.define(detail::joined(
        "\nstatic inline void put_pairs(Sink* to, ", source.parameters, ") {\n",
        unit ? "  double squares = 0;\n" + loop +
                   "    squares += x * x + 0.0;\n  }\n  const double length = squares > 0 ? sqrt(squares) : 1;\n"
             : "",
        loop, "    put(to, f, x", unit ? " / length" : "", ");\n  }\n}\n"));
    return "put_pairs(to, values, count, indices);";
  }
};

}  // namespace perceptron::feature
