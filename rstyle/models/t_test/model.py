"""One-sample, paired, two-sample and Welch t-tests."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from ...core.arithmetic import EPSILON, Floats
from ...core.checks import check_choice, check_flag, check_number, shown
from ...core.coercion import as_floats
from ...core.errors import InputError
from ...core.public import public
from ...core.records import record
from ...formula.call import record_call
from ...formula.frame import build_frame
from ...formula.operators import vector
from ...formula.recipe import Recipe, make_recipe
from ...frames.columns import is_frame
from ...frames.components import sealed
from ...frames.factors import to_factor
from ...frames.labels import automatic_index
from ...output.tests import ARRAYS, HypothesisTest


@sealed(*ARRAYS)
@record
class TTest(HypothesisTest):
    """The result of `t_test`."""

    stderr: float

    def tidy(self) -> pd.DataFrame:
        """The test as one row, with broom's columns."""
        assert self.parameter is not None and self.conf_int is not None
        means = self.estimate.tolist()
        row: dict[str, object] = {"estimate": means[0] - sum(means[1:])}
        if len(means) == 2:
            row.update(estimate1=means[0], estimate2=means[1])
        row |= {
            "statistic": self.statistic.item(),
            "p.value": self.p_value,
            "parameter": self.parameter.item(),
            "conf.low": self.conf_int[0],
            "conf.high": self.conf_int[1],
            "method": self.method.strip(),
            "alternative": self.alternative,
        }
        return pd.DataFrame(row, index=automatic_index(1))

    glance = tidy


@public
def t_test(
    x: Any,
    y: Any = None,
    alternative: str = "two.sided",
    mu: float = 0.0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: float = 0.95,
    *,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
) -> TTest:
    """Test a mean, or the difference of two. `x` may be a formula, ``"value ~ group"``.

    Paired values are paired by position.

    >>> rprint(t_test("len ~ supp", data=data("ToothGrowth")).p_value)
    [1] 0.06063451
    """
    spelt = (
        alternative.replace("_", ".").replace("-", ".")
        if isinstance(alternative, str)
        else alternative
    )
    alternative = check_choice("alternative", spelt, ("two.sided", "less", "greater"))
    mu = check_number("mu", mu)
    level = check_number("conf_level", conf_level, at_least=0, at_most=1)
    paired, pooled = check_flag("paired", paired), check_flag("var_equal", var_equal)
    if isinstance(x, str):
        if paired or (y is not None and not is_frame(y)):
            raise InputError("A formula cannot be used with `y` or `paired`. Pass the two vectors.")
        recipe = make_recipe(x, data if y is None else y, subset=subset, na_action=na_action)
        samples, data_name, groups = _groups(recipe)
    else:
        if data is not None or subset is not None:
            raise InputError('`data` and `subset` need a formula, such as "value ~ group".')
        samples = {
            name: as_floats(v, name)
            for name, v in (("x", x), ("y", y))
            if v is not None or name == "x"
        }
        call = record_call("t.test")
        data_name, groups = " and ".join(str(call.argument(name)) for name in samples), []
    if paired:
        if len(samples) < 2 or len(samples["x"]) != len(samples["y"]):
            lengths = " and ".join(str(len(values)) for values in samples.values())
            raise InputError(f"A paired test needs `x` and `y` of one length, not {lengths}.")
        samples = {"x - y": samples["x"] - samples["y"]}
    means, stderr, df = _estimates(samples, pooled)

    if len(means) == 1:
        method, target = (
            ("Paired t-test", "mean difference") if paired else ("One Sample t-test", "mean")
        )
        labels = [target if paired else "mean of x"]
    else:
        method = f"{'' if pooled else 'Welch'} Two Sample t-test"
        target = "difference in means" + (
            " between group {} and group {}".format(*groups) if groups else ""
        )
        labels = [f"mean in group {group}" for group in groups] or ["mean of x", "mean of y"]
    difference = means[0] - sum(means[1:])
    t = (difference - mu) / stderr
    sides = 2 if alternative == "two.sided" else 1
    reach = stderr * (math.inf if level == 1 else stdtrit(df, 1 - (1 - level) / sides))
    low = -math.inf if alternative == "less" else difference - reach
    high = math.inf if alternative == "greater" else difference + reach
    return TTest(
        method=method,
        data_name=data_name,
        statistic=_named([t], "t"),
        parameter=_named([df], "df"),
        p_value=float(sides * stdtr(df, {"less": t, "greater": -t}.get(alternative, -abs(t)))),
        alternative=alternative,
        null_value=_named([mu], target),
        estimate=_named(means, *labels),
        conf_int=np.array([low, high]),
        conf_level=level,
        stderr=stderr,
    )


def _named(values: list[float], *names: str) -> pd.Series:
    return pd.Series(np.array(values), index=pd.Index(names, dtype=object), copy=False)


def _groups(recipe: Recipe) -> tuple[dict[str, Floats], str, list[str]]:
    frame = build_frame(recipe)
    names = frame.terms.variable_names
    values = as_floats(vector(frame.response), names[0])
    if len(names) == 1:
        return {names[0]: values}, names[0], []
    if len(names) > 2:
        raise InputError(
            f'The formula must be "value ~ group" or "value ~ 1", not "{recipe.formula}".'
        )
    group = to_factor(vector(frame.variables[1]))
    if len(group.levels) != 2:
        raise InputError(f"`{names[1]}` must have two levels, but has {shown(list(group.levels))}.")
    samples = {
        f"{names[0]}[{names[1]} == {v}]": values[group.values == i]
        for i, v in enumerate(group.levels)
    }
    return samples, " by ".join(names), list(group.levels)


def _estimates(samples: dict[str, Floats], pooled: bool) -> tuple[list[float], float, float]:
    """Each sample's mean, and the standard error and degrees of freedom of their difference."""
    pooled = pooled and len(samples) == 2
    counts, means, squares = [], [], []
    for name, sample in samples.items():
        known = sample[~np.isnan(sample)]
        if len(known) < 2 - pooled or np.isinf(known).any():
            cause = (
                "an infinite value" if np.isinf(known).any() else f"only {len(known)} known values"
            )
            raise InputError(f"`{name}` has {cause}, so it cannot be tested.")
        counts.append(len(known))
        means.append(float(known.mean()))
        squares.append(float(np.sum((known - means[-1]) ** 2)))
    df = float(sum(counts) - len(counts))
    if pooled:
        shares = [sum(squares) / max(df, 1) / count for count in counts]
    else:
        shares = [
            square / (count - 1) / count for square, count in zip(squares, counts, strict=True)
        ]
    stderr = math.sqrt(sum(shares))
    if stderr <= 10 * EPSILON * max(map(abs, means)):
        raise InputError(
            f"`{'` and `'.join(samples)}` is essentially constant, so it cannot be tested."
        )
    if len(counts) == 2 and not pooled:
        df = 1 / sum((s / sum(shares)) ** 2 / (n - 1) for s, n in zip(shares, counts, strict=True))
    return means, stderr, df
