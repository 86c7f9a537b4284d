"""Linear predictors, their terms and their standard errors, for training rows or new ones."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...core.arithmetic import Floats
from ...core.checks import check_choice
from ...core.errors import warn
from ...core.least_squares import LeastSquares, Triangle
from ...core.records import record
from ...formula.design import Design
from ...formula.observations import Block, Observations, Response, Source
from ...frames.columns import is_dask
from ...frames.printing import printout
from ...frames.row_names import per_row
from ...output.printable import Printable
from .arguments import chosen_positions
from .regression import Regression
lazy from ...formula.partitions import new_partitions

_ESTIMABLE = 1e-6
_RANK_DEFICIENT = ("NAwarn", "NA", "warnif", "simple")


@record
class Prediction(Printable):
    """Predictions with their standard errors. `lwr` and `upr` come with intervals of terms."""

    fit: Any
    se_fit: Any
    lwr: Any = None
    upr: Any = None
    df: float | None = None
    residual_scale: float | None = None
    names_errors: bool = True  # Whether R prints `se_fit` with the rows' names.

    def format(self, digits: int | None = None) -> str:
        if is_dask(self.fit):
            return "Lazy predictions: call .compute() on `fit` or `se_fit`.\n"
        parts = {
            "fit": self.fit,
            "se.fit": self.se_fit if self.names_errors else unnamed(self.se_fit),
            "lwr": self.lwr,
            "upr": self.upr,
            "df": self.df,
            "residual.scale": self.residual_scale,
        }
        return printout({k: v for k, v in parts.items() if v is not None}, digits=digits)


def unnamed(values: Any) -> Any:
    """A value per row that keeps its index, but that `rprint` shows as R's vector without names."""
    return (
        values
        if is_dask(values)
        else per_row(values.to_numpy(copy=True), values.index, named=False)
    )


def has_named_errors(model: Regression, errors: Any) -> bool:
    """R's standard errors lose their names where there is one row, or one coefficient."""
    return is_dask(errors) or (model.rank > 1 and len(errors) > 1)


@record
class Predictor:
    """Turns blocks of rows into predictions. It holds no data, so it is cheap to send to workers.

    `lengths` are those of the training columns, where new rows may not be estimable.
    """

    solution: LeastSquares
    dispersion: float
    lengths: Floats | None = None

    def fit(self, block: Block) -> Floats:
        """The linear predictor."""
        return self._masked(block, block.linear_predictor(self.solution.known))

    def variance(self, block: Block) -> Floats:
        """The variance of the linear predictor."""
        kept, rows = self.solution.kept, block.matrix()
        whitened = (rows if len(kept) == rows.shape[1] else rows[:, kept]) @ self.solution.r_inverse
        return self._masked(block, np.einsum("ij,ij->i", whitened, whitened) * self.dispersion)

    def standard_error(self, block: Block) -> Floats:
        """The standard error of the linear predictor."""
        return np.sqrt(self.variance(block))

    def terms(self, spans: Sequence[slice], centres: Floats, block: Block) -> Floats:
        """Each term's part of the linear predictor, about its value at `centres`."""
        rows, known = block.matrix() - centres, self.solution.known
        parts = np.empty((len(block), len(spans)), order="F")
        for j, span in enumerate(spans):
            parts[:, j] = rows[:, span] @ known[span]
        return self._masked(block, parts)

    def term_errors(self, spans: Sequence[slice], centres: Floats, block: Block) -> Floats:
        """The standard errors of `terms`."""
        rows, kept = block.matrix() - centres, self.solution.kept
        variances = np.empty((len(block), len(spans)), order="F")
        for j, span in enumerate(spans):
            within = (kept >= span.start) & (kept < span.stop)
            factor = Triangle.of(self.solution.r_inverse[within].T).values
            variances[:, j] = np.square(rows[:, kept[within]] @ factor.T).sum(axis=1)
        return self._masked(block, np.sqrt(variances * self.dispersion))

    def inestimable(self, block: Block) -> Any:
        """Which rows break the relations that tie the aliased columns to the others."""
        assert self.lengths is not None
        aliased, combinations = self.solution.aliases
        rows = block.matrix()
        kept = rows[:, self.solution.kept]
        size = np.abs(kept) @ np.abs(combinations) + self.lengths[aliased]
        return (np.abs(rows[:, aliased] - kept @ combinations) > _ESTIMABLE * size).any(axis=1)

    def _masked(self, block: Block, values: Floats) -> Floats:
        if self.lengths is not None:
            values[self.inestimable(block)] = np.nan
        return values


