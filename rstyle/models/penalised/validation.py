"""`cv_glmnet` and its result."""

import inspect
from concurrent.futures import Executor
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats, Ints
from ...core.checks import check_choice, check_flag
from ...core.errors import InputError, warn
from ...core.executors import check_executor, map_on
from ...core.public import public, unknown_argument
from ...core.records import record
from ...formula.call import Call
from ...frames.labels import labelled_matrix
from ...output.printable import Printable, printing_digits
from ...output.progress import Progress
from . import tables, text
from .arguments import read_job
from .arrays import FAMILIES, GAUSSIAN
from .fit import Fit, Plan, glmnet_path
from .folds import Curve, Folds, choose_folds, validation_curve
from .measures import MEASURES
from .model import Glmnet, glmnet, make_glmnet, recorded
from .path import Path
from .prediction import warn_if_unsettled
from .sample import Sample

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GLMNET_DEFAULTS = {name: p.default for name, p in inspect.signature(glmnet).parameters.items()}
_OWN = ("type_measure", "nfolds", "foldid", "alignment", "grouped", "keep", "parallel", "executor")
_ALL_MEASURES = ("default", "mse", "deviance", "class", "auc", "mae")


@public
def cv_glmnet(
    x: Any = None,
    y: Any = None,
    weights: Any = None,
    offset: Any = None,
    lambda_: Any = None,
    type_measure: str = "default",
    nfolds: int = 10,
    foldid: Any = None,
    alignment: str = "lambda",
    grouped: bool = True,
    keep: bool = False,
    parallel: bool = False,
    *,
    trace_it: int = 0,
    executor: Executor | None = None,
    **arguments: Any,
) -> "CvGlmnet":
    """Choose glmnet's λ by cross-validation, on R's folds. Other `arguments` are `glmnet`'s.

    `type_measure` is mse, mae, deviance, class or auc. The folds run on threads, whatever
    `parallel` says, or on `executor`; the result is the same.

    >>> mtcars = data("mtcars")
    >>> set_seed(1)
    >>> cv = cv_glmnet("mpg ~ .", data=mtcars)
    >>> cv
    <BLANKLINE>
    Call:  cv.glmnet(formula = mpg ~ ., data = mtcars)
    <BLANKLINE>
    Measure: Mean-Squared Error
    <BLANKLINE>
        Lambda Index Measure    SE Nonzero
    min 0.6648    23   7.950 2.337       4
    1se 1.3993    15   9.843 3.213       3
    """
    for name in sorted(arguments.keys() - _GLMNET_DEFAULTS.keys()):
        raise unknown_argument("cv_glmnet", name, frozenset([*_GLMNET_DEFAULTS, *_OWN]))
    type_measure = check_choice("type_measure", type_measure, _ALL_MEASURES)
    by_fraction = check_choice("alignment", alignment, ("lambda", "fraction")) == "fraction"
    grouped, keep = check_flag("grouped", grouped), check_flag("keep", keep)
    check_flag("parallel", parallel)
    executor = check_executor(executor)
    given = {
        "x": x,
        "y": y,
        "weights": weights,
        "offset": offset,
        "lambda_": lambda_,
        "trace_it": trace_it,
    }
    job = read_job(_GLMNET_DEFAULTS | given | arguments)
    inputs, sample, plan = job
    if plan.length < 2:
        raise InputError("Cross-validation needs more than one value of λ to choose from.")
    call = recorded("cv.glmnet", job)
    folds = choose_folds(inputs, nfolds, foldid, 2)
    measure, grouped = _choose_measure(type_measure, grouped, sample.family, folds)

    compressed = sample.without(None)  # First, so that the folds share its cross-products.
    tasks = [None, *range(len(folds.names))]
    fits = []
    with Progress("cv_glmnet", len(tasks) * plan.length, "λ") as progress:
        watching = progress if executor is None else None
        for fit in map_on(executor, partial(_fit_without, sample, plan, folds, watching), tasks):
            fits.append(fit)
            progress.advance(plan.length - len(fit.path) * (executor is None))
    whole = fits[0]
    for fit in [fit for fit in fits[1:] if fit.path.unconverged > whole.path.unconverged][:1]:
        warn_if_unsettled(fit.path, sample.family)

    def aligned(fold: int) -> Path:
        lambdas, path, _ = fits[fold + 1]
        if by_fraction:
            path = path.take(np.arange(len(whole.path)).clip(max=len(path) - 1))
        else:
            path = path.interpolated(lambdas, whole.lambdas)
        return path.shifted(-sample.centres, -sample.y_centre)

    curve = validation_curve(
        sample,
        folds,
        aligned,
        measure,
        grouped=grouped,
        keep=keep,
        row_weights=inputs.response.row_weights,
    )
    own = {name.replace("_", ".") for name in _OWN}
    inner = Call("glmnet", tuple(pair for pair in call.arguments if pair[0] not in own))
    model = make_glmnet(inner, job, compressed, whole)
    preval = None
    if curve.links is not None:
        if sample.family == GAUSSIAN:
            curve.links[:, :, 0] += (inputs.response.y - sample.y).T  # Its centre and offset.
        preval = model._by_row(curve.links, inputs.labels, model._step_labels)
    title = MEASURES[sample.family][measure]
    return CvGlmnet(call, model, preval, measure, title, curve._replace(links=None), folds)


