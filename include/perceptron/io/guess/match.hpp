#pragma once

// Which cell of a later file is which column of the training file.

#include "../description.hpp"
#include "header.hpp"

namespace perceptron::detail {

/// Finds columns by name in constant time. An exact spelling wins over one in another letter case.
class NameIndex {
 public:
  explicit NameIndex(const List<std::string>& names) : names_(names), taken_(names.size()) {
    for (Index j = names.ssize() - 1; j >= 0; --j) exact_.add(names[j], j);
  }

  const List<std::string>& names() const { return names_; }

  /// The first column of this name that has not been taken, or -1.
  Index find(std::string_view name) {
    if (const Index j = exact_.first(name, taken_); j >= 0) return j;
    if (loose_.columns.empty()) {
      for (Index j = names_.ssize() - 1; j >= 0; --j) loose_.add(column_key(names_[j]), j);
    }
    return loose_.first(column_key(name), taken_);
  }

  /// A column for each of these, or -1. Exact spellings choose first, so that "a" cannot take the column of "A".
  List<Index> take_for(const List<Column>& wanted) {
    List<Index> places(wanted.size(), -1);
    for (const bool exactly : {true, false}) {
      for (Index c = 0; c < wanted.ssize(); ++c) {
        if (places[c] < 0) places[c] = exactly ? exact_.first(wanted[c].name, taken_) : find(wanted[c].name);
        if (places[c] >= 0) taken_[places[c]] = 1;
      }
    }
    return places;
  }

 private:
  struct Lookup {
    Numbering<std::string> keys;
    List<List<Index>> columns;  ///< for each key, from the last to the first

    void add(std::string_view key, Index column) {
      const int id = keys.add(key);
      columns.resize(keys.size());
      columns[id].push_back(column);
    }
    Index first(std::string_view key, const List<char>& taken) {
      const int id = keys.find(key);
      while (id >= 0 && !columns[id].empty() && taken[columns[id].back()] != 0) columns[id].pop_back();
      return id < 0 || columns[id].empty() ? -1 : columns[id].back();
    }
  };

