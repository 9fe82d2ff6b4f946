// The command line. Exit codes: 0 done, 1 bad data or a failed read or write, 2 bad usage.

#include <CLI/CLI.hpp>
#include <thread>

#include "advice.hpp"
#include "heap.hpp"

namespace cli {
namespace {

/// Refuses NaN and infinity too, which CLI11's own ranges let through. It drops leading zeros, because CLI11 would read
/// 010 as octal.
CLI::Validator within(double low, double high, const std::string& description) {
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
CLI::Validator positive() { return within(1e-300, 1e300, "a number above 0"); }
CLI::Validator at_least(int low) { return within(low, 1e15, "a number from " + std::to_string(low)); }
CLI::Validator finite() { return within(-1e300, 1e300, "a number"); }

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

void add_reading(CLI::App& app, Request& request, bool chooses_columns) {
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

constexpr const char* learner_group = "The learner (any of these ends the choosing; the first choice is the default)";
constexpr const char* stopping_group = "Stopping (these end the choosing too)";

/// Nothing if an option describes the learner.
std::optional<pc::ChoiceOptions> choice_options(const CLI::App& app, const pc::Settings& settings) {
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() > 0 && (option->get_group() == learner_group || option->get_group() == stopping_group))
      return {};
  }
  const auto epochs = app.count("--epochs") > 0 ? std::optional(settings.epochs) : std::nullopt;
  return {{settings.options.seed, settings.options.threads, epochs, settings.balanced, settings.options.gram_budget}};
}

void add_learner(CLI::App& app, pc::Settings& settings, Learner& learner) {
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

void add_train(CLI::App& app, Request& request, Learner& learner) {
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

/// Before any work: no file is written that is also read, or written for another purpose.
void guard_files(const Request& request, bool writes_model, bool may_replace_model) {
  std::vector<std::pair<std::string, std::string>> used;
  const auto note_input = [&](const std::string& path, const std::string& what) {
    if (!path.empty()) used.emplace_back(path == "-" ? "/dev/stdin" : path, what);
  };
  note_input(request.data, "the data");
  note_input(request.test, "the test data");
  if (!writes_model && !may_replace_model) note_input(request.model, "the model");
  const auto require_unused = [&](const std::string& path, const std::string& name) {
    for (const auto& [other, what] : used) {
      if (pc::would_overwrite(path, other)) {
        throw pc::Error(std::string("will not write over ").append(what).append(" in ").append(name));
      }
    }
  };
  require_unused("/dev/stdout", "the file that standard output goes to");
  if (may_replace_model && pc::would_overwrite("/dev/stdout", request.model)) {
    throw pc::Error("will not write over the model in the file that standard output goes to");
  }
  for (const std::string& path : {writes_model ? request.model : "", request.plot, request.output}) {
    if (path.empty()) continue;
    require_unused(path, path);
    pc::require_writable(path);
    used.emplace_back(path, "the model");
    // The summary would spoil a model or a picture that goes to standard output.
    if (pc::is_standard_output(path)) std::cout.rdbuf(std::cerr.rdbuf());
  }
}

constexpr const char* examples = R"(Examples:
  perceptron train iris.csv --model iris.model --plot iris.svg
  perceptron train wdbc.data --label 2 --ignore 1 --folds 10
  perceptron train wine.csv --form primal
  perceptron train a9a --test a9a.t --kernel rbf --epochs 5
  perceptron predict new.csv --model iris.model --probabilities
  perceptron learn corrections.csv --model iris.model
  perceptron check sonar.csv

The textbook's run, on rows typed in:
  printf '3 3 +1\n4 3 +1\n1 1 -1\n' | perceptron train - --no-scale --order cyclic --keep last --trace)";

int run(int argc, char** argv) {
  Request request;
  request.threads = std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
  Learner learner;
  CLI::App app("Trains perceptrons on tables, texts and svmlight files.", "perceptron");
  app.allow_windows_style_options(false);  // There too, /data/x.csv is a path.
  app.set_version_flag("--version", PERCEPTRON_VERSION);
  app.footer(examples);
  app.require_subcommand(1);

  void (*chosen)(const Request&) = nullptr;
  const auto command = [&](const std::string& name, const std::string& help,
                           void (*action)(const Request&)) -> CLI::App& {
    CLI::App& sub = *app.add_subcommand(name, help)->callback([&chosen, action] { chosen = action; });
    if (action != train && action != check) {
      sub.add_option("--model", request.model, "A file saved by train")->required();
    }
    if (action != predict && action != export_model) sub.add_flag("--json", request.json, "Print JSON");
    return sub;
  };
  CLI::App& training = command("train", "Train a model, and say how good it is", train);
  add_train(training, request, learner);
  CLI::App& predicting = command("predict", "Print the class of each row", predict);
  predicting.add_flag("--scores", request.scores, "Add the scores, as CSV: one for two classes, else one a class");
  predicting.add_flag("--probabilities", request.probabilities, "Add each class's probability, as CSV with a header")
      ->excludes("--scores");
  add_list(predicting, "--with", request.read.with, "Put these columns of DATA first, as CSV with a header")
      ->excludes("--scores");
  predicting
      .add_option_function<double>(
          "--threshold", [&](double probability) { request.threshold = probability; },
          "Of two classes, the probability from which the second is predicted; of more, the one below which the answer "
          "is empty")
      ->transform(within(0, 1, "a probability from 0 to 1"));
  add_reading(predicting, request, false);
  CLI::App& learning = command("learn", "Teach a model more labelled rows, one at a time", learn);
  learning.add_option("-o,--output", request.output, "Save the result here, and leave the model as it is");
  add_reading(learning, request, false);
  add_reading(command("eval", "Measure a model on labelled rows", evaluate), request, false);
  CLI::App& checking = command("check", "Say whether the classes are linearly separable, with a proof", check);
  checking.add_flag_callback(
      "--no-bias", [&] { request.check.fit_bias = false; }, "By a hyperplane through the origin");
  checking.add_option("--work", request.check.work, "Multiply-adds to allow each class. Default: 1e11")
      ->transform(positive());
  checking.add_option("--plot", request.plot,
                      "For two columns of numbers, draw the best separator or the witness in this SVG file");
  add_reading(checking, request, true);
  command("inspect", "Show which columns and words matter", inspect)
      .add_option("--top", request.top, "Columns, and weights of each class, to show; 0 is all. Default: 20")
      ->transform(at_least(0));
  CLI::App& exporting = command("export", "Print a model as a self-contained header for C and C++", export_model);
  exporting.add_option("--namespace", request.exporting.name_space, "And in C, the start of each name. Default: model");
  exporting.add_flag("--float", request.exporting.in_float, "Compute in float, for a processor without double");
  exporting.add_option("-o,--output", request.output, "Write it to this file instead");

  try {
    app.parse(argc, argv);
    learner.apply(training, request.settings);
    if (request.data == "-" && (request.test == "-" || request.model == "-")) {
      throw CLI::ValidationError("standard input can stand for one file only");
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  request.read.threads = request.settings.options.threads = request.threads;
  request.choosing = choice_options(training, request.settings);
  if (chosen == learn && request.output.empty()) request.output = request.model;
  if (chosen == learn && request.output == "-") throw pc::Error("a model from standard input needs -o FILE");
  guard_files(request, chosen == train, chosen == learn);
  chosen(request);
  if (!std::cout.flush()) throw pc::Error("cannot write to standard output");
  return 0;
}

}  // namespace
}  // namespace cli

#ifdef _WIN32
/// The program works in UTF-8 and on bytes as they are.
int wmain(int argc, wchar_t** wide_arguments) {
  for (std::FILE* file : {stdin, stdout, stderr}) _setmode(_fileno(file), _O_BINARY);
  std::vector<std::string> arguments;
  for (int i = 0; i < argc; ++i) arguments.push_back(std::filesystem::path(wide_arguments[i]).string());
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  char** argv = pointers.data();
#else
int main(int argc, char** argv) {
#endif
  cli::prepare_heap();
  std::ios::sync_with_stdio(false);  // so that std::cin can tell how much of a pipe has arrived
  try {
    return cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "perceptron: out of memory; train --stream needs little\n";
  } catch (const perceptron::InputError& error) {
    std::cerr << "perceptron: " << cli::with_advice(error) << '\n';
  } catch (const std::exception& error) {
    std::cerr << "perceptron: " << error.what() << '\n';
  }
  return 1;
}
