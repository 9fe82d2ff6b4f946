// The dual models against the primal ones, against brute force, and against themselves under any memory budget.

#include "../plain_loop.hpp"

TEST_CASE("dual equals primal on integers") {
  AT_EVERY_WIDTH;
  for (std::uint64_t seed = 0; seed < 36; ++seed) {
    CAPTURE(seed);
    const pc::Options options{.fit_bias = seed % 5 != 0,
                              .update_margin = seed % 7 == 0 ? 2.0 : 0.0,
                              .order = all_orders[seed % 4],
                              .seed = seed,
                              .keep = seed % 3 == 0 ? pc::Keep::Pocket : pc::Keep::Last,
                              .gram_budget = seed < 18 ? std::size_t{1} << 30U : 0};
    const Sample<double> two(seed, 130, 7, 1, 10, 1);
    pc::Perceptron<double> primal(options);
    pc::DualPerceptron<double> dual(options);
    const pc::Report report = primal.fit(two.dense(), until_clean(6));
    REQUIRE((seed % 2 == 0 ? dual.fit(two.dense(), until_clean(6)) : dual.fit(two.sparse(), until_clean(6))) == report);
    REQUIRE(values(planes_of(dual.to_primal())) == values(planes_of(primal)));
    REQUIRE(values(dual.decision_batch(two.x)) == values(primal.decision_batch(two.x)));

    const Sample<double> four(seed, 130, 7, 4, 10, 1);
    const auto scheme = seed % 8 < 4 ? pc::Multiclass::Joint : pc::Multiclass::OneVsRest;
    pc::MulticlassPerceptron<double> many(scheme, options);
    pc::MulticlassDualPerceptron<double> both(scheme, {}, options);
    REQUIRE(both.fit(four.dense(), until_clean(4)) == many.fit(four.dense(), until_clean(4)));
    REQUIRE(values(both.alpha() * four.x) == values(many.weights()));
    REQUIRE(values(both.predict_batch(four.sparse())) == values(many.predict_batch(four.x)));
  }
}

TEST_CASE("the dual average is the primal one up to rounding") {
  const Sample<double> data(1, 200, 6, 1, 10, 1);
  const pc::Options options{.order = pc::Order::Shuffle, .keep = pc::Keep::Average};
  pc::Perceptron<double> primal(options);
  pc::DualPerceptron<double> dual(options);
  primal.fit(data.dense(), until_clean(5));
  dual.fit(data.dense(), until_clean(5));
  CHECK(planes_of(dual.to_primal()).isApprox(planes_of(primal), 1e-12));
}

TEST_CASE("kernel values are those of their formulas") {
  AT_EVERY_WIDTH;
  const Sample<double> data(3, 150, 19);
  const Eigen::MatrixXd dots = data.x * data.x.transpose();
  const Eigen::MatrixXd distances = (-2 * dots).colwise() + dots.diagonal();
  const auto absolute = Eigen::ArrayXXd::NullaryExpr(
      150, 150, [&](pc::Index i, pc::Index j) { return (data.x.row(i) - data.x.row(j)).lpNorm<1>(); });
  const auto own = [](const auto& x, const auto& z) { return 1 / (1 + (x - z).squaredNorm()); };
  const auto check = [&](const auto& rows) {
    const Eigen::ArrayXXd squared = (distances.rowwise() + dots.diagonal().transpose()).array();
    CHECK(pc::gram_matrix(rows).isApprox(dots, 1e-14));
    CHECK(pc::gram_matrix(rows, pc::kernel::Polynomial{3, 0.5, 2})
              .array()
              .isApprox((0.5 * dots.array() + 2).cube(), 1e-14));
    CHECK(pc::gram_matrix(rows, pc::kernel::Rbf{0.3}).array().isApprox((-0.3 * squared).exp(), 1e-14));
    CHECK(pc::gram_matrix(rows, pc::kernel::Laplacian{0.3}).array().isApprox((-0.3 * absolute).exp(), 1e-14));
    CHECK(pc::gram_matrix(rows, own).array().isApprox(1 / (1 + squared), 1e-14));
  };
  check(data.dense());
  check(data.sparse());
  const pc::Dataset<float> distant{{{1e6F, 1}, +1}, {{1e6F, 2}, -1}};
  CHECK(pc::gram_matrix(distant, pc::kernel::Rbf{1})(0, 1) == Approx(std::exp(-1.0)));
}

