"""A tree whose shape is known, laid out so that `ward_loops` can work out its heights.

Nodes and names are as in `forest`. Each cluster's points lie side by side among the `leaves`, with
its larger part on the left.
"""

from typing import NamedTuple

import numpy as np

from ...core.arithmetic import Floats, Ints
from .forest import STEP, Records
from .source import aligned_rows

_NODE = np.dtype(
    [
        ("left", np.int64),
        ("right", np.int64),
        ("parent", np.int64),
        ("name", np.int64),
        ("size", np.int64),
        ("start", np.int64),  # Where its points begin among the leaves.
        ("height", np.float64),
        # While a step above it is measured: in the left part, its place; in the right part, the
        # number of the left part's steps that came before it.
        ("place", np.int64),
        ("born", np.int64),
    ]
)
_STATE = np.dtype([("depth", np.int64), ("now", np.int64)])


class Branches(NamedTuple):
    """The nodes, and the points from left to right."""

    nodes: Records
    leaves: Ints


class Workspace(NamedTuple):
    """What measuring a step needs. Places are those of the clusters within its left part."""

    history: Ints  # From a measured cluster's `start` on, the nodes within it in order of forming.
    spare: Ints
    steps: Records  # The left part's.
    occupants: Ints  # By place.


class Stack(NamedTuple):
    """Rows of distances to a step's left part, by place, from clusters within its right part."""

    rows: Floats
    sizes: Floats  # By place, after `now` of the left part's steps.
    state: Records  # One record: the `depth` of the stack, and `now`.


def new_branches(size: int) -> Branches:
    """This many points, yet to be joined."""
    nodes = np.zeros(2 * size - 1, _NODE)
    nodes["size"][:size], nodes["name"][:size] = 1, np.arange(size)
    return Branches(nodes, np.empty(size, np.int64))


def new_workspace(size: int) -> Workspace:
    """Room for a tree of this many points."""
    history, spare, occupants = np.empty((3, size), np.int64)
    return Workspace(history, spare, np.zeros(size, STEP), occupants)


def new_stack(size: int) -> Stack:
    """An empty stack. It stays shallow, since a right part is at most half of its parent."""
    return Stack(aligned_rows(size.bit_length() + 1, size), np.ones(size), np.zeros(1, _STATE))


def twigs(nodes: Records, branch: int, most: int) -> list[int]:
    """Cut a branch into nodes of at most this many points, from left to right."""
    found, waiting = [], [branch]
    while waiting:
        node = waiting.pop()
        if nodes["size"][node] > most:
            waiting += [nodes["right"][node], nodes["left"][node]]
        else:
            found.append(node)
    return found
