"""Numbering the clusters of a cut."""

from ...core.arithmetic import Ints
from ...core.compiling import compiled


@compiled
def number_clusters(order: Ints, joins: Ints, counts: Ints, labels: Ints, numbers: Ints) -> None:
    """Fill in a row of `labels` for each count of clusters. `numbers` is scratch."""
    size = len(order)
    for cut in range(len(counts)):
        row, from_left, seen = labels[cut], 0, 0
        for place in range(size):
            from_left += place > 0 and joins[place - 1] >= size - counts[cut]
            row[order[place] - 1], numbers[from_left] = from_left, 0
        for point in range(size):
            if not numbers[row[point]]:
                seen += 1
                numbers[row[point]] = seen
            row[point] = numbers[row[point]]
