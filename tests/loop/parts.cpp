// Orders, stop policies, observers and Keep, each against what it promises.

#include <set>

#include "../plain_loop.hpp"

namespace {

constexpr std::array all_keeps{pc::Keep::Last, pc::Keep::Average, pc::Keep::Pocket};

bool at_once(const pc::Progress& /*progress*/) { return true; }

pc::Dataset<double> contradiction() { return {{{1}, +1}, {{1}, -1}}; }

}  // namespace

TEST_CASE("each policy stops where it says, and the left wins a tie") {
  using enum pc::StopReason;
  namespace stop = pc::stop;
  pc::Perceptron<double> model;
  CHECK(model.fit(three_rows(), stop::MaxEpochs{2}) == pc::Report{false, MaxEpochs, 2, 3, 6});
  CHECK(model.fit(three_rows(), stop::MaxEpochs{5}) == pc::Report{false, MaxEpochs, 5, 7, 15});
  CHECK(model.fit(three_rows(), stop::MaxEpochs{6} | stop::NoMisclassification{}) ==
        pc::Report{true, MaxEpochs, 6, 7, 18});
  CHECK(model.fit(three_rows(), until_clean(6)).reason == NoMisclassification);
  CHECK(model.fit(three_rows(), stop::MaxUpdates{5}) == pc::Report{false, MaxUpdates, 4, 5, 10});
  CHECK(model.fit(three_rows(), stop::MaxUpdates{50}) == pc::Report{true, NoMisclassification, 6, 7, 18});
  CHECK(model.fit(three_rows(), stop::ConsecutiveCorrect{2}) == pc::Report{false, ConsecutiveCorrect, 2, 2, 5});
  CHECK(model.fit(three_rows(), stop::Maybe(std::optional(stop::MaxUpdates{5}))).updates == 5);
  CHECK(model.fit(three_rows(), stop::Maybe<stop::MaxUpdates>(std::nullopt) | stop::MaxEpochs{6}).updates == 7);
  const auto own = [](const pc::Progress& progress) { return progress.updates == 3; };
  CHECK(model.fit(three_rows(), own | stop::MaxEpochs{2}) == pc::Report{false, Custom, 2, 3, 6});
  CHECK(model.fit(three_rows(), at_once) == pc::Report{false, Custom, 1, 1, 1});
  CHECK(model.fit(contradiction(), stop::NoMisclassification{}) ==
        pc::Report{false, Ceiling, 1000000, 2000000, 2000000});
  CHECK(model.fit(contradiction(), stop::MaxEpochs{1000001}).epochs == 1000001);
}

TEST_CASE("converged is true only of a model that is right on every row") {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    const Sample<double> data(seed, 40, 6, 1, 0, 1);
    pc::Perceptron<double> model({.order = all_orders[seed % 4], .seed = seed, .keep = all_keeps[seed % 3]});
    REQUIRE(model.fit(data.dense(), pc::stop::ConsecutiveCorrect{}).converged);
    REQUIRE((model.decision_batch(data.x).array() * data.y.cast<double>().array()).minCoeff() > 0);
  }
  pc::Perceptron<double> averaged({.keep = pc::Keep::Average});
  CHECK(averaged.fit(three_rows()).converged);
  CHECK(values(planes_of(averaged)) == Values{1, 1, -3});
  CHECK_FALSE(averaged.fit(three_rows(), pc::stop::MaxEpochs{6}).converged);
  CHECK(pc::accuracy(averaged, three_rows()) < 1);
}

TEST_CASE("a converged average stays right for as long as it makes no update") {
  const auto check = [](auto model, const auto& rows) {
    REQUIRE(model.fit(rows).converged);
    const Values converged = values(planes_of(model));
    CHECK_FALSE(model.learn(rows.features(0), rows.label(0)));
    CHECK(values(planes_of(model)) == converged);
    CHECK(model.partial_fit(rows).updates == 0);
    CHECK(values(planes_of(model)) == converged);
    CHECK(pc::accuracy(model, rows) == 1);
  };
  const pc::Options averaged{.keep = pc::Keep::Average};
  check(pc::Perceptron<double>(averaged), three_rows());
  for (const auto scheme : {pc::Multiclass::Joint, pc::Multiclass::OneVsRest}) {
    check(pc::MulticlassPerceptron<double>(scheme, averaged),
          pc::Dataset<double>{{{3, 3}, 1}, {{4, 3}, 1}, {{1, 1}, 0}});
  }
}

