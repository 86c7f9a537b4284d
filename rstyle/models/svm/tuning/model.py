"""`tune` and `tune_svm`: from the user's arguments to the best point of a grid."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from typing import Any

import numpy as np

from ....core.checks import shown
from ....core.errors import InputError, InputTypeError
from ....core.executors import check_executor
from ....core.public import caller_variables, public, unknown_argument
from ....formula.call import Call, record_call
from ..inputs import is_formula
from ..model import DEFAULTS, svm
from .any_model import AnyModelSearch
from .control import TuneControl, check_function, tune_control
from .grid import check_ranges, make_grid
from .machines import MachineSearch, can_batch
from .result import Tune
from .scores import summarise
from .search import Search, Split
from .table import formula_table, matrix_table

_SVM_ARGUMENTS = frozenset(DEFAULTS) - {"x", "y", "formula", "data", "subset"}
_SVM_GRID = ("degree", "gamma", "coef0", "cost", "nu", "class_weights", "epsilon")
_PASSED_ON = ("validation_x", "validation_y", "predict_func", "tunecontrol", "executor")


@public
def tune(
    METHOD: Callable[..., Any] | str,
    train_x: Any,
    train_y: Any = None,
    data: Any = None,
    validation_x: Any = None,
    validation_y: Any = None,
    ranges: Mapping[str, Any] | None = None,
    predict_func: Callable[[Any, Any], Any] | None = None,
    tunecontrol: TuneControl | None = None,
    **arguments: Any,
) -> Tune:
    """Choose among the `ranges` of any model's parameters, like e1071's ``tune``.

    `METHOD` is called as ``METHOD(formula, data=, ...)`` or ``METHOD(x, y, ...)`` with the other
    `arguments`, and its result needs a `predict` unless ``predict_func(model, newdata)`` is given.
    ``executor=`` runs the fits on any ``concurrent.futures.Executor``, with the same result.

    >>> set_seed(1)
    >>> grid = {"kernel": ["linear", "radial"], "cost": [0.1, 1]}
    >>> rprint(tune(svm, "mpg ~ wt + hp", data=data("mtcars"), ranges=grid).best_parameters)
      kernel cost
    3 linear    1
    """
    call = record_call("best.tune", ("train_x",))
    method, name = METHOD, getattr(METHOD, "__name__", type(METHOD).__name__)
    if isinstance(METHOD, str):
        method, name = caller_variables().get(METHOD, svm if METHOD == "svm" else METHOD), METHOD
    if not callable(method):
        raise InputTypeError(f"`METHOD` must be a model function such as svm, not {shown(METHOD)}.")
    if (typed := call.argument("METHOD") or "").isidentifier():
        name = typed
    passed = validation_x, validation_y, predict_func, tunecontrol, arguments.pop("executor", None)
    return _tune(call, name, method, train_x, train_y, data, ranges, arguments, *passed)


@public
def tune_svm(
    x: Any,
    y: Any = None,
    data: Any = None,
    degree: Any = None,
    gamma: Any = None,
    coef0: Any = None,
    cost: Any = None,
    nu: Any = None,
    class_weights: Any = None,
    epsilon: Any = None,
    **arguments: Any,
) -> Tune:
    """Choose among the given values of `svm`'s parameters, like e1071's ``tune.svm``.

    The other `arguments` are `svm`'s, or `tune`'s such as `tunecontrol` and `executor`.

    >>> set_seed(13)
    >>> tuned = tune_svm("Species ~ .", data=data("iris"), cost=[0.1, 2], gamma=[0.2, 2])
    >>> rprint(tuned.best_parameters)
      gamma cost
    3   0.2    2
    >>> tuned.best_model.tot_nSV
    40
    """
    values = degree, gamma, coef0, cost, nu, class_weights, epsilon
    ranges = {name: v for name, v in zip(_SVM_GRID, values, strict=True) if v is not None}
    for name in arguments.keys() - _SVM_ARGUMENTS - {*_PASSED_ON, "subset"}:
        raise unknown_argument("tune_svm", name, _SVM_ARGUMENTS | {*_PASSED_ON, "x", "y", "data"})
    call = record_call("best.svm", ("x",))
    passed = [arguments.pop(name, None) for name in _PASSED_ON]
    return _tune(call, "svm", svm, x, y, data, ranges, arguments, *passed)


def _tune(
    call: Call,
    name: str,
    method: Callable[..., Any],
    x: Any,
    y: Any,
    data: Any,
    ranges: object,
    fixed: dict[str, Any],
    validation_x: Any = None,
    validation_y: Any = None,
    predict_func: Any = None,
    control: TuneControl | None = None,
    executor: Executor | None = None,
) -> Tune:
    lists, control = check_ranges(ranges), tune_control() if control is None else control
    _check_arguments(method, set(lists), set(fixed), control, executor)
    check_function("predict_func", predict_func)
    search = _read_search(x, y, data, validation_x, validation_y, fixed, control, executor)
    searcher: MachineSearch | AnyModelSearch
    if method is svm and predict_func is None and can_batch(set(lists), fixed):
        searcher = MachineSearch(search)
    else:
        searcher = AnyModelSearch(search, method, predict_func)

    is_separate = search.validation is not search.table
    training_rows = control.training_rows(len(search.table), is_separate)
    grid, splits = make_grid(lists, control.random), []
    for rows in training_rows:
        scored = searcher.scorable.copy()
        if not is_separate:
            scored[rows] = False
        if scored.any():
            splits.append(Split(rows, np.flatnonzero(scored)))
    if not splits:
        raise InputError("No complete row is left out of training, so there is nothing to score.")
    points = grid.points()
    errors, dispersions = summarise(searcher.errors(points, splits), control)
    if np.isnan(errors).all():
        raise InputError("Every error is NA: the model predicts NA for some of the held-out rows.")

    best, table = int(np.nanargmin(errors)), grid.table(r_names=method is svm)
    call = _model_call(call, is_formula(x))
    return Tune(
        table.iloc[best : best + 1].copy(),
        float(errors[best]),
        name,
        len(grid),
        [rows + 1 for rows in training_rows],
        control.description(len(search.table)),
        table.assign(error=errors, dispersion=dispersions) if control.performances else None,
        searcher.best_model(points[best], call) if control.best_model else None,
    )


def _model_call(call: Call, has_formula: bool) -> Call:
    """The best model's call. Where the fits ran is no part of it."""
    names = dict.fromkeys(["y", "train.y"], "data") if has_formula else {}
    arguments = ((names.get(name or "", name), value) for name, value in call.arguments)
    return Call(call.function, tuple(item for item in arguments if item[0] != "executor"))


