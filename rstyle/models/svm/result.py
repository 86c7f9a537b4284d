"""A fitted support vector machine, and what can be asked of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy from matplotlib.axes import Axes

from ...core.arithmetic import Floats
from ...core.checks import check_flag
from ...core.errors import InputError
from ...core.public import public
from ...core.records import record
from ...core.vectors import Vector
from ...formula.rows import Rows
from ...frames.building import as_data_frame
from ...frames.columns import is_frame
from ...frames.missing import na_exclude
from ...output.printable import Printable
from .components import Components
from .inputs import has_labels
from .prediction import SvmPrediction
from .probability import class_probabilities
from .text import svm_summary_text, svm_text
lazy from .model import update_svm
lazy from .plot import Look, add_curve, plot_machine


@record
class Svm(Printable, Components):
    """A support vector machine. `Components` lists R's components."""

    def format(self) -> str:
        return svm_text(self)

    def summary(self) -> SvmSummary:
        """The machine with its classes and its cross-validation."""
        return SvmSummary(*(getattr(self, field.name) for field in fields(self)))

    @property
    def classifier_names(self) -> list[str]:
        """The headings of the decision values: "a/b" is positive for a."""
        names = [self.level_names[code] for code in self.machine.classes]
        if not self.machine.is_pairwise:
            return names or ["/"]
        return [f"{names[first]}/{names[second]}" for first, second in self.machine.pairs.T]

    def outcomes(self, x: Floats) -> NDArray[Any]:
        """For unscaled rows of the design: level codes, numbers, or True for inside."""
        return self.scaling.restored(self.machine.predict(self.scaling.apply(x))[0])

    def decisions(self, x: Floats) -> Floats:
        """For unscaled rows of the design, each classifier's decision value."""
        return self.machine.decide(self.scaling.apply(x))[0]

    @cached_property
    def _training_decisions(self) -> Floats:
        return self.decisions(self.training.x)

    @cached_property
    def _training_outcomes(self) -> NDArray[Any]:
        if len(self.machine.blocks(len(self.training.x))) > 1:
            return self.outcomes(self.training.x)
        return self.scaling.restored(self.machine.outcome(self._training_decisions))

    def _per_row(self, values: NDArray[Any], label: Callable[[Vector], Any], labelled: bool) -> Any:
        if self.level_names:
            result = label(Vector("factor", values, levels=self.level_names))
        else:
            result = label(Vector("logical" if values.dtype == bool else "double", values))
        if labelled:
            return result
        return result.to_numpy(copy=True) if isinstance(result.dtype, np.dtype) else result.array

    @property
    def fitted(self) -> Any:
        """The prediction for each row that was used."""
        rows = self.training.design.rows
        return self._per_row(self._training_outcomes, rows.labelled, self.training.labelled)

    def get_fitted(self) -> Any:
        """The fitted values, with NA for the rows that ``na_exclude`` dropped."""
        rows = self.training.design.rows
        return self._per_row(self._training_outcomes, rows.padded, self.training.labelled)

    @property
    def decision_values(self) -> pd.DataFrame:
        """The training rows' decision values."""
        return self.training.design.rows.labelled(self._training_decisions, self.classifier_names)

    def _residuals(self, label: Callable[[Vector], Any]) -> Any:
        values = self.training.targets(self.settings)[0] - self._training_outcomes
        return self._per_row(values, label, self.training.labelled)

    @property
    def residuals(self) -> Any:
        """A regression's response less its fitted values."""
        rows = self.training.design.rows
        return self._residuals(rows.labelled) if self.settings.is_regression else None

    def get_residuals(self) -> Any:
        """A regression's residuals, with NA for the rows that ``na_exclude`` dropped."""
        if not self.settings.is_regression:
            raise InputError(f"Only regression has residuals, and this is {self.settings.type}.")
        return self._residuals(self.training.design.rows.padded)

    def nobs(self) -> int:
        """The number of rows that were used."""
        return len(self.training.design.rows)

    @public
    def predict(
        self,
        newdata: Any = None,
        decision_values: bool = False,
        probability: bool = False,
        *,
        na_action: Any = na_exclude,
    ) -> Any:
        """Classes, numbers or, for one-classification, whether each row is typical.

        With `decision_values` or `probability` the result is a record of `fit`, `decision_values`
        and `probabilities`, and with `probability` the class is the most probable one. A row with
        an NA gives NA, unless `na_action` is ``na_omit``.

        >>> iris = data("iris")
        >>> fit = svm("Species ~ .", data=iris)
        >>> rprint(predict(fit, iris.loc[[51]], decision_values=True).decision_values, digits=3)
           setosa/versicolor setosa/virginica versicolor/virginica
        51                -1           -0.803                0.981
        """
        wants_values = check_flag("decision_values", decision_values)
        if check_flag("probability", probability) and not self.compprob:
            raise InputError("`probability` needs a machine that was fitted with probability=True.")
        if newdata is None and not (wants_values or probability):
            return self.get_fitted()
        design, labelled = self.training.design, self.training.labelled
        if newdata is not None:
            design, labelled = self.training.new_design(newdata, na_action), has_labels(newdata)
        if not (wants_values or probability):
            return self._per_row(self.outcomes(design.matrix()), design.rows.padded, labelled)
        values = self._training_decisions if newdata is None else self.decisions(design.matrix())
        return self._record(values, design.rows, labelled, wants_values, probability)

    def _record(
        self, values: Floats, rows: Rows, labelled: bool, wants_values: bool, probability: bool
    ) -> SvmPrediction:
        machine, probabilities = self.machine, None
        if probability and self.sigmoids is not None:
            shares = class_probabilities(machine, self.sigmoids, values)
            outcomes = machine.classes[shares.argmax(axis=1)]
            probabilities = rows.padded(shares, [self.level_names[k] for k in machine.classes])
        else:
            outcomes = self.scaling.restored(machine.outcome(values))
        return SvmPrediction(
            self._per_row(outcomes, rows.padded, labelled),
            rows.padded(values, self.classifier_names) if wants_values else None,
            probabilities,
        )

    @public
    def update(self, formula: Any = None, **changes: Any) -> Svm:
        """Fit again with a new formula, where a dot is the old side, or with other arguments.

        >>> update(svm("Species ~ .", data=data("iris")), cost=10).tot_nSV
        32
        """
        return update_svm(self, formula, changes)

    def _hyperplanes(self, verb: str) -> Floats:
        """Each classifier's intercept and weights, as a column."""
        if self.settings.kernel.name != "linear":
            raise InputError(
                f"{verb}() needs a linear kernel, not {self.settings.kernel.name}. "
                "The dual coefficients are in `coefs`."
            )
        machine = self.machine
        planes = np.zeros((1 + machine.vectors.shape[1], machine.rho.shape[1]))
        planes[0] = -machine.rho[0]
        for rows, columns, coefs in machine.parts:
            planes[1:, columns] += np.einsum("ij,ik->jk", machine.vectors[rows], coefs[0])
        return planes

    def coef(self) -> pd.Series:
        """The hyperplane of a linear kernel, for the scaled columns."""
        planes = self._hyperplanes("coef")
        if planes.shape[1] > 1:
            raise InputError(
                f"coef() gives one hyperplane, but there are {planes.shape[1]}. tidy() lists them."
            )
        names = pd.Index(["(Intercept)", *self.training.names])
        return pd.Series(planes[:, 0], index=names, copy=False)

    def tidy(self) -> pd.DataFrame:
        """The hyperplanes of a linear kernel, for the scaled columns."""
        planes, terms = self._hyperplanes("tidy"), ["(Intercept)", *self.training.names]
        columns = {"term": terms * planes.shape[1], "estimate": planes.ravel(order="F")}
        if self.level_names:
            columns = {"classifier": np.repeat(self.classifier_names, len(terms)), **columns}
        return pd.DataFrame(columns, index=range(1, planes.size + 1))

    def glance(self) -> pd.DataFrame:
        """One row: the settings that matter, the support vectors and the error on the rows used."""
        settings, truth = self.settings, self.training.targets(self.settings)[0]
        row = {"type": settings.type, "kernel": settings.kernel.name, **settings.parameters}
        row["tot.nSV"] = self.tot_nSV
        if settings.is_regression:
            row["mse"] = np.mean((truth - self._training_outcomes) ** 2)
        else:
            row["accuracy"] = np.mean(truth == self._training_outcomes)
        return pd.DataFrame({**row, "nobs": self.nobs()}, index=range(1, 2))

    @public
    def augment(self, newdata: Any = None) -> pd.DataFrame:
        """The model's variables with `.fitted`, `.resid` and `.support`; or new rows, predicted."""
        if newdata is not None:
            design = self.training.new_design(newdata, na_exclude)
            table = as_data_frame(newdata) if is_frame(newdata) else pd.DataFrame(newdata)
            predicted = self._per_row(self.outcomes(design.matrix()), design.rows.padded, False)
            return table.assign(**{".fitted": predicted})
        design, added = self.training.design, {".fitted": self.fitted, ".resid": self.residuals}
        table = design.frame.to_pandas()
        if not self.training.has_formula:
            table.columns = [*["y"] * design.frame.terms.has_response, *self.training.names]
        added[".support"] = np.isin(np.arange(len(table)), self.machine.index)
        return table.assign(
            **{k: getattr(v, "array", v) for k, v in added.items() if v is not None}
        )

    @public
    def plot(
        self,
        data: Any = None,
        formula: str | None = None,
        *,
        fill: bool = True,
        grid: int = 200,
        slice: Mapping[str, Any] | None = None,
        col: Any = None,
        color_palette: Callable[[int], Any] | None = None,
        symbolPalette: Sequence[Any] | None = None,
        svSymbol: str | int = "x",
        dataSymbol: str | int = "o",
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        xlim: Sequence[float] | None = None,
        ylim: Sequence[float] | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Decision regions and support vectors, or the curve of a regression on one variable.

        `data` defaults to the training rows. With over two variables, `formula` chooses the axes,
        and `slice` holds the others: by default at 0 or the first level, as in e1071.

        >>> fit = svm("Species ~ .", data=data("iris"))
        >>> held = {"Sepal.Width": 3, "Sepal.Length": 4}
        >>> plot(fit, formula="Petal.Width ~ Petal.Length", slice=held).get_xlabel()
        'Petal.Length'
        """
        look = Look(
            fill, grid, col, color_palette, symbolPalette, svSymbol, dataSymbol,
            main, xlab, ylab, xlim, ylim,
        )  # fmt: skip
        return plot_machine(self, data, formula, slice, look, ax)

    @public
    def lines(self, *, ax: Axes | None = None) -> Axes:
        """Add the curve of a regression on one variable to the current plot."""
        return add_curve(self, ax)


@record
class SvmSummary(Svm):
    """A machine that prints its classes and its cross-validation too."""

    def format(self) -> str:
        return svm_summary_text(self)
