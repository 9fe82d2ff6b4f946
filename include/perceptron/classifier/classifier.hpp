#pragma once

#include <unordered_map>

#include "../features/survey.hpp"
#include "../io/model_file.hpp"
#include "../io/reader.hpp"
#include "evaluation.hpp"
#include "settings.hpp"
#include "split.hpp"

namespace perceptron {

namespace detail {
class StreamTrainer;
}  // namespace detail

/// A model for a table as people have it: class names, columns with their encoding and scaling, and one of the four
/// models. With two classes the model is binary, and the second name is its +1.
class Classifier {
 public:
  using Model = std::variant<Perceptron<double>, MulticlassPerceptron<double>, DualPerceptron<double, kernel::Any>,
                             MulticlassDualPerceptron<double, kernel::Any>>;

  Classifier() = default;
  explicit Classifier(Settings settings) : settings_(std::move(settings)) {}

  /// Learns the encoding and the model from the table's rows. (A template, so that a program which only loads and
  /// predicts compiles no training.)
  template <std::derived_from<Table> Rows>
  Report fit(const Rows& table, const Watch& watch = {}) {
    return fit_rows(table, detail::all_rows(table), watch);
  }
  /// The same from some rows only, such as a Split's `train`.
  template <std::derived_from<Table> Rows>
  Report fit(const Rows& table, const List<int>& rows, const Watch& watch = {}) {
    return fit_rows(table, checked_rows(table, rows), watch);
  }

  /// The class of one row of raw values, in the order of `schema().features()`: {"Dream", 39.1, "NA"}. For an svmlight
  /// model the values are "index:value", or numbers of which the first has index 1.
  const std::string& predict(std::span<const Value> values) const {
    return classes()[ids_of(encoder().encode(values))[0]];
  }
  const std::string& predict(std::initializer_list<Value> values) const { return predict(std::span(values)); }
  template <std::convertible_to<Value> Cell>
  const std::string& predict(const std::vector<Cell>& cells) const {
    const std::vector<Value> values(cells.begin(), cells.end());
    return predict(std::span(values));
  }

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
    return ids_of(encoder_.encode(table));
  }
  Vector<int> predict_ids(const Table& table, const List<int>& rows) const {
    return ids_of(encoder().encode(table, checked_rows(table, rows)));
  }

  /// One score a row, above 0 for the second class; with more classes, one for each.
  Matrix<double> scores(const Table& table) const {
    encoder().unknown_values(table);
    return scores(table, detail::all_rows(table));
  }
  Matrix<double> scores(const Table& table, const List<int>& rows) const {
    return std::visit(
        [](const auto& model, const auto& store) { return Matrix<double>(model.decision_batch(store.matrix())); },
        model_, encoder().encode(table, checked_rows(table, rows)));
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
    const List<int> ids = evaluation.classes.merge(table.schema.classes);
    const Vector<int> predicted = predict_ids(table, rows);
    std::unordered_map<Index, double> pairs;  // counted first, which is quicker than telling the matrix of each row
    for (Index at = 0; at < rows.ssize(); ++at) {
      ++pairs[ids[table.class_ids[rows[at]]] * limits::classes + predicted[at]];
    }
    for (const auto& [pair, count] : pairs) {
      evaluation.confusion.add(static_cast<int>(pair / limits::classes), static_cast<int>(pair % limits::classes),
                               count);
    }
    const auto majority = std::max_element(class_rows_.begin(), class_rows_.end()) - class_rows_.begin();
    evaluation.majority_rows = evaluation.confusion.rows(static_cast<int>(majority));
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
    return options;
  }

  const Encoder& encoder() const {
    detail::require_trained(!class_rows_.empty());
    return encoder_;
  }
  const Schema& schema() const { return encoder().schema(); }
  const Vocabulary& classes() const { return schema().classes; }
  const Model& model() const { return model_; }
  /// What `fit` will use. A loaded Classifier has those that it was trained with.
  const Settings& settings() const { return settings_; }
  /// The training rows of each class, and the cells that they lacked.
  const std::vector<Count>& class_rows() const { return class_rows_; }
  Count missing_cells() const { return missing_cells_; }

  void save(const std::filesystem::path& path) const { perceptron::save(*this, path); }
  static Classifier load(const Input& input, int threads = 1) {
    return perceptron::load(input, Classifier({.options = {.threads = threads}}));
  }

  /// The fields of its file, for `save` and `load`.
  template <class Archive, class Self>
  static void transfer(Archive& archive, Self& self);

 private:
  friend detail::StreamTrainer;

  /// Rows as the models take them.
  struct Encoded {
    Encoder::Features features;
    List<int> labels;
    List<double> weights;
  };