def _check_arguments(
    method: object, tuned: set[str], fixed: set[str], control: object, executor: object
) -> None:
    if not isinstance(control, TuneControl):
        raise InputTypeError(f"`tunecontrol` must come from tune_control(), not {shown(control)}.")
    check_executor(executor)
    if "subset" in tuned | fixed:
        raise InputError("Tuning chooses its own subsets. Take the rows from the data first.")
    for name in sorted(tuned & fixed):
        raise InputError(f"`{name}` is both in `ranges` and given on its own.")
    for name in sorted((tuned | fixed) - _SVM_ARGUMENTS) if method is svm else ():
        raise unknown_argument("svm", name, _SVM_ARGUMENTS)


def _read_search(
    x: Any,
    y: Any,
    data: Any,
    validation_x: Any,
    validation_y: Any,
    fixed: dict[str, Any],
    control: TuneControl,
    executor: Executor | None,
) -> Search:
    if validation_x is not None and control.sampling == "cross":
        raise InputError(
            "Cross-validation has no use for `validation_x`. "
            'Add tunecontrol=tune_control(sampling="fix") to score on it.'
        )
    if is_formula(x):
        if y is not None and data is not None:
            raise InputTypeError("A formula names its response, so no other can be given with it.")
        table = validation = formula_table(x, y if data is None else data, "data")
        if validation_x is not None:
            validation = formula_table(x, validation_x, "validation_x")
        return Search(x, table, validation, fixed, control, executor)
    if data is not None:
        raise InputTypeError('`data` goes with a formula such as "y ~ .", not with a matrix.')
    table = validation = matrix_table(x, y, ("x", "y"))
    if validation_x is not None:
        if (validation_y is None) != (y is None):
            raise InputError("`validation_x` needs its response, `validation_y`.")
        validation = matrix_table(validation_x, validation_y, ("validation_x", "validation_y"))
    return Search(None, table, validation, fixed, control, executor)
