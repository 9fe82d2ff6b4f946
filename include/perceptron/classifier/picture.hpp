#pragma once

#include "../plot/regions.hpp"
#include "../plot/training.hpp"
#include "linear.hpp"
#include "validation.hpp"

namespace perceptron {

/// Watches a Classifier train, and then draws what suits the data.
class Picture {
 public:
  /// Whether the table has just two features, both numbers, so that its regions can be drawn.
  static bool is_flat(const Table& table) {
    if (table.sparse.width == 0) return table.dimension() == 2 && table.dense.width == 2;
    const auto& columns = table.sparse.columns;
    return table.dimension() == 2 + (std::count(columns.begin(), columns.end(), 0) == 0 ? 1 : 0);
  }

  /// Whether a run with these settings, on a flat table of two classes, has a straight boundary after each update.
  static bool has_trail(const Settings& settings) {
    return settings.kernel.value_or(kernel::Any{}) == kernel::Any{} && is_straight(settings) && settings.relevance == 0;
  }

  /// These are only for a run that `has_trail`: the first for the primal form, and the second for the dual.
  void note_update(const Step& step) { trail_.add(step.planes().row(0).tail(3)); }
  void note_dual_update(const Step& step) {
    const Matrix<double> planes = step.planes();
    dual_updates_.push_back(
        {static_cast<int>(step.row), planes.leftCols(planes.cols() - 1).sum(), planes(0, planes.cols() - 1)});
  }

  /// Classes that one-vs-rest trains apart each count their own epochs, which are added up here.
  void note_epoch(const Step& step) {
    mistakes_.resize(std::max<Index>(mistakes_.ssize(), step.epochs));
    mistakes_[step.epochs - 1] += step.epoch_updates;
  }

  /// The mistakes in each epoch, a confusion matrix and, for two classes, the ROC curve.
  std::string training(const Evaluation& evaluation, const std::string& title) const {
    return plot::training(mistakes_, evaluation.confusion, evaluation.classes.names(), title, evaluation.roc);
  }

  /// The rows of a flat table in their own units, over the classifier's regions.
  std::string regions(const Classifier& classifier, const Table& table) const {
    const Encoder& encoder = classifier.encoder();
    Vocabulary classes = classifier.classes();
    const List<int> ids = classes.merge(table.schema.classes);
    plot::Scatter scatter = points_of(table);
    for (const int id : table.class_ids) scatter.classes.push_back(ids[id]);
    scatter.names = classes.names();
    scatter.predict = [&](const Matrix<double, Eigen::RowMajor>& points) {
      return classifier.predict_ids(table_of(points, table));
    };

    if (classifier.classes().size() != 2 || !is_linear(classifier) || !is_straight(classifier.settings()) ||
        encoder.scaling() == Scaling::MaxAbsUnitRows) {
      return plot::regions(scatter);
    }
    // Each feature is a straight function of its column, so two points give the way back to the raw units.
    const Matrix<double, Eigen::RowMajor> ends = two_points(scatter.points);
    const Matrix<double> encoded = encoded_points(encoder, table_of(ends, table));
    const auto unscaled = [&](Eigen::Vector3d plane) {
      for (Index j = 0; j < 2; ++j) {
        const double slope = (encoded(1, j) - encoded(0, j)) / (ends(1, j) - ends(0, j));
        plane[2] += plane[j] * (encoded(0, j) - slope * ends(0, j));
        plane[j] *= slope;
      }
      return plane;
    };
    scatter.boundary = unscaled(linear_planes(classifier).row(0).tail(3));
    scatter.trail = dual_updates_.empty() ? trail_ : dual_trail(encoder, table, scatter.classes);
    for (plot::Trail::Line& line : scatter.trail.lines()) line.plane = unscaled(line.plane);
    return plot::regions(scatter);
  }

