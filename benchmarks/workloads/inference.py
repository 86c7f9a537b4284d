"""Inference, model choice and diagnostics of fitted lm and glm models. The fit is not timed."""

import contextlib
import io

import numpy as np
import pandas as pd

import rstyle as rs
from benchmarks.harness import Workload


def _data(rows, columns, levels=0):
    def make(rng):
        x = rng.normal(size=(rows, columns))
        signal = x[:, : max(1, columns // 3)].sum(axis=1) * 0.3
        frame = pd.DataFrame(x, columns=[f"x{j}" for j in range(1, columns + 1)])
        if levels:
            frame["f"] = pd.Categorical(rng.integers(levels, size=rows).astype(str))
        hit = rng.binomial(1, 1 / (1 + np.exp(-signal)))
        return {"d": frame.assign(y=signal + rng.normal(size=rows), hit=hit)}

    return make


def _quiet(function):
    def run(fit, **_):
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            return function(fit)

    return run


def _table(table):
    print(table)
    return [df for df in table.cells["Df"] if df is not None]


def _workload(model, call, shape, *, start=None, target=1.0, huge=False):
    ours, theirs = _CALLS[call]
    response, family = ("y", {}) if model == "lm" else ("hit", {"family": "binomial"})
    predictors = " + ".join([f"x{j}" for j in range(1, shape[1] + 1)] + ["f"] * (len(shape) > 2))
    formula = f"{response} ~ {start or predictors}"
    size = f"{shape[0]:,} × {shape[1]}" + (f" and {shape[2]} levels" if len(shape) > 2 else "")
    return Workload(
        f"{call} of {model}, {size}",
        _data(*shape),
        _quiet(ours) if call in _PRINTING else lambda fit, d: ours(fit),
        theirs,
        target=target,
        r_setup=f"fit <- {model}({formula}, data = d{', family = binomial' * bool(family)})",
        prepare=lambda d: {"fit": getattr(rs, model)(formula, data=d, **family)},
        huge=huge,
    )


_UPPER = "~ " + " + ".join(f"x{j}" for j in range(1, 31))
_CALLS = {
    "anova": (lambda fit: _table(rs.anova(fit)), "na.omit(print(anova(fit))$Df)"),
    "drop1": (lambda fit: _table(rs.drop1(fit)), "na.omit(print(drop1(fit))$Df)"),
    "add1": (lambda fit: _table(rs.add1(fit, "~ .^2")), "na.omit(print(add1(fit, ~ .^2))$Df)"),
    "step": (lambda fit: rs.coef(rs.step(fit)), "coef(step(fit))"),
    "forward step": (
        lambda fit: rs.coef(rs.step(fit, _UPPER, direction="forward")),
        f'coef(step(fit, {_UPPER}, direction = "forward"))',
    ),
    "confint": (rs.confint, "t(confint(fit))"),
    "hatvalues": (lambda fit: rs.hatvalues(fit).values[:5], "hatvalues(fit)[1:5]"),
    "rstandard": (lambda fit: rs.rstandard(fit).values[:5], "rstandard(fit)[1:5]"),
    "rstudent": (lambda fit: rs.rstudent(fit).values[:5], "rstudent(fit)[1:5]"),
    "cooks_distance": (lambda fit: rs.cooks_distance(fit).values[:5], "cooks.distance(fit)[1:5]"),
    "dffits": (lambda fit: rs.dffits(fit).values[:5], "dffits(fit)[1:5]"),
    "dfbetas": (lambda fit: rs.dfbetas(fit).values[0], "dfbetas(fit)[1, ]"),
    "dfbeta": (lambda fit: rs.dfbeta(fit).values[0], "dfbeta(fit)[1, ]"),
    "covratio": (lambda fit: rs.covratio(fit).values[:5], "covratio(fit)[1:5]"),
    "vif": (rs.vif, "car::vif(fit)"),
    "tidy": (lambda fit: rs.tidy(fit)["estimate"], "broom::tidy(fit)$estimate"),
    "glance": (lambda fit: rs.glance(fit)["AIC"], "broom::glance(fit)$AIC"),
    "augment": (lambda fit: rs.augment(fit)[".hat"].values[:5], "broom::augment(fit)$.hat[1:5]"),
}
_PRINTING = ("anova", "drop1", "add1", "step", "forward step", "confint")
_SMALL_LM = [call for call in _CALLS if call not in ("forward step", "confint")]

WORKLOADS = [
    _workload("lm", "step", (5000, 30), target=5),
    _workload("lm", "forward step", (5000, 30), start="1", target=5),
    _workload("glm", "step", (5000, 30), target=5),
    _workload("glm", "confint", (20_000, 10), target=5),
    *(_workload("lm", call, (32, 3)) for call in _SMALL_LM),
    *(_workload("glm", call, (32, 3)) for call in ("anova", "drop1", "confint", "cooks_distance")),
    _workload("lm", "anova", (500_000, 20), target=2),
    _workload("lm", "cooks_distance", (500_000, 20), target=2),
    _workload("lm", "dfbetas", (200_000, 20), target=2),
    _workload("lm", "augment", (200_000, 10), target=2),
    _workload("lm", "vif", (200_000, 20)),
    _workload("lm", "drop1", (30_000, 8, 60), target=2),
    _workload("lm", "hatvalues", (50_000, 8, 100), target=2),
    _workload("glm", "anova", (100_000, 10), target=2),
    _workload("glm", "rstudent", (200_000, 20), target=2),
    _workload("lm", "step", (50_000, 30), target=5, huge=True),
    _workload("glm", "confint", (200_000, 10), target=5, huge=True),
    _workload("lm", "cooks_distance", (5_000_000, 20), target=2, huge=True),
]
