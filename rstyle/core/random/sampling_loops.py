"""The sequential parts of sampling. `driver.fill` describes their arguments and results."""

from typing import Any

_LONGEST_TRY = 4


def _whole_number(uniforms: Any, used: int, bits: int) -> tuple[int, int]:
    """A number of `bits` bits, taken 16 per uniform, and the uniforms used so far."""
    value, mask = 0, (1 << bits) - 1
    for _ in range(bits // 16 + 1):
        value = ((value << 16) | int(uniforms[used] * 65536)) & mask
        used += 1
    return value, used


def _bits_for(bound: int) -> int:
    bits = 0
    while (1 << bits) < bound:
        bits += 1
    return bits


def _places(uniforms: Any, out: Any, start: int, population: int, loss: int) -> tuple[int, int]:
    """Places in a pool that loses `loss` members with each draw, by rejection."""
    used, i, bits = 0, start, _bits_for(population - loss * start)
    while i < len(out) and used + _LONGEST_TRY <= len(uniforms):
        left = population - loss * i
        if bits and left <= 1 << (bits - 1):
            bits -= 1
        place, used = _whole_number(uniforms, used, bits)
        out[i] = place
        i += place < left  # A rejected place is overwritten, which saves a mispredicted branch.
    return i, used


def with_replacement(uniforms: Any, out: Any, start: int, population: int) -> tuple[int, int]:
    """Independent positions."""
    return _places(uniforms, out, start, population, 0)


def without_replacement(uniforms: Any, out: Any, start: int, population: int) -> tuple[int, int]:
    """Places among the members that are left, for `take_from_pool`."""
    return _places(uniforms, out, start, population, 1)


def take_from_pool(out: Any, pool: Any) -> None:
    """Turn places into members. The last member left takes each drawn one's place."""
    for i in range(len(out)):
        place = out[i]
        out[i], pool[place] = pool[place], pool[len(pool) - 1 - i]


def weighted_without_replacement(uniforms: Any, out: Any, weights: Any, order: Any) -> None:
    """Inversion over the weights that are left, which are sorted from the largest."""
    mass = 1.0
    for i in range(len(out)):
        last = len(weights) - 1 - i
        target, reached, chosen = mass * uniforms[i], weights[0], 0
        while chosen < last and target > reached:
            chosen += 1
            reached += weights[chosen]
        out[i] = order[chosen]
        mass -= weights[chosen]
        for j in range(chosen, last):
            weights[j], order[j] = weights[j + 1], order[j + 1]


def _sift_down(weights: Any, order: Any, parent: int, size: int) -> None:
    weight, position = weights[parent], order[parent]
    while 2 * parent + 1 < size:
        child = 2 * parent + 1
        if child + 1 < size and weights[child + 1] < weights[child]:
            child += 1
        if weight <= weights[child]:
            break
        weights[parent], order[parent] = weights[child], order[child]
        parent = child
    weights[parent], order[parent] = weight, position


def heapsort_descending(weights: Any, order: Any) -> None:
    """Sort both in place. A heapsort leaves tied weights in the order that R's draws show."""
    for parent in range(len(weights) // 2 - 1, -1, -1):
        _sift_down(weights, order, parent, len(weights))
    for end in range(len(weights) - 1, 0, -1):
        weights[0], weights[end] = weights[end], weights[0]
        order[0], order[end] = order[end], order[0]
        _sift_down(weights, order, 0, end)


def alias_table(shares: Any, queue: Any, first_large: int, alias: Any) -> None:
    """Walker's (1977) table: top up each small share from the first large one left in `queue`."""
    for k in range(len(shares) - 1):
        if first_large == len(shares):
            break
        small, large = queue[k], queue[first_large]
        alias[small] = large
        shares[large] += shares[small] - 1
        if shares[large] < 1:
            first_large += 1


def by_alias(uniforms: Any, out: Any, start: int, shares: Any, alias: Any) -> tuple[int, int]:
    """A cell of the alias table at random, and then the cell itself or its alias."""
    used, i, bits = 0, start, _bits_for(len(shares))
    while i < len(out) and used + _LONGEST_TRY < len(uniforms):
        cell, used = _whole_number(uniforms, used, bits)
        if cell < len(shares):
            out[i] = cell if uniforms[used] < shares[cell] else alias[cell]
            used, i = used + 1, i + 1
    return i, used
