#!/usr/bin/env python3
"""Runs our benchmarks and their peers side by side, and prints the tables of docs/performance.md.

It needs micromamba, with which it installs the peers from conda-forge under build/peers.
"""

import argparse
import functools
import json
import math
import os
import pathlib
import re
import shutil
import subprocess
import sys
import time

ROOT = pathlib.Path(__file__).resolve().parents[1]
SCRATCH = ROOT / "build/peers"
# These two, if set, make OpenBLAS use slower kernels.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
ENVIRONMENT.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

# For each case, its title and the ratio that we aim at.
HEADLINE = {
    "fit/fashion0/epochs:10": ("Fashion-MNIST, one class, 10 epochs", 2.5),
    "fit/fashion0/epochs:10/scalar:float": ("the same in float", 2),
    "fit/fashion/epochs:10/scheme:joint": ("Fashion-MNIST, 10 classes, joint", 3),
    "fit/fashion/epochs:10/scheme:ovr": ("Fashion-MNIST, one-vs-rest", 10),
    "fit/noisy-1000000-16-2/epochs:10": ("1M x 16, noisy, 10 epochs", 3),
    "fit/gap-1000000-8-0.001": ("1M x 8, gap 0.001, to convergence", 25),
    "fit/gap-100000-100-0.01": ("100k x 100, gap 0.01, to convergence", 12),
    "fit/sonar.all-data": ("sonar to convergence, primal", 5),
    "dual/sonar.all-data": ("sonar to convergence, dual", 20),
    "fit/a9a/epochs:10": ("a9a, sparse, 10 epochs", 2),
    "fit/news20/epochs:10/scheme:ovr": ("news20, sparse, one-vs-rest", 6),
    "rbf/fashion": ("Fashion-MNIST, RBF", 10),
    "rbf_predict/fashion": ("predict, RBF", 10),
    "predict/fashion/scheme:joint": ("predict, 10 classes", 3),
    "predict/fashion0": ("predict, binary", None),
    "read/news20": ("read svmlight", 8),
    "read/table.csv": ("read CSV", 2),
    "separability/sonar.all-data": ("separability, sonar", 2),
    "separability/mushrooms": ("separability, mushrooms", 2),
    "separability/a9a": ("separability, a9a", 2),
}

# For each filter, a case that it is meant for, and the filters that are off on both sides because they would hide it.
FILTERS = {
    "dots": ("fit/sonar.all-data", ["anchor"]),
    "lengths": ("fit/fashion0/epochs:1", ["dots"]),
    "anchor": ("fit/gap-1000000-8-0.001", []),
    "bytes": ("fit/fashion0/epochs:10", []),
    "tile": ("fit/fashion/epochs:10/scheme:joint", []),
    "kept_sums": ("dual/a9a@3000/epochs:5", []),
}


def output(*command):
    return subprocess.run(list(map(str, command)), env=ENVIRONMENT, check=True, stdout=subprocess.PIPE, text=True, cwd=ROOT).stdout


def seconds_for(*command):
    start = time.perf_counter()
    output(*command)
    return time.perf_counter() - start


def set_up():
    if not shutil.which("micromamba"):
        sys.exit("compare.py needs micromamba on the PATH")
    output(ROOT / "run", "need", "liblinear-tools")
    output(ROOT / "run", "bench", "--benchmark_list_tests")
    output("cmake", "--build", "--preset", "bench", "--target", "perceptron_program", "-j", os.cpu_count())
    for name, packages in ("python", ["scikit-learn=1.9.1", "pyarrow", "scipy"]), ("mlpack", ["mlpack=4.7.0", "cereal", "python=3.10"]):
        if not (SCRATCH / name).exists():
            output("micromamba", "create", "-y", "-q", "-p", SCRATCH / name, "-c", "conda-forge", *packages)
    library = SCRATCH / "mlpack/lib"
    if not (SCRATCH / "mlpack_peer").exists():
        output("c++", "-std=c++20", "-O3", "-march=native", "-DNDEBUG", "-DARMA_DONT_USE_WRAPPER", "-isystem", SCRATCH / "mlpack/include",
               "bench/mlpack_peer.cpp", "-o", SCRATCH / "mlpack_peer", library / "libopenblas.so.0", f"-Wl,-rpath,{library}")
    (SCRATCH / "data").mkdir(exist_ok=True)


@functools.cache
def benchmark(data, pattern, repeats, *switches):
    text = output(ROOT / "build/bench/bench/perceptron_bench", f"--data={data}", *switches, f"--benchmark_filter=^{pattern}/real_time$",
                  "--benchmark_format=json", "--benchmark_min_time=0.02", f"--benchmark_repetitions={repeats}")
    return [run for run in json.loads(text)["benchmarks"] if run["run_type"] == "iteration"]


