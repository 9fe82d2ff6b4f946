// Every proof is checked here from the rows alone.

#include <perceptron/io.hpp>

#include "../test.hpp"

namespace {

using Rows = pc::Matrix<double, Eigen::RowMajor>;
using enum pc::Verdict;

pc::Separability<double> checked(const pc::Separability<double>& proof, const Rows& x, const Eigen::VectorXi& y,
                                 bool bias) {
  if (proof.verdict == Separable) {
    const Eigen::ArrayXd leads = proof.separator.decision_batch(x).array() * y.cast<double>().array();
    REQUIRE(leads.minCoeff() > 0);
    REQUIRE(leads.minCoeff() / std::hypot(proof.separator.weights().norm(), proof.separator.bias()) ==
            Approx(proof.margin));
    REQUIRE((bias || proof.separator.bias() == 0));
  } else if (proof.verdict == Inseparable) {
    Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(x.cols());
    Eigen::ArrayXd largest = sum;
    Eigen::Vector2d totals = Eigen::Vector2d::Zero();
    for (const auto& [row, weight] : proof.witness) {
      REQUIRE(weight > 0);
      sum += weight * y[row] * x.row(row).array().transpose();
      largest = largest.max(x.row(row).array().abs().transpose());
      totals[bias && y[row] > 0 ? 1 : 0] += weight;
    }
    REQUIRE((sum.abs() <= proof.tolerance * largest).all());
    REQUIRE(totals.isApprox(Eigen::Vector2d(1, bias ? 1 : 0), 1e-12));
  }
  return proof;
}

/// The dense answer, after checking it and the sparse one, which must agree.
pc::Separability<double> decide(const Rows& x, const Eigen::VectorXi& y, const pc::SeparabilityOptions& options = {}) {
  const Eigen::SparseMatrix<double, Eigen::RowMajor> sparse = x.sparseView(0, 0);
  auto proof = checked(pc::separability(pc::view(x, y), options), x, y, options.fit_bias);
  REQUIRE(checked(pc::separability(pc::view(sparse, y), options), x, y, options.fit_bias).verdict == proof.verdict);
  return proof;
}

/// Uniform rows, a third of them exactly `gap` from a hidden plane through the origin and the rest farther.
struct Planted {
  Rows x;
  Eigen::VectorXi y;
  Planted(std::uint64_t seed, pc::Index rows, pc::Index features, double gap) : y(rows) {
    pc::detail::Random random(seed);
    const auto uniform = [&] { return static_cast<double>(random.below(1 << 30)) / (1 << 29) - 1; };
    const Eigen::RowVectorXd normal = Eigen::RowVectorXd::NullaryExpr(features, uniform).normalized();
    x = Rows::NullaryExpr(rows, features, uniform);
    for (pc::Index i = 0; i < rows; ++i) {
      y[i] = i % 2 == 0 ? 1 : -1;
      const double along = x.row(i).dot(normal);
      x.row(i) += (y[i] * (gap + (i % 3 == 0 ? 0 : std::abs(along))) - along) * normal;
    }
  }
};

}  // namespace

