// The passive-aggressive update, and models that grow.

#include "../plain_loop.hpp"

TEST_CASE("passive-aggressive weights are scikit-learn's") {
  // From SGDClassifier(loss="hinge", penalty=None, learning_rate="pa1", eta0=0.3, fit_intercept=False, shuffle=False,
  // tol=None, max_iter=3) in version 1.9.
  const std::vector<std::vector<double>> x{{1, 2, .5}, {-1, .5, 2},     {.3, -2, 1},
                                           {2, 1, -1}, {-.5, -.5, .25}, {1.5, 0, 1}};
  const pc::Options options{.learning_rate = 0.3, .fit_bias = false, .update = pc::Update::PassiveAggressive};
  pc::Perceptron<double> binary(options);
  binary.fit(pc::view(x, std::vector{1, -1, -1, 1, 1, -1}), pc::stop::MaxEpochs{3});
  CHECK(
      binary.weights().isApprox(Eigen::Vector3d(-0.2381436012616522, 0.5228351063990182, -0.6427845981075216), 1e-14));
  pc::MulticlassPerceptron<double> many(pc::Multiclass::OneVsRest, options);
  many.fit(pc::view(x, std::vector{0, 1, 2, 0, 2, 1}), pc::stop::MaxEpochs{3});
  CHECK(many.weights().isApprox(Eigen::Matrix3d{{0.09525317518982578, 0.9109425333734704, -1.1428797627847387},
                                                {-0.017881824436154936, 0.5338999792526263, 0.37313633038031635},
                                                {-0.6576048436459005, -1.2903473499860971, -0.3937155843264259}},
                                1e-14));
}

TEST_CASE("one passive-aggressive step gives the row its margin, and a second does nothing") {
  const pc::Options options{.learning_rate = 100, .update_margin = 2, .update = pc::Update::PassiveAggressive};
  pc::Perceptron<float, 2> binary({5, -1}, 3, options);
  CHECK((binary.learn({0.3F, 0.7F}, -1) && !binary.learn({0.3F, 0.7F}, -1)));
  CHECK(binary.decision({0.3F, 0.7F}) == Approx(-2));
  pc::MulticlassPerceptron<double> joint(pc::Multiclass::Joint, {2, 2}, options);
  joint.learn({0.3, 0.7}, 1);
  CHECK(joint.decision({0.3, 0.7})[1] - joint.decision({0.3, 0.7})[0] == Approx(2));
  CHECK(pc::Perceptron<double>(options).fit(three_rows()).converged);
  CHECK_THROWS_WITH(pc::DualPerceptron<double>(options), says("for a primal model"));
}

TEST_CASE("a model that has grown goes on as one that always had those features") {
  for (const pc::Keep keep : {pc::Keep::Last, pc::Keep::Average, pc::Keep::Pocket}) {
    const auto check = [](auto small, int classes, const auto& grow) {
      const Sample<double> later(2, 50, 5, classes);
      Sample<double> early(1, 50, 5, classes);
      early.x.rightCols(2).setZero();
      auto large = small;
      large.partial_fit(early.dense());
      small.partial_fit(pc::view(early.x.leftCols(3), early.y));
      grow(small);
      small.partial_fit(later.dense());
      large.partial_fit(later.dense());
      CHECK(values(planes_of(small)) == values(planes_of(large)));
    };
    check(pc::Perceptron<double>({.keep = keep}), 1, [](auto& model) { model.grow(5); });
    check(pc::MulticlassPerceptron<double>(pc::Multiclass::Joint, {.keep = keep}), 3, [](auto& model) {
      model.grow({3, 5});
    });
  }
}

TEST_CASE("a new class changes no prediction until it is learnt") {
  const Sample<double> data(1, 200, 4, 3);
  for (const pc::Multiclass scheme : {pc::Multiclass::Joint, pc::Multiclass::OneVsRest}) {
    pc::MulticlassPerceptron<double> model(scheme, {.keep = pc::Keep::Average});
    model.fit(data.dense(), pc::stop::MaxEpochs{3});
    const Eigen::VectorXi before = model.predict_batch(data.x);
    CHECK_THROWS_WITH(model.grow({5, 3}), says("cannot shrink"));
    model.grow({5, 4});
    CHECK(model.predict_batch(data.x) == before);
    for (int i = 0; i < 5000; ++i) model.learn({9, 9, 9, 9}, 4);
    CHECK(model.predict({9, 9, 9, 9}) == 4);
  }
}

TEST_CASE("rows may be vectors, and labels enums") {
  enum class Mail : char { Ham, Spam };
  const std::vector<std::vector<double>> rows{{3, 3}, {4, 3}, {1, 1}};
  const std::vector labels{Mail::Spam, Mail::Spam, Mail::Ham};
  pc::Perceptron<double> model;
  CHECK_THROWS_WITH(model.fit(pc::view(rows, labels)), says("write fit(one_against_rest(view(X, y), 1))"));
  model.fit(pc::one_against_rest(pc::view(rows, labels), Mail::Spam));
  CHECK(values(planes_of(model)) == Values{1, 1, -3});
  CHECK_THROWS_WITH(pc::view(std::vector<std::vector<double>>{{1, 2}, {3}, {4, 5}}, labels),
                    says("row 1 has 1 features"));
}
