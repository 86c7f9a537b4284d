"""A ROC curve, the area under it, and that area's confidence interval."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri
lazy from matplotlib.axes import Axes

from ...core.arithmetic import Floats, quantiles
from ...core.checks import check_flag
from ...core.errors import warn
from ...core.public import public
from ...core.records import record
from ...core.vectors import Vector
from ...formula.call import Call
from ...frames.components import sealed
from ...frames.labels import automatic_index
from ...frames.printing import printout
from ...output.printable import Printable, printing_digits
from . import text
from .area import Region, area, corrected, diagonal_area
from .bootstrap import Bootstrap, Subjects, resample
from .coordinates import Points, best
from .curve import Curve, delong_variance, in_pieces
from .observations import CASE, CONTROL, Observations
lazy from .plot import draw_roc


class Auc(Printable, float):
    """An area under a curve: a number that prints as pROC's does. `roc` is the curve."""

    roc: Roc

    @classmethod
    def of(cls, roc: Roc) -> Auc:
        """The area of a curve."""
        value = cls(roc.area)
        value.roc = roc
        return value

    @property
    def partial_auc(self) -> tuple[float, float] | bool:
        """The bounds of a partial area, or False."""
        region = self.roc.region
        return False if region is None else (region.high, region.low)

    def format(self, digits: int | None = None) -> str:
        """R's printout."""
        return text.area_line(
            self, self.roc.region, self.roc.percent, printing_digits(digits, 3, 3)
        )


@record
class AucInterval(Printable):
    """A confidence interval of an area. As in R, it is also the sequence of its three numbers."""

    lower: float
    median: float
    upper: float
    conf_level: float
    percent: bool
    bootstrap: Bootstrap | None

    @property
    def method(self) -> str:
        """Either "delong" or "bootstrap"."""
        return "delong" if self.bootstrap is None else "bootstrap"

    def __iter__(self) -> Iterator[float]:
        return iter((self.lower, self.median, self.upper))

    def __len__(self) -> int:
        return 3

    def __getitem__(self, position: int | slice) -> Any:
        return np.array([*self])[position]

    def format(self, digits: int | None = None) -> str:
        """R's printout."""
        return text.interval_line(self, printing_digits(digits, 3, 3))

    def tidy(self) -> pd.DataFrame:
        """One row: estimate, conf.low and conf.high."""
        row = {"estimate": self.median, "conf.low": self.lower, "conf.high": self.upper}
        return pd.DataFrame(row, index=automatic_index(1))


