#pragma once

// What Classifier::learn does. It takes a passive-aggressive step, which is smaller the more rows the model has seen,
// and records a Correction, which supplies whatever lead the row still lacks.

#include "growing.hpp"

namespace perceptron::detail {

/// One call of Classifier::learn. It is a template so that a program which only predicts compiles none of it.
template <std::same_as<AnyModel> Variant>
class Lesson {
 public:
  Lesson(Trained& trained, std::optional<Calibration>& calibration)
      : trained_(trained), model_(trained.model), lessons_(trained.lessons), calibration_(calibration) {}

  bool learn(feature::Values values, const ValueView& label) {
    // All the checks come first, so that a row which is refused leaves the model as it was.
    const std::string name = label.text();
    if (label.is_text() ? name.empty() : !label.number()) fail("the label is missing");
    int id = trained_.classes().find(name);
    if (id < 0) require_room_for_class(name);
    const double gain = checked_gain(trained_.encoder.encode(values));
    const Vector<double> scores = trained_.scores_of_row(trained_.encoder.encode(values));

    if (lessons_.unit == 0) std::visit([](auto& model) { settle(model); }, model_);
    find_unit(scores, gain);
    if (id < 0) id = add_class(name);
    lessons_.run = std::exchange(lessons_.last_class, id) == id ? lessons_.run + 1 : 1;
    extend(values);
    Encoder::Features& features = trained_.encoder.encode(values);
    const RowKey key = key_of_row(trained_.encoder, features, 0);
    trained_.with_row(model_, features, [&](auto& model, const auto& x) { step(model, x, key, id); });
    ++trained_.class_rows[id];
    return predicted_class(scores) != id;
  }

 private:
  // A row's lead is its own class's score less the best rival's. These are in Lessons::unit, so 1 is odds of e to 1.
  static constexpr double wanted_lead = 1.5;
  static constexpr double wanted_lead_for_words = 2.5;
  static constexpr double lead_of_a_correction = 3;
  /// In least squares, a row moves its own prediction by about parameters / rows of its error. A step may raise a lead
  /// by a share of that ratio, within these bounds. The lower lets a model of many rows still follow a change.
  static constexpr double share_for_features = 0.25;
  static constexpr double share_for_support_rows = 0.125;
  static constexpr double share_for_words = 2;  ///< since a step on rare words leaves other rows as they were
  static constexpr double least_change = 0.002;
  static constexpr double most_change = 2;
  /// This many rows of a new class may take the largest step. After them it shrinks as 1 / the rows of the class.
  static constexpr double first_rows_of_a_class = 8;
  /// Steps fade once a run of one class is this many times as long as chance would make it.
  static constexpr double usual_run = 4;
  /// The weights of new values know nothing yet, so they take a step of their own.
  static constexpr double change_by_new_values = 0.5;

  /// How much a step of 1 adds to the row's own score: K(x, x), and 1 more if the bias moves too.
  template <class Model, class Row>
  static double gain_of(const Model& model, const Row& x) {
    double gain = gain_of_a_step<typename Model::Scalar>(x, false);
    if constexpr (Dual<Model>) {
      PanelValues<double> values =
          PanelValues<double>::Constant(model.kernel().measure() == Measure::Product ? gain : 0);
      model.kernel().apply(values);
      gain = values[0];
    }
    return gain + (model.options().fit_bias ? 1 : 0);
  }

  double checked_gain(Encoder::Features& features) const {
    const RowKey key = key_of_row(trained_.encoder, features, 0);  // It must be finite too, to be saved.
    double gain = 0;
    trained_.with_row(model_, features, [&](const auto& model, const auto& x) { gain = gain_of(model, x); });
    if (!is_finite(1e6 * (key[0] + key[1] + gain))) fail("overflow: a value is far beyond those in training");
    return gain;
  }

  /// Sets Lessons::unit from the calibration. A model from an old file has none, and that of a vote was for other
  /// scores, so for those the unit is estimated from the leads of the first 100 rows that are learnt.
  void find_unit(const Vector<double>& scores, double gain) {
    const Options& options = trained_.settings.options;
    const bool has_odds = calibration_ && options.keep != Keep::Vote;
    if (has_odds) lessons_.unit = 1 / calibration_->sharpness;
    const auto calls = static_cast<double>(lessons_.corrections.calls());
    if (has_odds || calls >= 100) return;
    const double one_update = options.learning_rate * (gain > 0 ? gain : 1);
    const double lead =
        scores.size() == 1 ? std::abs(scores[0]) : scores.maxCoeff() - scores[best_class(scores, best_class(scores))];
    const double seen = lead > 0 ? std::min(lead / 4, one_update) : one_update / 100;
    lessons_.unit += (seen - lessons_.unit) / (calls + 1);
    if (calibration_) calibration_->sharpness = 1 / lessons_.unit;
  }

