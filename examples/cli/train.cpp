// perceptron train

#include <future>

#include "output.hpp"

namespace cli {
namespace {

struct Outcome {
  pc::Classifier classifier;
  pc::Report report{};
  pc::Count rows = 0;
  pc::Evaluation training{};
  std::optional<pc::Evaluation> test{};
  std::string test_method{};
  std::vector<std::string> warnings{};
  pc::Picture picture{};
  std::string svg{};
};

std::string tuple(const Eigen::RowVectorXd& values) {
  std::string text;
  for (const double value : values) text += (text.empty() ? "(" : ", ") + number(value, 10);
  return text + ")";
}

/// "w = (1, 1), b = -3", for each plane.
std::string planes_text(const Eigen::MatrixXd& planes, const std::string& name) {
  std::string text;
  for (const auto& plane : planes.rowwise()) {
    text += (text.empty() ? "" : "; ") + name + " = " + tuple(plane.head(plane.size() - 1)) +
            ", b = " + number(plane[plane.size() - 1], 10);
  }
  return text;
}

pc::Watch watch_for(const Request& request, Outcome& outcome, ProgressBar& bar, bool draws_boundary,
                    const pc::List<int>& rows) {
  pc::Watch watch;
  const bool shows_bar = ProgressBar::possible() && !request.trace && !request.stream;
  const auto show = [&](const pc::Step& step) {
    bar.show(static_cast<double>(step.visits) / static_cast<double>(step.rows) /
             static_cast<double>(request.settings.epochs));
  };
  if (shows_bar || !request.plot.empty()) {
    watch.epoch = [&, shows_bar, show](const pc::Step& step) {
      if (!request.plot.empty()) outcome.picture.note_epoch(step);
      if (shows_bar) show(step);
    };
  }
  // With a kernel or a pocket, a single epoch can be long.
  const bool slow_updates = request.settings.kernel || request.settings.options.keep == pc::Keep::Pocket;
  if (request.trace || draws_boundary || (shows_bar && slow_updates)) {
    watch.update = [&, draws_boundary, shows_bar, show](const pc::Step& step) {
      if (draws_boundary) outcome.picture.note_update(step);
      if (shows_bar) show(step);
      if (!request.trace) return;
      (request.json ? std::cerr : std::cout)
          << "update " << step.updates << ": row " << (rows.empty() ? step.row : rows[step.row]) + 1 << ", "
          << planes_text(step.planes(), request.settings.kernel ? "alpha" : "w") << '\n';
    };
  }
  return watch;
}

/// With nothing held out, the accuracy on the training rows would flatter. So where it is cheap, it is estimated: by
/// five folds on a small table, and by the first of them on a large one.
std::future<pc::Evaluation> start_estimate(const Request& request, const pc::Table& table, Outcome& outcome) {
  const pc::Settings& settings = request.settings;
  const bool small = table.size() <= 5000;
  const bool cheap = settings.epochs <= 100 &&
                     (table.size() <= 1000 || (!settings.kernel && settings.options.keep != pc::Keep::Pocket));
  const bool by_default =
      request.estimate && request.test.empty() && request.holdout == 0 && table.size() >= 20 && cheap;
  if (request.folds == 0 && !by_default) return {};
  const pc::Index folds = request.folds == 0 ? 5 : request.folds;
  const pc::Index used = request.folds == 0 && !small ? 1 : folds;
  outcome.test_method = used == 1 ? "on a fifth of the rows, held out of a second run"
                                  : "by " + std::to_string(folds) + "-fold cross-validation";
  const auto launch = request.threads > 1 && !settings.kernel ? std::launch::async : std::launch::deferred;
  return std::async(launch, [&, folds, used] { return pc::cross_validate(table, settings, folds, used); });
}

void train_in_memory(const Request& request, Outcome& outcome) {
  const pc::Table table = pc::read_table(request.data, request.read);
  const pc::Split split =
      request.holdout > 0 ? pc::holdout(table, request.holdout, request.settings.options.seed) : pc::Split{};
  const bool flat = !request.plot.empty() && pc::Picture::is_flat(table);
  std::future<pc::Evaluation> estimate = start_estimate(request, table, outcome);
  pc::Classifier& classifier = outcome.classifier;

  ProgressBar bar("training");
  const pc::Watch watch = watch_for(request, outcome, bar,
                                    flat && table.schema.classes.size() == 2 && !request.settings.kernel, split.train);
  outcome.rows = table.size();
  if (request.holdout > 0) {
    outcome.report = classifier.fit(table, split.train, watch);
    outcome.training = classifier.evaluate(table, split.train);
    outcome.test = classifier.evaluate(table, split.test);
    outcome.test_method = "on " + counted(split.test.count(), "held-out row");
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
  if (flat) outcome.svg = outcome.picture.regions(classifier, table);
}

void train_on_stream(const Request& request, Outcome& outcome) {
  ProgressBar bar("streaming");
  pc::StreamOptions options = request.streaming;
  double passes = 0;
  double last = 0;
  options.on_chunk = [&](double share) {
    passes += share < std::exchange(last, share) ? 1 : 0;
    bar.show((passes + share) / (static_cast<double>(request.settings.epochs) + 2));
  };
  const pc::StreamReport report = pc::fit_stream(outcome.classifier, request.data, request.read, options,
                                                 watch_for(request, outcome, bar, false, {}));
  outcome.report = static_cast<const pc::Report&>(report);
  outcome.rows = report.rows;
  outcome.training = report.training;
  if (report.sampled_rows > 0) {
    outcome.warnings.push_back("a pipe gets one pass; the scaling and any words were learnt from its first " +
                               counted(report.sampled_rows, "row"));
  }
  if (!report.warning.empty()) outcome.warnings.push_back(report.warning);
}

std::vector<std::string> columns_with(const pc::Schema& schema, pc::Role role) {
  std::vector<std::string> names;
  for (const pc::Column& column : schema.columns) {
    if (column.role == role) names.push_back(column.name);
  }
  return names;
}

/// The weights, if the model is linear and they are few enough to read.
std::optional<Eigen::MatrixXd> few_planes(const Request& request, const pc::Classifier& classifier, pc::Index most) {
  const bool linear = request.settings.kernel.value_or(pc::kernel::Any{}) == pc::kernel::Any{} &&
                      request.settings.options.keep != pc::Keep::Vote;
  const pc::Index features = classifier.encoder().features();
  if (!linear || classifier.classes().size() > 2 || features > most) return {};
  return pc::linear_planes(classifier).rightCols(features + 1);
}

std::string learner_text(const Request& request, const pc::Classifier& classifier) {
  const pc::Settings& settings = request.settings;
  const auto pick = [](auto choice, std::initializer_list<const char*> names) {
    return std::string(std::data(names)[static_cast<std::size_t>(choice)]);
  };
  const std::string form =
      settings.kernel ? "dual, " + pick(settings.kernel->chosen.index(), {"linear", "polynomial", "RBF"}) + " kernel"
                      : "primal";
  return form + (classifier.classes().size() > 2 ? pick(settings.scheme, {", joint", ", one-vs-rest"}) : "") +
         pick(settings.options.order, {", cyclic", ", repeating", ", shuffled", ", random mistakes"}) +
         pick(settings.options.keep, {", last weights", ", averaged", ", pocket", ", voted"}) +
         pick(classifier.encoder().scaling, {"; unscaled", "; numbers standardised", "; columns scaled to at most 1",
                                             "; columns scaled to at most 1, then rows to length 1"});
}

void print_summary(const Request& request, const Outcome& outcome) {
  const pc::Classifier& classifier = outcome.classifier;
  const pc::Schema& schema = classifier.schema();
  const pc::Report& report = outcome.report;
  const bool table = classifier.encoder().is_table();
  print_line("data", counted(outcome.rows, "row") + ", " + counted(classifier.encoder().features(), "feature") +
                         (!table          ? "; svmlight"
                          : schema.header ? "; a table with a header"
                                          : "; a table without a header"));
  if (table) {
    print_line("label", listed(columns_with(schema, pc::Role::Label)) +
                            (request.read.label.empty() ? " (the last column; --label chooses another)" : ""));
  }
  print_line("classes", listed(classifier.classes().names()));
  if (const auto names = columns_with(schema, pc::Role::Ignored); !names.empty()) print_line("ignored", listed(names));
  if (const auto names = columns_with(schema, pc::Role::Text); !names.empty()) print_line("one-hot", listed(names));
  if (classifier.missing_cells() > 0) {
    print_line("missing", counted(classifier.missing_cells(), "cell") +
                              "; a number becomes the training mean, and a word weighs nothing");
  }
  print_line("learner", learner_text(request, classifier));
  print_line("training", std::string(report.converged ? "converged" : "not converged") + "; stopped by " +
                             std::string(pc::to_string(report.reason)) + " after " + counted(report.epochs, "epoch") +
                             ", " + counted(report.updates, "update") + ", " + counted(report.visits, "visit"));
  if (const auto planes = few_planes(request, classifier, 8); planes && !request.settings.scale) {
    print_line("model", planes_text(*planes, "w") + "; above 0 is " + plain(classifier.classes()[1]));
  }
  const std::string on_training = "on " + counted(std::llround(outcome.training.rows()), "training row");
  if (outcome.test) {
    print_line("accuracy", accuracy_text(*outcome.test, outcome.test_method));
    print_line("", percent(outcome.training.accuracy()) + " " + on_training);
  } else {
    print_line("accuracy", accuracy_text(outcome.training, on_training));
    print_line("", "new rows may do worse: --test, --holdout or --folds measure by how much");
  }
  if (!request.model.empty()) print_line("saved", request.model);
  if (!request.plot.empty()) print_line("plot", request.plot);
  print_classes(outcome.test ? *outcome.test : outcome.training);
}

Json summary_json(const Request& request, const Outcome& outcome) {
  const pc::Classifier& classifier = outcome.classifier;
  const pc::Schema& schema = classifier.schema();
  const pc::Evaluation& judged = outcome.test ? *outcome.test : outcome.training;
  const std::vector<std::string> label = columns_with(schema, pc::Role::Label);
  Json json{{"rows", outcome.rows},
            {"features", classifier.encoder().features()},
            {"classes", classifier.classes().names()},
            {"format", classifier.encoder().is_table() ? "csv" : "svmlight"},
            {"header", schema.header},
            {"label", label.empty() ? Json() : Json(label[0])},
            {"ignored", columns_with(schema, pc::Role::Ignored)},
            {"one_hot", columns_with(schema, pc::Role::Text)},
            {"missing_cells", classifier.missing_cells()},
            {"converged", outcome.report.converged},
            {"reason", pc::to_string(outcome.report.reason)},
            {"epochs", outcome.report.epochs},
            {"updates", outcome.report.updates},
            {"visits", outcome.report.visits},
            {"train_rows", std::llround(outcome.training.rows())},
            {"train_accuracy", outcome.training.accuracy()}};
  if (outcome.test) {
    json.update({{"test_accuracy", judged.accuracy()},
                 {"test_rows", std::llround(judged.rows())},
                 {"test_method", outcome.test_method}});
  }
  json.update({{"baseline", judged.baseline()}, {"by_class", classes_json(judged)}, {"warnings", outcome.warnings}});
  if (const auto planes = few_planes(request, classifier, 1000)) {
    json.update({{"weights", std::vector(planes->data(), planes->data() + planes->size() - 1)},
                 {"bias", (*planes)(planes->size() - 1)}});
  }
  return json;
}

/// Names that were read in a way that the user may not have meant.
void warn_about_names(Outcome& outcome) {
  const auto check = [&](const pc::Vocabulary& names, const std::string& where) {
    if (const auto pair = names.lookalikes()) {
      outcome.warnings.push_back(pc::detail::shown(pair->first) + " and " + pc::detail::shown(pair->second) +
                                 " are taken as two " + where + "; if they are one, spell them alike");
    }
  };
  const pc::Encoder& encoder = outcome.classifier.encoder();
  check(encoder.schema.classes, "classes");
  for (pc::Index j = 0; j < encoder.words.count(); ++j) {
    check(encoder.words[j], "values of " + pc::detail::shown(encoder.names[j]));
  }
  if (outcome.test && outcome.test->classes.size() > encoder.schema.classes.size()) {
    outcome.warnings.push_back("the class " + pc::detail::shown(outcome.test->classes.names().back()) +
                               " is not in the training rows, so its rows count as wrong");
  }
}

/// Before the work, not after it.
void require_writable(const Request& request, const std::string& path) {
  namespace fs = std::filesystem;
  if (path.empty()) return;
  std::error_code unused;
  if (fs::equivalent(path, request.data, unused) || fs::equivalent(path, request.test, unused)) {
    throw pc::Error("will not write over the data in " + path);
  }
  if (!fs::is_directory(fs::absolute(path).parent_path(), unused)) {
    throw pc::Error("cannot write " + path + ": its folder does not exist");
  }
}

}  // namespace

void train(const Request& request) {
  require_writable(request, request.model);
  require_writable(request, request.plot);
  const std::optional<pc::Input> test = request.test.empty() ? std::nullopt : std::optional<pc::Input>(request.test);
  Outcome outcome{pc::Classifier(request.settings)};
  request.stream ? train_on_stream(request, outcome) : train_in_memory(request, outcome);
  if (test) {
    outcome.test = outcome.classifier.evaluate_file(*test, request.read);
    outcome.test_method = "on the " + counted(std::llround(outcome.test->rows()), "row") + " of " + test->name();
  }
  if (!request.model.empty()) outcome.classifier.save(request.model);
  if (!request.plot.empty()) {
    if (outcome.svg.empty()) {
      outcome.svg = outcome.picture.training(outcome.test.value_or(outcome.training),
                                             outcome.test ? "Held-out rows" : "Training rows");
    }
    pc::write_file(request.plot, outcome.svg);
  }
  warn_about_names(outcome);
  for (const std::string& warning : outcome.warnings) std::cerr << "perceptron: warning: " << warning << '\n';
  request.json ? print(summary_json(request, outcome)) : print_summary(request, outcome);
}

}  // namespace cli
