// Every way to bring rows gives the same model, and bad input is refused with the model left as it was.

#include "../plain_loop.hpp"

namespace {

/// Rows that are made when asked for, in one buffer.
class Generated {
 public:
  explicit Generated(const Sample<double>& data) : data_(data) {}
  std::size_t size() const { return static_cast<std::size_t>(data_.x.rows()); }
  int dimension() const { return static_cast<int>(data_.x.cols()); }
  const Eigen::VectorXd& features(pc::Index i) const { return buffer_ = data_.x.row(i); }
  short label(pc::Index i) const { return static_cast<short>(data_.y[i]); }

 private:
  const Sample<double>& data_;
  mutable Eigen::VectorXd buffer_;
};

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

}  // namespace

TEST_CASE("every layout of the same rows gives the same model") {
  const Sample<double> data(2, 700, 37, 3);
  const auto fitted = [](const auto& rows) {
    pc::MulticlassPerceptron<double> model;
    model.fit(rows, pc::stop::MaxEpochs{3});
    return std::pair(values(planes_of(model)), values(model.predict_batch(rows)));
  };
  const auto expected = fitted(data.dense());
  const Eigen::MatrixXd by_column = data.x;
  pc::Matrix<double, Eigen::RowMajor> padded = Eigen::MatrixXd::Constant(702, 40, not_a_number);
  padded.block(1, 2, 700, 37) = data.x;
  Eigen::SparseMatrix<double, Eigen::RowMajor> loose = by_column.sparseView();
  loose.reserve(Eigen::VectorXi::Constant(700, 3));

  CHECK(fitted(pc::view(by_column, std::vector<long>(data.y.begin(), data.y.end()))) == expected);
  CHECK(fitted(pc::view(Eigen::MatrixXd(data.x), Eigen::VectorXi(data.y))) == expected);
  CHECK(fitted(pc::view(padded.block(1, 2, 700, 37), data.y)) == expected);
  CHECK(fitted(pc::view(data.x * 1.0, data.y)) == expected);
  CHECK(fitted(pc::view(Eigen::Ref<const pc::Matrix<double, Eigen::RowMajor>>(by_column), data.y)) == expected);
  CHECK(fitted(pc::view(loose, data.y)) == expected);
  CHECK(fitted(pc::view(loose.middleRows(0, 700), data.y)) == expected);
  CHECK(fitted(pc::view(Eigen::SparseMatrix<double>(loose), data.y)) == expected);
  CHECK(fitted(Generated(data)) == expected);
}

TEST_CASE("row-major data is read in place") {
  const Sample<double> data(2, 10, 4);
  pc::detail::with_rows<double, Eigen::Dynamic>(pc::view(data.x.bottomRows(5), data.y.tail(5)),
                                                [&](const auto& rows) { CHECK(rows[1].data() == &data.x(6, 0)); });
  const auto sparse = data.sparse();
  pc::detail::with_rows<double, Eigen::Dynamic>(
      sparse, [&](const auto& rows) { CHECK(rows.values == sparse.feature_matrix().valuePtr()); });
}

TEST_CASE("one column, and braces, are values") {
  pc::Perceptron<double> model;
  CHECK(model.fit(pc::view(Eigen::Vector3d(1, 2, 5), std::array{-1, -1, 1})).converged);
  CHECK(model.predict({5}) == 1);
  model.fit(three_rows());
  CHECK(model.decision({4, 3}) == 4);
  CHECK(model.decision(std::vector{4.0, 3.0}) == 4);
}

TEST_CASE("a row of weight 0 is as good as absent") {
  Sample<double> data(4, 60, 5);
  Eigen::VectorXd weights = Eigen::VectorXd::Ones(60);
  weights.head(10).setZero();
  data.x(3, 1) = not_a_number;
  data.y[4] = 7;
  const auto weighted = pc::view(data.x, data.y, weights);
  const auto absent = pc::view(data.x.bottomRows(50), data.y.tail(50));
  for (const pc::Order order : all_orders) {
    pc::Perceptron<double> with({.order = order, .keep = pc::Keep::Average});
    auto without = with;
    CHECK(with.fit(weighted, until_clean(200)) == without.fit(absent, until_clean(200)));
    CHECK(values(planes_of(with)) == values(planes_of(without)));
    CHECK(pc::accuracy(with, weighted) == pc::accuracy(with, absent));
  }
}

