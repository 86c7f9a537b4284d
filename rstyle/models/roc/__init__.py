"""ROC curves and classifiers' errors."""

from .comparison import roc_test
from .confusion import confusion_matrix
from .functions import auc, ci_auc, roc
from .lookup import coords

__all__ = ["auc", "ci_auc", "confusion_matrix", "coords", "roc", "roc_test"]