TEST_CASE("Novikoff's bound for the three rows is 117, and XOR is inseparable") {
  const auto proof = pc::separability(three_rows());
  CHECK(proof.mistake_bound == Approx(117).epsilon(1e-12));
  CHECK(proof.margin_is_best());
  const Rows square{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
  CHECK(decide(square, Eigen::Vector4i(-1, 1, 1, -1)).witness.size() == 4);
  CHECK(decide(square, Eigen::Vector4i(1, 1, 1, -1)).verdict == Separable);
  CHECK(decide(square, Eigen::Vector4i(1, 1, 1, -1), {.fit_bias = false}).verdict == Inseparable);
}

TEST_CASE("planted gaps are found, and updates never exceed the bound") {
  for (std::uint64_t seed = 0; seed < 42; ++seed) {
    const double gap = std::pow(10.0, -1 - static_cast<double>(seed % 7));
    CAPTURE(seed, gap);
    const Planted data(seed, 600, std::array{2, 5, 20}[seed % 3], gap);
    const auto proof = decide(data.x, data.y, {.fit_bias = seed % 2 == 0});
    REQUIRE(proof.margin_is_best());
    REQUIRE(proof.margin == Approx(gap).epsilon(1e-5));
    pc::Perceptron<double> model({.fit_bias = seed % 2 == 0});
    REQUIRE(static_cast<double>(model.fit(pc::view(data.x, data.y), until_clean(300)).updates) <= proof.mistake_bound);
  }
}

TEST_CASE("a row planted inside the other class is in the witness, whatever the columns are like") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const Planted base(seed, seed % 4 == 0 ? 30 : 200, seed % 4 == 0 ? 90 : 6, 0.01);
    Rows x(base.x.rows(), base.x.cols() + 3);
    x << base.x, base.x.col(0), Eigen::VectorXd::Constant(x.rows(), 7), Eigen::VectorXd::Zero(x.rows());
    if (seed % 3 == 1) x.col(1) *= 1e12, x.col(2) *= 1e-12;
    // Nanosecond timestamps, as multiples of 1024 so that a mean of four of them is exact.
    for (pc::Index i = 0; i < x.rows() && seed % 3 == 2; ++i) {
      x(i, x.cols() - 1) = 1.7e18 + 1024e6 * static_cast<double>(i * 37 % 101);
    }
    REQUIRE(decide(x, base.y).verdict == Separable);

    x.row(1) = (x.row(0) + x.row(2)) / 4 + (x.row(4) + x.row(6)) / 4;
    const auto proof = decide(x, base.y);
    REQUIRE(proof.verdict == Inseparable);
    REQUIRE(
        std::any_of(proof.witness.begin(), proof.witness.end(), [](pc::WitnessRow entry) { return entry.row == 1; }));
  }
}

TEST_CASE("one wild value does not hide a gap") {
  Planted data(1, 100, 3, 0.01);
  data.x.row(2) *= 1e16;
  CHECK(decide(data.x, data.y).verdict == Separable);
}

TEST_CASE("with too little work the answer is undecided, with true bounds") {
  const Planted data(1, 2000, 40, 1e-4);
  const auto proof = decide(data.x, data.y, {.work = 5e5});
  CHECK(proof.verdict == Undecided);
  CHECK(proof.margin == 0);
  CHECK((proof.margin_at_most >= 1e-4 && proof.margin_at_most <= proof.radius));
}

TEST_CASE("verdicts, margins and radii of public data") {
  const std::string folder = data_folder();
  if (folder.empty()) return;
  const auto run = [&](const std::string& file, const std::string& name, const pc::ReadOptions& options = {}) {
    const pc::Table table = pc::read_table(folder + file, options);
    const Eigen::VectorXi y =
        (Eigen::Map<const Eigen::ArrayXi>(table.class_ids.data(), table.size()) == table.schema.classes.find(name))
                .cast<int>() *
            2 -
        1;
    return decide(table.schema.format == pc::Format::Csv ? Rows(table.dense.matrix()) : Rows(table.sparse.matrix()), y);
  };
  const auto expect = [](const pc::Separability<double>& proof, double margin, double radius) {
    CHECK(proof.margin_is_best());
    CHECK(proof.margin == Approx(margin).epsilon(5e-6));
    CHECK(proof.radius == Approx(radius).epsilon(5e-6));
  };
  expect(run("sonar.all-data", "R"), 0.00107931, 4.05347);
  expect(run("iris.data", "Iris-setosa"), 0.749117, 11.1562);
  expect(run("wdbc.data", "M", {.label = "2", .ignore = {"1"}}), 4.13707e-5, 4974.70);
  expect(run("mushrooms", "1"), 0.256939, 4.69042);
  CHECK(run("iris.data", "Iris-virginica", {.skip = 50}).verdict == Inseparable);
  CHECK(run("heart_scale", "1").verdict == Inseparable);
  CHECK(run("a9a", "1").verdict == Inseparable);

  const auto news = pc::read_svmlight(folder + "news20");
  CHECK(pc::separability(pc::one_against_rest(news, 1)).verdict == Inseparable);
  const auto last = pc::separability(pc::one_against_rest(news, 20));
  CHECK(pc::accuracy(last.separator, pc::one_against_rest(news, 20)) == 1);
}