TEST_CASE("balanced weights, the confusion matrix, precision and recall") {
  const pc::Dataset<double> data{{{1}, +1}, {{2}, +1}, {{-1}, +1}, {{-2}, -1}};
  CHECK(pc::balanced_weights(data).isApprox(Eigen::Vector4d(2.0 / 3, 2.0 / 3, 2.0 / 3, 2)));
  const pc::Confusion confusion = pc::confusion_matrix(pc::Perceptron<double>({1}, 0), data);
  CHECK(values(confusion.matrix()) == Values{1, 0, 1, 2});
  CHECK(confusion.accuracy() == 0.75);
  CHECK(confusion.precision(-1) == 0.5);
  CHECK(confusion.recall(+1) == 2.0 / 3);
}

TEST_CASE("bad input is named, and leaves the model as it was") {
  using Data = pc::Dataset<double>;
  const Data huge{{{1e200, 1e200}, +1}, {{1e200, 1e200}, -1}, {{-1e200, 1e200}, +1}};
  pc::Perceptron<double> model;
  CHECK_THROWS_WITH(model.predict({1, 1}), says("call fit first"));
  model.fit(three_rows());
  const auto refuses = [&](const auto& data, const std::string& message) {
    CHECK_THROWS_WITH(model.fit(data), says(message));
    CHECK(values(planes_of(model)) == Values{1, 1, -3});
  };
  refuses(Data{{{1, 2}, +1}, {{3, not_a_number}, -1}}, "row 1, column 1 is NaN or infinite");
  refuses(Data{{{1, 2}, 1}, {{3, 4}, 0}},
          "row 1 has label 0, but a binary model takes -1 and +1: for 0 and 1, write fit(one_against_rest(");
  refuses(Data{{{1, 2}, 1}, {{3, 4}, 1}}, "only one class");
  refuses(Data{}, "no rows");
  refuses(huge, "overflow");
  refuses(pc::view(Eigen::MatrixXd::Ones(2, 2), std::array{1, -1}, std::array{1.0, -1.0}), "the weight of row 1");
  CHECK_THROWS_WITH(model.partial_fit(huge, until_clean(5)), says("overflow"));
  CHECK_THROWS_WITH(model.partial_fit(Data{{{1}, 1}}), says("has 1 features but the model has 2"));
  CHECK_THROWS_WITH(model.learn({1, HUGE_VAL}, -1), says("column 1 is NaN or infinite"));
  CHECK_THROWS_WITH(model.predict({1, not_a_number}), says("column 1"));
  CHECK_THROWS_WITH(model.predict_batch(Eigen::MatrixXd::Constant(3, 2, not_a_number)), says("row 0, column 0"));
  CHECK(values(planes_of(model)) == Values{1, 1, -3});

  pc::Perceptron<double> full({1e308, -1e308}, 0, {.learning_rate = 1e308});
  CHECK_THROWS_WITH(full.learn({1, 1}, +1), says("overflow: a weight"));
  CHECK(values(planes_of(full)) == Values{1e308, -1e308, 0});

  CHECK_THROWS_WITH((Data{{{1, 2}, 1}, {{3}, -1}}), says("row 1 has 1 features, not 2"));
  CHECK_THROWS_WITH(pc::view(Eigen::MatrixXd::Ones(3, 2), std::array{1, -1}), says("3 rows but 2 labels"));
  CHECK_THROWS_WITH(pc::MulticlassPerceptron<double>().fit(three_rows(), pc::stop::MaxEpochs{1}),
                    says("row 2 has label -1"));
  CHECK_THROWS_WITH(pc::MulticlassPerceptron<double>().learn({1, 2}, 0), says("Shape"));
  CHECK_THROWS_WITH(pc::Perceptron<double>({.keep = pc::Keep::Pocket}).learn({1}, 1), says("pocket"));
}

TEST_CASE("bad options are named") {
  CHECK_THROWS_WITH(pc::Perceptron<double>({.learning_rate = not_a_number}), says("learning_rate"));
  CHECK_THROWS_WITH(pc::Perceptron<float>({.learning_rate = 1e-60}), says("learning_rate"));
  CHECK_THROWS_WITH(pc::Perceptron<double>({.update_margin = -1}), says("update_margin"));
  CHECK_THROWS_WITH(pc::Perceptron<double>({.threads = 0}), says("threads"));
  CHECK_THROWS_WITH(pc::Perceptron<double>({.keep = pc::Keep::Vote}), says("binary dual"));
  CHECK_THROWS_WITH(pc::Perceptron<double>({1, not_a_number}, 0), says("starting weights"));
  CHECK_THROWS_WITH(pc::stop::MaxEpochs{0}, says("MaxEpochs must be >= 1"));
  CHECK_THROWS_WITH(pc::MulticlassPerceptron<float>(pc::Multiclass::Joint, pc::Shape{1000, 1 << 24}), says("limit"));
}

