"""A tournament tree: ``winners[1]`` is the first position of the least key.

The number of keys is a power of two, and `winners` is twice as long.
"""

from ...core.arithmetic import Floats, Ints
from ...core.compiling import inner


@inner
def hold_tournament(keys: Floats, winners: Ints) -> None:
    """Play every match."""
    for position in range(len(keys)):
        winners[len(keys) + position] = position
    for match in range(len(keys) - 1, 0, -1):
        left, right = winners[2 * match], winners[2 * match + 1]
        winners[match] = right if keys[right] < keys[left] else left


@inner
def set_key(keys: Floats, winners: Ints, position: int, key: float) -> None:
    """Change one key, and play its matches again."""
    keys[position] = key
    match = (len(keys) + position) // 2
    while match:
        left, right = winners[2 * match], winners[2 * match + 1]
        winners[match] = right if keys[right] < keys[left] else left
        match //= 2
