#pragma once

// The options of perceptron train, and the Settings that they make.

#include "options.hpp"

namespace cli {

/// The options that become part of Settings only together.
struct Learner {
  bool dual = false;
  int kernel = -1;
  pc::kernel::Polynomial shape{.gamma = 0};
  int stop = 0;
  pc::Count streak = 0;

  void apply(const CLI::App& app, pc::Settings& settings) const {
    if (kernel > 0 && app.count("--form") > 0 && !dual) throw CLI::ValidationError("--kernel", "needs the dual form");
    if (kernel < 1 && app.count("--gamma") > 0)
      throw CLI::ValidationError("--gamma", "needs --kernel poly, rbf or laplacian");
    if (kernel != 1 && app.count("--degree") + app.count("--coef0") > 0) {
      throw CLI::ValidationError("--degree and --coef0 need --kernel poly");
    }
    if (dual || kernel >= 0) {
      settings.kernel = kernel == 1   ? pc::kernel::Any{shape}
                        : kernel == 2 ? pc::kernel::Any{pc::kernel::Rbf{shape.gamma}}
                        : kernel == 3 ? pc::kernel::Any{pc::kernel::Laplacian{shape.gamma}}
                                      : pc::kernel::Any{};
    }
    const bool needs_distance = settings.whiten || settings.landmarks > 0 || (settings.compact && settings.kernel);
    if (needs_distance && kernel < 2) {
      throw CLI::ValidationError(
          "--whiten, --landmarks, and --compact in the dual form need --kernel rbf or laplacian");
    }
    settings.compact = settings.compact || needs_distance;
    if (settings.options.update != pc::Update::Fixed && settings.kernel) {
      throw CLI::ValidationError("--update passive-aggressive needs the primal form");
    }
    if (settings.options.keep == pc::Keep::Vote && !settings.kernel) {
      throw CLI::ValidationError("--keep vote needs --form dual or a --kernel");
    }
    settings.stop_when_clean = stop == 0 && streak == 0;
    if (stop == 1 || streak > 0) {
      settings.consecutive = streak > 0 ? pc::stop::ConsecutiveCorrect{streak} : pc::stop::ConsecutiveCorrect{};
    }
  }
};

inline constexpr const char* learner_group =
    "The learner (any of these ends the choosing; the first choice is the default)";
inline constexpr const char* stopping_group = "Stopping (these end the choosing too)";

/// Nothing if an option describes the learner.
inline std::optional<pc::ChoiceOptions> choice_options(const CLI::App& app, const pc::Settings& settings) {
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() > 0 && (option->get_group() == learner_group || option->get_group() == stopping_group))
      return {};
  }
  const auto epochs = app.count("--epochs") > 0 ? std::optional(settings.epochs) : std::nullopt;
  return {{settings.options.seed, settings.options.threads, epochs, settings.balanced, settings.options.gram_budget}};
}