TEST_CASE("rows that are checked together still name the row at fault") {
  Sample<double> data(1, 400, 6);
  for (const pc::Index empty : {0, 127, 128, 200, 201, 399}) data.x.row(empty).setZero();
  const Eigen::SparseMatrix<double, Eigen::RowMajor> sound = data.x.sparseView();
  pc::Perceptron<double> model;
  const auto fit = [&](const auto& x) { model.fit(pc::view(x, data.y), pc::stop::MaxEpochs{1}); };
  for (pc::Index row = 0; row < 400; ++row) {
    const int first = sound.outerIndexPtr()[row];
    const int last = sound.outerIndexPtr()[row + 1] - 1;
    if (last <= first) continue;
    const std::string named = "row " + std::to_string(row);
    for (const auto& [at, column] : {std::pair{first, -1}, {last, 6}, {last, sound.innerIndexPtr()[last - 1]}}) {
      auto broken = sound;
      broken.innerIndexPtr()[at] = column;
      REQUIRE_THROWS_WITH(fit(broken), says(named + " must ascend"));
    }
    auto broken = sound;
    broken.valuePtr()[last] = std::numeric_limits<double>::quiet_NaN();
    REQUIRE_THROWS_WITH(fit(broken), says(named + ","));
    REQUIRE_THROWS_WITH(fit(pc::Matrix<double, Eigen::RowMajor>(broken)), says(named + ","));
  }
}

TEST_CASE("slices that are not contiguous are read as they are written") {
  const Sample<double> data(1, 12, 6);
  const Eigen::MatrixXd columns = data.x;
  const auto fitted = [&](const auto& x, const auto& y) {
    pc::Perceptron<double> model;
    model.fit(pc::view(x, y), pc::stop::MaxEpochs{3});
    return std::pair(values(planes_of(model)), values(model.decision_batch(x)));
  };
  const auto check = [&](const auto& x, const auto& y) {
    CHECK(fitted(x, y) == fitted(Eigen::MatrixXd(x), Eigen::VectorXi(y)));
  };
  const auto every_other = Eigen::seqN(0, 6, 2);
  check(columns(Eigen::seqN(0, 6), Eigen::seqN(0, 3, 2)), data.y.head(6));
  check(data.x(Eigen::seqN(1, 6, 2), Eigen::indexing::all), data.y(Eigen::seqN(1, 6, 2)));
  check(columns.row(1).reshaped(3, 2), Eigen::Vector3i(1, -1, 1));

  // Eigen misreads some of these itself, so they are compared with the same steps on a copy.
  const Eigen::RowVectorXd row = columns.row(1);
  const auto check_steps = [&](const auto& steps) {
    const Eigen::MatrixXd expected = steps(row);
    const Eigen::VectorXi y = Eigen::VectorXi{{1, -1, 1}}.head(expected.rows());
    CHECK(fitted(steps(columns.row(1)), y) == fitted(expected, y));
  };
  check_steps([](const auto& x) { return x.template reshaped<Eigen::RowMajor>(3, 2); });
  check_steps([](const auto& x) { return x.template reshaped<Eigen::RowMajor>(2, 3).transpose(); });
  check_steps([](const auto& x) { return x.template reshaped<Eigen::RowMajor>(3, 2).array(); });
  check_steps([](const auto& x) { return x.template reshaped<Eigen::RowMajor>(3, 2).bottomRows(2); });
  const auto stepped = columns(Eigen::indexing::all, Eigen::seqN(0, 3, 2));
  const Eigen::Vector3i signs(1, -1, 1);
  CHECK(fitted(stepped.transpose(), signs) == fitted(Eigen::MatrixXd(stepped).transpose(), signs));

  const pc::Perceptron<double> model({1, 10, 100, 1e3, 1e4, 1e5}, 0);
  CHECK(model.decision(columns.row(1).reshaped()) == model.decision(data.x.row(1)));
  CHECK(model.decision(columns.col(0)(every_other)) == model.decision(Eigen::VectorXd(columns.col(0)(every_other))));
}

// NOLINTBEGIN(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
TEST_CASE("what has been moved from is empty, and can be used again") {
  pc::Dataset<double> rows = three_rows();
  const pc::Dataset<double> taken = std::move(rows);
  CHECK_THROWS_WITH(pc::Perceptron<double>().fit(rows), says("no rows"));
  rows.add({1, 2, 3}, +1);
  CHECK((rows.size() == 1 && rows.dimension() == 3));

  const auto check = [&](auto model) {
    model.fit(taken, until_clean(9));
    const auto other = std::move(model);
    CHECK_THROWS_WITH(model.predict({3, 3}), says("fit"));
    CHECK(model.dimension() == 0);
    model.fit(taken, until_clean(9));
    CHECK(model.decision({3, 3}) == other.decision({3, 3}));
  };
  check(pc::Perceptron<double>());
  check(pc::DualPerceptron<double>());
}
// NOLINTEND(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
