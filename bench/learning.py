#!/usr/bin/env python3
"""Trains on some rows, teaches the rest one at a time with `perceptron learn`, and prints the tables of docs/learning.md."""

import csv
import json
import random
import statistics

from compare import SCRATCH, table
from programs import main, measured


def write(name, header, rows):
    with open(SCRATCH / name, "w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return SCRATCH / name


def accuracies(program, header, rows, first, test, seed, options=()):
    """On the test file: after training on the first share of the shuffled rows, and after each quarter of the rest."""
    rows, model = random.Random(seed).sample(rows, len(rows)), SCRATCH / "model"
    score = lambda: 100 * json.loads(measured(program, "eval", test, "--model", model, "--json").text)["accuracy"]
    count = int(first * len(rows))
    measured(program, "train", write("train.csv", header, rows[:count]), "--model", model, *options)
    found = [score()]
    for quarter in range(4 if first < 1 else 0):
        measured(program, "learn", write("train.csv", header, rows[count + quarter::4]), "--model", model)
        found.append(score())
    return found


def read(path):
    with open(path, newline="") as file:
        header, *rows = csv.reader(file)
    return header, rows


def mean_of(runs):
    return [statistics.mean(column) for column in zip(*runs)]


def texts(program, data):
    sets, columns = ("banking", "sst2", "ag", "waimai"), []
    for name in sets:
        train, test = read(data / f"text/{name}.train.csv"), data / f"text/{name}.test.csv"
        taught = mean_of(accuracies(program, *train, 0.25, test, seed) for seed in range(5))
        columns.append([f"{value:.1f}" for value in (taught[0], taught[-1], *accuracies(program, *train, 1, test, 0))])
    table(["test accuracy, %", *sets], [list(row) for row in zip(("trained on a quarter of the rows", "then taught the rest", "trained on all"), *columns)])


def tables(program, data):
    """Row i is in fold i mod 3. The worst change is that of the mean of the folds, at any of the four checks."""
    lines = []
    for title, options in ("chosen", []), ("--form primal", ["--form", "primal"]):
        results = {}
        for path in sorted((data / "tables").glob("*.csv")):
            header, rows = read(path)
            results[path.stem] = mean_of(accuracies(program, header, [row for i, row in enumerate(rows) if i % 3 != fold], 0.6,
                                                    write("test.csv", header, rows[fold::3]), fold, options) for fold in range(3))
        change, name = min((min(found) - found[0], name) for name, found in results.items())
        mean = mean_of(results.values())
        lines.append([title, f"{mean[0]:.1f}%", f"{mean[-1]:.1f}%", f"{change:.1f}, {name}"])
    table(["model", "trained on 60% of the rows", "then taught the rest", "worst change"], lines)


if __name__ == "__main__":
    main(__doc__, "learning", [], {"texts": texts, "tables": tables})
