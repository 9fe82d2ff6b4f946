#pragma once

// The library says what is wrong with a file. This adds the option that gets past it.

#include "output.hpp"

namespace cli {

/// A column as it can be typed after an option: its name if a shell and a list leave that alone, or else its number.
inline std::string typed(const pc::Problem& problem) {
  const std::string& name = problem.column;
  const auto simple = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '-'; };
  const bool as_it_is = !name.empty() && name[0] != '-' && std::all_of(name.begin(), name.end(), simple);
  return as_it_is ? name : std::to_string(problem.number);
}

inline std::string advice_for(const pc::Problem& problem) {
  switch (problem.remedy) {
    case pc::Remedy::Label:
      return "Choose the label with --label COLUMN";
    case pc::Remedy::ConfirmLabel:
      return "Choose the label with --label COLUMN. With --label " + typed(problem) +
             ", rows that lack it are left out";
    case pc::Remedy::TextOrIgnore:
      return "Or take each value as a category with --text " + typed(problem) +
             ", or leave the column out with --ignore " + typed(problem);
    case pc::Remedy::Use:
      return "To learn from it anyway, give --use " + typed(problem) + " for its values, or --free-text " +
             typed(problem) + " for its words and their pieces";
    case pc::Remedy::Header:
      return "Say which with --header or --no-header";
    case pc::Remedy::Skip:
      return "To pass over a title, give --skip " + std::to_string(problem.number);
    case pc::Remedy::Delimiter:
      return "If its cells are not split rightly, give --delimiter";
    case pc::Remedy::DecimalMark:
      return "Say which mark stands before decimals with --decimal-comma or --decimal-point";
    case pc::Remedy::DateOrder:
      return "Say which comes first with --day-first or --month-first";
    case pc::Remedy::FormatCsv:
      return "If the file is a table, give --format csv";
    case pc::Remedy::None:
      break;
  }
  return "";
}

/// Each problem on a line of its own, and its advice below. `condition` ends each advice.
inline std::string with_advice(const pc::InputError& error, const std::string& condition = "") {
  std::string text;
  for (const pc::Problem& problem : error.problems()) {
    text += (text.empty() ? "" : "\n") + problem.text;
    if (const std::string advice = advice_for(problem); !advice.empty()) {
      text.append("\n  ").append(advice).append(condition) += '.';
    }
  }
  return text;
}

}  // namespace cli
