"""`roc_test`: whether two curves differ."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtr

from ...core.arithmetic import Floats, r_variance
from ...core.checks import check_choice, check_flag, check_number
from ...core.errors import InputError, warn
from ...core.public import public
from ...core.records import record
from ...frames.components import sealed
from ...frames.labels import automatic_index
from ...output.numbers import format_number
from ...output.tests import ARRAYS, HypothesisTest
from .area import Focus, focused, height
from .bootstrap import Bootstrap, check_bootstrap, resample
from .building import check_level, check_region, existing_roc, with_region
from .curve import delong_variance, delong_variance_of_difference, exact_area
from .model import Roc
from .observations import scores_by_class
from .pairing import paired_curves, two_curves
from .text import estimate_name

_METHODS = ("delong", "bootstrap", "sensitivity", "specificity")


@sealed(*ARRAYS)
@record
class RocTest(HypothesisTest):
    """R's ``htest``, with the two curves as they were compared."""

    roc1: Roc
    roc2: Roc

    def format(self, digits: int | None = None) -> str:
        """R's printout, in which the statistic of an area that is NA is NA too."""
        text = super().format(digits)
        return text.replace("\nD = NaN", "\nD = NA") if self.estimate.hasnans else text

    def tidy(self) -> pd.DataFrame:
        """One row, with broom's columns."""
        row = {f"estimate{i}": value for i, value in enumerate(self.estimate, 1)}
        row |= {"statistic": self.statistic.iloc[0], "p.value": self.p_value}
        if self.parameter is not None:
            row |= self.parameter.rename({"df": "parameter"}).to_dict()
        if self.conf_int is not None:
            row |= {"conf.low": self.conf_int[0], "conf.high": self.conf_int[1]}
        row |= {"method": self.method, "alternative": self.alternative}
        return pd.DataFrame(row, index=automatic_index(1))


@record
class _Difference:
    """An estimated difference in `target`, and what a method says about its distribution."""

    title: str
    target: str
    value: float
    variance: float
    parameter: dict[str, float]
    without_spread: float = math.nan  # What pROC makes of 0 / 0.

    @property
    def statistic(self) -> float:
        if self.variance == 0:
            return math.inf * self.value if self.value else self.without_spread
        return self.value / math.sqrt(self.variance)

    def p_value(self, alternative: str) -> float:
        z = self.statistic
        z = {"less": z, "greater": -z}.get(alternative, -abs(z))
        tail = stdtr(self.parameter["df"], z) if "df" in self.parameter else ndtr(z)
        return float(tail) * (2 if alternative == "two.sided" else 1)


@public
def roc_test(
    *args: Any,
    method: str | None = None,
    alternative: str = "two.sided",
    paired: bool | None = None,
    conf_level: float = 0.95,
    sensitivity: float | None = None,
    specificity: float | None = None,
    boot_n: int = 2000,
    boot_stratified: bool = True,
    reuse_auc: bool = True,
    partial_auc: Any = False,
    partial_auc_focus: str = "specificity",
    partial_auc_correct: bool = False,
    **curves: Any,
) -> Any:
    """Compare two curves: ``(roc1, roc2)``, ``("y ~ a + b", data)`` or ``(y, a, b)``.

    `method` is "delong", or "bootstrap", the default for partial areas and for curves of different
    directions. "specificity" and "sensitivity" compare the curves at that argument's value. The
    test is paired if the curves have the same response.

    >>> test = roc_test("am ~ wt + disp", data("mtcars"), quiet=True)
    >>> test.method, round(test.p_value, 4)
    ("DeLong's test for two correlated ROC curves", 0.1687)
    """
    alternative = check_choice("alternative", alternative, ("two.sided", "less", "greater"))
    level, bootstrap = check_level(conf_level), check_bootstrap(boot_n, boot_stratified)
    found = two_curves(args, curves)
    if found is None:
        return math.nan
    rocs, names = found
    reuse = check_flag("reuse_auc", reuse_auc) and any(map(existing_roc, [*args, *curves.values()]))
    wanted = partial_auc, partial_auc_focus, partial_auc_correct
    rocs = [with_region(curve, check_region(curve, *wanted), reuse) for curve in rocs]
    pair = paired_curves(rocs, None if paired is None else check_flag("paired", paired))
    first, second = pair or rocs
    method = _checked_method(method, first, second)
    if method == "delong":
        difference = _delong(first, second) if pair is None else _paired_delong(first, second)
    elif method == "bootstrap":
        difference = _bootstrap(pair or rocs, bootstrap, pair is not None, None)
    else:
        focus: Focus = "specificity" if method == "specificity" else "sensitivity"
        at = specificity if focus == "specificity" else sensitivity
        at = check_number(focus, at, at_least=0, at_most=min(first.whole, second.whole))
        difference = _bootstrap(pair or rocs, bootstrap, pair is not None, (focus, at))

    has_interval = method == "delong" and pair is not None
    margin = ndtri(1 - (1 - level) / 2) * math.sqrt(difference.variance)
    return RocTest(
        method=f"{difference.title} test for two {'correlated ' if pair else ''}ROC curves",
        data_name=names,
        statistic=_named({"Z" if has_interval else "D": difference.statistic}),
        parameter=_named(difference.parameter) if difference.parameter else None,
        p_value=difference.p_value(alternative),
        alternative=alternative,
        null_value=_named({f"difference in {difference.target}": 0}),
        estimate=_named({estimate_name(r.region, i): r.area for i, r in [(1, first), (2, second)]}),
        conf_int=difference.value + np.array([-margin, margin]) if has_interval else None,
        conf_level=level,
        roc1=first,
        roc2=second,
    )