inline void add_learner(CLI::App& app, pc::Settings& settings, Learner& learner) {
  pc::Options& options = settings.options;
  app.option_defaults()->group("For a chosen model too");
  app.add_option("--epochs", settings.epochs, "At most this many. Default: 20, or as chosen")
      ->transform(at_least(1))
      ->take_last();
  app.add_flag("--balanced", settings.balanced, "Weigh rows so that every class counts the same");
  app.add_option("--seed", options.seed, "For the order and for the rows held out. Default: 0")
      ->transform(within(0, 1.9e19, "a number from 0"))
      ->take_last();
  app.add_option_function<double>(
         "--gram-budget",
         [&](double mebibytes) { options.gram_budget = static_cast<std::size_t>(mebibytes * (1 << 20)); },
         "MiB of kernel values to keep. Default: 2048")
      ->transform(within(0, 1e9, "a number of MiB"));

  app.option_defaults()->group(learner_group);
  add_choice<bool>(app, "--form", learner.dual, {{"primal", false}, {"dual", true}},
                   "Weights on the features, or on the rows");
  add_choice<int>(app, "--kernel", learner.kernel, {{"linear", 0}, {"poly", 1}, {"rbf", 2}, {"laplacian", 3}},
                  "Implies --form dual");
  app.add_option_function<double>(
         "--gamma", [&](double gamma) { learner.shape.gamma = gamma; },
         "Default: 1 / the mean squared length of a row; for laplacian, 1 / the mean distance")
      ->transform(positive());
  app.add_option("--degree", learner.shape.degree, "For poly. Default: 2")->transform(within(1, 64, "1 to 64"));
  app.add_option("--coef0", learner.shape.coef0, "For poly. Default: 1")->transform(finite());
  app.add_flag("--compact", settings.compact, "A smaller model: rounded weights, or a kernel in float");
  app.add_flag("--whiten", settings.whiten, "Remove the correlations within the classes. Implies --compact");
  app.add_option("--landmarks", settings.landmarks, "So many random rows are the support rows. Implies --compact")
      ->transform(within(2, pc::limits::landmarks, "2 to " + std::to_string(pc::limits::landmarks)));
  add_choice<pc::Multiclass>(app, "--multiclass", settings.scheme,
                             {{"joint", pc::Multiclass::Joint}, {"one-vs-rest", pc::Multiclass::OneVsRest}},
                             "For more than two classes");
  add_choice<pc::Order>(app, "--order", options.order,
                        {{"shuffle", pc::Order::Shuffle},
                         {"cyclic", pc::Order::Cyclic},
                         {"repeat", pc::Order::RepeatUntilCorrect},
                         {"random-mistake", pc::Order::RandomMistake}},
                        "Which row is next");
  add_choice<pc::Keep>(app, "--keep", options.keep,
                       {{"average", pc::Keep::Average},
                        {"last", pc::Keep::Last},
                        {"pocket", pc::Keep::Pocket},
                        {"vote", pc::Keep::Vote}},
                       "Which weights are returned");
  add_choice<pc::Update>(app, "--update", options.update,
                         {{"fixed", pc::Update::Fixed}, {"passive-aggressive", pc::Update::PassiveAggressive}},
                         "A step of --rate, or the smallest up to that which gives the row its margin");
  app.add_option("--rate", options.learning_rate, "Default: 1")->transform(positive());
  app.add_option("--margin", options.update_margin, "Update when y * score is at most this. Default: 0")
      ->transform(at_least(0));
  add_list(app, "--start", settings.start, "Starting weights")->transform(finite());
  app.add_option("--start-bias", settings.start_bias, "Default: 0")->transform(finite());
  app.add_flag_callback(
      "--no-bias", [&] { options.fit_bias = false; }, "Leave the bias where it starts");
  app.add_flag_callback(
      "--no-scale", [&] { settings.scale = false; }, "Use the numbers as they are");
  app.add_option("--bins", settings.bins, "Or cut each column of numbers into this many bins")
      ->transform(within(1, pc::limits::bins, "1 to " + std::to_string(pc::limits::bins)))
      ->excludes("--no-scale");
  app.add_flag("--ranks", settings.ranks, "Or replace each number by its rank")->excludes("--no-scale", "--bins");
  app.add_flag("--idf", settings.idf, "Or take svmlight values as counts of words")
      ->excludes("--no-scale", "--bins", "--ranks");
  app.add_option("--relevance", settings.relevance, "Weigh each feature by this power of what it tells. Default: 0")
      ->transform(within(0, 4, "0 to 4"));

  app.option_defaults()->group(stopping_group);
  add_choice<int>(
      app, "--stop", learner.stop, {{"clean", 0}, {"consecutive", 1}, {"epochs", 2}},
      "Earlier: after an epoch without a mistake, after as many right in a row as there are rows, or never");
  app.add_option("--consecutive", learner.streak, "After this many right in a row")->transform(at_least(1));
  app.add_option_function<pc::Count>(
         "--max-updates", [&](pc::Count count) { settings.max_updates = pc::stop::MaxUpdates{count}; },
         "After this many updates")
      ->transform(at_least(1));
  app.add_option_function<pc::Count>(
         "--patience", [&](pc::Count count) { settings.patience = count; },
         "After this many epochs without gain on a tenth of the rows, held out")
      ->transform(at_least(1));
}

inline void add_train(CLI::App& app, Request& request, Learner& learner) {
  app.add_option("--model", request.model, "Save the model here");
  app.add_option("--test", request.test, "Measure the accuracy on this file");
  app.add_option("--holdout", request.holdout, "Or on this share of the rows, left out of training")
      ->transform(within(1e-9, 1 - 1e-9, "between 0 and 1"))
      ->excludes("--test");
  app.add_option("--folds", request.folds, "Or by cross-validation; the model then trains on all rows")
      ->transform(at_least(2))
      ->excludes("--test")
      ->excludes("--holdout");
  app.add_flag_callback(
      "--no-estimate", [&] { request.estimate = false; }, "With none of those three, do not report an estimate");
  app.add_option("--plot", request.plot, "Draw the result in this SVG file");
  app.add_flag("--trace", request.trace, "Print every update");
  add_reading(app, request, true);
  add_learner(app, request.settings, learner);
  app.option_defaults()->group("Streaming");
  CLI::Option* stream =
      app.add_flag("--stream", request.stream, "Train in chunks, with memory that does not grow with DATA");
  for (const char* other :
       {"--holdout", "--folds", "--trace", "--kernel", "--relevance", "--patience", "--max-updates", "--consecutive"})
    stream->excludes(other);
  add_list(app, "--classes", request.streaming.classes, "Refuse a row of any other class")->needs(stream);
  app.add_option("--features", request.streaming.highest_index, "Refuse a higher svmlight index")
      ->transform(at_least(1))
      ->needs(stream);
  app.option_defaults()->group("Options");
}

}  // namespace cli
