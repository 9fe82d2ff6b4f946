// perceptron train

#include <future>

#include "advice.hpp"
#include "summary.hpp"

namespace cli {
namespace {

pc::Watch watch_for(const Request& request, pc::Picture& picture, ProgressBar& bar, bool draws_boundary,
                    const pc::Table* table) {
  pc::Watch watch;
  const bool shows_bar = ProgressBar::possible() && !request.trace && !request.stream;
  const auto show = [&](const pc::Progress& progress) {
    bar.show(static_cast<double>(progress.visits) / static_cast<double>(progress.rows) /
             static_cast<double>(request.settings.epochs));
  };
  if (shows_bar) watch.progress = show;
  if (!request.plot.empty()) watch.epoch = [&](const pc::Step& step) { picture.note_epoch(step); };
  // With a kernel or a pocket, a single epoch can be long.
  const bool slow_updates = request.settings.kernel || request.settings.options.keep == pc::Keep::Pocket;
  if (request.trace || draws_boundary || (shows_bar && slow_updates)) {
    watch.update = [&, draws_boundary, shows_bar, show, table](const pc::Step& step) {
      if (draws_boundary) picture.note_update(step);
      if (shows_bar) show(step);
      if (!request.trace) return;
      (request.json ? std::cerr : std::cout)
          << "update " << step.updates << ": row " << table->row_in_file(step.row) << ", "
          << planes_text(step.planes(), request.settings.kernel ? "alpha" : "w") << '\n';
    };
  }
  return watch;
}

/// The latest fifth of the rows by the table's first column of dates, if the earlier rows have two classes.
std::optional<pc::Split> latest_fifth(const pc::Table& table, std::string& method) {
  const auto& columns = table.schema.columns;
  const auto dates =
      std::find_if(columns.begin(), columns.end(), [](const pc::Column& c) { return c.role == pc::Role::Date; });
  std::optional<pc::Split> split = dates == columns.end() ? std::nullopt : pc::latest(table, *dates, 0.2);
  if (!split) return std::nullopt;
  const auto differs = [&](int row) { return table.class_ids[row] != table.class_ids[split->train[0]]; };
  if (std::none_of(split->train.begin(), split->train.end(), differs)) return std::nullopt;
  method = "on the latest " + counted(split->test.ssize(), "row") + " by " + plain(dates->name) +
           ", held out of a second run";
  return split;
}

/// With nothing held out, the accuracy on the training rows would flatter. So where it is cheap, it is estimated: on
/// the latest rows if there are dates, or else by five folds on a small table, and by the first of them on a large one.
std::future<pc::Evaluation> start_estimate(const Request& request, const pc::Table& table, Outcome& outcome) {
  const pc::Settings& settings = request.settings;
  const bool small = table.size() <= 5000;
  const bool cheap = settings.epochs <= 100 &&
                     (table.size() <= 1000 || (!settings.kernel && settings.options.keep != pc::Keep::Pocket));
  const bool by_default =
      request.estimate && request.test.empty() && request.holdout == 0 && table.size() >= 20 && cheap;
  if (request.folds == 0 && !by_default) return {};
  const auto launch = request.threads > 1 && !settings.kernel ? std::launch::async : std::launch::deferred;
  if (auto latest = request.folds == 0 ? latest_fifth(table, outcome.test_method) : std::nullopt) {
    return std::async(launch, [&, split = std::move(*latest)] {
      pc::Classifier earlier(settings);
      earlier.fit(table, split.train);
      return earlier.evaluate(table, split.test);
    });
  }
  const pc::Index folds = request.folds == 0 ? 5 : request.folds;
  const pc::Index used = request.folds == 0 && !small ? 1 : folds;
  outcome.test_method = used == 1 ? "on a fifth of the rows, held out of a second run"
                                  : "by " + std::to_string(folds) + "-fold cross-validation";
  return std::async(launch, [&, folds, used] { return pc::cross_validate(table, settings, folds, used); });
}

/// Returns the picture of the regions, if one is wanted and the table is flat.
std::string train_in_memory(const Request& request, Outcome& outcome, pc::Picture& picture) {
  const pc::Table table = pc::read_table(request.data, request.read);
  const pc::Split split =
      request.holdout > 0 ? pc::holdout(table, request.holdout, request.settings.options.seed) : pc::Split{};
  const bool flat = !request.plot.empty() && pc::Picture::is_flat(table);
  std::future<pc::Evaluation> estimate = start_estimate(request, table, outcome);
  pc::Classifier& classifier = outcome.classifier;

  ProgressBar bar("training");
  const pc::Watch watch =
      watch_for(request, picture, bar, flat && table.schema.classes.size() == 2 && !request.settings.kernel, &table);
  outcome.rows = table.size();
  outcome.left_out = table.left_out;
  if (request.holdout > 0) {
    outcome.report = classifier.fit(table, split.train, watch);
    outcome.training = classifier.evaluate(table, split.train);
    outcome.test = classifier.evaluate(table, split.test);
    outcome.test_method = "on " + counted(split.test.ssize(), "held-out row");
  } else {
    outcome.report = classifier.fit(table, watch);
    outcome.training = classifier.evaluate(table);
  }
  try {
    if (estimate.valid()) outcome.test = estimate.get();
  } catch (const pc::Error& error) {
    if (request.folds > 0) throw;
    outcome.warnings.push_back(std::string("no accuracy could be estimated, because in one fold ") + error.what());
  }
  return flat ? picture.regions(classifier, table) : "";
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
  const pc::StreamReport report = pc::fit_stream(outcome.classifier, request.data, request.read, options,
                                                 watch_for(request, picture, bar, false, nullptr));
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
  Outcome outcome{pc::Classifier(request.settings)};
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
