#pragma once

// What each column of a CSV is for: found from the file and the options, or matched to a training file's.

#include "sample.hpp"

namespace perceptron::detail {

struct Layout {
  char delimiter = ',';
  bool header = false;
  List<Column> columns;  ///< of this file
  List<Index> slots;     ///< for each of them that is a feature, its place among the features
};

/// The first column with this name that is not taken: spelt exactly, or else in any letter case. -1 if there is none.
inline Index column_named(const List<Column>& columns, std::string_view name, const List<char>& taken = {}) {
  for (const bool exactly : {true, false}) {
    for (Index j = 0; j < columns.count(); ++j) {
      if (!taken.empty() && taken[j] != 0) continue;
      if (exactly ? columns[j].name == name : same_but_for_case(columns[j].name, name)) return j;
    }
  }
  return -1;
}

class LayoutFinder {
 public:
  LayoutFinder(const Sample& sample, const ReadOptions& options, std::string_view source)
      : sample_(sample), options_(options), source_(source), top_(sample.records[0]) {}

  Layout find() {
    refuse_title();
    layout_.delimiter = sample_.delimiter;
    layout_.header = options_.header ? *options_.header : options_.like ? header_like(*options_.like) : header();
    layout_.columns.set_count(sample_.filled_width());
    for (Index j = 0; j < layout_.columns.count(); ++j) {
      const std::string_view name = layout_.header ? sample_.cell(0, j) : "";
      layout_.columns[j] = {name.empty() ? "column " + to_text(j + 1) : std::string(name), Role::Ignored};
    }
    if (options_.like) {
      match(*options_.like);
    } else {
      infer();
    }
    return layout_;
  }

 private:
  void refuse_title() const {
    const auto filled =
        std::count_if(top_.cells.begin(), top_.cells.end(), [](const auto& cell) { return !cell.empty(); });
    const bool padded = filled == 1 && sample_.filled_width() > 2 && is_word(top_.cells[0]) && !options_.header &&
                        sample_.records.count() > 1 && is_word(sample_.cell(1, 1)) && is_word(sample_.cell(1, 2));
    if (top_.cells.count() < sample_.filled_width() || padded) {
      fail_at(source_, top_.line, 0, "this line has ", filled, " of the ", sample_.filled_width(),
              " cells that most lines have. If it is a title or a comment, pass over it with --skip ",
              top_.next_line - 1);
    }
  }

  bool header() const {
    if (!options_.label.empty() && !parse_number(options_.label) && !sample_.has_header()) return true;
    if (const std::optional<bool> found = sample_.has_header()) return *found;
    fail_at(source_, top_.line, 0, "this line could be a header or a row: say which with --header or --no-header");
  }

  bool header_like(const Schema& like) const {
    Index names = 0;
    for (const std::string& cell : top_.cells) {
      if (!like.header || column_named(like.columns, cell) < 0) continue;
      if (is_word(cell) && std::none_of(top_.cells.begin(), top_.cells.end(), is_numeral)) return true;
      ++names;
    }
    if (names >= like.width && (like.width > 2 || names > like.width)) return true;
    // Without names to go by, only words above numbers show a header: a short file of words must not lose a row.
    const bool has_numbers =
        std::any_of(like.columns.begin(), like.columns.end(), [](const Column& c) { return c.role == Role::Number; });
    return has_numbers ? std::all_of(top_.cells.begin(), top_.cells.end(),
                                     [](const auto& c) { return c.empty() || is_word(c); }) &&
                             sample_.has_header().value_or(false)
                       : sample_.records.count() > 20 && sample_.has_header().value_or(false);
  }

  /// A name wins over a number.
  Index column(const std::string& given) const {
    if (const Index named = column_named(layout_.columns, given); named >= 0) return named;
    const Index number = parse_number<Index>(given).value_or(0);
    if (number >= 1 && number <= layout_.columns.count()) return number - 1;
    std::string names;
    for (Index j = 0; layout_.header && j < std::min<Index>(layout_.columns.count(), 12); ++j) {
      names += ", " + shown(layout_.columns[j].name);
    }
    fail(source_, " has no column ", shown(given), ": give a number from 1 to ", layout_.columns.count(), names);
  }

  void infer() {
    List<Column>& columns = layout_.columns;
    for (Index j = 0; j < columns.count(); ++j) {
      columns[j].role = sample_.tally(j, layout_.header ? 1 : 0).numeric() ? Role::Number : Role::Text;
    }
    // pandas and R write row numbers under an empty name. In a sorted file they would give the label away.
    if (layout_.header && top_.cells[0].empty()) columns[0].role = Role::Ignored;
    for (const std::string& name : options_.text) columns[column(name)].role = Role::Text;
    for (const std::string& name : options_.ignore) columns[column(name)].role = Role::Ignored;
    Column& label = options_.label.empty() ? columns.back() : columns[column(options_.label)];
    if (label.role == Role::Ignored) {
      fail(source_, ": ", shown(label.name), " is both the label and ignored: choose the label with --label");
    }
    label.role = Role::Label;
    Index features = 0;
    for (const Column& each : columns) layout_.slots.push_back(each.is_feature() ? features++ : -1);
    if (features == 0) {
      fail(source_, " has no column besides the label; if its cells are not split rightly, give --delimiter");
    }
  }

  void match(const Schema& like) {
    const List<Index> places = like.header && layout_.header ? by_name(like) : by_position(like);
    layout_.slots.set_count(layout_.columns.count(), -1);
    for (Index c = 0, slot = 0; c < like.columns.count(); ++c) {
      const Column& wanted = like.columns[c];
      if (wanted.role == Role::Ignored || (wanted.role == Role::Label && !options_.labelled)) continue;
      if (places[c] < 0) {
        fail(source_, " lacks ", wanted.role == Role::Label ? "the label, " : "a column of the training file, ",
             shown(wanted.name));
      }
      layout_.columns[places[c]] = wanted;
      if (wanted.is_feature()) layout_.slots[places[c]] = slot++;
    }
  }

  List<Index> by_name(const Schema& like) const {
    List<Index> places;
    List<char> taken(layout_.columns.size());
    for (const Column& wanted : like.columns) {
      const Index next = places.count();  // usually in the same place, which saves searching a wide table
      const bool same = next < taken.count() && taken[next] == 0 && layout_.columns[next].name == wanted.name;
      places.push_back(same ? next : column_named(layout_.columns, wanted.name, taken));
      if (places.back() >= 0) taken[places.back()] = 1;
    }
    return places;
  }

  /// All the training file's columns, all but the label, or the features alone.
  List<Index> by_position(const Schema& like) {
    for (const Index width : {sample_.filled_width(), sample_.width}) {
      for (const int left_out : {0, 1, 2}) {
        List<Index> places;
        Index count = 0;
        for (const Column& c : like.columns) {
          const bool present = c.is_feature() || left_out < (c.role == Role::Label ? 1 : 2);
          places.push_back(present ? count++ : -1);
        }
        if (count != width) continue;
        layout_.columns.set_count(width, {"", Role::Ignored});
        return places;
      }
    }
    fail_at(source_, top_.line, 0, "there are ", sample_.filled_width(), " cells, but the training file has ",
            like.columns.count(), " with its label; to match columns by name, both files need a header");
  }

  const Sample& sample_;
  const ReadOptions& options_;
  std::string_view source_;
  const Record& top_;
  Layout layout_;
};

}  // namespace perceptron::detail
