// Promise 1: whatever filters run, at whatever vector width, the result is that of the plain loop.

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

pc::Options varied(std::uint64_t seed, pc::Update update = pc::Update::Fixed) {
  return {.learning_rate = seed % 3 == 0 ? 0.1 : 1,
          .fit_bias = seed % 5 != 0,
          .update_margin = seed % 7 < 2 ? 0.3 : 0,
          .order = all_orders[seed % 4],
          .seed = seed,
          .update = update};
}

}  // namespace

TEMPLATE_TEST_CASE("binary weights are the plain loop's on near ties", "", float, double, long double) {
  AT_EVERY_WIDTH;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const Sample<TestType> data(seed, 150, std::array{1, 2, 3, 5, 8, 17, 33, 70, 130}[seed % 9]);
    const PlainLoop plain(data, 1, varied(seed), 8);
    check_equal(pc::Perceptron<TestType>(varied(seed)), data.dense(), plain, 8);
    check_equal(pc::Perceptron<TestType>(varied(seed)), data.sparse(), plain, 8);
  }
  CHECK(ran(Filter::Dots));
}

TEMPLATE_TEST_CASE("joint weights are the plain loop's on near ties", "", float, double) {
  AT_EVERY_WIDTH;
  for (std::uint64_t seed = 0; seed < 56; ++seed) {
    CAPTURE(seed);
    const int classes = std::array{2, 3, 6, 10, 17, 27, 50}[seed % 7];
    const Sample<TestType> data(seed, 120, std::array{2, 7, 67, 96, 109}[seed % 5], classes);
    const PlainLoop plain(data, classes, varied(seed), 4);
    const pc::MulticlassPerceptron<TestType> model(pc::Multiclass::Joint, varied(seed));
    check_equal(model, data.dense(), plain, 4);
    check_equal(model, data.sparse(), plain, 4);
  }
  CHECK(ran(Filter::Tile));
}

TEST_CASE("sparse rows against very many planes get the plain scores") {
  AT_EVERY_WIDTH;
  const Sample<double> data(1, 140, 1100, 131);
  const PlainLoop plain(data, 131, {}, 1);
  pc::MulticlassPerceptron<double> model;
  model.fit(data.sparse(), pc::stop::MaxEpochs{1});
  CHECK(values(planes_of(model)) == values(plain.planes));
  CHECK(model.decision_batch(data.sparse())(7, 130) == plain.score(130, 7));
}

TEMPLATE_TEST_CASE("passive-aggressive weights are the plain loop's, by fit and by learn", "", float, double) {
  AT_EVERY_WIDTH;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    const int classes = seed % 8 < 4 ? 1 : 5;
    const pc::Options options = varied(seed, pc::Update::PassiveAggressive);
    const Sample<TestType> data(seed, 100, std::array{2, 9, 130}[seed % 3], classes);
    const PlainLoop plain(data, classes, options, 4);
    const auto check = [&](auto model) {
      check_equal(model, data.dense(), plain, 4);
      check_equal(model, data.sparse(), plain, 4);
      if (options.order != pc::Order::Cyclic) return;
      for (pc::Index i = 0; i < 400; ++i) model.learn(data.x.row(i % 100), data.y[i % 100]);
      REQUIRE(values(planes_of(model)) == values(plain.planes));
    };
    classes == 1 ? check(pc::Perceptron<TestType>(options))
                 : check(pc::MulticlassPerceptron<TestType>(pc::Multiclass::Joint, {classes, data.x.cols()}, options));
  }
}

TEMPLATE_TEST_CASE("huge and tiny values give the plain loop's weights", "", float, double) {
  AT_EVERY_WIDTH;
  constexpr bool narrow = std::same_as<TestType, float>;
  std::uint64_t seed = 0;
  for (const double unit :
       {narrow ? 1e-41 : 1e-310, narrow ? 1e-22 : 1e-162, 1e-9, 1e9, narrow ? 1e18 : 1e75, narrow ? 1e30 : 1e148}) {
    for (const int classes : {1, 1, 3, 3}) {
      CAPTURE(unit, ++seed);
      const Sample<TestType> data(seed, 60, 100, classes, 5, static_cast<TestType>(unit));
      const PlainLoop plain(data, classes, varied(seed), 4);
      if (classes == 1) check_equal(pc::Perceptron<TestType>(varied(seed)), data.dense(), plain, 4);
      if (classes > 1) {
        check_equal(pc::MulticlassPerceptron<TestType>(pc::Multiclass::Joint, varied(seed)), data.dense(), plain, 4);
      }
    }
  }
  CHECK((ran(Filter::Dots) && ran(Filter::Tile)));
}

TEMPLATE_TEST_CASE("skipping rows changes nothing in long separable runs", "", float, double) {
  AT_EVERY_WIDTH;
  for (std::uint64_t seed = 0; seed < 32; ++seed) {
    CAPTURE(seed);
    const double unit = std::array{0.1, 0.1, 1e-3, 1e4, 0.1}[seed % 5];
    const Sample<TestType> data(seed, 2500, std::array{6, 9, 20}[seed % 3], 1, 0, static_cast<TestType>(unit));
    pc::Options options = varied(seed);
    options.fit_bias = true;
    check_equal(pc::Perceptron<TestType>(options), data.dense(), PlainLoop(data, 1, options, 150), 150);
  }
  CHECK(ran(Filter::Anchor));
}

