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
    if (table.schema.format == Format::Csv) {
      const List<Column> features = table.schema.features();
      return features.count() == 2 && features[0].role == Role::Number && features[1].role == Role::Number;
    }
    const auto& columns = table.sparse.columns;
    return table.dimension() == 2 + (std::count(columns.begin(), columns.end(), 0) == 0 ? 1 : 0);
  }

  /// Only for a flat table, two classes and the primal form.
  void note_update(const Step& step) { trail_.add(step.planes().row(0).tail(3)); }

  /// Classes that one-vs-rest trains apart each count their own epochs, which are added up here.
  void note_epoch(const Step& step) {
    mistakes_.set_count(std::max<Index>(mistakes_.count(), step.epochs));
    mistakes_[step.epochs - 1] += step.epoch_updates;
  }

  /// The mistakes in each epoch, and a confusion matrix.
  std::string training(const Evaluation& evaluation, const std::string& title) const {
    return plot::training(mistakes_, evaluation, title);
  }

  /// The rows of a flat table in their own units, over the classifier's regions.
  std::string regions(const Classifier& classifier, const Table& table) const {
    const Encoder& encoder = classifier.encoder();
    const Index first = table.dimension() - 2;
    Vocabulary classes = classifier.classes();
    const List<int> ids = classes.merge(table.schema.classes);

    plot::Scatter scatter;
    scatter.points =
        encoder.is_table() ? Matrix<double>(table.dense.matrix()) : Matrix<double>(table.sparse.matrix()).rightCols(2);
    for (const int id : table.class_ids) scatter.classes.push_back(ids[id]);
    scatter.names = classes.names();
    scatter.x_name = (encoder.is_table() ? "" : "feature ") + encoder.feature_name(first);
    scatter.y_name = (encoder.is_table() ? "" : "feature ") + encoder.feature_name(first + 1);
    scatter.predict = [&](const Matrix<double, Eigen::RowMajor>& points) {
      Table grid;
      grid.schema = table.schema;
      grid.set_width(table.dimension());
      grid.words.set_count(table.words.count());
      grid.lines.set_count(points.rows());
      Vector<double> row = Vector<double>::Zero(table.dimension());
      for (Index i = 0; i < points.rows(); ++i) {
        row.tail(2) = points.row(i);
        encoder.is_table() ? grid.dense.push_back(row) : grid.sparse.push_back(row);
      }
      return classifier.predict_ids(grid);
    };

    // From weights on the scaled features to weights on the raw ones.
    const auto unscaled = [&](Eigen::Vector3d plane) {
      for (Index j = 0; j < 2 && encoder.scaling != Scaling::None; ++j) {
        plane[j] = encoder.scale[first + j] == 0 ? 0 : plane[j] / encoder.scale[first + j];
        if (encoder.is_table()) plane[2] -= plane[j] * encoder.mean[j];
      }
      return plane;
    };
    if (classifier.model().index() == 0 && encoder.scaling != Scaling::MaxAbsUnitRows) {
      scatter.boundary = unscaled(linear_planes(classifier).row(0).tail(3));
      scatter.trail = trail_;
      for (plot::Trail::Line& line : scatter.trail.lines()) line.plane = unscaled(line.plane);
    }
    return plot::regions(scatter);
  }

 private:
  plot::Trail trail_;
  List<Count> mistakes_;
};

}  // namespace perceptron
