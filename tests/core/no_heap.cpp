// With a fixed Dim, learn and predict allocate nothing. Eigen asserts on an allocation of its own; the rest go through
// new.
#undef NDEBUG
#define EIGEN_NO_MALLOC

#include <cstdio>
#include <cstdlib>
#include <perceptron/models/primal.hpp>

namespace {
int allocations = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)
}  // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  return std::malloc(bytes);  // NOLINT(*-no-malloc)
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }  // NOLINT(*-no-malloc)
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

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
