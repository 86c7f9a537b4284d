"""A hypothesis test and its printout: R's class ``htest``."""

import pandas as pd

from ..core.arithmetic import Floats
from ..core.records import record
from .layout import named_vector
from .numbers import format_number, format_numbers, format_p_values
from .printable import Printable, printing_digits
from .strings import wrapped

ARRAYS = ("statistic", "parameter", "null_value", "estimate", "conf_int")
_RELATIONS = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


@record
class HypothesisTest(Printable):
    """R's components. Those that R names, such as `statistic`, are Series."""

    method: str
    data_name: str
    statistic: pd.Series
    p_value: float
    alternative: str
    null_value: pd.Series
    estimate: pd.Series
    parameter: pd.Series | None
    conf_int: Floats | None
    conf_level: float

    def format(self, digits: int | None = None) -> str:
        digits = printing_digits(digits)
        named = [
            *self.statistic.items(),
            *([] if self.parameter is None else self.parameter.items()),
        ]
        facts = [f"{name} = {format_number(v, max(1, digits - 2), na='NaN')}" for name, v in named]
        p_value = format_p_values([self.p_value], max(1, digits - 3))[0]
        facts.append(f"p-value {p_value}" if p_value[0] == "<" else f"p-value = {p_value}")
        lines = [
            "",
            *(f"\t{line}" for line in wrapped(self.method)),
            "",
            f"data:  {self.data_name}",
            *wrapped(", ".join(facts)),
            f"alternative hypothesis: true {self.null_value.index[0]} is "
            f"{_RELATIONS[self.alternative]} {format_number(self.null_value.iloc[0])}",
        ]
        if self.conf_int is not None:
            lines.append(f"{format_number(100 * self.conf_level)} percent confidence interval:")
            lines.append(" " + " ".join(format_numbers(self.conf_int.tolist(), digits, na="NaN")))
        estimates = format_numbers(self.estimate.tolist(), digits)
        lines += ["sample estimates:", named_vector(self.estimate.index.tolist(), estimates), ""]
        return "\n".join(lines)
