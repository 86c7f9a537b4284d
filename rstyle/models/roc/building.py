"""From the user's arguments to curves, and to the areas and intervals that they ask for."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.checks import check_choice, check_flag, check_number, shown
from ...core.coercion import as_floats
from ...core.errors import InputError, InputTypeError, message, warn
from ...core.public import current_invocation, unknown_argument
from .area import Focus, Region
from .arguments import DATA_ARGUMENTS, Given, read_arguments, read_variables
from .bootstrap import Bootstrap
from .curve import Direction, trace_curve
from .model import Auc, AucInterval, Roc
from .observations import Variables, observe, scores_by_class

CURVE_ARGUMENTS = DATA_ARGUMENTS | {"levels", "percent", "na_rm", "direction", "quiet"}
_FOCI: tuple[Focus, ...] = ("specificity", "sensitivity")
_DIRECTIONS: dict[str, Direction | None] = {"auto": None, "<": "<", ">": ">"}


def build_roc(given: Given, variables: Variables) -> Roc | None:
    """The curve with its full area; None if there is an NA and ``na_rm`` is False."""
    option = given.values.get
    percent = check_flag("percent", option("percent", False))
    quiet = check_flag("quiet", option("quiet", False))
    direction = _DIRECTIONS[check_choice("direction", option("direction", "auto"), [*_DIRECTIONS])]
    observations = observe(variables, option("levels"), quiet)
    keeps_na = not check_flag("na_rm", option("na_rm", True)) and not variables.from_formula
    if keeps_na and (variables.response.is_na().any() or np.isnan(observations.scores).any()):
        return None
    controls, cases = scores_by_class(observations)
    curve = trace_curve(controls, cases, direction)
    if direction is None and not quiet:
        message(f"Setting direction: controls {curve.direction} cases")
    return Roc(observations, curve, percent, given.call())


def existing_roc(x: object) -> Roc | None:
    """`x` if it is a curve, or the curve of an area."""
    return x if isinstance(x, Roc) else x.roc if isinstance(x, Auc) else None


def check_keywords(keywords: Mapping[str, Any], known: frozenset[str]) -> None:
    """Refuse a keyword that is neither `known` nor one of the running function's own."""
    function = current_invocation().function
    for name in keywords.keys() - known:
        own = frozenset(function.__kwdefaults__ or ())
        raise unknown_argument(function.__name__, name, known | own)


def refuse_curve_arguments(extra: tuple[Any, ...], keywords: Iterable[str]) -> None:
    """Refuse what describes how to make a curve, once the curve has been made."""
    if extra:
        raise InputTypeError(f"After the curve, name each argument, such as {shown(extra[0])}.")
    for name in keywords:
        raise InputTypeError(f"`{name}` cannot change a curve that exists. Give it to `roc`.")


def one_roc(args: tuple[Any, ...], keywords: dict[str, Any]) -> Roc | None:
    """The curve that the running function was given, or the one that its data makes."""
    check_keywords(keywords, CURVE_ARGUMENTS | {"roc"})
    args = (keywords.pop("roc"), *args) if "roc" in keywords else args
    if args and (curve := existing_roc(args[0])) is not None:
        refuse_curve_arguments(args[1:], keywords)
        return curve
    given = read_arguments()
    variables = read_variables(given)
    if len(variables) > 1:
        raise InputError(f"The formula must have one predictor, not {len(variables)}.")
    return build_roc(given, variables[0])


def check_region(curve: Roc, bounds: Any, focus: Any, correct: Any) -> Region | None:
    """The region that ``partial_auc``, its focus and its correction describe; None for all."""
    focus = check_choice("partial_auc_focus", focus, _FOCI)
    correct = check_flag("partial_auc_correct", correct)
    if bounds is None or bounds is False:
        return None
    ends, whole = as_floats(bounds, "partial_auc").tolist(), curve.whole
    if len(ends) != 2:
        raise InputError(
            f"`partial_auc` must be two bounds, such as [{whole:g}, {0.8 * whole:g}], "
            f"not {shown(bounds)}."
        )
    low, high = sorted(check_number("partial_auc", end, at_least=0, at_most=whole) for end in ends)
    return Region(high, low, focus, correct)


def with_region(curve: Roc, region: Region | None, reuse: bool = False) -> Roc:
    """The curve with the area in `region`; with `reuse`, an area that it already has stays."""
    if curve.has_auc and region == curve.region:
        return curve
    if curve.has_auc and reuse:
        if region is not None:
            warn("`partial_auc` is ignored, as the curve has its own area. Set `reuse_auc=False`.")
        return curve
    return replace(curve, region=region, has_auc=True, ci=None)


def check_level(level: object) -> float:
    """A confidence level, which is never in percent."""
    return check_number("conf_level", level, above=0, below=1)


def interval_of(curve: Roc, level: object, method: object, bootstrap: Bootstrap) -> AucInterval:
    """The interval by `method`, which by default is DeLong's unless the area is partial."""
    partial = curve.region is not None
    default = "bootstrap" if partial else "delong"
    method = check_choice("method", default if method is None else method, ("delong", "bootstrap"))
    if partial and method == "delong":
        raise InputError(
            'DeLong\'s method is not supported for a partial AUC. Use method="bootstrap" instead.'
        )
    if curve.area == curve.whole:
        warn("ci_auc() of a ROC curve with AUC == 1 is always 1-1 and can be misleading.")
    return curve.interval(check_level(level), bootstrap if method == "bootstrap" else None)
