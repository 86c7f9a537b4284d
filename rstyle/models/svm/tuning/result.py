"""The result of tuning, and its printouts."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

import pandas as pd
lazy from matplotlib.axes import Axes

from ....core.arithmetic import Ints
from ....core.errors import InputError
from ....core.public import public
from ....core.records import record
from ....core.vectors import level_text
from ....frames.components import sealed
from ....frames.labels import automatic_index
from ....frames.printing import printout
from ....output.numbers import format_number
from ....output.printable import Printable
from ....output.strings import single_quoted
lazy from .plot import View, plot_errors


@sealed("best_parameters", "performances")
@record
class Tune(Printable):
    """The winner of a grid search. `train_ind` has each split's training rows, from 1."""

    best_parameters: pd.DataFrame
    best_performance: float
    method: str
    nparcomb: int
    train_ind: list[Ints]
    sampling: str
    performances: pd.DataFrame | None
    best_model: Any

    def format(self) -> str:
        method, error = single_quoted(self.method), format_number(self.best_performance)
        if self.nparcomb == 1:
            return f"\nError estimation of {method} using {self.sampling}: {error}\n\n"
        return (
            f"\nParameter tuning of {method}:\n\n- sampling method: {self.sampling} \n\n"
            f"- best parameters:\n{printout(readable(self.best_parameters), row_names=False)}\n"
            f"- best performance: {error} \n\n"
        )

    def summary(self) -> TuneSummary:
        """The winner, and the error of every point of the grid."""
        return TuneSummary(*(getattr(self, field.name) for field in fields(self)))

    def tidy(self) -> pd.DataFrame:
        """Each point of the grid, with its `error` and `dispersion`."""
        if self.performances is None:
            raise InputError("The errors were not kept: `tune_control` had performances=False.")
        return self.performances.set_axis(automatic_index(self.nparcomb)).copy()

    def glance(self) -> pd.DataFrame:
        """One row: the best parameters and their error."""
        best = self.best_parameters.set_axis(automatic_index(1))
        return best.assign(error=self.best_performance, nparcomb=self.nparcomb)

    @public
    def plot(
        self,
        type: str = "contour",
        *,
        theta: float = 60,
        phi: float = 25,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        swapxy: bool = False,
        transform_x: Callable[[Any], Any] | None = None,
        transform_y: Callable[[Any], Any] | None = None,
        transform_z: Callable[[Any], Any] | None = None,
        color_palette: Any = "Blues",
        nlevels: int = 20,
        ax: Axes | None = None,
    ) -> Axes:
        """The error against one parameter, or over two as a "contour" or "perspective" plot.

        >>> set_seed(1)
        >>> tuned = tune_svm("Species ~ .", data=data("iris"), gamma=[0.1, 1], cost=[1, 4, 16])
        >>> plot(tuned, transform_y=np.log2).get_ylabel()
        'log2(cost)'
        """
        view = View(type, theta, phi, main, xlab, ylab, swapxy, color_palette, nlevels)
        return plot_errors(self, view, (transform_x, transform_y, transform_z), ax)


@record
class TuneSummary(Tune):
    """A tuning that prints every point of its grid."""

    def format(self) -> str:
        if self.performances is None or self.nparcomb == 1:
            return super().format()
        table = printout(readable(self.performances))
        return f"{super().format()}- Detailed performance results:\n{table}\n"


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """The table with cells such as dicts and functions as text."""
    odd = [name for name, dtype in table.dtypes.items() if dtype == "object"]
    return table.assign(**{name: [_cell_text(cell) for cell in table[name]] for name in odd})


def _cell_text(cell: object) -> str:
    if isinstance(cell, Mapping | list | tuple):
        return ", ".join(map(_cell_text, cell.values() if isinstance(cell, Mapping) else cell))
    return "NULL" if cell is None else getattr(cell, "__name__", None) or level_text(cell)
