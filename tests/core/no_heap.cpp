// With a fixed Dim, learn and predict allocate nothing. Eigen asserts on an allocation of its own; the rest go through
// new.
#undef NDEBUG
#define EIGEN_NO_MALLOC

#include <cstdio>
#include <perceptron/models/primal.hpp>

#include "allocations.hpp"

int main() {
  const int before = allocations;
  int right = 0;
  for (const auto keep : {perceptron::Keep::Last, perceptron::Keep::Average}) {
    perceptron::Perceptron<float, 3> model({.keep = keep});
    for (int i = 0; i < 100; ++i) {
      model.learn({1, 2, 3}, +1);
      model.learn(Eigen::Matrix3f::Identity().row(0), -1);
    }
    right += model.predict({1, 2, 3}) == +1 && model.decision(std::array<float, 3>{1, 0, 0}) < 0 ? 1 : 0;
  }
  std::printf("%d allocations, %d of 2 models right\n", allocations - before, right);
  return allocations == before && right == 2 ? 0 : 1;
}
