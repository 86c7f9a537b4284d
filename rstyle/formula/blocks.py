"""Products with a block of the design's rows, without the zeros of factors with many levels."""

from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.arithmetic import Floats, Ints
from ..core.families import weighted
from ..core.least_squares import CrossProducts, Reduction, Triangle
from ..core.records import record
from ..core.threads import spans
from .design import Design

_FEWEST_SPARSE_COLUMNS = 8
_FEWEST_SPARSE_CELLS = 1 << 15
_BLOCK_CELLS = 3 << 18
_MOST_BLOCK_ROWS = 1 << 15


class SparseTerm(NamedTuple):
    """A term with at most one entry in each row: `values` (None for 1) in the column `places`.

    Places count from 1 within the term's `span`, and 0 marks a row with no entry.
    """

    span: slice
    places: Ints
    values: Floats | None

    def sums(self, values: Floats | None) -> NDArray[Any]:
        """The product of each of the term's columns with a vector, or with None for ones."""
        products = self.values if values is None else weighted(values, self.values)
        return np.bincount(self.places, products, self.span.stop - self.span.start + 1)[1:]


@record
class Layout:
    """A design split into its `sparse` terms and a `dense` design of the other `columns`."""

    design: Design
    dense: Design
    columns: Ints | slice
    sparse: list[int]

    def blocks(self, dense: bool) -> list[slice]:
        """Runs of rows that fit in the cache, yet outweigh the piece that they are reduced to.

        `dense` allows for writing out the sparse terms.
        """
        count, width = self.design.shape
        stored = width if dense else self.dense.shape[1] + 2 * len(self.sparse)
        rows = min(_MOST_BLOCK_ROWS, _BLOCK_CELLS // (stored + 1))
        return spans(count, max(rows, 8 * width * width // (stored + 1)))


def lay_out(design: Design) -> Layout:
    """Choose the terms that are better kept as level codes."""
    encoding, (count, width) = design.encoding, design.shape
    if count * width < _FEWEST_SPARSE_CELLS:
        return Layout(design, design, slice(0, width), [])
    sparse = [
        number
        for number, (codings, span) in enumerate(zip(encoding.codings, encoding.spans, strict=True))
        if span.stop - span.start >= _FEWEST_SPARSE_COLUMNS
        and all(len(c.suffixes) == 1 if c.levels is None else c.matrix is None for c in codings)
    ]
    if not sparse:
        return Layout(design, design, slice(0, width), [])
    others = sorted(set(range(len(encoding.codings))).difference(sparse))
    terms = replace(encoding.terms, terms=tuple(encoding.terms.terms[i] for i in others))
    dense = replace(encoding, terms=terms, codings=tuple(encoding.codings[i] for i in others))
    columns = np.flatnonzero(~np.isin(np.array(encoding.assign) - 1, sparse))
    return Layout(design, replace(design, encoding=dense), columns, sparse)


class DesignBlock:
    """Some consecutive rows of the design matrix. It is made for one use on one thread."""

    def __init__(self, layout: Layout, rows: slice, responses: int = 1) -> None:
        self.layout, self.rows = layout, rows
        self._responses = responses
        self._filled: Floats | None = None

    def __len__(self) -> int:
        return int(self.rows.stop - self.rows.start)

    def _with_room(self, design: Design) -> Floats:
        """The rows of a design, with spare columns for the responses."""
        out = np.empty((len(self), design.shape[1] + self._responses), order="F")
        design.fill(out[:, : -self._responses], self.rows)
        return out

    def _dense(self) -> Floats:
        if self._filled is None:
            self._filled = self._with_room(self.layout.dense)
        return self._filled

    @cached_property
    def _sparse(self) -> list[SparseTerm]:
        return [self._sparse_term(number) for number in self.layout.sparse]

    def _sparse_term(self, number: int) -> SparseTerm:
        design = self.layout.design
        encoding = design.encoding
        places, present = np.ones(len(self), dtype=np.intp), np.ones(len(self), dtype=bool)
        stride, values = 1, None
        for i, coding in zip(encoding.terms.terms[number], encoding.codings[number], strict=True):
            column = design.arrays[i][self.rows].reshape(-1)
            if coding.levels is None:
                values = weighted(column.astype(float, copy=False), values)
                continue
            place = np.subtract(column, coding.first, dtype=np.intp)
            present &= (place >= 0) & (place < len(coding.suffixes))
            places += stride * place
            stride *= len(coding.suffixes)
        return SparseTerm(encoding.spans[number], places * present, values)

    def matrix(self) -> Floats:
        """The rows in full, as a new array."""
        return self._with_room(self.layout.design)[:, : -self._responses]

    def times(self, coefficients: Floats) -> Floats:
        """Xβ, for a vector β."""
        product = self._dense()[:, : -self._responses] @ coefficients[self.layout.columns]
        for span, places, values in self._sparse:
            product += weighted(np.append(0.0, coefficients[span]).take(places), values)
        return product

    def column_sums(self) -> Floats:
        """The sum of each column, above the sum of its squares."""
        dense = self._dense()[:, : -self._responses]
        sums = np.empty((2, self.layout.design.shape[1]))
        sums[:, self.layout.columns] = dense.sum(axis=0), np.einsum("ij,ij->j", dense, dense)
        for term in self._sparse:
            sums[:, term.span] = term.sums(None), term.sums(term.values)
        return sums

    def beside(self, response: Floats, roots: Floats | None) -> Floats:
        """[X | response] in full, as a new array, with each row multiplied by its root weight."""
        if self.layout.sparse:
            return self._completed(self._with_room(self.layout.design), response, roots)
        return self._dense_beside(response, roots)

    def _dense_beside(self, response: Floats, roots: Floats | None) -> Floats:
        rows, self._filled = self._dense(), None
        return self._completed(rows, response, roots)

    def _completed(self, rows: Floats, response: Floats, roots: Floats | None) -> Floats:
        rows[:, -self._responses :] = response.reshape(len(self), self._responses)
        if roots is not None:
            rows *= roots[:, None]
        return rows

    def reduced(
        self, reduction: Reduction, response: Floats, roots: Floats | None
    ) -> Triangle | CrossProducts:
        """The piece that stands for [X | response], each row multiplied by its root weight."""
        if reduction is Triangle or not self.layout.sparse:
            return reduction.of(self.beside(response, roots))
        rows, width = self._dense_beside(response, roots), self.layout.design.shape[1]
        dense = np.r_[self.layout.columns, width : width + self._responses]
        terms = [
            term if roots is None else term._replace(values=weighted(roots, term.values))
            for term in self._sparse
        ]
        products = np.zeros((width + self._responses,) * 2)
        products[np.ix_(dense, dense)] = CrossProducts.of(rows).values
        for term in terms:
            np.fill_diagonal(products[term.span, term.span], term.sums(term.values))
            for j, column in zip(dense, rows.T, strict=True):
                products[j, term.span] = products[term.span, j] = term.sums(column)
        for first, second in combinations(terms, 2):
            products[first.span, second.span] = _crossed(first, second)
            products[second.span, first.span] = products[first.span, second.span].T
        return CrossProducts(products)


def _crossed(first: SparseTerm, second: SparseTerm) -> NDArray[Any]:
    height, width = (term.span.stop - term.span.start + 1 for term in (first, second))
    values = first.values if second.values is None else weighted(second.values, first.values)
    table = np.bincount(first.places * width + second.places, values, height * width)
    return table.reshape(height, width)[1:, 1:]
