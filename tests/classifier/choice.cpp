// A Classifier that chooses: its features, its pick, its estimate, its probabilities and its ranking of the columns.

#include <perceptron/classifier.hpp>

#include "../io/tables.hpp"

namespace {

/// Rows of uniform numbers from -1 to 1, and the label that `rule` gives each.
pc::Table uniform_table(std::uint64_t seed, pc::Index count, pc::Index columns,
                        const std::function<int(const Eigen::RowVectorXd&)>& rule) {
  pc::detail::Random random(seed);
  Eigen::MatrixXd x(count, columns);
  for (double& value : x.reshaped()) value = static_cast<double>(random.below(20001)) / 10000 - 1;
  Eigen::VectorXi y(count);
  for (pc::Index i = 0; i < count; ++i) y[i] = rule(x.row(i));
  return pc::make_table(x, y);
}

int checkerboard(const Eigen::RowVectorXd& x) { return x[0] * x[1] > 0 ? 1 : 0; }

Eigen::MatrixXd features_of(const pc::Classifier& classifier, const std::string& text) {
  return std::get<0>(classifier.encoder().encode(read(text, classifier.read_options(false)))).matrix();
}

}  // namespace

TEST_CASE("bins are centred ramps, a rank is their sum, and being missing is a feature") {
  const pc::Table table = read("x,c\n0,a\n10,b\n30,a\n0,b\nNA,b\n");
  pc::Classifier binned({.bins = 4});
  binned.fit(table);
  const auto& bins = std::get<pc::feature::Bins>(binned.encoder().parts()[0]);
  CHECK(bins.edges == pc::List<double>{0, 10, 30});
  const Eigen::MatrixXd ramps{{-0.5, -0.25}, {0, -0.25}, {0.5, 0.5}, {0.5, 0.75}, {0.5, -0.25}};
  const Eigen::MatrixXd found = features_of(binned, "-7\n5\n25\n1e9\nNA\n");
  CHECK(found.leftCols(2).isApprox(bins.height * ramps));
  CHECK(values(found.col(2)) == Values{0, 0, 0, 0, 1});
  CHECK(binned.encoder().feature_name(1) == "x from 10 to 30");

  pc::Classifier ranked({.ranks = true});
  ranked.fit(table);
  CHECK(values(features_of(ranked, "10\n1e9\n").col(0)) == Values{0, 2});
}

TEST_CASE("a column that is nearly always 0 still has its other values cut into bins") {
  pc::Classifier classifier({.bins = 8});
  classifier.fit(read(lines(700, [](int i) { return std::to_string(i % 20 == 0 ? i : 0) + "," + label(i); })));
  CHECK(classifier.encoder().dimension() >= 5);
}

TEST_CASE("a narrow svmlight file gets the bins that its table does") {
  const auto row = [](const char* first, const char* second) {
    return [=](int i) {
      return label(i) + first + std::to_string(i % 7 + 1) +
             (i % 2 == 0      ? second + std::to_string(i)
              : *first == ',' ? ",0"
                              : "");
    };
  };
  const pc::Table pairs = read(lines(90, row(" 1:", " 2:")));
  const pc::Table table = read(lines(90, row(",", ",")), {.header = false, .label = "1"});
  pc::Classifier from_pairs({.bins = 5});
  pc::Classifier from_table({.bins = 5});
  from_pairs.fit(pairs);
  from_table.fit(table);
  CHECK(values(from_pairs.scores(pairs)) == values(from_table.scores(table)));
  CHECK(from_pairs.probabilities({"2:8", "1:3", "77:1"}) == from_table.probabilities({3, 8}));
}

TEST_CASE("idf takes the log of a count, weighs rare indices more, and gives rows of length 1") {
  pc::Classifier classifier({.idf = true});
  classifier.fit(read("a 1:1 2:1\nb 1:5\nb 1:2\n"));
  const Eigen::MatrixXd row =
      std::get<1>(classifier.encoder().encode(read("1:3 2:-1\n", classifier.read_options(false)))).matrix();
  CHECK(row.isApprox(Eigen::RowVector3d(0, std::log(4), -std::log(2) * (1 + std::log(2))).normalized(), 1e-6));
  CHECK_THROWS_WITH(classifier.fit(read("1,a\n2,b\n")), says("for svmlight"));
}

TEST_CASE("the simplest model that suits a table is chosen, the same on any threads, and its settings train it again") {
  const auto chosen_for = [](const pc::Table& table) {
    pc::Classifier classifier;
    classifier.fit(table);
    pc::Classifier threaded = pc::Classifier::choosing({.threads = 3});
    threaded.fit(table);
    pc::Classifier direct(classifier.settings());
    direct.fit(table);
    REQUIRE(pc::saved_text(threaded) == pc::saved_text(classifier));
    REQUIRE(pc::saved_text(direct) == pc::saved_text(classifier));
    REQUIRE(classifier.choice().estimate->accuracy() > 0.85);
    return classifier.settings();
  };
  pc::detail::Random noise(9);
  const pc::Settings plane = chosen_for(uniform_table(
      1, 300, 6, [&](const auto& x) { return x.sum() + static_cast<double>(noise.below(100)) / 100 > 0.5; }));
  CHECK((!plane.kernel && plane.bins == 0));
  CHECK(chosen_for(uniform_table(1, 600, 3, checkerboard)).kernel);
  CHECK(chosen_for(uniform_table(1, 13000, 3, checkerboard)).landmarks == 1024);
}

