"""What tables.py, text.py and learning.py share: an environment with their peers, and the timing of a whole program."""

import argparse
import collections
import os
import pathlib
import subprocess
import sys
import time

from compare import ENVIRONMENT, ROOT, SCRATCH, output

Run = collections.namedtuple("Run", "seconds megabytes text")


def measured(*command):
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *map(str, command)], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return Run(time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024, done.stdout)


def main(description, name, packages, parts):
    """Calls each of `parts` with the program and the data folder, in a Python that has these packages."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=pathlib.Path, required=True, help="the folder of public data files")
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--program", type=pathlib.Path, help="by default it is built")
    options, peers = parser.parse_args(), SCRATCH / name
    SCRATCH.mkdir(parents=True, exist_ok=True)
    if packages and pathlib.Path(sys.prefix) != peers:
        if not peers.exists():
            output("micromamba", "create", "-y", "-q", "-p", peers, "-c", "conda-forge", *packages)
        os.execve(peers / "bin/python", [peers / "bin/python", *sys.argv], ENVIRONMENT)
    output(ROOT / "run", "need", "time")
    if not options.program:
        output(ROOT / "run", "bench", "--benchmark_list_tests")
        output("cmake", "--build", "--preset", "bench", "--target", "perceptron_program", "-j", os.cpu_count())
    for key, part in parts.items():
        if options.only in (None, key):
            part((options.program or ROOT / "build/bench/perceptron").resolve(), options.data.resolve())
