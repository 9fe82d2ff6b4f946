#!/usr/bin/env python3
"""Runs the program with no options beside LightGBM and scikit-learn, and prints the tables of docs/choosing.md.

It needs micromamba, with which it installs the peers from conda-forge under build/peers, and then runs itself there.
"""

import json
import time

from compare import SCRATCH, table
from programs import main, measured

TEST_FILES = {"as-published/adult.data": "as-published/adult.test", "optdigits.tra": "optdigits.tes",
              **{name: name + ".t" for name in ("a9a", "dna.scale", "news20", "pendigits", "svmguide1")}}


def train(program, path):
    """From the file to a saved model on one thread, as a whole process."""
    return measured(program, "train", path, "--threads", 1, "--model", SCRATCH / "model")


def evaluate(program, path):
    result = json.loads(measured(program, "eval", path, "--model", SCRATCH / "model", "--json").text)
    return 100 * result["accuracy"], result["log_loss"]


def peers():
    from lightgbm import LGBMClassifier
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    return {"LightGBM": LGBMClassifier(n_jobs=1, verbose=-1), "random forest": RandomForestClassifier(random_state=0),
            "logistic regression": LogisticRegression(max_iter=1000)}


def peer_rows(train_path, test_path):
    """One-hot, filled and scaled by the training rows, which is not timed."""
    import pandas
    frames = [pandas.read_csv(path, na_values="?", keep_default_na=False) for path in (train_path, test_path)]
    both = pandas.concat(frames)
    x, y, count = pandas.get_dummies(both.iloc[:, :-1], dummy_na=True).astype(float), both.iloc[:, -1].astype(str), len(frames[0])
    x = ((x - x[:count].mean()) / x[:count].std().replace(0, 1)).fillna(0).to_numpy()
    return x[:count], y[:count], x[count:], y[count:]


def run_peer(model, x, y, test_x, test_y):
    from sklearn.metrics import log_loss
    start = time.perf_counter()
    model.fit(x, y)
    seconds = time.perf_counter() - start
    return 100 * model.score(test_x, test_y), log_loss(test_y, model.predict_proba(test_x), labels=model.classes_), seconds


def small_tables(program, data):
    """Row i is in fold i mod 3. Each figure is the mean of the three folds."""
    import numpy
    results, names = [], ["ours", *peers()]
    paths = sorted((data / "tables").glob("*.csv"))
    for path in paths:
        header, *lines = path.read_text().splitlines(keepends=True)
        folds = []
        for fold in range(3):
            for name, held in ("train.csv", False), ("test.csv", True):
                (SCRATCH / name).write_text(header + "".join(line for i, line in enumerate(lines) if (i % 3 == fold) == held))
            seconds = train(program, SCRATCH / "train.csv")[0]
            rows = peer_rows(SCRATCH / "train.csv", SCRATCH / "test.csv")
            folds.append([(*evaluate(program, SCRATCH / "test.csv"), seconds), *(run_peer(model, *rows) for model in peers().values())])
        results.append(numpy.mean(folds, axis=0))
    table(["table", *names], [[path.stem, *(f"{a:.1f}%, {loss:.3f}, {1000 * s:.0f} ms" for a, loss, s in row)] for path, row in zip(paths, results)])
    table(["", "accuracy", "log loss", "seconds for all"],
          [[name, f"{a:.2f}%", f"{loss:.3f}", f"{s * len(paths):.2f}"] for name, (a, loss, s) in zip(names, numpy.mean(results, axis=0))])


def test_files(program, data):
    rows = []
    for name, test in TEST_FILES.items():
        seconds = train(program, data / name)[0]
        rows.append([name, "{:.1f}%, {:.3f}".format(*evaluate(program, data / test)), f"{seconds:.2f} s"])
    table(["file", "test accuracy, log loss", "time"], rows)


def large_tables(program, _):
    """Twenty columns, of which twelve tell two classes apart in several clusters. LightGBM is given the rows in memory."""
    import numpy
    from sklearn.datasets import make_classification
    x, y = make_classification(1_050_000, 20, n_informative=12, n_clusters_per_class=4, flip_y=0.05, random_state=0)
    save = lambda name, rows: numpy.savetxt(SCRATCH / name, numpy.c_[x[rows], y[rows]], fmt="%.6g", delimiter=",")
    held, rows = slice(1_000_000, None), []
    save("test.csv", held)
    for size in 10_000, 100_000, 1_000_000:
        save("train.csv", slice(size))
        seconds, megabytes, _ = train(program, SCRATCH / "train.csv")
        rows.append([f"{size:,}", "{:.1f}%, {:.3f}".format(*evaluate(program, SCRATCH / "test.csv")), f"{seconds:.2f} s", f"{megabytes:.0f} MB",
                     "{:.1f}%, {:.3f}, {:.2f} s".format(*run_peer(peers()["LightGBM"], x[:size], y[:size], x[held], y[held]))])
    table(["rows", "accuracy, log loss", "time", "memory", "LightGBM"], rows)


if __name__ == "__main__":
    main(__doc__, "tables", ["lightgbm=4.7", "scikit-learn", "pandas"], {"small": small_tables, "files": test_files, "large": large_tables})
