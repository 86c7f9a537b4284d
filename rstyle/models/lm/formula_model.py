"""A model that keeps its call and its rows: what describes its design, and `update`."""

import inspect
from abc import abstractmethod
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats
from ...core.public import public
from ...formula.call import Call
from ...formula.design import Design
from ...formula.encoding import Encoding
from ...formula.frame import build_frame
from ...formula.observations import Block, Observations, Source
from ...formula.staleness import current_data, has_news, refreshed, warn_of_changed_variables
from ...formula.syntax import Expr, symbols
from ...formula.tables import design_table
from ...formula.terms import Formula, Terms
from ...formula.updating import in_order, read_update
from ...output.printable import Printable


class FormulaModel(Printable):
    """A model that keeps its call and its rows, and so can be fitted again."""

    call: Call
    source: Source

    @property
    @abstractmethod
    def _function(self) -> Callable[..., Any]:
        """The public function that fits such a model."""

    @abstractmethod
    def _fit_again(self, call: Call, changes: dict[str, Any]) -> Any:
        """The model under `call`, with some of its function's arguments changed."""

    @property
    def encoding(self) -> Encoding:
        """The design's columns."""
        return self.source.encoding

    @property
    def terms(self) -> Terms:
        """The formula's terms."""
        return self.encoding.terms

    @property
    def formula(self) -> Formula:
        """The formula, with its dot expanded."""
        return self.terms.formula

    @property
    def assign(self) -> Any:
        """The term of each coefficient, from 1, and 0 for the intercept."""
        return np.array(self.encoding.assign)

    @property
    def xlevels(self) -> dict[str, list[str]]:
        """The levels of each factor."""
        names = self.terms.variable_names
        return {names[i]: list(levels) for i, levels in self.encoding.levels.items()}

    @property
    def contrasts(self) -> dict[str, Any]:
        """The contrasts of each factor."""
        frame, names = self.source.template.frame, self.terms.variable_names
        given, defaults = frame.recipe.contrasts, frame.recipe.default_contrasts
        return {
            names[i]: given.get(names[i], defaults[getattr(frame.variables[i], "ordered", False)])
            for i in self.encoding.levels
        }

    @property
    def na_action(self) -> pd.Series | None:
        """The positions, from 1, of the rows that were dropped for an NA."""
        rows = self._design("`na_action`").rows
        if rows.complete is None:
            return None
        index = rows.data_index if rows.chosen is None else rows.data_index[rows.chosen]
        return pd.Series(np.flatnonzero(~rows.complete) + 1, index=index[~rows.complete])

    @property
    def offset(self) -> Any:
        """The offset, if there is one."""
        if not self.terms.offsets and self.source.template.frame.recipe.offset is None:
            return None
        return self.source.per_row(_offset)

    @property
    def model(self) -> pd.DataFrame:
        """The model frame."""
        return self.model_frame()

    def _padded(self, task: Callable[[Block], Floats], component: str) -> Any:
        """`task` of each row, with NA for excluded ones; if there are none, the `component`."""
        if isinstance(self.source, Observations) and not self.source.design.rows.pads:
            return getattr(self, component)
        return self.source.per_row(task, padded=True)

    def _design(self, what: str) -> Design:
        return self.source.in_memory(what).design

    @property
    def x(self) -> pd.DataFrame:
        """The design matrix."""
        return self.model_matrix()

    @public
    def model_frame(self, data: Any = None) -> pd.DataFrame:
        """The variables on the rows that were used, or that a fit to other `data` would use."""
        if data is None:
            return self._design("model_frame()").frame.to_pandas().copy()
        recipe = self.source.template.frame.recipe.updated(formula=self.formula, data=data)
        return build_frame(recipe).to_pandas()

    @public
    def model_matrix(self, data: Any = None) -> pd.DataFrame:
        """The design matrix, or that of the complete rows of other `data` in the model's coding."""
        if data is None:
            return design_table(self._design("model_matrix()"))
        trained = self.source.template
        return design_table(trained.for_new_data(data, "na.omit", name="data", offset=False))

    @public
    def update(self, formula: Any = None, **changes: Any) -> Any:
        """Fit again with a new formula, where a dot is the old side, or with other arguments.

        None removes an argument. Columns that the data has gained since the fit can be used. If
        the model's own variables have changed, there is a warning, and it keeps their old values.
        """
        call, changes = read_update(self._function, self.call, self.formula, formula, changes)
        if isinstance(self.source, Observations):
            changes = refreshed(self.source.design, self.call, changes)
        else:
            warn_of_changed_variables(self.source.template, self.call, changes)
        return self._fit_again(in_order(call, _parameters(self._function)), changes)

    def refit(self, formula: Formula) -> Self:
        """Fit again under a formula that is already complete."""
        call = self.call.updated({"formula": formula.expr})
        return self._fit_again(in_order(call, _parameters(self._function)), {"formula": formula})

    def _with_columns_for(self, expressions: Iterable[Expr]) -> Self:
        """The same fit, on the caller's frame if that has a newer column that is needed."""
        name, needed = self.call.argument("data"), {n for e in expressions for n in symbols(e)}
        if not isinstance(self.source, Observations) or not has_news(
            self.source.design, name, needed
        ):
            return self
        data = current_data(self.source.design, name)
        changes = {"formula": self.formula, "data": data}
        return self if data is None else self._fit_again(self.call, changes)


@cache
def _parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


def _offset(block: Block) -> Floats:
    assert block.offset is not None
    return block.offset
