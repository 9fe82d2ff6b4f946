#pragma once

#include "corrections.hpp"

namespace perceptron {

/// What Classifier::learn may add to a trained model, however long it runs.
namespace limits {
inline constexpr Index learnt_features = Index{1} << 20U;
inline constexpr Index learnt_weights = Index{1} << 25U;  ///< for new features, and as many for new classes
inline constexpr Index learnt_classes = 1024;
inline constexpr Index learnt_support_rows = 10000;
}  // namespace limits

namespace detail {

/// What Classifier::learn keeps, apart from the model itself.
struct Lessons {
  double unit = 0;  ///< a lead that makes a class about e times as likely; 0 before the first call
  /// The features, classes and support rows that were added since training. Those support rows come last in the model.
  Index features = 0;
  Index classes = 0;
  Index support_rows = 0;
  Index oldest_row = 0;         ///< the place, among those support rows, of the next to be replaced
  List<Index> trained_sizes{};  ///< how many features each column had after training
  int last_class = 0;
  Count run = 0;  ///< how many rows of `last_class` have come one after another
  Corrections corrections{};

  template <class Archive, class Self>
  static void transfer(Archive& archive, Self& self, const Encoder& encoder) {
    archive.field("lesson-unit", self.unit);
    if (self.unit == 0) return;
    archive.field("learnt", self.features, self.classes, self.support_rows, self.oldest_row);
    archive.field("run", self.last_class, self.run);
    archive.list("trained-sizes", self.trained_sizes);
    archive.require(self.unit > 0 && self.run > 0 && self.run < Count{1} << 62U &&
                        self.trained_sizes.size() == encoder.columns().size() && self.features >= 0 &&
                        self.classes >= 0 && self.support_rows >= 0 && self.oldest_row >= 0 &&
                        self.oldest_row < limits::learnt_support_rows,
                    "the counts of what was learnt are impossible");
    Corrections::transfer(archive, self.corrections, encoder.schema().classes.size());
  }
};

}  // namespace detail
}  // namespace perceptron
