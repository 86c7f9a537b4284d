"""R's generics. Each forwards to the model's method of the same name, so none knows any model.

Where a component has the generic's name, as ``fit.residuals`` does, the method is ``get_<name>``.
The methods' docstrings list the options.
"""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from .core.checks import shown
from .core.errors import InputTypeError, RStyleError
from .core.factor_array import Factor
from .core.public import is_ours, unknown_argument
from .frames import summaries
from .frames.counts import Table
from .graphics import base as graphics


class Predicts[**P, R](Protocol):
    def predict(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def _is_result(x: object) -> bool:
    return is_ours(type(x)) and not isinstance(x, Factor)


def method_of(model: object, name: str) -> Callable[..., Any]:
    """What the generic `name` calls for `model`. A plain component counts as a method."""
    for attribute in (f"get_{name}", name):
        if _is_result(model) and (
            hasattr(type(model), attribute) or attribute in getattr(model, "__dict__", ())
        ):
            break
    else:
        several = isinstance(model, list | tuple) and any(map(_is_result, model))
        hint = f" Give each model as its own argument, as in `{name}(*models)`." * several
        raise InputTypeError(f"{name}() has no method for {shown(model)}.{hint}")
    found = getattr(model, attribute)
    return partial(_call, name, found if callable(found) else lambda: found)


def _call(name: str, method: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call a method; if the arguments do not fit it, say so in the generic's name."""
    try:
        return method(*args, **kwargs)
    except RStyleError:
        raise
    except TypeError:
        signature = inspect.signature(method)
        try:
            signature.bind(*args, **kwargs)
        except TypeError as error:
            known = frozenset(signature.parameters)
            for unknown in sorted(kwargs.keys() - known):
                raise unknown_argument(name, unknown, known) from None
            raise InputTypeError(f"{name}() of this model: {error}.") from None
        raise


def summary(x: Any, /, *args: Any, **kwargs: Any) -> Any:
    """R's summary of a model, a frame, a vector or a factor.

    >>> summary(data("cars")["speed"])
       Min. 1st Qu.  Median    Mean 3rd Qu.    Max.
        4.0    12.0    15.0    15.4    19.0    25.0
    """
    if _is_result(x):
        return method_of(x, "summary")(*args, **kwargs)
    return summaries.summary(x, *args, **kwargs)


def plot(x: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Plot a model, `y` against `x`, a formula or a frame. Takes `ax=` and returns the Axes.

    Data take R's `type`, `subset`, `xlab`, `ylab`, `main`, `sub`, `col`, `bg`, `pch`, `lty`,
    `lwd`, `cex`, `xlim`, `ylim`, `log` and `asp`.

    >>> plot([1, 2, 3], [2, 4, 8], type="b", xlab="dose").get_xlabel()
    'dose'
    """
    if _is_result(x) and not isinstance(x, Table):
        return method_of(x, "plot")(*args, **kwargs)
    return graphics.plot(x, *args, **kwargs)


def lines(x: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Add a line through points, or a ROC curve, to the current plot or to `ax=`.

    >>> ax = plot([1, 2, 3], [2, 4, 8])
    >>> lines([1, 3], [2, 8], col="red", lty=2) is ax
    True
    """
    if _is_result(x):
        return method_of(x, "lines")(*args, **kwargs)
    return graphics.lines(x, *args, **kwargs)


def tidy(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A DataFrame with a row per coefficient, cluster or step, and broom's column names.

    >>> rprint(tidy(lm("dist ~ speed", data("cars"))), digits=3)
             term estimate std.error statistic  p.value
    1 (Intercept)   -17.58     6.758     -2.60 1.23e-02
    2       speed     3.93     0.416      9.46 1.49e-12
    """
    return method_of(model, "tidy")(*args, **kwargs)


def glance(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A DataFrame of one row that describes the whole fit, with broom's column names.

    >>> rprint(glance(lm("dist ~ speed", data("cars")))[["r.squared", "sigma"]])
      r.squared    sigma
    1 0.6510794 15.37959
    """
    return method_of(model, "glance")(*args, **kwargs)


def augment(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The data with a column for each result per row, under broom's column names.

    >>> list(augment(lm("dist ~ speed", data("cars"))).columns[:4])
    ['dist', 'speed', '.fitted', '.resid']
    """
    return method_of(model, "augment")(*args, **kwargs)


def coef(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The coefficients of a model, or the table of a summary.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> rprint(coef(fit))
    (Intercept)       speed
     -17.579095    3.932409
    """
    return method_of(model, "coef")(*args, **kwargs)


def fitted(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The fitted values.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> rprint(head(fitted(fit), 2))
           1        2
    -1.84946 -1.84946
    """
    return method_of(model, "fitted")(*args, **kwargs)


def residuals(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The residuals; `type` chooses their kind.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> rprint(head(residuals(fit), 2))
           1        2
     3.84946 11.84946
    """
    return method_of(model, "residuals")(*args, **kwargs)


def predict[**P, R](model: Predicts[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Predictions for new rows, or for the training rows.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> rprint(predict(fit, data_frame(speed=[10])))
           1
    21.74499
    """
    return method_of(model, "predict")(*args, **kwargs)


def confint(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Confidence intervals of the coefficients; by profile likelihood for a glm.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> rprint(confint(fit, "speed"))
             2.5 %   97.5 %
    speed 3.096964 4.767853
    """
    return method_of(model, "confint")(*args, **kwargs)


def confint_default(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Wald confidence intervals, from the normal distribution.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> rprint(confint_default(fit, "speed"))
             2.5 %   97.5 %
    speed 3.118019 4.746799
    """
    return method_of(model, "confint_default")(*args, **kwargs)


def vcov(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The covariance matrix of the coefficients.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> rprint(vcov(fit).iloc[1, 1])
    [1] 0.1726509
    """
    return method_of(model, "vcov")(*args, **kwargs)


def sigma(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The residual standard deviation.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> rprint(sigma(fit))
    [1] 15.37959
    """
    return method_of(model, "sigma")(*args, **kwargs)


def deviance(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The deviance; for a linear model, the residual sum of squares.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> rprint(deviance(fit))
    [1] 11353.52
    """
    return method_of(model, "deviance")(*args, **kwargs)


def df_residual(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The residual degrees of freedom.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> df_residual(fit)
    48
    """
    return method_of(model, "df_residual")(*args, **kwargs)


def nobs(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The number of rows that count in the fit.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> nobs(fit)
    50
    """
    return method_of(model, "nobs")(*args, **kwargs)


def logLik(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The log-likelihood, with its degrees of freedom.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> logLik(fit)
    'log Lik.' -206.5784 (df=3)
    """
    return method_of(model, "logLik")(*args, **kwargs)


def AIC(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Akaike's criterion of one model, or a table of several.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> rprint(AIC(fit))
    [1] 419.1569
    """
    return method_of(model, "AIC")(*args, **kwargs)


def BIC(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Schwarz's criterion of one model, or a table of several.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> rprint(BIC(fit))
    [1] 424.8929
    """
    return method_of(model, "BIC")(*args, **kwargs)


def anova(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The analysis of variance or deviance of one model, or between several.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> anova(fit)
    Analysis of Variance Table
    ...
    speed      1  21186 21185.5  89.567 1.49e-12 ***
    ...
    """
    return method_of(model, "anova")(*args, **kwargs)


def drop1(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The effect of dropping each term.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> drop1(fit)
    Single term deletions
    ...
    speed   1     21186 32539 325.91
    """
    return method_of(model, "drop1")(*args, **kwargs)


def add1(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The effect of adding each term in a scope.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> add1(fit, "~ . + I(speed^2)")
    Single term additions
    ...
    """
    return method_of(model, "add1")(*args, **kwargs)


def step(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Stepwise choice of terms by AIC. The trace goes to stdout.

    >>> cars = data("cars")
    >>> fit = lm("dist ~ speed", data=cars)
    >>> step(fit, trace=0).call
    lm(formula = dist ~ speed, data = cars)
    """
    return method_of(model, "step")(*args, **kwargs)


def update(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Fit a model again with a changed formula or other arguments.

    >>> cars = data("cars")
    >>> fit = lm("dist ~ speed", data=cars)
    >>> update(fit, ". ~ . - 1").call
    lm(formula = dist ~ speed - 1, data = cars)
    """
    return method_of(model, "update")(*args, **kwargs)


def hatvalues(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The leverage of each row.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> rprint(hatvalues(fit).sum())
    [1] 2
    """
    return method_of(model, "hatvalues")(*args, **kwargs)


def rstandard(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Residuals divided by their standard errors.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> rprint(rstandard(fit).iloc[0])
    [1] 0.2660415
    """
    return method_of(model, "rstandard")(*args, **kwargs)


def rstudent(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Residuals standardised with each row left out.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> rprint(rstudent(fit).iloc[0])
    [1] 0.26345
    """
    return method_of(model, "rstudent")(*args, **kwargs)


def cooks_distance(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Cook's distance of each row.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> int(cooks_distance(fit).idxmax())
    49
    """
    return method_of(model, "cooks_distance")(*args, **kwargs)


def dffits(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The scaled change in each row's fitted value when it is left out.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> int(dffits(fit).idxmax())
    49
    """
    return method_of(model, "dffits")(*args, **kwargs)


def dfbetas(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The scaled change in each coefficient when each row is left out.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> dfbetas(fit).shape
    (50, 2)
    """
    return method_of(model, "dfbetas")(*args, **kwargs)


def vif(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Variance inflation factors, generalised for terms of several columns, as in R's car.

    >>> rprint(vif(lm("mpg ~ wt + hp", data("mtcars"))))
          wt       hp
    1.766625 1.766625
    """
    return method_of(model, "vif")(*args, **kwargs)


def extractAIC(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The number of coefficients and the AIC that `step` compares.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> rprint(extractAIC(fit))
    [1]   2.000 275.263
    """
    return method_of(model, "extractAIC")(*args, **kwargs)


def dfbeta(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The change in each coefficient when each row is left out.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> dfbeta(fit).shape
    (50, 2)
    """
    return method_of(model, "dfbeta")(*args, **kwargs)


def covratio(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The change in the coefficients' generalised variance when each row is left out.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> int(covratio(fit).idxmin())
    23
    """
    return method_of(model, "covratio")(*args, **kwargs)


def resid(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """R's short name for `residuals`.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> resid(fit).equals(residuals(fit))
    True
    """
    return method_of(model, "residuals")(*args, **kwargs)


def coefficients(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """R's long name for `coef`.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> coefficients(fit).equals(coef(fit))
    True
    """
    return method_of(model, "coef")(*args, **kwargs)


def weights(model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The prior weights, or for a glm also the working ones.

    >>> fit = lm("dist ~ speed", data("cars"))
    >>> rprint(weights(fit))
    NULL
    """
    return method_of(model, "weights")(*args, **kwargs)
