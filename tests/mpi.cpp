// Run under mpirun with any number of ranks. Every rank runs every test.

#include <perceptron/features/survey.hpp>
#include <perceptron/io.hpp>
#include <perceptron/mpi.hpp>

#include "plain_loop.hpp"

namespace {

struct World {
  int rank = 0;
  int size = 1;
  World() {
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    std::atexit([] { MPI_Finalize(); });  // NOLINT(cert-err33-c)
  }
};

const World& world() {
  static const World one;
  return one;
}

/// The rows that `owner` gives to this rank; the others get weight 0.
template <class X, class Y, class Owner>
auto share(const X& x, const Y& y, const Owner& owner) {
  return pc::view(x, y, Eigen::VectorXd(Eigen::VectorXd::NullaryExpr(x.rows(), [&](pc::Index i) {
                    return owner(i) % world().size == world().rank ? 1.0 : 0.0;
                  })));
}

template <class Model>
void require_same_everywhere(const Model& model, const pc::Report& report) {
  const std::string own = pc::saved_text(model) + std::to_string(report.updates) + " " + std::to_string(report.epochs) +
                          std::string(to_string(report.reason));
  std::uint64_t first = std::hash<std::string>{}(own);
  MPI_Bcast(&first, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  REQUIRE(first == std::hash<std::string>{}(own));
}

constexpr auto dealt = [](pc::Index i) { return i; };

}  // namespace

TEST_CASE("separable data converges, however the rows are shared") {
  const Sample<double> two(1, 200, 5, 1, 0, 1);
  const Sample<double> three(2, 200, 5, 3, 0, 1);
  for (const pc::Keep keep : {pc::Keep::Last, pc::Keep::Average}) {
    const auto check = [](auto model, const Sample<double>& data, const auto& owner) {
      const auto rows = share(data.x, data.y, owner);
      auto alone = model;
      const pc::Report report = pc::mpi::fit(MPI_COMM_WORLD, model, rows, until_clean(20000));
      require_same_everywhere(model, report);
      CHECK(report.converged);
      CHECK(pc::accuracy(model, data.dense()) == 1);
      if (world().size == 1) {
        CHECK((alone.fit(data.dense(), until_clean(20000)) == report &&
               values(planes_of(alone)) == values(planes_of(model))));
      }
    };
    const pc::Options options{.order = pc::Order::Shuffle, .keep = keep};
    check(pc::Perceptron<double>(options), two, dealt);
    check(pc::Perceptron<double>(options), two, [&](pc::Index i) { return two.y[i] > 0 ? 1 : 0; });
    check(pc::MulticlassPerceptron<double>(pc::Multiclass::Joint, options), three, [](pc::Index /*i*/) { return 1; });
    check(pc::MulticlassPerceptron<double>(pc::Multiclass::Joint, options), three, dealt);
  }
}

TEST_CASE("the average is over every visit on every rank") {
  const Sample<double> data(3, 101, 4);
  const int ranks = world().size;
  Eigen::MatrixXd mixed = Eigen::MatrixXd::Zero(1, 5);
  Eigen::MatrixXd sum = mixed;
  for (int epoch = 0; epoch < 3; ++epoch) {
    Eigen::MatrixXd next = Eigen::MatrixXd::Zero(1, 5);
    for (int rank = 0; rank < ranks; ++rank) {
      pc::Perceptron<double> own(mixed.row(0).head(4), mixed(0, 4));
      double rows = 0;
      for (pc::Index i = rank; i < 101; i += ranks, ++rows) {
        own.learn(data.x.row(i) * M_PI, data.y[i]);
        sum += planes_of(own);
      }
      next += planes_of(own) * rows / 101;
    }
    mixed = next;
  }
  pc::Perceptron<double> model({.keep = pc::Keep::Average});
  const pc::Matrix<double, Eigen::RowMajor> x = data.x * M_PI;  // far from ties, which rounding would decide
  pc::mpi::fit(MPI_COMM_WORLD, model, share(x, data.y, dealt), pc::stop::MaxEpochs{3});
  CHECK(planes_of(model).isApprox(sum / 303, 1e-12));
}

TEST_CASE("one rank's error or stop is every rank's") {
  Sample<double> data(4, 40, 3);
  const auto rows = share(data.x, data.y, dealt);
  pc::Perceptron<double> model({1, 2, 3}, 4);
  data.x(7, 2) = HUGE_VAL;
  CHECK_THROWS_WITH(pc::mpi::fit(MPI_COMM_WORLD, model, rows), says("row 7, column 2 is NaN or infinite"));
  data.x(7, 2) = 0;
  data.y[5] = 0;
  CHECK_THROWS_WITH(pc::mpi::fit(MPI_COMM_WORLD, model, rows), says("row 5 has label 0"));
  CHECK(values(planes_of(model)) == Values{1, 2, 3, 4});
  data.y[5] = 1;
  const auto impatient = [](const pc::Progress& progress) { return world().rank == 0 && progress.epochs == 2; };
  CHECK(pc::mpi::fit(MPI_COMM_WORLD, model, rows, impatient).epochs == 2);
  const auto throws_a_number = [](const pc::Progress& /*progress*/) { return world().rank == 0 ? throw 7 : false; };
  CHECK_THROWS(pc::mpi::fit(MPI_COMM_WORLD, model, rows, throws_a_number));
}

TEST_CASE("a failed MPI call is an error") {
  const Sample<double> data(4, 40, 3);
  pc::Perceptron<double> model;
  static_cast<void>(world());
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  CHECK_THROWS_WITH(pc::mpi::fit(MPI_COMM_NULL, model, data.dense()), says("MPI"));
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

TEST_CASE("averaged accuracy is within a point of one process", "[public]") {
  static_cast<void>(world());
  const std::string folder = data_folder();
  if (folder.empty()) return;
  for (const std::string name : {"a9a", "news20"}) {
    // A Classifier's scaling, on all the rows.
    const pc::Table train = pc::read_table(folder + name);
    const pc::Table test = pc::read_table(folder + name + ".t", {.like = train.schema});
    pc::detail::TableSurvey survey(train, {});
    survey.add(train, pc::detail::all_rows(train));
    const auto scaled = [&](const pc::Table& table) { return std::get<1>(survey.fit().encode(table)); };
    const auto x = scaled(train);
    const auto test_x = scaled(test);

    pc::MulticlassPerceptron<double> alone(pc::Multiclass::Joint,
                                           {.order = pc::Order::Shuffle, .keep = pc::Keep::Average});
    auto mixed = alone;
    alone.fit(pc::view(x.matrix(), train.class_ids), pc::stop::MaxEpochs{20});
    pc::mpi::fit(MPI_COMM_WORLD, mixed, share(x.matrix(), train.class_ids, [](pc::Index i) { return i / 100; }),
                 pc::stop::MaxEpochs{20});
    const auto rows = pc::view(test_x.matrix(), test.class_ids);
    if (world().rank == 0) {
      std::cout << name << ": " << pc::accuracy(mixed, rows) << ", alone " << pc::accuracy(alone, rows) << '\n';
    }
    CHECK(pc::accuracy(mixed, rows) > pc::accuracy(alone, rows) - 0.01);
  }
}
