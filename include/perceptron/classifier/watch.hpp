#pragma once

// How a Classifier is watched while it trains.

#include <functional>
#include <span>

#include "settings.hpp"

namespace perceptron {

/// What a Classifier tells its observers, whichever model it holds.
struct Step : Progress {
  Index row;  ///< of the latest update, in the table
  /// The running weights, or alpha, with the bias last: one row, or one for each class being trained. A copy of the
  /// Step has a copy of them.
  std::function<Matrix<double>()> planes;
};

/// Any of these may be left empty. All but `share` follow the run that makes the model, and not those on held-out rows.
struct Watch {
  std::function<void(const Step&)> update{};
  std::function<void(const Step&)> epoch{};
  /// Told of each epoch too. Unlike `epoch`, it lets one-vs-rest train its classes on several threads, so it must be
  /// safe to call from several at once.
  std::function<void(const Progress&)> progress{};
  /// Told first, what is about to be trained.
  std::function<void(const Settings&)> start{};
  /// Told the share of all the work that is done, from 0 to 1, by one thread at a time.
  std::function<void(double)> share{};
};

namespace detail {

/// Step::planes. The weights are copied only if someone asks for them, or keeps the Step beyond the call.
class PlanesOnDemand {
 public:
  explicit PlanesOnDemand(std::function<Matrix<double>()> read) : read_(std::move(read)) {}
  PlanesOnDemand(const PlanesOnDemand& other) : read_([planes = other()] { return planes; }) {}
  PlanesOnDemand(PlanesOnDemand&&) = default;
  PlanesOnDemand& operator=(const PlanesOnDemand&) = delete;
  PlanesOnDemand& operator=(PlanesOnDemand&&) = delete;
  ~PlanesOnDemand() = default;

  Matrix<double> operator()() const { return read_(); }

 private:
  std::function<Matrix<double>()> read_;
};

/// Passes any model's events on as Steps.
struct Relay {
  const std::function<void(const Step&)>& callback;
  const std::function<void(const Progress&)>* progress;
  std::span<const int> rows;  ///< of the table, that the model is trained on

  template <class Event>
  void operator()(const Event& event) const {
    if (progress != nullptr && *progress) (*progress)(event);
    if (!callback) return;
    const auto planes = [&] {
      if constexpr (requires { event.alpha; }) {
        return with_bias(widened(event.alpha), widened(event.bias));
      } else {
        return with_bias(event.weights, event.bias);
      }
    };
    callback({event, event.row < 0 ? -1 : rows.data()[event.row], PlanesOnDemand(planes)});
  }

  static double widened(double bias) { return bias; }
  template <EigenDense Values>
  static auto widened(const Values& values) {
    return values.template cast<double>().eval();
  }

  static Matrix<double> with_bias(const Vector<double>& weights, double bias) {
    return (Matrix<double>(1, weights.size() + 1) << weights.transpose(), bias).finished();
  }
  static Matrix<double> with_bias(const Matrix<double>& weights, const Vector<double>& bias) {
    return (Matrix<double>(weights.rows(), weights.cols() + 1) << weights, bias).finished();
  }
};

inline Hook<Moment::Update, Relay> update_relay(const Watch& watch, std::span<const int> rows) {
  return {{watch.update, nullptr, rows}, static_cast<bool>(watch.update)};
}
inline Hook<Moment::Epoch, Relay> epoch_relay(const Watch& watch, std::span<const int> rows = {}) {
  return {{watch.epoch, &watch.progress, rows}, watch.epoch || watch.progress, !watch.epoch};
}

}  // namespace detail
}  // namespace perceptron
