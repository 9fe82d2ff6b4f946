// Classifier: encoding from the training rows only, splits, and streaming against training in memory.

#include <condition_variable>
#include <perceptron/classifier.hpp>
#include <set>

#include "../io/tables.hpp"

namespace {

Values encoded(const pc::Classifier& classifier, const std::string& text) {
  const pc::Table table = read(text, classifier.read_options(false));
  return std::visit([](const auto& store) { return values(Eigen::MatrixXd(store.matrix())); },
                    classifier.encoder().encode(table));
}

/// A Sample as svmlight or CSV, sorted by class if asked.
std::string text_of(const Sample<double>& data, bool svmlight, bool sorted = false) {
  std::vector<std::string> lines;
  for (pc::Index i = 0; i < data.y.size(); ++i) {
    std::string line = std::to_string(data.y[i]);
    for (pc::Index j = 0; j < data.x.cols(); ++j) {
      if (!svmlight || data.x(i, j) != 0) {
        line += (svmlight ? " " + std::to_string(j + 1) + ":" : ",") + pc::to_text(data.x(i, j));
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
  const std::filesystem::path path = pc::detail::fresh_name_in(std::filesystem::temp_directory_path());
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
  CHECK_THROWS_WITH(classifier.fit(read("0.1 1:1\n0.2 1:2\n0.3 1:3\n0.4 1:4\n0.5 1:5\n")), says("like a measurement"));
  CHECK(classifier.predict({2.0}) == "b");
}

TEST_CASE("a column that is constant up to rounding weighs nothing") {
  pc::Classifier classifier;
  for (const char* text :
       {"1,0.3,a\n3,0.30000000000000004,b\n", "1,0,a\n3,5.551115123125783e-17,b\n", "1,7,a\n3,7,b\n"}) {
    classifier.fit(read(text));
    CHECK(encoded(classifier, "3,0.31\n") == Values{1, 0});
  }
  classifier.fit(read("1,1.000000001,a\n1,1.000000002,b\n"));
  CHECK(classifier.predict({1, 1.000000002}) == "b");
}

TEST_CASE("among categories, spellings are matched and being missing is a value") {
  pc::Classifier classifier;
  classifier.fit(read("w,c\nFemale,a\nfemale.,a\nNA,b\n,b\nAA,c\nAa,a\nAA,c\n", {.header = true}));
  CHECK(std::get<pc::feature::Category>(classifier.encoder().parts()[0]).values.names() ==
        std::vector<std::string>{"", "AA", "Aa", "Female"});
  CHECK(classifier.missing_cells() == 2);
  CHECK(encoded(classifier, "ＦＥＭＡＬＥ\n?\naa\n") == Values{0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0});
  CHECK(classifier.predict({std::nullopt}) == "b");
}

TEST_CASE("dates become the month, weekday and hour that vary, and the latest can be held out") {
  const pc::Table table =
      read("d,c\n2024-02-29 23:10,a\n2024-01-01 23:00,b\n2024-01-02 23:00,a\n,b\n2024-01-03 23:00,b\n");
  pc::Classifier classifier;
  classifier.fit(table);
  const pc::Encoder& encoder = classifier.encoder();
  std::vector<std::string> names;
  const Values cells = encoded(classifier, "25 Dec 1969 9:00\nNA\n");
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (cells[at] == 1) names.push_back(encoder.feature_name(static_cast<pc::Index>(at) % encoder.dimension()));
  }
  CHECK(names == std::vector<std::string>{"d in December", "d on Thursday", "d is missing"});
  CHECK(pc::latest(table, table.schema.column("d"), 0.4)->test == pc::List<int>{0, 4});
  const pc::Table one_day = read("d,c\n2024-01-01,a\n2024-01-01,b\n2024-01-01,a\n");
  CHECK_FALSE(pc::latest(one_day, one_day.schema.column("d"), 0.2));
}

TEST_CASE("values that training never saw are counted, and another column's are an error") {
  pc::Classifier classifier;
  classifier.fit(read("colour,shape,c\nred,round,a\nblue,flat,b\nred,flat,a\nblue,other,b\n"));
  const auto unknown = [&](const std::string& text) {
    return classifier.encoder().unknown_values(read(text, classifier.read_options(false)));
  };
  const pc::UnknownValues found = unknown("green,round\ngreen,\nred,flat\n");
  CHECK((found.by_column.size() == 1 && found.by_column.at("colour").count == 2 &&
         found.by_column.at("colour").example == "green"));
  std::string rare_first = "blue,other\n";
  for (int i = 0; i < 30; ++i) rare_first += "red,round\n";
  CHECK(read(rare_first, classifier.read_options(false)).size() == 31);
  CHECK_NOTHROW(classifier.predict({"other", "flat"}));
  CHECK_THROWS_WITH(unknown("round,red\nflat,blue\n"),
                    says("\"colour\" holds values such as \"round\", which in training were those of \"shape\""));
  CHECK_THROWS_WITH(unknown("round,round\nflat,flat\n"), says("those of \"shape\""));
  CHECK_THROWS_WITH(classifier.predict({"round", "red"}), says("those of \"shape\""));
}

TEST_CASE("labels of which none is a class are an error that shows both sets") {
  pc::Classifier classifier;
  classifier.fit(read("1,no\n2,yes\n"));
  std::istringstream other("1,0\n2,1\n");
  CHECK_THROWS_WITH(classifier.evaluate_file(other), says("It has \"0\", \"1\", and the model has \"no\", \"yes\""));
  std::istringstream stops("1,No.\n2,YES\n3,\n");
  const pc::Evaluation result = classifier.evaluate_file(stops);
  CHECK((result.accuracy() == 1 && result.left_out.unlabelled == 1));
}

TEST_CASE("a column that was empty in training may hold anything later") {
  pc::Classifier classifier;
  classifier.fit(read("x,note,c\n1,,a\n3,,b\n"));
  CHECK(encoded(classifier, "3,urgent\n3,5\n") == Values{1, 0, 1, 0});
  CHECK(classifier.predict({3, "urgent"}) == "b");
}

TEST_CASE("indices that are far apart take memory only for those that occur") {
  pc::Classifier classifier;
  classifier.fit(read("a 60000000:2\nb 1:1 2000000:4\n"));
  CHECK(classifier.encoder().dimension() == 3);
  CHECK(classifier.encoder().feature_name(2) == "60000000");
  CHECK(encoded(classifier, "5:9 60000000:1\n") == Values{0, 0, 1});
  CHECK(classifier.predict({"2000000:1", "1:1"}) == "b");
}

TEST_CASE("a table made in memory trains the model that its file does, and one row is predicted as in a table") {
  const Sample<double> data(3, 90, 3, 3);
  std::vector<std::vector<pc::Value>> rows;
  std::string text = "id,x,w,d,c\n";
  for (int i = 0; i < 90; ++i) {
    const std::string date = "2024-0" + std::to_string(1 + i % 9) + "-1" + std::to_string(i % 7);
    rows.push_back({i, i % 9 == 0 ? std::nan("") : data.x(i, 0), data.x(i, 1) > 0 ? "up" : "down", date, data.y[i]});
    for (const pc::Value& value : rows.back()) text += value.text() + ",";
    text.back() = '\n';
  }
  const pc::Table made = pc::make_table({"id", "x", "w", "d", "c"}, rows);
  pc::Classifier from_memory;
  pc::Classifier from_file;
  from_memory.fit(made);
  from_file.fit(read(text));
  CHECK(values(from_memory.scores(made)) == values(from_file.scores(read(text))));
  CHECK(pc::cross_validate(made, {}, 3).accuracy() == pc::cross_validate(read(text), {}, 3).accuracy());
  const Eigen::VectorXi ids = from_file.predict_ids(pc::make_table({}, rows, from_file.read_options(false)));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string& expected = from_file.classes()[ids[static_cast<pc::Index>(i)]];
    REQUIRE(from_file.predict({rows[i][1], rows[i][2], rows[i][3]}) == expected);
    REQUIRE(from_file.predict({rows[i][0], rows[i][1].text(), rows[i][2], rows[i][3]}) == expected);
  }
  CHECK_THROWS_WITH(pc::make_table({"a", "b"}, {{1, "x"}, {2}}), says("line 2: there are 1 values for 2 columns"));
  CHECK_THROWS_WITH(from_file.predict({HUGE_VAL, "up", "2024-01-01"}), says("is infinite"));
}

TEST_CASE("an Eigen matrix and labels make a table, dense or sparse") {
  const Sample<double> data(3, 90, 4, 3);
  pc::Classifier from_file;
  pc::Classifier from_matrix;
  const Eigen::SparseMatrix<double> sparse = data.x.sparseView();
  from_file.fit(read(text_of(data, true)));
  from_matrix.fit(pc::make_table(sparse, data.y));
  CHECK(pc::saved_text(from_matrix) == pc::saved_text(from_file));
  CHECK(from_matrix.predict_ids(pc::make_table(sparse, from_matrix.schema())) ==
        from_file.predict_ids(read(text_of(data, true))));

  Eigen::MatrixXd x{{1, 5}, {2, std::nan("")}, {8, 5}, {9, 6}};
  const std::vector<std::string> labels{"low", "low", "high", "high"};
  from_matrix.fit(pc::make_table(x, labels, {"a", "b"}));
  CHECK((from_matrix.predict({8.5, 5.5}) == "high" && from_matrix.missing_cells() == 1));
  CHECK(values(from_matrix.predict_ids(pc::make_table(x, from_matrix.schema()))) == Values{1, 1, 0, 0});
  CHECK_THROWS_WITH(pc::make_table(x, data.y), says("4 rows but 90 labels"));
  x(1, 1) = HUGE_VAL;
  CHECK_THROWS_WITH(pc::make_table(x, labels), says("row 1, column 1 is infinite"));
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

TEST_CASE("a file sorted by class streams well, and a pipe gives what the file gives") {
  const std::string text = text_of(Sample<double>(1, 6000, 8, 3), true, true);
  const TemporaryFile file(text);
  pc::Classifier classifier(pc::Settings{});
  classifier.fit(read(text));
  const double in_memory = classifier.evaluate(read(text)).accuracy();
  CHECK(pc::fit_stream(classifier, file.path, {}, {.chunk_bytes = 20000}).training.accuracy() > in_memory - 0.015);
  const std::string from_file = pc::saved_text(classifier);

  const auto pipe = [&](const std::string& content, const pc::StreamOptions& options) {
    std::istringstream in(content);
    return pc::fit_stream(classifier, in, {}, options);
  };
  CHECK(pipe(text, {.chunk_bytes = 20000}).rows == 6000);
  CHECK(pc::saved_text(classifier) == from_file);
  const pc::StreamOptions told{20000, {"0", "1", "2"}, 8};
  CHECK_THROWS_WITH(pipe(text + "7 1:1\n", told), says("the class \"7\", which is not one of those given"));
  CHECK_THROWS_WITH(pipe(text + "1 9:1\n", told), says("past the highest given"));

  std::string late = "x,w,c\n";  // The column that tells the class is empty for a long time.
  for (int i = 0; i < 20000; ++i) {
    late += std::string("1,") + (i < 10000 ? ",a\n" : i % 2 == 0 ? "even,b\n" : "odd,c\n");
  }
  CHECK(pipe(late, {.chunk_bytes = 20000}).training.accuracy() == 1);
}

TEST_CASE("a stored Step keeps the planes of its moment") {
  std::vector<pc::Step> steps;
  std::vector<Values> planes;
  pc::Classifier(pc::Settings{})
      .fit(read(text_of(Sample<double>(1, 30, 3), true)), pc::Watch{.update = [&](const pc::Step& step) {
             steps.push_back(step);
             planes.push_back(values(step.planes()));
           }});
  REQUIRE(steps.size() > 2);
  for (std::size_t i = 0; i < steps.size(); ++i) REQUIRE(values(steps[i].planes()) == planes[i]);
}

TEST_CASE("watching progress leaves one-vs-rest its threads") {
  pc::Settings settings{.scheme = pc::Multiclass::OneVsRest, .epochs = 3};
  settings.options.threads = 2;
  std::mutex mutex;
  std::condition_variable changed;
  std::set<std::thread::id> threads;
  // The first thread waits for the second, so that it cannot take every class itself.
  const auto progress = [&](const pc::Progress& /*progress*/) {
    std::unique_lock lock(mutex);
    if (!threads.insert(std::this_thread::get_id()).second) return;
    changed.notify_all();
    changed.wait_for(lock, std::chrono::seconds(20), [&] { return threads.size() > 1; });
  };
  pc::Classifier(settings).fit(read(text_of(Sample<double>(1, 300, 5, 6), true)), pc::Watch{.progress = progress});
  CHECK(threads.size() == 2);
}
