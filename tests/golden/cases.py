"""The `.cases` format: an R program, the same in Python, and what R printed.

To fill in or refresh the output from R: ``python -m tests.golden.cases FILE.cases...``
"""

import re
import sys
from pathlib import Path
from typing import NamedTuple

from tests.reference import R_ERROR, run_r

FOLDER = Path(__file__).parent
_CASE = re.compile(
    r"^=== (\S+)\n--- R\n(.*?)^--- Python\n(.*?)(?:^--- output\n(.*?))?^=== end\n", re.S | re.M
)


class Case(NamedTuple):
    name: str
    r: str
    python: str
    output: str


def read(path):
    text = path.read_text(encoding="utf-8")
    cases = [Case(*parts) for parts in _CASE.findall(text)]
    if len(cases) != text.count("\n--- R\n"):
        raise ValueError(f"{path} has a malformed case")
    return cases


def record(path):
    cases = read(path)
    blocks = []
    for case, output in zip(cases, run_r([case.r for case in cases]), strict=True):
        if R_ERROR in output or not output.endswith("\n"):
            sys.exit(f"{path}: {case.name}: {output[-500:] or 'R printed nothing'}")
        blocks.append(
            f"=== {case.name}\n--- R\n{case.r}--- Python\n{case.python}"
            f"--- output\n{output}=== end\n"
        )
    path.write_text("\n".join(blocks), encoding="utf-8")
    print(f"{path}: {len(cases)} cases recorded")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        record(Path(name))
