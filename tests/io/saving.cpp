// A saved model comes back bit for bit, and a damaged file never gives one.

#ifndef _WIN32
#include <sys/resource.h>
#endif

#include <csignal>
#include <perceptron/classifier.hpp>

#include "../plain_loop.hpp"

namespace {

template <class Model>
Model parse(const std::string& text) {
  std::istringstream in(text);
  return pc::load<Model>(in);
}

template <class Model>
Model round_trip(const Model& model) {
  const std::string text = pc::saved_text(model);
  auto loaded = parse<Model>(text);
  REQUIRE(pc::saved_text(loaded) == text);
  return loaded;
}

std::string fixture(const std::string& name, const std::string& ending = ".v1.model") {
  std::string text;
  pc::Input(PERCEPTRON_SOURCE "/tests/io/fixtures/" + name + ending).read(text, 1 << 16);
  return text;
}

template <class Model>
Model load_whole_only(const std::string& text) {
  for (std::size_t length = 0; length < text.size(); ++length) {
    REQUIRE_THROWS_AS(parse<Model>(text.substr(0, length)), pc::Error);
  }
  return parse<Model>(text);
}

struct Commas : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
};

}  // namespace

TEST_CASE("five epochs, save, load and five more equal ten") {
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Commas));
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const pc::Options options{
        .learning_rate = 0.1, .order = all_orders[seed % 4], .seed = ~seed, .keep = static_cast<pc::Keep>(seed % 3)};
    const auto check = [](auto whole, const auto& data) {
      auto half = whole;
      whole.fit(data.dense(), pc::stop::MaxEpochs{10});
      half.fit(data.dense(), pc::stop::MaxEpochs{5});
      half = round_trip(half);
      half.partial_fit(data.dense(), pc::stop::MaxEpochs{5});
      REQUIRE(values(planes_of(half)) == values(planes_of(whole)));
    };
    check(pc::Perceptron<long double>(options), Sample<long double>(seed, 50, 4));
    check(pc::MulticlassPerceptron<float>(static_cast<pc::Multiclass>(seed % 2), options),
          Sample<float>(seed, 50, 4, 3));
  }
  std::locale::global(before);
}

TEST_CASE("dual models come back with the same scores") {
  const Sample<double> data(1, 60, 5);
  pc::DualPerceptron<double, pc::kernel::Any> model({pc::kernel::Polynomial{3, 0.1, 2}}, {.keep = pc::Keep::Vote});
  model.fit(data.sparse(), pc::stop::MaxEpochs{3});
  const auto loaded = round_trip(model);
  CHECK(values(loaded.decision_batch(data.x)) == values(model.decision_batch(data.x)));
  CHECK(values(loaded.alpha()) == values(model.alpha()));
}

TEST_CASE("sparse weights are stored sparsely") {
  pc::Perceptron<double> model;
  Eigen::SparseVector<double> x(1 << 20);
  x.insert(77) = 5e-324;
  model.learn(x, +1);
  CHECK(pc::saved_text(model).size() < 400);
  CHECK(round_trip(model).weights()[77] == 5e-324);
}

TEST_CASE("version 1 files of each kind open whole, and not when cut short at any byte") {
  CHECK(values(planes_of(load_whole_only<pc::Perceptron<double>>(fixture("perceptron")))) == Values{1, 1, -3});
  CHECK(values(load_whole_only<pc::DualPerceptron<double>>(fixture("dual")).alpha()) == Values{2, 0, 5});
  const Eigen::MatrixXf corners{{0, 0}, {4, 0}, {0, 4}};
  CHECK(values(load_whole_only<pc::MulticlassPerceptron<float>>(fixture("multiclass")).predict_batch(corners)) ==
        Values{0, 1, 2});
  CHECK(values(load_whole_only<pc::MulticlassDualPerceptron<float, pc::kernel::Rbf>>(fixture("multiclass-dual"))
                   .predict_batch(corners)) == Values{0, 1, 2});
  const auto classifier = load_whole_only<pc::Classifier>(fixture("classifier"));
  CHECK(classifier.predict({"1", "red"}) == "small \"one\"");
  CHECK(classifier.predict({"9", "blue"}) == "large");
}