TEMPLATE_TEST_CASE("estimates from the 8-bit copy and from tiles lie within their bounds", "", float, double) {
  AT_EVERY_WIDTH;
  pc::Index coarse_enough = 0;
  pc::Index fine_enough = 0;
  for (std::uint64_t seed = 0; seed < 56; ++seed) {
    CAPTURE(seed);
    const auto unit = static_cast<TestType>(std::array{0.1, 1e-12, 1e10, 1e-30, 1e-20, 1e-42, 0.3}[seed % 7]);
    const pc::Index count = std::array{1, 2, 3, 7, 8, 13, 1, 16}[seed % 8];
    Sample<TestType> data(seed, 60, std::array{96, 131, 700}[seed % 3], 1, 0, unit);
    if (seed % 4 == 0) data.x.col(0) *= 300;
    const pc::detail::DenseRows<TestType> rows{data.x.data(), data.x.rows(), data.x.cols(), data.x.cols()};
    pc::detail::Planes<TestType, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> planes(count, data.x.cols());
    planes.weights = (data.x.topRows(count) - data.x.bottomRows(count) * TestType{3} / 7) * (seed % 5 == 0 ? 1e6F : 1);

    pc::detail::ByteRows<TestType> bytes(rows.size(), rows.dimension());
    for (pc::Index i = 0; i < rows.size(); ++i) bytes.set(i, rows[i]);
    pc::detail::ShortWeights<TestType> shorts(bytes);
    const pc::detail::FloatPlanes<TestType> floats(planes);
    pc::detail::Tile<TestType> tile(floats);

    Eigen::VectorXd fine(count);
    for (pc::Index i = 0; i < rows.size(); ++i) {
      tile.take(floats, rows, pc::detail::Span::consecutive(i, 1));
      const double fine_bound = tile.estimate(floats, 0, fine);
      for (pc::Index k = 0; k < count; ++k) {
        shorts.set(pc::Vector<TestType>(planes.normal(k)));
        const auto [coarse, coarse_bound] = shorts.times(i);
        const double plain = planes.score(k, rows[i]);
        REQUIRE((std::abs(coarse - plain) < coarse_bound && std::abs(fine[k] - plain) < fine_bound));
        coarse_enough += coarse_bound < std::abs(plain) ? 1 : 0;
        fine_enough += 100 * fine_bound < std::abs(plain) ? 1 : 0;
      }
    }
  }
  CHECK(coarse_enough > 5000);
  CHECK(fine_enough > 5000);
}

TEST_CASE("data large enough for the 8-bit copy gives the plain loop's weights") {
  AT_EVERY_WIDTH;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Sample<double> data(1, 33000, 130, 1, std::array{0, 1, 8, 30}[seed]);  // with much noise, the copy rests
    check_equal(pc::Perceptron<double>(varied(seed)), data.dense(), PlainLoop(data, 1, varied(seed), 9), 9);
  }
  CHECK(ran(Filter::Bytes) == (pc::detail::simd::width > 16));
  Sample<double> data(1, 33000, 130);
  data.x(31000, 129) = std::numeric_limits<double>::quiet_NaN();
  CHECK_THROWS_WITH(pc::Perceptron<double>().fit(data.dense()), says("row 31000, column 129"));
}

TEST_CASE("a filter that is switched off does not run, and the weights stay the same") {
  AT_EVERY_WIDTH;
  const Filter off = GENERATE(Filter::Dots, Filter::Lengths, Filter::Anchor, Filter::Tile);
  pc::detail::filters_off.add(off);
  if (off == Filter::Lengths) pc::detail::filters_off.add(Filter::Dots);  // which would take its place
  const Sample<double> two(1, 2500, off == Filter::Anchor ? 6 : 70, 1, 0);
  check_equal(pc::Perceptron<double>(), two.dense(), PlainLoop(two, 1, {}, 100), 100);
  const Sample<double> four(1, 100, 100, 4);
  check_equal(pc::MulticlassPerceptron<double>(pc::Multiclass::Joint), four.dense(), PlainLoop(four, 4, {}, 3), 3);
  CHECK_FALSE(ran(off));
}

TEST_CASE("a short run on wide rows, which checks them as it goes, is the same to its caller") {
  AT_EVERY_WIDTH;
  Sample<float> data(2, 11000, 100);
  pc::Perceptron<float> model;
  check_equal(model, data.dense(), PlainLoop(data, 1, {}, 2), 2);
  CHECK((ran(Filter::Lengths) && !ran(Filter::Dots)));
  model.partial_fit(data.dense());
  const Values before = values(planes_of(model));
  const float sound = std::exchange(data.x(10999, 3), std::numeric_limits<float>::infinity());
  CHECK_THROWS_WITH(model.partial_fit(data.dense()), says("row 10999, column 3"));
  CHECK(values(planes_of(model)) == before);
  data.x(10999, 3) = sound;
  model.partial_fit(data.dense(), pc::stop::MaxEpochs{4});
  CHECK(values(planes_of(model)) == values(PlainLoop(data, 1, {}, 5).planes));
}

TEST_CASE("many sparse weights, which are fetched ahead, give the same scores") {
  AT_EVERY_WIDTH;
  const Sample<double> data(5, 40, 8000, 20);
  const PlainLoop plain(data, 20, {}, 2);
  check_equal(pc::MulticlassPerceptron<double>(pc::Multiclass::Joint), data.sparse(), plain, 2);
}

TEST_CASE("a fixed Dim, and learn, give the plain loop's weights") {
  AT_EVERY_WIDTH;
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
