#pragma once

#include "../kernels/whitening.hpp"
#include "encoder.hpp"
#include "statistics.hpp"

namespace perceptron::detail {

/// What is asked of a Weighting. Settings explains the first three.
struct WeightingRecipe {
  double relevance = 0;
  bool whiten = false;
  bool compact = false;
  Measure measure = Measure::Product;  ///< the kernel's
};

/// The step between an Encoder and a model, which looks at the labels and at all the columns together. It multiplies
/// each feature by a weight. For a compact model it also keeps only the heaviest features, in float, and may whiten
/// them.
struct Weighting {
  /// A compact model's time and size go by its features, and distances in more of them say little more.
  static constexpr Index most_kept = 256;
  /// Rows enough to fit it on.
  static constexpr Index sample_rows = 2048;
  /// Rows are held within this, so that distances are finite in float. A kernel is 0 long before.
  static constexpr double farthest = 1e12;

  List<double> weights{};  ///< for each feature; empty for all 1. A compact model drops those of weight 0
  bool compact = false;
  Whitening whitening{};  ///< of the features that are kept; of size 0 for none

  /// How many features a model sees, if the encoder makes `encoded`.
  Index dimension(Index encoded) const {
    return compact ? weights.ssize() - std::count(weights.begin(), weights.end(), 0.0) : encoded;
  }

  /// For a model that is not compact.
  void apply(Encoder::Features& features) const {
    if (weights.empty()) return;
    if (auto* dense = std::get_if<DenseStore<double>>(&features)) {
      Eigen::Map<Eigen::ArrayXXd>(dense->values.data(), dense->width, dense->height).colwise() *=
          Eigen::Map<const Eigen::ArrayXd>(weights.data(), dense->width);
    } else {
      auto& sparse = std::get<SparseStore<double>>(features);
      for (Index at = 0; at < sparse.values.ssize(); ++at) sparse.values[at] *= weights[sparse.columns[at]];
    }
  }

  /// For each feature, its place in a compact row, or -1.
  void find_places(List<Index>& places) const {
    places.clear();
    Index next = 0;
    for (const double weight : weights) places.push_back(weight == 0 ? -1 : next++);
  }

  /// For a compact model: adds the rows to `store`.
  template <Rows Source>
  void append(const Source& rows, DenseStore<float>& store) const {
    thread_local List<Index> place;
    thread_local List<float> unwhitened;
    find_places(place);
    const Index width = store.width = dimension(rows.dimension());
    store.values.resize((store.height += rows.size()) * width);
    float* added = store.values.data() + (store.height - rows.size()) * width;
    unwhitened.assign(static_cast<std::size_t>(whitening.size() * rows.size()), 0);
    for (Index i = 0; i < rows.size(); ++i) {
      float* row = (whitening.size() > 0 ? unwhitened.data() : added) + i * width;
      for_each_entry(rows[i], [&](Index j, double value) {
        if (place[j] >= 0)
          row[place[j]] = static_cast<float>(std::min(std::max(value * weights[j], -farthest), farthest));
      });
    }
    whitening.apply({unwhitened.data(), rows.size(), width, width}, added);
  }

  /// Adds weights for `count` new features of the column whose features were `first` to before `end`. Each weighs as
  /// much as the column's heaviest. Returns their place among the model's features; a compact model takes only those
  /// that it has room for.
  Span insert_features(Index first, Index end, Index count) {
    if (weights.empty()) return Span::consecutive(end, count);
    const double heaviest = first == end ? 1 : *std::max_element(weights.begin() + first, weights.begin() + end);
    const Index at = compact ? end - std::count(weights.begin(), weights.begin() + end, 0.0) : end;
    const Index kept = !compact ? count : heaviest == 0 ? 0 : std::clamp<Index>(most_kept - dimension(0), 0, count);
    std::fill_n(weights.insert(weights.begin() + end, static_cast<std::size_t>(count), 0.0), kept, heaviest);
    if (whitening.size() > 0 && kept > 0) whitening = whitening.with_features(at, kept);
    return Span::consecutive(at, kept);
  }

