// mpirun -n 4 mpi_train TRAIN TEST: each rank reads its own share of an svmlight file, and all train one model.

#include <perceptron/io.hpp>
#include <perceptron/mpi.hpp>

namespace pc = perceptron;

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  try {
    if (argc != 3) throw pc::Error("usage: mpi_train TRAIN TEST");
    // Shares must agree on the features and the classes. Here the test file, which is small, names them.
    const auto test = pc::read_svmlight(argv[2]);
    const pc::Table share = pc::Reader(argv[1], {.like = test.schema}).share(rank, ranks);

    pc::MulticlassPerceptron<double> model(pc::Multiclass::Joint,
                                           {.order = pc::Order::Shuffle, .keep = pc::Keep::Average});
    const double start = MPI_Wtime();
    const pc::Report report =
        pc::mpi::fit(MPI_COMM_WORLD, model, pc::view(share.sparse.matrix(), share.class_ids), pc::stop::MaxEpochs{20});
    if (rank == 0) {
      std::cout << report.updates << " updates in " << MPI_Wtime() - start << " s, test accuracy "
                << pc::accuracy(model, pc::view(test.sparse.matrix(), test.class_ids)) << '\n';
    }
  } catch (const pc::Error& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);  // a failed read is known to this rank only
  }
  MPI_Finalize();
}
