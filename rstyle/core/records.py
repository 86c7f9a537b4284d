"""Frozen dataclasses that are cheap to define and to make.

``dataclass(frozen=True)`` compiles several methods for each class, which over our hundred classes
would be a quarter of the time of ``import rstyle``. A record has the same fields, so `replace` and
`fields` work on it, but shares its methods with all other records.
"""

from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from typing import Any, dataclass_transform


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def record[Class: Any](cls: Class) -> Class:
    """Make a frozen dataclass that compares by identity. Only mypy checks its arguments."""
    declared = fields(dataclass(cls, init=False, repr=False, eq=False))
    names = [f.name for f in declared]
    defaults = {f.name: f.default for f in declared if f.default is not MISSING}
    factories = {f.name: f.default_factory for f in declared if f.default_factory is not MISSING}
    finish = getattr(cls, "__post_init__", None)

    def initialise(self: Any, *args: Any, **kwargs: Any) -> None:
        values = self.__dict__
        values.update(defaults)
        values.update(zip(names, args, strict=False), **kwargs)
        for name, make in factories.items():
            if name not in values:
                values[name] = make()
        if finish is not None:
            finish(self)

    cls.__init__, cls.__setattr__, cls.__delattr__ = initialise, _refuse, _refuse
    if cls.__repr__ is object.__repr__:
        cls.__repr__ = _show
    return cls


def _refuse(self: Any, name: str, value: Any = None) -> None:
    raise FrozenInstanceError(f"cannot change {name!r} of this {type(self).__name__}")


def _show(self: Any) -> str:
    parts = (f"{f.name}={getattr(self, f.name)!r}" for f in fields(self))
    return f"{type(self).__name__}({', '.join(parts)})"
