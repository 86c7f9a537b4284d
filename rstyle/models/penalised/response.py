"""Each family's response: reading it, checking it, and predicting it from the link."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from ...core.arithmetic import Floats, Ints
from ...core.checks import check_choice, shown
from ...core.errors import InputError, InputTypeError
from ...core.public import is_ours
from ...core.vectors import Matrix, Vector
from ...frames.factors import as_factor, to_factor
from ...frames.matrices import check_cells
from .arrays import BINOMIAL, FAMILIES, GAUSSIAN, MULTINOMIAL, POISSON

_LINKS = {"gaussian": "identity", "binomial": "logit", "poisson": "log"}


class Response(NamedTuple):
    """`y` is (classes, rows), with proportions for classes; binomial has only the second's.

    `codes` has each row's class, where classes were given as labels rather than as counts.
    Counts multiply the `weights`; `row_weights` then has them as they were before.
    """

    y: Floats
    weights: Floats | None
    classes: Sequence[str] | None = None
    codes: Ints | None = None
    row_weights: Floats | None = None


def check_family(family: Any) -> int:
    """The number of a family given by name, as a function such as `binomial`, or as its result."""
    if callable(family) and is_ours(family):
        family = family.__name__
    name = check_choice("family", getattr(family, "family", family), FAMILIES)
    if hasattr(family, "link") and family.link != _LINKS[name]:
        raise InputError(
            f"A penalised {name} model has the {_LINKS[name]} link, not {family.link}."
        )
    return FAMILIES.index(name)


def read_response(
    values: Vector | Matrix,
    name: str,
    family: int,
    weights: Floats | None,
    index: pd.Index | None,
    *,
    drop_unused: bool = False,
) -> Response:
    """Check a response. Counts of classes multiply the weights."""
    if weights is not None and not weights.any():
        raise InputError("Every one of the `weights` is zero.")
    if isinstance(values, Matrix) and values.values.shape[1] == 1:
        values = Vector("double", values.values[:, 0])
    numbers = values.values if isinstance(values, Matrix) else values.floats()[:, None]
    check_cells(Matrix(numbers, None, index), name)
    if family in (BINOMIAL, MULTINOMIAL):
        if isinstance(values, Matrix):
            return _from_counts(values, name, family, weights)
        factor = to_factor(values) if drop_unused else as_factor(values)
        return _from_labels(factor, name, family, weights)
    if isinstance(values, Matrix):
        raise InputTypeError(f"`{name}` must be one vector for the {FAMILIES[family]} family.")
    if values.is_text:
        raise InputTypeError(
            f"`{name}` holds text, such as {values.strings()[0]!r}, but the {FAMILIES[family]} "
            "family needs numbers. Classes need the binomial or multinomial family."
        )
    if family == POISSON and numbers.min() < 0:
        raise InputError(f"`{name}` has {numbers.min():g}, but a count cannot be negative.")
    return Response(numbers.T, weights)


def _check_class_count(classes: Sequence[str], name: str, family: int) -> None:
    if len(classes) < 2:
        raise InputError(f"`{name}` has only the class {classes[0]!r}, and needs two.")
    if family == BINOMIAL and len(classes) > 2:
        raise InputError(
            f"`{name}` has {len(classes)} classes, {shown(list(classes))}, but a binomial response "
            'has two. Use glmnet\'s family="multinomial", or `droplevels` if some are unused.'
        )


def _from_labels(factor: Vector, name: str, family: int, weights: Floats | None) -> Response:
    classes, codes = list(factor.levels), factor.values
    _check_class_count(classes, name, family)
    if len(classes) > 2 and 2 * len(classes) > len(codes):
        raise InputError(
            f"`{name}` has {len(classes)} classes in {len(codes)} rows, and each needs two rows."
        )
    modelled = np.arange(family == BINOMIAL, len(classes))
    return Response((modelled[:, None] == codes).astype(float), weights, classes, codes)


def _from_counts(counts: Matrix, name: str, family: int, weights: Floats | None) -> Response:
    classes = list(counts.columns or map(str, range(1, counts.values.shape[1] + 1)))
    _check_class_count(classes, name, family)
    if counts.values.min() < 0:
        raise InputError(f"`{name}` has {counts.values.min():g}, but a count cannot be negative.")
    totals = counts.values.sum(axis=1)
    shares = counts.values.T / np.where(totals > 0, totals, 1)
    weights = np.ones(len(totals)) if weights is None else weights
    return Response(shares[int(family == BINOMIAL) :], totals * weights, classes, None, weights)


def check_classes(response: Response, kept: Any, least: int, where: str = "") -> int:
    """Refuse a class with under `least` of the `kept` rows; return the smallest class's rows."""
    if response.classes is None:
        return len(response.y[0])
    shares = class_shares(response.y.T[kept], len(response.classes))
    counted = shares if response.weights is None else shares * response.weights[kept, None]
    counts = np.count_nonzero(counted, axis=0)
    least = 1 if response.codes is None else least
    if counts.min() < least:
        found = f"{counts.min()} row{'s' * int(counts.min() != 1)}{where}"
        advice = "Give other folds in `foldid`, or drop the class." if where else ""
        advice = advice or ("`droplevels` removes unused levels." if not counts.min() else "")
        raise InputError(
            f"The class {response.classes[counts.argmin()]!r} has {found}, and each class needs "
            f"at least {least}. {advice}".rstrip()
        )
    return len(shares) if response.codes is None else int(counts.min())


def class_shares(values: Floats, classes: int) -> Floats:
    """Proportions along the last axis, with the first class's restored if it is implied."""
    return values if values.shape[-1] == classes else np.concatenate([1 - values, values], axis=-1)


def mean_of(family: int, link: Floats) -> Floats:
    """The inverse link; classes are on the last axis."""
    if family == GAUSSIAN:
        return link
    if family == POISSON:
        with np.errstate(over="ignore"):
            return np.exp(link)
    return np.asarray(expit(link) if family == BINOMIAL else softmax(link, axis=-1))


def class_of(link: Floats) -> Ints:
    """The likeliest class, the first on a tie, or -1 for NA; classes are on the last axis."""
    codes = link[..., 0] > 0 if link.shape[-1] == 1 else link.argmax(axis=-1)
    return np.where(np.isnan(link).any(axis=-1), -1, codes)
