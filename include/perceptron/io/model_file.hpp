#pragma once

// The fields of each model, in the order of the file. docs/model-file.md describes them.

#include "../models/dual.hpp"
#include "../models/multiclass.hpp"
#include "../models/multiclass_dual.hpp"
#include "archive.hpp"
#include "write_file.hpp"

namespace perceptron {
namespace detail {

/// Writes a name that the model's type fixes, and refuses a file that has another.
template <class Archive>
void transfer_fixed(Archive& archive, std::string_view key, int expected, Words names) {
  int found = expected;
  archive.choice(key, found, names);
  if constexpr (Archive::loading) {
    if (found != expected) {
      fail(archive.source(), " holds a model whose ", key, " is ", std::data(names)[found],
           ", but it is being loaded as ", std::data(names)[expected]);
    }
  }
}

enum class Kind { Perceptron, Multiclass, Dual, MulticlassDual, Classifier };

template <class Archive>
void transfer_kind(Archive& archive, Kind kind) {
  transfer_fixed(archive, "kind", static_cast<int>(kind),
                 {"perceptron", "multiclass", "dual", "multiclass-dual", "classifier"});
}

/// Threads and the memory budget belong to the machine, so they are not saved.
template <class Archive, class OptionsT, class Scheme>
void transfer_options(Archive& archive, OptionsT& options, Scheme& scheme) {
  archive.field("learning-rate", options.learning_rate);
  archive.field("fit-bias", options.fit_bias);
  archive.field("update-margin", options.update_margin);
  archive.choice("order", options.order, {"cyclic", "repeat", "shuffle", "random-mistake"});
  archive.field("seed", options.seed);
  archive.choice("keep", options.keep, {"last", "average", "pocket", "vote"});
  archive.choice("scheme", scheme, {"joint", "one-vs-rest"});
  if (archive.version() >= 3) archive.choice("update", options.update, {"fixed", "passive-aggressive"});
}

template <Real Scalar, class Archive, class Parts>
void transfer_settings(Archive& archive, Parts& model, bool dual, bool binary) {
  transfer_fixed(archive, "scalar",
                 std::same_as<Scalar, float>    ? 0
                 : std::same_as<Scalar, double> ? 1
                                                : 2,
                 {"float", "double", "long-double"});
  transfer_options(archive, model.options, model.scheme);
  checked<Scalar>(model.options, dual, binary);
}

template <class Archive, class Weights>
void transfer_planes(Archive& archive, const std::string& name, Weights& planes) {
  archive.numbers(name + "-weights", planes.weights.data(), planes.weights.size());
  archive.numbers(name + "-bias", planes.bias.data(), planes.bias.size());
}

template <int Classes, class Archive, class Dimension>
void transfer_shape(Archive& archive, Index& planes, Dimension& dimension) {
  archive.field("shape", planes, dimension);
  archive.require(Classes == 1 ? planes == 1 : planes >= 2 && planes <= limits::classes,
                  "the number of classes is wrong");
  require_shape(planes, dimension);
}

template <class Archive, class Trainer>
void transfer_primal(Archive& archive, Trainer& model) {
  using Learnt = typename Trainer::Learnt;
  using Weights = typename Learnt::Weights;
  if constexpr (!Archive::loading) require_trained(model.has_weights);
  transfer_kind(archive, Weights::binary ? Kind::Perceptron : Kind::Multiclass);
  transfer_settings<typename Weights::Scalar>(archive, model, false, Weights::binary);
  Index planes = model.state.running.count();
  Index dimension = model.state.running.dimension();
  transfer_shape<Weights::classes>(archive, planes, dimension);
  bool declared = model.declared;
  archive.field("declared", declared);
  if constexpr (Archive::loading) {
    require_dimension(dimension, Weights::dim);
    model.declared = declared;
    model.set(Learnt(planes, dimension, model.options.keep));
    if (Weights::binary && declared) model.start = Weights(planes, dimension);
  }
  if (Weights::binary && declared) transfer_planes(archive, "start", model.start);
  transfer_planes(archive, "running", model.state.running);
  if (model.options.keep == Keep::Average) transfer_planes(archive, "lag", model.state.timed_updates);
  if (model.options.keep == Keep::Pocket) transfer_planes(archive, "pocket", model.state.pocket);
  for (auto& history : model.state.history) {
    auto& [draws, cursor, rows] = history.position;
    archive.field("history", history.visits, history.last_update, history.keeps_running, draws, cursor, rows);
    constexpr Count most = Count{1} << 62U;
    archive.require(history.last_update >= 0 && history.last_update <= history.visits && history.visits < most &&
                        (history.keeps_running || history.visits > 0) && draws >= 0 && draws < most && cursor >= 0 &&
                        cursor < std::max<Index>(rows, 1),
                    "the counts contradict each other");
  }
  if constexpr (Archive::loading) model.state.measure();
}

/// A user's own kernel is not saved: it comes from the model that is loaded into.
template <class Archive, class K>
void transfer_kernel(Archive& archive, K& kernel) {
  using Plain = std::remove_const_t<K>;
  const Words names{"linear", "polynomial", "rbf", "laplacian", "custom"};
  if constexpr (std::same_as<Plain, kernel::Any>) {
    std::size_t index = kernel.chosen.index();
    archive.choice("kernel", index, names);
    archive.require(index < 4, "a custom kernel must be loaded into a model that has it");
    if constexpr (Archive::loading) {
      kernel = std::array{kernel::Any{}, kernel::Any{kernel::Polynomial{}}, kernel::Any{kernel::Rbf{}},
                          kernel::Any{kernel::Laplacian{}}}[index];
    }
  } else {
    const std::array matches{std::same_as<Plain, kernel::Linear>, std::same_as<Plain, kernel::Polynomial>,
                             std::same_as<Plain, kernel::Rbf>, std::same_as<Plain, kernel::Laplacian>, true};
    transfer_fixed(archive, "kernel",
                   static_cast<int>(std::find(matches.begin(), matches.end(), true) - matches.begin()), names);
  }
  const auto parameters = [&]<class Chosen>(Chosen& chosen) {
    if constexpr (BuiltInKernel<std::remove_const_t<Chosen>> && requires { chosen.gamma; }) {
      double gamma = chosen.gamma;
      if constexpr (requires { chosen.degree; }) {
        archive.field("polynomial", chosen.degree, gamma, chosen.coef0);
      } else {
        archive.field("gamma", gamma);
      }
      if constexpr (Archive::loading) chosen.gamma = gamma;
    }
  };
  if constexpr (std::same_as<Plain, kernel::Any>) {
    std::visit(parameters, kernel.chosen);
  } else {
    parameters(kernel);
  }
}

/// One line for each support row.
template <class Archive, class OwnStore>
void transfer_rows(Archive& archive, OwnStore& store, Index count) {
  for (Index i = 0; i < count; ++i) {
    if constexpr (!decltype(store.rows())::sparse) {
      if constexpr (Archive::loading) store.values.resize(++store.height * store.width);
      archive.numbers("row", store.values.data() + i * store.width, store.width);
    } else {
      List<int> columns;
      if constexpr (!Archive::loading) {
        columns.assign(store.columns.data() + store.starts[i], store.columns.data() + store.starts[i + 1]);
      }
      archive.count("entries", columns);
      for (Index at = 0; at < columns.ssize(); ++at) {
        archive.value(columns[at]);
        archive.require(columns[at] > (at == 0 ? -1 : columns[at - 1]) && columns[at] < store.width,
                        "an index is out of order or out of range");
        if constexpr (Archive::loading) store.add_entry(columns[at], 0);
        archive.value(store.values[store.starts[i] + at]);
      }
      if constexpr (Archive::loading) store.end_row();
    }
  }
}

template <class Archive, class Contents>
void transfer_dual(Archive& archive, Contents& model) {
  auto& expansion = model.expansion;
  using Weights = std::remove_cvref_t<decltype(expansion.planes)>;
  using Scalar = typename Weights::Scalar;
  if constexpr (!Archive::loading) require_trained(!expansion.empty());
  transfer_kind(archive, Weights::binary ? Kind::Dual : Kind::MulticlassDual);
  transfer_settings<Scalar>(archive, model, true, Weights::binary);
  transfer_kernel(archive, model.kernel);
  checked_kernel(model.kernel);
  archive.field("start-bias", model.start_bias);
  Index planes = expansion.planes.count();
  transfer_shape<Weights::classes>(archive, planes, model.training_rows);

  archive.count("support", expansion.support);
  const Index count = expansion.support.ssize();
  for (Index j = 0; j < count; ++j) {
    archive.value(expansion.support[j]);
    archive.require(
        expansion.support[j] > (j == 0 ? -1 : expansion.support[j - 1]) && expansion.support[j] < model.training_rows,
        "a support row is out of order or out of range");
  }
  if constexpr (Archive::loading) expansion.planes = Weights(planes, count);
  transfer_planes(archive, "signed-alpha", expansion.planes);

  bool sparse = expansion.store().index() == 1;
  Index dimension = expansion.dimension();
  archive.choice("rows", sparse, {"dense", "sparse"});
  archive.value(dimension);
  require_shape(sparse ? 1 : count, dimension);
  if constexpr (Archive::loading) {
    const auto load_rows = [&](auto store) {
      transfer_rows(archive, store, count);
      expansion.set_rows(std::move(store));
    };
    sparse ? load_rows(SparseStore<Scalar>{dimension}) : load_rows(DenseStore<Scalar>{dimension});
  } else {
    std::visit([&](const auto& store) { transfer_rows(archive, store, count); }, expansion.store());
  }

  archive.count("voters", expansion.voters);
  for (auto& voter : expansion.voters) {
    archive.field("voter", voter.row, voter.step, voter.bias, voter.votes);
    archive.require(Weights::binary && voter.row >= -1 && voter.row < count && voter.votes >= 0,
                    "a voter is out of range");
  }
}

/// One of the four models. It is loaded into a copy of its contents, so it keeps its threads and a user's own kernel.
template <class Archive, class Model>
void transfer(Archive& archive, Model& model) {
  std::conditional_t<Archive::loading, std::remove_cvref_t<decltype(contents_of(model))>, decltype(contents_of(model))>
      contents = contents_of(model);
  if constexpr (Primal<Model>) {
    transfer_primal(archive, contents);
  } else {
    transfer_dual(archive, contents);
  }
  if constexpr (Archive::loading) replace_contents(model, std::move(contents));
}

}  // namespace detail

/// A model that has a file format: the four models and Classifier.
template <class Model>
concept Savable = detail::Primal<Model> || detail::Dual<Model> || requires(const Model& model, detail::Saver& saver) {
  Model::transfer(saver, model);
};

namespace detail {

template <class Archive, class Model>
void transfer_any(Archive& archive, Model& model) {
  if constexpr (Primal<Model> || Dual<Model>) {
    transfer(archive, model);
  } else {
    Model::transfer(archive, model);
  }
}

}  // namespace detail

/// The text of a model's file.
template <Savable Model>
std::string saved_text(const Model& model) {
  detail::Saver saver;
  detail::transfer_any(saver, model);
  return saver.finish();
}

/// Replaces the file atomically. Every bit comes back, and a primal model resumes training where it stopped.
template <Savable Model>
void save(const Model& model, const std::filesystem::path& path) {
  write_file(path, saved_text(model));
}

/// `load<Perceptron<double>>(path)`. The threads, the memory budget and a user's own kernel come from `model`.
template <Savable Model>
Model load(const Input& input, Model model = Model()) {
  detail::Loader loader(input);
  detail::transfer_any(loader, model);
  loader.finish();
  return model;
}

}  // namespace perceptron