@sealed(
    "thresholds",
    "specificities",
    "sensitivities",
    "controls",
    "cases",
    "response",
    "predictor",
    "original_response",
    "original_predictor",
)
@record
class Roc(Printable):
    """A ROC curve, with pROC's components. `region` is the part that its area covers."""

    observations: Observations
    curve: Curve
    percent: bool
    call: Call
    region: Region | None = None
    has_auc: bool = True
    ci: AucInterval | None = None

    @property
    def whole(self) -> float:
        """What a rate of one is reported as."""
        return 100.0 if self.percent else 1.0

    @property
    def direction(self) -> str:
        """The controls' side of the cases: "<" or ">"."""
        return self.curve.direction

    @property
    def levels(self) -> np.ndarray:
        """The response's value for the controls and for the cases."""
        return np.array(self.observations.levels, dtype=object)

    @cached_property
    def thresholds(self) -> Floats:
        """The threshold at each point of the curve."""
        return self.curve.thresholds()

    @cached_property
    def specificities(self) -> Floats:
        """The specificity at each threshold."""
        return self.curve.specificities(self.whole)

    @cached_property
    def sensitivities(self) -> Floats:
        """The sensitivity at each threshold."""
        return self.curve.sensitivities(self.whole)

    @cached_property
    def controls(self) -> Floats:
        """The controls' scores."""
        return self.observations.of_class(CONTROL)

    @cached_property
    def cases(self) -> Floats:
        """The cases' scores."""
        return self.observations.of_class(CASE)

    @cached_property
    def response(self) -> Any:
        """The response of the rows that were used."""
        return self._labelled(self.observations.response, self.observations.used)

    @cached_property
    def predictor(self) -> Any:
        """The scores of the rows that were used."""
        return self._labelled(Vector("double", self.observations.scores), self.observations.used)

    @cached_property
    def original_response(self) -> Any:
        """The response of all rows."""
        return self._labelled(self.observations.response, slice(None))

    @cached_property
    def original_predictor(self) -> Any:
        """The scores of all rows."""
        return self._labelled(Vector("double", self.observations.scores), slice(None))

    def _labelled(self, vector: Vector, rows: Any) -> Any:
        values, index = vector.take(rows).copy().to_array(), self.observations.index
        return values if index is None else pd.Series(values, index=index[rows])

    @cached_property
    def area(self) -> float:
        """The area in `region` as a plain number. A correction below the diagonal is NaN."""
        region = self.region
        if region is None or not region.correct or region.allow_invalid:
            return self.curve.area(self.whole, region)
        size = self.curve.area(self.whole, replace(region, correct=False))
        if size < diagonal_area(region, self.whole):
            warn("Partial AUC correction not defined for ROC curves below the diagonal.")
            return math.nan
        return float(corrected(np.float64(size), region, self.whole))

    @property
    def auc(self) -> Auc | None:
        """The area under the curve, or None after ``roc(auc=False)``."""
        return Auc.of(self) if self.has_auc else None

    def points(self, weight: float = 1.0) -> Points:
        """Every point of the curve."""
        rates = self.curve.rates(self.whole)
        return Points(self.curve.thresholds(), *rates, *self.curve.sizes, self.whole, weight)

    def subjects(self, statistic: Callable[[Floats, Floats], Floats] | None = None) -> Subjects:
        """The rows to resample. The `statistic` of a replicate's rates is by default its area."""
        observations, used = self.observations, self.observations.used

        def own_area(specificities: Floats, sensitivities: Floats) -> Floats:
            return area(specificities, sensitivities, self.whole, self.region)

        return Subjects(
            self.curve,
            observations.classes[used] == CASE,
            observations.scores[used],
            self.whole,
            statistic or own_area,
        )

    def interval(self, level: float, bootstrap: Bootstrap | None = None) -> AucInterval:
        """The area's confidence interval: by percentiles of a bootstrap, or else DeLong's."""
        tail = (1 - level) / 2
        if bootstrap is not None:
            # Like pROC, resample in fractions: the last bit can decide a printed digit.
            region = self.region and self.region.divided_by(self.whole)
            areas = resample([replace(self, percent=False, region=region).subjects()], bootstrap)
            ends = [self.whole * end for end in quantiles(areas[0], [tail, 0.5, 1 - tail])]
        else:
            margin = self.whole * math.sqrt(delong_variance(self.curve)) * float(ndtri(1 - tail))
            lower, upper = np.clip([self.area - margin, self.area + margin], 0, self.whole).tolist()
            ends = [lower, self.area, upper]
        return AucInterval(ends[0], ends[1], ends[2], level, self.percent, bootstrap)

    def format(self, digits: int | None = None, call: bool = True) -> str:
        """R's printout; ``call=False`` leaves the call out."""
        area_line = "Area under the curve not computed.\n"
        return (
            (text.call_lines(self.call) if check_flag("call", call) else "")
            + text.data_line(self.observations, self.curve)
            + (area_line if (value := self.auc) is None else value.format(digits))
            + ("" if self.ci is None else self.ci.format(digits))
        )

    def summary(self) -> RocSummary:
        """The curve with its area's interval and the thresholds that maximise Youden's index."""
        interval = self.ci or (self.interval(0.95) if self.region is None else None)
        names = ("threshold", "specificity", "sensitivity")
        return RocSummary(self, interval, table_of(best(self.points(), "youden"), names))

    def tidy(self) -> pd.DataFrame:
        """A row per point: cutoff, fpr and tpr."""
        table = table_of(self.points(), ("threshold", "fpr", "tpr"))
        return table.rename(columns={"threshold": "cutoff"})

    def glance(self) -> pd.DataFrame:
        """One row: auc, controls, cases and nobs."""
        controls, cases = self.curve.sizes
        row = {"auc": self.area, "controls": controls, "cases": cases, "nobs": controls + cases}
        return pd.DataFrame(row, index=automatic_index(1))

    @public
    def plot(self, *, ax: Axes | None = None, **style: Any) -> Axes:
        """Draw the curve as pROC does. `style` takes its arguments: ``add``, ``print_auc``, ….

        >>> ax = plot(roc("am ~ wt", data("mtcars"), quiet=True), print_auc=True)
        >>> ax.get_xlabel()
        'Specificity'
        """
        return draw_roc(self, ax=ax, **style)

    @public
    def lines(self, *, ax: Axes | None = None, **style: Any) -> Axes:
        """Add the curve to the current plot, or to `ax`."""
        return self.plot(ax=ax, **{**style, "add": True})


@record
class RocSummary(Printable):
    """A curve, the interval of its area, and its `best` points."""

    roc: Roc
    ci: AucInterval | None
    best: pd.DataFrame

    def format(self, digits: int | None = None) -> str:
        """The curve's printout, the interval and the table."""
        interval = "" if self.ci is None or self.roc.ci is not None else self.ci.format(digits)
        table = printout(self.best, digits=printing_digits(digits, 3, 3), row_names=False)
        return f"{self.roc.format(digits)}{interval}\nBest by Youden's index:\n{table}"


class Rocs(Printable, dict[str, Roc]):
    """The curves of several predictors, by name."""

    def format(self, digits: int | None = None) -> str:
        """R's printout of a list."""
        return printout(dict(self), digits=digits)


def table_of(points: Points, measures: Any) -> pd.DataFrame:
    """A column for each of the measures."""
    count = len(points.threshold)
    values = np.empty((len(measures), count))

    def fill(rows: slice) -> None:
        piece = points.take(rows)
        for column, name in zip(values, measures, strict=True):
            column[rows] = piece.measure(name)

    in_pieces(fill, count)
    return pd.DataFrame(values.T, automatic_index(count), list(measures), copy=False)