  /// From a sample of the training rows and their classes. Weighted or whitened features have no unit of their own, so
  /// they are given one in which a gamma or a margin means the same on every table.
  template <Rows Source>
  static Weighting fit(const Source& rows, const List<int>& classes, const WeightingRecipe& recipe) {
    Weighting fitted{.compact = recipe.compact};
    fitted.weights = recipe.relevance > 0 ? relevance_of(rows, classes, recipe.measure != Measure::Product)
                                          : List<double>(static_cast<std::size_t>(rows.dimension()), 1.0);
    for (double& weight : fitted.weights) weight = static_cast<float>(std::pow(weight, recipe.relevance));
    if (recipe.compact) fitted.drop_all_but_heaviest(rows);
    if (recipe.relevance == 0 && !recipe.whiten) return fitted;

    double distance = 0;
    if (recipe.compact) {
      const auto compacted = [&] {
        DenseStore<float> store;
        fitted.append(rows, store);
        return store;
      };
      if (recipe.whiten) fitted.whitening = whitening_of(compacted(), classes);
      distance = mean_distance(compacted().rows(), recipe.measure);
    } else {
      Store<double, Source::sparse> copy{rows.dimension()};
      for (Index i = 0; i < rows.size(); ++i) copy.push_back(rows[i]);
      Encoder::Features features = std::move(copy);
      fitted.apply(features);
      distance = mean_distance(std::get<decltype(copy)>(features).rows(), recipe.measure);
    }
    // For a kernel, two rows become 1 apart on average. Otherwise a row's squared length, about its mean, becomes 10,
    // beside which a step of 1 in the bias is small.
    const double ratio = (recipe.measure == Measure::Product ? 20 : 1) / distance;
    const double unit = !is_positive(ratio)                           ? 1
                        : recipe.measure == Measure::AbsoluteDistance ? ratio
                                                                      : std::sqrt(ratio);
    for (double& weight : fitted.weights) weight *= unit;
    return fitted;
  }

  template <class Archive, class Self>
  static void transfer(Archive& archive, Self& self, Index encoded) {
    archive.list("feature-weights", self.weights);
    archive.require(self.weights.ssize() == encoded || (self.weights.empty() && !self.compact),
                    "the weights do not fit the columns");
    Index size = self.whitening.size();
    archive.field("whitening", size);
    archive.require(size == 0 || (self.compact && size == self.dimension(encoded) && size <= most_kept),
                    "the whitening does not fit the features");
    Whitening::Square triangle = Archive::loading ? Whitening::Square::Zero(size, size) : self.whitening.triangle();
    for (Index i = 0; i < size; ++i) archive.numbers("row", &triangle(i, 0), i + 1);
    if constexpr (Archive::loading) self.whitening = Whitening(std::move(triangle));
  }

 private:
  /// A feature is as heavy as its weight times its spread.
  template <Rows Source>
  void drop_all_but_heaviest(const Source& rows) {
    if (weights.ssize() <= most_kept) return;
    const auto count = static_cast<double>(rows.size());
    List<double> means(weights.size());
    List<double> squares(weights.size());
    for (Index i = 0; i < rows.size(); ++i) {
      for_each_entry(rows[i], [&](Index j, double value) {
        means[j] += value / count;
        squares[j] += value * value / count;
      });
    }
    List<std::pair<double, Index>> order;
    for (Index j = 0; j < weights.ssize(); ++j) {
      const double heaviness = weights[j] * weights[j] * (squares[j] - rounded_product(means[j], means[j]));
      order.emplace_back(is_finite(heaviness) ? -heaviness : 0, j);
    }
    std::nth_element(order.begin(), order.begin() + most_kept, order.end());
    for (Index at = most_kept; at < order.ssize(); ++at) weights[order[at].second] = 0;
  }

  /// Within a class, the whitened features are nearly uncorrelated, so a small difference between two measurements that
  /// usually go together counts as much as a large one that they share. A tenth of the mean variance is added to each,
  /// lest noise be all that is left.
  static Whitening whitening_of(const DenseStore<float>& rows, const List<int>& classes) {
    Matrix<double, Eigen::RowMajor> scatter = scatter_within_classes(rows.rows(), classes);
    double mean = 0;
    for (const double variance : scatter.diagonal()) mean += variance / static_cast<double>(rows.width);
    if (is_positive(mean)) scatter /= mean;
    scatter.diagonal().array() += 0.1;
    return Whitening::of(std::move(scatter));
  }
};

}  // namespace perceptron::detail
