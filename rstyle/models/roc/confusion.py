"""`confusion_matrix`: how predicted classes stand against the true ones."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...core.checks import check_length, shown
from ...core.coercion import as_vector
from ...core.collation import collation_order
from ...core.errors import InputError, suggestion
from ...core.memory import check_memory
from ...core.public import public
from ...core.records import record
from ...core.vectors import Vector, level_text
from ...frames.factors import recoded, used_levels
from ...frames.labels import automatic_index, common_index, index_of
from ...frames.printing import printout
from ...frames.tabulation import Table
from ...output.printable import Printable, printing_digits
from .observations import as_classes

_RATES = ("TPR", "FPR", "specificity", "precision")


@public
def confusion_matrix(predicted: Any, truth: Any, positive: Any = None) -> ConfusionMatrix:
    """Count predicted against true classes, with TPR, FPR, specificity, precision and accuracy.

    `positive` is by default the second of two levels, as in `roc` and `glm`. With more levels and
    no `positive`, each rate is a Series: every class against the rest. Rows with an NA are dropped.

    >>> confusion_matrix(["no", "yes", "yes", "yes"], ["no", "no", "yes", "yes"])
             truth
    predicted no yes
          no   1   0
          yes  1   2
    <BLANKLINE>
    Positive class: yes
            TPR         FPR specificity   precision    accuracy
         1.0000      0.5000      0.5000      0.6667      0.7500
    """
    guessed, true = as_vector(predicted, "predicted"), as_vector(truth, "truth")
    check_length("predicted", len(guessed), len(true), "`truth`")
    common_index({"truth": index_of(truth), "predicted": index_of(predicted)})
    guessed, true = _with_common_levels(guessed, true)
    levels, count = list(true.levels), len(true.levels) + 1
    check_memory(8.0 * count**2, f"A table of {count - 1:,} classes", "Are these class labels?")
    cells = (guessed.values.astype(np.intp) + 1) * count + true.values + 1
    counts = np.bincount(cells, minlength=count**2).reshape(count, count)[1:, 1:]
    if not counts.any():
        raise InputError("No row has both a `predicted` class and a `truth`.")
    table = Table(counts, ("predicted", "truth"), (levels, levels))
    return ConfusionMatrix(table, _positive(positive, levels), len(true) - int(counts.sum()))


def _with_common_levels(guessed: Vector, true: Vector) -> tuple[Vector, Vector]:
    kinds = {guessed.kind, true.kind}
    if len(kinds) == 2 and kinds <= {"logical", "integer", "double"}:
        # TRUE is 1, so `p > 0.5` can be set against a response of 0 and 1.
        guessed, true = (Vector("double", v.floats()) for v in (guessed, true))
    ours, theirs = as_classes(guessed), as_classes(true)
    known = set(theirs.levels)
    extra = [level for level in used_levels(ours) if level not in known]
    scores = guessed.kind == "double" and len(extra) > 1 and (guessed.values % 1 > 0).any()
    if scores or (known and len(extra) > (len(known) == 1) and known.isdisjoint(ours.levels)):
        raise InputError(
            f"`predicted` has {shown(extra[:3])}, but the classes of `truth` are "
            f"{shown(list(theirs.levels))}. Give classes, not scores, under the same labels."
        )
    levels = [*theirs.levels, *extra]
    if extra and true.kind != "factor":
        if true.kind == guessed.kind and true.kind in ("integer", "double"):
            levels.sort(key=float)
        else:
            levels = [levels[i] for i in collation_order(levels)]
    return recoded(ours, levels), recoded(theirs, levels)


def _positive(positive: Any, levels: list[str]) -> str | None:
    if positive is None:
        return levels[-1] if len(levels) <= 2 else None
    spellings = [level_text(positive)]
    if isinstance(positive, int | float | np.number | np.bool_):
        spellings.append(level_text(float(positive)))
        spellings += [level_text(bool(positive))] if positive in (0, 1) else []
    for spelling in spellings:
        if spelling in levels:
            return spelling
    raise InputError(
        f"`positive` must be one of {shown(levels)}, not {shown(positive)}."
        f"{suggestion(positive, levels)}"
    )


@record
class ConfusionMatrix(Printable):
    """The `table` of predicted (rows) by true class. `omitted` counts the rows with an NA."""

    table: Table
    positive: str | None
    omitted: int

    def _of_positive(self, values: np.ndarray) -> Any:
        levels = self.table.dimnames[0]
        if self.positive is None:
            return pd.Series(values, index=levels, copy=True)
        return values.item(levels.index(self.positive))

    @property
    def TP(self) -> Any:
        """Positives that were predicted positive."""
        return self._of_positive(self.table.values.diagonal())

    @property
    def FP(self) -> Any:
        """Negatives that were predicted positive."""
        return self._of_positive(self.table.sum(axis=1)) - self.TP

    @property
    def FN(self) -> Any:
        """Positives that were predicted negative."""
        return self._of_positive(self.table.sum(axis=0)) - self.TP

    @property
    def TN(self) -> Any:
        """Negatives that were predicted negative."""
        return self.nobs() - self.TP - self.FP - self.FN

    @property
    def TPR(self) -> Any:
        """The true positive rate, also called `sensitivity` and `recall`: TP / (TP + FN)."""
        return _share(self.TP, self.FN)

    sensitivity = recall = TPR

    @property
    def FPR(self) -> Any:
        """The false positive rate: FP / (FP + TN)."""
        return _share(self.FP, self.TN)

    @property
    def specificity(self) -> Any:
        """TN / (TN + FP)."""
        return _share(self.TN, self.FP)

    @property
    def precision(self) -> Any:
        """TP / (TP + FP)."""
        return _share(self.TP, self.FP)

    @property
    def accuracy(self) -> float:
        """The share of rows whose class was predicted rightly."""
        return int(self.table.values.trace()) / self.nobs()

    def nobs(self) -> int:
        """The number of rows that were counted."""
        return int(self.table.sum())

    def tidy(self) -> pd.DataFrame:
        """A row per class, taken as positive against the rest, with its rates."""
        each = replace(self, positive=None)
        rates = {name: getattr(each, name).to_numpy() for name in _RATES}
        levels = self.table.dimnames[0]
        return pd.DataFrame({"class": levels, **rates}, index=automatic_index(len(levels)))

    def glance(self) -> pd.DataFrame:
        """One row: the positive class's rates, if there is one, then accuracy and nobs."""
        return pd.DataFrame({**self._overall(), "nobs": self.nobs()}, index=automatic_index(1))

    def _overall(self) -> dict[str, float]:
        names = () if self.positive is None else _RATES
        return {name: getattr(self, name) for name in (*names, "accuracy")}

    def format(self, digits: int | None = None) -> str:
        """The table and the rates."""
        digits = printing_digits(digits, 3, 3)
        deleted = f"({self.omitted} deleted due to missingness)\n" if self.omitted else ""
        if self.positive is None:
            classes = printout(self.tidy(), digits=digits, row_names=False) + "\n"
        else:
            classes = f"Positive class: {self.positive}\n"
        overall = printout(pd.Series(self._overall()), digits=digits)
        return f"{self.table.format()}{deleted}\n{classes}{overall}"


def _share(part: Any, rest: Any) -> Any:
    total = part + rest
    return part / total if isinstance(total, pd.Series) or total else math.nan
