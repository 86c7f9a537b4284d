"""Many rows of a dense problem's Hessian at once, in tiles and on threads.

Only large problems come here, so small ones never wait for it to compile.
"""

from typing import Any

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.threads import parallel_map, spans
from .arrays import GAUSSIAN, POISSON, aligned
from .loops_data import compiled, helper
from .problem import Problem

_BLOCK_ROWS = 512
_TASK_CELLS = 1 << 20


def extend_hessian(
    problem: Problem, mean: Floats, members: Any, hessian: Floats, known: int
) -> None:
    """Fill in all but the first `known` members' rows and columns, for the fit with this `mean`."""
    family, _, weights, *_ = problem.outcome
    groups, count = members["group"], len(members)
    every = np.arange(count)

    def products(places: Ints, roots: Floats, rows: slice) -> Floats:
        """The new rows of Z Zᵀ, where Z has these members' columns times their class's `roots`."""
        size, first = len(places), int(places.searchsorted(known))
        out, z = np.zeros((size + 3, size + 3)), aligned(size + 3, _BLOCK_ROWS)
        columns = members["column"][places]
        _add_products(out, z, problem.x.T, rows.start, columns, roots, groups[places], first)
        return out[first:size, :size]

    def part(rows: slice) -> Floats:
        means, root = mean[:, rows], np.sqrt(weights[rows])
        variances = means * (1 + 1e-15 - means) if family not in (GAUSSIAN, POISSON) else means
        within = root * np.sqrt(variances)
        if problem.classes == 1:
            return products(every, within, rows)
        new = -products(every, root * means, rows)  # Right for members of different classes.
        for group in range(problem.classes):
            own = every[groups == group]
            new[own[own >= known, None] - known, own] = products(own, within, rows)
        return new

    new = sum(parallel_map(part, spans(len(weights), max(2048, _TASK_CELLS // count))))
    hessian[known:count, :count] = new
    square = hessian[:count, :count]
    np.copyto(square, square.T, where=every[:, None] < every)


@compiled
def _add_products(
    out: Floats,
    z: Floats,
    x: Floats,
    offset: int,
    columns: Ints,
    roots: Floats,
    groups: Ints,
    first: int,
) -> None:
    """Add to the lower triangle of `out` from its row `first`. `roots` start at row `offset`."""
    for start in range(0, roots.shape[1], _BLOCK_ROWS):
        rows = min(_BLOCK_ROWS, roots.shape[1] - start)
        for a in range(len(columns)):
            column, root, scaled = x[columns[a]][offset + start :], roots[groups[a]][start:], z[a]
            for i in range(rows):
                scaled[i] = column[i] * root[i]
        for b in range(0, len(columns), 4):
            for a in range(max(b, first), len(columns), 2):
                _add_tile(out, z, a, b, rows)


@helper
def _add_tile(out: Floats, z: Floats, a: int, b: int, rows: int) -> None:
    """Two rows of `z` times four: eight products for six reads. Spare rows of `z` are zero."""
    u, v, p, q, r, s = z[a], z[a + 1], z[b], z[b + 1], z[b + 2], z[b + 3]
    up = uq = ur = us = vp = vq = vr = vs = 0.0
    for i in range(rows):
        up, uq, ur, us = up + u[i] * p[i], uq + u[i] * q[i], ur + u[i] * r[i], us + u[i] * s[i]
        vp, vq, vr, vs = vp + v[i] * p[i], vq + v[i] * q[i], vr + v[i] * r[i], vs + v[i] * s[i]
    sums = up, uq, ur, us, vp, vq, vr, vs
    for k in range(8):
        out[a + k // 4, b + k % 4] += sums[k]