TEST_CASE("the budget and the threads change nothing, and the run is the plain one on the Gram matrix") {
  AT_EVERY_WIDTH;
  const Sample<float> data(7, 1100, 70, 3);
  const pc::kernel::Rbf rbf{0.4};
  const Eigen::MatrixXf gram = pc::gram_matrix(data.dense(), rbf);
  Eigen::MatrixXf alpha = Eigen::MatrixXf::Zero(3, 1100);
  for (pc::Index visit = 0; visit < 3300; ++visit) {
    const pc::Index i = visit % 1100;
    std::array<double, 3> scores{};
    for (std::size_t k = 0; k < 3; ++k) {
      for (pc::Index j = 0; j < 1100; ++j) scores[k] += double{alpha(static_cast<pc::Index>(k), j)} * gram(j, i);
      scores[k] += alpha.row(static_cast<pc::Index>(k)).sum();
    }
    const double own = std::exchange(scores[static_cast<std::size_t>(data.y[i])], -1e300);
    const auto rival = std::max_element(scores.begin(), scores.end());
    if (own > *rival) continue;
    ++alpha(data.y[i], i);
    --alpha(rival - scores.begin(), i);
  }
  for (const std::size_t budget : {std::size_t{0}, std::size_t{900000}, std::size_t{1} << 30U}) {
    pc::MulticlassDualPerceptron<float, pc::kernel::Rbf> model(pc::Multiclass::Joint, rbf,
                                                               {.threads = budget == 0 ? 2 : 1, .gram_budget = budget});
    model.fit(data.dense(), until_clean(3));
    REQUIRE(values(model.alpha()) == values(alpha));
    const Eigen::MatrixXd scores = model.decision_batch(data.x.topRows(70));
    for (pc::Index i = 0; i < 70; ++i) REQUIRE(values(model.decision(data.x.row(i))) == values(scores.row(i)));
  }
  CHECK(ran(Filter::KeptSums));
}

TEMPLATE_TEST_CASE("kernel models have the same bits at every width that fuses, and without the kept sums", "", float,
                   double) {
  const Sample<TestType> data(7, 300, 37, 3);
  const auto scores = [&](const pc::kernel::Any& kernel) {
    pc::MulticlassDualPerceptron<TestType, pc::kernel::Any> model(pc::Multiclass::Joint, kernel);
    model.fit(data.dense(), until_clean(3));
    return values(model.decision_batch(data.x));
  };
  const auto all_scores = [&] {
    return std::array{scores({pc::kernel::Rbf{0.4}}), scores({pc::kernel::Laplacian{0.1}}),
                      scores({pc::kernel::Polynomial{3, 0.3, 1.1}})};
  };
  const auto at_the_widest = all_scores();
  AT_EVERY_WIDTH;
  pc::detail::filters_off.add(Filter::KeptSums);
  const auto unfiltered = all_scores();
  CHECK_FALSE(ran(Filter::KeptSums));
  pc::detail::filters_off.clear();
  CHECK(all_scores() == unfiltered);
  if (pc::detail::simd::width > 16 || pc::detail::simd::fuses<16>) CHECK(unfiltered == at_the_widest);
}

TEST_CASE("the vote equals brute force") {
  const Sample<double> data(2, 90, 5, 1, 15, 1);
  pc::DualPerceptron<double> voted(pc::Options{.keep = pc::Keep::Vote});
  CHECK_FALSE(voted.fit(data.dense(), until_clean(3)).converged);
  pc::Perceptron<double> running;
  Eigen::VectorXi votes = Eigen::VectorXi::Zero(90);
  for (pc::Index visit = 0; visit < 270; ++visit) {
    running.learn(data.x.row(visit % 90), data.y[visit % 90]);
    votes += running.predict_batch(data.x);
  }
  CHECK(values(voted.decision_batch(data.x)) == values(votes.cast<double>() / 270));
  CHECK_THROWS_WITH(voted.to_primal(), says("not one hyperplane"));
  CHECK(voted.fit(three_rows(), until_clean(9)).converged);
  CHECK(pc::accuracy(voted, three_rows()) == 1);
}

TEST_CASE("a dual model refuses bad input and stays as it was") {
  pc::DualPerceptron<double> model;
  CHECK_THROWS_WITH(model.alpha(), says("call fit first"));
  model.fit(three_rows(), until_clean(9));
  CHECK_THROWS_WITH(model.fit(pc::Dataset<double>{{{1e200}, +1}, {{1e200}, -1}}, until_clean(9)), says("overflow"));
  CHECK_THROWS_WITH(model.predict({1, 2, 3}), says("3 features"));
  CHECK(values(model.alpha()) == Values{2, 0, 5});
  CHECK_THROWS_WITH((pc::DualPerceptron<float, pc::kernel::Rbf>(pc::kernel::Rbf{0})), says("gamma"));
}
