// The parts of a compact kernel model, against the plain arithmetic.

#include <perceptron/kernels/landmarks.hpp>
#include <perceptron/kernels/rounded_gram.hpp>

#include "../test.hpp"

TEST_CASE("a run on a rounded Gram matrix is the plain one on those values, under any budget") {
  AT_EVERY_WIDTH;
  const Sample<float> data(5, 200, 9);
  const pc::kernel::Laplacian kernel{0.5};
  const Eigen::MatrixXd rounded =
      (pc::gram_matrix(data.dense(), kernel).array() * 32768 + 0.5F).floor().cast<double>() / 32768;
  Eigen::VectorXd signed_alpha = Eigen::VectorXd::Zero(200);
  for (pc::Index visit = 0; visit < 1000; ++visit) {
    const pc::Index i = visit % 200;
    if (data.y[i] * (rounded.col(i).dot(signed_alpha) + signed_alpha.sum()) <= 0.5) signed_alpha[i] += data.y[i];
  }
  for (const std::size_t budget : {std::size_t{0}, std::size_t{20000}, std::size_t{1} << 30U}) {
    pc::DualPerceptron<float, pc::kernel::Laplacian> model(kernel, {.update_margin = 0.5, .gram_budget = budget});
    fit_on<pc::detail::RoundedGram>(model, data.dense(), pc::stop::MaxEpochs{5});
    REQUIRE(values(model.alpha()) == values(signed_alpha.cwiseAbs()));
  }
}

TEST_CASE("landmark features have the kernel for their dot product, and their planes a dual form") {
  AT_EVERY_WIDTH;
  const Sample<float> data(5, 300, 9);
  const pc::kernel::Rbf kernel{0.7};
  pc::DenseStore<float> all{9};
  pc::DenseStore<float> first{9};
  for (pc::Index i = 0; i < 300; ++i) all.push_back(data.x.row(i));
  for (pc::Index i = 0; i < 70; ++i) first.push_back(data.x.row(i % 65));
  const pc::detail::Landmarks landmarks(first, kernel);
  pc::DenseStore<double> features;
  landmarks.encode(all, features, 2);
  const Eigen::MatrixXd products = features.matrix().lazyProduct(features.matrix().topRows(65).transpose());
  CHECK((products - pc::gram_matrix(data.dense(), kernel).leftCols(65).cast<double>()).cwiseAbs().maxCoeff() < 5e-3);

  pc::Perceptron<double> primal;
  primal.fit(pc::view(features.matrix(), data.y), until_clean(3));
  const auto dual = landmarks.expansion(contents_of(primal).state.running);
  CHECK(dual.decide_all(kernel, data.x, 1).isApprox(primal.decision_batch(features.matrix()), 1e-4));
}
