"""The program as its users call it. Arguments: the program, a C++ compiler, and then unittest's own."""

import json
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest
import xml.etree.ElementTree

PROGRAM, COMPILER = sys.argv[1:3]
IRIS = pathlib.Path(__file__).parents[2] / "examples/data/iris.csv"
DATA = pathlib.Path(os.environ.get("PERCEPTRON_DATA") or "/nowhere")
TEXTBOOK = ["--no-scale", "--order", "cyclic", "--keep", "last"]
THREE_ROWS = "3 3 +1\n4 3 +1\n1 1 -1\n"


class Base(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.model = self.folder / "model"

    def run_program(self, *arguments, text="", code=0):
        done = subprocess.run([PROGRAM, *map(str, arguments)], input=text, capture_output=True, encoding="utf-8")
        self.assertEqual(done.returncode, code, done.stderr)
        return done.stderr if code else done.stdout

    def json(self, *arguments, text=""):
        return json.loads(self.run_program(*arguments, "--json", text=text))

    def exported_predictions(self, calls):
        """Compiles the exported header with a main that prints model::predict(call) for each call."""
        self.run_program("export", "--model", self.model, "-o", self.folder / "model.h")
        body = "".join(f'{{ {call} printf("%d\\n", k); }}\n' for call in calls)
        source = self.folder / "main.cpp"
        source.write_text(f'#include "model.h"\n#include <stdio.h>\nint main() {{\n{body}}}\n')
        flags = ["-std=c++11", "-Wall", "-Wextra", "-Werror"]
        subprocess.run([COMPILER, *flags, source, "-o", self.folder / "main"], check=True)
        return [int(k) for k in subprocess.check_output([self.folder / "main"]).split()]


class Own(Base):
    def test_textbook_runs(self):
        trace = self.run_program("train", "-", *TEXTBOOK, "--trace", text=THREE_ROWS)
        self.assertIn("update 4: row 3, w = (0, 0), b = -2", trace)
        self.assertIn("converged; stopped by no misclassification after 6 epochs, 7 updates, 18 visits", trace)
        dual = self.run_program("train", "-", *TEXTBOOK, "--form", "dual", "--rate", 0.5, "--trace", text=THREE_ROWS)
        self.assertIn("update 7: row 3, alpha = (1, 0, 2.5), b = -1.5", dual)
        self.assertIn("w = (0.5, 0.5), b = -1.5", dual)
        repeat = ["--no-scale", "--keep", "last", "--order", "repeat", "--stop", "consecutive"]
        for form in "primal", "dual":
            self.assertEqual(self.json("train", "-", *repeat, "--form", form, text=THREE_ROWS)["visits"], 15)
            four = self.json("train", "-", *repeat, "--form", form, text="-3 1 -1\n2 -1 -1\n-1 3 1\n1 4 1\n")
            self.assertEqual((four["weights"], four["bias"], four["updates"]), ([3, 4], -3, 5))
        start = ["--start", "1,1", "--start-bias", 1, "--stop", "consecutive"]
        wang = self.json("train", "-", *TEXTBOOK, *start, text="0 0 1\n0 1 1\n1 0 -1\n1 1 -1\n")
        self.assertEqual((wang["weights"], wang["bias"], wang["visits"]), ([-3, 0], 1, 17))

    def test_gates(self):
        nand = self.json("train", "-", text="0,0,1\n0,1,1\n1,0,1\n1,1,0\n")
        self.assertEqual((nand["converged"], nand["train_accuracy"]), (True, 1))
        xor = "0,0,0\n0,1,1\n1,0,1\n1,1,0\n"
        self.assertFalse(self.json("train", "-", text=xor)["converged"])
        for kernel in "poly", "rbf":
            self.assertTrue(self.json("train", "-", "--kernel", kernel, text=xor)["converged"])
        check = self.json("check", "-", text="a,b,y\n" + xor)
        self.assertEqual((check["verdict"], [row["line"] for row in check["witness"]]), ("inseparable", [2, 3, 4, 5]))
        self.assertAlmostEqual(self.json("check", "-", text=THREE_ROWS)["mistake_bound"], 117)

    def test_every_learner_saves_and_evaluates(self):
        for options in ([], ["--multiclass", "one-vs-rest", "--balanced"], ["--keep", "pocket", "--margin", 1],
                        ["--kernel", "rbf", "--gram-budget", 0], ["--patience", 3], ["--stream"]):
            trained = self.json("train", IRIS, "--test", IRIS, "--model", self.model, *options)
            self.assertGreater(trained["test_accuracy"], 0.9, options)
            self.assertEqual(self.json("eval", IRIS, "--model", self.model)["accuracy"], trained["test_accuracy"])

    def test_accuracy_is_held_out_by_default(self):
        result = self.json("train", IRIS)
        self.assertEqual((result["test_method"], result["label"]), ("by 5-fold cross-validation", "species"))
        self.assertEqual(self.json("train", IRIS, "--holdout", 0.2)["train_rows"], 120)

    def test_names_stay_text(self):
        names = ['a "b", <c> & */ ??/ \\', "线\n条"]
        quoted = ['"' + name.replace('"', '""') + '"' for name in names]
        table = f"{quoted[0]},{quoted[1]},y\n0,0,{quoted[0]}\n5,5,{quoted[1]}\n"
        plot = self.folder / "plot.svg"
        self.assertEqual(self.json("train", "-", "--model", self.model, "--plot", plot, text=table)["classes"], names)
        self.assertIn(names[0], "".join(xml.etree.ElementTree.parse(plot).getroot().itertext()))
        lines = self.run_program("predict", "-", "--model", self.model, text=table).splitlines()
        self.assertEqual(lines, [names[0], '"线\\012条"'])
        self.assertTrue(self.run_program("predict", "-", "--model", self.model, "--scores", text=table).startswith(quoted[0] + ",-"))
        self.assertEqual({w["feature"] for w in self.json("inspect", "--model", self.model)[0]["weights"]}, set(names))
        self.assertEqual(self.exported_predictions(["double x[] = {5, 5}; int k = model::predict(x);"]), [1])

    def test_exported_header_predicts_as_the_program_does(self):
        rows = [line.split(",") for line in IRIS.read_text().splitlines()[1:]]
        words = ["wide" if float(row[1]) > 3 else "narrow" for row in rows]
        cases = [
            ("".join(f"{r[0]},{w},{r[2]},{r[4]}\n" for r, w in zip(rows, words)),
             [f'double x[] = {{{r[0]}, model::word(1, "{w}"), {r[2]}}}; int k = model::predict(x);' for r, w in zip(rows, words)]),
            ("".join(f"{r[4]} 1:{r[0]} 2:{r[1]}\n" for r in rows[50:]),
             [f"double x[] = {{{r[0]}, {r[1]}}}; int k = model::predict(x);" for r in rows[50:]]),
            ("".join(f"{r[4]} 1:{r[0]} 900:{r[3]}\n" for r in rows),
             [f"double x[] = {{{r[0]}, {r[3]}}}; int at[] = {{1, 900}}; int k = model::predict(x, 2, at);" for r in rows]),
        ]
        for text, calls in cases:
            classes = self.json("train", "-", "--model", self.model, text=text)["classes"]
            expected = self.run_program("predict", "-", "--model", self.model, text=text).split()
            self.assertEqual([classes[k] for k in self.exported_predictions(calls)], expected)

    def test_failures_have_their_exit_codes_and_spare_the_model(self):
        for usage in (["--rate", "nan"], ["--epochs", 0], ["--holdout", 1], ["--gamma", 1], ["--keep", "vote"], ["--what"]):
            self.run_program("train", IRIS, *usage, code=2)
        self.assertIn("cannot open", self.run_program("train", self.folder / "none", code=1))
        self.assertIn("overflow", self.run_program("train", "-", "--no-scale", text="1e200,a\n1e200,b\n-1e200,a\n", code=1))
        self.run_program("train", IRIS, "--model", self.model)
        saved = self.model.read_bytes()
        late = self.folder / "late.svm"
        late.write_text("1 1:1\n2 2:1\n" * 200000 + "1 1:x\n")
        self.assertIn("line 400001", self.run_program("train", late, "--stream", "--model", self.model, code=1))
        self.assertEqual(self.model.read_bytes(), saved)
        self.assertIn("will not write over", self.run_program("train", late, "--model", late, code=1))

    def test_lookalike_classes_are_pointed_out(self):
        self.assertIn('"Yes" and "yes"', self.json("train", "-", text="1,yes\n2,Yes\n9,no\n3,yes\n")["warnings"][0])


class Public(Base):
    def test_accuracy_with_no_options(self):
        for train, test, least in (("a9a", "a9a.t", 0.845), ("news20", "news20.t", 0.815), ("dna.scale", "dna.scale.t", 0.94),
                                   ("pendigits", "pendigits.t", 0.9), ("svmguide1", "svmguide1.t", 0.95),
                                   ("optdigits.tra", "optdigits.tes", 0.945)):
            self.assertGreaterEqual(self.json("train", DATA / train, "--test", DATA / test)["test_accuracy"], least, train)

    def test_sonar_converges(self):
        result = self.json("train", DATA / "sonar.all-data", *TEXTBOOK, "--epochs", 300000)
        self.assertEqual([result[key] for key in ("converged", "epochs", "updates", "bias")], [True, 275227, 2729231, 219])

    def test_tables_as_they_are(self):
        for name, delimiter, label, options in (("penguins.csv", ",", 0, ["--label", "species"]),
                                                ("wdbc.data", ",", 1, ["--label", 2, "--ignore", 1]),
                                                ("winequality-red.csv", ";", 11, []),
                                                ("breast-cancer-wisconsin.data", ",", 10, [])):
            trained = self.json("train", DATA / name, "--model", self.model, *options)
            self.assertGreater(trained["test_accuracy"], trained["baseline"] + 0.1)
            rows = [line.split(delimiter) for line in (DATA / name).read_text().splitlines()]
            truth = [row.pop(label) for row in rows][-trained["rows"]:]
            text = "\n".join(delimiter.join(row) for row in rows)
            predicted = self.run_program("predict", "-", "--model", self.model, text=text).splitlines()
            self.assertEqual(len(predicted), len(truth))
            self.assertAlmostEqual(sum(a == b for a, b in zip(predicted, truth)) / len(truth), trained["train_accuracy"])


if __name__ == "__main__":
    if "Public" in sys.argv and not DATA.is_dir():
        print("skipped: needs ./run test --data FOLDER")
        sys.exit()
    unittest.main(argv=sys.argv[2:])