def _named(values: dict[str, float]) -> pd.Series:
    return pd.Series(np.array([*values.values()], dtype=float), index=[*values], copy=False)


def _checked_method(method: object, first: Roc, second: Roc) -> str:
    partial = first.region is not None or second.region is not None
    opposed = first.direction != second.direction
    default = "bootstrap" if partial or opposed else "delong"
    chosen = check_choice("method", default if method is None else method, _METHODS)
    if chosen == "delong" and partial:
        raise InputError(
            'DeLong\'s test is not supported for a partial AUC. Use method="bootstrap" instead.'
        )
    if chosen == "delong" and opposed:
        warn("DeLong's test should not be applied to ROC curves with a different direction.")
    if (first.region, first.percent) != (second.region, second.percent):
        warn(
            "Different AUC specifications in the ROC curves. Enforcing the inconsistency, but "
            "unexpected results may be produced."
        )
    if first.area == first.whole and second.area == second.whole:
        warn(
            "roc_test() of two ROC curves with AUC == 1 has always p.value = 1 and can be "
            "misleading."
        )
    return chosen


def _paired_delong(first: Roc, second: Roc) -> _Difference:
    (controls1, cases1), (controls2, cases2) = (
        scores_by_class(r.observations) for r in (first, second)
    )
    curves = first.curve, second.curve
    variance = delong_variance_of_difference(curves, (controls1, controls2), (cases1, cases2))
    return _Difference(
        "DeLong's", "AUC", exact_area(first.curve) - exact_area(second.curve), variance, {}, 0.0
    )


def _delong(first: Roc, second: Roc) -> _Difference:
    """For separate samples, with Welch and Satterthwaite's degrees of freedom."""
    variances = np.array([delong_variance(r.curve) for r in (first, second)])
    sizes = np.array([sum(r.curve.sizes) for r in (first, second)])
    with np.errstate(invalid="ignore"):
        df = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    value = exact_area(first.curve) - exact_area(second.curve)
    return _Difference("DeLong's", "AUC", value, float(variances.sum()), {"df": df})


def _bootstrap(
    rocs: list[Roc], plan: Bootstrap, paired: bool, point: tuple[Focus, float] | None
) -> _Difference:
    """Of the areas, or of the curves' heights at a `point` (Pepe, Longton and Janes, 2009)."""
    first, second = rocs
    if point is None:
        title, target, value = "Bootstrap", "AUC", first.area - second.area
        samples = [curve.subjects() for curve in rocs]
    else:
        focus, at = point

        def other_rate(specificities: Floats, sensitivities: Floats) -> Floats:
            return height(*focused(specificities, sensitivities, focus), at)

        other = "sensitivity" if focus == "specificity" else "specificity"
        title, target = focus.capitalize(), f"{other} at {format_number(at, 15)} {focus}"
        ours, theirs = (float(other_rate(*curve.curve.rates(curve.whole))) for curve in rocs)
        value, samples = ours - theirs, [curve.subjects(other_rate) for curve in rocs]
    draws = resample(samples, plan, paired)
    parameter: dict[str, float] = {"boot.n": plan.replicates, "boot.stratified": plan.stratified}
    without_spread = 0.0 if first.area == second.area else math.nan
    return _Difference(
        title, target, value, r_variance(draws[0] - draws[1]), parameter, without_spread
    )
