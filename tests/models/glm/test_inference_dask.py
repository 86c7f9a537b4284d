"""Inference on a Dask fit gives what it gives in memory."""

import numpy as np
import pandas as pd
import pytest

import rstyle as rs

dask = pytest.importorskip("dask")
dd = pytest.importorskip("dask.dataframe")

MODELS = {
    "lm": lambda data: rs.lm("y ~ x + g + z", data, weights="w"),
    "glm": lambda data: rs.glm("count ~ x + g + z", "poisson", data, offset="log(w)"),
}
CALLS = {
    "anova": rs.anova,
    "comparison": lambda fit: rs.anova(
        rs.update(fit, "~ . - g"), fit, test="Rao" if hasattr(fit, "family") else "F"
    ),
    "drop1": lambda fit: rs.drop1(fit, test="Chisq"),
    "add1": lambda fit: rs.add1(fit, "~ . + x:g + I(z^2)"),
    "step": lambda fit: rs.step(fit, trace=0).anova,
    "confint": lambda fit: rs.confint(fit, ["x", "gc"]),
    "vif": rs.vif,
    "glance": rs.glance,
}


@pytest.fixture(scope="module")
def frames():
    rng = np.random.default_rng(6)
    frame = pd.DataFrame(rng.normal(size=(300, 3)), columns=["x", "y", "z"])
    frame["g"] = np.repeat(["c", "b", "a"], 100)
    frame["w"] = rng.uniform(1, 2, 300)
    frame["count"] = rng.poisson(np.exp(frame["x"] / 2))
    frame.loc[5, "y"] = np.nan
    with dask.config.set(scheduler="synchronous"):
        yield frame, dd.from_pandas(frame, npartitions=2)


@pytest.fixture(scope="module", params=MODELS)
def fits(request, frames):
    return [MODELS[request.param](frame) for frame in frames]


@pytest.mark.parametrize("call", CALLS)
def test_prints_as_in_memory(fits, call):
    in_memory, partitioned = (str(CALLS[call](fit)) for fit in fits)
    assert partitioned == in_memory


def test_several_responses(frames):
    in_memory, partitioned = (str(rs.anova(rs.lm("cbind(y, z) ~ x + g", d))) for d in frames)
    assert partitioned == in_memory


@pytest.mark.parametrize("function", [rs.hatvalues, rs.dfbetas, rs.augment, rs.plot])
def test_what_needs_every_row_says_so(fits, function):
    with pytest.raises(rs.RStyleError, match=rf"{function.__name__}\(\)"):
        function(fits[1])
