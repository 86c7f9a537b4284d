"""pROC's printouts."""

from ...core.arithmetic import signif
from ...formula.call import Call
from ...output.numbers import format_number
from .area import Region
from .curve import Curve
from .observations import Observations
lazy from .model import AucInterval


def call_lines(call: Call) -> str:
    """The call on one line, with the indents of the lines that R would have wrapped it into."""
    return "\nCall:\n" + call.text().replace("\n", "") + "\n\n"


def data_line(observations: Observations, curve: Curve) -> str:
    """The sizes of the classes, and which has the larger scores."""
    controls, cases = curve.sizes
    if observations.names is None:
        return f"Data: {controls} controls {curve.direction} {cases} cases.\n"
    (response, predictor), (control, case) = observations.names, observations.levels
    return (
        f"Data: {predictor} in {controls} controls ({response} {control}) {curve.direction} "
        f"{cases} cases ({response} {case}).\n"
    )


def area_line(value: float, region: Region | None, percent: bool, digits: int) -> str:
    """An area, with its region if it is partial."""
    unit, title = "%" * percent, "Area under the curve"
    if region is not None:
        kind = "Corrected partial" if region.correct else "Partial"
        bounds = f"{format_number(region.high)}{unit}-{format_number(region.low)}{unit}"
        title = f"{kind} area under the curve ({region.focus} {bounds})"
    return f"{title}: {_rounded(value, digits)}{unit}\n"


def interval_line(interval: AucInterval, digits: int) -> str:
    """An interval and its method."""
    unit, plan, method = "%" * interval.percent, interval.bootstrap, "DeLong"
    if plan is not None:
        kind = "stratified" if plan.stratified else "non-stratified"
        method = f"{format_number(plan.replicates)} {kind} bootstrap replicates"
    ends = f"{_rounded(interval.lower, digits)}{unit}-{_rounded(interval.upper, digits)}{unit}"
    return f"{format_number(100 * interval.conf_level)}% CI: {ends} ({method})\n"


def estimate_name(region: Region | None, number: int) -> str:
    """The heading of a curve's area in a test."""
    if region is None:
        return f"AUC of roc{number}"
    bounds = f"{format_number(region.high, 15)}-{format_number(region.low, 15)}"
    return f"{'Corrected ' * region.correct}pAUC ({bounds} {region.focus}) of roc{number}"


def _rounded(value: float, digits: int) -> str:
    return format_number(signif(float(value), digits))
