"""Comparing what R and rstyle print for the same problem."""

import difflib
from typing import NamedTuple

from rstyle import RStyleError
from tests.reference import R_ERROR, r_literal, run_python, run_r


class Problem(NamedTuple):
    """Two programs that should print the same, and the variables that both start with."""

    r: str
    python: str
    variables: dict

    def r_program(self):
        return "".join(f"{k} <- {r_literal(v)}\n" for k, v in self.variables.items()) + self.r


def text_differences(problems, same=str.__eq__):
    """Yield a diff for each problem whose printouts differ. Two refusals count as agreement."""
    expected = run_r([problem.r_program() for problem in problems])
    for number, (problem, theirs) in enumerate(zip(problems, expected, strict=True)):
        try:
            ours = run_python(problem.python, **problem.variables)
        except RStyleError as error:
            if R_ERROR in theirs:
                continue
            ours = f"rstyle refused: {error}\n"
        if not same(theirs, ours):
            sides = [[f"{line}$" for line in text.split("\n")] for text in (theirs, ours)]
            diff = list(difflib.unified_diff(*sides, "R", "rstyle", lineterm="", n=1))
            yield "\n".join([f"problem {number}: {problem.python}", *(d[:200] for d in diff[:30])])