  /// For a flat table: the best separator of one class from the rest with its margin, or the witness that none exists.
  static std::string proof(const Table& table, const ClassSeparability& result) {
    const Separability<double>& found = result.proof;
    const Vocabulary& classes = table.schema.classes;
    plot::Scatter scatter = points_of(table);
    for (const int id : table.class_ids) scatter.classes.push_back(classes[id] == result.name ? 1 : 0);
    scatter.names = {classes.size() == 2 ? classes[0] : "the rest", result.name};
    scatter.title = found.verdict == Verdict::Separable ? "Separable, with margin " + to_text(found.margin, 4)
                    : found.verdict == Verdict::Inseparable
                        ? "Inseparable: the weighted means of the ringed rows coincide"
                        : "Undecided";
    for (const auto& [row, weight] : found.witness) scatter.witness.emplace_back(row, weight);
    if (found.verdict == Verdict::Separable) {
      const Eigen::Vector2d w = found.separator.weights().tail(2);
      scatter.boundary = {w[0], w[1], found.separator.bias()};
      scatter.boundary_name = found.margin_is_best() ? "best separator" : "a separator";
      scatter.margin = found.margin * scatter.boundary->norm();
    }
    return plot::regions(scatter);
  }

 private:
  struct DualUpdate {
    int row;
    double sum_of_alpha;
    double bias;
  };

  static plot::Scatter points_of(const Table& table) {
    plot::Scatter scatter;
    const bool sparse = table.sparse.width > 0;
    scatter.points = sparse ? Matrix<double>(table.sparse.matrix()).rightCols(2) : Matrix<double>(table.dense.matrix());
    scatter.x_name = sparse ? "feature " + to_text(table.dimension() - 2) : table.schema.features()[0].name;
    scatter.y_name = sparse ? "feature " + to_text(table.dimension() - 1) : table.schema.features()[1].name;
    return scatter;
  }

  static Matrix<double> encoded_points(const Encoder& encoder, const Table& table) {
    return std::visit([](const auto& store) { return Matrix<double>(store.matrix()); }, encoder.encode(table))
        .rightCols(2);
  }

  /// Each update adds its row to w, times its label and the growth of alpha.
  plot::Trail dual_trail(const Encoder& encoder, const Table& table, const std::vector<int>& classes) const {
    const Matrix<double> x = encoded_points(encoder, table);
    plot::Trail trail;
    Eigen::RowVector2d w = Eigen::RowVector2d::Zero();
    for (double before = 0; const auto& [row, sum_of_alpha, bias] : dual_updates_) {
      w += (2 * classes.data()[row] - 1) * (sum_of_alpha - std::exchange(before, sum_of_alpha)) * x.row(row);
      trail.add({w[0], w[1], bias});
    }
    return trail;
  }

  static bool is_straight(const Settings& settings) {
    return !detail::recipe_of(settings).cuts_numbers() && !settings.idf;
  }

  /// These points as rows of a flat table.
  static Table table_of(const Matrix<double, Eigen::RowMajor>& points, const Table& like) {
    Table table(like.source, like.schema);
    table.lines.resize(points.rows());
    Vector<double> row = Vector<double>::Zero(like.dimension());
    for (Index i = 0; i < points.rows(); ++i) {
      row.tail(2) = points.row(i);
      like.sparse.width > 0 ? table.sparse.push_back(row) : table.dense.push_back(row);
    }
    return table;
  }

  /// The origin, and a point as far out as any in each column.
  static Matrix<double, Eigen::RowMajor> two_points(const Matrix<double, Eigen::RowMajor>& points) {
    Matrix<double, Eigen::RowMajor> ends = Matrix<double>::Zero(2, 2);
    for (Index j = 0; j < 2; ++j) {
      for (const double value : points.col(j)) {
        if (detail::is_finite(value)) ends(1, j) = std::max(ends(1, j), std::abs(value));
      }
      if (ends(1, j) == 0) ends(1, j) = 1;
    }
    return ends;
  }

  plot::Trail trail_;
  List<DualUpdate> dual_updates_;
  List<Count> mistakes_;
};

}  // namespace perceptron
