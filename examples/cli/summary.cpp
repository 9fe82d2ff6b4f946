#include "summary.hpp"

#include "arguments.hpp"

namespace cli {
namespace {

std::string tuple(const Eigen::RowVectorXd& values) {
  std::string text;
  for (const double value : values) text += (text.empty() ? "(" : ", ") + number(value, 10);
  return text + ")";
}

/// The weights, if the model is linear and they are few enough to read.
std::optional<Eigen::MatrixXd> few_planes(const pc::Classifier& classifier, pc::Index most) {
  const pc::Settings& settings = classifier.settings();
  const bool plain_weights =
      pc::is_linear(classifier) && settings.options.keep != pc::Keep::Vote && settings.bins == 0 && !settings.ranks;
  const pc::Index features = classifier.encoder().features();
  if (!plain_weights || classifier.classes().size() > 2 || features > most) return {};
  return pc::linear_planes(classifier).rightCols(features + 1);
}

std::string numbers_text(const pc::Classifier& classifier) {
  const pc::Settings& settings = classifier.settings();
  if (std::ssize(classifier.schema().names_of(pc::Role::FreeText)) == classifier.schema().width)
    return "terms by their rarity";
  if (settings.bins > 0) return "numbers in " + counted(settings.bins, "bin");
  if (settings.ranks) return "numbers as ranks";
  return pick(settings.scale ? std::max(classifier.encoder().scaling(), pc::Scaling::Standard) : pc::Scaling::None,
              {"unscaled", "numbers standardised", "columns scaled to at most 1",
               "columns scaled to at most 1, then rows to length 1", "log counts times idf, rows of length 1"});
}

std::string learner_text(const pc::Classifier& classifier) {
  const pc::Settings& settings = classifier.settings();
  const std::string form =
      settings.kernel
          ? "dual, " + pick(settings.kernel->chosen.index(), {"linear", "polynomial", "RBF", "Laplacian"}) + " kernel"
          : "primal";
  return form + (settings.landmarks > 0 ? " on " + counted(settings.landmarks, "landmark") : "") +
         (classifier.classes().size() > 2 ? pick(settings.scheme, {", joint", ", one-vs-rest"}) : "") +
         pick(settings.options.order, {", cyclic", ", repeating", ", shuffled", ", random mistakes"}) +
         pick(settings.options.keep, {", last weights", ", averaged", ", pocket", ", voted"}) + "; " +
         numbers_text(classifier) + (settings.relevance > 0 ? ", weighted" : "") +
         (settings.whiten ? ", whitened" : "");
}

/// Whether several models were compared, or a tiny table's one was checked.
bool shows_choice(const Request& request, const pc::Choice& choice) {
  return request.choosing && !request.stream && choice.failure.empty();
}

void print_choice(const pc::Classifier& classifier) {
  const pc::Choice& choice = classifier.choice();
  Grid grid{
      {choice.estimate ? "tried     on held-out rows" : "tried     on the training rows", "accuracy", "log loss", ""}};
  for (pc::Index c = 0; const pc::Candidate& candidate : choice.tried) {
    grid.push_back({"          " + candidate.name, percent(candidate.accuracy), decimals(candidate.log_loss),
                    c++ == choice.winner ? "chosen" : ""});
  }
  print_grid(grid);
  std::string options;
  for (const std::string& word : arguments_for(classifier.settings()))
    options.append(options.empty() ? "" : " ") += word;
  print_line("options", options);
}

/// Of the tables that come from files, only fastText's have no delimiter.
bool has_lines(const pc::Schema& schema) { return schema.format == pc::Format::Csv && schema.delimiter == '\0'; }

Notes inferred_notes(const pc::Encoder& encoder) {
  Notes notes = notation_notes(encoder.schema());
  const Notes spellings = spelling_notes(encoder);
  notes.insert(notes.end(), spellings.begin(), spellings.end());
  return notes;
}

void print_lines(const std::string& key, const Notes& lines) {
  constexpr std::size_t most = 12;
  for (std::size_t i = 0; i < std::min(lines.size(), most); ++i) print_line(i == 0 ? key : "", lines[i]);
  if (lines.size() > most) print_line("", "and " + std::to_string(lines.size() - most) + " more, which --json lists");
}

void print_reading(const Request& request, const Outcome& outcome) {
  const pc::Classifier& classifier = outcome.classifier;
  const pc::Schema& schema = classifier.schema();
  const bool table = schema.format == pc::Format::Csv;
  const auto print_columns = [](const std::string& key, const Notes& names, const std::string& remark = "") {
    if (!names.empty()) print_line(key, listed(names) + remark);
  };
  const bool lines = has_lines(schema);
  print_line("data", counted(outcome.rows, "row") + ", " + counted(classifier.encoder().features(), "feature") +
                         (!table          ? "; svmlight"
                          : lines         ? "; fastText's format"
                          : schema.header ? "; a table with a header"
                                          : "; a table without a header"));
  if (!lines) {
    const bool last = schema.columns.back().role == pc::Role::Label;
    print_columns("label", schema.names_of(pc::Role::Label),
                  !request.read.label.empty() ? ""
                  : last                      ? " (the last column; --label chooses another)"
                                              : " (as the last column is free text; --label chooses another)");
  }
  print_line("classes", listed(classifier.classes().names()));
  print_columns("ignored", schema.names_of(pc::Role::Ignored));
  print_columns("ids", schema.names_of(pc::Role::Id),
                " (left out, as different in every row; --use or --free-text keeps one)");
  print_columns("one-hot", schema.names_of(pc::Role::Category));
  print_columns("free text", schema.names_of(pc::Role::FreeText), " (as words, pairs of words and pieces of words)");
  print_columns("dates", schema.names_of(pc::Role::Date), " (as month, weekday and hour, where those vary)");
  print_columns("constant", constant_columns(classifier.encoder()), " (of no weight)");
  if (classifier.missing_cells() > 0) {
    print_line("missing", counted(classifier.missing_cells(), "cell") +
                              "; a number becomes the training mean, and among categories it is a value");
  }
  print_lines("left out", left_out_notes(outcome.left_out));
  print_lines("inferred", inferred_notes(classifier.encoder()));
}

}  // namespace

std::string planes_text(const Eigen::MatrixXd& planes, const std::string& name) {
  std::string text;
  for (const auto& plane : planes.rowwise()) {
    text += (text.empty() ? "" : "; ") + name + " = " + tuple(plane.head(plane.size() - 1)) +
            ", b = " + number(plane[plane.size() - 1], 10);
  }
  return text;
}

void print_summary(const Request& request, const Outcome& outcome) {
  const pc::Classifier& classifier = outcome.classifier;
  const pc::Report& report = outcome.report;
  print_reading(request, outcome);
  if (shows_choice(request, classifier.choice())) print_choice(classifier);
  print_line("learner", learner_text(classifier));
  const bool meant_to_converge = classifier.settings().stop_when_clean || classifier.settings().consecutive;
  print_line("training", std::string(report.converged    ? "converged; "
                                     : meant_to_converge ? "not converged; "
                                                         : "") +
                             "stopped by " + std::string(pc::to_string(report.reason)) + " after " +
                             counted(report.epochs, "epoch") + ", " + counted(report.updates, "update") + ", " +
                             counted(report.visits, "visit"));
  if (outcome.epochs_to_converge) {
    print_line("", "the rows are separable, so it will converge if it runs longer: try --epochs " +
                       std::to_string(*outcome.epochs_to_converge));
  }
  if (const auto planes = few_planes(classifier, 8); planes && !classifier.settings().scale) {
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
  if (!beats_guessing(outcome.judged())) print_line("", no_better);
  if (outcome.test) print_probability_scores(*outcome.test);
  if (!request.model.empty()) print_line("saved", request.model);
  if (!request.plot.empty()) print_line("plot", request.plot);
  print_classes(outcome.judged());
}

Json summary_json(const Request& request, const Outcome& outcome) {
  const pc::Classifier& classifier = outcome.classifier;
  const pc::Schema& schema = classifier.schema();
  const pc::Evaluation& judged = outcome.judged();
  const std::vector<std::string> label = schema.names_of(pc::Role::Label);
  Json json{{"rows", outcome.rows},
            {"features", classifier.encoder().features()},
            {"classes", classifier.classes().names()},
            {"format", schema.format != pc::Format::Csv ? "svmlight"
                       : has_lines(schema)              ? "fasttext"
                                                        : "csv"},
            {"header", schema.header && !has_lines(schema)},
            {"label", label.empty() ? Json() : Json(label[0])},
            {"ignored",
             columns_where(schema,
                           [](const pc::Column& c) { return c.role == pc::Role::Ignored || c.role == pc::Role::Id; })},
            {"ids", schema.names_of(pc::Role::Id)},
            {"one_hot", schema.names_of(pc::Role::Category)},
            {"free_text", schema.names_of(pc::Role::FreeText)},
            {"dates", schema.names_of(pc::Role::Date)},
            {"constant", constant_columns(classifier.encoder())},
            {"left_out", left_out_notes(outcome.left_out)},
            {"unlabelled_rows", outcome.left_out.unlabelled},
            {"inferred", inferred_notes(classifier.encoder())},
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
    add_probability_scores(json, judged, "test_");
  }
  if (outcome.epochs_to_converge) json["suggested_epochs"] = *outcome.epochs_to_converge;
  json["options"] = arguments_for(classifier.settings());
  if (request.stream) json["options"].push_back("--stream");
  const pc::Choice& choice = classifier.choice();
  for (pc::Index c = 0; shows_choice(request, choice) && c < choice.tried.ssize(); ++c) {
    const pc::Candidate& candidate = choice.tried[c];
    json["tried"].push_back({{"name", candidate.name},
                             {"accuracy", candidate.accuracy},
                             {"log_loss", candidate.log_loss},
                             {"options", arguments_for(candidate.settings)},
                             {"chosen", c == choice.winner}});
  }
  json.update({{"baseline", judged.baseline()},
               {"beats_baseline", beats_guessing(judged)},
               {"by_class", classes_json(judged)},
               {"warnings", outcome.warnings}});
  if (const auto planes = few_planes(classifier, 1000)) {
    json.update({{"weights", std::vector(planes->data(), planes->data() + planes->size() - 1)},
                 {"bias", (*planes)(planes->size() - 1)}});
  }
  return json;
}

}  // namespace cli
