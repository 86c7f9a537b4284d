"""`roc`, `auc` and `ci_auc`."""

import math
from dataclasses import replace
from typing import Any

from ...core.checks import check_choice, check_flag
from ...core.public import public
from .arguments import read_arguments, read_variables
from .bootstrap import check_bootstrap
from .building import (
    build_roc,
    check_keywords,
    check_region,
    existing_roc,
    interval_of,
    one_roc,
    with_region,
)
from .lookup import PLAIN, coords
from .model import Auc, Rocs


@public
def roc(
    *args: Any,
    formula: Any = None,
    data: Any = None,
    response: Any = None,
    predictor: Any = None,
    controls: Any = None,
    cases: Any = None,
    subset: Any = None,
    na_action: Any = None,
    levels: Any = None,
    percent: bool = False,
    na_rm: bool = True,
    direction: str = "auto",
    quiet: bool = False,
    auc: bool = True,
    partial_auc: Any = False,
    partial_auc_focus: str = "specificity",
    partial_auc_correct: bool = False,
    ci: bool = False,
    ci_method: str | None = None,
    conf_level: float = 0.95,
    boot_n: int = 2000,
    boot_stratified: bool = True,
    ret: str = "roc",
    plot: bool = False,
    **style: Any,
) -> Any:
    """A ROC curve, as pROC builds it.

    Call it as ``roc(response, predictor)``, ``roc("y ~ score", data)``, ``roc(data, "y", "score")``
    or ``roc(controls=, cases=)``. A formula with several predictors gives a dict of curves.
    `levels` names the controls and the cases. By default `direction` follows their medians, so set
    it when you resample. With ``plot=True``, other keywords go to `plot`.

    >>> roc("am ~ wt", data=data("mtcars"), quiet=True)
    <BLANKLINE>
    Call:
    roc.formula(formula = am ~ wt, data = data("mtcars"), quiet = TRUE)
    <BLANKLINE>
    Data: wt in 19 controls (am 0) > 13 cases (am 1).
    Area under the curve: 0.9332
    """
    if not check_flag("plot", plot):
        check_keywords(style, frozenset())
    ret = check_choice("ret", ret, ("roc", "coords", "all_coords"))
    bootstrap = check_bootstrap(boot_n, boot_stratified)
    given, found = read_arguments(), {}
    all_variables = read_variables(given)
    for variables in all_variables:
        alone, name = len(all_variables) == 1, variables.labels[1]
        curve = build_roc(given if alone else given.with_predictor(name), variables)
        if curve is None:
            return math.nan
        region = check_region(curve, partial_auc, partial_auc_focus, partial_auc_correct)
        curve = with_region(curve, region)
        if check_flag("ci", ci):
            curve = replace(curve, ci=interval_of(curve, conf_level, ci_method, bootstrap))
        if not check_flag("auc", auc):
            curve = replace(curve, region=None, has_auc=False)
        if plot:
            curve.plot(**style)
        result = curve if ret == "roc" else coords(curve, ret=PLAIN if ret == "coords" else "all")
        if alone:
            return result
        found[name] = result
    return Rocs(found)


@public
def auc(
    *args: Any,
    partial_auc: Any = False,
    partial_auc_focus: str = "specificity",
    partial_auc_correct: bool = False,
    allow_invalid_partial_auc_correct: bool = False,
    **curve: Any,
) -> Auc | float:
    """The area under a curve, or under the curve that `roc` makes of the same arguments.

    `partial_auc` gives two bounds on the specificity or, by `partial_auc_focus`, the sensitivity.
    `partial_auc_correct` rescales a partial area so that guessing gives 0.5 and perfection 1.

    >>> curve = roc("am ~ wt", data("mtcars"), quiet=True)
    >>> auc(curve, partial_auc=[1, 0.8])
    Partial area under the curve (specificity 1-0.8): 0.1603
    >>> round(auc(curve), 2)
    0.93
    """
    found = one_roc(args, curve)
    if found is None:
        return math.nan
    region = check_region(found, partial_auc, partial_auc_focus, partial_auc_correct)
    allow = check_flag("allow_invalid_partial_auc_correct", allow_invalid_partial_auc_correct)
    return Auc.of(with_region(found, region and replace(region, allow_invalid=allow)))


@public
def ci_auc(
    *args: Any,
    conf_level: float = 0.95,
    method: str | None = None,
    boot_n: int = 2000,
    boot_stratified: bool = True,
    reuse_auc: bool = True,
    partial_auc: Any = False,
    partial_auc_focus: str = "specificity",
    partial_auc_correct: bool = False,
    **curve: Any,
) -> Any:
    """The confidence interval of the area under a curve, which may be given as to `roc`.

    `method` is "delong" or "bootstrap", the default for a partial area. The bootstrap draws from
    R's stream. A curve keeps its own full or partial area unless `reuse_auc` is False.

    >>> ci_auc(roc("am ~ wt", data("mtcars"), quiet=True))
    95% CI: 0.8389-1 (DeLong)
    """
    if len(args) == 2 and existing_roc(args[0]) is not None:
        conf_level, args = args[1], args[:1]
    has_own = "roc" in curve or any(map(existing_roc, args))
    reuse = check_flag("reuse_auc", reuse_auc) and has_own
    found = one_roc(args, curve)
    if found is None:
        return math.nan
    region = check_region(found, partial_auc, partial_auc_focus, partial_auc_correct)
    bootstrap = check_bootstrap(boot_n, boot_stratified)
    return interval_of(with_region(found, region, reuse), conf_level, method, bootstrap)
