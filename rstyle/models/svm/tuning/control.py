"""How `tune` splits the rows and sums up the errors."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....core.arithmetic import Ints
from ....core.checks import check_choice, check_count, check_flag, check_number, shown
from ....core.errors import InputError, InputTypeError
from ....core.memory import check_memory
from ....core.public import public
from ....core.random.sampling import sample_positions
from ....frames.binning import cut_points

Aggregate = Callable[[Any], Any]


@dataclass(frozen=True)
class TuneControl:
    """The checked arguments of `tune_control`."""

    random: int
    nrepeat: int
    repeat_aggregate: Aggregate | None
    sampling: str
    sampling_aggregate: Aggregate | None
    sampling_dispersion: Aggregate | None
    cross: int
    fix: float
    nboot: int
    boot_size: float
    best_model: bool
    performances: bool
    error_fun: Callable[[Any, Any], Any] | None

    def description(self, rows: int) -> str:
        """R's name for the sampling."""
        if self.sampling == "cross":
            return "leave-one-out" if self.cross == rows else f"{self.cross}-fold cross validation"
        return "fixed training/validation set" if self.sampling == "fix" else "bootstrapping"

    def training_rows(self, rows: int, has_validation: bool) -> list[Ints]:
        """Each split's training rows, from 0, drawn as R draws them."""
        if self.sampling == "cross" and self.cross > rows:
            raise InputError(
                f"There are {rows} rows, too few for {self.cross} folds. "
                "Give a smaller `cross` in `tunecontrol=tune_control(...)`."
            )
        splits = {"cross": self.cross, "fix": 1, "bootstrap": self.nboot * self.boot_size}
        check_memory(16.0 * rows * splits[self.sampling], f"Splitting {rows:,} rows so many ways")
        order = sample_positions(rows)
        if self.sampling == "cross":
            numbers = np.arange(1.0, rows + 1)
            folds = np.searchsorted(cut_points(numbers, np.array([self.cross])), numbers) - 1
            return [order[folds != fold] for fold in range(self.cross)]
        share = (
            self.boot_size if self.sampling == "bootstrap" else 1 if has_validation else self.fix
        )
        if (size := int(rows * share)) < 1:
            raise InputError(f"A share of {share:g} of {rows} rows leaves none to train on.")
        if self.sampling == "fix":
            return [order[:size]]
        return [sample_positions(rows, size, True) for _ in range(self.nboot)]


def check_function(name: str, function: Any) -> Any:
    """A function, or None."""
    if function is not None and not callable(function):
        raise InputTypeError(f"`{name}` must be a function, not {shown(function)}.")
    return function


@public
def tune_control(
    random: int | bool = False,
    nrepeat: int = 1,
    repeat_aggregate: Aggregate | None = None,
    sampling: str = "cross",
    sampling_aggregate: Aggregate | None = None,
    sampling_dispersion: Aggregate | None = None,
    cross: int = 10,
    fix: float = 2 / 3,
    nboot: int = 10,
    boot_size: float = 9 / 10,
    best_model: bool = True,
    performances: bool = True,
    error_fun: Callable[[Any, Any], Any] | None = None,
) -> TuneControl:
    """Options for `tune` and `tune_svm`, like e1071's ``tune.control``.

    `sampling` is "cross" (`cross` folds), "fix" (one split, training on the share `fix`) or
    "bootstrap" (`nboot` samples of the share `boot_size`). `random` tries only that many points of
    the grid. ``error_fun(true, predicted)`` replaces the share misclassified or the mean squared
    error. The aggregates default to the mean, and the dispersion to the standard deviation.

    >>> set_seed(1)
    >>> tune(lm, "dist ~ speed", data=data("cars"), tunecontrol=tune_control(cross=50))
    Error estimation of ‘lm’ using leave-one-out: 246.4054
    """
    return TuneControl(
        0 if isinstance(random, bool) else check_count("random", random, at_least=1),
        check_count("nrepeat", nrepeat, at_least=1),
        check_function("repeat_aggregate", repeat_aggregate),
        check_choice("sampling", sampling, ("cross", "fix", "bootstrap")),
        check_function("sampling_aggregate", sampling_aggregate),
        check_function("sampling_dispersion", sampling_dispersion),
        check_count("cross", cross, at_least=2),
        check_number("fix", fix, above=0, at_most=1),
        check_count("nboot", nboot, at_least=1),
        check_number("boot_size", boot_size, above=0),
        check_flag("best_model", best_model),
        check_flag("performances", performances),
        check_function("error_fun", error_fun),
    )
