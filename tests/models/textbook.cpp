// The values that the textbooks print, and runs on real data whose results are known.

#include <perceptron/io.hpp>

#include "../test.hpp"

namespace {

using Trace = std::vector<Values>;

template <class Model, class Policy>
Trace trace(Model& model, const pc::Dataset<double>& data, Policy policy, pc::Report& report) {
  Trace steps;
  report = model.fit(data, policy, pc::on_update([&](const auto& update) {
                       Values step{static_cast<long double>(update.row + 1)};
                       if constexpr (requires { update.alpha; }) {
                         for (const long double value : values(update.alpha)) step.push_back(value);
                       } else {
                         for (const long double value : values(update.weights)) step.push_back(value);
                       }
                       step.push_back(update.bias);
                       steps.push_back(step);
                     }));
  return steps;
}

Values plane(const pc::Perceptron<double>& model) {
  Values result = values(model.weights());
  result.push_back(model.bias());
  return result;
}

}  // namespace

TEST_CASE("Li Hang's example 2.1, the primal form") {
  pc::Perceptron<double> model;
  pc::Report report;
  CHECK(trace(model, three_rows(), pc::stop::by_default(), report) ==
        Trace{{1, 3, 3, 1}, {3, 2, 2, 0}, {3, 1, 1, -1}, {3, 0, 0, -2}, {1, 3, 3, -1}, {3, 2, 2, -2}, {3, 1, 1, -3}});
  CHECK(report == pc::Report{true, pc::StopReason::NoMisclassification, 6, 7, 18});
  CHECK(pc::perceptron_loss(model, three_rows()) == 0);
  CHECK(pc::perceptron_loss(pc::Perceptron<double>({3, 3}, 1), three_rows()) == 7);
  CHECK(model.predict({1.5, 1.5}) == -1);

  pc::Perceptron<double> halved({.learning_rate = 0.5});
  halved.fit(three_rows());
  CHECK(plane(halved) == Values{0.5, 0.5, -1.5});
}

TEST_CASE("Li Hang's example 2.2, the dual form") {
  CHECK(values(pc::gram_matrix(three_rows())) == Values{18, 21, 6, 21, 25, 7, 6, 7, 2});
  pc::DualPerceptron<double> model;
  pc::Report report;
  CHECK(trace(model, three_rows(), pc::stop::by_default(), report) == Trace{{1, 1, 0, 0, 1},
                                                                            {3, 1, 0, 1, 0},
                                                                            {3, 1, 0, 2, -1},
                                                                            {3, 1, 0, 3, -2},
                                                                            {1, 2, 0, 3, -1},
                                                                            {3, 2, 0, 4, -2},
                                                                            {3, 2, 0, 5, -3}});
  CHECK(plane(model.to_primal()) == Values{1, 1, -3});
  CHECK(model.support() == std::vector{0, 2});

  pc::DualPerceptron<double> halved(pc::Options{.learning_rate = 0.5});
  halved.fit(three_rows());
  CHECK(values(halved.alpha()) == Values{1, 0, 2.5});
  CHECK(plane(halved.to_primal()) == Values{0.5, 0.5, -1.5});
}

TEST_CASE("staying on a row until it is right") {
  const auto run = [](const pc::Dataset<double>& data, pc::Order order, double bias, const Values& expected) {
    pc::Perceptron<double> primal({0, 0}, bias, {.order = order});
    pc::DualPerceptron<double> dual(bias, {.order = order});
    const pc::Report report = primal.fit(data, pc::stop::ConsecutiveCorrect{});
    CHECK(dual.fit(data, pc::stop::ConsecutiveCorrect{}) == report);
    CHECK(plane(primal) == expected);
    CHECK(plane(dual.to_primal()) == expected);
    return report;
  };
  CHECK(run(three_rows(), pc::Order::RepeatUntilCorrect, 0, {1, 1, -3}) ==
        pc::Report{true, pc::StopReason::ConsecutiveCorrect, 5, 7, 15});
  CHECK(run(three_rows(), pc::Order::RepeatUntilCorrect, -7, {2, 2, -7}).updates == 2);
  const pc::Dataset<double> four{{{-3, 1}, -1}, {{2, -1}, -1}, {{-1, 3}, +1}, {{1, 4}, +1}};
  CHECK(run(four, pc::Order::Cyclic, 0, {1, 3, -3}).updates == 5);
  CHECK(run(four, pc::Order::RepeatUntilCorrect, 0, {3, 4, -3}).updates == 5);
}

TEST_CASE("Wang Zengfu's fixed increment, plain and normalised") {
  const auto run = [](const pc::Dataset<double>& data, const Values& expected, pc::Count updates, pc::Count visits) {
    const pc::Index d = data.dimension();
    pc::Perceptron<double> plain(Eigen::VectorXd::Ones(d), 1);
    const pc::Report report = plain.fit(data, pc::stop::ConsecutiveCorrect{});
    CHECK(plane(plain) == expected);
    CHECK(report.updates == updates);
    CHECK(report.visits == visits);

    pc::Dataset<double> negated;
    for (pc::Index i = 0; i < data.size(); ++i) {
      negated.add(data.label(i) * (Eigen::VectorXd(d + 1) << data.features(i), 1).finished(), +1);
    }
    pc::Perceptron<double> normalised(Eigen::VectorXd::Ones(d + 1), 0, {.fit_bias = false});
    CHECK(normalised.fit(negated, pc::stop::ConsecutiveCorrect{}) == report);
    CHECK(values(normalised.weights()) == expected);
  };
  run({{{0, 0}, +1}, {{0, 1}, +1}, {{1, 0}, -1}, {{1, 1}, -1}}, {-3, 0, 1}, 8, 17);
  run({{{1, 0, 1}, +1}, {{0, 1, 1}, +1}, {{1, 1, 0}, -1}, {{0, 1, 0}, -1}}, {0, -1, 3, 0}, 5, 14);
}

