"""The design matrix, made a block of rows at a time so that the whole of it need never exist."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arithmetic import Floats
from ..core.checks import shown
from ..core.errors import InputError, InputTypeError, suggestion
from ..core.records import record
from ..core.threads import spans
from ..core.vectors import Matrix, Vector, shortest_text
from ..frames.columns import as_columns
from ..frames.factors import recoded, spelt_as, used_levels
from ..frames.missing import check_na_action
from .encoding import Encoding, learn_encoding
from .evaluate import Evaluator
from .frame import ModelFrame, assemble, build_frame
from .operators import Value
from .recipe import Given, Recipe
from .rows import Rows

_BLOCK_CELLS = 1 << 16


@record
class Design:
    """A model frame under an encoding. `arrays` has each used variable's numbers or level codes."""

    frame: ModelFrame
    encoding: Encoding
    arrays: dict[int, NDArray[Any]]

    @property
    def rows(self) -> Rows:
        """The used rows, which label results."""
        return self.frame.rows

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and columns of the design matrix."""
        return len(self.frame.rows), self.encoding.width

    @cached_property
    def _plain_columns(self) -> list[NDArray[Any]] | None:
        """The columns after the intercept, if each term is just a vector of numbers."""
        terms = self.encoding.terms.terms
        if self.encoding.levels or any(len(t) > 1 or self.arrays[t[0]].ndim > 1 for t in terms):
            return None
        return [self.arrays[term[0]] for term in terms]

    def fill(self, out: Floats, rows: slice | NDArray[Any] = slice(None)) -> Floats:
        """Write some rows of the design matrix into `out`, which is best in Fortran order."""
        encoding = self.encoding
        if encoding.intercept:
            out[:, 0] = 1
        if self._plain_columns and out.flags.f_contiguous:
            # One call, since threads lose more by passing the GIL round than each copy takes.
            flat = out.T[int(encoding.intercept) :].reshape(-1)
            np.concatenate([column[rows] for column in self._plain_columns], out=flat)
            return out
        for term, codings, span in zip(
            encoding.terms.terms, encoding.codings, encoding.spans, strict=True
        ):
            target = out[:, span]
            done = len(codings[0].suffixes)
            codings[0].block(self.arrays[term[0]][rows], target[:, :done])
            for i, coding in zip(term[1:], codings[1:], strict=True):
                block = coding.block(self.arrays[i][rows])
                for j in reversed(range(block.shape[1])):  # The first columns are overwritten last.
                    np.multiply(
                        target[:, :done],
                        block[:, j : j + 1],
                        out=target[:, j * done : (j + 1) * done],
                    )
                done *= block.shape[1]
        return out

    def matrix(self, order: Any = "F") -> Floats:
        """The whole design matrix, as a new array."""
        count, width = self.shape
        self.encoding.check_memory(8.0 * count * width)
        out = np.empty((count, width), order=order)
        for rows in spans(count, count or 1) if order == "F" else self.blocks():
            self.fill(out[rows], rows)
        return out

    def blocks(self) -> list[slice]:
        """Runs of rows whose part of the design matrix fits in the processor's cache."""
        return spans(self.shape[0], max(1024, _BLOCK_CELLS // max(1, self.shape[1])))

    def for_new_data(
        self,
        newdata: object,
        na_action: object = "na.exclude",
        *,
        name: str = "newdata",
        offset: bool = True,
    ) -> Design:
        """The design of new rows. By default, ``rows.padded`` gives NA for incomplete ones."""
        trained, terms = self.frame.recipe, self.encoding.terms
        if offset and isinstance(trained.offset, Given):
            raise InputError(
                f"The model's `offset` was a vector, so it is not known for `{name}`. Fit with "
                'the offset as text, such as offset="log(n)".'
            )
        recipe = replace(
            trained,
            data=as_columns(newdata, name),
            subset=None,
            weights=None,
            offset=trained.offset if offset else None,
            na_action=check_na_action(na_action),
            memory=trained.memory.for_new_rows(len(self.rows.data_index)),
        )
        wanted = [*terms.used, *(terms.offsets if offset else ())]
        frame = assemble(recipe, terms, wanted, Evaluator(recipe.data, recipe.memory, new=name))
        return apply_encoding(frame, self.encoding)


def build_design(
    recipe: Recipe, *, drop_unused: bool = True, intercept: bool | None = None
) -> Design:
    """The design that a model is fitted to. `intercept` overrides the formula's."""
    frame = build_frame(recipe)
    check_rows(frame)
    return apply_encoding(
        frame, learn_encoding(frame, drop_unused=drop_unused, intercept=intercept)
    )


def check_rows(frame: ModelFrame) -> None:
    """Refuse a frame with no complete rows or with a negative weight."""
    rows = frame.rows
    if not len(rows):
        if not rows.omitted:
            raise InputError(
                "`subset` leaves no rows." if len(rows.data_index) else "The data has no rows."
            )
        evaluate = Evaluator(frame.recipe.data, frame.recipe.memory)
        counts = [int(evaluate(variable).is_na().sum()) for variable in frame.terms.variables]
        worst = frame.terms.variable_names[counts.index(max(counts))] if any(counts) else None
        cause = (
            f"`{worst}` is NA in {max(counts)} of {len(rows.data_index)} rows"
            if worst
            else "`weights`, `offset` or `subset` is NA"
        )
        raise InputError(f"No row is complete: {cause}.")
    if frame.weights is not None and frame.weights.min() < 0:
        at = int(frame.weights.argmin())
        raise InputError(
            f"`weights` is {shortest_text(frame.weights[at])} in row {rows.name(at)}, "
            "and must not be negative."
        )


def apply_encoding(frame: ModelFrame, encoding: Encoding) -> Design:
    """Code a frame's variables as `encoding` says, refusing what it has not seen."""
    if frame.infinite is not None:
        raise InputError(f"{frame.infinite} Only finite values can be used.")
    widths = {
        i: len(coding.suffixes)
        for term, codings in zip(encoding.terms.terms, encoding.codings, strict=True)
        for i, coding in zip(term, codings, strict=True)
    }
    arrays = {}
    for i, width in widths.items():
        name, value = encoding.terms.variable_names[i], frame.variables[i]
        levels = encoding.levels.get(i)
        arrays[i] = _numbers(name, value, width) if levels is None else _codes(name, value, levels)
    return Design(frame, encoding, arrays)


def _numbers(name: str, value: Value, width: int) -> NDArray[Any]:
    if isinstance(value, Vector) and value.is_text and len(value):
        raise InputTypeError(
            f"`{name}` held numbers when the model was fitted, but now holds text, such as "
            f"{value.strings()[0]!r}."
        )
    found = value.values.shape[1] if isinstance(value, Matrix) else 1
    if found != width:
        raise InputError(
            f"`{name}` has {found} columns, but had {width} when the model was fitted."
        )
    return value.values


def _codes(name: str, value: Value, levels: Any) -> NDArray[Any]:
    if isinstance(value, Matrix):
        raise InputTypeError(f"`{name}` was a factor when the model was fitted, not a matrix.")
    if value.kind == "logical" and tuple(levels) == ("FALSE", "TRUE"):
        return value.values.view(np.int8)
    text = spelt_as(value, levels)
    if text.levels == levels:
        return text.values
    codes = recoded(text, levels).values
    if codes.min(initial=0) < 0:
        unseen = used_levels(text.take(codes < 0))[0]
        raise InputError(
            f"`{name}` has the level {unseen!r}, which the model has not seen. Its levels are "
            f"{shown(list(levels))}.{suggestion(unseen, levels)}"
        )
    return codes
