// The parts of a compact kernel model, against the plain arithmetic.

#include <perceptron/models/on_landmarks.hpp>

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

TEST_CASE("with every row a landmark, training in blocks is the dual perceptron up to rounding") {
  AT_EVERY_WIDTH;
  const Sample<float> data(5, 120, 9, 3);
  const pc::kernel::Laplacian kernel{1};
  const pc::Options options{.update_margin = 0.7, .keep = pc::Keep::Average};
  pc::MulticlassDualPerceptron<float, pc::kernel::Laplacian> exact(pc::Multiclass::Joint, kernel, options);
  const pc::Count updates = exact.fit(data.dense(), pc::stop::MaxEpochs{1}).updates;

  pc::DenseStore<float> all{9};
  for (pc::Index i = 0; i < 130; ++i) all.push_back(data.x.row(i % 120));  // Landmarks may repeat.
  const pc::detail::Landmarks landmarks(all, kernel);
  auto trainer = contents_of(pc::MulticlassPerceptron<double>(pc::Multiclass::Joint, pc::Shape{3, 130}, options));
  pc::Count in_blocks = 0;
  for (pc::Index first = 0; first < 120; first += 40) {
    in_blocks += learn_block(trainer, landmarks, pc::view(data.x.middleRows(first, 40), data.y.segment(first, 40)));
  }
  CHECK(in_blocks == updates);
  const auto scores = landmarks.expansion(trainer.state.kept(options.keep)).decide_all(kernel, data.x, 1);
  CHECK(scores.isApprox(exact.decision_batch(data.x), 2e-3));
}