  Count rows() const { return std::accumulate(trained_.class_rows.begin(), trained_.class_rows.end(), Count{0}); }

  void require_room_for_class(std::string_view name) const {
    const Index weights = std::visit([](auto& model) { return planes_to_change(model).dimension(); }, model_);
    if (lessons_.classes >= limits::learnt_classes || (lessons_.classes + 1) * weights > limits::learnt_weights ||
        trained_.classes().size() >= limits::classes) {
      fail("there is no room for the class ", shown(name), " beside the ", lessons_.classes,
           " that have been learnt since training: train the model again");
    }
    require_shape(trained_.classes().size() + 1, trained_.encoder.dimension());
  }

  /// A new class starts with odds of 1 to the number of rows, so that a mistyped label takes over no other row.
  int add_class(std::string_view name) {
    const double handicap = lessons_.unit * rounded_log(static_cast<double>(rows()));
    model_ = std::visit([&](auto& model) { return with_another_class(model, handicap); }, model_);
    trained_.encoder.add_class(name);
    trained_.class_rows.push_back(0);
    ++lessons_.classes;
    return static_cast<int>(trained_.classes().size() - 1);
  }

  /// A new feature costs a weight for each class or, if the support rows are dense, a number in each of those.
  void extend(feature::Values values) {
    Index cost = trained_.classes().size();
    std::visit(
        [&]<class Model>(const Model& model) {
          if constexpr (Dual<Model>) {
            if (contents_of(model).expansion.store().index() != 0 || trained_.weighting.compact) return;
            cost = std::ssize(model.support()) - lessons_.support_rows + limits::learnt_support_rows;
          }
        },
        model_);
    const Index room = std::min(std::min(limits::learnt_features, limits::learnt_weights / cost) - lessons_.features,
                                std::min(limits::features, limits::weights / cost) - trained_.encoder.dimension());
    for (Index c = lessons_.trained_sizes.ssize(); c < trained_.encoder.columns().ssize(); ++c) {
      lessons_.trained_sizes.push_back(trained_.encoder.offsets()[c + 1] - trained_.encoder.offsets()[c]);
    }
    trained_.encoder.extend(values, {room, rows()}, [&](Index first, Index end, Index count) {
      const Span added = trained_.weighting.insert_features(first, end, count);
      std::visit([&](auto& model) { insert_features(model, added); }, model_);
      lessons_.features += count;
    });
  }

  bool has_words() const {
    const List<Column>& columns = trained_.encoder.columns();
    return trained_.encoder.scaling() >= Scaling::MaxAbsUnitRows ||
           std::any_of(columns.begin(), columns.end(),
                       [](const Column& column) { return column.role == Role::FreeText; });
  }

  /// The logarithm, rounded to float so that the model does not depend on the last bits of the system's std::log.
  static double rounded_log(double value) { return static_cast<float>(std::log(value)); }

  /// The odds against each rival must be longer if there are more of them.
  double against_all_rivals(double lead) const {
    return lead + rounded_log(static_cast<double>(trained_.classes().size() - 1));
  }

  bool is_new(Index id) const { return id >= trained_.classes().size() - lessons_.classes; }

  /// The model's parameters for one class, times their share. Those of a dual model are the support rows that training
  /// gave it, or the products of features that its kernel stands for, if those are fewer.
  template <class Model>
  double weighted_size(const Model& model) const {
    const auto features = static_cast<double>(model.dimension());
    double size = (has_words() ? share_for_words : share_for_features) * features;
    if constexpr (Dual<Model>) {
      const double by_rows =
          share_for_support_rows * static_cast<double>(std::ssize(model.support()) - lessons_.support_rows);
      if (model.kernel().measure() != Measure::Product) return by_rows;
      const auto* polynomial = std::get_if<kernel::Polynomial>(&model.kernel().chosen);
      for (int power = 2; polynomial != nullptr && power <= polynomial->degree && size < by_rows; ++power)
        size *= 1 + features / power;
      size = std::min(size, by_rows);
    }
    return size;
  }

  /// The most by which a step may raise the lead of a row of this class over that rival.
  double largest_change(double parameters, Index id, Index rival) const {
    const double most = against_all_rivals(most_change);
    double change = std::clamp(parameters / static_cast<double>(rows()), least_change, most);
    for (const Index k : {id, rival}) {
      const double youth = std::min(1.0, first_rows_of_a_class / static_cast<double>(trained_.class_rows[k] + 1));
      if (is_new(k)) change = std::max(change, (has_words() ? 4 : 1) * most * youth);
    }
    // Rows that are all of one class would pull every other row to it. A run longer than chance gives fades out.
    const double others = 1 - static_cast<double>(trained_.class_rows[id]) / static_cast<double>(rows());
    const double fading = std::min(1.0, usual_run / (static_cast<double>(lessons_.run) * others));
    return change * fading * fading;
  }

