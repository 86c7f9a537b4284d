"""The printouts of a clustering, of its summary and of Hartigan-Wong's passes."""

import math
from collections.abc import Sequence

import numpy as np

from ...core.arithmetic import Floats
from ...core.records import record
from ...core.vectors import Vector
from ...output.layout import grid
from ...output.numbers import format_numbers
from ...output.values import matrix_text, vector_text
from .partition import OUT_OF_ITERATIONS, OUT_OF_QUICK_STEPS, Partition
lazy from .summary import KMeansSummary

_COMPONENTS = "cluster centers totss withinss tot.withinss betweenss size iter ifault".split()  # noqa: SIM905
_ENDINGS = {
    OUT_OF_ITERATIONS: "did not converge in",
    OUT_OF_QUICK_STEPS: "ran out of quick transfers after",
}


def format_kmeans(
    partition: Partition,
    columns: Sequence[str] | None,
    row_names: Sequence[str] | None,
    explained: float,
    digits: int,
) -> str:
    """R's ``print.kmeans``. `explained` is the percentage of the squares between clusters."""
    sizes = ", ".join(map(str, partition.sizes.tolist()))
    clusters = Vector("integer", partition.labels + 1)
    components = Vector("character", np.arange(len(_COMPONENTS)), None, _COMPONENTS)
    warning = "Warning: did *not* converge in specified number of iterations\n"
    return (
        f"K-means clustering with {len(partition.sizes)} clusters of sizes {sizes}\n"
        f"\nCluster means:\n{_means(partition.centres, columns, digits)}"
        f"\nClustering vector:\n{vector_text(clusters, row_names)}"
        "\nWithin cluster sum of squares by cluster:\n"
        f"{vector_text(Vector('double', partition.within), digits=digits)}"
        f" (between_SS / total_SS = {_percent(explained):>5} %)\n"
        f"\nAvailable components:\n\n{vector_text(components)}"
        f"{warning * (partition.fault == OUT_OF_ITERATIONS)}"
    )


def format_summary(summary: KMeansSummary, digits: int) -> str:
    """How the run ended, the clusters, their means, and how the sum of squares divides."""
    centres = summary.centers
    k, width = centres.shape
    ending = _ENDINGS.get(summary.ifault or 0, "converged in")
    iterations = summary.iter - (summary.ifault == OUT_OF_ITERATIONS)
    clusters = [
        list(map(str, summary.size.tolist())),
        format_numbers(summary.withinss.tolist(), digits),
        format_numbers(summary.radius.tolist(), digits),
    ]
    squares = [summary.betweenss, summary.tot_withinss, summary.totss]
    shares = [
        _percent(100 * part / summary.totss if summary.totss else math.nan) for part in squares
    ]
    columns = centres.columns.tolist() if centres.attrs["colnames"] else None
    return (
        f"K-means clustering of {_counted(int(summary.size.sum()), 'row')} on "
        f"{_counted(width, 'variable')} into {_counted(k, 'cluster')}\n"
        f"{summary.algorithm} {ending} {_counted(iterations, 'iteration')}\n"
        f"\nClusters:\n{grid(clusters, _numbers(k), ['Size', 'Within SS', 'RMS radius'])}"
        f"\nCluster means:\n{_means(centres.to_numpy(), columns, digits)}"
        "\nSums of squares:\n"
    ) + grid(
        [format_numbers(squares, digits), shares],
        ["Between", "Within", "Total"],
        ["Sum Sq", "Percent"],
    )


def _means(centres: Floats, columns: Sequence[str] | None, digits: int) -> str:
    vectors = [Vector("double", column) for column in centres.T]
    return matrix_text(vectors, _numbers(len(centres)), columns, digits=digits)


def _numbers(k: int) -> list[str]:
    return [str(number) for number in range(1, k + 1)]


def _percent(value: float) -> str:
    return "NaN" if math.isnan(value) else f"{value:.1f}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


@record
class Trace:
    """Writes R's line for each pass of Hartigan-Wong; from `level` 2, with more detail."""

    level: int

    def optimal_pass(self, k: int, iteration: int, calm: int) -> None:
        """`calm` steps have gone by since the last transfer."""
        print(f"KMNS(*, k={k}): iter={iteration:3d}, indx={calm}")

    def quick_pass(self, step: int, calm: int, changed_until: Sequence[int]) -> None:
        """Each cluster counts as changed until the given step."""
        detail = f", NCP[1:{len(changed_until)}]= {' '.join(map(str, changed_until))}"
        print(f" QTRAN(): istep={step}, icoun={calm}{detail * (self.level > 1)}")