def _fit_without(
    sample: Sample, plan: Plan, folds: Folds, progress: Progress | None, fold: int | None
) -> Fit:
    """The path without one fold, or of all the rows. Another process has no bar to advance."""
    held_out = None if fold is None else folds.held_out(fold)
    rows = len(folds.of_row) - (0 if held_out is None else int(held_out.sum()))
    try:
        return glmnet_path(sample.without(held_out), rows, plan, progress)
    except InputError as error:
        if fold is None:
            raise
        raise InputError(f"Without the rows of fold {folds.names[fold]}: {error}") from None


def _choose_measure(measure: str, grouped: bool, family: int, folds: Folds) -> tuple[str, bool]:
    """The measure, and whether to average by fold, after glmnet's substitutions."""
    available = list(MEASURES[family])
    if measure not in available:
        if measure != "default":
            warn(
                f"The {FAMILIES[family]} family has the measures {', '.join(available)}, "
                f"so {available[0]} is used in place of {measure}."
            )
        measure = available[0]
    per_fold = len(folds.of_row) / len(folds.names)
    if measure == "auc" and per_fold < 10:
        warn("Folds of under 10 rows are too small for auc, so deviance is used. Use fewer folds.")
        measure = "deviance"
    if grouped and per_fold < 3:
        warn("Folds have under 3 rows, so the standard errors are by row: grouped=False.")
        grouped = False
    return measure, grouped or measure == "auc"


