#!/usr/bin/env python3
"""Runs the program with no options beside fastText, Vowpal Wabbit and scikit-learn, and prints the tables of docs/text.md.

It needs micromamba, with which it installs two of the peers from conda-forge under build/peers, and then runs itself there.
"""

import csv
import json
import random
import re
import sys
import time

from compare import SCRATCH, output, table
from programs import main, measured

SETS = "banking", "sst2", "ag", "waimai", "shop"
TOKEN = re.compile(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+|\S")


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.reader(file))[1:]


def tokens(text):
    """The peers are given our tokens, which is not timed."""
    return " ".join(TOKEN.findall(text.lower()))


def best(*command):
    """The quickest of a few runs."""
    runs = [measured(*command)]
    while len(runs) < 5 and sum(run.seconds for run in runs) < 2:
        runs.append(measured(*command))
    return min(runs)


def result(truth, predicted, training, predicting, model, start_up=0):
    assert len(predicted) == len(truth)
    return {"accuracy": 100 * sum(a == b for a, b in zip(truth, predicted)) / len(truth), "train": training.seconds - start_up,
            "predict": predicting.seconds - start_up, "model": model.stat().st_size / 1e6, "memory": training.megabytes}


def ours(program, train, test):
    model = SCRATCH / "model"
    training = best(program, "train", train, "--threads", 1, "--model", model)
    predicting = best(program, "predict", test, "--threads", 1, "--model", model)
    return result([label for _, label in rows_of(test)], predicting.text.splitlines(), training, predicting, model)


def written(paths, line):
    """Writes the two files for a peer, with the classes numbered from 1. Returns them, and the test file's numbers."""
    classes = {label: str(k + 1) for k, label in enumerate(sorted({label for _, label in rows_of(paths[0])}))}
    files = SCRATCH / "train.txt", SCRATCH / "test.txt"
    for path, file in zip(paths, files):
        rows = rows_of(path)
        if file == files[0]:
            random.Random(0).shuffle(rows)  # Neither peer shuffles, and banking is sorted by class.
        file.write_text("".join(line(classes[label], tokens(text)) + "\n" for text, label in rows))
    return *files, [classes[label] for _, label in rows_of(paths[1])], len(classes)


def fasttext(*paths):
    train, test, truth, _ = written(paths, lambda label, text: f"__label__{label} {text}")
    options = "-epoch 25 -lr 0.5 -wordNgrams 2 -dim 20 -bucket 1000000 -thread 1 -verbose 0".split()
    training = best("fasttext", "supervised", "-input", train, "-output", SCRATCH / "fasttext", *options)
    predicting = best("fasttext", "predict", SCRATCH / "fasttext.bin", test)
    return result(truth, predicting.text.replace("__label__", "").split(), training, predicting, SCRATCH / "fasttext.bin")


def vowpal_wabbit(*paths):
    """Its start-up, which is that of Python, is taken off."""
    train, test, truth, classes = written(paths, lambda label, text: f"{label} | " + text.replace(":", "COLON").replace("|", "BAR"))
    command, model = [sys.executable, "-m", "vowpalwabbit", "--quiet"], SCRATCH / "vw.model"
    start_up = min(best(*command, "-d", "/dev/null", "-b", 1).seconds for _ in range(4))
    options = f"--oaa {classes} --ngram 2 -b 22 --loss_function logistic --passes 5 -c -k --holdout_off".split()
    training = best(*command, "-d", train, "-f", model, *options)
    predicting = best(*command, "-d", test, "-t", "-i", model, "-p", SCRATCH / "vw.out")
    return result(truth, (SCRATCH / "vw.out").read_text().split(), training, predicting, model, start_up)


def scikit_learn(train, test):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC
    model = make_pipeline(TfidfVectorizer(token_pattern=TOKEN.pattern, ngram_range=(1, 2)), LinearSVC())
    start = time.perf_counter()
    model.fit(*zip(*rows_of(train)))
    return {"train": time.perf_counter() - start, "accuracy": 100 * model.score(*zip(*rows_of(test)))}


def against_peers(program, data):
    runners = {"ours": lambda *paths: ours(program, *paths), "fastText": fasttext, "Vowpal Wabbit": vowpal_wabbit, "scikit-learn": scikit_learn}
    results = {name: [] for name in runners}
    for text_set in SETS:
        for name, runner in runners.items():
            results[name].append(runner(data / f"text/{text_set}.train.csv", data / f"text/{text_set}.test.csv"))
    table(["test accuracy, %", *SETS, "mean"],
          [[name, *(f"{r['accuracy']:.1f}" for r in row), f"{sum(r['accuracy'] for r in row) / len(row):.2f}"] for name, row in results.items()])
    for key, title, form in (("train", "training, s", ".2f"), ("predict", "predicting the test file, s", ".3f"), ("model", "model, MB", ".1f"),
                             ("memory", "peak memory, MB", ".0f")):
        table([title, *SETS], [[name, *(format(r[key], form) for r in row)] for name, row in results.items() if key in row[0]])


def large_sets(program, data):
    """Each further copy of shop has its clauses dealt anew among the reviews of their class. The many classes are made up."""
    draw, shop = random.Random(0), rows_of(data / "text/shop.train.csv")
    clauses = {}
    for text, label in shop:
        clauses.setdefault(label, []).extend(text.split("，"))
    tenfold = shop + [("，".join(draw.choices(clauses[label], k=text.count("，") + 1)), label) for _ in range(9) for text, label in shop]
    words = ["".join(draw.choices("etaoinshrdlucmfwyp", k=draw.randint(3, 9))) for _ in range(30000)]
    topics = [draw.sample(words, 12) for _ in range(1000)]
    sentence = lambda topic: " ".join(draw.choice(topic) if draw.random() < 0.3 else words[int(30000 ** draw.random()) - 1] for _ in range(12))
    many = [(sentence(topics[k % 1000]), f"c{k % 1000}") for k in range(50000)]
    lines = []
    for name, rows in ("shop", shop), ("ten times shop", tenfold), ("1000 classes", many):
        with open(SCRATCH / "train.csv", "w", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *rows])
        for options in [], ["--stream"]:
            run = measured(program, "train", SCRATCH / "train.csv", "--threads", 1, "--model", SCRATCH / "model", "--json", *options)
            lines.append([" ".join([name, *options]), f"{len(rows):,}", f"{json.loads(run.text)['features']:,}", f"{run.seconds:.1f} s", f"{run.megabytes:.0f} MB"])
    table(["", "rows", "features", "time", "memory"], lines)


if __name__ == "__main__":
    output(SCRATCH.parents[1] / "run", "need", "fasttext")
    main(__doc__, "text", ["vowpalwabbit", "setuptools<80", "scikit-learn"], {"peers": against_peers, "large": large_sets})
