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

from shapes import shapes

ROOT = pathlib.Path(__file__).resolve().parents[1]
SCRATCH = ROOT / "build/peers"
# These two, if set, make OpenBLAS use slower kernels.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
ENVIRONMENT.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

# Each real data set once, in a job that a peer runs by the same algorithm.
REAL = {
    "fit/fashion/epochs:10/scheme:joint": "Fashion-MNIST, 10 classes, joint",
    "fit/a9a/epochs:10": "a9a, sparse",
    "fit/news20/epochs:10/scheme:ovr": "news20, sparse, one-vs-rest",
    "fit/sonar.all-data": "sonar, to convergence",
    "fit/optdigits.tra/epochs:20/scheme:ovr/order:shuffle/keep:average": "optdigits, one-vs-rest, averaged",
}
OTHER_JOBS = {
    "predict/fashion/scheme:joint": "predict Fashion-MNIST, 10 classes",
    "predict/fashion0": "predict it, two classes",
    "predict/news20/scheme:joint": "predict news20",
    "learn/fashion0": "learn Fashion-MNIST a row at a time",
    "rbf/fashion@6000": "RBF on 6000 images",
    "rbf_predict/fashion@6000": "predict with that",
    "read/news20": "read svmlight",
    "read/table.csv": "read CSV",
    "separability/sonar.all-data": "separability of sonar",
    "separability/a9a": "separability of a9a",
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


def best_of(*command):
    times = []
    while len(times) < 3 and sum(times) < 3:
        times.append(seconds_for(*command))
    return {"seconds": min(times)}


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
    if name.split("/")[0] in ("fit", "predict", "learn", "plain", "sum"):
        switches = (*switches, f"--case={name}")
    runs = benchmark(data, re.sub("^rbf(_predict)?", "rbf(_predict)?", name), 1 if name.startswith("rbf") else 3, *switches)
    runs = [run for run in runs if run["name"] == f"{name}/real_time"]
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
    if not (task == "fit" and case.get("scheme") == "joint"):  # It has one-vs-rest only.
        results = json.loads(output(SCRATCH / "python/bin/python", "bench/peers.py", name, folder, epochs, mine.get("label", "")))
    dense = not (folder / f"{dataset}.starts").exists()
    if task in ("fit", "dual", "predict") and dense and case.keys() <= {"epochs", "scalar", "scheme"} and case.get("scheme") != "ovr":
        seconds = output(SCRATCH / "mlpack_peer", folder / dataset, task, epochs, case.get("scalar", "double"))
        results["mlpack"] = {"seconds": float(seconds)}
    for peer, result in results.items():
        if "check" in result and not math.isclose(result["check"], mine["check"], rel_tol=1e-6 if task == "separability" else 1e-12, abs_tol=1e-9):
            sys.exit(f"{name}: {peer} gives {result['check']}, we give {mine['check']}")
    for file in folder.glob(f"{dataset}.*"):
        file.unlink()
    return results


def table(header, rows):
    print("\n" + "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows]), flush=True)


def ms(result):
    return "" if not result else f"{result['seconds'] * 1000:.3g}" if result["seconds"] < 0.9995 else f"{result['seconds'] * 1000:,.0f}"


def geometric_mean(ratios):
    return math.prod(ratios) ** (1 / len(ratios))


def chart(path, groups):
    """A row of dots for each kind of job, on a logarithmic axis."""
    def x(ratio):
        return round(230 + 280 * math.log10(ratio), 1)

    bottom = 34 + 26 * len(groups)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="820" height="{bottom + 28}" font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="white"/>',
             '<text x="230" y="20" font-size="15">Times faster than the fastest peer; each dot is one training job</text>']
    for tick in 1, 2, 5, 10, 20, 50, 100:
        parts.append(f'<path d="M{x(tick)} 30V{bottom}" stroke="#ddd"/><text x="{x(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}</text>')
    for i, (title, ratios) in enumerate(groups.items()):
        parts.append(f'<text x="180" y="{51 + 26 * i}" text-anchor="end">{title}</text>')
        parts += [f'<circle cx="{x(ratio)}" cy="{47 + 26 * i}" r="6" fill="#0072B2" fill-opacity="0.6"/>' for ratio in ratios]
    path.write_text("\n".join(parts) + "\n</svg>\n")


def side_by_side(data, name, others=None):
    """The ratio against the fastest peer, and the cells of a table."""
    mine = ours(data, name)
    others = others or peers(data, name, mine)
    fastest = min(others, key=lambda peer: others[peer]["seconds"])
    ratio = others[fastest]["seconds"] / mine["seconds"]
    print(f"{ratio:.2f} {name}", file=sys.stderr)
    return ratio, [ms(mine), f"{fastest} {ms(others[fastest])}", f"{ratio:.1f}x"], others


def floors(data, name):
    """For a job under 2x: reading its rows once an epoch and, for two classes, the textbook's loop with no checks."""
    epochs, dataset = int(ours(data, name)["epochs"]), name.split("/")[1]
    bare = None if "scheme" in name or "order" in name else ours(data, f"plain/{dataset}/epochs:{epochs}")
    return [ms({"seconds": epochs * ours(data, f"sum/{dataset}")["seconds"]}), ms(bare)]


def training(data, options):
    groups, rows = {}, []
    for kind, name in [*shapes(options.seed, options.shapes), *(("real data", name) for name in REAL)]:
        ratio, cells, _ = side_by_side(data, name)
        groups.setdefault(kind, []).append(ratio)
        rows.append([REAL.get(name, f"`{name}`"), *cells, *(floors(data, name) if ratio < 2 else ["", ""])])
    table(["job", "ours", "fastest peer", "ratio", "reading the rows", "bare loop"], rows)
    groups = dict(sorted(groups.items(), key=lambda group: (group[0] == "real data", group[0])))
    drawn = [ratio for kind, ratios in groups.items() if kind != "real data" for ratio in ratios]
    table(["rows and classes", "jobs", "geometric mean", "worst"],
          [[kind, len(ratios), f"{geometric_mean(ratios):.1f}x", f"{min(ratios):.1f}x"] for kind, ratios in {**groups, "all drawn jobs": drawn}.items()])
    if options.chart:
        chart(options.chart, groups)


def other_jobs(data, _):
    rows, others = [], None
    for name, title in OTHER_JOBS.items():
        _, cells, others = side_by_side(data, name, {peer: result["then"] for peer, result in others.items()} if "rbf_predict" in name else None)
        if name.startswith("rbf/"):
            title += f", {ours(data, name)['accuracy']:.1%} against {others['scikit-learn']['accuracy']:.1%}"
        rows.append([title, *cells])
    table(["job", "ours", "fastest peer", "ratio"], rows)


def second_core(data, _):
    program, model, large = ROOT / "build/bench/perceptron", SCRATCH / "model", ours(data, "read/table.csv")["label"]
    rows = [[title, *(ours(data, name + threads) for threads in ("", "/threads:2"))]
            for title, name in (("reading a CSV file", "read/table.csv"), ("one-vs-rest on Fashion-MNIST", "fit/fashion/epochs:10/scheme:ovr"))]
    for title, file in ("a table", data / "tables/vehicle.csv"), ("a large table", large), ("text", data / "text/shop.train.csv"):
        for command in "train", "predict":
            rows.append([f"`{command}` on {title}", *(best_of(program, command, file, "--model", model, "--threads", threads) for threads in (1, 2))])
    table(["job", "one thread", "two", "gain"], [[title, ms(one), ms(two), f"{one['seconds'] / two['seconds']:.1f}x"] for title, one, two in rows])


def filter_gains(data, _):
    rows = []
    for name, (case, others) in FILTERS.items():
        on, off = (ours(data, case, *(f"--off={each}" for each in switched)) for switched in (others, [*others, name]))
        rows.append([f"`{name}`", f"`{case}`", ms(on), ms(off), f"{off['seconds'] / on['seconds']:.1f}x"])
    table(["filter", "case", "with it", "without", "gain"], rows)


def file_to_model(data, _):
    program, model, rows = ROOT / "build/bench/perceptron", SCRATCH / "model", []
    for name in "a9a", "news20", "dna.scale", "pendigits", "svmguide1":
        train = [program, "train", data / name, "--model", model]
        row = [name, ms(best_of(*train, "--threads", 1, "--form", "primal")), ms(best_of(*train))]
        row.append(f"{json.loads(output(program, 'eval', data / f'{name}.t', '--model', model, '--json'))['accuracy']:.1%}")
        fastest = min(("1", "2"), key=lambda solver: best_of("liblinear-train", "-q", "-B", 1, "-s", solver, data / name, model)["seconds"])
        row.append(ms(best_of("liblinear-train", "-q", "-B", 1, "-s", fastest, data / name, model)))
        rows.append([*row, f"{float(output('liblinear-predict', data / f'{name}.t', model, os.devnull).split()[2][:-1]):.1f}%"])
    table(["file", "`--form primal`, one thread", "defaults", "test accuracy", "LIBLINEAR", "test accuracy"], rows)


def compile_times(*_):
    flags = output("pkg-config", "--cflags", "eigen3").split()
    (SCRATCH / "dot.cpp").write_text("#include <iostream>\n#include <Eigen/Core>\nint main() { Eigen::Vector2d w{1, 1}; std::cout << w.transpose() << w.dot(w); }")
    (SCRATCH / "load.cpp").write_text('#include <perceptron/classifier.hpp>\nint main() { std::cout << perceptron::Classifier::load("m").predict({1, 2}); }')
    sources = {"one dot product, on `Eigen/Core`": SCRATCH / "dot.cpp", "the README's example": "examples/readme.cpp",
               "loading a `Classifier` and predicting": SCRATCH / "load.cpp", "examples/table.cpp, which trains one": "examples/table.cpp"}
    table(["program", "seconds"], [[name, f"{best_of('c++', '-std=c++20', '-O2', '-Iinclude', *flags, '-c', source, '-o', os.devnull)['seconds']:.1f}"]
                                   for name, source in sources.items()])


def main():
    parts = {"training": training, "jobs": other_jobs, "files": file_to_model, "threads": second_core, "filters": filter_gains, "compiling": compile_times}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=pathlib.Path, required=True, help="the folder of public data files")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    parser.add_argument("--seed", type=int, default=100, help="for the drawn jobs. Tune on those below 100, and publish the others")
    parser.add_argument("--shapes", type=int, default=40, help="how many jobs to draw")
    parser.add_argument("--chart", type=pathlib.Path, help="write the training ratios here as SVG")
    options = parser.parse_args()
    set_up()
    for name in options.only:
        parts[name](options.data.resolve(), options)


if __name__ == "__main__":
    main()
