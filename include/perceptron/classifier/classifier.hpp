#pragma once

#include "../io/model_file.hpp"
#include "../io/reader.hpp"
#include "../io/row_values.hpp"
#include "choice.hpp"
#include "learning.hpp"

namespace perceptron {

namespace detail {
class StreamTrainer;
}  // namespace detail

/// A model for a table as people have it: class names, columns with their encoding, a perceptron, and the probabilities
/// of its scores. With two classes the perceptron is binary, and the second name is its +1.
class Classifier {
 public:
  using Model = AnyModel;

  /// Each `fit` chooses the features and the learner, by trying several on held-out rows.
  Classifier() = default;
  static Classifier choosing(const ChoiceOptions& options) {
    Classifier classifier(detail::plain_settings(options));
    classifier.choosing_ = options;
    return classifier;
  }
  /// Each `fit` does what the settings say.
  explicit Classifier(Settings settings) : choosing_(std::nullopt) { fitted_.trained.settings = std::move(settings); }

  /// Learns the encoding and the model from the table's rows. (A template, so that a program which only loads and
  /// predicts compiles no training.)
  template <std::derived_from<Table> Rows>
  Report fit(const Rows& table, const Watch& watch = {}) {
    return fit(table, detail::all_rows(table), watch);
  }
  /// The same from some rows only, such as a Split's `train`.
  template <std::derived_from<Table> Rows>
  Report fit(const Rows& table, const List<int>& rows, const Watch& watch = {}) {
    detail::Chooser<Table> chooser(table, checked_rows(table, rows), watch);
    detail::Fitted next;
    const Report report = choosing_ ? chooser.choose(*choosing_, next) : chooser.follow(settings(), next);
    fitted_ = std::move(next);
    return report;
  }

  /// An untrained Classifier that will train as this one does, on so many threads.
  Classifier untrained(int threads) const {
    Classifier fresh = choosing_ ? choosing(*choosing_) : Classifier(settings());
    fresh.fitted_.trained.settings.options.threads = threads;
    if (choosing_) fresh.choosing_->threads = threads;
    return fresh;
  }

  /// The class of one row of raw values, in the order of `schema().features()`: {"Dream", 39.1, "NA"}. For an svmlight
  /// model the values are "index:value", or numbers of which the first has index 1.
  template <ValueList Row = std::initializer_list<ValueView>>
  const std::string& predict(const Row& values) const {
    return classes()[id_of(trained().scores_of_row(encoder().encode(viewed(values))))];
  }

  /// The probability of each of `classes()`, for such a row.
  template <ValueList Row = std::initializer_list<ValueView>>
  Vector<double> probabilities(const Row& values) const {
    return calibrated().probabilities(trained().scores_of_row(encoder().encode(viewed(values))));
  }

  /// Learns one such row, which is then predicted as told. Its words, its categories and its class may be new. Returns
  /// whether the row had been predicted otherwise. docs/learning.md has the method and its limits.
  template <ValueList Row = std::initializer_list<ValueView>>
  bool learn(const Row& values, const ValueView& label) {
    static_cast<void>(trained());
    return detail::Lesson<AnyModel>(fitted_.trained, fitted_.calibration).learn(viewed(values), label);
  }

  /// False once equal rows have come with different labels so often that only the latest row is held to its label.
  bool keeps_corrections() const { return trained().lessons.corrections.are_trusted(); }

  /// The class of each row of a file, with or without its labels.
  std::vector<std::string> predict_file(const Input& input, const ReadOptions& options = {}) const {
    std::vector<std::string> names;
    Reader(input, read_options(false, options)).for_each([&](const Table& chunk) {
      for (const int id : predict_ids(chunk)) names.push_back(classes()[id]);
    });
    return names;
  }

  /// For each row of a table read with `read_options()`, its class's number in `classes()`. Like everything that takes
  /// a whole table, it throws if one column holds the values of another.
  Vector<int> predict_ids(const Table& table) const {
    encoder().unknown_values(table);
    return trained().ids(table, detail::all_rows(table));
  }
  Vector<int> predict_ids(const Table& table, const List<int>& rows) const {
    return trained().ids(table, checked_rows(table, rows));
  }

  /// One score a row, above 0 for the second class; with more classes, one for each.
  Matrix<double> scores(const Table& table) const {
    encoder().unknown_values(table);
    return scores(table, detail::all_rows(table));
  }
  Matrix<double> scores(const Table& table, const List<int>& rows) const {
    return trained().scores(table, checked_rows(table, rows));
  }

  /// The number in `classes()` of the class that such a row of scores predicts.
  template <EigenVector Scores>
  static int id_of(const Scores& scores) {
    return detail::predicted_class(scores);
  }

  /// A row of probabilities for each row, in the order of `classes()`.
  template <std::derived_from<Table> Rows>
  Matrix<double> probabilities(const Rows& table) const {
    return calibrated().probabilities_batch(scores(table));
  }
  Matrix<double> probabilities(const Table& table, const List<int>& rows) const {
    return calibrated().probabilities_batch(scores(table, rows));
  }