  /// The mean squared length of a training row's unscaled numbers. A short row's step would move the long rows far more
  /// than itself, so it is limited as if the row had this length.
  double usual_gain() const {
    double squares = 0;
    for (const feature::Any& part : trained_.encoder.parts()) {
      const auto* number = std::get_if<feature::Number>(&part);
      if (number == nullptr || number->scaled) continue;
      squares += rounded_product(number->mean, number->mean) + rounded_product(number->deviation, number->deviation);
    }
    return squares;
  }

  template <class Model, class Row>
  void step(Model& model, const Row& x, const RowKey& key, int id) {
    constexpr bool joint = HasClasses<Model>;  // One-vs-rest planes learn by the joint rule too.
    constexpr int classes = joint ? Eigen::Dynamic : 1;
    auto& planes = planes_to_change(model);
    const Rule rule{
        std::max(model.options().update_margin, (has_words() ? wanted_lead_for_words : wanted_lead) * lessons_.unit),
        joint, joint ? 0 : 1};
    Vector<double, classes> scores = Vector<double, classes>::Zero(planes.count());
    const auto moves_for = [&](double gain, double change) {
      Moves<classes> moves(planes.count());
      if (is_positive(gain) && rule.judge(joint ? id : 2 * id - 1, scores, moves)) {
        const double most = lessons_.unit * change / (joint ? 2 * gain : gain);
        passive_aggressive(
            moves, joint, [&](Index k) { return scores[k]; }, gain, rule.margin, most);
      }
      return moves;
    };

    write_scores(model, x, scores.data());
    const int guess = predicted_class(scores);
    const Index rival = joint ? best_class(scores, id) : id;
    const double change = largest_change(weighted_size(model), id, rival);
    const double gain = gain_of(model, x);
    const double usual = measure_of(trained_.settings) == Measure::Product ? usual_gain() : 0;
    Moves<classes> moves = moves_for(gain, gain < usual ? change * gain / usual : change);
    // The large steps of a new class must not disturb the old ones, so it takes the whole step itself.
    if (is_new(id) != is_new(rival)) {
      for (auto& [k, steps] : moves) steps = is_new(k) ? 2 * steps : 0;
    }
    move(model, moves, x, model.options().fit_bias);
    if constexpr (Primal<Model>) {
      if (lessons_.features > 0 && change < change_by_new_values) {
        const SparseStore<double> part = new_part_of(x);
        write_scores(model, x, scores.data());
        move(model, moves_for(gain_of_a_step<double>(part.rows()[0], false), change_by_new_values), part.rows()[0],
             false);
      }
    }
    lessons_.corrections.lead = lessons_.unit * against_all_rivals(lead_of_a_correction);
    lessons_.corrections.note(key, id, guess);
  }

  /// The features of a row that training did not have.
  template <class Row>
  SparseStore<double> new_part_of(const Row& x) const {
    SparseStore<double> part;
    for_each_entry(x, [&](Index j, double value) {
      const Index column = trained_.encoder.column_of(j);
      if (j - trained_.encoder.offsets()[column] >= lessons_.trained_sizes[column]) part.add_entry(j, value);
    });
    part.end_row();
    return part;
  }

  /// In the dual form the row becomes a support row. Past the limit, it replaces the oldest one that `learn` added.
  template <class Model, int Classes, class Row>
  void move(Model& model, const Moves<Classes>& moves, const Row& x, bool fit_bias) {
    using Scalar = typename Model::Scalar;
    if (moves.empty()) return;
    auto& contents = contents_to_change(model);
    const auto move_along = [&](const auto& direction) {
      for (const auto& [k, steps] : moves)
        update(planes_to_change(model), k, static_cast<Scalar>(steps), direction, fit_bias);
    };
    if constexpr (Primal<Model>) {
      move_along(x);
      for (const auto& [k, steps] : moves) contents.state.weight_bound += 2 * std::abs(steps) * (length_bound(x) + 1);
    } else {
      Index place = contents.expansion.support.ssize();
      if (lessons_.support_rows < limits::learnt_support_rows) {
        contents.expansion.support.push_back(static_cast<int>(contents.training_rows++));
        ++lessons_.support_rows;
      } else {
        place += lessons_.oldest_row - lessons_.support_rows;
        lessons_.oldest_row = (lessons_.oldest_row + 1) % lessons_.support_rows;
      }
      contents.expansion.set_row(place, x);
      move_along(UnitRow<Scalar>{place});
    }
  }

  Trained& trained_;
  Variant& model_;
  Lessons& lessons_;
  std::optional<Calibration>& calibration_;
};

}  // namespace perceptron::detail
