"""Support vector machines and tuning."""

__all__: list[str] = []
