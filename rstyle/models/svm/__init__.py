"""Support vector machines and tuning."""

from .model import svm
from .tuning.control import tune_control
from .tuning.model import tune, tune_svm

__all__ = ["svm", "tune", "tune_control", "tune_svm"]
