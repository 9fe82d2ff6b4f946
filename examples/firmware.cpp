// An online classifier for a microcontroller: no heap, no exceptions, no threads.

#include <perceptron/models/primal.hpp>

namespace {

volatile float sensors[8];  // NOLINT: these stand for memory-mapped registers
volatile int teacher;       // NOLINT: -1 or +1 while a label is given, else 0
volatile int output;        // NOLINT

}  // namespace

int main() {
  perceptron::error_handler = [](const char* /*message*/) {
    for (;;) output = 0;  // wait for the watchdog
  };
  perceptron::Perceptron<float, 8> model(Eigen::Vector<float, 8>::Zero(), 0);
  for (;;) {
    Eigen::Vector<float, 8> x;
    for (int j = 0; j < 8; ++j) x[j] = sensors[j];
    if (const int label = teacher; label != 0) model.learn(x, label);
    output = model.predict(x);
  }
}