  const List<std::string>& names_;
  List<char> taken_;
  Lookup exact_;
  Lookup loose_;
};

/// A column without a name is called after its place.
inline List<std::string> with_default_names(List<std::string> names) {
  for (Index j = 0; j < names.ssize(); ++j) {
    if (names[j].empty()) names[j] = joined("column ", j + 1);
  }
  return names;
}

/// Schema::places_in_row for a file. Cells count whether they are filled or not, so that a row means the same among any
/// other rows. Only where that count fits nothing are empty columns at either side passed over.
template <std::predicate<Index> IsBlank>
List<Index> places_by_position(const Schema& like, Index width, const IsBlank& is_blank) {
  Index blank_start = 0;
  while (blank_start < width && is_blank(blank_start)) ++blank_start;
  for (const Index first : {blank_start >= like.margin ? like.margin : 0, blank_start}) {
    for (Index end = width; end - first >= like.width; --end) {
      if (end - first <= like.columns.ssize()) {
        if (List<Index> places = like.places_in_row(end - first, first); !places.empty()) return places;
      }
      if (!is_blank(end - 1)) break;
    }
  }
  return {};
}

inline bool takes_one_text(const Schema& schema) {
  return schema.width == 1 && schema.features()[0].role == Role::FreeText;
}

inline bool is_name_for_text(const Schema& like, std::string_view cell) {
  return column_key(cell) == column_key(like.features()[0].name) || same_but_for_case(cell, "text");
}

/// Whether the record has only single words that are no classes, over a column of sentences.
inline bool stands_over_texts(const Schema& like, const Sample& sample, Index top) {
  bool has_prose = false;
  for (Index j = 0; j < sample.width; ++j) {
    const std::string_view cell = sample.records[top][j];
    if (!is_missing(cell) && (!is_word(cell) || wording_of(cell) != Wording::Word || like.classes.find(cell) >= 0))
      return false;
    const Tally below = sample.tally_below(top, j);
    const bool is_code =
        std::any_of(cell.begin(), cell.end(), is_digit) && below.phrases == 0 && are_all_different(below.filled());
    if (is_code) return false;
    has_prose = has_prose || (!is_missing(cell) && below.phrases > 0 && 2 * below.phrases >= below.cells);
  }
  return has_prose;
}

/// For a model of one text whose columns have no names to go by: the only column of sentences is the text, and one
/// with classes in it is the label. Empty if that does not settle it.
inline List<Index> places_by_content(const Schema& like, const List<Tally>& tallies) {
  List<Index> texts;
  Index label = -1;
  for (Index j = 0; j < tallies.ssize(); ++j) {
    const auto& names = like.classes.names();
    const Count classes =
        std::count_if(names.begin(), names.end(), [&](const auto& name) { return tallies[j].contains(name); });
    if (classes > 0 && 2 * classes > tallies[j].filled().distinct) {
      if (std::exchange(label, j) >= 0) return {};
    } else if (tallies[j].phrases > 0) {
      texts.push_back(j);
    }
  }
  List<Index> places;
  for (const Column& column : like.columns) {
    if (texts.size() == 1) places.push_back(column.is_feature() ? texts[0] : column.role == Role::Label ? label : -1);
  }
  return places;
}

/// Whether record `top` of a later file is a header. The training file's names and kinds decide where they can, since
/// the file may be a single row.
inline bool is_header_like(const Schema& like, const Sample& sample, Index top) {
  const Record& record = sample.records[top];
  if (takes_one_text(like) &&
      (sample.width > 1 ? stands_over_texts(like, sample, top) : is_name_for_text(like, record[0])))
    return true;
  const List<Index> named = NameIndex(with_default_names(record.cells)).take_for(like.columns);
  const List<Index> places = places_by_position(like, sample.width, [&](Index j) { return sample.is_blank(j, top); });
  Index names = 0;
  Index words_over_numbers = 0;
  Index categories = 0;
  Index known_categories = 0;
  Index values = 0;  // cells that are what their column should hold
  for (Index c = 0; c < like.columns.ssize(); ++c) {
    const Column& column = like.columns[c];
    names += like.header && column.is_feature() && named[c] >= 0 && !record[named[c]].empty() ? 1 : 0;
    if (places.empty() || places[c] < 0) continue;
    const std::string_view cell = record[places[c]];
    known_categories += column.values && !is_missing(cell) && column.values->find(cell) >= 0 ? 1 : 0;
    categories += column.values ? 1 : 0;
    if (column.role == Role::Label) values += like.classes.find(cell) >= 0 ? 1 : 0;
    if ((column.role == Role::Number || column.role == Role::Date) && !column.empty && !is_missing_measure(cell)) {
      ++(is_word(cell) ? words_over_numbers : values);
    }
  }
  const Index below = sample.records.ssize() - top - 1;
  if (names == like.width) return true;
  if (values > 0) return 2 * names > like.width && names >= 2;
  if (words_over_numbers > 0) return names > 0 || (below > 0 && looks_like_header(sample, top).value_or(false));
  // Only categories are left to go by. A row has some that the model knows, and a header over such rows has none.
  if (known_categories > names) return false;
  if (names == 0 && !places.empty() && (categories < 2 || below < 20)) return false;
  return (names > 0 || below > 0) && looks_like_header(sample, top).value_or(names > 0);
}

/// A row with one cell more than expected could be read one column off, so that its last number stands as the label.
inline bool cannot_be_labels(const Tally& tally, const Vocabulary& classes) {
  const auto& names = classes.names();
  if (tally.numbers.cells == 0 ||
      std::any_of(names.begin(), names.end(), [&](const auto& name) { return tally.contains(name); })) {
    return false;
  }
  const auto any_class = [&](const auto& is) {
    return std::any_of(names.begin(), names.end(), [&](const std::string& name) { return is(parse_number(name)); });
  };
  if (tally.fractions > 0) return !any_class([](std::optional<double> number) { return number && !is_whole(*number); });
  return tally.highest > 0 &&
         !any_class([](std::optional<double> number) { return number.has_value(); });  // 0 and -1 are stand-ins
}

/// The column that is given by name, or else by its number from 1, among those from `first` to before `end`.
inline Index column_given(const std::string& given, NameIndex& index, Index first, Index end, bool has_names,
                          std::string_view source) {
  const Index named = index.find(given);
  const Index j = named >= 0 ? named : parse_number<Index>(given).value_or(0) - 1;
  if (j < first || j >= end) {
    fail(source, " has no column ", shown(given), ": give a number from ", first + 1, " to ", end,
         has_names ? ", or one of " + shown_list(index.names()) : "");
  }
  return j;
}

inline void find_copied(Description& description, const List<std::string>& names, const ReadOptions& options,
                        std::string_view source) {
  description.copied.clear();
  NameIndex index(names);
  for (const std::string& given : options.with) {
    const Index j = column_given(given, index, 0, names.ssize(), true, source);
    description.copied.emplace_back(j, names[j]);
  }
}

/// Fills in the schema and the fields of a later file.
inline void match_columns(Description& description, const List<Tally>& tallies, const ReadOptions& options,
                          const Schema& like, std::string_view source) {
  const Layout& layout = description.layout;
  const Index width = layout.names.ssize();
  const bool by_name = like.header && layout.header;
  List<Index> places = by_name ? NameIndex(with_default_names(layout.names)).take_for(like.columns)
                               : places_by_position(like, width, [&](Index j) { return tallies[j].is_blank(); });
  const bool from_lines = like.delimiter == '\0' && like.columns[0].name == "text" && !places.empty() && places[0] < 0;
  if (takes_one_text(like) && width > 1 && (!by_name || from_lines)) {
    const List<Index> found = places_by_content(like, tallies);
    if (!found.empty() && (!options.labelled || std::count(found.begin(), found.end(), -1) == found.ssize() - 2))
      places = found;
  }
  if (places.empty()) {
    fail(place(source, layout.first_line), "there are ", width, " values in a row, but the model takes ", like.width,
         ", or ", like.columns.ssize(), " as in the training file; to match columns by name, both need a header");
  }
  description.schema = like;
  description.fields.assign(layout.names.size(), {"", Role::Ignored});
  std::vector<std::string> lacking;
  for (Index c = 0; c < like.columns.ssize(); ++c) {
    const Column& wanted = like.columns[c];
    if (wanted.role == Role::Label && !by_name && places[c] >= 0 &&
        cannot_be_labels(tallies[places[c]], like.classes) && !options.labelled) {
      fail(place(source, layout.first_line, places[c] + 1),
           "the label stood here in the training file, but this is none of its classes, ",
           shown_list(like.classes.names()), "; is there a column too many?");
    }
    if (!wanted.is_feature() && !(wanted.role == Role::Label && options.labelled)) continue;
    if (places[c] >= 0) {
      Column& field = description.fields[places[c]] = wanted;
      if (layout.dialect.delimiter == ',' && like.delimiter != ',' && field.notation.decimal_comma) {
        field.notation = {.unit = field.notation.unit};
      }
    } else if (wanted.role == Role::Label) {
      description.problems.push_back({joined(source, " lacks the label, ", shown(wanted.name))});
    } else if (!wanted.empty) {
      lacking.push_back(wanted.name);
    }
  }
  if (!lacking.empty()) {
    description.problems.push_back({joined(source, " lacks ", lacking.size() == 1 ? "a column" : "columns",
                                           " of the training file, ", shown_list(lacking))});
  }
  if (!description.problems.empty()) fail_with(description.problems);
  settle_notations(description.fields, tallies, options);

  List<std::string> names = layout.names;  // Without a header, the columns have their names from training.
  for (Index c = 0; c < places.ssize() && !layout.header; ++c) {
    if (places[c] >= 0) names[places[c]] = like.columns[c].name;
  }
  find_copied(description, with_default_names(names), options, source);
}

}  // namespace perceptron::detail
