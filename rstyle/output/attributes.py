"""The attributes that R prints under a vector or a matrix."""

from collections.abc import Mapping


def attribute_text(attributes: Mapping[str, str]) -> str:
    """Each attribute, which is text already, under its heading."""
    return "".join(f'attr(,"{name}")\n{text}' for name, text in attributes.items())
