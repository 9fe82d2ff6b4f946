#pragma once

// What reading a file inferred or left out, in words.

#include "output.hpp"

namespace cli {

using Notes = std::vector<std::string>;

inline Notes left_out_notes(const pc::LeftOut& left_out) {
  Notes notes;
  if (left_out.notes > 0) notes.push_back(counted(left_out.notes, "line") + " of title or notes above the table");
  if (left_out.repeated_headers > 0) notes.push_back(counted(left_out.repeated_headers, "repeated header"));
  if (left_out.totals > 0) notes.push_back(counted(left_out.totals, "line") + " of totals at the end");
  if (left_out.unlabelled > 0) notes.push_back(counted(left_out.unlabelled, "row") + " without a label");
  return notes;
}

/// For a file that is predicted or evaluated.
inline Notes later_file_notes(const std::string& source, const pc::LeftOut& left_out,
                              const pc::UnknownValues& unknown) {
  Notes notes;
  if (const Notes lines = left_out_notes(left_out); !lines.empty()) {
    notes.push_back(source + ": left out " + listed(lines));
  }
  Notes columns;
  for (const auto& [column, cells] : unknown.by_column) {
    columns.push_back(counted(cells.count, "cell") + " of " + pc::shown(column) + " (such as " +
                      pc::shown(cells.example) + ")");
  }
  if (!columns.empty()) {
    notes.push_back(source + ": unknown values, which training never saw, weigh nothing: " + listed(columns));
  }
  return notes;
}

inline void warn(const Notes& warnings) {
  for (const std::string& warning : warnings) std::cerr << "perceptron: warning: " << warning << '\n';
}

/// Names of the columns that are wanted.
template <std::predicate<const pc::Column&> Wanted>
Notes columns_where(const pc::Schema& schema, const Wanted& wanted) {
  Notes names;
  for (const pc::Column& column : schema.columns) {
    if (wanted(column)) names.push_back(column.name);
  }
  return names;
}

inline Notes notation_notes(const pc::Schema& schema) {
  Notes notes;
  const auto note = [&](const std::string& what, const auto& has) {
    const Notes names =
        columns_where(schema, [&](const pc::Column& column) { return column.is_feature() && has(column.notation); });
    if (!names.empty()) notes.push_back(what + " in " + listed(names));
  };
  note("decimal commas", [](const pc::Notation& n) { return n.decimal_comma; });
  note("commas between thousands", [](const pc::Notation& n) { return n.grouped && !n.decimal_comma; });
  note("the day before the month", [](const pc::Notation& n) { return n.date_order == pc::DateOrder::DayFirst; });
  note("the month before the day", [](const pc::Notation& n) { return n.date_order == pc::DateOrder::MonthFirst; });
  Notes units;
  for (const pc::Column& column : schema.features()) {
    if (!column.notation.unit.empty()) units.push_back(column.name + " in " + column.notation.unit);
  }
  if (!units.empty()) notes.push_back("numbers with a unit: " + listed(units));
  return notes;
}

/// Calls visit(names, what they are) for the classes and for each column of categories.
template <std::invocable<const pc::Vocabulary&, std::string> Visit>
void for_each_vocabulary(const pc::Encoder& encoder, const Visit& visit) {
  visit(encoder.schema().classes, "classes");
  for (pc::Index j = 0; j < encoder.parts().ssize(); ++j) {
    if (const auto* category = std::get_if<pc::feature::Category>(&encoder.parts()[j])) {
      visit(category->values, "values of " + pc::shown(encoder.columns()[j].name));
    }
  }
}

inline Notes spelling_notes(const pc::Encoder& encoder) {
  Notes notes;
  for_each_vocabulary(encoder, [&](const pc::Vocabulary& names, const std::string& what) {
    Notes merged;
    for (const auto& [spelling, name] : names.respellings()) {
      merged.push_back(pc::shown(spelling) + " is " + pc::shown(name));
    }
    if (!merged.empty()) notes.push_back("among the " + what + ", " + listed(merged, 3));
    if (const auto pair = names.lookalikes()) {
      notes.push_back(pc::shown(pair->first) + " and " + pc::shown(pair->second) + " are kept apart as two " + what +
                      ", like codes; if they are one, spell them alike");
    }
  });
  return notes;
}

/// Columns that gave the model nothing: numbers that never varied, and dates of one month, weekday and hour.
inline Notes constant_columns(const pc::Encoder& encoder) {
  Notes names;
  for (pc::Index j = 0; j < encoder.parts().ssize(); ++j) {
    const auto* number = std::get_if<pc::feature::Number>(&encoder.parts()[j]);
    if ((number != nullptr && number->scaled && number->deviation == 0) ||
        encoder.offsets()[j] == encoder.offsets()[j + 1]) {
      names.push_back(encoder.columns()[j].name);
    }
  }
  return names;
}

}  // namespace cli
