"""How wrong the predictions of held-out rows are."""

import numpy as np
from scipy.special import xlogy

from ...core.arithmetic import Floats
from ...core.errors import warn
from .arrays import BINOMIAL, FAMILIES, GAUSSIAN, MULTINOMIAL, POISSON
from .response import class_of, class_shares, mean_of

_LEAST_PROBABILITY = 1e-5
_ERRORS = {"mse": "Mean-Squared Error", "mae": "Mean Absolute Error"}
_CLASS = {"class": "Misclassification Error"}
# Each family's measures, the default first, under glmnet's titles.
MEASURES = {
    GAUSSIAN: {**_ERRORS, "deviance": "Mean-squared Error"},
    BINOMIAL: {"deviance": "Binomial Deviance", **_CLASS, "auc": "AUC", **_ERRORS},
    POISSON: {"deviance": "Poisson Deviance", **_ERRORS},
    MULTINOMIAL: {"deviance": "Multinomial Deviance", **_CLASS, **_ERRORS},
}


def choose_measure(measure: str, grouped: bool, family: int, per_fold: float) -> tuple[str, bool]:
    """The measure, and whether to average by fold, after glmnet's substitutions."""
    available = list(MEASURES[family])
    if measure not in available:
        if measure != "default":
            warn(
                f"The {FAMILIES[family]} family has the measures {', '.join(available)}, "
                f"so {available[0]} is used in place of {measure}."
            )
        measure = available[0]
    if measure == "auc" and per_fold < 10:
        warn("Folds of under 10 rows are too small for auc, so deviance is used. Use fewer folds.")
        measure = "deviance"
    if grouped and per_fold < 3:
        warn("Folds have under 3 rows, so the standard errors are by row: grouped=False.")
        grouped = False
    return measure, grouped or measure == "auc"


def row_errors(measure: str, family: int, y: Floats, link: Floats) -> Floats:
    """Each row's error at each fit. `y` is (rows, classes) and `link` (rows, fits, classes)."""
    observed, mean = y[:, None, :], mean_of(family, link)
    if measure == "class":  # By the probabilities, which tie where the links are all but zero.
        shares = class_shares(y, max(2, y.shape[1]))
        if family == MULTINOMIAL:  # Rounding must not choose between classes of equal size.
            mean = np.minimum(mean, mean.max(axis=2, keepdims=True) - 1e-14)
        return 1 - np.take_along_axis(shares, class_of(mean - 0.5), axis=1)
    if measure != "deviance" or family == GAUSSIAN:
        errors = abs(observed - mean) if measure == "mae" else np.square(observed - mean)
        # A binomial error counts once for each of its two classes.
        return (
            errors.sum(axis=2)
            if family == MULTINOMIAL
            else errors[..., 0] * (1 + (family == BINOMIAL))
        )
    if family == POISSON:
        return 2 * (xlogy(observed, observed) - observed - observed * link + mean)[..., 0]
    mean = mean.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    deviances = xlogy(observed, observed) - observed * np.log(mean)
    if family == BINOMIAL:
        deviances += xlogy(1 - observed, 1 - observed) - (1 - observed) * np.log(1 - mean)
    return 2 * deviances.sum(axis=2)


def areas(y: Floats, weights: Floats, means: Floats) -> Floats:
    """The weighted area under the ROC curve of each column of `means`; NaN if a class is absent."""
    cases, controls = weights * y, weights * (1 - y)
    pairs = cases.sum() * controls.sum()
    result = np.full(means.shape[1], np.nan)
    for fit, scores in enumerate(means.T if pairs else ()):
        ranks = np.unique(scores, return_inverse=True)[1]
        tied = np.bincount(ranks, controls)
        result[fit] = np.bincount(ranks, cases) @ (tied.cumsum() - tied / 2) / pairs
    return result
