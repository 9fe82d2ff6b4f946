// The command line. Exit codes: 0 done, 1 bad data or a failed read or write, 2 bad usage.

#include <thread>

#include "advice.hpp"
#include "guard_files.hpp"
#include "heap.hpp"
#include "train_options.hpp"

namespace cli {
namespace {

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
