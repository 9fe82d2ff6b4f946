#pragma once

// What each column of a training file is for.

#include "match.hpp"

namespace perceptron::detail {

/// Whether a label with so many values in so many rows is a measurement. Nobody chose the last column, so if it holds
/// numbers it is doubted sooner.
inline bool looks_measured(Count values, Count fractions, Count rows, bool unchosen_numbers = false) {
  const bool nearly_all_differ = 4 * values > 3 * rows;
  return fractions >= 32 || (fractions > 12 && (unchosen_numbers || 10 * values > rows)) ||
         (nearly_all_differ && (rows >= 20 || fractions >= 5)) ||
         (unchosen_numbers && values > 20 && 2 * values > rows);
}

inline bool looks_like_classes(const Tally& tally) {
  const Tally::Counts filled = tally.filled();
  return filled.distinct >= 2 && are_few(filled) && tally.fractions + tally.dates.cells == 0 &&
         2 * filled.cells > tally.cells;
}

enum class Purpose {
  Classifier,
  TrainingSet,  ///< every column of numbers is a feature, as the textbook's exercises expect, and any label will do
};

class ColumnFinder {
 public:
  ColumnFinder(const Layout& layout, const List<Tally>& tallies, const ReadOptions& options, std::string_view source)
      : layout_(layout),
        tallies_(tallies),
        options_(options),
        source_(source),
        names_(with_default_names(layout.names)) {}

  /// Fills in the schema and the fields, and returns the columns for which more rows might give another answer. The
  /// file has about `rows`.
  List<Index> find(Description& description, Purpose purpose, double rows) {
    find_kinds(purpose);
    const List<Asked> asked = follow_options();
    if (purpose == Purpose::Classifier) find_free_text(asked);
    for (Index j = first_; j < fields_.ssize(); ++j) {
      if (asked[j] != Asked::No || !fields_[j].is_feature()) continue;
      const bool guesses =
          purpose == Purpose::Classifier && layout_.declared.empty() && fields_[j].role == Role::Number;
      if (guesses && holds_dates_as_numbers(names_[j], tallies_[j])) fields_[j].role = Role::Date;
      find_id(j, purpose, rows);
    }
    require_features(description);
    settle_notations(fields_, tallies_, options_);
    description.label_is_certain = !options_.label.empty() || layout_.format == Format::Arff;
    description.likely_labels = likely_labels();
    if (purpose == Purpose::Classifier) check_label(description);

    Schema& schema =
        description.schema = {.header = layout_.header, .delimiter = layout_.dialect.delimiter, .margin = first_};
    schema.columns.assign(fields_.begin() + first_, fields_.end());
    schema.number_columns();
    std::copy(schema.columns.begin(), schema.columns.end(), fields_.begin() + first_);
    description.fields = std::move(fields_);
    return std::move(doubts_);
  }

 private:
  /// A delimiter at the start or the end of every line makes no column.
  bool is_margin(Index j) const { return layout_.names[j].empty() && tallies_[j].is_blank(); }

  void find_kinds(Purpose purpose) {
    Index end = names_.ssize();
    while (end > 1 && is_margin(end - 1)) --end;
    for (; first_ + 1 < end && is_margin(first_); ++first_) {
      fields_.push_back({.name = "", .role = Role::Ignored, .empty = true});
    }
    for (Index j = first_; j < end; ++j) {
      const Tally& tally = tallies_[j];
      Column& field = fields_.emplace_back(Column{names_[j], kind_of(tally)});
      if (!layout_.declared.empty()) {
        field = layout_.declared[j];
        field.name = names_[j];
      } else if (field.role == Role::Number && purpose == Purpose::Classifier) {
        if (tally.has_codes && tally.fractions == 0) field.role = Role::Category;
      }
      if (field.role == Role::Number && has_measurements(tally)) {
        const auto rarer = [](const auto& a, const auto& b) { return a.second < b.second; };
        field.notation.unit = std::max_element(tally.units.begin(), tally.units.end(), rarer)->first;
      }
    }
  }

  enum class Asked { No, ToBeUsed, AsAKind };

