"""The components of a fitted machine, under e1071's names. Each is the user's own copy."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...core.arithmetic import Bools, Floats, Ints
from ...core.records import record
from ...formula.call import Call
from ...frames.labels import labelled_matrix
from .fit import Machine
from .inputs import Training
from .scaling import Scaling
from .settings import TYPES, Settings
from .validation import Validation

_KERNELS = ("linear", "polynomial", "radial", "sigmoid", "inverse_multiquadric", "custom")


@record
class Components:
    """A fit, as R's list shows it. What a type of machine lacks is None."""

    call: Call
    arguments: Mapping[str, Any]  # Those of `svm` that are not data, for `update`.
    settings: Settings
    training: Training
    scaling: Scaling
    machine: Machine
    level_names: Sequence[str]
    sigmoids: Floats | None
    sigma: float | None
    validation: Validation | None

    @property
    def type(self) -> int:
        """e1071's code for the type, from 0. ``settings.type`` is its name."""
        return TYPES.index(self.settings.type)

    @property
    def kernel(self) -> int:
        """e1071's code for the kernel, from 0. ``settings.kernel.name`` is its name."""
        return _KERNELS.index(self.settings.kernel.name)

    @property
    def cost(self) -> float:
        """The cost of violating the margin."""
        return self.settings.cost

    @property
    def degree(self) -> int:
        """The polynomial kernel's degree."""
        return self.settings.kernel.degree

    @property
    def gamma(self) -> float:
        """The kernel's γ."""
        return self.settings.kernel.gamma

    @property
    def coef0(self) -> float:
        """The kernel's constant."""
        return self.settings.kernel.coef0

    @property
    def nu(self) -> float:
        """The nu machines' bound on the share of margin errors."""
        return self.settings.nu

    @property
    def epsilon(self) -> float:
        """Half the width of eps-regression's tube, in units of the scaled response."""
        return self.settings.epsilon

    @property
    def scaled(self) -> Bools:
        """Which columns were scaled."""
        return self.scaling.scaled.copy()

    @property
    def x_scale(self) -> dict[str, pd.Series] | None:
        """The means and standard deviations of the scaled columns."""
        scaling, names = self.scaling, pd.Index(self.training.names)
        parts = {"scaled:center": scaling.centres, "scaled:scale": scaling.units}
        if not scaling.scaled.any():
            return None
        return {key: pd.Series(part, index=names)[scaling.scaled] for key, part in parts.items()}

    @property
    def y_scale(self) -> dict[str, float] | None:
        """The mean and standard deviation of a scaled response."""
        if not (self.settings.is_regression and self.scaling.scaled.any()):
            return None
        return {"scaled:center": self.scaling.y_centre, "scaled:scale": self.scaling.y_unit}

    @property
    def nclasses(self) -> int:
        """The number of classes that occur; 2 where there are none, as in LIBSVM."""
        return len(self.machine.classes) or 2

    @property
    def levels(self) -> Any:
        """The response's levels."""
        return np.array(self.level_names, dtype=object) if self.level_names else None

    @property
    def labels(self) -> Ints:
        """The classes in order of appearance, as positions in `levels` from 1."""
        return self.machine.classes + np.int64(1) if self.level_names else np.zeros(2, dtype=int)

    @property
    def tot_nSV(self) -> int:
        """The number of support vectors."""
        return len(self.machine.index)

    @property
    def nSV(self) -> Ints:
        """The number of support vectors in each of `labels`."""
        return np.array(self.machine.counts or [0, 0])

    @property
    def SV(self) -> pd.DataFrame:
        """The support vectors, scaled, class by class."""
        rows = self.training.design.rows.index[self.machine.index]
        return labelled_matrix(self.machine.vectors.copy(), rows, self.training.names)

    @property
    def index(self) -> Ints:
        """Which of the rows that were used are support vectors, from 1."""
        return self.machine.index + 1

    @property
    def coefs(self) -> Floats:
        """The support vectors' α times their labels, with a column for each opposing class."""
        return self.machine.coefs[0].copy()

    @property
    def rho(self) -> Floats:
        """Each classifier's intercept, negated."""
        return self.machine.rho[0].copy()

    @property
    def iterations(self) -> Ints:
        """The solver's steps for each classifier."""
        return self.machine.iterations[0].copy()

    @property
    def compprob(self) -> bool:
        """Whether the machine was fitted with `probability`."""
        return self.settings.probability

    @property
    def probA(self) -> Floats | None:
        """Each classifier's A in P(first class) = 1 / (1 + exp(A f + B))."""
        return None if self.sigmoids is None else self.sigmoids[0].copy()

    @property
    def probB(self) -> Floats | None:
        """Each classifier's B; see `probA`."""
        return None if self.sigmoids is None else self.sigmoids[1].copy()

    def _validated(self, regression: bool) -> Validation | None:
        return self.validation if self.settings.is_regression == regression else None

    @property
    def accuracies(self) -> Floats | None:
        """The percentage right in each fold of `cross`."""
        return None if (scores := self._validated(False)) is None else scores.by_fold.copy()

    @property
    def tot_accuracy(self) -> float | None:
        """The percentage right over all folds."""
        return None if (scores := self._validated(False)) is None else scores.total

    @property
    def MSE(self) -> Floats | None:
        """The mean squared error in each fold of `cross`."""
        return None if (scores := self._validated(True)) is None else scores.by_fold.copy()

    @property
    def tot_MSE(self) -> float | None:
        """The mean squared error over all folds."""
        return None if (scores := self._validated(True)) is None else scores.total

    @property
    def scorrcoeff(self) -> float | None:
        """The squared correlation of the cross-validated predictions with the response."""
        return None if self.validation is None else self.validation.squared_correlation