// Each NAME.scores is what the release that wrote NAME.model printed for NAME.rows.
TEST_CASE("a Classifier of any version gives the scores that it gave when it was saved, also once saved again") {
  for (const std::string name : {"words.v1", "unscaled.v1", "kernel.v1", "sparse.v1", "kinds.v2", "packed.v2",
                                 "bins.v3", "whitened.v3", "narrow.v3", "idf.v3", "text.v3", "taught.v3"}) {
    CAPTURE(name);
    const auto loaded = load_whole_only<pc::Classifier>(fixture(name, ".model"));
    for (const pc::Classifier& classifier : {loaded, round_trip(loaded)}) {
      std::istringstream rows(fixture(name, ".rows"));
      const Eigen::MatrixXd scores = classifier.scores(pc::read_table(rows, classifier.read_options(false)));
      std::istringstream printed(fixture(name, ".scores"));
      std::vector<double> expected;
      for (std::string line; std::getline(printed, line);) {
        std::istringstream cells(line.substr(line.find(',') + 1));
        for (std::string cell; std::getline(cells, cell, ',');) expected.push_back(pc::parse_number(cell).value());
      }
      REQUIRE(std::ssize(expected) == scores.size());
      const Eigen::VectorXd gaps =
          scores.reshaped<Eigen::RowMajor>() - Eigen::Map<Eigen::VectorXd>(expected.data(), scores.size());
      // Kernel values and logarithms may differ between builds in their last bits.
      const pc::Settings& settings = classifier.settings();
      CHECK(gaps.cwiseAbs().maxCoeff() <= (settings.compact ? 1e-5 : settings.kernel || settings.idf ? 1e-12 : 0));
    }
  }
  CHECK_THROWS_WITH(parse<pc::Classifier>(fixture("classifier")).probabilities({"1", "red"}), says("train it again"));
  CHECK_FALSE(parse<pc::Classifier>(fixture("unscaled")).settings().scale);
  CHECK(parse<pc::Classifier>(fixture("unscaled")).settings().scheme == pc::Multiclass::OneVsRest);
}

TEST_CASE("a Classifier's file has its settings") {
  const std::string saved = fixture("kinds", ".v2.model");
  const pc::Settings settings = parse<pc::Classifier>(saved).settings();
  CHECK((settings.epochs == 7 && settings.balanced && settings.options.seed == 5 && !settings.stop_when_clean));
  CHECK((settings.consecutive->count() == 90 && settings.max_updates->count() == 500 && settings.patience == 4));
  CHECK((settings.start_bias == 0.5 && !settings.kernel));
  CHECK(parse<pc::Classifier>(fixture("packed", ".v2.model")).settings().kernel == pc::kernel::Any{pc::kernel::Rbf{0}});
}

TEST_CASE("each kind of damage has its message") {
  const auto damaged = [](const std::string& from, const std::string& to) {
    std::string text = fixture("perceptron");
    return parse<pc::Perceptron<double, 2>>(text.replace(text.find(from), from.size(), to));
  };
  CHECK_THROWS_WITH(damaged("model 1", "model 99"), says("needs a newer perceptron"));
  CHECK_THROWS_WITH(damaged("dense 2", "dense 3"), says("line 13: the model file is damaged: the count"));
  CHECK_THROWS_WITH(damaged("dense 2 1 1", "dense 2 1 1 1"), says("more values"));
  CHECK_THROWS_WITH(damaged("dense 2 1 1", "dense 2 1 nan"), says("expected a number"));
  CHECK_THROWS_WITH(damaged("shape 1 2", "shape 1 3"), says("3 features but the model has 2"));
  CHECK_THROWS_WITH(damaged("shape 1 2", "shape 1 4000000000"), says("limit"));
  CHECK_THROWS_WITH(damaged("double", "float"), says("scalar is float, but it is being loaded as double"));
  CHECK_THROWS_WITH(parse<pc::Classifier>(fixture("dual")), says("kind is dual"));
  CHECK_THROWS_WITH(parse<pc::Classifier>("1,2,3\n"), says("not a perceptron model"));
}

TEST_CASE("a failed save leaves the earlier file whole, and nothing beside it") {
  namespace fs = std::filesystem;
  const fs::path folder = pc::detail::fresh_name_in(fs::temp_directory_path());
  fs::create_directory(folder);
  pc::save(pc::Perceptron<double>({1, 2}, 3), folder / "model");

  std::string message;
#ifdef _WIN32
  std::ifstream reader(folder / "model");  // A file that is open cannot be replaced.
#else
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{1000, usual.rlim_max};
  REQUIRE(std::signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
  setrlimit(RLIMIT_FSIZE, &tiny);
#endif
  try {
    pc::save(pc::Perceptron<double>(Eigen::VectorXd::Ones(5000), 0), folder / "model");
  } catch (const pc::Error& error) {
    message = error.what();
  }
#ifdef _WIN32
  reader.close();
#else
  setrlimit(RLIMIT_FSIZE, &usual);
#endif

  CHECK_THAT(message, says("cannot write"));
  CHECK(pc::load<pc::Perceptron<double>>(folder / "model").bias() == 3);
  CHECK(fs::remove_all(folder) == 2);
}