  List<Asked> follow_options() {
    NameIndex index(names_);
    const auto column = [&](const std::string& given) {
      return column_given(given, index, first_, fields_.ssize(), layout_.header, source_);
    };
    List<Asked> asked(fields_.size());
    for (const std::string& name : options_.use) asked[column(name)] = Asked::ToBeUsed;
    for (const auto& [names, role] :
         {std::pair(&options_.text, Role::Category), std::pair(&options_.free_text, Role::FreeText)}) {
      for (const std::string& name : *names) {
        fields_[column(name)] = {names_[column(name)], role};
        asked[column(name)] = Asked::AsAKind;
      }
    }
    for (const std::string& name : options_.ignore) fields_[column(name)].role = Role::Ignored;
    ignore_overflow(asked);
    label_ = options_.label.empty() ? usual_label() : column(options_.label);
    if (fields_[label_].role == Role::Ignored) {
      fail_with({joined(source_, ": ", shown(names_[label_]), " is both the label and ignored"), Remedy::Label});
    }
    fields_[label_] = {names_[label_], Role::Label};
    return asked;
  }

  bool looks_free(Index j) const {
    return fields_[j].role == Role::FreeText || (fields_[j].role == Role::Category && is_free_text(tallies_[j], false));
  }

  /// A spreadsheet that once cut a few texts at their commas saves the pieces in further columns, which have no names.
  void ignore_overflow(const List<Asked>& asked) {
    Index last = fields_.ssize() - 1;
    const auto is_overflow = [&](Index j) {
      return layout_.names[j].empty() && asked[j] == Asked::No &&
             50 * (tallies_[j].cells - tallies_[j].blanks) < tallies_[j].cells;
    };
    while (layout_.header && last > first_ && is_overflow(last)) --last;
    overflow_ = looks_free(last) ? fields_.ssize() - 1 - last : 0;
    for (Index j = fields_.ssize() - overflow_; j < fields_.ssize(); ++j) fields_[j].role = Role::Ignored;
  }

  /// The last column, unless that is free text. Then it is the only one that could be classes, or that is named so.
  Index usual_label() const {
    const Index last = fields_.ssize() - 1 - overflow_;
    const auto is_named_so = [&](Index j) {
      return has_outer_word(names_[j], {"label", "class", "target", "category", "intent", "sentiment"});
    };
    const Tally::Counts texts = tallies_[last].filled();
    const bool may_be_classes =
        last - first_ > 1 && fields_[last].role != Role::FreeText && texts.cells < rows_to_tell_an_id;
    if (!looks_free(last) || may_be_classes || (is_named_so(last) && fields_[last].role != Role::FreeText)) return last;
    List<Index> others;
    for (Index j = first_; j < last; ++j) {
      const Tally& tally = tallies_[j];
      const bool has_few =
          tally.filled().distinct > 1 && tally.filled().distinct < texts.distinct && !is_id(fields_[j], tally);
      if (has_few && fields_[j].is_feature() && !is_prose(tally) && tally.fractions + tally.dates.cells == 0)
        others.push_back(j);
    }
    if (others.size() > 1) std::erase_if(others, [&](Index j) { return !is_named_so(j); });
    return others.size() == 1 ? others[0] : last;
  }

  void find_free_text(const List<Asked>& asked) {
    Index features = 0;
    for (Index j = first_; j < fields_.ssize(); ++j) {
      features += fields_[j].is_feature() && (tallies_[j].phrases > 0 || !is_id(fields_[j], tallies_[j])) ? 1 : 0;
    }
    const bool is_alone = features == 1;
    for (Index j = first_; j < fields_.ssize(); ++j) {
      if (fields_[j].role != Role::Category || asked[j] == Asked::AsAKind) continue;
      if (is_free_text(tallies_[j], is_alone)) fields_[j].role = Role::FreeText;
      // Sentences that are few so far may be categories that have yet to recur, or texts that have yet to vary.
      if (is_prose(tallies_[j]) && !is_alone && tallies_[j].filled().distinct < many_sentences) doubts_.push_back(j);
    }
  }