  Evaluation evaluate(const Table& table) const {
    Evaluation evaluation = evaluate_all(table);
    evaluation.left_out = table.left_out;
    require_shared_class(evaluation, table.source);
    return evaluation;
  }
  Evaluation evaluate(const Table& table, const List<int>& rows) const {
    detail::require_labels(table);
    Evaluation evaluation{classes()};
    // The rows are taken a part at a time, so that their scores take little memory.
    const std::size_t at_once = (std::size_t{1} << 20U) / classes().names().size();
    detail::for_each_run(checked_rows(table, rows), at_once, [&](feature::Rows part) {
      detail::ScoredRows scored = trained().truth(table, part);
      scored.scores = trained().scores(table, part);
      detail::add_rows(evaluation, trained(), calibration(), table, part, scored);
    });
    return evaluation;
  }
  Evaluation evaluate_file(const Input& input, const ReadOptions& options = {}) const {
    Evaluation total{classes()};
    const LeftOut left_out = Reader(input, read_options(true, options)).for_each([&](const Table& chunk) {
      total.merge(evaluate_all(chunk));
    });
    total.left_out = left_out;
    if (total.rows() == 0) {
      detail::fail(input.name(), left_out.unlabelled > 0 ? " has no rows with a label" : " has no rows");
    }
    require_shared_class(total, input.name());
    return total;
  }

  /// `options`, set to read a file by the columns of the training file.
  ReadOptions read_options(bool labelled = true, ReadOptions options = {}) const {
    options.like = schema();
    options.labelled = labelled;
    options.label.clear();
    options.ignore.clear();
    options.text.clear();
    options.use.clear();
    options.free_text.clear();
    return options;
  }

  const Encoder& encoder() const { return trained().encoder; }
  const Schema& schema() const { return encoder().schema(); }
  const Vocabulary& classes() const { return schema().classes; }
  const Model& model() const { return fitted_.trained.model; }
  /// The settings that it was given, or that it chose. Given to a new Classifier, they train the same model.
  const Settings& settings() const { return fitted_.trained.settings; }
  /// What the latest `fit` tried, and the accuracy that it expects. It is not saved.
  const Choice& choice() const { return fitted_.choice; }
  /// A model from a file of version 1 or 2 has none, and an empty Importance.
  const std::optional<Calibration>& calibration() const { return fitted_.calibration; }
  const Importance& importance() const { return fitted_.importance; }
  /// The training rows of each class, and the cells that they lacked.
  const std::vector<Count>& class_rows() const { return fitted_.trained.class_rows; }
  Count missing_cells() const { return fitted_.trained.missing_cells; }

  /// The model as a plain value, for the library's own files.
  friend const detail::Trained& contents_of(const Classifier& classifier) { return classifier.trained(); }

  void save(const std::filesystem::path& path) const { perceptron::save(*this, path); }
  static Classifier load(const Input& input, int threads = 1) {
    return perceptron::load(input, Classifier({.options = {.threads = threads}}));
  }

  /// The fields of its file, for `save` and `load`.
  template <class Archive, class Self>
  static void transfer(Archive& archive, Self& self);

 private:
  friend detail::StreamTrainer;

  template <ValueList Row>
  static feature::Values viewed(const Row& values) {
    if constexpr (std::same_as<Row, std::initializer_list<ValueView>>) {
      return values;
    } else {
      thread_local List<ValueView> views;
      views.assign(values.begin(), values.end());
      return views;
    }
  }

  static feature::Rows checked_rows(const Table& table, const List<int>& rows) {
    for (const int row : rows) {
      if (row < 0 || row >= table.size()) detail::fail("row ", row, " is not one of the table's ", table.size());
    }
    return rows;
  }

  const detail::Trained& trained() const {
    detail::require_trained(!class_rows().empty());
    return fitted_.trained;
  }

  const Calibration& calibrated() const {
    static_cast<void>(trained());
    if (!calibration())
      detail::fail("this model was saved by a release that had no probabilities: train it again to get them");
    return *calibration();
  }

  Evaluation evaluate_all(const Table& table) const {
    UnknownValues unknown = encoder().unknown_values(table);
    Evaluation evaluation = evaluate(table, detail::all_rows(table));
    evaluation.unknown = std::move(unknown);
    return evaluation;
  }

  /// An accuracy of 0 would hide that the labels are merely spelt otherwise, or come from another column.
  void require_shared_class(const Evaluation& evaluation, std::string_view source) const {
    for (int id = 0; id < classes().size(); ++id) {
      if (evaluation.confusion.rows(id) > 0) return;
    }
    const std::vector<std::string>& all = evaluation.classes.names();
    detail::fail(source, ": none of its labels is a class of the model. It has ",
                 detail::shown_list(std::span(all).subspan(classes().names().size()), 8), ", and the model has ",
                 detail::shown_list(classes().names(), 8));
  }

  std::optional<ChoiceOptions> choosing_ = ChoiceOptions{};
  detail::Fitted fitted_;
};

}  // namespace perceptron
