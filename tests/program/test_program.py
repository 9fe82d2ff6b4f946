"""The program as its users call it. Arguments: the program, a C++ compiler, and then unittest's own."""

import csv
import json
import math
import os
import pathlib
import random
import re
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest
import xml.etree.ElementTree

PROGRAM, COMPILER = sys.argv[1:3]
IRIS = pathlib.Path(__file__).parents[2] / "examples/data/iris.csv"
DATA = pathlib.Path(os.environ.get("PERCEPTRON_DATA") or "/nowhere")
TEXTBOOK = ["--no-scale", "--order", "cyclic", "--keep", "last"]
THREE_ROWS = "3 3 +1\n4 3 +1\n1 1 -1\n"


def rings(count, seed=0, classes=2):
    """The class goes by the distance of (x, y) from the origin, with some noise. The word tells nothing."""
    draw = random.Random(seed)
    points = [(round(draw.gauss(0, 1), 3), round(draw.gauss(0, 1), 3)) for _ in range(count)]
    ring = lambda x, y: ["in", "out", "far"][min(int(abs(math.hypot(x, y) + draw.gauss(0, 0.2)) / 1.1), classes - 1)]
    return "x,y,word,ring\n" + "".join(f"{x},{y},{draw.choice(['red', 'blue'])},{ring(x, y)}\n" for x, y in points)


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
        """Compiles the exported header with a main that makes each call and prints its k. C++11, C99 and C99 in float must agree."""
        body = "".join(f'{{ {call} printf("%d\\n", k); }}\n' for call in calls)
        cpp = f'#include "model.h"\n#include <math.h>\n#include <stdio.h>\nint main(void) {{\n{body}}}\n'
        c = cpp.replace("model::predict(x, ", "model_predict_pairs(x, ").replace("model::", "model_")
        found = []
        for text, language, options in (cpp, "c++11", []), (c, "c99", []), (c.replace("double x", "float x"), "c99", ["--float"]):
            self.run_program("export", "--model", self.model, "-o", self.folder / "model.h", *options)
            flags = ["-x" + language[:-2], "-std=" + language, "-Wall", "-Wextra", "-pedantic", "-Werror"]
            subprocess.run([COMPILER, *flags, "-", "-lm", "-o", "main"], input=text, text=True, cwd=self.folder, check=True)
            found.append([int(k) for k in subprocess.check_output([self.folder / "main"]).split()])
        self.assertEqual(found[1:], [found[0]] * 2)
        if shutil.which("arm-none-eabi-gcc"):
            self.link_for_cortex_m4()
        return found[0]

    def link_for_cortex_m4(self):
        flags = "-xc -std=c99 -Os -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -Wdouble-promotion -Werror -nostartfiles -Wl,-erun"
        text = '#include "model.h"\nint run(const float* x) { return model_predict(x); }\n'
        subprocess.run(["arm-none-eabi-gcc", *flags.split(), "-", "-lm", "-o", "arm"], input=text, text=True, cwd=self.folder, check=True)
        self.assertNotRegex(subprocess.check_output(["arm-none-eabi-nm", self.folder / "arm"], text=True), "__aeabi_(d|f2d|u?i2d)|malloc|sbrk")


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

    def test_the_readme_shows_real_output(self):
        shutil.copytree(IRIS.parent, self.folder / "examples/data")
        blocks = "".join(re.findall(r"```console\n(.*?)```", (IRIS.parents[2] / "README.md").read_text(), re.S))
        steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", blocks, re.M)
        self.assertGreater(len(steps), 5)
        for command, shown in steps:
            printed = subprocess.check_output(["sh", "-c", command.replace("perceptron", '"$0"'), PROGRAM], cwd=self.folder, text=True)
            self.assertRegex(printed, "(?s)^" + ".*".join(map(re.escape, shown.split("...\n"))) + "$")

    def test_the_classroom(self):
        def picture(*arguments, text):
            self.run_program(*arguments, "-", "--plot", self.folder / "plot.svg", text=text)
            return list(xml.etree.ElementTree.parse(self.folder / "plot.svg").getroot())

        lines = lambda elements: [e.attrib for e in elements if e.tag.endswith("line")]
        words = lambda elements: " | ".join(e.text for e in elements if e.tag.endswith("text"))
        for options in TEXTBOOK, TEXTBOOK[1:]:
            primal, dual = (picture("train", *options, "--form", form, text=THREE_ROWS) for form in ("primal", "dual"))
            self.assertEqual(lines(primal), lines(dual))
        self.assertRegex(words(picture("train", *TEXTBOOK, text=THREE_ROWS)), r"\b7\b.*final boundary")
        self.assertRegex(words(picture("check", text=THREE_ROWS)), "margin 0.4714.*best separator.*its margin")
        self.assertEqual(sum(e.tag.endswith("circle") for e in picture("check", text="0,0,0\n0,1,1\n1,0,1\n1,1,0\n")), 4)
        self.assertIn("two columns", self.run_program("check", IRIS, "--plot", self.folder / "plot.svg", code=1))

        four_rows = THREE_ROWS + "2.5 2.5 -1\n"
        epochs = self.run_program("train", "-", *TEXTBOOK, text=four_rows).split("separable")[1].split("--epochs")[1].split()[0]
        result = self.json("train", "-", *TEXTBOOK, "--epochs", epochs, text=four_rows)
        self.assertEqual((result["converged"], result["epochs"]), (True, 24))
        self.assertNotIn("separable", self.run_program("train", "-", *TEXTBOOK, text=THREE_ROWS + "3.5 3 -1\n"))

    def test_gates(self):
        nand = self.json("train", "-", text="0,0,1\n0,1,1\n1,0,1\n1,1,0\n")
        self.assertEqual((nand["converged"], nand["train_accuracy"]), (True, 1))
        xor = "0,0,0\n0,1,1\n1,0,1\n1,1,0\n"
        self.assertFalse(self.json("train", "-", "--form", "primal", text=xor)["converged"])
        parity = "".join(",".join(f"{i:06b}") + f",{'even' if f'{i:b}'.count('1') % 2 == 0 else 'odd'}\n" for i in range(64))
        for table in xor, parity:
            self.assertEqual(self.json("train", "-", text=table)["train_accuracy"], 1)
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

    def test_the_options_shown_train_the_same_model(self):
        again = self.folder / "again"
        for text, given in ((rings(300), ["--seed", 3, "--balanced"]), (rings(13000), ["--epochs", 2]), (IRIS.read_text(), []),
                            (rings(60), ["--kernel", "poly", "--degree", 3, "--keep", "vote", "--consecutive", 9, "--rate", 0.1])):
            result = self.json("train", "-", "--model", self.model, *given, text=text)
            self.assertEqual("tried" in result, "--kernel" not in given)
            self.assertNotIn("tried", self.json("train", "-", "--model", again, *result["options"], text=text))
            self.assertEqual(again.read_text(), self.model.read_text(), result["options"])
        summary = self.run_program("train", "-", "--threads", 1, text=rings(300))
        self.assertRegex(summary, r"(?s)tried .* linear .*chosen\n.*options   --kernel .*log loss .*ROC AUC")

    def test_probabilities_give_the_log_loss_and_the_area_that_eval_reports(self):
        plot = self.folder / "plot.svg"
        self.run_program("train", "-", "--model", self.model, "--plot", plot, text=rings(300).replace(",in", ",=in"))
        self.assertIn("ROC curve", plot.read_text())
        later = rings(200, seed=1).replace(",in", ",=in")
        header, *rows = csv.reader(self.run_program("predict", "-", "--model", self.model, "--probabilities", text=later).splitlines())
        self.assertEqual(header, ["prediction", "'=in", "out"])
        pairs = [(float(row[2]), line.endswith("out")) for row, line in zip(rows, later.splitlines()[1:], strict=True)]
        self.assertEqual([row[0] == "out" for row in rows], [p > 0.5 for p, _ in pairs])
        result = self.json("eval", "-", "--model", self.model, text=later)
        self.assertAlmostEqual(result["log_loss"], -sum(math.log(p if out else 1 - p) for p, out in pairs) / 200)
        wins = [(p > q) + (p == q) / 2 for p, out in pairs if out for q, other in pairs if not other]
        self.assertAlmostEqual(result["roc_auc"], sum(wins) / len(wins))
        self.assertEqual({c["column"] for c in self.json("inspect", "--model", self.model)[0]["columns"][:2]}, {"x", "y"})

    def test_exported_bins_and_kernels_predict_as_the_program_does(self):
        lines = [line.split(",") for line in rings(150, classes=3).splitlines()[1:]]
        table = "".join(f"{x},{y if i % 9 else ''},{w},{c}\n" for i, (x, y, w, c) in enumerate(lines))
        rows = [f'double x[] = {{{x}, {y if i % 9 else "NAN"}, model::word(2, "{w}")}}; int k = model::predict(x);' for i, (x, y, w, _) in enumerate(lines)]
        pairs = "".join(f"{c == 'in'} 1:{x} 3:{y}\n" for x, y, _, c in lines)
        entries = [f"double x[] = {{{x}, {y}}}; int at[] = {{1, 3}}; int k = model::predict(x, 2, at);" for x, y, _, _ in lines]
        for text, calls, options in ((table, rows, "--bins 8 --relevance 1"), (table, rows, "--kernel rbf --whiten --ranks --landmarks 40"),
                                     (table, rows, "--kernel poly"), (pairs, entries, "--kernel laplacian --compact --ranks --relevance 1"),
                                     (pairs, entries, "--kernel rbf"), (pairs, entries, "--bins 8"), (pairs, entries, "--idf")):
            classes = self.json("train", "-", "--model", self.model, "--margin", 1, *options.split(), text=text)["classes"]
            expected = self.run_program("predict", "-", "--model", self.model, text=text).split()
            self.assertEqual([classes[k] for k in self.exported_predictions(calls)], expected, options)
            taught = "".join(["new 1:0.5 7:1\n", *(line.replace("False", "True") for line in text.splitlines(True)[:20])] if text is pairs else
                             ["0.5,0.5,green,new\n", *(line.replace("out", "in") for line in text.splitlines(True)[:20])])
            classes += self.json("learn", "-", "--model", self.model, text=taught)["new_classes"]
            expected = self.run_program("predict", "-", "--model", self.model, text=text).split()
            self.assertEqual([classes[k] for k in self.exported_predictions(calls)], expected, options)

    def test_learn_reports_and_replaces_the_model_only_if_all_went_well(self):
        self.run_program("train", IRIS, "--model", self.model)
        saved, other = self.model.read_text(), self.folder / "other"
        rows = "5.1,3.5,1.4,0.2,setosa\n5,3.4,1.5,0.2,virginica\n9,9,9,9,giant\n"
        self.assertIn("line 4", self.run_program("learn", "-", "--model", self.model, text=rows + "1,2,3,oops,setosa\n", code=1))
        self.assertIn("with -o", self.run_program("learn", "-", "--model", self.model, text="".join(f"1,2,3,{i},n{i}\n" for i in range(30)), code=1))
        result = self.json("learn", "-", "--model", self.model, "-o", other, text=rows)
        self.assertEqual((result["rows"], result["accuracy"], result["new_classes"], self.model.read_text()), (3, 1 / 3, ["giant"], saved))
        self.run_program("learn", "-", "--model", self.model, text=rows)
        self.assertEqual((self.model.read_text(), self.json("eval", "-", "--model", self.model, text=rows)["accuracy"]), (other.read_text(), 1))

    def test_learn_takes_indices_past_those_of_training(self):
        self.run_program("train", "-", "--model", self.model, text="a 1:1\nb 2:1\n")
        self.assertEqual(self.json("learn", "-", "--model", self.model, text="b 1:1 9999:1\n")["new_features"], 1)
        self.assertEqual(self.run_program("predict", "-", "--model", self.model, text="1:1 9999:1\n1:1\n"), "b\na\n")

    def test_learn_takes_sorted_files_but_no_header_as_a_class(self):
        header, *lines = rings(900).splitlines(True)
        self.run_program("train", "-", "--model", self.model, text=header + "".join(lines[:100]))
        before = self.json("eval", "-", "--model", self.model, text=rings(2000, 1))["accuracy"]
        self.run_program("learn", "-", "--model", self.model, text="".join(sorted(lines[100:], key=lambda line: line.split(",")[-1])))
        self.assertGreater(self.json("eval", "-", "--model", self.model, text=rings(2000, 1))["accuracy"], before)
        self.run_program("train", "-", "--no-header", "--model", self.model, text="red,big,a\nblue,big,b\nred,small,a\n")
        self.assertIn("--header", self.run_program("learn", "-", "--model", self.model, text="hue,size,kind\nred,big,b\n", code=1))

    def test_exported_corrections_hold_in_float_far_from_the_origin(self):
        points = [(round(48.85 + i * 7 % 40 / 1000, 3), round(122.35 + i * 11 % 50 / 1000, 3)) for i in range(60)]
        text = lambda names: "".join(f"{x},{y},{names[x > 48.87]}\n" for x, y in points)
        self.run_program("train", "-", "--form", "primal", "--model", self.model, text=text("ab"))
        self.run_program("learn", "-", "--model", self.model, text="".join(text("ba").splitlines(True)[:20]))
        calls = [f"double x[] = {{{x}, {y}}}; int k = model::predict(x);" for x, y in points[:20]]
        self.assertEqual(self.exported_predictions(calls), [int(x <= 48.87) for x, _ in points[:20]])

    def test_columns_pass_through_as_text(self):
        self.run_program("train", "-", "--model", self.model, text="x,c\n1,a\n9,b\n")
        later = 'key,x,note\n007,1.50,"one, ""two""\nthree"\n-4,9,=1+1\n'
        answers = self.run_program("predict", "-", "--model", self.model, "--with", "key,3,x", text=later)
        self.assertEqual(list(csv.reader(answers.splitlines(True))),
                         [["key", "note", "x", "prediction"], ["007", 'one, "two"\nthree', "1.50", "a"], ["-4", "'=1+1", "9", "b"]])
        self.assertIn("no column", self.run_program("predict", "-", "--model", self.model, "--with", "id", text=later, code=1))

    def test_thresholds(self):
        for classes, answer in (2, lambda names, p: names[p[1] >= 0.8]), (3, lambda names, p: names[p.index(max(p))] if max(p) >= 0.8 else ""):
            self.run_program("train", "-", "--model", self.model, text=rings(300, classes=classes))
            predict = lambda *options: self.run_program("predict", "-", "--model", self.model, *options, text=rings(99, 1, classes)).splitlines()
            header, *rows = csv.reader(predict("--probabilities"))
            self.assertEqual(predict("--threshold", 0.8), [answer(header[1:], list(map(float, row[1:]))) for row in rows])
            self.assertNotEqual(predict("--threshold", 0.8), predict())

    def test_a_pipe_is_answered_a_row_at_a_time(self):
        for training, first, rows in (("x,w,c\n1,red,a\n9,blue,b\n", "w,x\n", ["red,1", '"blue",9']), ("a 1:1\nb 2:1\n", "", ["1:1", "2:1"]),
                                      ("__label__a all fine\n__label__b it broke\n", "", ['"fine, thanks', "broke"]),
                                      ("__label__a all fine\n__label__b it broke\n", "id,text\n", ["1,fine", "2,broke"])):
            self.run_program("train", "-", "--model", self.model, text=training)
            with subprocess.Popen(["timeout", "20", PROGRAM, "predict", "-", "--model", self.model], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
                print(first, end="", file=child.stdin, flush=True)
                time.sleep(0.1)
                for row, answer in zip(rows * 2, "abab"):
                    print(row, file=child.stdin, flush=True)
                    self.assertEqual(child.stdout.readline(), answer + "\n")

    def test_texts_are_trained_on_predicted_and_explained(self):
        text = "".join(f"__label__{name} the {thing} is {word}\n" for name, word in (("up", "fine"), ("down", "broken")) for thing in ("pump", "fan", "door"))
        for options in [], ["--stream"]:
            result = self.json("train", "-", "--model", self.model, *options, text=text)
            self.assertEqual((result["format"], result["free_text"], result["classes"]), ("fasttext", ["text"], ["down", "up"]))
            self.assertEqual(self.run_program("predict", "-", "--model", self.model, text='"Broken, again\nall fine\n'), "down\nup\n")
        self.assertEqual([entry["words"][0]["word"] for entry in self.json("inspect", "--model", self.model)], ["broken", "fine"])
        self.assertIn("Classifier::load", self.run_program("export", "--model", self.model, code=1))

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

    def test_exported_header_matches_spellings_dates_and_scattered_indices(self):
        days = [(2020 + i % 5, 1 + i * 7 % 12, 1 + i * 11 % 28, i * 5 % 24) for i in range(120)]
        words = ["Red", "blue", "NA", "AA", "Aa", "1"]
        line = lambda day, word: "%d-%02d-%02d %d:00,%s" % (*day, word)
        text = "when,word,c\n" + "".join(f"{line(day, words[i % 6])},{'xyz'[i * i % 7 % 3]}\n" for i, day in enumerate(days))
        classes = self.json("train", "-", "--model", self.model, text=text)["classes"]
        later = [(day, ["RED", "Blue", "?", "aa", "Aa", "1.0", "new"][i % 7]) for i, day in enumerate(days)]
        expected = self.run_program("predict", "-", "--model", self.model, text="".join(line(*row) + "\n" for row in later)).split()
        calls = [f'double x[] = {{model::date{day}, model::word(1, "{word}")}}; int k = model::predict(x);' for day, word in later]
        self.assertEqual([classes[k] for k in self.exported_predictions(calls)], expected)

        self.run_program("train", "-", "--model", self.model, text="a 60000000:1\nb 7:1\nc 900:1\n")
        calls = [f"double x[] = {{1}}; int at[] = {{{index}}}; int k = model::predict(x, 1, at);" for index in (60000000, 7, 900)]
        self.assertEqual(self.exported_predictions(calls), [0, 1, 2])
        for name in "class", "int", "2x":
            self.assertIn("cannot name", self.run_program("export", "--model", self.model, "--namespace", name, code=1))

    def test_the_summary_says_what_was_inferred_and_left_out(self):
        rows = "".join(f"{i};{i % 7},5 kg;{'Aa' if i % 4 else 'AA'};{'Yes' if i == 0 else 'yes' if i < 50 else 'no'}\n" for i in range(60))
        summary = self.run_program("train", "-", "--label", "c", text=f"Harvest\nid;w;gene;c\n{rows}60;1,5 kg;Aa;\n")
        for part in ("ids       id", "1 line of title", "1 row without a label", "decimal commas in w", "w in kg", '"yes" is "Yes"',
                     '"AA" and "Aa" are kept apart', "no better than guessing"):
            self.assertIn(part, summary)
        dated = "".join(f"2024-{1 + i // 25:02}-{1 + i % 25:02},{i % 5},{int(i % 5 > 2)}\n" for i in range(100))
        self.assertIn("on the latest 20 rows by day", self.json("train", "-", text="day,x,c\n" + dated)["test_method"])

    def test_advice_names_an_option_that_solves_the_problem(self):
        for text, option in (("x,c\n1,a\n2,\n3,b\n4,b\n", ["--label", "c"]), ("x,c\n1,a\noops,a\n3,b\n3,b\n4,b\n", ["--text", "x"]),
                             ("d,c\n01/02/2024,a\n01/03/2024,b\n", ["--day-first"]), ("x;c\n1,234;a\n5;b\n", ["--decimal-comma"]),
                             ("red,a\nblue,b\n", ["--no-header"]), ("w,c\np,a\nq,b\nr,a\ns,b\n", ["--use", "w"]),
                             ("big,red,fruit\nx,y,c\n1,2,a\n3,4,b\n", ["--skip", "1"])):
            self.assertIn(" ".join(option), self.run_program("train", "-", text=text, code=1))
            self.run_program("train", "-", *option, "--model", self.model, text=text)
        self.assertNotIn("--", self.run_program("predict", "-", "--model", self.model, text="1,2\n3,oops\n", code=1))

    def test_every_row_is_answered_and_unknown_values_are_counted(self):
        self.run_program("train", "-", "--model", self.model, text="x,w,c\n1,red,a\n9,blue,b\n2,red,a\n")
        done = subprocess.run([PROGRAM, "predict", "-", "--model", self.model], input="1,pink\n,\n9,pink\n", capture_output=True, text=True)
        self.assertEqual((done.returncode, len(done.stdout.split())), (0, 3))
        self.assertIn('2 cells of "w"', done.stderr)

    def test_options_and_traces_mean_what_they_say(self):
        self.assertEqual(self.json("train", IRIS, "--epochs", "010", "--stop", "epochs")["epochs"], 10)
        # Only the last row contradicts the rest, so the last update is on it, whichever rows are held out.
        text = "x,c\n5,\n" + "1,a\n-1,b\n" * 20 + "9,c\n"
        trace = self.run_program("train", "-", "--label", "c", *TEXTBOOK, "--patience", 1, "--epochs", 1, "--trace", text=text)
        self.assertIn(": row 42,", [line for line in trace.splitlines() if line.startswith("update")][-1])


class Files(Base):
    """No command loses a file, and saving treats one as a shell's > does."""

    def shell(self, command, code=0, **options):
        done = subprocess.run(["sh", "-c", command.replace("perceptron", '"$0"'), PROGRAM], cwd=self.folder, capture_output=True, text=True, **options)
        self.assertEqual(done.returncode, code, done.stderr)
        return done.stderr

    def setUp(self):
        super().setUp()
        (self.folder / "d.csv").write_text(THREE_ROWS)
        self.shell("perceptron train d.csv --model model")
        self.saved = self.model.read_text()

    def contents(self):
        return {path.name: path.read_text() for path in self.folder.iterdir()}

    def test_inputs_and_other_outputs_are_not_written_over(self):
        os.link(self.folder / "d.csv", self.folder / "same.csv")
        before = self.contents()
        for command in ("export --model model -o model", "export --model model >> model", "train - --model d.csv < d.csv",
                        "train d.csv --model x --plot ./x", "train d.csv --plot same.csv", "predict d.csv --model model >> d.csv"):
            self.assertIn("will not write over", self.shell("perceptron " + command, code=1))
            self.assertEqual(self.contents(), before)

    def test_standard_output_is_written_in_place(self):
        self.shell("echo earlier > log; perceptron train d.csv --model /dev/stdout >> log; perceptron train d.csv --model /dev/fd/3 3>> log")
        self.assertEqual(self.contents()["log"], "earlier\n" + 2 * self.saved)

    def test_links_and_permissions_are_kept(self):
        (self.folder / "link").symlink_to("target")
        self.model.chmod(0o640)
        self.shell("perceptron train d.csv --model link && perceptron train d.csv --model model")
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertEqual((self.contents()["target"], self.model.stat().st_mode & 0o777), (self.saved, 0o640))

    def test_a_read_only_file_is_refused_and_the_owner_stays(self):
        other = {}
        if os.geteuid() == 0:  # Root may write to anything, so it acts as another user, who needs a copy of the program.
            other = {"user": 12345, "group": 12345, "extra_groups": []}
            os.chown(self.model, 54321, 54321)
        self.folder.chmod(0o777)
        self.shell("cp perceptron program; perceptron train d.csv --model model")
        owner = self.model.stat().st_uid
        self.assertEqual(owner, 54321 if other else os.geteuid())
        self.model.chmod(0o444)
        self.assertIn("Permission denied", self.shell("./program train d.csv --epochs 9 --model model", code=1, **other))
        self.assertEqual(self.model.read_text(), self.saved)
        self.model.chmod(0o666)
        self.shell("./program train d.csv --epochs 9 --model model && ./program eval d.csv --model model", **other)
        self.assertIn("epochs 9", self.model.read_text())
        self.assertEqual((self.model.stat().st_uid, len(list(self.folder.iterdir()))), (owner, 3))

    def test_a_signal_while_saving_leaves_nothing_behind(self):
        before = self.contents()
        limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)) or resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        self.shell("exec perceptron train d.csv --epochs 9 --model model", code=-signal.SIGXFSZ, preexec_fn=limit)
        self.assertEqual(self.contents(), before)

    def test_a_small_job_needs_little_address_space(self):
        if re.search(rb"__[at]san_init", pathlib.Path(PROGRAM).read_bytes()):
            self.skipTest("a sanitizer reserves terabytes")
        limit = lambda: resource.setrlimit(resource.RLIMIT_AS, (50 << 20, 50 << 20))
        self.shell("exec perceptron train d.csv --epochs 9 --threads 1 --model model", preexec_fn=limit)
        self.assertIn("epochs 9", self.model.read_text())

    def test_a_read_that_fails_part_of_the_way_is_an_error(self):
        ours, theirs = socket.socketpair()
        with ours, theirs:
            ours.sendall(THREE_ROWS.encode())
            theirs.setblocking(False)  # The read after these rows fails, and is not the end.
            self.assertIn("cannot read standard input", self.shell("perceptron train -", code=1, stdin=theirs))


