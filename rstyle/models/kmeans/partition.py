"""What one run of an algorithm ends with, and R's complaints about it."""

from typing import NamedTuple

from ...core.arithmetic import Floats, Ints
from ...core.errors import InputError, warn

# R's `ifault` codes.
CONVERGED, EMPTY_CLUSTER, OUT_OF_ITERATIONS, OUT_OF_QUICK_STEPS = 0, 1, 2, 4
QUICK_PASSES = 50


class Partition(NamedTuple):
    """The end of one run. `labels` count from 0, and `fault` is R's ``ifault``."""

    labels: Ints
    centres: Floats
    sizes: Ints
    within: Floats
    iterations: int
    fault: int | None


def empty_cluster_error(partition: Partition) -> InputError:
    """The error for a partition in which a cluster has no rows."""
    return InputError(
        f"Cluster {partition.sizes.argmin() + 1} is an empty cluster: no row is nearest to its "
        "centre. Try a better set of initial `centers`."
    )


def report_faults(partition: Partition) -> None:
    """Give R's error or warnings for one start."""
    if partition.fault == EMPTY_CLUSTER:
        raise empty_cluster_error(partition)
    if 0 in partition.sizes.tolist():
        warn("empty cluster: try a better set of initial centers")
    if partition.fault == OUT_OF_ITERATIONS:
        allowed = partition.iterations - 1
        warn(f"did not converge in {allowed} iteration{'s' * (allowed != 1)}")
    elif partition.fault == OUT_OF_QUICK_STEPS:
        allowed = QUICK_PASSES * len(partition.labels)
        warn(f"Quick-TRANSfer stage steps exceeded maximum (= {allowed})")