TEST_CASE("a shuffle visits each row once an epoch, in an order fixed by the seed") {
  const auto visited = [](std::uint64_t seed) {
    std::vector<pc::Index> rows;
    pc::Perceptron<double> model({.update_margin = 1e9, .order = pc::Order::Shuffle, .seed = seed});
    model.fit(Sample<double>(0, 6, 2).dense(), pc::stop::MaxEpochs{2},
              pc::on_update([&](const auto& u) { rows.push_back(u.row); }));
    return rows;
  };
  const std::vector<pc::Index> rows = visited(1);
  CHECK(std::set(rows.begin(), rows.begin() + 6).size() == 6);
  CHECK(std::set(rows.begin() + 6, rows.end()).size() == 6);
  CHECK(rows != visited(2));
  // Saved models resume in this order, so it must be the same on every platform and in every release.
  CHECK(rows == std::vector<pc::Index>{2, 3, 4, 0, 5, 1, 1, 2, 5, 3, 0, 4});
}

TEST_CASE("RandomMistake picks uniformly among the mistakes") {
  const pc::Dataset<double> data{{{1}, +1}, {{2}, +1}, {{3}, +1}, {{4}, +1},
                                 {{1}, -1}, {{2}, -1}, {{5}, +1}, {{3}, -1}};
  Eigen::ArrayXi picks = Eigen::ArrayXi::Zero(8);
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    pc::Perceptron<double> model({1}, 0, {.order = pc::Order::RandomMistake, .seed = seed});
    model.fit(data, pc::stop::MaxUpdates{1}, pc::on_update([&](const auto& update) { ++picks[update.row]; }));
  }
  for (const int row : {4, 5, 7}) CHECK(std::abs(picks[row] - 1000) < 90);
}

TEST_CASE("observers hear of every update and epoch") {
  std::vector<pc::Count> mistakes;
  pc::Count updates = 0;
  pc::Perceptron<double>().fit(
      three_rows(), pc::on_epoch([&](const pc::Progress& epoch) { mistakes.push_back(epoch.epoch_updates); }),
      pc::on_update([&](const auto&) { ++updates; }));
  CHECK(mistakes == std::vector<pc::Count>{2, 1, 1, 2, 1, 0});
  CHECK(updates == 7);
}

TEST_CASE("the average and the pocket equal brute force, with row weights and a margin") {
  for (std::uint64_t seed = 0; seed < 32; ++seed) {
    CAPTURE(seed);
    const int classes = seed % 8 < 4 ? 1 : 4;
    const Sample<double> data(seed, 80, seed < 16 ? 5 : 36, classes, 40);
    const Eigen::VectorXd weights = pc::balanced_weights(data.dense());
    for (const pc::Keep keep : {pc::Keep::Average, pc::Keep::Pocket}) {
      const pc::Options options{
          .update_margin = seed % 3 == 0 ? 0.5 : 0, .order = all_orders[seed % 4], .seed = seed, .keep = keep};
      const PlainLoop plain(data, classes, options, 3, weights);
      const auto fitted = [&](auto model) {
        model.fit(pc::view(data.x, data.y, weights), pc::stop::MaxEpochs{3});
        return planes_of(model);
      };
      const Eigen::MatrixXd planes = classes == 1
                                         ? fitted(pc::Perceptron<double>(options))
                                         : fitted(pc::MulticlassPerceptron<double>(pc::Multiclass::Joint, options));
      if (keep == pc::Keep::Pocket) REQUIRE(values(planes) == values(plain.pocket));
      if (keep == pc::Keep::Average) REQUIRE(planes.isApprox((plain.sum / plain.visits).cast<double>(), 1e-13));
    }
  }
}

