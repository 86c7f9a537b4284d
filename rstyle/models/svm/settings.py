"""The arguments that say which machine to fit, checked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from ...core.checks import check_choice, check_count, check_flag, check_number, shown
from ...core.errors import InputError, InputTypeError
from ...core.kernels import Kernel, make_kernel
from ...core.vectors import Vector, level_text

Type = Literal[
    "C-classification", "nu-classification", "one-classification", "eps-regression", "nu-regression"
]
TYPES: tuple[Type, ...] = get_args(Type)
ClassWeights = tuple[tuple[str, float], ...] | Literal["inverse"]


@dataclass(frozen=True)
class Settings:
    """All that a fit depends on but the data."""

    type: Type
    kernel: Kernel
    cost: float
    nu: float
    epsilon: float
    class_weights: ClassWeights
    multiclass: str
    tolerance: float
    shrinking: bool
    cachesize: float
    cross: int
    probability: bool

    @property
    def has_classes(self) -> bool:
        """Whether the response is a factor."""
        return self.type in TYPES[:2]

    @property
    def is_regression(self) -> bool:
        """Whether the response is a number."""
        return self.type in TYPES[3:]

    @property
    def parameters(self) -> dict[str, float]:
        """The parameters that this type and kernel depend on."""
        own = {
            "cost": self.type == "C-classification" or self.is_regression,
            "nu": self.type not in ("C-classification", "eps-regression"),
            "epsilon": self.type == "eps-regression",
        }
        return {name: getattr(self, name) for name in own if own[name]} | self.kernel.parameters


def check_settings(given: Mapping[str, Any], width: int, response: Vector | None) -> Settings:
    """Check `svm`'s arguments, all of them `given`, for `width` columns and this response."""
    for name in ("cost", "gamma"):
        if isinstance(given[name], list | tuple | np.ndarray) and np.size(given[name]) > 1:
            raise InputError(
                f"`{name}` must be one number. To choose among several, use tune_svm(), or give "
                "them in the `ranges` of tune()."
            )
    if given["type"] is not None:
        kind = check_choice("type", given["type"], TYPES)
    elif response is None:
        kind = "one-classification"
    else:
        is_label = response.is_text or response.kind == "logical"
        kind = "C-classification" if is_label else "eps-regression"
    parameters = {name: given[name] for name in ("gamma", "degree", "coef0", "alpha")}
    settings = Settings(
        kind,
        make_kernel(given["kernel"], width, **parameters),
        check_number("cost", given["cost"], above=0, finite=False),
        check_number("nu", given["nu"], above=0, at_most=1),
        check_number("epsilon", given["epsilon"], at_least=0),
        _class_weights(given["class_weights"]),
        check_choice("multiclass", given["multiclass"], ("ovo", "ova")),
        check_number("tolerance", given["tolerance"], above=0),
        check_flag("shrinking", given["shrinking"]),
        check_number("cachesize", given["cachesize"], above=0),
        check_count("cross", given["cross"]),
        check_flag("probability", given["probability"]),
    )
    if settings.cost == math.inf and kind != "C-classification":
        raise InputError(f"`cost=inf`, the hard margin, is for C-classification, not {kind}.")
    if settings.probability and kind == "one-classification":
        raise InputError("`probability` is not available for one-classification.")
    if settings.cross == 1:
        raise InputError("`cross` must be 2 or more folds, or 0 for none, not 1.")
    return settings


def _class_weights(weights: object) -> ClassWeights:
    if weights is None:
        return ()
    if isinstance(weights, str):
        check_choice("class_weights", weights, ["inverse"])
        return "inverse"
    if not isinstance(weights, Mapping | pd.Series):
        raise InputTypeError(
            f'`class_weights` must be "inverse" or a dict such as {{"Yes": 4}}, '
            f"not {shown(weights)}."
        )
    return tuple(
        (level_text(level), check_number(f"class_weights[{level!r}]", weight, above=0))
        for level, weight in weights.items()
    )
