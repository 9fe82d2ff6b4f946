#pragma once

#include "../plot/regions.hpp"
#include "../plot/training.hpp"
#include "linear.hpp"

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

  /// Whether the updates of such a run on a flat table of two classes are straight lines in the table's own units.
  static bool has_trail(const Settings& settings) {
    return !settings.kernel && is_straight(settings) && settings.relevance == 0;
  }

  /// Only for such a run.
  void note_update(const Step& step) { trail_.add(step.planes().row(0).tail(3)); }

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
    const Index first = table.dimension() - 2;
    Vocabulary classes = classifier.classes();
    const List<int> ids = classes.merge(table.schema.classes);

    plot::Scatter scatter;
    const bool sparse = table.sparse.width > 0;
    scatter.points = sparse ? Matrix<double>(table.sparse.matrix()).rightCols(2) : Matrix<double>(table.dense.matrix());
    for (const int id : table.class_ids) scatter.classes.push_back(ids[id]);
    scatter.names = classes.names();
    scatter.x_name = sparse ? "feature " + to_text(first) : encoder.columns()[0].name;
    scatter.y_name = sparse ? "feature " + to_text(first + 1) : encoder.columns()[1].name;
    scatter.predict = [&](const Matrix<double, Eigen::RowMajor>& points) {
      return classifier.predict_ids(table_of(points, table));
    };

    if (classifier.model().index() != 0 || !is_straight(classifier.settings()) ||
        encoder.scaling() == Scaling::MaxAbsUnitRows) {
      return plot::regions(scatter);
    }
    // Each feature is a straight function of its column, so two points give the way back to the raw units.
    const Matrix<double, Eigen::RowMajor> ends = two_points(scatter.points);
    const Matrix<double> encoded = std::visit([](const auto& store) { return Matrix<double>(store.matrix()); },
                                              encoder.encode(table_of(ends, table)))
                                       .rightCols(2);
    const auto unscaled = [&](Eigen::Vector3d plane) {
      for (Index j = 0; j < 2; ++j) {
        const double slope = (encoded(1, j) - encoded(0, j)) / (ends(1, j) - ends(0, j));
        plane[2] += plane[j] * (encoded(0, j) - slope * ends(0, j));
        plane[j] *= slope;
      }
      return plane;
    };
    scatter.boundary = unscaled(linear_planes(classifier).row(0).tail(3));
    scatter.trail = trail_;
    for (plot::Trail::Line& line : scatter.trail.lines()) line.plane = unscaled(line.plane);
    return plot::regions(scatter);
  }

 private:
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
  List<Count> mistakes_;
};

}  // namespace perceptron
