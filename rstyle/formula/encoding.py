"""What a model learns about its variables, so that new rows get the same columns."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate, product

from ..core.errors import InputError, LimitError, suggestion, warn
from ..core.memory import check_memory
from ..core.records import record
from ..core.vectors import Matrix, Vector
from ..frames.cell_types import stray_cell
from ..frames.factors import as_factor, to_factor, used_levels
from .coding import Coding, contrast_coding, numeric_coding
from .frame import ModelFrame
from .operators import Value
from .recipe import Recipe
from .syntax import symbols
from .terms import Terms

MOST_COLUMNS = 100_000
LOGICAL_LEVELS = ("FALSE", "TRUE")


@record
class Encoding:
    """The design's columns. `codings` has, for each term, the coding of each of its variables.

    `levels` has the levels of each variable that is coded as a factor.
    """

    terms: Terms
    intercept: bool
    codings: tuple[tuple[Coding, ...], ...]
    levels: Mapping[int, Sequence[str]]

    @cached_property
    def spans(self) -> list[slice]:
        """The columns of each term."""
        widths = (math.prod(len(coding.suffixes) for coding in term) for term in self.codings)
        edges = list(accumulate(widths, initial=int(self.intercept)))
        return list(map(slice, edges, edges[1:], strict=False))

    @property
    def width(self) -> int:
        """The number of columns."""
        return self.spans[-1].stop if self.spans else int(self.intercept)

    @cached_property
    def assign(self) -> list[int]:
        """R's ``assign``: each column's term, from 1, and 0 for the intercept."""
        numbers = (n for n, span in enumerate(self.spans, 1) for _ in range(span.start, span.stop))
        return [0] * self.intercept + list(numbers)

    @cached_property
    def column_names(self) -> list[str]:
        """R's names for the columns. Within a term, the first variable varies fastest."""
        names, labels = ["(Intercept)"] * self.intercept, self.terms.variable_labels
        for term, codings in zip(self.terms.terms, self.codings, strict=True):
            parts = [
                [labels[i] + s for s in c.suffixes] for i, c in zip(term, codings, strict=True)
            ]
            names += [":".join(reversed(combination)) for combination in product(*reversed(parts))]
        return names

    def check_memory(self, needed: float) -> None:
        """Refuse a job of `needed` bytes that cannot fit, and name the widest term."""
        if needed > 2**27:
            widths = [span.stop - span.start for span in self.spans]
            check_memory(needed, f"A design of {self.width:,} columns", _widest(self.terms, widths))


def _widest(terms: Terms, widths: list[int]) -> str:
    if max(widths, default=0) <= 1:
        return ""
    at = widths.index(max(widths))
    return (
        f"The term `{terms.labels[at]}` gives {widths[at]:,} columns. If it identifies rows, or "
        "holds numbers as text, drop or convert it."
    )


def learn_encoding(
    frame: ModelFrame, *, drop_unused: bool = True, intercept: bool | None = None
) -> Encoding:
    """Choose the columns for a frame. `intercept` overrides the formula's."""
    terms = frame.terms
    variables = {i: frame.variables[i] for i in terms.used}
    _check_width(terms, variables)
    for i in terms.powers:
        if i in variables and not _is_categorical(variables[i]):
            label = terms.variable_labels[i]
            warn(
                f"In a formula, `{label}^2` is just `{label}`. Write `I({label}^2)` for its square."
            )
    prototypes = {
        i: _prototype(terms.variable_names[i], v, drop_unused) for i, v in variables.items()
    }
    return _encode(frame.recipe, terms, prototypes, intercept)


def _is_categorical(value: Value) -> bool:
    return isinstance(value, Vector) and (value.is_text or value.kind == "logical")


def _check_width(terms: Terms, variables: dict[int, Value]) -> None:
    """Refuse a hopeless design before its levels are sorted and its columns named."""
    sizes = {i: len(v.levels) for i, v in variables.items() if isinstance(v, Vector) and v.levels}
    if math.prod(sizes.values()) * len(terms.terms) <= MOST_COLUMNS:
        return
    sizes = {
        i: len(used_levels(v)) for i, v in variables.items() if isinstance(v, Vector) and v.levels
    }
    widths = [math.prod(max(1, sizes.get(i, 1) - 1) for i in term) for term in terms.terms]
    if sum(widths) > MOST_COLUMNS:
        raise LimitError(f"The design has over {MOST_COLUMNS:,} columns. {_widest(terms, widths)}")


def _prototype(name: str, value: Value, drop_unused: bool) -> Value:
    """The variable without its rows: only its type, levels and columns."""
    if isinstance(value, Vector) and value.is_text:
        if (stray := stray_cell(value.levels)) is not None:
            warn(
                f"`{name}` is text, and so is used as a factor with {len(value.levels)} levels, "
                "but nearly all of it is numbers. The first cell that is not a number is "
                f"{stray!r}."
            )
        value = to_factor(value) if drop_unused else as_factor(value)
    return value.take(slice(0))


def _encode(
    recipe: Recipe, terms: Terms, prototypes: Mapping[int, Value], intercept: bool | None = None
) -> Encoding:
    """Choose the columns, given each used variable's type. Text must already be a factor."""
    intercept = terms.intercept if intercept is None else intercept
    names = terms.variable_names
    levels: dict[int, Sequence[str]] = {}
    plain: dict[int, Coding] = {}
    for i, value in prototypes.items():
        if isinstance(value, Matrix):
            plain[i] = numeric_coding(value.values.shape[1], value.columns)
        elif _is_categorical(value):
            levels[i] = value.levels if value.is_text else LOGICAL_LEVELS
            if len(levels[i]) < 2:
                raise InputError(
                    f"`{names[i]}` has only the level {levels[i][0]!r} in the rows that are "
                    "used, and a factor needs two or more."
                )
            plain[i] = Coding(levels[i], levels[i])
        else:
            plain[i] = numeric_coding(1, None)
    for name in recipe.contrasts.keys() - {names[i] for i in levels}:
        unused = all(name not in symbols(variable) for variable in terms.variables)
        if unused and recipe.data is not None and name in recipe.data:
            continue  # A factor that `update` or `step` has dropped.
        hint = suggestion(name, [names[i] for i in levels])
        raise InputError(f"`contrasts` names `{name}`, which is not a factor of the model.{hint}")

    contrasted: dict[int, Coding] = {}

    def contrast(i: int) -> Coding:
        if i not in contrasted:
            default = recipe.default_contrasts[getattr(prototypes[i], "ordered", False)]
            contrasted[i] = contrast_coding(
                names[i], levels[i], recipe.contrasts.get(names[i], default)
            )
        return contrasted[i]

    codings = []
    earlier: defaultdict[int, set[int]] = defaultdict(set)  # Each variable's terms so far.
    if terms.repeats_response:  # R chooses the coding before it drops that term.
        earlier[0].add(-1)
    needs_dummies = not intercept
    for number, term in enumerate(terms.terms):
        row = []
        for i in term:
            # A factor takes contrasts where the rest of its term is already in the model.
            others = [earlier[j] for j in term if j != i] if i in levels else []
            if i in levels and not needs_dummies and (not others or set.intersection(*others)):
                row.append(contrast(i))
            else:
                row.append(plain[i])
            needs_dummies = needs_dummies and i not in levels
        codings.append(tuple(row))
        for i in term:
            earlier[i].add(number)
    return Encoding(terms, intercept, tuple(codings), levels)
