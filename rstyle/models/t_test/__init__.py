"""Student's t-test."""

__all__: list[str] = []
