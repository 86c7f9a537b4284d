"""The loops that move one row at a time: Hartigan and Wong's two stages, and MacQueen's pass.

Each covers the rows from `start` to `stop`, so that the caller can pause between blocks. A step is
one row's turn, and steps count from 1. `loops` describes the bounds and the records.
"""

import numpy as np

from ...core.arithmetic import Floats
from ...core.compiling import compiled, helper
from .loops import (
    Labels,
    Records,
    all_distances,
    at_least,
    at_most,
    from_anchor,
    least,
    relabel,
    set_odometer,
    two_distances,
)


@helper
def _resize(c: int, change: float, centres: Floats, anchors: Floats, clusters: Records) -> None:
    """Bring the records up to date for a cluster that has gained or lost a row."""
    cluster, worst = clusters[c], clusters[len(centres)]
    size = cluster["size"] + change
    cluster["size"] = size
    cluster["leaving"], cluster["joining"] = size / (size - 1.0), size / (size + 1.0)
    away = from_anchor(centres, anchors, c)
    set_odometer(cluster, away)
    if worst["travelled"] - away < worst["credit"]:
        set_odometer(worst, away)
    if cluster["joining"] < worst["joining"]:
        worst["joining"] = cluster["joining"]


@helper
def _transfer(
    x: Floats, i: int, old: int, new: int, centres: Floats, anchors: Floats, clusters: Records
) -> None:
    old_size, new_size = clusters[old]["size"], clusters[new]["size"]
    for j in range(x.shape[1]):
        centres[old, j] = (centres[old, j] * old_size - x[i, j]) / (old_size - 1.0)
        centres[new, j] = (centres[new, j] * new_size + x[i, j]) / (new_size + 1.0)
    _resize(old, -1.0, centres, anchors, clusters)
    _resize(new, 1.0, centres, anchors, clusters)


@compiled
def start_round(clusters: Records, count: int, first: bool) -> None:
    """Set the weights and the live set for an optimal-transfer pass over `count` rows."""
    worst = clusters[len(clusters) - 1]
    worst["joining"] = 1.0
    for c in range(len(clusters) - 1):
        cluster = clusters[c]
        size = cluster["size"]
        cluster["leaving"], cluster["joining"] = size / (size - 1.0), size / (size + 1.0)
        if cluster["joining"] < worst["joining"]:
            worst["joining"] = cluster["joining"]
        # Only a quick transfer puts `changed_until` past the number of rows.
        if first or cluster["changed_until"] > count:
            cluster["live_until"] = count + 1
        else:
            cluster["live_until"] -= count
        cluster["changed_until"] = -1 if first else 0


@compiled
def optimal_transfers(
    x: Floats,
    labels: Labels,
    rows: Records,
    centres: Floats,
    anchors: Floats,
    clusters: Records,
    distances: Floats,
    start: int,
    stop: int,
    calm: int,
) -> int:
    """Move each row to the cluster that lowers the sum of squares most, if any does.

    `calm` counts the steps since the last transfer, and comes back updated. The stage ends when it
    reaches the number of rows. A pair of clusters that has not changed since the
    row's last turn is not live, and is not tried again.
    """
    worst, count = clusters[len(centres)], len(x)
    for position in range(start, stop):
        i, step = np.uint64(position), position + 1
        if calm == count:
            break
        calm += 1
        row, own = rows[i], labels[i]
        if clusters[own]["size"] == 1.0:
            continue
        former = second = row["second"]
        to_own, to_second = two_distances(x, i, centres, own, second)
        cost = to_second * clusters[second]["joining"]
        rest = row["to_rest"] - worst["reach"]
        if not rest * abs(rest) * worst["joining"] > cost:
            all_distances(x, i, centres, distances)
            distances[own] = distances[former] = np.inf
            rest = least(distances)
            if not rest * worst["joining"] * (1 - 1e-9) > cost:
                is_live, to_former = step < clusters[own]["live_until"], to_second
                for c in range(len(centres)):
                    joining = clusters[c]["joining"]
                    if distances[c] * joining * (1 - 1e-9) > cost:
                        continue
                    tried = is_live | (step < clusters[c]["live_until"])
                    if tried & (distances[c] < cost / joining):
                        second, to_second, cost = np.uint32(c), distances[c], distances[c] * joining
                distances[former] = to_former
                distances[second] = np.inf
                rest = least(distances)
            row["to_rest"] = at_least(rest) + worst["credit"]
        moves = cost < to_own * clusters[own]["leaving"]
        if moves:
            own, second, to_own, to_second = second, own, to_second, to_own
        labels[i], row["second"] = own, second
        row["to_own"] = at_most(to_own) - clusters[own]["credit"]
        row["to_second"] = at_least(to_second) + clusters[second]["credit"]
        if moves:
            _transfer(x, i, second, own, centres, anchors, clusters)
            clusters[own]["live_until"] = clusters[second]["live_until"] = count + step
            clusters[own]["changed_until"] = clusters[second]["changed_until"] = step
            calm = 0
    return calm


