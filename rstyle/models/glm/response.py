"""Reading a glm's response as its family needs it."""

from typing import Any

import numpy as np

from ...core.arithmetic import Bools, Floats
from ...core.checks import check_length
from ...core.coercion import as_floats
from ...core.errors import InputError
from ...core.families import Binomial, Family, weighted
from ...core.records import record
from ...core.vectors import Matrix, shortest_text
from ...formula.design import Design
from ...formula.evaluate import Evaluator
from ...formula.observations import Response
from ...formula.operators import vector
from ...formula.recipe import Given
from ...frames.factors import to_factor
from ...frames.labels import common_index
from ..lm.arguments import numeric_response


def response_levels(design: Design) -> list[str]:
    """The levels of a response that is a factor or text; the first is failure."""
    response = design.frame.response
    if isinstance(response, Matrix) or not response.is_text:
        return []
    # The response of a Dask frame's template has no rows, and only the levels that are used.
    return list(to_factor(response).levels if len(response) else response.levels)


@record
class ResponseReader:
    """Checks and converts the response. `etastart` and `mustart` are R text or vectors."""

    family: Family
    etastart: Any = None
    mustart: Any = None

    def __call__(self, design: Design) -> Response:
        frame, family = design.frame, self.family
        weights, trials = frame.weights, None
        takes_classes = isinstance(family, Binomial) and family.family != "quasi"
        if takes_classes and (levels := response_levels(design)):
            classes = vector(frame.response)
            y = np.not_equal(classes.values, classes.levels.index(levels[0])).astype(float)
        else:
            y = numeric_response(design, "For two classes, use `family=binomial`.")
        if y.ndim == 2:
            if not takes_classes or y.shape[1] != 2:
                raise InputError(
                    f"The response `{frame.response_name}` has {y.shape[1]} columns. It must have "
                    "one, or successes and failures for a binomial family."
                )
            _refuse(design, (y < 0).any(axis=1), y.min(axis=1), "counts of 0 or more", family)
            trials = y[:, 0] + y[:, 1]
            y, weights = y[:, 0] / np.where(trials == 0, 1, trials), weighted(trials, weights)
        elif takes_classes and weights is not None:
            y = np.where(weights == 0, 0.0, y)
        _refuse(design, family.outside(y), y, f"values {family.support}", family)
        return Response(y, weights, frame.offset, trials, self._start(design))

    def _start(self, design: Design) -> Floats | None:
        name, argument = (
            ("mustart", self.mustart) if self.etastart is None else ("etastart", self.etastart)
        )
        if argument is None:
            return None
        recipe, rows = design.frame.recipe, design.rows
        if not len(rows):
            raise InputError(f"`{name}` cannot be used with a Dask frame. Give `start` instead.")
        if isinstance(argument, Given):
            values = as_floats(argument.vector, name)
            common_index({"data": rows.data_index, name: argument.labels})
        else:
            values = as_floats(vector(Evaluator(recipe.data, recipe.memory)(argument)), name)
        check_length(name, len(values), len(rows.data_index))
        values = values if rows.positions is None else values[rows.positions]
        with np.errstate(all="ignore"):
            return values if name == "etastart" else self.family.linkfun(values)


def _refuse(design: Design, bad: Bools, values: Floats, wanted: str, family: Family) -> None:
    if bad.any():
        at = int(bad.argmax())
        raise InputError(
            f"The response `{design.frame.response_name}` has {shortest_text(values[at])} in row "
            f"{design.rows.name(at)}, but the {family.family} family needs {wanted}."
        )
