"""`svm`: from the user's arguments to a fitted machine."""

import copy
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ...core.checks import check_flag
from ...core.errors import InputError, InputTypeError, warn
from ...core.names import r_spelling
from ...core.public import current_invocation, public
from ...formula.call import Call, record_call
from ...formula.staleness import refreshed
from ...formula.updating import in_order, read_update
from ...output.progress import Progress
from .contests import Sample
from .fit import check_margins, check_nu, train
from .inputs import Training, formula_training, is_formula, read_training
from .probability import fit_sigmoids, laplace_scale
from .result import Svm
from .scaling import learn_scaling, level_weights
from .settings import check_settings
from .validation import cross_validate
from .watch import Watch

NOT_CONVERGED = (
    "The solver reached its limit of iterations, so the fit may be poor. Scale the data, or lower "
    "`cost`."
)
_LAST_IN_CALL = ("subset", "na.action", "scale")
_RECIPE_ARGUMENTS = ("formula", "data", "subset", "na_action")


@public
def svm(
    x: Any = None,
    y: Any = None,
    *,
    formula: str | None = None,
    data: Any = None,
    scale: bool | Sequence[bool] = True,
    type: str | None = None,
    kernel: str | Callable[..., float] = "radial",
    degree: int = 3,
    gamma: float | None = None,
    coef0: float | None = None,
    cost: float = 1,
    nu: float = 0.5,
    class_weights: Mapping[Any, float] | str | None = None,
    cachesize: float = 400,
    tolerance: float = 0.001,
    epsilon: float = 0.1,
    shrinking: bool = True,
    cross: int = 0,
    probability: bool = False,
    fitted: bool = True,
    decision_values: bool = True,
    alpha: float = 0.5,
    multiclass: str = "ovo",
    subset: Any = None,
    na_action: Any = None,
) -> Svm:
    """Fit a support vector machine, like e1071's ``svm``: ``svm(formula, data)`` or ``svm(x, y)``.

    `type` is "C-classification" for a factor, "eps-regression" for numbers and "one-classification"
    with no response; or "nu-classification" or "nu-regression". `kernel` is "linear", "polynomial",
    "radial", "sigmoid", "inverse_multiquadric" or a function of two vectors. ``cost=math.inf`` is
    the hard margin, and ``multiclass="ova"`` sets each class against all the others.

    >>> iris = data("iris")
    >>> fit = svm("Species ~ .", data=iris, cost=10)
    >>> rprint(fit.nSV)
    [1]  6 14 12
    >>> rprint(predict(fit, iris.loc[[1, 150]]))
            1       150
       setosa virginica
    Levels: setosa versicolor virginica
    """
    given = dict(locals())
    if formula is not None and x is not None:
        x, y = formula, x  # The data, given by position beside a named formula.
    first = x if formula is None else formula
    if first is None:
        raise InputTypeError('svm() needs a formula such as "y ~ .", or a matrix `x`.')
    training = read_training(first, y, data, scale, subset, na_action)
    return fit_svm(training, given, _call(is_formula(first), formula is not None))


DEFAULTS = {name: item.default for name, item in inspect.signature(svm).parameters.items()}
_KEPT_ARGUMENTS = DEFAULTS.keys() - {"x", "y", *_RECIPE_ARGUMENTS}


def _call(has_formula: bool, is_named: bool) -> Call:
    """The call in the order of the R method that it reaches."""
    call = record_call("svm" if has_formula else "svm.default", ("x", "formula", "subset"))
    if not has_formula:
        return call
    names = {"x": "data" if is_named else "formula", "y": "data"}
    typed = [r_spelling(name) for name in current_invocation().kwargs]
    arguments = [(names.get(name or "", name), value) for name, value in call.arguments]
    return _in_formula_order(Call("svm", tuple(arguments)), typed)


def _in_formula_order(call: Call, typed: Iterable[str | None]) -> Call:
    middle = [name for name in typed if name and name not in _LAST_IN_CALL]
    return in_order(call, ["formula", "data", *middle, *_LAST_IN_CALL])


def update_svm(fit: Svm, formula: Any, changes: Mapping[str, Any]) -> Svm:
    """The machine of the running ``update``."""
    if fit.call.function != "svm" or changes.keys() & {"x", "y"}:
        raise InputError("update() is for machines of the form `svm(formula, data)`.")
    frame = fit.training.design.frame
    call, changed = read_update(svm, fit.call, frame.terms.formula, formula, changes)
    changed = refreshed(fit.training.design, call, changed)
    recipe = frame.recipe.updated(**{k: changed[k] for k in _RECIPE_ARGUMENTS if k in changed})
    given = {**fit.arguments, **changed}
    call = _in_formula_order(call, dict(call.arguments))
    return fit_svm(formula_training(recipe, given["scale"]), given, call)


def fit_svm(training: Training, given: Mapping[str, Any], call: Call) -> Svm:
    """Fit the machine that `svm`'s arguments describe."""
    settings = check_settings(given, len(training.to_scale), training.response)
    for name in ("fitted", "decision_values"):  # Both are computed when first asked for.
        check_flag(name, given[name])
    y, levels = training.targets(settings)
    if settings.cross > len(y):
        raise InputError(f"`cross` is {settings.cross}, but there are only {len(y)} rows.")
    if len(y) < 2:
        raise InputError("There is only one complete row, and svm() needs two or more.")
    check_nu(y, levels, settings)
    scaling = learn_scaling(training.x, y, training.to_scale)
    (unscaled,) = (training.to_scale & ~scaling.scaled).nonzero()
    constant = [training.names[j] for j in unscaled.tolist()]
    if constant:
        listed = ", ".join(f"`{name}`" for name in constant[:5]) + ", ..." * (len(constant) > 5)
        warn(f"Constant, and so not scaled: {listed}.")
    weights = level_weights(y, levels, settings.class_weights)
    sample = Sample(scaling.apply(training.x), scaling.response(y), weights)

    sigmoids = sigma = validation = None
    with Progress("svm", unit=" iterations") as progress:
        watch = Watch(progress)
        machine = train(sample, [settings], watch)
        check_margins(machine)
        if not machine.converged:
            warn(NOT_CONVERGED)
        if settings.probability and settings.has_classes:
            sigmoids = fit_sigmoids(sample, settings, watch)
        elif settings.probability:
            sigma = laplace_scale(sample, settings, watch)
        if settings.cross:
            validation = cross_validate(sample, settings, scaling.y_unit, watch)
    kept = {name: given[name] for name in _KEPT_ARGUMENTS}
    kept |= {name: copy.copy(kept[name]) for name in ("scale", "class_weights")}
    return Svm(
        call, kept, settings, training, scaling, machine, levels, sigmoids, sigma, validation
    )
