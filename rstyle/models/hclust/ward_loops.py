"""R's ``ward.D2`` heights for a tree of known shape.

A step's height depends only on the distances between its two parts, and on the order of the steps
within them. So each point of the right part gets a row of distances to the left part alone, and
the rows are joined up the right part's branches, with the left part's steps replayed in between.
That is the arithmetic of `loops`, on a few rows that stay in the cache.
"""

from typing import Any

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.compiling import compiled, helper, inner
from .branches import Branches, Stack, Workspace
from .forest import WARD_SQUARED, Records
from .row_loops import read_point, replay, weighted
from .source import Source


@compiled
def lay_out(branches: Branches, merge: Ints) -> None:
    """Give the tree the shape in which each step joins these two nodes."""
    nodes, size = branches.nodes, len(branches.leaves)
    for node in range(size, len(nodes)):
        whole, left, right = nodes[node], merge[node - size, 0], merge[node - size, 1]
        if nodes[left].size < nodes[right].size:
            left, right = right, left
        whole.left, whole.right = left, right
        whole.size = nodes[left].size + nodes[right].size
        whole.name = min(nodes[left].name, nodes[right].name)
        nodes[left].parent = nodes[right].parent = node
    for node in range(len(nodes) - 1, size - 1, -1):
        whole = nodes[node]
        nodes[whole.left].start = whole.start
        nodes[whole.right].start = whole.start + nodes[whole.left].size
    for point in range(size):
        branches.leaves[nodes[point].start] = point


@helper
def _forms_sooner(one: Any, other: Any) -> bool:
    return one.height < other.height or (one.height == other.height and one.name < other.name)


@inner
def _interleave(branches: Branches, work: Workspace, node: int) -> None:
    """Merge the histories of a node's two parts, noting when each node on the right was born."""
    nodes, history = branches.nodes, work.history
    left, right = nodes[nodes[node].left], nodes[nodes[node].right]
    lefts, rights = history[left.start :], history[right.start :]
    i = j = 0
    for k in range(left.size + right.size - 2):
        if j == right.size - 1 or (
            i < left.size - 1 and _forms_sooner(nodes[lefts[i]], nodes[rights[j]])
        ):
            work.spare[k] = lefts[i]
            i += 1
        else:
            work.spare[k], nodes[rights[j]].born = rights[j], i
            j += 1
    for k in range(i + j):
        lefts[k] = work.spare[k]
    lefts[i + j], nodes[node].born = node, i


@inner
def _list_steps(branches: Branches, work: Workspace, part: Any) -> None:
    """Write the steps within a cluster, with places that count its own points only."""
    nodes, occupants = branches.nodes, work.occupants
    for place in range(part.size):
        point = branches.leaves[part.start + place]
        occupants[place], nodes[point].place = point, place
    for k in range(part.size - 1):
        node, step = work.history[part.start + k], work.steps[k]
        first, second = nodes[nodes[node].left], nodes[nodes[node].right]
        step.first_place, step.second_place = first.place, second.place
        step.first_weight, step.second_weight = first.size, second.size
        step.height = nodes[node].height
        nodes[node].place, occupants[first.place] = first.place, node
        moved = occupants[part.size - 1 - k]
        nodes[moved].place, occupants[step.second_place] = step.second_place, moved


@inner
def _wind(steps: Records, sizes: Floats, now: int, then: int) -> None:
    """Take the `sizes` by place from after `now` steps, forwards or back, to after `then`."""
    for k in range(now, then):
        step = steps[np.uint64(k)]
        sizes[step.first_place] = step.first_weight + step.second_weight
        sizes[step.second_place] = sizes[np.uint64(len(sizes) - 1 - k)]
    for k in range(now - 1, then - 1, -1):
        step = steps[np.uint64(k)]
        sizes[step.first_place], sizes[step.second_place] = step.first_weight, step.second_weight


@inner
def _join_rows(nodes: Records, node: int, sizes: Floats, row: Floats, other: Floats) -> None:
    """Turn the `row` of a node's left part into its own, given that of the `other` part."""
    whole = nodes[node]
    terms = float(nodes[whole.left].size), float(nodes[whole.right].size), 0.0, whole.height
    for k in range(len(sizes)):
        row[k] = weighted(terms, row[k], other[k], sizes[k])


@inner
def _catch_up(nodes: Records, steps: Records, node: int, row: Floats) -> None:
    """Take a node's row from its birth to that of its parent."""
    since, until = nodes[node].born, nodes[nodes[node].parent].born
    replay(WARD_SQUARED, steps[since:until], float(nodes[node].size), row[: len(row) - since])


@compiled
def climb(nodes: Records, steps: Records, stack: Stack, left: int, node: int, summit: int) -> None:
    """Push a node's row, and join it to those below while it is that of a right part.

    The rows hold distances to the cluster `left`. None is made for a node above `summit`.
    """
    state, start, size = stack.state[0], nodes[left].start, nodes[left].size
    while node != summit and nodes[nodes[node].parent].right == node:
        node = nodes[node].parent
        _wind(steps, stack.sizes[:size], state.now, nodes[node].born)
        state.depth, state.now = state.depth - 1, nodes[node].born
        row, other = stack.rows[state.depth, start:], stack.rows[state.depth + 1, start:]
        _join_rows(nodes, node, stack.sizes[: size - state.now], row, other)
        _catch_up(nodes, steps, node, row[:size])
    state.depth += 1


@compiled
def measure_branch(
    branches: Branches, source: Source, steps: Records, stack: Stack, left: int, branch: int
) -> None:
    """Put a branch's distances to the cluster `left`, as of its parent's birth, in the first row.

    The points of `source` are in the order of the leaves.
    """
    nodes, state = branches.nodes, stack.state[0]
    start, stop = nodes[left].start, nodes[left].start + nodes[left].size
    state.depth = state.now = 0
    for place in range(nodes[left].size):
        stack.sizes[place] = 1.0
    for leaf in range(nodes[branch].start, nodes[branch].start + nodes[branch].size):
        row, point = stack.rows[state.depth], branches.leaves[leaf]
        read_point(WARD_SQUARED, source, leaf, start, stop, row)
        _catch_up(nodes, steps, point, row[start:stop])
        climb(nodes, steps, stack, left, point, branch)


@compiled
def measure_steps(
    branches: Branches, source: Source, work: Workspace, stack: Stack, node: int, most: int
) -> tuple[int, int]:
    """Measure the nodes from this one on, within `most` pairs. Return the next, and the pairs done.

    The next one is left ready for `measure_branch`.
    """
    nodes, pairs = branches.nodes, 0
    while node < len(nodes):
        left, right = nodes[node].left, nodes[node].right
        _list_steps(branches, work, nodes[left])
        _interleave(branches, work, node)
        if pairs + nodes[left].size * nodes[right].size > most:
            break
        measure_branch(branches, source, work.steps, stack, left, right)
        nodes[node].height = stack.rows[0, nodes[left].start]
        node, pairs = node + 1, pairs + nodes[left].size * nodes[right].size
    return node, pairs
