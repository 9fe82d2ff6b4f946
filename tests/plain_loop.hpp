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

  /// A passive-aggressive row is a mistake only if it lacks more than rounding of its margin.
  bool is_passive_aggressive() const { return options_.update == pc::Update::PassiveAggressive; }
  double margin() const { return is_passive_aggressive() && options_.update_margin == 0 ? 1 : options_.update_margin; }
  double slack() const {
    return !is_passive_aggressive() ? 0 : margin() * (std::same_as<Scalar, float> ? 0x1p-12 : 0x1p-32);
  }

  Scalar step_for(pc::Index i, Wide lead) const {
    const auto rate = static_cast<Scalar>(product(options_.learning_rate, weights_[i]));
    if (!is_passive_aggressive()) return rate;
    Wide squares = 0;
    for (const Scalar value : data_.x.row(i)) squares += product<Wide>(value, value);
    const Wide wanted = (margin() - lead) / ((squares + (options_.fit_bias ? 1 : 0)) * (planes.rows() == 1 ? 1 : 2));
    return static_cast<Scalar>(static_cast<double>(std::min<Wide>(wanted, static_cast<double>(rate))));
  }

  void add(pc::Index k, Scalar step, pc::Index i) {
    for (pc::Index j = 0; j < data_.x.cols(); ++j) planes(k, j) += product(step, data_.x(i, j));
    if (options_.fit_bias) planes(k, data_.x.cols()) += step;
  }

  bool learn(pc::Index i) {
    const int y = data_.y[i];
    const int rival = planes.rows() == 1 ? 0 : best(i, y);
    const Wide lead = planes.rows() == 1 ? y * score(0, i) : score(y, i) - score(rival, i);
    if (lead > margin() - slack()) return false;
    const Scalar step = step_for(i, lead);
    if (planes.rows() == 1) {
      add(0, static_cast<Scalar>(y) * step, i);
    } else {
      add(y, step, i);
      add(rival, -step, i);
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
