// Promise 1: whatever filters run, the result is that of the plain loop. This file is built twice, once with
// -march=native, where the compiler fuses products and the 8-bit filter is on.

#include "../plain_loop.hpp"

namespace {

template <class Model, class Data, class Scalar>
void check_equal(Model model, const Data& data, const PlainLoop<Scalar>& plain, pc::Count epochs) {
  const pc::Report report = model.fit(data, pc::stop::MaxEpochs{epochs});
  REQUIRE(report.updates == plain.updates);
  REQUIRE(values(planes_of(model)) == values(plain.planes));
  const Eigen::VectorXi batch = model.predict_batch(data);
  REQUIRE(batch == model.predict_batch(pc::Matrix<Scalar>(data.feature_matrix())));
  for (pc::Index i = 0; i < std::min<pc::Index>(data.size(), 300); ++i) {
    REQUIRE(batch[i] == plain.predict(i));
    REQUIRE(model.predict(data.features(i)) == plain.predict(i));
  }
}

pc::Options varied(std::uint64_t seed) {
  return {.learning_rate = seed % 3 == 0 ? 0.1 : 1,
          .fit_bias = seed % 5 != 0,
          .update_margin = seed % 7 < 2 ? 0.3 : 0,
          .order = all_orders[seed % 4],
          .seed = seed};
}

}  // namespace

TEMPLATE_TEST_CASE("binary weights are the plain loop's on near ties", "", float, double, long double) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const Sample<TestType> data(seed, 150, std::array{1, 2, 3, 5, 8, 17, 33, 70, 130}[seed % 9]);
    const PlainLoop plain(data, 1, varied(seed), 8);
    check_equal(pc::Perceptron<TestType>(varied(seed)), data.dense(), plain, 8);
    check_equal(pc::Perceptron<TestType>(varied(seed)), data.sparse(), plain, 8);
  }
}

TEMPLATE_TEST_CASE("joint weights are the plain loop's on near ties", "", float, double) {
  for (std::uint64_t seed = 0; seed < 56; ++seed) {
    CAPTURE(seed);
    const int classes = std::array{2, 3, 6, 10, 17, 27, 50}[seed % 7];
    const Sample<TestType> data(seed, 120, std::array{2, 7, 32, 45, 67}[seed % 5], classes);
    const PlainLoop plain(data, classes, varied(seed), 4);
    const pc::MulticlassPerceptron<TestType> model(pc::Multiclass::Joint, varied(seed));
    check_equal(model, data.dense(), plain, 4);
    check_equal(model, data.sparse(), plain, 4);
  }
}

TEMPLATE_TEST_CASE("huge and tiny values give the plain loop's weights", "", float, double) {
  constexpr bool narrow = std::same_as<TestType, float>;
  std::uint64_t seed = 0;
  for (const double unit :
       {narrow ? 1e-41 : 1e-310, narrow ? 1e-22 : 1e-162, 1e-9, 1e9, narrow ? 1e18 : 1e75, narrow ? 1e30 : 1e148}) {
    for (const int classes : {1, 1, 3, 3}) {
      CAPTURE(unit, ++seed);
      const Sample<TestType> data(seed, 60, 70, classes, 5, static_cast<TestType>(unit));
      const PlainLoop plain(data, classes, varied(seed), 4);
      if (classes == 1) check_equal(pc::Perceptron<TestType>(varied(seed)), data.dense(), plain, 4);
      if (classes > 1) {
        check_equal(pc::MulticlassPerceptron<TestType>(pc::Multiclass::Joint, varied(seed)), data.dense(), plain, 4);
      }
    }
  }
}

TEMPLATE_TEST_CASE("skipping rows changes nothing in long separable runs", "", float, double) {
  for (std::uint64_t seed = 0; seed < 32; ++seed) {
    CAPTURE(seed);
    const double unit = std::array{0.1, 0.1, 1e-3, 1e4, 0.1}[seed % 5];
    const Sample<TestType> data(seed, 2500, std::array{6, 9, 20}[seed % 3], 1, 0, static_cast<TestType>(unit));
    pc::Options options = varied(seed);
    options.fit_bias = true;
    check_equal(pc::Perceptron<TestType>(options), data.dense(), PlainLoop(data, 1, options, 150), 150);
  }
}

TEMPLATE_TEST_CASE("the 8-bit copy clears only rows that are right", "", float, double) {
  pc::Index cleared = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    const auto unit = static_cast<TestType>(std::array{0.1, 1e-12, 1e10, 1e-30, 1e17}[seed % 5]);
    Sample<TestType> data(seed, 200, std::array{96, 131, 700}[seed % 3], 1, 0, unit);
    if (seed % 4 == 0) data.x.col(0) *= 300;
    const pc::Vector<TestType> w = data.x.row(0) - data.x.row(1) * TestType{3} / 7;
    pc::detail::ByteRows rows(data.x.rows(), data.x.cols());
    for (pc::Index i = 0; i < data.x.rows(); ++i) {
      rows.set(i, data.x.row(i).transpose(), pc::detail::finite_length(data.x.row(i)));
    }
    pc::detail::ByteScores scores(rows);
    scores.set(w, pc::detail::finite_length(w));
    for (pc::Index i = 0; i < data.x.rows(); ++i) {
      const double plain = pc::detail::plain_score(data.x.row(i), w, TestType{0});
      for (const int y : {-1, +1}) {
        REQUIRE_FALSE(scores.exceeds(i, y, y * plain));
        cleared += scores.exceeds(i, y, 0) ? 1 : 0;
      }
    }
  }
  CHECK(cleared > 2000);
}

TEST_CASE("data large enough for the 8-bit copy gives the plain loop's weights") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Sample<double> data(1, 33000, 130, 1, std::array{0, 1, 8, 30}[seed]);  // with much noise, the copy rests
    check_equal(pc::Perceptron<double>(varied(seed)), data.dense(), PlainLoop(data, 1, varied(seed), 6), 6);
  }
}

TEST_CASE("a fixed Dim, and learn, give the plain loop's weights") {
  const Sample<float> data(3, 400, 8);
  const PlainLoop plain(data, 1, {}, 5);
  check_equal(pc::Perceptron<float, 8>(), data.dense(), plain, 5);
  pc::Perceptron<float, 8> online;
  for (pc::Index visit = 0; visit < 2000; ++visit) online.learn(data.x.row(visit % 400), data.y[visit % 400]);
  CHECK(values(planes_of(online)) == values(plain.planes));
  const Eigen::VectorXd scores = online.decision_batch(data.x);
  for (pc::Index i = 0; i < 400; ++i) {
    REQUIRE((scores[i] == plain.score(0, i) && online.decision(data.x.row(i)) == scores[i]));
  }
}
