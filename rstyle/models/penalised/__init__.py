"""Ridge, lasso and elastic net."""

__all__: list[str] = []
