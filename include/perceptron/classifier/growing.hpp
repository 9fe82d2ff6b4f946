#pragma once

// The same few changes to every model that a Classifier can hold.

#include "trained.hpp"

namespace perceptron::detail {

/// The weights that predict, once `settle` has been called: those of the features, or of the support rows.
template <class Model>
auto& planes_to_change(Model& model) {
  if constexpr (Primal<Model>) {
    return contents_to_change(model).state.running;
  } else {
    return contents_to_change(model).expansion.planes;
  }
}

/// Prepares a model to learn single rows. One more row would hardly move an average, so the weights that were kept
/// become the running ones. A vote becomes an average first.
template <class Model>
void settle(Model& model) {
  auto& contents = contents_to_change(model);
  if constexpr (Dual<Model>) {
    contents.expansion.average_voters();
  } else if (contents.options.keep != Keep::Last || contents.declared) {
    contents =
        Model::Trainer::with_weights(contents.state.kept(contents.options.keep), contents.options, contents.scheme);
  }
}

template <class Model>
void insert_features(Model& model, Span added) {
  if (added.size == 0) return;
  if constexpr (Primal<Model>) {
    planes_to_change(model).insert_features(added.first, added.size);
  } else {
    contents_to_change(model).expansion.insert_features(added.first, added.size);
  }
}

/// One plane w is the two joint planes -w / 2 and w / 2.
template <Real Scalar, int Classes>
Planes<Scalar, Eigen::Dynamic, Eigen::Dynamic> plane_for_each_class(
    const Planes<Scalar, Classes, Eigen::Dynamic>& planes) {
  if constexpr (Classes != 1) {
    return planes;
  } else {
    Planes<Scalar, Eigen::Dynamic, Eigen::Dynamic> two(2, planes.dimension());
    two.normal(1) = planes.weights / 2;
    two.normal(0) -= two.normal(1);
    two.bias << -planes.bias[0] / 2, planes.bias[0] / 2;
    return two;
  }
}

/// A settled model with one more class, whose score is `handicap` below the mean of the others.
template <class Model>
AnyModel with_another_class(Model& model, double handicap) {
  const auto& contents = contents_of(model);
  const Multiclass scheme = HasClasses<Model> ? contents.scheme : Multiclass::Joint;
  auto planes = plane_for_each_class(planes_to_change(model));
  planes.add_planes(planes.of_a_new_class(scheme == Multiclass::Joint), 1);
  planes.bias[planes.count() - 1] -= static_cast<typename Model::Scalar>(handicap);
  Options options = contents.options;
  options.keep = Keep::Last;
  if constexpr (Primal<Model>) {
    MulticlassPerceptron<double> grown;
    replace_contents(grown, MulticlassPerceptron<double>::Trainer::with_weights(std::move(planes), options, scheme));
    return grown;
  } else {
    MulticlassDualPerceptron<typename Model::Scalar, kernel::Any> grown(scheme, contents.kernel, options);
    auto& own = contents_to_change(grown);
    own.training_rows = contents.training_rows;
    own.expansion.support = contents.expansion.support;
    own.expansion.planes = std::move(planes);
    std::visit([&](const auto& store) { own.expansion.set_rows(store); }, contents.expansion.store());
    return grown;
  }
}

}  // namespace perceptron::detail
