#pragma once

#include <functional>
#include <span>

#include "../loop/held_out.hpp"
#include "../models/dual.hpp"

namespace perceptron {

/// How a Classifier trains. The defaults are the practical ones, not the textbook's.
struct Settings {
  Options options{.order = Order::Shuffle, .keep = Keep::Average};
  Multiclass scheme = Multiclass::Joint;
  /// With a kernel, the model is dual. A gamma of 0 becomes 1 / the mean squared length of the encoded rows.
  std::optional<kernel::Any> kernel{};
  bool scale = true;
  bool balanced = false;  ///< weigh the rows so that every class counts the same

  std::vector<double> start{};  ///< weights on the encoded features; for two classes and the primal form
  double start_bias = 0;        ///< for two classes

  Count epochs = 20;            ///< at most
  bool stop_when_clean = true;  ///< after an epoch without an update
  std::optional<stop::ConsecutiveCorrect> consecutive{};
  std::optional<stop::MaxUpdates> max_updates{};
  std::optional<Count> patience{};  ///< hold out a tenth of the rows for stop::HeldOut
};

/// What a Classifier tells its observers, whichever model it holds.
struct Step : Progress {
  Index row;  ///< of the latest update, in the table
  /// The running weights, or alpha, with the bias last: one row, or one for each class being trained.
  std::function<Matrix<double>()> planes;
};

/// Either may be left empty.
struct Watch {
  std::function<void(const Step&)> update{};
  std::function<void(const Step&)> epoch{};
};

namespace detail {

template <class Policy>
stop::Maybe<Policy> policy_if(bool wanted, const auto& make) {
  return stop::Maybe<Policy>(wanted ? std::optional<Policy>(make()) : std::nullopt);
}

inline auto epoch_policy(const Settings& settings) {
  return policy_if<stop::NoMisclassification>(settings.stop_when_clean, [] { return stop::NoMisclassification{}; }) |
         stop::MaxEpochs{settings.epochs};
}

template <TrainingSet Data>
auto whole_policy(const Settings& settings, const Data& held_out) {
  return stop::Maybe(settings.consecutive) | stop::Maybe(settings.max_updates) |
         policy_if<stop::HeldOut<Data>>(settings.patience.has_value(),
                                        [&] { return stop::HeldOut(held_out, *settings.patience); }) |
         epoch_policy(settings);
}

/// Passes any model's events on as Steps.
struct Relay {
  const std::function<void(const Step&)>& callback;
  std::span<const int> rows;  ///< of the table, that the model is trained on

  template <class Event>
  void operator()(const Event& event) const {
    callback({event, event.row < 0 ? -1 : rows.data()[event.row], [&] {
                if constexpr (requires { event.alpha; }) {
                  return with_bias(event.alpha, event.bias);
                } else {
                  return with_bias(event.weights, event.bias);
                }
              }});
  }

  static Matrix<double> with_bias(const Vector<double>& weights, double bias) {
    return (Matrix<double>(1, weights.size() + 1) << weights.transpose(), bias).finished();
  }
  static Matrix<double> with_bias(const Matrix<double>& weights, const Vector<double>& bias) {
    return (Matrix<double>(weights.rows(), weights.cols() + 1) << weights, bias).finished();
  }
};

template <Moment When>
Hook<When, Relay> relay(const std::function<void(const Step&)>& callback, std::span<const int> rows = {}) {
  return {{callback, rows}, static_cast<bool>(callback)};
}

}  // namespace detail
}  // namespace perceptron