@record
class CvGlmnet(Printable):
    """A cross-validated path. `glmnet_fit` is of all rows; `fit_preval` needs ``keep=True``."""

    call: Call
    glmnet_fit: Glmnet
    fit_preval: pd.DataFrame | None
    _measure: str
    _title: str
    _curve: Curve
    _folds: Folds

    @property
    def lambda_(self) -> Floats:
        """The penalties, largest first."""
        return self.glmnet_fit.lambda_

    @property
    def cvm(self) -> Floats:
        """The cross-validated measure at each λ."""
        return self._curve.mean.copy()

    @property
    def cvsd(self) -> Floats:
        """Its standard error."""
        return self._curve.error.copy()

    @property
    def cvup(self) -> Floats:
        """`cvm` + `cvsd`."""
        return self._curve.mean + self._curve.error

    @property
    def cvlo(self) -> Floats:
        """`cvm` − `cvsd`."""
        return self._curve.mean - self._curve.error

    @property
    def nzero(self) -> pd.Series:
        """The non-zero coefficients at each λ; for multinomial, the median over classes."""
        return pd.Series(self._nonzero, index=self.glmnet_fit._step_labels)

    @property
    def _nonzero(self) -> Ints:
        counts = np.count_nonzero(self.glmnet_fit._fit.path.values[:, :, 1:], axis=2)
        return np.ceil(np.median(counts, axis=1)).astype(int)

    @property
    def name(self) -> pd.Series:
        """The measure's title, under its `type_measure`."""
        return pd.Series({self._measure: self._title})

    @property
    def lambda_min(self) -> float:
        """The λ with the best measure."""
        return float(self.lambda_[self._curve.best])

    @property
    def lambda_1se(self) -> float:
        """The largest λ whose measure is within one standard error of the best."""
        return float(self.lambda_[self._curve.simplest])

    @property
    def index(self) -> pd.DataFrame:
        """The positions of `lambda_min` and `lambda_1se`, from 1."""
        positions = np.array([[self._curve.best], [self._curve.simplest]]) + 1
        return labelled_matrix(positions, ["min", "1se"], ["Lambda"])

    @property
    def foldid(self) -> Ints:
        """Each row's fold, from 1."""
        return self._folds.of_row + 1

    @property
    def nobs(self) -> int:
        """The number of rows."""
        return self.glmnet_fit.nobs

    def _penalty(self, s: Any) -> Any:
        if not isinstance(s, str):
            return s
        name = check_choice("s", s.replace("_", "."), ("lambda.1se", "lambda.min"))
        return {name: self.lambda_min if name == "lambda.min" else self.lambda_1se}

    @public
    def coef(self, s: Any = "lambda.1se", **arguments: Any) -> Any:
        """The coefficients at "lambda.1se", "lambda.min" or any `s`, as in `glmnet`'s `coef`."""
        return self.glmnet_fit.coef(self._penalty(s), **arguments)

    @public
    def predict(self, newx: Any = None, s: Any = "lambda.1se", *more: Any, **arguments: Any) -> Any:
        """Predictions at "lambda.1se", "lambda.min" or any `s`, as in `glmnet`'s `predict`."""
        return self.glmnet_fit.predict(newx, self._penalty(s), *more, **arguments)

    def format(self, digits: int | None = None) -> str:
        """R's printout."""
        parts = self.call, self._title, self.lambda_, self._curve, self._nonzero
        return text.validation_text(*parts, printing_digits(digits, 3, 3))

    def summary(self) -> "CvGlmnet":
        """The result itself, whose printout is its summary; R's is only a list of lengths."""
        return self

    def tidy(self) -> pd.DataFrame:
        """A row for each λ: lambda, estimate, std.error, conf.low, conf.high and nzero."""
        return tables.table_of(
            {"lambda": self.lambda_, "estimate": self.cvm, "std.error": self.cvsd}
            | {"conf.low": self.cvlo, "conf.high": self.cvup, "nzero": self._nonzero}
        )

    def glance(self) -> pd.DataFrame:
        """One row: lambda.min, lambda.1se and nobs."""
        chosen = {"lambda.min": [self.lambda_min], "lambda.1se": self.lambda_1se}
        return tables.table_of({**chosen, "nobs": self.nobs})

    @public
    def augment(self, newdata: Any = None, s: Any = "lambda.1se", **arguments: Any) -> pd.DataFrame:
        """`newdata`, or a formula's own variables, with `.fitted`: `predict` at one `s`."""
        fitted = self.predict(None, s, newdata=newdata, **arguments)
        return tables.with_fitted(self.glmnet_fit._variables, newdata, fitted)

    @public
    def plot(
        self,
        sign_lambda: int = -1,
        *,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        ax: Any = None,
    ) -> "Axes":
        """The measure and its standard error against log λ, with both chosen λ marked."""
        from .plot import Titles, glmnet_validation

        titles = Titles(main, xlab, self._title if ylab is None else ylab)
        return glmnet_validation(self.lambda_, self._curve, self._nonzero, sign_lambda, titles, ax)
