"""The log-likelihood of a model, and the criteria that penalise it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...core.callsite import typed_arguments
from ...core.checks import shown
from ...core.errors import InputTypeError, warn
from ...formula.call import argument_expr
from ...formula.deparse import deparse
from ...output.numbers import format_number
from ...output.printable import Printable, printing_digits


class LogLik(float, Printable):
    """A log-likelihood: a number that also knows its `df` and `nobs`."""

    df: int
    nobs: int

    def __new__(cls, value: float, df: int = 0, nobs: int = 0) -> LogLik:
        self = super().__new__(cls, value)
        self.df, self.nobs = df, nobs
        return self

    def format(self, digits: int | None = None) -> str:
        return f"'log Lik.' {format_number(self, printing_digits(digits))} (df={self.df})\n"

    __repr__ = Printable.__repr__

    def criterion(self, k: float | None) -> float:
        """−2 log-likelihood plus `k` for each degree of freedom; None is BIC's log(n)."""
        return -2 * self + (math.log(self.nobs) if k is None else k) * self.df

    def AIC(self, *, k: float = 2) -> float:
        """Akaike's criterion."""
        return self.criterion(k)

    def BIC(self) -> float:
        """Schwarz's criterion."""
        return self.criterion(None)


def criteria(name: str, models: Sequence[Any], k: float | None) -> Any:
    """The criterion of one model, or a table of several, named as the running call names them."""
    for model in models:
        if not hasattr(model, "logLik"):
            raise InputTypeError(f"{name}() compares fitted models, but was given {shown(model)}.")
    likelihoods = [model.logLik() for model in models]
    if len(models) == 1:
        return likelihoods[0].criterion(k)
    if len({likelihood.nobs for likelihood in likelihoods}) > 1:
        warn("models are not all fitted to the same number of observations")
    labels = [
        str(number) if argument.node is None else deparse(argument_expr(argument))
        for number, argument in enumerate(typed_arguments()[: len(models)], 1)
    ]
    columns = {
        "df": np.array([likelihood.df for likelihood in likelihoods], dtype=float),
        name: [likelihood.criterion(k) for likelihood in likelihoods],
    }
    return pd.DataFrame(columns, index=labels)
