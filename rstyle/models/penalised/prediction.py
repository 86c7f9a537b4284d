"""What both kinds of model do with a path: warn about it, and predict new rows from it."""

import numpy as np

from ...core.arithmetic import Floats
from ...core.errors import warn
from ...core.memory import check_memory
from ...core.threads import parallel_map, spans
from .arrays import BINOMIAL, MULTINOMIAL
from .inputs import NewRows
from .path import Path

_BLOCK_CELLS = 1 << 20


def warn_if_unsettled(path: Path, family: int) -> None:
    """Say so if some fit has no optimum, or did not reach it."""
    if family in (BINOMIAL, MULTINOMIAL) and path.losses.min() < 1e-12 * path.null_loss:
        warn(
            "The classes can be separated, so without a penalty the coefficients grow without "
            "bound and their values mean little. Use a positive penalty."
        )
    elif path.unconverged:
        warn(f"The solver stopped short of the optimum at {path.unconverged} of the penalties.")


def link_of(path: Path, rows: NewRows) -> Floats:
    """The linear predictors, (rows, fits, classes). An NA counts only where its column does."""
    fits, classes, _ = path.values.shape
    count, width = rows.x.shape
    check_memory(8.0 * count * fits * classes, "The table of predictions", "Give fewer penalties.")
    if not isinstance(rows.x, np.ndarray):
        link = path.link(rows.x)
    else:
        link = np.empty((count, fits, classes))

        def fill(block: slice) -> None:
            x = rows.x[block]
            link[block] = path.link(x)
            if np.isnan(link[block, 0]).any():
                missing = np.isnan(x)
                link[block] = path.link(np.where(missing, 0, x))
                link[block][missing @ path.values[:, :, 1:].any(axis=1).T] = np.nan

        for _ in parallel_map(fill, spans(count, max(256, _BLOCK_CELLS // (width + fits)))):
            pass
    if rows.offset is not None:
        link += rows.offset.T[:, None, :]
    return link
