"""How far a glmnet fit is from the optimality conditions, checked from their definition."""

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

MEANS = {
    "gaussian": np.asarray,
    "binomial": expit,
    "poisson": np.exp,
    "multinomial": lambda link: softmax(link, axis=0),
}


def observed(y, family):
    """The response as (classes, rows), and the trials in each row."""
    if y.ndim == 1:
        return (np.unique(y)[:, None] == y if family == "multinomial" else y[None]), np.ones(len(y))
    trials = y.sum(axis=1)
    return y.T[int(family == "binomial") :] / np.where(trials, trials, 1), trials


def worst_violation(fit, x, y, **arguments):
    """The largest breach along a path, for standardised columns and response."""
    given, x = arguments.get, x.toarray() if sparse.issparse(x) else x
    y, weights = observed(y, fit.family)
    weights = weights * given("weights", 1)
    alpha, intercept = given("alpha", 1), given("intercept", True)
    lower, upper = given("lower_limits", -np.inf), given("upper_limits", np.inf)
    w = weights / weights.sum()
    sd = np.sqrt(w @ (x - w @ x) ** 2)
    y_sd = np.sqrt(fit.nulldev / weights.sum()) if fit.family == "gaussian" else 1.0
    is_excluded = np.isin(np.arange(len(sd)) + 1, given("exclude", ()))
    usable = (np.ptp(x[w > 0], axis=0) > 0) & ~is_excluded
    factors = np.where(is_excluded, 1, given("penalty_factor", 1))
    factors = factors / factors.mean()
    units = sd if given("standardize", True) else 1
    centred = x - intercept * (w @ x)
    tables = fit.coef()
    tables = np.array(list(tables.values()) if isinstance(tables, dict) else [tables])
    worst = 0.0
    for step, penalty in list(enumerate(fit.lambda_))[alpha == 0 :]:  # Ridge starts at λ = ∞.
        beta = tables[:, 1:, step]
        assert (beta >= lower).all() and (beta <= upper).all() and not beta[:, ~usable].any()
        link = tables[:, :1, step] + beta @ x.T + np.transpose(given("offset", 0))
        residual = y - MEANS[fit.family](link)
        pull = (w * residual) @ centred - penalty * (1 - alpha) / y_sd * factors * units**2 * beta
        bar = penalty * alpha * factors * units
        upward = np.where(beta < upper, pull - np.where(beta < 0, -bar, bar), 0)
        downward = np.where(beta > lower, np.where(beta > 0, bar, -bar) - pull, 0)
        breach = np.maximum(upward, downward)[:, usable] / sd[usable]
        worst = max(worst, breach.max(), intercept * abs(residual @ w).max())
    return worst / y_sd
