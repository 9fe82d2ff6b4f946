"""Times one case with scikit-learn, SciPy or pyarrow on one thread, and prints {peer: result} as JSON.

Arguments: the case's name, the folder of exported data, our epoch count, and for a reader the file.
"""

import json
import sys
import time
import warnings

import numpy as np
import scipy.optimize
import scipy.sparse
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import Perceptron, SGDClassifier
from sklearn.svm import SVC

warnings.simplefilter("ignore")
NAME, FOLDER, EPOCHS, PATH = sys.argv[1:]
TASK, DATA, *REST = NAME.split("/")
CASE = dict(part.split(":") for part in REST)


def load(name):
    def read(part, dtype):
        return np.fromfile(f"{FOLDER}/{name}.{part}", dtype)

    shape = tuple(read("shape", np.int64))
    values = read("values", np.float64)
    if values.size == shape[0] * shape[1]:
        return values.reshape(shape), read("labels", np.int32)
    return scipy.sparse.csr_matrix((values, read("columns", np.int32), read("starts", np.int32)), shape), read("labels", np.int32)


def megabytes(key):
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith(key)) / 1024


def timed(work):
    """The best of up to three runs, stopping after a second."""
    with open("/proc/self/clear_refs", "w") as peak:
        peak.write("5")
    before, times = megabytes("VmRSS"), []
    while len(times) < 3 and sum(times) < 1:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return {"seconds": min(times), "peak_MB": max(megabytes("VmHWM") - before, 0)}


def linear():
    x, y = load(DATA)
    if "scheme" not in CASE:
        y = np.where(y == 1, 1, -1)
    if CASE.get("scalar") == "float":
        x = x.astype(np.float32)
    if CASE.get("layout") == "columns":
        x = np.asfortranarray(x)
    shared = dict(max_iter=max(int(EPOCHS), 1), tol=None, shuffle="order" in CASE, class_weight=CASE.get("weights"))
    model = Perceptron(**shared)
    if CASE.get("keep") == "average":
        model = SGDClassifier(loss="perceptron", penalty=None, learning_rate="constant", eta0=1, average=True, **shared)
    if TASK in ("fit", "dual"):
        result = timed(lambda: model.fit(x, y))
        # On sparse rows scikit-learn damps the bias, and it weighs rows in another order of operations.
        if TASK == "fit" and isinstance(x, np.ndarray) and CASE.keys() <= {"epochs", "layout", "scheme"} and CASE.get("scheme") != "joint":
            result["check"] = float(np.abs(model.coef_).sum())
        return {"scikit-learn": result}
    model.fit(x, y)
    if TASK == "predict":
        return {"scikit-learn": timed(lambda: model.predict(x))}
    call = model.partial_fit if TASK == "learn" else lambda row, _: model.predict(row)
    result = timed(lambda: [call(x[i : i + 1], y[i : i + 1]) for i in range(200)])
    return {"scikit-learn": {**result, "seconds": result["seconds"] * len(y) / 200}}


def rbf():
    (x, y), (test, truth) = load(DATA), load("fashion-test")
    model, predicted = SVC(C=10, cache_size=2048), []
    fit = timed(lambda: model.fit(x, y))
    predict = timed(lambda: predicted.append(model.predict(test)))
    return {"scikit-learn": {**fit, "accuracy": float(np.mean(predicted[0] == truth)), "then": predict}}


def read():
    if not PATH.endswith(".csv"):
        return {"scikit-learn": timed(lambda: load_svmlight_file(PATH))}
    import pyarrow.csv

    options = pyarrow.csv.ReadOptions(use_threads=False, autogenerate_column_names=True)
    return {"pyarrow": timed(lambda: pyarrow.csv.read_csv(PATH, options)), "NumPy": timed(lambda: np.loadtxt(PATH, delimiter=","))}


def separability():
    x, y = load(DATA)
    z = scipy.sparse.diags(np.where(y == 1, 1.0, -1.0)) @ scipy.sparse.hstack([scipy.sparse.csr_matrix(x), np.ones((len(y), 1))])
    hull = np.vstack([z.toarray().T, np.ones(len(y))])
    target, found = np.eye(len(hull))[-1], []
    highs = timed(lambda: scipy.optimize.linprog(np.zeros(z.shape[1]), A_ub=-z, b_ub=-np.ones(len(y)), bounds=(None, None)))
    nnls = timed(lambda: found.append(scipy.optimize.nnls(hull, target)[0]))
    return {"HiGHS": highs, "nnls": {**nnls, "check": float(np.linalg.norm(hull[:-1] @ found[0]) / found[0].sum())}}


print(json.dumps({"rbf": rbf, "read": read, "separability": separability}.get(TASK, linear)()))