TEST_CASE("a single neuron, one row at a time") {
  const pc::Dataset<double> pqr{{{3.7, -10.5, 27.49}, +1}, {{4.8, 0.13, 21.75}, -1}, {{4.9, 1.25, 22.31}, -1}};
  pc::Perceptron<double> neuron({.fit_bias = false});
  std::string updated;
  for (const char name : std::string("PQRQPRPRQPRQPQRQPRPRQPRQ")) {
    updated += neuron.learn(pqr.features(name - 'P'), pqr.label(name - 'P')) ? 'u' : '.';
  }
  CHECK(updated == "uuu.uuuu................");
  CHECK(neuron.weights().isApprox(Eigen::Vector3d(-8.40, -35.38, -6.21), 1e-12));
  CHECK(neuron.bias() == 0);
}

TEST_CASE("AND, OR and NAND converge; XOR needs a kernel") {
  const auto gate = [](int a, int b, int c, int d) {
    return pc::Dataset<double>{{{0, 0}, a}, {{0, 1}, b}, {{1, 0}, c}, {{1, 1}, d}};
  };
  pc::Perceptron<double> model;
  for (const auto& data : {gate(-1, -1, -1, 1), gate(-1, 1, 1, 1), gate(1, 1, 1, -1)}) {
    CHECK(model.fit(data).converged);
    CHECK(pc::accuracy(model, data) == 1);
  }
  CHECK(model.fit(gate(-1, 1, 1, -1)) == pc::Report{false, pc::StopReason::MaxEpochs, 1000, 4000, 4000});
  pc::DualPerceptron<double, pc::kernel::Polynomial> curved({.degree = 2});
  CHECK(curved.fit(gate(-1, 1, 1, -1)).converged);
  CHECK(pc::accuracy(curved, gate(-1, 1, 1, -1)) == 1);
}

TEST_CASE("sonar converges in epoch 275,227") {
  const std::string folder = data_folder();
  if (folder.empty()) return;
  const auto table = pc::read_csv(folder + "sonar.all-data");
  const auto data = pc::one_against_rest(table, table.label_of("R"));
  const pc::Report expected{true, pc::StopReason::NoMisclassification, 275227, 2729231, 57247216};
  pc::Perceptron<double> primal;
  CHECK(primal.fit(data, pc::stop::NoMisclassification{}) == expected);
  CHECK(primal.bias() == 219);
  pc::DualPerceptron<double> dual;
  CHECK(dual.fit(data, pc::stop::NoMisclassification{}) == expected);
  CHECK(dual.bias() == 219);

  // In float, the kept scores drift. A run that says it converged must still be right on every row.
  const auto floats =
      pc::one_against_rest(pc::view(pc::Matrix<float>(table.feature_matrix().cast<float>()), table.class_ids), 1);
  pc::DualPerceptron<float> narrow;
  CHECK(narrow.fit(floats, pc::stop::NoMisclassification{}).converged);
  CHECK(pc::accuracy(narrow, floats) == 1);
}

TEST_CASE("Lin's homework: 45 updates on hw1_15, and the pocket on hw1_18") {
  const std::string folder = data_folder();
  if (folder.empty()) return;
  pc::Perceptron<double> model;
  pc::Index last_row = 0;
  CHECK(
      model.fit(pc::read_csv(folder + "hw1_15_train.dat"), pc::on_update([&](const auto& u) { last_row = u.row + 1; }))
          .updates == 45);
  CHECK(last_row == 136);
  CHECK(model.weights().isApprox(Eigen::Vector4d(3.0841436, -1.583081, 2.391305, 4.5287635), 1e-12));
  CHECK(model.bias() == -3);

  const auto train = pc::read_csv(folder + "hw1_18_train.dat");
  const auto test = pc::read_csv(folder + "hw1_18_test.dat");
  const auto mean_error = [&](pc::Keep keep, pc::Count updates) {
    double total = 0;
    for (std::uint64_t seed = 0; seed < 2000; ++seed) {
      pc::Perceptron<double> random({.order = pc::Order::RandomMistake, .seed = seed, .keep = keep});
      random.fit(train, pc::stop::MaxUpdates{updates});
      total += 1 - pc::accuracy(random, test);
    }
    return total / 2000;
  };
  // The margins are three standard errors of the difference of two such means, plus the rounding of the figure.
  CHECK(mean_error(pc::Keep::Pocket, 50) == Approx(0.134).margin(0.003));
  CHECK(mean_error(pc::Keep::Pocket, 100) == Approx(0.117).margin(0.002));
  CHECK(mean_error(pc::Keep::Last, 50) == Approx(0.36).margin(0.02));
}
