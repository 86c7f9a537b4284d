"""The result of `glmnet`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from ...core.arithmetic import Floats, Ints
from ...core.checks import check_choice, check_flag
from ...core.errors import InputError, InputTypeError
from ...core.public import public
from ...core.records import record
from ...formula.call import Call
from ...frames.labels import labelled_matrix
from ...output.numbers import format_numbers
from ...output.printable import Printable, printing_digits
from . import tables, text
from .arguments import penalties
from .arrays import FAMILIES, MULTINOMIAL
from .fit import Fit, Plan
from .inputs import Variables
from .path import Path
from .prediction import class_table, fits_at, link_of
from .response import mean_of
from .sample import Sample
lazy from .model import update_glmnet
lazy from .plot import Titles, glmnet_paths

_TYPES = ("link", "response", "coefficients", "nonzero", "class")


@record
class Glmnet(Printable):
    """A path of penalised fits, with the components of R's glmnet object."""

    call: Call
    nobs: int
    _classes: Sequence[str] | None
    _variables: Variables
    _sample: Sample
    _plan: Plan
    _fit: Fit
    _weight: float
    _arguments: Mapping[str, Any]

    @property
    def family(self) -> str:
        """The family's name."""
        return FAMILIES[self._sample.family]

    @property
    def lambda_(self) -> Floats:
        """The penalties, largest first."""
        return self._fit.lambdas.copy()

    @property
    def df(self) -> Ints:
        """How many columns have a non-zero coefficient, in any class, at each λ."""
        return self._fit.path.df

    @property
    def dev_ratio(self) -> Floats:
        """The share of the null deviance that each fit explains."""
        share = 1 - self._fit.path.losses / self._fit.path.null_loss
        return np.where(abs(share) < 1e-14, 0.0, share)

    @property
    def nulldev(self) -> float:
        """The deviance of the intercept and offset alone."""
        return 2 * self._weight * self._fit.path.null_loss

    @property
    def a0(self) -> Any:
        """The intercepts: a Series, or a matrix with a row for each class."""
        values, labels = self._fit.path.values[:, :, 0].T.copy(), self._step_labels
        if self._sample.family == MULTINOMIAL:
            return labelled_matrix(values, self._classes, labels)
        return pd.Series(values[0], index=labels)

    @property
    def beta(self) -> Any:
        """The other coefficients, with a column for each λ; a dict by class for multinomial."""
        return self._coefficients(self._fit.path, self._step_labels, first=1)

    @property
    def dfmat(self) -> pd.DataFrame | None:
        """Each class's count of non-zero coefficients; None unless multinomial."""
        if self._sample.family != MULTINOMIAL:
            return None
        counts = np.count_nonzero(self._fit.path.values[:, :, 1:], axis=2).T
        return labelled_matrix(counts, self._classes, self._step_labels)

    @property
    def dim(self) -> Ints:
        """The shape of `beta`."""
        return np.array([self._variables.count, len(self._fit.path)])

    @property
    def classnames(self) -> Any:
        """The response's classes, or None."""
        return None if self._classes is None else np.array(self._classes, dtype=object)

    @property
    def npasses(self) -> int:
        """The passes that the solver made over the data."""
        return self._fit.path.passes

    @property
    def offset(self) -> bool:
        """Whether there was an offset."""
        return self._variables.has_offset

    @property
    def _step_labels(self) -> list[str]:
        return [f"s{step}" for step in range(len(self._fit.path))]

    def deviance(self) -> Floats:
        """The deviance of each fit."""
        return 2 * self._weight * self._fit.path.losses

    @public
    def coef(self, s: Any = None, exact: bool = False, *, x: Any = None, y: Any = None) -> Any:
        """A DataFrame with a column for each `s`; a dict of them by class for multinomial.

        An `s` between two of the path's λ interpolates, as in R, unless `exact`. One outside the
        path is solved. The model keeps its data, so R's `x` and `y` are not needed.
        """
        self._check_resupplied(x, y)
        return self._coefficients(*self._at(s, exact))

    @public
    def predict(
        self,
        newx: Any = None,
        s: Any = None,
        type: str = "link",
        exact: bool = False,
        newoffset: Any = None,
        *,
        newdata: Any = None,
        x: Any = None,
        y: Any = None,
    ) -> Any:
        """A DataFrame with a column for each `s`, which works as in `coef`.

        `type` is link, response, class, coefficients, or nonzero: a dict of the columns in use,
        counted from 1. A multinomial link or response has a column for each class; with several
        `s`, the columns are pairs (s, class). `newdata` is another name for `newx`.
        """
        type = check_choice("type", type, _TYPES)
        if newx is not None and newdata is not None:
            raise InputTypeError("Give `newx` or `newdata`, not both.")
        if type == "class" and self._classes is None:
            raise InputError(f'type="class" needs classes, but the family is {self.family}.')
        self._check_resupplied(x, y)
        path, labels = self._at(s, exact)
        if type == "coefficients":
            return self._coefficients(path, labels)
        if type == "nonzero":
            found = [
                [path.columns[1:][b[1:] != 0] for b in fits] for fits in path.values.swapaxes(0, 1)
            ]
            return self._by_class([dict(zip(labels, fits, strict=True)) for fits in found])
        new, name = (newx, "newx") if newdata is None else (newdata, "newdata")
        rows = self._variables.read(new, name, path.columns[1:], newoffset, path.values.shape[1])
        link = link_of(path, rows)
        if type == "class":
            return class_table(link, self.classnames, rows.labels, labels)
        values = mean_of(self._sample.family, link) if type == "response" else link
        return self._by_row(values, rows.labels, labels)

    @public
    def update(self, formula: Any = None, **changes: Any) -> Glmnet:
        """Fit again with other arguments, or a new formula in which a dot is the old side.

        >>> fit = glmnet("mpg ~ wt + hp", data=data("mtcars"), nlambda=3)
        >>> rprint(update(fit, alpha=0.5).lambda_, digits=3)
        [1] 10.29396  0.10294  0.00103
        """
        return update_glmnet(self, formula, changes)

    def _by_row(self, values: Floats, index: pd.Index | None, labels: list[str]) -> pd.DataFrame:
        """A table of values that are (rows, fits, classes)."""
        columns: Any = labels
        if self._sample.family == MULTINOMIAL:
            pairs = [labels, self._classes]
            columns = self._classes if len(labels) == 1 else pd.MultiIndex.from_product(pairs)
        return labelled_matrix(values.reshape(len(values), len(columns)), index, columns)

    def _check_resupplied(self, x: Any, y: Any) -> None:
        shapes = {"x": (x, (self.nobs, self._variables.count)), "y": (y, (self.nobs,))}
        for name, (given, shape) in shapes.items():
            if given is not None and np.shape(given)[: len(shape)] != shape:
                raise InputError(
                    f"`{name}` stands for the training data, which had the shape {shape}, and can "
                    "be left out. Rows to predict go in `newx`."
                )

    def _at(self, s: Any, exact: bool) -> tuple[Path, list[str]]:
        """The fits at `s`, and their labels."""
        exact = check_flag("exact", exact)
        if s is None:
            return self._fit.path, self._step_labels
        if isinstance(s, str):
            raise InputTypeError(
                f'`s` must be numbers, not {s!r}. Only a `cv_glmnet` has "lambda.min" and '
                '"lambda.1se".'
            )
        wanted = penalties(list(s.values()) if isinstance(s, Mapping) else s, "s")
        labels = [f"s={text}" for text in format_numbers(wanted.tolist())]
        found = fits_at(self._sample, self.nobs, self._plan, self._fit, wanted, exact)
        return found, [*map(str, s)] if isinstance(s, Mapping) else labels

    def _by_class(self, parts: list[Any]) -> Any:
        return parts[0] if len(parts) == 1 else dict(zip(self.classnames, parts, strict=True))

    def _coefficients(self, path: Path, labels: list[str], first: int = 0) -> Any:
        names = ["(Intercept)", *self._variables.labels]
        by_class = path.dense(len(names))[:, :, first:].transpose(1, 2, 0)
        return self._by_class([labelled_matrix(part, names[first:], labels) for part in by_class])

    def format(self, digits: int | None = None) -> str:
        """R's printout."""
        digits = printing_digits(digits, 3, 3)
        return text.path_text(self.call, self.df, self.dev_ratio, self._fit.lambdas, digits)

    def summary(self) -> Glmnet:
        """The model itself, whose printout is its summary; R's is only a list of lengths."""
        return self

    @public
    def tidy(self, return_zeros: bool = False) -> pd.DataFrame:
        """A row for each term at each step: term, step, estimate, lambda and dev.ratio."""
        names = ["(Intercept)", *self._variables.labels]
        steps = {"lambda": self._fit.lambdas, "dev.ratio": self.dev_ratio}
        zeros = check_flag("return_zeros", return_zeros)
        return tables.long_table(self._fit.path, names, self._classes, steps, zeros)

    def glance(self) -> pd.DataFrame:
        """One row: nulldev, npasses and nobs."""
        return tables.table_of(
            {"nulldev": [self.nulldev], "npasses": self.npasses, "nobs": self.nobs}
        )

    @public
    def plot(
        self,
        xvar: str = "lambda",
        label: bool = False,
        sign_lambda: int = -1,
        *,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        ax: Any = None,
    ) -> Axes | list[Axes]:
        """Each coefficient against log λ, the L1 "norm" or the "dev"iance explained.

        The top axis counts non-zero coefficients. Multinomial has a panel for each class.
        """
        return glmnet_paths(
            *(self._fit, self.dev_ratio, self._variables.labels, self._classes),
            check_choice("xvar", xvar, ("lambda", "norm", "dev")),
            *(check_flag("label", label), sign_lambda, Titles(main, xlab, ylab), ax),
        )
