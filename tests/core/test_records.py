import pickle
from dataclasses import FrozenInstanceError, field, replace

import pytest

from rstyle import data, lm
from rstyle.core.records import record


@record
class Pair:
    first: int
    second: int = 2
    seen: list = field(default_factory=list)


def test_a_record_takes_positions_keywords_and_defaults():
    assert repr(Pair(1)) == "Pair(first=1, second=2, seen=[])"
    assert repr(replace(Pair(1, seen=[3]), second=5)) == "Pair(first=1, second=5, seen=[3])"
    assert Pair(1).seen is not Pair(1).seen


def test_a_model_cannot_be_changed_even_after_pickling():
    fit = pickle.loads(pickle.dumps(lm("dist ~ speed", data("cars"))))
    with pytest.raises(FrozenInstanceError, match="cannot change 'call' of this Lm"):
        fit.call = None
    with pytest.raises(FrozenInstanceError):
        del fit.call
