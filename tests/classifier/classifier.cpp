// Classifier: encoding from the training rows only, splits, and streaming against training in memory.

#include <perceptron/classifier.hpp>

#include "../test.hpp"

namespace {

pc::Table read(const std::string& text, const pc::ReadOptions& options = {}) {
  std::istringstream in(text);
  return pc::read_table(in, options);
}

Values encoded(const pc::Classifier& classifier, const std::string& text) {
  const pc::Table table = read(text, classifier.read_options(false));
  return std::visit([](const auto& store) { return values(Eigen::MatrixXd(store.matrix())); },
                    classifier.encoder().encode(table, pc::detail::all_rows(table)));
}

/// A Sample as svmlight or CSV, sorted by class if asked.
std::string text_of(const Sample<double>& data, bool svmlight, bool sorted = false) {
  std::vector<std::string> lines;
  for (pc::Index i = 0; i < data.y.size(); ++i) {
    std::string line = std::to_string(data.y[i]);
    for (pc::Index j = 0; j < data.x.cols(); ++j) {
      if (!svmlight || data.x(i, j) != 0) {
        line += (svmlight ? " " + std::to_string(j + 1) + ":" : ",") + pc::detail::to_text(data.x(i, j));
      }
    }
    lines.push_back(line + (svmlight ? "\n" : i % 3 == 0 ? ",odd\n" : ",even\n"));
  }
  if (sorted) std::sort(lines.begin(), lines.end());
  return std::accumulate(lines.begin(), lines.end(), std::string());
}

class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& text) { pc::write_file(path, text); }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { std::filesystem::remove(path); }
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("perceptron-" + std::to_string(getpid()));
};

}  // namespace

TEST_CASE("a table is standardised, filled and one-hot by the training rows only") {
  const pc::Table table = read("n,w,c\n1,red,a\n3,blue,b\nNA,red,b\n900,green,z\n");
  pc::Classifier classifier;
  classifier.fit(table, pc::List<int>{0, 1, 2});
  CHECK(classifier.classes().names() == std::vector<std::string>{"a", "b"});
  CHECK(classifier.missing_cells() == 1);
  CHECK(encoded(classifier, "5,blue\n?,green\n") == Values{3, 1, 0, 0, 0, 0});
  CHECK(classifier.predict({"1", "red"}) == "a");
  std::istringstream unlabelled("W,n\nred,1\nblue,3\n");
  CHECK(classifier.predict_file(unlabelled) == std::vector<std::string>{"a", "b"});
  CHECK(classifier.evaluate(table).accuracy() == 0.75);
  CHECK(classifier.evaluate(table).baseline() == 0.5);
  CHECK_THROWS_WITH(classifier.predict({"one", "red"}), says("a word among numbers"));
  CHECK_THROWS_WITH(classifier.predict({1.0}), says("has 1 values, but the model takes 2"));
  CHECK_THROWS_WITH(classifier.predict_ids(read("w,n,c\nred,1,a\n")), says("read_options"));
}

TEST_CASE("svmlight is scaled by magnitude, thin rows are normalised, and unseen features weigh nothing") {
  pc::Classifier classifier;
  classifier.fit(read("a 1:2 3:-8\nb 1:-4\n"));
  CHECK(encoded(classifier, "1:1 2:7 3:2 9:1\n") == Values{0, 0.25, 0, 0.25});
  CHECK(classifier.predict({"1:-4"}) == "b");
  CHECK(classifier.predict({2, 0, -8}) == "a");
  classifier.fit(read("a 1:2\nb 300:4\n"));
  const Values row = encoded(classifier, "1:6 2:100 300:16\n");
  CHECK((row[1] == 0.6 && row[2] == 0 && row[300] == 0.8));
}

TEST_CASE("columns of any size are standardised") {
  pc::Classifier classifier;
  for (const char* text :
       {"1e-200,a\n3e-200,b\n", "1e200,a\n3e200,b\n", "1700000000000000000,a\n1700000000000002048,b\n"}) {
    CHECK(classifier.fit(read(text)).converged);
  }
}