  void find_id(Index j, Purpose purpose, double rows) {
    Column& field = fields_[j];
    const Tally& tally = tallies_[j];
    // pandas and R write their row names first, with no name above them.
    const bool row_names = layout_.header && j == first_ && layout_.names[j].empty() && tally.fractions == 0;
    const bool found = purpose == Purpose::Classifier && is_id(field, tally);
    const bool may_count = field.role == Role::Number && may_count_rows(tally, rows);
    // Values that all differ in the first rows may recur later, and "None" or a few quantities may stand among numbers.
    const bool in_doubt =
        found || may_count ||
        (field.role == Role::Category && tally.words.cells == 0 && tally.dates.cells == 0 && layout_.declared.empty());
    if (in_doubt && !row_names && purpose == Purpose::Classifier) doubts_.push_back(j);
    if (found && field.role == Role::Number && !row_names && !is_name_of_id(field.name)) counter_ = j;
    if (found || row_names) field.role = Role::Id;
  }

  /// A lone feature that counts the rows, such as x = 1 to 100, is what there is to learn from.
  void require_features(Description& description) {
    if (std::any_of(fields_.begin(), fields_.end(), std::mem_fn(&Column::is_feature))) return;
    if (counter_ >= 0) return void(fields_[counter_].role = Role::Number);
    const auto id = std::find_if(fields_.begin(), fields_.end(), [](const Column& c) { return c.role == Role::Id; });
    description.problems.push_back(
        id == fields_.end()
            ? Problem{joined(source_, " has no column besides the label"),
                      fields_.ssize() == 1 ? Remedy::Delimiter : Remedy::None}
            : Problem{joined(source_, ": ", shown(id->name),
                             " is different in every row, like an id, and there is no other column to learn from"),
                      Remedy::Use, id - fields_.begin() + 1, id->name});
  }

  std::string likely_labels() const {
    std::vector<std::string> names;
    for (Index j = first_; j < fields_.ssize(); ++j) {
      if (looks_like_classes(tallies_[j])) names.push_back(names_[j]);
    }
    return names.empty() ? " No column looks like classes" : " Columns that look like classes: " + shown_list(names);
  }

  void check_label(Description& description) {
    const Tally& tally = tallies_[label_];
    const Tally::Counts filled = tally.filled();
    const bool unchosen_numbers = options_.label.empty() && kind_of(tally) == Role::Number;
    if (!looks_measured(filled.distinct, tally.fractions, filled.distinct + filled.repeats + tally.none,
                        unchosen_numbers))
      return;
    doubts_.push_back(label_);
    description.problems.push_back(
        {joined(source_, ": the label, ", shown(names_[label_]), ", has ", filled.distinct,
                filled.distinct + filled.repeats < filled.cells ? " or more" : "", " values in ", tally.cells,
                " rows, like a measurement or a name and not a class.", description.likely_labels),
         Remedy::Label, label_ + 1, names_[label_]});
  }

  const Layout& layout_;
  const List<Tally>& tallies_;
  const ReadOptions& options_;
  std::string_view source_;
  List<std::string> names_;
  List<Column> fields_;
  List<Index> doubts_;
  Index first_ = 0;  ///< the first column that is no margin
  Index label_ = 0;
  Index overflow_ = 0;  ///< columns at the end that hold pieces of texts
  Index counter_ = -1;  ///< a column that was left out only because it counts the rows
};

/// Completes a Description whose layout is known, and returns the columns for which more rows might change it.
inline List<Index> describe_columns(Description& description, const List<Tally>& tallies, const ReadOptions& options,
                                    std::string_view source, Purpose purpose, double rows) {
  description.problems.clear();
  description.labelled = options.labelled;
  description.is_later_file = options.like.has_value();
  List<Index> doubts;
  if (options.like) {
    match_columns(description, tallies, options, *options.like, source);
  } else {
    doubts = ColumnFinder(description.layout, tallies, options, source).find(description, purpose, rows);
  }
  description.number_form = usual_number_form(description.fields, tallies);
  for (Index j = 0; j < description.fields.ssize(); ++j) {
    if (is_ambiguous(description.fields[j], tallies[j])) doubts.push_back(j);
  }
  return doubts;
}

}  // namespace perceptron::detail
