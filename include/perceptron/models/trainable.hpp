#pragma once

#include "../data/training_set.hpp"
#include "../loop/observer.hpp"
#include "../loop/stop.hpp"

namespace perceptron::detail {

template <class Model>
concept Primal = requires {
  typename Model::Trainer;
};
template <class Model>
concept Dual = requires {
  typename Model::Contents;
};

inline void require_trained(bool trained) {
  if (!trained) fail("the model has not been trained: call fit first");
}

/// A binary model's one score as a number; a multiclass model's as they are.
template <Real Score, int Classes>
auto scalar_if_single(Vector<Score, Classes> scores) {
  if constexpr (Classes == 1) {
    return scores[0];
  } else {
    return scores;
  }
}

template <class Data>
constexpr void explain_training_set() {
  static_assert(
      requires(const Data& data) {
        { data.size() } -> std::integral;
      },
      "a TrainingSet needs an integer size() const");
  static_assert(
      requires(const Data& data) {
        { data.dimension() } -> std::integral;
      } || EigenMatrix<Data>,
      "a TrainingSet needs an integer dimension() const");
  static_assert(
      requires { requires EigenVector<FeaturesOf<Data>>; } || EigenMatrix<Data>,
      "a TrainingSet needs features(i) const, returning an Eigen vector");
  static_assert(
      requires(const Data& data) {
        { +data.label(Index{}) } -> std::integral;
      } || EigenMatrix<Data>,
      "a TrainingSet needs an integer label(i) const");
  static_assert(!EigenMatrix<Data>, "fit takes rows and labels together: write fit(view(X, y))");
}

/// The `fit` of every model.
template <class Model>
class Trainable {
 public:
  /// Trains from the start until the policy says stop, and tells the observers as it goes.
  template <TrainingSet Data, StopPolicy Policy, Observer... Observers>
  Report fit(const Data& data, Policy policy, Observers... observers) {
    return static_cast<Model&>(*this).fit_from_start(data, policy, observers...);
  }

  /// The same under NoMisclassification{} | MaxEpochs{1000}.
  template <TrainingSet Data, Observer... Observers>
  Report fit(const Data& data, Observers... observers) {
    return fit(data, stop::by_default(), std::move(observers)...);
  }

  /// Anything else is a misuse, which gets one line that says why.
  template <class Data, class First = stop::MaxEpochs, class... Rest>
  requires(!TrainingSet<Data> || !(StopPolicy<std::decay_t<First>> || Observer<First>) ||
           !(Observer<Rest> && ...)) Report
      fit(const Data& /*data*/, const First& /*first*/ = First(1), const Rest&... /*rest*/) {
    explain_training_set<Data>();
    static_assert(!TrainingSet<Data>,
                  "after the data, fit takes one stop policy, a bool(const Progress&), and then observers, each "
                  "wrapped in on_update(...) or on_epoch(...)");
    return {};
  }
};

}  // namespace perceptron::detail
