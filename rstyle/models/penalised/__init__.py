"""Penalised regression, as glmnet and as the textbooks write it, on one engine."""

from .model import glmnet
from .risk import bias_variance
from .textbook import elastic_net, lasso, logistic, ridge
from .validation import cv_glmnet

__all__ = ["bias_variance", "cv_glmnet", "elastic_net", "glmnet", "lasso", "logistic", "ridge"]
