"""Each case's Python half prints what R printed for its R half, byte for byte."""

import pytest

from tests.golden import cases
from tests.reference import DATA, run_python

CASES = [
    pytest.param(case, id=f"{path.stem}:{case.name}")
    for path in sorted(cases.FOLDER.glob("*.cases"))
    for case in cases.read(path)
]


@pytest.mark.parametrize("case", CASES)
def test_prints_what_r_printed(case):
    if "DATA" in case.python and not DATA.is_dir():
        pytest.skip("needs the files in RSTYLE_TEST_DATA")
    assert run_python(case.python) == case.output
