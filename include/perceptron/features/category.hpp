#pragma once

#include "feature.hpp"

namespace perceptron::feature {

/// A column of categories is one feature a value, 1 or 0. Being missing is a value too, named "". A value that training
/// never saw sets none.
struct Category {
  static constexpr std::string_view kind = "category";
  static constexpr Role role = Role::Category;

  Vocabulary values;

  struct Survey {
    Count missing = 0;
    Vocabulary values;

    Observe observer(const Table& table, const Column& column) {
      enum State : char { Unmet, Filled, Missing };
      const Categories& cells = table.categories(column);
      return [this, &cells, states = List<State>(cells.spellings.names().size())](Rows rows) mutable {
        for (const int row : rows) {
          State& state = states[cells.ids[row]];
          if (state == Unmet) {
            state = detail::is_missing(cells[row]) ? Missing : Filled;
            values.add(state == Missing ? std::string_view() : cells[row]);
          }
          missing += state == Missing ? 1 : 0;
        }
      };
    }

    Category fit(Column& /*column*/, const Recipe& /*recipe*/) const { return {values.sorted()}; }
  };

  static std::optional<Survey> survey(const Recipe& /*recipe*/) { return Survey{}; }

  Index size() const { return values.size(); }
  static Index filled() { return 1; }
  static Scaling scaling() { return Scaling::None; }

  std::string_view name_of(std::string_view cell) const {
    return detail::is_missing(cell) && values.matching() == Matching::Loose ? "" : cell;
  }
  /// The feature that a cell sets, or -1.
  int find(std::string_view cell) const { return values.find(name_of(cell)); }

  Encode encoder(const Table& table, const Column& column) const {
    const Categories& cells = table.categories(column);
    constexpr int not_looked_up = -2;
    return [this, &cells, found = List<int>(cells.spellings.names().size(), not_looked_up)](Rows rows,
                                                                                            const Sink& sink) mutable {
      for (std::size_t at = 0; at < rows.size(); ++at) {
        int& feature = found[cells.ids[rows[at]]];
        if (feature == not_looked_up) feature = find(cells[rows[at]]);
        if (feature >= 0) sink.put(at, feature, 1);
      }
    };
  }

  bool encode(Values given, const Column& /*column*/, const Sink& sink) const {
    std::string spare;
    const int feature = find(given[0].text(spare));
    if (feature >= 0) sink.put(0, feature, 1);
    return feature >= 0;
  }

  /// A very long value is no category, and would let the memory grow without a bound.
  void extend(Values given, Room room) {
    constexpr std::size_t longest = 256;
    const std::string cell = given[0].text();
    if (room.features > 0 && cell.size() <= longest && find(cell) < 0) values.add(name_of(cell));
  }

  std::string name(const Column& column, Index feature) const {
    return column.name + (values[feature].empty() ? " is missing" : "=" + values[feature]);
  }
  static double typical(Index /*feature*/) { return 1; }

  template <class Archive, class Self>
  static void transfer(Archive& archive, Self& self, Matching matching) {
    if constexpr (Archive::loading) self.values = Vocabulary(matching);
    archive.list("values", self.values);
  }

  /// An exported header has no Unicode tables, so it lists the spellings that it can match: each value as it is, and in
  /// any case of its ASCII letters where the library allows that; a whole number with ".0" or without; and the marks
  /// for a missing cell.
  std::string export_to(Source& source, Index column) const {
    source.set("first_word", column, source.size("words"));
    const auto offer = [&](const std::string& spelling, Index value) {
      if (find(spelling) != value) return;
      std::string swapped = spelling;
      for (char& c : swapped) c = detail::is_letter(c) ? static_cast<char>(c ^ ('a' - 'A')) : c;
      source.add("words", spelling);
      source.add("word_value", value);
      source.add("word_in_any_case", Index{find(swapped) == value ? 1 : 0});
    };
    for (Index value = 0; value < size(); ++value) {
      const std::string key = detail::key_of(values[value], values.matching());
      offer(values[value], value);
      if (!detail::same_but_for_case(key, values[value])) offer(key, value);
      if (parse_number(key)) offer(key + ".0", value);
    }
    for (const std::string_view mark : detail::missing_marks) {
      if (find(mark) >= 0 && !mark.empty()) offer(std::string(mark), find(mark));
    }
    if (source.size("words") == 0) {  // C has no empty arrays.
      source.add("words", std::string_view());
      source.add("word_value", Index{-1});
      source.add("word_in_any_case", Index{0});
    }
    source.set("end_of_words", column, source.size("words"));
    source.set("missing_word", column, Index{find("")});
    source.define(R"(
// The value to pass for a word in a column of categories. An unknown word gives -1, and weighs nothing.
static inline double word(int column, const char* text) {
  for (int any_case = 0; any_case < 2; ++any_case) {
    for (int k = first_word[column]; k < end_of_words[column]; ++k) {
      const char *a = text, *b = words[k];
      const int folds = any_case && word_in_any_case[k];
      while (*a != 0 && (*a == *b || (folds && (*a | 32) >= 'a' && (*a | 32) <= 'z' && (*a ^ 32) == *b))) ++a, ++b;
      if (*a == *b) return word_value[k];
    }
  }
  return -1;
}

static inline void put_category(Sink* to, int j, double value) {
  if (value != value) value = missing_word[j];
  if (value >= 0 && value < first_feature[j + 1] - first_feature[j]) put(to, first_feature[j] + (int)value, 1);
}
)");
    source.offer("double", "word", "int column, const char* text", "word(column, text)");
    return "put_category(to, j, values[j]);";
  }
};

}  // namespace perceptron::feature
