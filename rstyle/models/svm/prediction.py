"""Predictions with their decision values or probabilities."""

from typing import Any

import pandas as pd

from ...core.coercion import as_vector
from ...core.records import record
from ...frames.printing import printout
from ...output.attributes import attribute_text
from ...output.printable import Printable
from ...output.values import levels_line


@record
class SvmPrediction(Printable):
    """Predictions with what R attaches to them. What was not asked for is None."""

    fit: Any
    decision_values: pd.DataFrame | None = None
    probabilities: pd.DataFrame | None = None

    def format(self, digits: int | None = None) -> str:
        """R's printout, where the attributes come before a factor's levels."""
        vector = as_vector(self.fit, "fit")
        footer = levels_line(vector) if vector.kind == "factor" else ""
        tables = {"decision.values": self.decision_values, "probabilities": self.probabilities}
        texts = {k: printout(v, digits=digits) for k, v in tables.items() if v is not None}
        values = printout(self.fit, digits=digits).removesuffix(footer)
        return values + attribute_text(texts) + footer