  static feature::Rows checked_rows(const Table& table, const List<int>& rows) {
    for (const int row : rows) {
      if (row < 0 || row >= table.size()) detail::fail("row ", row, " is not one of the table's ", table.size());
    }
    return rows;
  }

  bool binary() const { return classes().size() == 2; }

  void learn_columns(const detail::TableSurvey& survey) {
    encoder_ = survey.fit(settings_.scale);
    class_rows_ = survey.rows_of(encoder_.schema().classes);
    missing_cells_ = survey.missing_cells();
  }

  /// Every row must be of a class that `learn_columns` saw.
  void encode(const Table& table, feature::Rows rows, Encoded& encoded) const {
    encoder_.encode(table, rows, encoded.features);
    const List<int> ids = table.schema.classes.numbers_in(classes());
    const auto total = static_cast<double>(std::accumulate(class_rows_.begin(), class_rows_.end(), Count{0}));
    encoded.labels.clear();
    encoded.weights.clear();
    for (const int row : rows) {
      const int id = ids[table.class_ids[row]];
      if (id < 0) detail::fail(table.source, " changed while it was being read");
      encoded.labels.push_back(binary() ? 2 * id - 1 : id);
      encoded.weights.push_back(settings_.balanced ? total / static_cast<double>(classes().size() * class_rows_[id])
                                                   : 1);
    }
  }

  /// The untrained model that the settings ask for.
  Model make_model(double mean_squares) const {
    const Settings& s = settings_;
    if (!binary() && (!s.start.empty() || s.start_bias != 0)) {
      detail::fail("starting weights and bias are for two classes, but there are ", classes().size());
    }
    if (s.kernel) {
      if (!s.start.empty()) {
        detail::fail("the dual form starts from alpha = 0: it takes a starting bias, but no weights");
      }
      kernel::Any chosen = *s.kernel;
      std::visit(
          [&](auto& k) {
            if constexpr (requires { k.gamma; }) {
              k.gamma = k.gamma != 0 ? k.gamma : mean_squares > 0 ? 1 / mean_squares : 1;
            }
          },
          chosen.chosen);
      if (binary()) return DualPerceptron<double, kernel::Any>(chosen, s.start_bias, s.options);
      return MulticlassDualPerceptron<double, kernel::Any>(s.scheme, chosen, s.options);
    }
    if (!binary()) {
      return MulticlassPerceptron<double>(s.scheme, Shape{classes().size(), encoder_.dimension()}, s.options);
    }
    if (!s.start.empty() && std::ssize(s.start) != encoder_.features()) {
      detail::fail("there are ", s.start.size(), " starting weights for ", encoder_.features(), " features");
    }
    if (s.start.empty() && s.start_bias == 0) return Perceptron<double>(s.options);
    std::vector<double> start(static_cast<std::size_t>(encoder_.dimension()));
    std::copy_backward(s.start.begin(), s.start.end(), start.end());
    return Perceptron<double>(start, s.start_bias, s.options);
  }

  template <class Rows>
  Report fit_rows(const Rows& table, feature::Rows rows, const Watch& watch) {
    Split split;
    if (settings_.patience) {
      split = detail::holdout_of(table, rows, 0.1, settings_.options.seed);
      rows = split.train;
    }
    detail::TableSurvey survey(table);
    survey.add(table, rows);
    Classifier next(settings_);
    next.learn_columns(survey);
    Encoded train;
    Encoded held;
    next.encode(table, rows, train);
    next.encode(table, split.test, held);

    const Report report = std::visit(
        [&]<class OwnStore>(const OwnStore& store) {
          const double squares =
              settings_.kernel ? detail::DenseRow<double>(store.values.data(), store.values.ssize()).squaredNorm() : 0;
          next.model_ = next.make_model(squares / static_cast<double>(rows.size()));
          const auto data = view(store.matrix(), train.labels, train.weights);
          const auto held_data = view(std::get<OwnStore>(held.features).matrix(), held.labels, held.weights);
          return std::visit(
              [&](auto& model) {
                return model.fit(data, detail::SettingsPolicy(settings_, held_data), detail::update_relay(watch, rows),
                                 detail::epoch_relay(watch, rows));
              },
              next.model_);
        },
        train.features);
    *this = std::move(next);
    return report;
  }

  Vector<int> ids_of(const Encoder::Features& features) const {
    Vector<int> ids = std::visit(
        [](const auto& model, const auto& store) -> Vector<int> { return model.predict_batch(store.matrix()); }, model_,
        features);
    if (binary()) ids = ids.cwiseMax(0);
    return ids;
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

  Settings settings_;
  Encoder encoder_;
  List<Count> class_rows_;
  Count missing_cells_ = 0;
  Model model_;
};

}  // namespace perceptron
