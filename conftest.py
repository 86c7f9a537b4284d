"""Set-up for the tests and for the examples in docstrings."""

import os
import signal
import sys

import numpy as np
import pandas as pd
import pytest

import rstyle

os.environ["MPLBACKEND"] = "Agg"
# A background job starts with Ctrl-C ignored, and the tests that press it would run for minutes.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _fresh_session(doctest_namespace):
    doctest_namespace.update({name: getattr(rstyle, name) for name in rstyle.__all__}, np=np, pd=pd)
    yield
    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close("all")