def ours(data, name, *switches):
    """Like the peers, the best of a few runs. RBF prediction uses the model of the training case before it."""
    pattern = re.sub("^rbf(_predict)?", "rbf(_predict)?", name)
    repeats = 1 if name.startswith(("rbf", "dual/a9a@30000")) else 3
    runs = [run for run in benchmark(data, pattern, repeats, *switches) if run["name"] == f"{name}/real_time"]
    if runs[0].get("error_occurred"):
        sys.exit(f"{name}: {runs[0]['error_message']}")
    return {**runs[0], "seconds": min(run["real_time"] for run in runs) / 1000}


def peers(data, name, mine):
    task, dataset, *rest = name.split("/")
    case = dict(part.split(":") for part in rest)
    folder = SCRATCH / "data"
    for needed in [dataset] * (task != "read") + ["fashion-test"] * (task == "rbf"):
        if not (folder / f"{needed}.shape").exists():
            output(ROOT / "build/bench/bench/perceptron_bench", f"--data={data}", f"--export={needed}={folder}")
    epochs, results = int(mine.get("epochs", 1)), {}
    if not (task == "fit" and case.get("scheme") == "joint" and name in HEADLINE):  # it has one-vs-rest only
        results = json.loads(output(SCRATCH / "python/bin/python", "bench/peers.py", name, folder, epochs, mine.get("label", "")))
    dense = not (folder / f"{dataset}.starts").exists()
    if task in ("fit", "dual", "predict") and dense and case.keys() <= {"epochs", "scalar", "scheme"} and case.get("scheme") != "ovr":
        seconds = output(SCRATCH / "mlpack_peer", folder / dataset, task, epochs, case.get("scalar", "double"))
        results["mlpack"] = {"seconds": float(seconds)}
    for peer, result in results.items():
        if "check" in result and not math.isclose(result["check"], mine["check"], rel_tol=1e-6 if task == "separability" else 1e-12, abs_tol=1e-9):
            sys.exit(f"{name}: {peer} gives {result['check']}, we give {mine['check']}")
    return results


