"""Each likely misuse must fail to compile, with at most two errors, of which one names the cause.

Arguments: the compiler and its flags.
"""

import concurrent.futures
import platform
import subprocess
import sys

PRELUDE = """#include <perceptron/perceptron.hpp>
namespace pc = perceptron;
struct NoLabel { int size() const; int dimension() const; Eigen::VectorXd features(long) const; };
struct NotConst { int size() const; int dimension() const; Eigen::VectorXd features(long); int label(long) const; };
void use(const pc::Dataset<double, 2>& data, Eigen::MatrixXd X, Eigen::VectorXi y, pc::Perceptron<double> model) {
"""
MISUSES = {
    "pc::Perceptron<int> whole;": "Real",
    "pc::Perceptron<float>().fit(data);": "different scalar types",
    "model.predict(Eigen::Vector2f(1, 2));": "different scalar types",
    "pc::Perceptron<double, 3>().fit(data);": "differs from the model's Dim",
    "model.fit(NoLabel{});": "needs an integer label(i) const",
    "model.fit(NotConst{});": "needs features(i) const",
    "model.fit(X, y);": "write fit(view(X, y))",
    "model.fit(pc::view(X, Eigen::VectorXd(3)));": "labels must be integers",
    "model.fit(data, 100);": "one stop policy",
    "model.fit(data, [](const auto& update) { return void(update.row); });": "on_update",
    "model.fit(data, pc::on_update([](int, int) {}));": "an observer takes one argument",
    "pc::DualPerceptron<double, pc::kernel::Rbf>().to_primal();": "needs the linear kernel",
    "auto k = [](double a) { return a; }; pc::DualPerceptron<double, decltype(k)>(k).fit(data);": "a kernel takes two Eigen vectors",
    "-std=c++17": "compile with -std=c++20",
    "-std=c++11": "compile with -std=c++20",
}
if platform.machine() == "x86_64":
    MISUSES["-mfpmath=387"] = "-mfpmath=sse"


def fault(misuse):
    flags, code = ([misuse], "") if misuse.startswith("-") else ([], misuse)
    done = subprocess.run([*sys.argv[1:], *flags, "-fsyntax-only", "-xc++", "-"], input=PRELUDE + code + "}", capture_output=True, text=True)
    errors = [line for line in done.stderr.splitlines() if "error:" in line]
    if len(errors) > 2 or not any(MISUSES[misuse] in line for line in errors):
        return f"{misuse}\n" + "\n".join(line[:300] for line in errors[:5])
    return None


with concurrent.futures.ThreadPoolExecutor(2) as pool:
    faults = [text for text in pool.map(fault, MISUSES) if text]
print("\n\n".join(faults) or f"{len(MISUSES)} misuses each get a short message")
sys.exit(bool(faults))
