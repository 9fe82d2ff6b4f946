#pragma once

#include "../io/evaluation.hpp"
#include "../io/model_file.hpp"
#include "../io/reader.hpp"
#include "census.hpp"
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

  /// The class of one row of raw values, in the order of `schema().features()`: {"Dream", "39.1", "NA"}.
  /// For an svmlight model the values are "index:value".
  const std::string& predict(const std::vector<std::string>& cells) const {
    return classes()[predict_ids(row_of(cells))[0]];
  }
  const std::string& predict(std::initializer_list<std::string> cells) const { return predict(std::vector(cells)); }

  /// The same for numbers, where NaN is a missing one. For an svmlight model the first has index 1.
  const std::string& predict(const std::vector<double>& numbers) const {
    std::vector<std::string> cells;
    cells.reserve(numbers.size());
    for (const double number : numbers) {
      cells.push_back((encoder_.is_table() ? "" : detail::to_text(cells.size() + 1) + ":") +
                      (std::isnan(number) ? "nan" : detail::to_text(number)));
    }
    return predict(cells);
  }
  const std::string& predict(std::initializer_list<double> numbers) const { return predict(std::vector(numbers)); }

  /// The class of each row of a file, with or without its labels.
  std::vector<std::string> predict_file(const Input& input, const ReadOptions& options = {}) const {
    std::vector<std::string> names;
    Reader(input, read_options(false, options)).for_each([&](const Table& chunk) {
      for (const int id : predict_ids(chunk)) names.push_back(classes()[id]);
    });
    return names;
  }

  /// For each row of a table read with `read_options()`, its class's number in `classes()`.
  Vector<int> predict_ids(const Table& table) const { return predict_rows(table, detail::all_rows(table)); }

  /// One score a row, above 0 for the second class; with more classes, one for each.
  Matrix<double> scores(const Table& table) const {
    return with_features(table, detail::all_rows(table),
                         [](const auto& model, const auto& x) { return Matrix<double>(model.decision_batch(x)); });
  }

  Evaluation evaluate(const Table& table) const { return evaluate_rows(table, detail::all_rows(table)); }
  Evaluation evaluate(const Table& table, const List<int>& rows) const {
    return evaluate_rows(table, checked_rows(table, rows));
  }
  Evaluation evaluate_file(const Input& input, const ReadOptions& options = {}) const {
    Evaluation total;
    Reader(input, read_options(true, options)).for_each([&](const Table& chunk) { total.merge(evaluate(chunk)); });
    if (total.rows() == 0) detail::fail(input.name(), " has no rows");
    return total;
  }

  /// `options`, set to read a file by the columns of the training file.
  ReadOptions read_options(bool labelled = true, ReadOptions options = {}) const {
    options.like = schema();
    options.labelled = labelled;
    options.label.clear();
    options.ignore.clear();
    options.text.clear();
    return options;
  }

  const Encoder& encoder() const {
    detail::require_trained(!class_rows_.empty());
    return encoder_;
  }
  const Schema& schema() const { return encoder().schema; }
  const Vocabulary& classes() const { return schema().classes; }
  const Model& model() const { return model_; }
  /// What `fit` will use. A loaded Classifier has the defaults.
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

  static detail::Span checked_rows(const Table& table, const List<int>& rows) {
    for (const int row : rows) {
      if (row < 0 || row >= table.size()) detail::fail("row ", row, " is not one of the table's ", table.size());
    }
    return detail::Span::of(rows);
  }

  bool binary() const { return classes().size() == 2; }

  void learn_columns(const detail::Census& census) {
    encoder_ = census.encoder(settings_.scale);
    class_rows_ = census.rows_of(encoder_.schema.classes);
    missing_cells_ = census.missing_cells();
  }

  void encode(const Table& table, detail::Span rows, Encoded& encoded) const {
    encoder_.encode(table, rows, encoded.features);
    const List<int> ids = table.schema.classes.numbers_in(classes());
    const auto total = static_cast<double>(std::accumulate(class_rows_.begin(), class_rows_.end(), Count{0}));
    encoded.labels.clear();
    encoded.weights.clear();
    for (Index at = 0; at < rows.size; ++at) {
      const int given = table.class_ids[rows[at]];
      const int id = ids[given];
      if (id < 0) {
        detail::fail_at(table.source, table.lines[rows[at]], 0, "the class ",
                        detail::shown(table.schema.classes[given]), " is new: name every class with --classes");
      }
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
  Report fit_rows(const Rows& table, detail::Span rows, const Watch& watch) {
    Split split;
    if (settings_.patience) {
      split = detail::holdout_of(table, rows, 0.1, settings_.options.seed);
      rows = detail::Span::of(split.train);
    }
    detail::Census census(table);
    census.add(table, rows);
    Classifier next(settings_);
    next.learn_columns(census);
    Encoded train;
    Encoded held;
    next.encode(table, rows, train);
    next.encode(table, detail::Span::of(split.test), held);

    const Report report = std::visit(
        [&]<class Held>(const Held& store) {
          const double squares =
              settings_.kernel ? detail::DenseRow<double>(store.values.data(), store.values.count()).squaredNorm() : 0;
          next.model_ = next.make_model(squares / static_cast<double>(rows.size));
          const auto data = view(store.matrix(), train.labels, train.weights);
          const auto held_data = view(std::get<Held>(held.features).matrix(), held.labels, held.weights);
          return std::visit(
              [&](auto& model) {
                return model.fit(data, detail::whole_policy(settings_, held_data),
                                 detail::relay<Moment::Update>(watch.update),
                                 detail::relay<Moment::Epoch>(watch.epoch));
              },
              next.model_);
        },
        train.features);
    *this = std::move(next);
    return report;
  }

  /// Calls use(model, matrix).
  template <class Use>
  std::invoke_result_t<Use, Perceptron<double>, Matrix<double>> with_features(const Table& table, detail::Span rows,
                                                                              const Use& use) const {
    return std::visit([&](const auto& model, const auto& store) { return use(model, store.matrix()); }, model_,
                      encoder().encode(table, rows));
  }

  Vector<int> predict_rows(const Table& table, detail::Span rows) const {
    Vector<int> ids = with_features(
        table, rows, [](const auto& model, const auto& x) -> Vector<int> { return model.predict_batch(x); });
    if (binary()) ids = ids.cwiseMax(0);
    return ids;
  }

  Evaluation evaluate_rows(const Table& table, detail::Span rows) const {
    if (table.class_ids.count() != table.size()) detail::fail(table.source, " was read without its labels");
    Evaluation evaluation{classes(), {}};
    const List<int> ids = evaluation.classes.merge(table.schema.classes);
    const Index majority = std::max_element(class_rows_.begin(), class_rows_.end()) - class_rows_.begin();
    const Vector<int> predicted = predict_rows(table, rows);
    std::unordered_map<Index, double> pairs;  // counted first, which is quicker than telling the matrix of each row
    for (Index at = 0; at < rows.size; ++at) ++pairs[ids[table.class_ids[rows[at]]] * limits::classes + predicted[at]];
    for (const auto& [pair, count] : pairs) {
      evaluation.confusion.add(static_cast<int>(pair / limits::classes), static_cast<int>(pair % limits::classes),
                               count);
    }
    evaluation.majority_rows = evaluation.confusion.rows(static_cast<int>(majority));
    return evaluation;
  }

  /// One row goes through the same parser as a file, so that it is read by the same rules.
  Table row_of(const std::vector<std::string>& cells) const {
    const bool table = encoder().is_table();
    if (table && std::ssize(cells) != schema().width) {
      detail::fail("the row has ", cells.size(), " values, but the model takes ", schema().width);
    }
    std::string line = table ? "" : "0";
    for (const std::string& cell : cells) {
      if (!table && !detail::is_pair(cell)) detail::fail(detail::shown(cell), " is not index:value");
      line += table ? (line.empty() ? "" : ",") + detail::csv_quoted(cell.empty() ? "NA" : cell) : " " + cell;
    }
    std::istringstream text(line);
    return read_table({text, "the row"},
                      read_options(false, {.format = schema().format, .header = false, .delimiter = ','}));
  }

  Settings settings_;
  Encoder encoder_;
  List<Count> class_rows_;
  Count missing_cells_ = 0;
  Model model_;
};

}  // namespace perceptron
