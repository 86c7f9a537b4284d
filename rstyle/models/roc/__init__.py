"""ROC curves and classifiers' errors."""

__all__: list[str] = []
