#pragma once

#include "bins.hpp"
#include "sparse.hpp"

namespace perceptron::feature {

/// The pairs of svmlight rows that have few indices, taken as a table: each index is a column of Bins, which is 0 where
/// a row lacks it. An index past those of training weighs nothing.
struct Narrow {
  static constexpr std::string_view kind = "narrow";
  static constexpr Role role = Role::Sparse;
  static constexpr Index highest_index = 1024;

  static bool suits(const Table& table) { return table.sparse.width - 1 <= highest_index; }

  List<Bins> columns{};    ///< from index 0
  List<Index> offsets{0};  ///< where each one's features start

  struct Survey {
    Bins::Survey zeros{};  ///< of an index that no row has had yet
    Count missing = 0;
    List<Bins::Survey> columns{};

    Observe observer(const Table& table, const Column& /*column*/) {
      if (!suits(table)) {
        detail::fail(table.source, " has indices past ", highest_index, ", which is the limit for bins and ranks");
      }
      columns.resize(std::max(columns.ssize(), table.sparse.width), zeros);
      return [this, cells = table.sparse.rows()](Rows rows) {
        for (const int row : rows) {
          zeros.add(0);
          for_each_value(cells[row], columns.ssize(), [&](Index j, double value) { columns[j].add(value); });
        }
      };
    }

    Narrow fit(Column& /*column*/, const Recipe& recipe) const {
      Narrow fitted;
      for (const Bins::Survey& index : columns) {
        Column column{to_text(fitted.columns.size())};
        fitted.columns.push_back(index.fit(column, recipe));
      }
      fitted.find_offsets();
      return fitted;
    }
  };

  static std::optional<Survey> survey(const Recipe& recipe) {
    const std::optional<Bins::Survey> each = Bins::survey(recipe);
    return each ? std::optional(Survey{*each}) : std::nullopt;
  }

  Index size() const { return offsets.back(); }
  Index filled() const { return size(); }
  static Scaling scaling() { return Scaling::Standard; }

  void put(const detail::SparseRow<double>& row, std::size_t at, const Sink& sink) const {
    for_each_value(row, columns.ssize(), [&](Index j, double value) { columns[j].put(value, at, offsets[j], sink); });
  }

  Encode encoder(const Table& table, const Column& /*column*/) const {
    return [this, cells = table.sparse.rows()](Rows rows, const Sink& sink) {
      for (std::size_t at = 0; at < rows.size(); ++at) put(cells[rows[at]], at, sink);
    };
  }

  bool encode(Values values, const Column& /*column*/, const Sink& sink) const {
    put(Sparse::row_of(values), 0, sink);
    return true;
  }

  Index index_of(Index feature) const {
    return std::upper_bound(offsets.begin(), offsets.end(), feature) - offsets.begin() - 1;
  }
  std::string name(const Column& /*column*/, Index feature) const {
    const Index j = index_of(feature);
    return columns[j].name({to_text(j)}, feature - offsets[j]);
  }
  double typical(Index feature) const {
    const Index j = index_of(feature);
    return columns[j].typical(feature - offsets[j]);
  }

  template <class Archive, class Self>
  static void transfer(Archive& archive, Self& self, Matching matching) {
    archive.count("indices", self.columns);
    for (auto& column : self.columns) Bins::transfer(archive, column, matching);
    if constexpr (Archive::loading) self.find_offsets();
  }

  std::string export_to(Source& source, Index /*column*/) const {
    source.take_pairs(columns.ssize() - 1);
    for (Index j = 0; j < columns.ssize(); ++j) {
      columns[j].export_to(source, j);
      source.add("first_of_index", offsets[j]);
    }
    source.define(detail::joined("\nstatic inline void put_pairs(Sink* to, ", source.parameters, ") {\n",
                                 "  for (int j = 0, i = 0; j < ", columns.size(), R"(; ++j) {
    const int given = i < count && (indices ? indices[i] : i + 1) == j;
    put_number(to, j, first_of_index[j], given ? values[i++] : 0);
  }
}
)"));
    return "put_pairs(to, values, count, indices);";
  }

 private:
  /// Calls visit(index, value) for every index below `width`.
  template <std::invocable<Index, double> Visit>
  static void for_each_value(const detail::SparseRow<double>& row, Index width, const Visit& visit) {
    for (Index j = 0, at = 0; j < width; ++j) visit(j, at < row.count && row.columns[at] == j ? row.values[at++] : 0);
  }

  void find_offsets() {
    for (const Bins& column : columns) offsets.push_back(offsets.back() + column.size());
  }
};

}  // namespace perceptron::feature