def _no_response(design: Design) -> Response:
    return Response(np.broadcast_to(0.0, design.shape[0]), None, design.frame.offset)


def _count(task: Callable[[Block], Any], block: Block) -> int:
    return int(task(block).sum())


def rows_to_predict(
    model: Regression,
    newdata: Any,
    na_action: Any,
    dispersion: float,
    *,
    offset: bool = True,
    rankdeficient: str = "NAwarn",
) -> tuple[Source, Predictor]:
    """The rows of `newdata`, or else the training rows, and what predicts them."""
    policy = check_choice("rankdeficient", rankdeficient, _RANK_DEFICIENT)
    if newdata is None:
        return model.source, Predictor(model.solution, dispersion)
    action = "na.exclude" if na_action is None else na_action
    trained = model.source.template
    rows: Source
    if is_dask(newdata):
        rows = new_partitions(trained, newdata, action, offset, _no_response)
    else:
        rows = Observations(trained.for_new_data(newdata, action, offset=offset), _no_response)
    if model.rank == model.encoding.width:
        return rows, Predictor(model.solution, dispersion)
    predictor = Predictor(model.solution, dispersion, model.column_sizes[1])
    count = partial(_count, predictor.inestimable)
    gives_na = policy in ("NAwarn", "NA")
    if policy != "NA" and not is_dask(newdata) and (lost := rows.reduce(count, dense=True)):
        warn(
            f"prediction from rank-deficient fit: {lost} of the rows of `newdata` cannot be "
            f"estimated from it, and gave {'NA' if gives_na else 'arbitrary numbers'}"
        )
    return rows, predictor if gives_na else Predictor(model.solution, dispersion)


def term_tables(
    model: Regression, rows: Source, predictor: Predictor, terms: Any, with_errors: bool
) -> tuple[Any, Any]:
    """R's ``type = "terms"``: the table of the chosen terms, and that of their standard errors."""
    encoding, labels = model.encoding, model.terms.labels
    chosen = chosen_positions("terms", terms, labels, "term")
    spans, names = [encoding.spans[j] for j in chosen], [labels[j] for j in chosen]
    centres = term_centres(model)

    def table(task: Callable[..., Floats]) -> Any:
        return rows.per_row(partial(task, spans, centres), names, padded=True, dense=True)

    fit = table(predictor.terms)
    if isinstance(rows, Observations):
        fit.attrs["constant"] = float(centres @ model.solution.known)
    return fit, table(predictor.term_errors) if with_errors else None


def term_centres(model: Regression) -> Floats:
    """Where the terms are 0: at the columns' means if there is an intercept."""
    return model.column_sizes[0] if model.encoding.intercept else np.zeros(model.encoding.width)


def partial_residuals(model: Regression, working: Callable[[Block], Floats]) -> Any:
    """The working residuals plus each term."""
    terms = partial(Predictor(model.solution, 1).terms, model.encoding.spans, term_centres(model))
    task = partial(_plus, terms, working)
    return model.source.per_row(task, model.terms.labels, padded=True, dense=True)


def _plus(
    columns: Callable[[Block], Floats], vector: Callable[[Block], Floats], block: Block
) -> Floats:
    return columns(block) + vector(block)[:, None]
