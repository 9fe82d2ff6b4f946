// Built with -ffast-math, under which the compiler assumes that NaN and infinity never occur. They are still refused.

#include <cstdio>
#include <cstdlib>
#include <perceptron/perceptron.hpp>

namespace pc = perceptron;

namespace {

template <class Action>
int accepted(const char* what, const char* value, const Action& action) {
  try {
    action();
  } catch (const pc::Error&) {
    return 0;
  }
  std::printf("%s accepted %s\n", what, value);
  return 1;
}

template <class Scalar>
int failures(const char* text, pc::Index features) {
  pc::Matrix<Scalar, Eigen::RowMajor> x = pc::Matrix<Scalar>::Identity(12, features);
  const Eigen::VectorXi y = Eigen::VectorXi::LinSpaced(12, 0, 11).unaryExpr([](int i) { return i % 2 * 2 - 1; });
  pc::Perceptron<Scalar> model;
  model.fit(pc::view(x, y));
  const auto bad = static_cast<Scalar>(std::strtod(text, nullptr));
  x(5, 1) = bad;
  return accepted("fit", text, [&] { model.fit(pc::view(x, y)); }) +
         accepted("dual", text, [&] { pc::DualPerceptron<Scalar>().fit(pc::view(x, y)); }) +
         accepted("learn", text, [&] { model.learn(x.row(5), 1); }) +
         accepted("predict", text, [&] { std::printf("%d\n", model.predict(x.row(5))); }) +
         accepted("predict_batch", text, [&] { model.predict_batch(x); }) +
         accepted("learning_rate", text, [&] { pc::Perceptron<Scalar>({.learning_rate = bad}); });
}

}  // namespace

int main() {
  int count = 0;
  for (const char* text : {"nan", "inf", "-inf"}) {
    count += failures<double>(text, 3) + failures<double>(text, 80) + failures<float>(text, 80);
  }
  const Eigen::VectorXi y{{1, -1}};
  const pc::Matrix<double, Eigen::RowMajor> huge = Eigen::MatrixXd::Constant(2, 2, std::strtod("1e200", nullptr));
  count += accepted("fit", "1e200", [&] { pc::Perceptron<double>().fit(pc::view(huge, y)); });
  return count;
}
