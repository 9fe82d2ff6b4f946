#pragma once

#include "../data/training_set.hpp"
#include "stop.hpp"

namespace perceptron::stop {

/// Stops once `patience` epochs in a row have not beaten the best accuracy on held-out data, which it borrows.
/// It scores the weights that Keep would return, and leaves the choice of weights to Keep.
template <TrainingSet Data>
class HeldOut {
 public:
  static bool uses_accuracy() { return true; }

  explicit HeldOut(const Data& data, Count patience = 3)
      : data_(&data), patience_(detail::checked_count(patience, "patience")) {}
  explicit HeldOut(const Data&& temporary, Count patience = 3) = delete;

  template <class Accuracy>
  Answer operator()(const Progress& progress, const Accuracy& accuracy_on) {
    if (!progress.epoch_ended) return std::nullopt;
    if (const double now = accuracy_on(*data_); now > best_) {
      best_ = now;
      best_epoch_ = progress.epochs;
    }
    return detail::stop_if(progress.epochs - best_epoch_ >= patience_, StopReason::HeldOut);
  }

 private:
  const Data* data_;
  Count patience_;
  double best_ = -1;
  Count best_epoch_ = 0;
};

}  // namespace perceptron::stop
