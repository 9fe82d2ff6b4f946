"""Compiles the C++ in README.md and docs/. Arguments: the compiler and its flags.

A block that follows <!-- FILE --> must be part of that file, which the build compiles. Any other is a function body.
"""

import pathlib
import re
import subprocess
import sys

ROOT = pathlib.Path(__file__).parents[2]
source = "#include <perceptron/classifier.hpp>\nnamespace pc = perceptron;\n"
for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
    for file, code in re.findall(r"(?:<!-- (\S+) -->\n)?```cpp\n(.*?)```", page.read_text(), re.S):
        if not file:
            source += f"void block{len(source)}(const pc::Dataset<double>& data, Eigen::MatrixXd& X, Eigen::VectorXi& y) {{\n{code}}}\n"
        elif " ".join(code.split()) not in " ".join((ROOT / file).read_text().split()):
            sys.exit(f"{page.name} shows code that is not in {file}")
    for target in re.findall(r"\]\(([^):#]+)[)#]", re.sub("```.*?```", "", page.read_text(), flags=re.S)):
        if not (page.parent / target).exists():
            sys.exit(f"{page.name} links to {target}, which does not exist")
subprocess.run([*sys.argv[1:], "-fsyntax-only", "-xc++", "-"], input=source, text=True, check=True)
