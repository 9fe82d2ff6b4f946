#pragma once

// The options that several commands share, and the checks on their values.

#include <CLI/CLI.hpp>

#include "commands.hpp"

namespace cli {

/// Refuses NaN and infinity too, which CLI11's own ranges let through. It drops leading zeros, because CLI11 would read
/// 010 as octal.
inline CLI::Validator within(double low, double high, const std::string& description) {
  return {[=](std::string& text) -> std::string {
            const std::optional<double> value = pc::parse_number(text);
            if (!value || *value < low || *value > high) return text + " is not " + description;
            const std::size_t first = text[0] == '+' || text[0] == '-' ? 1 : 0;
            while (text[first] == '0' && std::isdigit(static_cast<unsigned char>(text[first + 1])) != 0) {
              text.erase(first, 1);
            }
            return "";
          },
          ""};
}
inline CLI::Validator positive() { return within(1e-300, 1e300, "a number above 0"); }
inline CLI::Validator at_least(int low) { return within(low, 1e15, "a number from " + std::to_string(low)); }
inline CLI::Validator finite() { return within(-1e300, 1e300, "a number"); }

template <class Value, class Target>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Target& target,
                        const std::vector<std::pair<std::string, Value>>& choices, const std::string& help) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const auto& choice : choices) names.push_back(choice.first);
  const auto set = [&target, choices](const std::string& chosen) {
    for (const auto& [key, value] : choices) {
      if (key == chosen) target = value;
    }
  };
  return app.add_option_function<std::string>(name, set, help)->check(CLI::IsMember(names))->type_name("");
}

template <class Value>
CLI::Option* add_list(CLI::App& app, const std::string& name, std::vector<Value>& target, const std::string& help) {
  return app.add_option(name, target, help)->delimiter(',')->allow_extra_args(false)->type_name("A,B");
}

inline void add_reading(CLI::App& app, Request& request, bool chooses_columns) {
  pc::ReadOptions& read = request.read;
  app.add_option("DATA", request.data, "A table, or an ARFF, svmlight or fastText file; - is standard input")
      ->required();
  app.add_option("--threads", request.threads, "Default: all cores. Never changes a result")
      ->transform(within(1, 1024, "1 to 1024"));
  app.option_defaults()->group("Reading (a column is a name, or a number from 1)");
  if (chooses_columns) {
    app.add_option("--label", read.label, "The column to predict. Default: the last");
    add_list(app, "--ignore", read.ignore, "Columns to leave out, such as an id");
    add_list(app, "--text", read.text, "Columns in which each value is a category, even a number");
    add_list(app, "--free-text", read.free_text, "Columns to learn from by their words. Default: those like sentences");
    add_list(app, "--use", read.use, "Columns to keep as they are, although they look like ids or days");
  }
  add_choice<pc::Format>(app, "--format", read.format,
                         {{"csv", pc::Format::Csv},
                          {"svmlight", pc::Format::Svmlight},
                          {"arff", pc::Format::Arff},
                          {"fasttext", pc::Format::FastText},
                          {"lines", pc::Format::Lines}},
                         "Default: told from the content");
  app.add_flag_callback(
      "--header", [&] { read.header = true; }, "The first line names the columns");
  app.add_flag_callback(
         "--no-header", [&] { read.header = false; }, "The first line is a row")
      ->excludes("--header");
  app.add_option_function<std::string>(
      "--delimiter",
      [&](const std::string& text) {
        if (text.size() != 1 && text != "tab" && text != "\\t" && text != "space") {
          throw CLI::ValidationError("--delimiter", "give one character, tab or space");
        }
        read.delimiter = text.size() == 1 ? text[0] : text == "space" ? ' ' : '\t';
      },
      "One character, tab or space");
  app.add_flag("--decimal-comma", read.decimal_comma, "1,234 is a little over one. Default: told from the content");
  app.add_flag("--decimal-point", read.decimal_point, "1,234 is over a thousand")->excludes("--decimal-comma");
  app.add_flag_callback(
      "--day-first", [&] { read.date_order = pc::DateOrder::DayFirst; },
      "01/02/2024 is in February. Default: told from the content");
  app.add_flag_callback(
         "--month-first", [&] { read.date_order = pc::DateOrder::MonthFirst; }, "01/02/2024 is in January")
      ->excludes("--day-first");
  app.add_option("--skip", read.skip, "Lines to pass over at the top")->transform(at_least(0));
  app.option_defaults()->group("Options");
}

}  // namespace cli
