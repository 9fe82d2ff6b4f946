// Probabilities from the scores of a core model.

#include <perceptron/models/roc.hpp>

#include "../test.hpp"

TEST_CASE("calibration finds the sharpness that made the labels") {
  pc::detail::Random random(1);
  const auto uniform = [&] { return static_cast<double>(random.below(1 << 20)) / (1 << 20); };
  pc::Dataset<double> held_out;
  for (int i = 0; i < 20000; ++i) {
    const double x = 6 * uniform() - 3;
    held_out.add({x}, uniform() < 1 / (1 + std::exp(-1.5 * x)) ? +1 : -1);
  }
  held_out.add({1e9}, -1);  // An outlier must not outweigh the rest.
  for (const double weight : {1e-100, 1.0, 1e200}) {
    const pc::Perceptron<double> model({weight}, 0);
    const pc::Calibration calibration = pc::calibrate(model, held_out);
    CHECK(calibration.sharpness * weight == Approx(1.5).epsilon(0.03));
    CHECK(calibration.probabilities(model.decision({1.0}))[1] == Approx(0.818).epsilon(0.01));
  }
}

TEST_CASE("probabilities keep the order of the scores, and are never certain or reversed") {
  const pc::Perceptron<double> right({1, 1}, -3);
  const pc::Perceptron<double> wrong({-1, -1}, 3);
  const double sure = pc::calibrate(right, three_rows()).probabilities(right.decision({3, 3}))[1];
  CHECK((sure > 0.7 && sure < 0.95));
  const double unsure = pc::calibrate(wrong, three_rows()).probabilities(wrong.decision({1, 1}))[1];
  CHECK((unsure > 0.5 && unsure < 0.501));

  const Sample<double> data(1, 900, 5, 4, 20);
  pc::MulticlassPerceptron<double> model(pc::Multiclass::Joint, {.keep = pc::Keep::Average});
  model.fit(data.dense(), until_clean(3));
  const Eigen::MatrixXd all = pc::calibrate(model, data.dense()).probabilities_batch(model.decision_batch(data.x));
  for (pc::Index i = 0; i < all.rows(); ++i) {
    REQUIRE(all.row(i).sum() == Approx(1));
    REQUIRE(all(i, model.predict(data.x.row(i))) == all.row(i).maxCoeff());
  }
  const auto loss = [&](double factor) {
    const pc::Calibration changed{factor * pc::calibrate(model, data.dense()).sharpness};
    double sum = 0;
    for (pc::Index i = 0; i < 900; ++i)
      sum -= std::log(changed.probabilities(model.decision(data.x.row(i)))[data.y[i]]);
    return sum;
  };
  CHECK(loss(1) < std::min(loss(0.95), loss(1.05)));
  CHECK_THROWS_WITH(pc::calibrate(model, Sample<double>(1, 50, 5, 6).dense()), says("not one of the model's 4"));
}

TEST_CASE("the area under the ROC curve counts ties half, and hardly moves when scores are pooled") {
  pc::RocCurve few;
  few.add(2, true);
  CHECK_FALSE(few.area());
  few.add(1, true);
  few.add(1, false);
  few.add(0, false);
  CHECK(few.area() == 0.875);

  // The class's scores are uniform from 0.5 to 1.5, and the others' from 0 to 1.
  pc::RocCurve many;
  pc::detail::Random random(1);
  for (int i = 0; i < 600000; ++i)
    many.add(static_cast<double>(random.below(1 << 30)) / (1 << 30) + 0.5 * (i % 2), i % 2 == 1);
  CHECK(many.area().value() == Approx(0.875).margin(0.002));
  CHECK(many.points().size() <= 1 + (1U << 18U));
}
