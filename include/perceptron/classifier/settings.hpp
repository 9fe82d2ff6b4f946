#pragma once

#include "../features/feature.hpp"
#include "../loop/held_out.hpp"
#include "../models/dual.hpp"

namespace perceptron {

/// A kernel or none. One that is given directly and without a gamma, as `kernel::Rbf{}`, gets the gamma 0.
struct KernelSetting : std::optional<kernel::Any> {
  KernelSetting() = default;
  // NOLINTBEGIN(google-explicit-constructor): it stands for an optional kernel.
  KernelSetting(std::nullopt_t /*none*/) {}
  KernelSetting(const kernel::Any& given) : std::optional<kernel::Any>(given) {}
  template <std::same_as<std::optional<kernel::Any>> Optional>
  KernelSetting(const Optional& given) : std::optional<kernel::Any>(given) {}
  template <detail::BuiltInKernel K>
  KernelSetting(K given) {
    if constexpr (requires { given.gamma; }) given.gamma = given.gamma.given() ? double{given.gamma} : 0.0;
    emplace(kernel::Any{given});
  }
  // NOLINTEND(google-explicit-constructor)
};

/// One way for a Classifier to train. The defaults are a practical linear model, and not the textbook's.
struct Settings {
  Options options{.order = Order::Shuffle, .keep = Keep::Average};
  Multiclass scheme = Multiclass::Joint;
  /// With a kernel, the model is dual. A gamma of 0 becomes 1 / the mean squared length of the encoded rows or, for the
  /// Laplacian kernel, 1 / their mean distance.
  KernelSetting kernel{};
  bool scale = true;
  bool balanced = false;  ///< weigh the rows so that every class counts the same

  std::vector<double> start{};  ///< weights on the encoded features; for two classes and the primal form
  double start_bias = 0;        ///< for two classes

  Count epochs = 20;            ///< at most
  bool stop_when_clean = true;  ///< after an epoch without an update
  std::optional<stop::ConsecutiveCorrect> consecutive{};
  std::optional<stop::MaxUpdates> max_updates{};
  std::optional<Count> patience{};  ///< hold out a tenth of the rows for stop::HeldOut

  Index bins = 0;      ///< cut each column of numbers into at most so many feature::Bins
  bool ranks = false;  ///< or replace each number by its rank
  bool idf = false;    ///< or, for svmlight, use Scaling::Idf
  /// Multiply each feature by this power of how much it tells about the class. The rows are then rescaled: for
  /// the RBF and Laplacian kernels to be 1 apart on average, and otherwise to a squared length of about 10.
  double relevance = 0;

  /// A smaller model. A linear one keeps only its final weights, to four digits of the largest. One with the RBF or
  /// Laplacian kernel is in float on at most 256 features, and is trained on 16-bit kernel values.
  bool compact = false;
  /// For a compact kernel model: remove the correlations within the classes, and rescale as `relevance` does.
  bool whiten = false;
  /// For a compact kernel model: take this many random rows as the support rows, so that time is linear in the rows.
  Index landmarks = 0;
};

/// What may be said to a Classifier that chooses its own Settings.
struct ChoiceOptions {
  std::uint64_t seed = 0;
  int threads = 1;
  std::optional<Count> epochs{};  ///< at most; by default 20, and fewer on a large table
  bool balanced = false;
  std::size_t gram_budget = Options{}.gram_budget;
};

namespace limits {
inline constexpr Index bins = 1024;
inline constexpr Index landmarks = 4096;
}  // namespace limits

namespace detail {

inline Settings plain_settings(const ChoiceOptions& options) {
  Settings settings{.balanced = options.balanced, .epochs = options.epochs.value_or(Settings{}.epochs)};
  settings.options.seed = options.seed;
  settings.options.threads = options.threads;
  settings.options.gram_budget = options.gram_budget;
  return settings;
}

inline feature::Recipe recipe_of(const Settings& s) { return {s.scale, s.bins, s.ranks, s.idf}; }
inline bool is_compact_dual(const Settings& s) { return s.compact && s.kernel; }
inline Measure measure_of(const Settings& s) { return s.kernel.value_or(kernel::Any{}).measure(); }

/// What in these settings needs all the rows at once, or nothing if they can take a part at a time.
inline std::string_view needs_all_rows(const Settings& s) {
  if (s.kernel && s.landmarks == 0) return "a dual model";
  if (s.options.keep == Keep::Pocket || s.options.keep == Keep::Vote) return "a pocket or a vote";
  if (s.options.order != Order::Cyclic && s.options.order != Order::Shuffle)
    return "an order other than cyclic or shuffle";
  if (s.consecutive || s.max_updates || s.patience) return "a stop other than after the last epoch or a clean one";
  return {};
}

inline void require_parts(const Settings& s, std::string_view where) {
  if (const std::string_view what = needs_all_rows(s); !what.empty())
    fail(what, " needs every row in memory, so it cannot be used ", where);
}

inline const Settings& checked(const Settings& s) {
  if (s.bins < 0 || s.bins > limits::bins) fail("bins must be 0 to ", limits::bins, ", but is ", s.bins);
  if (s.landmarks < 0 || s.landmarks == 1 || s.landmarks > limits::landmarks) {
    fail("landmarks must be 0, or 2 to ", limits::landmarks, ", but is ", s.landmarks);
  }
  if (!is_finite(s.relevance) || s.relevance < 0 || s.relevance > 4) fail("relevance must be 0 to 4");
  if (int{s.bins > 0} + int{s.ranks} + int{s.idf} + int{!s.scale} > 1) {
    fail("bins, ranks, idf and no scaling are four ways to take the numbers: choose one");
  }
  if (is_compact_dual(s) && measure_of(s) == Measure::Product)
    fail("a compact dual model needs the RBF or the Laplacian kernel");
  if (!is_compact_dual(s) && (s.whiten || s.landmarks > 0))
    fail("whitening and landmarks are for a compact model with a kernel");
  if (s.landmarks > 0) require_parts(s, "on landmarks");
  return s;
}

/// Whether each update costs as much as a pass over the rows.
inline bool has_slow_updates(const Settings& s) { return (s.kernel && !s.compact) || s.options.keep == Keep::Pocket; }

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

  SettingsPolicy(const Settings&, const HeldOutRows&&) = delete;  // It keeps their address.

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

}  // namespace detail
}  // namespace perceptron