def table(header, rows):
    print("\n" + "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows]), flush=True)


def ms(result):
    return "" if not result else f"{result['seconds'] * 1000:.3g}" if result["seconds"] < 0.9995 else f"{result['seconds'] * 1000:,.0f}"


def chart(path, ratios):
    """Horizontal bars on a logarithmic axis."""
    def x(ratio):
        return round(290 + 150 * math.log10(max(ratio, 1)), 1)

    bottom = 34 + 22 * len(ratios)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="800" height="{bottom + 28}" font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="white"/><text x="290" y="20" font-size="15">Times faster than the fastest peer, one thread</text>']
    for tick in 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000:
        parts.append(f'<path d="M{x(tick)} 30V{bottom}" stroke="#ddd"/><text x="{x(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}</text>')
    for i, (title, ratio) in enumerate(ratios):
        y = 34 + 22 * i
        parts.append(f'<text x="282" y="{y + 13}" text-anchor="end">{title}</text><rect x="290" y="{y}" width="{x(ratio) - 290:.1f}" height="17" '
                     f'fill="#0072B2"/><text x="{x(ratio) + 5}" y="{y + 13}">{ratio:.3g}</text>')
    path.write_text("\n".join(parts) + "\n</svg>\n")


def filter_gains(data):
    rows = []
    for name, (case, others) in FILTERS.items():
        on, off = (ours(data, case, *(f"--off={each}" for each in switched)) for switched in (others, [*others, name]))
        rows.append([f"`{name}`", f"`{case}`", ms(on), ms(off), f"{off['seconds'] / on['seconds']:.1f}x"])
    table(["filter", "case", "with it", "without", "gain"], rows)


def file_to_model(data):
    def best(*command):
        times = []
        while len(times) < 3 and sum(times) < 1:
            times.append(seconds_for(*command))
        return {"seconds": min(times)}

    program, model, rows = ROOT / "build/bench/perceptron", SCRATCH / "model", []
    for name in "a9a", "news20", "dna.scale", "pendigits", "svmguide1":
        train = [program, "train", data / name, "--model", model]
        row = [name, ms(best(*train, "--threads", 1, "--form", "primal")), ms(best(*train))]
        row.append(f"{json.loads(output(program, 'eval', data / f'{name}.t', '--model', model, '--json'))['accuracy']:.1%}")
        fastest = min(("1", "2"), key=lambda solver: best("liblinear-train", "-q", "-B", 1, "-s", solver, data / name, model)["seconds"])
        row.append(ms(best("liblinear-train", "-q", "-B", 1, "-s", fastest, data / name, model)))
        rows.append([*row, f"{float(output('liblinear-predict', data / f'{name}.t', model, os.devnull).split()[2][:-1]):.1f}%"])
    table(["file", "`--form primal`, one thread", "defaults", "test accuracy", "LIBLINEAR", "test accuracy"], rows)


def compile_times():
    """The README's example, against the least that a program can do with Eigen/Core and against the same example on it."""
    start = "#include <iostream>\n#include <Eigen/Core>\nint main() { "
    sources = {
        "the README's example": (ROOT / "examples/readme.cpp").read_text(),
        "the same by hand, on `Eigen/Core`": start + """
            const Eigen::MatrixXd x{{3, 3}, {4, 3}, {1, 1}};
            const Eigen::Vector3d y{1, 1, -1};
            Eigen::VectorXd w = Eigen::VectorXd::Zero(2);
            double b = 0;
            for (bool clean = false; !std::exchange(clean, true);)
              for (int i = 0; i < 3; ++i)
                if (y[i] * (x.row(i).dot(w) + b) <= 0) w += y[i] * x.row(i).transpose(), b += y[i], clean = false;
            std::cout << w.transpose() << b << (w.dot(Eigen::Vector2d{4, 3}) + b > 0); }""",
        "printing one dot product, on `Eigen/Core`": start + "Eigen::Vector2d w{1, 1}, x{4, 3}; std::cout << w.transpose() << w.dot(x); }",
    }
    flags, times = output("pkg-config", "--cflags", "eigen3").split(), dict.fromkeys(sources, math.inf)
    for name in [*sources] * 9:
        (SCRATCH / "timed.cpp").write_text("#include <utility>\n" + sources[name])
        times[name] = min(times[name], seconds_for("c++", "-std=c++20", "-O2", "-Iinclude", *flags, SCRATCH / "timed.cpp", "-o", SCRATCH / "timed"))
    table(["program", "seconds", "the README's example takes"], [[name, f"{t:.2f}", f"{max(times.values()) / t:.2f}x"] for name, t in times.items()])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=pathlib.Path, required=True, help="the folder of public data files")
    parser.add_argument("--only", default="", help="run the cases whose names contain this")
    parser.add_argument("--quick", action="store_true", help="leave out RBF on all of Fashion-MNIST, which takes ten minutes")
    parser.add_argument("--chart", type=pathlib.Path, help="write the headline ratios here as SVG")
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    set_up()
    names = [line.removesuffix("/real_time") for line in output(ROOT / "build/bench/bench/perceptron_bench", "--benchmark_list_tests").split()]
    rows, ratios, later = {}, {}, {}
    for name in names:
        task = name.split("/")[0]
        if arguments.only not in name or "threads" in name or task in ("stream", "classifier_one") or (arguments.quick and task.startswith("rbf") and "@" not in name):
            continue
        print(name, file=sys.stderr)
        mine, others = ours(data, name), {}
        if task == "rbf_predict":
            others = later.pop(name, {})
        elif name in HEADLINE or not (task in ("sum", "plain", "gram", "plain_gram", "dual") or "pocket" in name or "wide" in name):
            others = peers(data, name, mine)
        if task == "rbf":
            later[name.replace("rbf", "rbf_predict")] = {peer: result["then"] for peer, result in others.items()}
            print(f"{name}: test accuracy {mine['accuracy']:.2%}, SVC {others['scikit-learn']['accuracy']:.2%}")
        two = ours(data, f"{name}/threads:2") if f"{name}/threads:2" in names else None
        fastest = min(others, key=lambda peer: others[peer]["seconds"], default=None)
        if fastest:
            ratios[name] = others[fastest]["seconds"] / mine["seconds"]
        memory = "/".join(f"{result['peak_MB']:.0f}" for result in (mine, others.get("scikit-learn", others.get(fastest, {}))) if "peak_MB" in result)
        rest = ", ".join(f"{peer} {ms(result)}" for peer, result in others.items() if peer != "scikit-learn")
        rows[name] = [ms(mine), ms(two), ms(ours(data, name, "--width=32")), ms(others.get("scikit-learn")), rest, memory,
                      (f"{ratios[name]:.3g}" if ratios[name] < 999 else f"{ratios[name]:,.0f}") if fastest else ""]

    header = ["case", "ours", "2 threads", "AVX2", "scikit-learn", "other peers", "MB", "ratio"]
    headline = [name for name in HEADLINE if name in rows]
    table([*header, "aim"], [[HEADLINE[name][0], *rows[name], HEADLINE[name][1] or ""] for name in headline])
    counted = [ratios[name] for name in headline if name.split("/")[0] in ("fit", "dual", "rbf", "read")]
    if counted:
        print(f"\nGeometric mean of the training and loading cases: {math.prod(counted) ** (1 / len(counted)):.1f}x")
    table(header, [[f"`{name}`", *row] for name, row in rows.items() if name not in HEADLINE])
    if arguments.chart:
        chart(arguments.chart, [(HEADLINE[name][0], ratios[name]) for name in headline])
    if not arguments.only:
        filter_gains(data)
        file_to_model(data)
        compile_times()


if __name__ == "__main__":
    main()
