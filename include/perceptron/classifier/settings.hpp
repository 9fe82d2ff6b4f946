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
  /// The running weights, or alpha, with the bias last: one row, or one for each class being trained. A copy of the
  /// Step has a copy of them.
  std::function<Matrix<double>()> planes;
};

/// Any of these may be left empty.
struct Watch {
  std::function<void(const Step&)> update{};
  std::function<void(const Step&)> epoch{};
  /// Told of each epoch too. Unlike the others it leaves one-vs-rest its threads, so it must be safe to call from
  /// several.
  std::function<void(const Progress&)> progress{};
};

namespace detail {

/// The stop policy that Settings describe. It is one type whatever they say, so training is compiled only once.
template <class HeldOutRows = std::monostate>
class SettingsPolicy {
 public:
  explicit SettingsPolicy(const Settings& settings)
      : consecutive_(settings.consecutive),
        max_updates_(settings.max_updates),
        when_clean_(settings.stop_when_clean),
        epochs_(settings.epochs) {}
  SettingsPolicy(const Settings& settings, const HeldOutRows& rows) : SettingsPolicy(settings) {
    if (settings.patience) held_out_.emplace(rows, *settings.patience);
  }

  template <class Accuracy>
  stop::Answer operator()(const Progress& progress, [[maybe_unused]] const Accuracy& accuracy_on) {
    stop::Answer answer = consecutive_ ? (*consecutive_)(progress) : std::nullopt;
    if (!answer && max_updates_) answer = (*max_updates_)(progress);
    if constexpr (TrainingSet<HeldOutRows>) {
      if (!answer && held_out_) answer = (*held_out_)(progress, accuracy_on);
    }
    if (!answer && when_clean_) answer = stop::NoMisclassification{}(progress);
    return answer ? answer : epochs_(progress);
  }
  Count horizon(const Progress& progress) const { return consecutive_ ? consecutive_->horizon(progress) : unlimited; }
  Count max_epochs() const { return epochs_.max_epochs(); }
  bool counts_epochs_only() const { return !consecutive_ && !max_updates_ && !held_out_; }
  bool uses_accuracy() const { return held_out_.has_value(); }

 private:
  std::optional<stop::ConsecutiveCorrect> consecutive_;
  std::optional<stop::MaxUpdates> max_updates_;
  std::optional<stop::HeldOut<std::conditional_t<TrainingSet<HeldOutRows>, HeldOutRows, Dataset<double>>>> held_out_;
  bool when_clean_;
  stop::MaxEpochs epochs_;
};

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
        return with_bias(event.alpha, event.bias);
      } else {
        return with_bias(event.weights, event.bias);
      }
    };
    callback({event, event.row < 0 ? -1 : rows.data()[event.row], PlanesOnDemand(planes)});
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
