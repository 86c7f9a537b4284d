"""Generalised variance inflation factors (Fox and Monette 1992)."""

import math
from typing import Any

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats
from ...core.errors import InputError, message, warn
from ...core.least_squares import Triangle
from ...frames.labels import labelled_matrix
from .regression import Regression


def inflation_factors(model: Regression) -> Any:
    """A Series if every term has one column; otherwise a matrix with each term's Df."""
    encoding, solution, labels = model.encoding, model.solution, model.terms.labels
    if model.rank < encoding.width:
        name = encoding.column_names[solution.aliases[0][0]]
        raise InputError(f"there are aliased coefficients in the model, such as `{name}`.")
    if len(labels) < 2:
        raise InputError("vif() needs a model with two or more terms.")
    if not encoding.intercept:
        warn("No intercept: vifs may not be sensible.")
    if any(len(term) > 1 for term in model.terms.terms):
        message("there are higher-order terms (interactions) in this model")
    # Below its first row, R is the factor of the centred columns. A term's GVIF is the determinant
    # of its block of their cross-products, times that of its block of the inverse.
    centred = solution.r[int(encoding.intercept) :]
    factors = np.exp(
        [
            2 * (_log_volume(centred[:, span]) + _log_volume(solution.r_inverse[span].T))
            for span in encoding.spans
        ]
    )
    dfs = np.array([span.stop - span.start for span in encoding.spans])
    if dfs.max() == 1:
        return pd.Series(factors, index=labels)
    table = np.column_stack([factors, dfs, factors ** (1 / (2 * dfs))])
    return labelled_matrix(table, labels, ["GVIF", "Df", "GVIF^(1/(2*Df))"])


def _log_volume(columns: Floats) -> float:
    if columns.shape[1] == 1:
        return math.log(math.hypot(*columns[:, 0]))
    return float(np.log(np.abs(Triangle.of(columns.copy(order="F")).values.diagonal())).sum())
