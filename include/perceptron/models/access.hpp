#pragma once

#include "../data/targets.hpp"
#include "trainable.hpp"

namespace perceptron::detail {

template <class Model>
concept Primal = requires {
  typename Model::PrimalBase;
};
template <class Model>
concept Dual = requires {
  typename Model::DualBase;
};

template <class OptionsT, class SchemeT, class StartT, class DeclaredT, class ReadyT, class StateT, class KeptT>
struct PrimalParts {
  OptionsT& options;
  SchemeT& scheme;
  StartT& start;
  DeclaredT& declared;
  ReadyT& ready;
  StateT& state;
  KeptT& kept;
};
template <class... T>
PrimalParts(T&...) -> PrimalParts<T...>;

template <class OptionsT, class SchemeT, class KernelT, class StartBiasT, class ExpansionT, class TrainingRowsT,
          class AlphaT>
struct DualParts {
  OptionsT& options;
  SchemeT& scheme;
  KernelT& kernel;
  StartBiasT& start_bias;
  ExpansionT& expansion;
  TrainingRowsT& training_rows;
  AlphaT& alpha;
};
template <class... T>
DualParts(T&...) -> DualParts<T...>;

/// The one door to a model's members, for saving it and for training it in passes. Parts of a const model are const.
struct Access {
  template <Primal Model>
  static auto parts(Model& whole) {
    auto& m = base<typename Model::PrimalBase>(whole);
    return PrimalParts{m.options_, m.scheme_, m.start_, m.declared_, m.ready_, m.state_, m.kept_};
  }

  template <Dual Model>
  static auto parts(Model& whole) {
    auto& m = base<typename Model::DualBase>(whole);
    return DualParts{m.options_, m.scheme_, m.kernel_, m.start_bias_, m.expansion_, m.training_rows_, m.alpha_};
  }

  /// Back to where `fit` starts, in this shape unless the constructor fixed one.
  template <Primal Model>
  static void restart(Model& whole, Index planes, Index dimension) {
    auto& m = base<typename Model::PrimalBase>(whole);
    require_shape(planes, dimension);
    require_dimension(dimension, m.declared_ ? m.dimension() : decltype(m.state_.running)::dim);
    m.commit(m.declared_ ? m.fresh(m.planes(), m.dimension()) : m.fresh(planes, dimension));
  }

 private:
  template <class Base, class Model>
  static auto& base(Model& whole) {
    return static_cast<std::conditional_t<std::is_const_v<Model>, const Base, Base>&>(whole);
  }
};

}  // namespace perceptron::detail
