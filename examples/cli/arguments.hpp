#pragma once

// The way back from Settings to the options that ask for them.

#include "commands.hpp"

namespace cli {

/// One of some names, by an enumeration.
template <class Choice>
std::string pick(Choice choice, std::initializer_list<const char*> names) {
  return std::data(names)[static_cast<std::size_t>(choice)];
}

/// The options that ask for these settings. They always include --form or --kernel, so that nothing is left to choose.
inline std::vector<std::string> arguments_for(const pc::Settings& settings) {
  const pc::Settings usual;
  const pc::Options& options = settings.options;
  std::vector<std::string> words;
  const auto add = [&](bool wanted, const char* option, const std::string& value = "") {
    if (wanted) words.emplace_back(option);
    if (wanted && !value.empty()) words.push_back(value);
  };
  const auto add_number = [&](const char* option, auto value, auto unsaid) {
    add(value != unsaid, option, pc::to_text(value));
  };

  add(!settings.kernel, "--form", "primal");
  if (settings.kernel) {
    add(true, "--kernel", pick(settings.kernel->chosen.index(), {"linear", "poly", "rbf", "laplacian"}));
    std::visit(
        [&](const auto& kernel) {
          if constexpr (requires { kernel.gamma; }) add_number("--gamma", double{kernel.gamma}, 0);
          if constexpr (requires { kernel.degree; }) {
            add_number("--degree", kernel.degree, 2);
            add_number("--coef0", kernel.coef0, 1);
          }
        },
        settings.kernel->chosen);
  }
  add(settings.compact && !settings.whiten && settings.landmarks == 0, "--compact");
  add(settings.whiten, "--whiten");
  add_number("--landmarks", settings.landmarks, 0);
  add(!settings.scale, "--no-scale");
  add_number("--bins", settings.bins, 0);
  add(settings.ranks, "--ranks");
  add(settings.idf, "--idf");
  add_number("--relevance", settings.relevance, 0);

  add(settings.scheme != usual.scheme, "--multiclass", "one-vs-rest");
  add(options.order != usual.options.order, "--order",
      pick(options.order, {"cyclic", "repeat", "shuffle", "random-mistake"}));
  add(options.keep != usual.options.keep, "--keep", pick(options.keep, {"last", "average", "pocket", "vote"}));
  add(options.update != usual.options.update, "--update", "passive-aggressive");
  add_number("--rate", options.learning_rate, 1);
  add_number("--margin", options.update_margin, 0);
  std::string start;
  for (const double weight : settings.start) start.append(start.empty() ? "" : ",") += pc::to_text(weight);
  add(!start.empty(), "--start", start);
  add_number("--start-bias", settings.start_bias, 0);
  add(!options.fit_bias, "--no-bias");
  add(settings.balanced, "--balanced");
  add_number("--seed", options.seed, 0U);

  add_number("--epochs", settings.epochs, usual.epochs);
  const pc::Count streak = settings.consecutive ? settings.consecutive->count() : 0;
  add(!settings.stop_when_clean && streak == 0, "--stop", settings.consecutive ? "consecutive" : "epochs");
  add_number("--consecutive", streak, 0);
  add_number("--max-updates", settings.max_updates ? settings.max_updates->count() : 0, 0);
  add_number("--patience", settings.patience.value_or(0), 0);
  return words;
}

}  // namespace cli
