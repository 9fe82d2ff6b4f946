#pragma once

// The perceptron written plainly, one visit at a time, with every Keep by brute force. The library must equal it.

#include "test.hpp"

template <class Scalar>
class PlainLoop {
 public:
  using Wide = pc::Wide<Scalar>;

  pc::Matrix<Scalar> planes;  ///< one row for a binary model, else one a class (the joint rule); the bias is last
  pc::Matrix<Scalar> pocket;
  pc::Matrix<long double> sum;
  pc::Count updates = 0;
  pc::Count visits = 0;

  PlainLoop(const Sample<Scalar>& data, pc::Index count, const pc::Options& options, pc::Count epochs,
            const Eigen::VectorXd& row_weights = {})
      : planes(pc::Matrix<Scalar>::Zero(count, data.x.cols() + 1)),
        pocket(planes),
        sum(planes.template cast<long double>()),
        data_(data),
        options_(options),
        weights_(row_weights.size() > 0 ? row_weights : Eigen::VectorXd::Ones(data.y.size())) {
    pc::detail::RowOrder order(options, pc::detail::Span::consecutive(0, data.y.size()), {});
    for (pc::Count epoch = 0; epoch < epochs; ++epoch) {
      order.begin_epoch();
      for (pc::Index visit = 0; visit < data.y.size(); ++visit) {
        const bool mistake = learn(order.next(1)[0]);
        order.advance(mistake ? 0 : 1, mistake);
        if (options.keep == pc::Keep::Average) sum += planes.template cast<long double>();
        ++visits;
      }
    }
  }

  Wide score(pc::Index k, pc::Index i) const {
    Wide total = 0;
    for (pc::Index j = 0; j < data_.x.cols(); ++j) total += product<Wide>(data_.x.coeff(i, j), planes.coeff(k, j));
    return total + planes(k, data_.x.cols());
  }

  int predict(pc::Index i) const { return planes.rows() == 1 ? (score(0, i) > 0 ? 1 : -1) : best(i, -1); }

 private:
  template <class T>
  static T product(T a, T b) {
    const volatile T rounded = a * b;
    return rounded;
  }

  int best(pc::Index i, int except) const {
    int top = except == 0 ? 1 : 0;
    for (int k = top + 1; k < planes.rows(); ++k) top = k != except && score(k, i) > score(top, i) ? k : top;
    return top;
  }

  void add(pc::Index k, int sign, pc::Index i) {
    const auto step = static_cast<Scalar>(sign * product(options_.learning_rate, weights_[i]));
    for (pc::Index j = 0; j < data_.x.cols(); ++j) planes(k, j) += product(step, data_.x(i, j));
    if (options_.fit_bias) planes(k, data_.x.cols()) += step;
  }

  bool learn(pc::Index i) {
    const int y = data_.y[i];
    if (planes.rows() == 1) {
      if (y * score(0, i) > options_.update_margin) return false;
      add(0, y, i);
    } else {
      const int rival = best(i, y);
      if (score(y, i) - score(rival, i) > options_.update_margin) return false;
      add(y, +1, i);
      add(rival, -1, i);
    }
    ++updates;
    if (options_.keep == pc::Keep::Pocket) {
      double errors = 0;
      for (pc::Index row = 0; row < data_.y.size(); ++row) errors += predict(row) == data_.y[row] ? 0 : weights_[row];
      if (errors < fewest_) pocket = planes;
      fewest_ = std::min(fewest_, errors);
    }
    return true;
  }

  const Sample<Scalar>& data_;
  pc::Options options_;
  Eigen::VectorXd weights_;
  double fewest_ = 1e300;
};

/// A primal model's weights and bias, laid out like PlainLoop::planes.
template <class Model>
auto planes_of(const Model& model) {
  pc::Matrix<typename Model::Scalar> planes(model.weights().size() / model.dimension(), model.dimension() + 1);
  if constexpr (requires { model.classes(); }) {
    planes << model.weights(), model.bias();
  } else {
    planes << model.weights().transpose(), model.bias();
  }
  return planes;
}
