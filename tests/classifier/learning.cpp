// Classifier::learn, on every kind of model.

#include <perceptron/classifier.hpp>

#include "../io/tables.hpp"

namespace {

pc::Classifier reopened(const pc::Classifier& classifier) {
  std::istringstream in(pc::saved_text(classifier));
  return pc::Classifier::load(in);
}

pc::Classifier fitted(const pc::Table& table, const std::optional<pc::Settings>& settings = {}) {
  pc::Classifier classifier = settings ? pc::Classifier(*settings) : pc::Classifier();
  classifier.fit(table);
  return classifier;
}

/// Rows of two numbers and a colour. The class goes by the first number, but one label in `noise` is random.
std::string noisy_rows(std::uint64_t seed, int count, int classes = 2, int noise = 5) {
  pc::detail::Random random(seed);
  return lines(count, [&](int /*i*/) {
    const pc::Index x = random.below(900);
    const pc::Index y = random.below(900);
    const pc::Index k = random.below(noise) == 0 ? random.below(classes) : x * classes / 900;
    return pc::detail::joined(x, ".5,", y, ".5,", y % 3 == 0 ? "red" : "blue", ",c", k);
  });
}

std::vector<pc::Settings> all_learners() {
  const auto with = [](pc::Keep keep) { return pc::Options{.order = pc::Order::Shuffle, .keep = keep}; };
  return {{},
          {.options = with(pc::Keep::Pocket), .scheme = pc::Multiclass::OneVsRest, .scale = false},
          {.bins = 4, .relevance = 1, .compact = true},
          {.scheme = pc::Multiclass::OneVsRest, .kernel = pc::kernel::Polynomial{}},
          {.kernel = pc::kernel::Linear{}},
          {.kernel = pc::kernel::Laplacian{}, .ranks = true, .relevance = 1, .compact = true},
          {.kernel = pc::kernel::Rbf{}, .compact = true, .whiten = true, .landmarks = 20}};
}

/// Teaches each row. A twin is saved and loaded before every call, and must not differ.
void teach_twins(pc::Classifier classifier,
                 const std::vector<std::pair<std::vector<pc::Value>, std::string>>& lessons) {
  pc::Classifier twin = classifier;
  for (const auto& [row, name] : lessons) {
    const bool was_wrong = classifier.predict(row) != name;
    REQUIRE(classifier.learn(row, name) == was_wrong);
    REQUIRE(classifier.predict(row) == name);
    twin = reopened(twin);
    twin.learn(row, name);
    REQUIRE(pc::saved_text(twin) == pc::saved_text(classifier));
  }
  for (const auto& [row, name] : lessons) CHECK(reopened(classifier).predict(row) == name);
}

}  // namespace

TEST_CASE("every model learns rows, categories and classes, and saving between calls changes nothing") {
  for (const int classes : {2, 3}) {
    std::vector<pc::Settings> learners = all_learners();
    if (classes == 2) learners.push_back({.options = {.keep = pc::Keep::Vote}, .kernel = pc::kernel::Rbf{}});
    for (const pc::Settings& settings : learners) {
      CAPTURE(classes, &settings - learners.data());
      teach_twins(fitted(read("x,y,colour,c\n" + noisy_rows(1, 80, classes)), settings),
                  {{{10, 5, "red"}, "c1"},
                   {{890, std::nullopt, "blue"}, "c0"},
                   {{10, 5, "green"}, "c0"},
                   {{1e6, 3, "red"}, "c0"},
                   {{450, 450, "green"}, "new"},
                   {{20, 7, ""}, "c1"},
                   {{451, 450, "pink"}, "newer"}});
    }
  }
}

TEST_CASE("texts, dates and svmlight rows learn new words and indices") {
  const pc::Table texts =
      read("a,when,b,c\n" + lines(40, [](int i) {
             return pc::detail::joined("the ", i % 2 == 0 ? "good" : "bad", " one is no. ", i, ",2024-01-", 10 + i % 20,
                                       ",we sold ", i, " of them,c", i % 2);
           }));
  const pc::Table pairs =
      read(lines(40, [](int i) { return pc::detail::joined("c", i % 2, " ", 1 + i % 2, ":1 ", 4 + i % 5, ":2"); }));
  for (const pc::Settings& settings :
       {pc::Settings{}, {.kernel = pc::kernel::Rbf{}}, {.kernel = pc::kernel::Rbf{}, .compact = true}}) {
    teach_twins(fitted(texts, settings), {{{"the good one", "2024-03-01", "quite unheard of"}, "c1"},
                                          {{"Überraschung", "", "the good"}, "new"}});
    teach_twins(fitted(pairs, settings),
                {{{"1:1", "3:5"}, "c1"}, {{"2:1", "60000000:1"}, "c0"}, {{"900:1", "60000000:2"}, "new"}});
  }
  teach_twins(fitted(pairs, pc::Settings{.bins = 2}), {{{"1:1", "900:1"}, "c1"}});

  pc::Classifier classifier = fitted(texts);
  classifier.learn({"a zebra escaped", "", ""}, "animals");
  classifier.learn({"the zebra bit me", "", ""}, "animals");
  CHECK(classifier.predict({"zebras", "", ""}) == "animals");
  CHECK(classifier.predict(pc::values_of(texts, 0)) == "c0");
  CHECK(classifier.probabilities(pc::values_of(texts, 7)) == classifier.probabilities(texts).row(7).transpose());
}

