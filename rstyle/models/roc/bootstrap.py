"""Bootstrap replicates of a curve, drawn from R's stream in pROC's order.

A replicate only changes how often each score occurs, so it is counted, never sorted again.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...core.arithmetic import Bools, Floats, Ints
from ...core.checks import check_count, check_flag
from ...core.errors import warn
from ...core.random.driver import fill
from ...core.random.sampling_loops import with_replacement
from ...core.records import record
from ...core.threads import spans
from ...output.progress import Progress
from .curve import Curve, share

_BLOCK_CELLS = 1 << 16


@record
class Bootstrap:
    """How many replicates to draw, and whether each keeps the numbers of controls and cases."""

    replicates: int
    stratified: bool


@record
class Subjects:
    """The used rows of a curve in the data's order, and what to compute from each replicate."""

    curve: Curve
    is_case: Bools
    scores: Floats
    whole: float
    statistic: Callable[[Floats, Floats], Floats]


def check_bootstrap(boot_n: object, boot_stratified: object) -> Bootstrap:
    """The user's ``boot_n`` and ``boot_stratified``."""
    return Bootstrap(
        check_count("boot_n", boot_n, at_least=1, at_most=10**8),
        check_flag("boot_stratified", boot_stratified),
    )


def resample(samples: Sequence[Subjects], plan: Bootstrap, paired: bool = False) -> Floats:
    """Each sample's statistic (a row) in each replicate. `paired` samples share their draws."""
    cells = [_cells(sample, plan.stratified) for sample in samples]
    strata = [_strata(sample, plan.stratified) for sample in (samples[:1] if paired else samples)]
    sizes = np.concatenate(strata)
    width = int(sizes.sum())
    # Each draw is a position in its stratum; this makes it a position among its sample's rows.
    starts = np.repeat(np.concatenate([np.cumsum(s) - s for s in strata]), sizes)
    out = np.empty((len(samples), plan.replicates))
    with Progress("bootstrap", plan.replicates, "replicate") as progress:
        for block in spans(plan.replicates, max(1, _BLOCK_CELLS // width)):
            draws = np.empty((block.stop - block.start, width), dtype=np.int64)
            fill(_draw_strata, draws.ravel(), sizes, width)
            draws += starts
            for i, sample in enumerate(samples):
                own = draws[:, -len(cells[i]) :] if i else draws[:, : len(cells[i])]
                out[i, block] = _statistics(sample, cells[i][own])
            progress.advance(len(draws))
    failed = np.isnan(out).any(axis=0)
    if failed.any():
        warn("NA value(s) produced during bootstrap were ignored.")
    return out[:, ~failed]


def _strata(sample: Subjects, stratified: bool) -> Ints:
    return np.array(sample.curve.sizes if stratified else [len(sample.scores)])


def _cells(sample: Subjects, stratified: bool) -> Ints:
    """Where each row counts in a table of class by point of the curve."""
    points = len(sample.curve.scores) + 1
    cells = sample.curve.steps_of(sample.scores) + 1 + points * sample.is_case
    return np.concatenate([cells[~sample.is_case], cells[sample.is_case]]) if stratified else cells


def _statistics(sample: Subjects, cells: Ints) -> Floats:
    size = 2 * (len(sample.curve.scores) + 1)
    cells += size * np.arange(len(cells))[:, None]
    counts = np.bincount(cells.ravel(), minlength=size * len(cells)).reshape(len(cells), 2, -1)
    passed = np.cumsum(counts, axis=2, out=counts)
    controls, cases = passed[:, 0, -1:], passed[:, 1, -1:]
    with np.errstate(invalid="ignore"):
        values = sample.statistic(
            share(passed[:, 0], controls, sample.whole),
            share(cases - passed[:, 1], cases, sample.whole),
        )
    return np.where(passed[:, :, -1].all(axis=1), values, np.nan)


def _draw_strata(uniforms: Any, out: Any, start: int, sizes: Any, width: int) -> tuple[int, int]:
    """Resample each stratum in turn, again and again. `driver.fill` describes the arguments."""
    used, end = 0, start - start % width
    while end < len(out):
        for size in sizes:
            end += size
            if start < end:
                start, taken = with_replacement(uniforms[used:], out[:end], start, int(size))
                used += taken
                if start < end:
                    return start, used
    return start, used