TEST_CASE("five epochs and five more equal ten, dense or sparse") {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    const pc::Options options{.order = all_orders[seed % 4], .seed = seed, .keep = all_keeps[seed % 3]};
    const auto check = [](auto whole, const Sample<double>& data) {
      auto halves = whole;
      whole.fit(data.dense(), pc::stop::MaxEpochs{10});
      halves.fit(data.sparse(), pc::stop::MaxEpochs{5});
      halves.partial_fit(data.dense(), pc::stop::MaxEpochs{4});
      halves.partial_fit(data.sparse());
      REQUIRE(values(planes_of(halves)) == values(planes_of(whole)));
    };
    const pc::Index features = seed < 12 ? 4 : 40;
    check(pc::Perceptron<double>(options), Sample<double>(seed, 70, features));
    for (const auto scheme : {pc::Multiclass::Joint, pc::Multiclass::OneVsRest}) {
      check(pc::MulticlassPerceptron<double>(scheme, options), Sample<double>(seed, 70, features, 3));
    }
  }
}

TEST_CASE("one-vs-rest equals K binary fits, on any number of threads") {
  const auto check = [](std::uint64_t seed, const auto& policy) {
    CAPTURE(seed);
    Sample<double> data(seed, 90, seed % 5 < 2 ? 5 : 34, 5);
    for (pc::Index i = 0; i < 90; ++i) data.x(i, 0) = data.y[i] == 2 ? 9 : 0;  // so that one class finishes early
    const pc::Options options{
        .order = all_orders[seed % 4], .seed = seed, .keep = all_keeps[seed % 3], .threads = seed < 12 ? 1 : 3};
    pc::MulticlassPerceptron<double> many(pc::Multiclass::OneVsRest, options);
    const pc::Report report = many.fit(data.dense(), policy);
    const Eigen::MatrixXd first = planes_of(many);
    many.partial_fit(data.sparse());
    pc::Report expected{.converged = true};
    for (int k = 0; k < 5; ++k) {
      pc::Perceptron<double> one(options);
      const pc::Report alone = one.fit(pc::one_against_rest(data.dense(), k), policy);
      REQUIRE(values(first.row(k)) == values(planes_of(one)));
      one.partial_fit(pc::one_against_rest(data.dense(), k));
      REQUIRE(values(planes_of(many).row(k)) == values(planes_of(one)));
      expected = {expected.converged && alone.converged, report.reason, std::max(expected.epochs, alone.epochs),
                  expected.updates + alone.updates, std::max(expected.visits, alone.visits)};
    }
    REQUIRE(report == expected);
  };
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    check(seed, until_clean(25));
    check(seed, pc::stop::ConsecutiveCorrect{} | pc::stop::MaxUpdates{60});
  }
}

TEST_CASE("learn equals partial_fit, and predicts with the average as it stands") {
  const Sample<double> data(1, 200, 9, 4);
  const auto sparse = data.sparse();
  for (const auto scheme : {pc::Multiclass::Joint, pc::Multiclass::OneVsRest}) {
    pc::MulticlassPerceptron<double> online(scheme, pc::Shape{4, 9}, {.keep = pc::Keep::Average});
    auto batch = online;
    batch.partial_fit(data.dense());
    for (pc::Index i = 0; i < 200; ++i) online.learn(sparse.features(i), data.y[i]);
    CHECK(values(online.decision(sparse.features(0))) == values(batch.decision(data.x.row(0))));
    CHECK(values(planes_of(online)) == values(planes_of(batch)));
  }
}

TEST_CASE("HeldOut stops when the held-out accuracy has stopped rising") {
  const Sample<double> all(5, 600, 10);
  const auto train = pc::view(all.x.topRows(400), all.y.head(400));
  const auto held = pc::view(all.x.bottomRows(200), all.y.tail(200));
  pc::Perceptron<double> model({.keep = pc::Keep::Average});
  pc::Count epoch = 0;
  pc::Count best_epoch = 0;
  for (double best = -1; epoch - best_epoch < 4;) {
    model.fit(train, pc::stop::MaxEpochs{++epoch});
    if (pc::accuracy(model, held) > best) best_epoch = epoch;
    best = std::max(best, pc::accuracy(model, held));
  }
  const pc::Report report = model.fit(train, pc::stop::HeldOut(held, 4) | pc::stop::MaxEpochs{100});
  CHECK(report.reason == pc::StopReason::HeldOut);
  CHECK(report.epochs == epoch);
}