class Public(Base):
    def test_accuracy_with_no_options(self):
        for train, test, least in (("a9a", "a9a.t", 0.848), ("news20", "news20.t", 0.86), ("dna.scale", "dna.scale.t", 0.945),
                                   ("pendigits", "pendigits.t", 0.97), ("svmguide1", "svmguide1.t", 0.963),
                                   ("optdigits.tra", "optdigits.tes", 0.97)):
            self.assertGreaterEqual(self.json("train", DATA / train, "--test", DATA / test)["test_accuracy"], least, train)

    def test_tables_with_no_options(self):
        results = []
        for path in sorted((DATA / "tables").glob("*.csv")):
            header, *lines = path.read_text().splitlines(keepends=True)
            for fold in range(3):
                (self.folder / "test").write_text(header + "".join(lines[fold::3]))
                text = header + "".join(line for i, line in enumerate(lines) if i % 3 != fold)
                results.append(self.json("train", "-", "--test", self.folder / "test", text=text))
        self.assertEqual(len(results), 72)
        self.assertGreater(sum(result["test_accuracy"] for result in results) / 72, 0.895)
        self.assertLess(sum(result["test_log_loss"] for result in results) / 72, 0.25)

    def test_texts_with_no_options(self):
        least = {"banking": 0.905, "sst2": 0.82, "ag": 0.875, "waimai": 0.891, "shop": 0.9}
        found = {name: self.json("train", DATA / f"text/{name}.train.csv", "--test", DATA / f"text/{name}.test.csv")["test_accuracy"] for name in least}
        self.assertTrue(all(found[name] >= least[name] for name in least) and sum(found.values()) / 5 >= 0.884, found)

    def test_files_as_published(self):
        folder = DATA / "as-published"
        labels = {"titanic_train.csv": "Survived", "penguins_raw.csv": "Species", "wine.data": 1}
        results = {}
        for path in folder.iterdir():
            options = ["--label", labels[path.name]] if path.name in labels else []
            results[path.name] = self.json("train", path, *options, "--model", self.folder / path.name)
            self.assertTrue(results[path.name]["beats_baseline"], path.name)
            if options:
                self.assertRegex(self.run_program("train", path, code=1), f'look like classes: .*{labels[path.name]}"')
        self.assertGreaterEqual(results["titanic_train.csv"]["test_accuracy"], 0.78)
        self.assertEqual(len(self.run_program("predict", folder / "titanic_test.csv", "--model", self.folder / "titanic_train.csv").split()), 418)
        self.assertEqual((results["telco.csv"]["ids"], results["glass.data"]["ids"]), (["customerID"], ["column 1"]))
        self.assertLess(results["glass.data"]["test_accuracy"], 0.85)  # The id, which is sorted by class, would give over 0.95.
        adult = self.json("train", folder / "adult.data", "--test", folder / "adult.test")
        self.assertEqual((adult["rows"], adult["test_rows"], adult["test_accuracy"] >= 0.865), (32561, 16281, True))
        self.assertIn("latest", self.json("train", DATA / "air.csv")["test_method"])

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
