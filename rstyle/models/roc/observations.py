"""The responses and scores that a curve is made from."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...core.arithmetic import Bools, Floats
from ...core.checks import shown
from ...core.coercion import as_vector
from ...core.errors import InputError, InputTypeError, message, suggestion, warn
from ...core.records import record
from ...core.vectors import Vector, level_text, shortest_text
from ...frames.factors import as_factor, as_text, match_levels
from ...frames.labels import common_index, label_texts

CONTROL, CASE, NEITHER = 0, 1, -1


@record
class Variables:
    """A response and a predictor as they came, with the text that names each in printouts."""

    response: Vector
    predictor: Vector
    names: tuple[str, str] | None
    index: pd.Index | None = None
    from_formula: bool = False

    @property
    def labels(self) -> tuple[str, str]:
        """What messages call the response and the predictor."""
        return self.names or ("response", "controls` or `cases")


@record
class Observations:
    """All the given rows. `classes` holds CONTROL, CASE or NEITHER; `scores` may have NaN."""

    response: Vector
    classes: np.ndarray
    scores: Floats
    levels: tuple[str, str]
    names: tuple[str, str] | None
    index: pd.Index | None
    row_names: pd.Index | None  # In R, only a formula's response has them.
    form: tuple[object, ...]

    @property
    def used(self) -> Bools:
        """The rows that have a class and a score."""
        return (self.classes != NEITHER) & ~np.isnan(self.scores)

    def of_class(self, label: int) -> Floats:
        """The scores of the controls or of the cases."""
        scores = self.scores.compress(self.classes == label)
        missing = np.isnan(scores)
        return scores[~missing] if missing.any() else scores

    def has_form_of(self, other: Observations) -> bool:
        """Whether pROC would hold the responses in identical objects, names included."""
        if self.form != other.form:
            return False
        return self.row_names is None or self.row_names.equals(other.row_names)

    def with_same_subjects(self, other: Observations) -> tuple[Observations, ...] | None:
        """Both sets cut to the rows that both score, or None if their responses differ."""
        if self.levels != other.levels or len(self.classes) != len(other.classes):
            return None
        unscored = np.isnan(self.scores) | np.isnan(other.scores)
        if ((self.classes != other.classes) & ~unscored).any():
            return None
        self._check_order(other)
        if not unscored.any():
            return self, other
        return tuple(replace(o, scores=np.where(unscored, np.nan, o.scores)) for o in (self, other))

    def _check_order(self, other: Observations) -> None:
        """Refuse the same rows in another order, which sorting by class makes look paired."""
        ours, theirs = self.index, other.index
        if (
            ours is not None
            and theirs is not None
            and not ours.equals(theirs)
            and ours.isin(theirs).all()
        ):
            common_index({"roc1": ours, "roc2": theirs})


def observe(variables: Variables, levels: Any, quiet: bool) -> Observations:
    """Decide which rows are controls and which are cases, and copy their scores."""
    response_name, predictor_name = variables.labels
    response = variables.response
    if len(response) != len(variables.predictor):
        raise InputError(
            f"`{response_name}` has {len(response)} values, but `{predictor_name}` has "
            f"{len(variables.predictor)}."
        )
    given = None if levels is None else _checked_levels(levels)
    factor = (
        _default_factor(response, response_name) if given is None else _matched(response, given)
    )
    control, case = factor.levels[:2]
    if given is None and variables.names is not None and not quiet:
        message(f"Setting levels: control = {control}, case = {case}")
    codes = (
        factor.values if len(factor.levels) == 2 else np.where(factor.values > 1, -1, factor.values)
    )
    kind = "double" if response.kind == "integer" else response.kind
    return Observations(
        response.copy(),
        codes.astype(np.int8),
        _scores(variables.predictor, predictor_name, variables.index),
        (control, case),
        variables.names,
        variables.index,
        variables.index if variables.from_formula else None,
        (kind, variables.from_formula, given is None or given.is_text),
    )


def _checked_levels(levels: Any) -> Vector:
    given = as_vector(levels, "levels")
    if len(given) != 2 or given.is_na().any():
        raise InputError(
            f"`levels` must be two values, the controls' and the cases', not {shown(levels)}."
        )
    return given


def as_classes(labels: Vector) -> Vector:
    """R's ``as.factor``. Two values are told apart many times faster than they are hashed."""
    values = labels.values
    if labels.kind in ("logical", "integer", "double") and labels.missing is None and len(values):
        low, high = values.min(), values.max()
        is_high, levels = values == high, [level_text(low), level_text(high)]
        only_two = np.count_nonzero(is_high) + np.count_nonzero(values == low) == len(values)
        if only_two and levels[0] != levels[1]:
            return Vector("factor", is_high.view(np.int8), levels=levels)
    return as_factor(labels)


def _default_factor(response: Vector, name: str) -> Vector:
    factor = as_classes(response)
    if len(factor.levels) < 2:
        raise InputError(f"`{name}` must have two levels, but has {list(factor.levels) or 'none'}.")
    if len(factor.levels) > 2:
        warn(
            f"`{name}` has more than two levels, so only {factor.levels[0]!r} and "
            f"{factor.levels[1]!r} are used. Consider setting `levels` explicitly."
        )
    return factor


def _matched(response: Vector, levels: Vector) -> Vector:
    if response.kind == "logical" and levels.kind in ("integer", "double"):
        response = Vector("double", response.floats())
    return match_levels(response, levels)


def _scores(predictor: Vector, name: str, index: pd.Index | None) -> Floats:
    if predictor.ordered:
        scores = _ordered_scores(predictor)
    elif predictor.kind in ("integer", "double"):
        scores = np.array(predictor.floats())
    else:
        raise InputTypeError(
            f"The predictor `{name}` must be numeric or ordered, not {predictor.kind}. A curve "
            "needs scores, such as probabilities or decision values; for predicted classes, use "
            "`confusion_matrix`."
        )
    infinite = np.isinf(scores)
    if infinite.any():
        at = int(infinite.argmax())
        row = at + 1 if index is None else label_texts(index[at : at + 1])[0]
        raise InputError(
            f"`{name}` is {shortest_text(scores[at])} in row {row}. A curve needs finite scores."
        )
    return scores


def _ordered_scores(predictor: Vector) -> Floats:
    """The levels as numbers if they read as numbers, otherwise their ranks."""
    try:
        return np.array([*map(float, predictor.levels), np.nan])[predictor.values]
    except ValueError:
        warn(
            "Ordered predictor converted to numeric vector. Threshold values will not correspond "
            "to values in predictor."
        )
        return predictor.floats()


def scores_by_class(observations: Observations) -> list[Floats]:
    """The scores of the controls and of the cases, neither of which may be empty."""
    groups = [observations.of_class(label) for label in (CONTROL, CASE)]
    for role, level, scores in zip(("control", "case"), observations.levels, groups, strict=True):
        if len(scores):
            continue
        if observations.names is None:
            raise InputError(f"No {role} observation: `{role}s` has no score.")
        found = as_text(observations.response).levels
        hint = "" if level in found else suggestion(level, found[:100])
        raise InputError(
            f"No {role} observation: no row where `{observations.names[0]}` is {level!r} has a "
            f"score.{hint}"
        )
    return groups