TEST_CASE("on noise the estimate stays at chance, although a choice was made") {
  double mean = 0;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    pc::Classifier classifier;
    classifier.fit(uniform_table(seed, 200, 8, [i = 0](const auto& /*x*/) mutable { return i++ % 2; }));
    mean += classifier.choice().estimate->accuracy() / 50;
  }
  CHECK(mean == Approx(0.5).margin(0.015));
}

TEST_CASE("probabilities come near the true ones, whether the model is chosen, given or streamed") {
  const auto chance = [](double x) { return 1 / (1 + std::exp(-3 * x)); };
  pc::detail::Random coin(4);
  const std::string text = lines(4000, [&](int /*i*/) {
    const double x = static_cast<double>(coin.below(2001)) / 1000 - 1;
    return pc::to_text(x) + (static_cast<double>(coin.below(1000)) < 1000 * chance(x) ? ",yes" : ",no");
  });
  std::array classifiers{pc::Classifier(), pc::Classifier(pc::Settings{}), pc::Classifier()};
  classifiers[0].fit(read(text));
  classifiers[1].fit(read(text));
  std::istringstream stream(text);
  pc::fit_stream(classifiers[2], stream);
  for (const pc::Classifier& classifier : classifiers) {
    for (const double x : {-0.8, 0.2, 0.6}) CHECK(classifier.probabilities({x})[1] == Approx(chance(x)).margin(0.06));
    CHECK(classifier.probabilities(read("0.2\n", classifier.read_options(false))).row(0).transpose() ==
          classifier.probabilities({0.2}));
  }
}

TEST_CASE("columns are ranked by what the model needs, and not by their rare values") {
  const pc::Table table = read("rare,noise,signal,c\n" + lines(600, [](int i) {
                                 return (i % 40 == 0 ? "r" + std::to_string(i) : "usual") + "," +
                                        std::to_string(i * 7 % 11) + "," +
                                        (i % 3 == 0 || i % 17 == 0 ? "up," : "down,") + label(i);
                               }));
  pc::Classifier classifier;
  classifier.fit(table);
  const pc::Importance& importance = classifier.importance();
  CHECK((importance.held_out && importance.columns[0].column == "signal" && importance.columns[0].accuracy > 0.3));
  CHECK(importance.columns[1].log_loss < importance.columns[0].log_loss / 10);
}

TEST_CASE("a table whose bins would not fit in memory is trained in parts, and the shares of the work only grow") {
  const pc::Table table = uniform_table(1, 30000, 2, [](const auto& x) { return std::abs(x[0]) > 0.5 ? 1 : 0; });
  pc::Classifier classifier({.epochs = 1, .bins = 512});
  std::vector<double> shares;
  CHECK(classifier.fit(table, {.share = [&](double share) { shares.push_back(share); }}).visits == 30000);
  CHECK(classifier.evaluate(table).accuracy() > 0.98);
  CHECK((shares.size() > 20 && std::is_sorted(shares.begin(), shares.end()) && shares.back() == 1));
}

TEST_CASE("two columns that tell only together are found among many that tell nothing") {
  pc::Classifier classifier;
  classifier.fit(uniform_table(1, 1500, 40, checkerboard));
  CHECK(classifier.choice().estimate->accuracy() > 0.9);
}

TEST_CASE("the latest rows are not held out if they lack a class") {
  const auto method = [](int last_default) {
    pc::Classifier classifier;
    classifier.fit(read("d,x,c\n" + lines(100, [&](int i) {
                          return std::to_string(1900 + i) + "-01-01," + std::to_string(i % 5) +
                                 (i % 5 == 0 && i < last_default ? ",bad" : ",good");
                        })));
    return classifier.choice().method;
  };
  CHECK_THAT(method(100), says("latest 20 rows"));
  CHECK_THAT(method(70), says("5-fold"));
}

TEST_CASE("patience works for an exact kernel and a compact one") {
  const pc::Table iris = pc::read_table(PERCEPTRON_SOURCE "/examples/data/iris.csv");
  for (const bool compact : {false, true}) {
    pc::Classifier classifier(
        {.kernel = {{pc::kernel::Rbf{0}}}, .stop_when_clean = false, .patience = 2, .compact = compact});
    CHECK(classifier.fit(iris).reason == pc::StopReason::HeldOut);
  }
}

TEST_CASE("a kernel model of a wide table has its columns ranked") {
  pc::Classifier classifier({.kernel = {{pc::kernel::Laplacian{1}}}, .relevance = 2, .compact = true});
  classifier.fit(uniform_table(1, 60, 2000, [](const auto& x) { return x[1500] > 0 ? 1 : 0; }));
  CHECK(classifier.importance().columns.at(0).column == "column 1501");
}

TEST_CASE("awkward tables are still learnt from") {
  pc::Classifier classifier;
  // One fold has no row of the second class.
  classifier.fit(read(lines(30, [](int i) { return std::to_string(i * i % 31) + (i == 7 ? ",rare" : ",usual"); })));
  CHECK((!classifier.choice().estimate && classifier.probabilities({3})[1] > 0.5));
  // Every column is constant, and one class has a single row.
  classifier.fit(read(lines(40, [](int i) { return "5,same," + (i == 0 ? "odd" : label(i)); }), {.header = false}));
  CHECK(classifier.probabilities({5, "same"}).sum() == Approx(1));
  // A value far beyond those of training is only far away.
  classifier.fit(uniform_table(1, 300, 2, checkerboard));
  CHECK(classifier.probabilities({1e300, -1e300}).sum() == Approx(1));
  CHECK_THROWS_WITH(pc::Classifier({.whiten = true}).fit(read("1,a\n2,b\n")), says("for a compact model"));
  CHECK_THROWS_WITH(pc::Classifier({.bins = 4, .ranks = true}).fit(read("1,a\n2,b\n")), says("choose one"));
}