TEST_CASE("models of version 1 learn") {
  for (const std::string name : {"words", "kernel", "unscaled", "sparse"}) {
    const std::string path = PERCEPTRON_SOURCE "/tests/io/fixtures/" + name + ".v1";
    const pc::Classifier old = pc::Classifier::load(path + ".model");
    const pc::Table table = pc::read_table(path + ".rows", old.read_options(false));
    const std::string other = old.classes()[old.predict_ids(table)[0] == 0 ? 1 : 0];
    teach_twins(old, {{pc::values_of(table, 0), other}, {pc::values_of(table, 1), "new"}});
  }
}

TEST_CASE("a call of learn that throws changes nothing") {
  for (const pc::Settings& settings : all_learners()) {
    pc::Classifier classifier = fitted(read("x,y,colour,c\n" + noisy_rows(1, 80)), settings);
    const std::string before = pc::saved_text(classifier);
    CHECK_THROWS_WITH(classifier.learn({1, "many", "green"}, "new"), says("word among numbers"));
    CHECK_THROWS_WITH(classifier.learn({1, 2}, "new"), says("2 values"));
    CHECK_THROWS_WITH(classifier.learn({1, 2, "green"}, " "), says("label is missing"));
    if (!settings.compact) CHECK_THROWS_WITH(classifier.learn({1e300, 2, "green"}, "new"), says("overflow"));
    CHECK(pc::saved_text(classifier) == before);
  }
  CHECK_THROWS_WITH(pc::Classifier().learn({1}, "a"), says("not been trained"));
}

TEST_CASE("a stream of noisy labels never costs a point, and what learning adds is bounded") {
  const std::string header = "x,y,colour,c\n";
  for (const pc::Settings& settings : {pc::Settings{}, all_learners().back()}) {
    pc::Classifier classifier = fitted(read(header + noisy_rows(1, 600, 2, 2)), settings);
    const pc::Table stream = read(header + noisy_rows(2, 45000, 2, 2), classifier.read_options());
    const pc::Table test = read(header + noisy_rows(3, 3000, 2, 2), classifier.read_options());
    const double start = classifier.evaluate(test).accuracy();
    for (pc::Index i = 0; i < stream.size(); ++i) {
      classifier.learn(pc::values_of(stream, i), stream.schema.classes[stream.class_ids[i]]);
      if (i % 3000 == 0) CHECK(classifier.evaluate(test).accuracy() > start - 0.01);
    }
    CHECK_THAT(pc::saved_text(classifier), says("\ncorrections 10000\n"));
    if (settings.kernel)
      CHECK(std::get<4>(classifier.model()).support().size() <= 20 + pc::limits::learnt_support_rows);
    teach_twins(classifier, {{{10, 5, "red"}, "c1"}});
  }
}

TEST_CASE("where equal rows have different labels, the majority wins over the latest") {
  const auto is_yes = [](int i) {
    return (i % 4 < 2) != (i / 4 % 5 == 4);
  };  // The last row of each value is the exception.
  const pc::Table table =
      read("w,c\n" + lines(200, [&](int i) { return pc::detail::joined("v", i % 4, is_yes(i) ? ",yes" : ",no"); }));
  pc::Classifier classifier = fitted(table);
  for (int i = 0; i < 200; ++i) classifier.learn(pc::values_of(table, i), is_yes(i) ? "yes" : "no");
  CHECK((classifier.predict({"v0"}) == "yes" && classifier.predict({"v2"}) == "no" &&
         classifier.predict({"v3"}) == "yes"));
}

TEST_CASE("neither a mistyped label, a run of one class, nor undone corrections harm the rest") {
  const pc::Table table = read("x,y,colour,c\n" + noisy_rows(1, 600));
  for (const pc::Settings& settings : all_learners()) {
    CAPTURE(settings.scale, settings.compact, settings.kernel.has_value());
    pc::Classifier classifier = fitted(table, settings);
    const double start = classifier.evaluate(table).accuracy();
    classifier.learn({450, 450, "red"}, "typo");
    classifier.learn({10, 10, "red"}, "c1");
    for (const int x : {20, 30, 40, 50}) {
      for (const char* name : {"c1", "c0"}) classifier.learn({x, 10, "red"}, name);
    }
    CHECK(classifier.predict({10, 10, "red"}) == "c1");
    for (int i = 0; i < 2000; ++i) classifier.learn({450 + i % 449, i % 899, "blue"}, "c1");
    CHECK(classifier.evaluate(table).accuracy() > start - 0.01);
  }
}

TEST_CASE("a model of many rows learns a new category from a few") {
  pc::Classifier classifier = fitted(read("x,y,colour,c\n" + noisy_rows(1, 5000)), pc::Settings{});
  for (int i = 0; i < 10; ++i) classifier.learn({300 + i, 70 * i, "green"}, "c1");
  CHECK((classifier.predict({333, 111, "green"}) == "c1" && classifier.predict({333, 111, "red"}) == "c0"));
}

TEST_CASE("a kernel that is given directly gets a gamma from the rows, unless it has one") {
  const pc::Table table = read("x,y,colour,c\n" + noisy_rows(1, 60));
  const auto kernel_from = [&](const pc::Settings& settings) {
    return std::get<2>(fitted(table, settings).model()).kernel();
  };
  const pc::kernel::Any one{pc::kernel::Rbf{1}};
  CHECK(kernel_from({.kernel = pc::kernel::Rbf{}}) == kernel_from({.kernel = pc::kernel::Any{pc::kernel::Rbf{0}}}));
  CHECK(kernel_from({.kernel = pc::kernel::Rbf{}}) != one);
  CHECK(kernel_from({.kernel = pc::kernel::Rbf{.gamma = 1}}) == one);
  CHECK(kernel_from({.kernel = pc::kernel::Any{pc::kernel::Rbf{}}}) == one);
}
