// perceptron train

#include "advice.hpp"
#include "summary.hpp"

namespace cli {
namespace {

/// A Watch for the run that makes the model. What it must be told depends on the settings, which may yet be chosen.
class Watcher {
 public:
  Watcher(const Request& request, pc::Picture& picture, const pc::Table* table) {
    if (!request.plot.empty()) watch.epoch = [&](const pc::Step& step) { picture.note_epoch(step); };
    if (table == nullptr) return;
    const bool flat = !request.plot.empty() && pc::Picture::is_flat(*table) && table->schema.classes.size() == 2;
    watch.start = [this, flat](const pc::Settings& settings) {
      draws_trail_ = flat && pc::Picture::has_trail(settings);
      dual_ = settings.kernel.has_value();
    };
    if (!request.trace && !flat) return;
    watch.update = [&, this, table](const pc::Step& step) {
      if (draws_trail_) dual_ ? picture.note_dual_update(step) : picture.note_update(step);
      if (!request.trace) return;
      (request.json ? std::cerr : std::cout) << "update " << step.updates << ": row " << table->row_in_file(step.row)
                                             << ", " << planes_text(step.planes(), dual_ ? "alpha" : "w") << '\n';
    };
  }
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher() = default;

  pc::Watch watch;

 private:
  bool draws_trail_ = false;
  bool dual_ = false;
};

/// How many epochs to suggest, if the textbook's algorithm ran out of them on rows that it could have separated. On
/// unscaled rows and from zero weights, Novikoff's bound on the updates also bounds the epochs.
std::optional<pc::Count> epochs_to_converge(const Request& request, const Outcome& outcome, const pc::Table& table) {
  const pc::Settings& settings = outcome.classifier.settings();
  const bool is_textbook = settings.options.keep == pc::Keep::Last && pc::is_linear(outcome.classifier) &&
                           settings.bins == 0 && !settings.ranks && !settings.idf && !settings.compact &&
                           (settings.options.fit_bias || !settings.scale);
  if (!is_textbook || outcome.report.converged || outcome.report.reason != pc::StopReason::MaxEpochs ||
      request.holdout > 0 || table.schema.classes.size() != 2) {
    return std::nullopt;
  }
  const auto proof = pc::check_classes(table, {.fit_bias = settings.options.fit_bias, .work = 1e9})[0].proof;
  if (proof.verdict != pc::Verdict::Separable) return std::nullopt;
  const bool has_bound = !settings.scale && settings.start.empty() && settings.start_bias == 0 &&
                         settings.options.update_margin == 0 && !settings.balanced && proof.mistake_bound < 1e6;
  return has_bound ? static_cast<pc::Count>(proof.mistake_bound) + 2 : 100 * settings.epochs;
}

/// Returns the picture of the regions, if one is wanted and the table is flat.
std::string train_in_memory(const Request& request, Outcome& outcome, pc::Picture& picture) {
  const pc::Table table = pc::read_table(request.data, request.read);
  pc::Split split;
  if (request.holdout > 0) {
    split = pc::holdout(table, request.holdout, request.settings.options.seed);
  } else {
    split.train.resize(table.size());
    std::iota(split.train.begin(), split.train.end(), 0);
  }
  pc::Classifier& classifier = outcome.classifier;
  outcome.rows = table.size();
  outcome.left_out = table.left_out;

  // Each fold is about as much work as the run on all the rows, which comes first.
  ProgressBar bar("training");
  const auto bar_for = [&](double first, double runs) -> std::function<void(double)> {
    if (!ProgressBar::possible() || request.trace) return {};
    return
        [&, first, runs](double share) { bar.show((first + runs * share) / static_cast<double>(request.folds + 1)); };
  };
  Watcher watcher(request, picture, &table);
  watcher.watch.share = bar_for(0, 1);
  if (request.folds > 0) static_cast<void>(pc::fold(table, 0, request.folds));  // Too many are refused before any work.
  outcome.report = classifier.fit(table, split.train, watcher.watch);
  outcome.training = classifier.evaluate(table, split.train);
  outcome.epochs_to_converge = epochs_to_converge(request, outcome, table);

  const pc::Choice& choice = classifier.choice();
  if (request.holdout > 0) {
    outcome.test = classifier.evaluate(table, split.test);
    outcome.test_method = "on " + counted(split.test.ssize(), "held-out row");
  } else if (request.folds > 0) {
    outcome.test =
        pc::cross_validate(table, classifier, request.folds, {}, bar_for(1, static_cast<double>(request.folds)));
    outcome.test_method = "by " + std::to_string(request.folds) + "-fold cross-validation";
  } else if (request.estimate && request.test.empty()) {
    outcome.test = choice.estimate;
    outcome.test_method = plain(choice.method);
    if (!choice.failure.empty())
      outcome.warnings.push_back("no accuracy could be estimated, because in one fold " + choice.failure);
  }
  return !request.plot.empty() && pc::Picture::is_flat(table) ? picture.regions(classifier, table) : "";
}

void train_on_stream(const Request& request, Outcome& outcome, pc::Picture& picture) {
  ProgressBar bar("streaming");
  pc::StreamOptions options = request.streaming;
  double passes = 0;
  double last = 0;
  options.on_chunk = [&](double share) {
    passes += share < std::exchange(last, share) ? 1 : 0;
    bar.show((passes + share) / (static_cast<double>(request.settings.epochs) + 2));
  };
  const pc::StreamReport report =
      pc::fit_stream(outcome.classifier, request.data, request.read, options, Watcher(request, picture, nullptr).watch);
  outcome.report = static_cast<const pc::Report&>(report);
  outcome.rows = report.rows;
  outcome.left_out = report.left_out;
  outcome.training = report.training;
}

void test_on(const pc::Input& test, const Request& request, Outcome& outcome) {
  try {
    outcome.test = outcome.classifier.evaluate_file(test, request.read);
  } catch (const pc::InputError& error) {
    throw pc::Error(with_advice(
        error, ". That applies to the training file too; for this file alone, save the model and use eval"));
  }
  outcome.test_method = "on the " + counted(std::llround(outcome.test->rows()), "row") + " of " + test.name();
  outcome.warnings = later_file_notes(test.name(), outcome.test->left_out, outcome.test->unknown);
}

}  // namespace

void train(const Request& request) {
  const std::optional<pc::Input> test = request.test.empty() ? std::nullopt : std::optional<pc::Input>(request.test);
  Outcome outcome{request.choosing ? pc::Classifier::choosing(*request.choosing) : pc::Classifier(request.settings)};
  pc::Picture picture;
  std::string regions;
  if (request.stream) {
    train_on_stream(request, outcome, picture);
  } else {
    regions = train_in_memory(request, outcome, picture);
  }
  if (test) test_on(*test, request, outcome);
  if (outcome.test && outcome.test->classes.size() > outcome.classifier.classes().size()) {
    outcome.warnings.push_back("the class " + pc::shown(outcome.test->classes.names().back()) +
                               " is not in the training rows, so its rows count as wrong");
  }
  if (!request.model.empty()) outcome.classifier.save(request.model);
  if (!request.plot.empty()) {
    pc::write_file(request.plot, regions.empty() ? picture.training(outcome.judged(),
                                                                    outcome.test ? "Held-out rows" : "Training rows")
                                                 : regions);
  }
  warn(outcome.warnings);
  request.json ? print(summary_json(request, outcome)) : print_summary(request, outcome);
}

}  // namespace cli