@compiled
def quick_transfers(
    x: Floats,
    labels: Labels,
    rows: Records,
    centres: Floats,
    anchors: Floats,
    clusters: Records,
    start: int,
    stop: int,
    done: int,
    latest: int,
) -> int:
    """Move each row to its second cluster if that lowers the sum of squares.

    Earlier passes took `done` steps. `latest` is the step of the last transfer, and comes back
    updated. The stage ends once every row has had a turn after it.
    """
    count = len(x)
    for position in range(start, stop):
        i = np.uint64(position)
        row, own = rows[i], labels[i]
        second = row["second"]
        home, other = clusters[own], clusters[second]
        upper, lower = row["to_own"] + home["reach"], row["to_second"] - other["reach"]
        if lower * abs(lower) * other["joining"] > upper * upper * home["leaving"]:
            continue
        step = done + position + 1
        if step > latest + count:
            break
        to_own, to_second = two_distances(x, i, centres, own, second)
        moves = (
            (to_second < to_own * home["leaving"] / other["joining"])
            & (home["size"] != 1.0)
            & ((step < home["changed_until"]) | (step < other["changed_until"]))
        )
        if moves:
            own, second, to_own, to_second = second, own, to_second, to_own
        row["to_own"] = at_most(to_own) - clusters[own]["credit"]
        row["to_second"] = at_least(to_second) + clusters[second]["credit"]
        if moves:
            labels[i], row["second"] = own, second
            _transfer(x, i, second, own, centres, anchors, clusters)
            home["changed_until"] = other["changed_until"] = step + count
            latest = step
    return latest


@compiled
def macqueen_transfers(
    x: Floats,
    labels: Labels,
    rows: Records,
    centres: Floats,
    anchors: Floats,
    clusters: Records,
    distances: Floats,
    start: int,
    stop: int,
) -> bool:
    """Move each row to its nearest centre, and both centres at once. Returns whether any moved."""
    worst, moved = clusters[len(centres)], False
    for position in range(start, stop):
        i = np.uint64(position)
        row, old = rows[i], labels[i]
        upper = row["to_own"] + clusters[old]["reach"]
        lower = row["to_second"] - clusters[row["second"]]["reach"]
        if (upper < lower) & (upper < row["to_rest"] - worst["reach"]):
            continue
        all_distances(x, i, centres, distances)
        relabel(i, distances, labels, rows, clusters)
        own = labels[i]
        if own != old:
            old_size, new_size = clusters[old]["size"] - 1.0, clusters[own]["size"] + 1.0
            for j in range(x.shape[1]):
                centres[old, j] += (centres[old, j] - x[i, j]) / old_size
                centres[own, j] += (x[i, j] - centres[own, j]) / new_size
            _resize(old, -1.0, centres, anchors, clusters)
            _resize(own, 1.0, centres, anchors, clusters)
            moved = True
    return moved