TEST_CASE("a Classifier names what cannot be learnt from, and stays as it was") {
  pc::Classifier classifier;
  CHECK_THROWS_WITH(classifier.predict({1.0}), says("call fit first"));
  classifier.fit(read("1,a\n2,b\n"));
  CHECK_THROWS_WITH(classifier.fit(read("1,a\n2,a\n")), says("only one class"));
  CHECK_THROWS_WITH(classifier.fit(read("id,x,c\np,1,a\nq,2,b\nr,3,a\ns,4,b\n")), says("--ignore"));
  CHECK(classifier.predict({2.0}) == "b");
}

TEST_CASE("splits are seeded and stratified") {
  const pc::Table iris = pc::read_table(PERCEPTRON_SOURCE "/examples/data/iris.csv");
  const pc::Split split = pc::holdout(iris, 0.2, 1);
  for (int k = 0; k < 3; ++k) {
    CHECK(std::count_if(split.test.begin(), split.test.end(), [&](int row) { return row / 50 == k; }) == 10);
  }
  CHECK(split.test == pc::holdout(iris, 0.2, 1).test);
  CHECK(split.test != pc::holdout(iris, 0.2, 2).test);
  const pc::Evaluation folds = pc::cross_validate(iris, {}, 7);
  CHECK((folds.confusion.rows(0) == 50 && folds.rows() == 150 && folds.accuracy() > 0.9));
}

TEST_CASE("streaming in file order gives the model that training in memory does") {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    Sample<double> data(seed, 300, 6, seed % 3 == 0 ? 1 : 3, seed < 12 ? 10 : 0);
    if (seed % 3 == 2) data.x.col(0) = (data.y.array() == 1).cast<double>() * 9;  // one class finishes early
    const TemporaryFile file(text_of(data, seed % 2 == 0));
    const pc::ReadOptions options{.label = seed % 2 == 0 ? "" : "1"};
    const pc::Settings settings{.options = {.keep = seed % 8 == 7 ? pc::Keep::Last : pc::Keep::Average, .threads = 2},
                                .scheme = seed % 3 == 2 ? pc::Multiclass::OneVsRest : pc::Multiclass::Joint,
                                .balanced = seed % 5 == 0,
                                .epochs = 60};
    pc::Classifier in_memory(settings);
    pc::Classifier streamed(settings);
    const pc::Report report = in_memory.fit(pc::read_table(file.path, options));
    REQUIRE(pc::Report(pc::fit_stream(streamed, file.path, options, {.chunk_bytes = 1500})) == report);
    REQUIRE(pc::saved_text(streamed) == pc::saved_text(in_memory));
  }
}

TEST_CASE("a file sorted by class streams well; a pipe says what it saw and what it needs") {
  const std::string text = text_of(Sample<double>(1, 6000, 8, 3), true, true);
  const TemporaryFile file(text);
  pc::Classifier classifier;
  classifier.fit(read(text));
  const double in_memory = classifier.evaluate(read(text)).accuracy();
  const pc::StreamReport report = pc::fit_stream(classifier, file.path, {}, {.chunk_bytes = 20000});
  CHECK(report.training.accuracy() > in_memory - 0.015);
  CHECK(report.warning.empty());

  const auto pipe = [&](const std::string& content, const pc::StreamOptions& options) {
    std::istringstream in(content);
    return pc::fit_stream(classifier, in, {}, options);
  };
  const pc::StreamOptions told{20000, {"0", "1", "2"}, 8};
  CHECK_THROWS_WITH(pipe(text, {.chunk_bytes = 20000}), says("needs --classes A,B,... and --features"));
  CHECK_THAT(pipe(text, told).warning, says("sorted by class: \"0\" is 100%"));
  const pc::StreamReport mixed = pipe(text_of(Sample<double>(1, 6000, 8, 3), true), told);
  CHECK((mixed.warning.empty() && mixed.rows == 6000 && mixed.epochs == 1));
  CHECK(classifier.evaluate(read(text)).accuracy() > in_memory - 0.05);
  CHECK_THROWS_WITH(pipe(text + "7 1:1\n", told), says("line 6001: the class \"7\" is new"));
  CHECK_THROWS_WITH(pipe(text + "1 9:1\n", told), says("past --features"));
}
