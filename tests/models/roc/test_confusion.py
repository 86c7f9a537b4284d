"""Confusion matrices."""

import math

import numpy as np
import pandas as pd
import pytest

from rstyle import (
    RStyleError,
    confusion_matrix,
    factor,
    glance,
    nobs,
    tidy,
)


def test_rates_follow_the_positive_class():
    truth, guess = list("aaaaabbb"), list("aaabbabb")
    found = confusion_matrix(guess, truth)
    assert (found.positive, found.TP, found.FP, found.FN, found.TN) == ("b", 2, 2, 1, 3)
    assert glance(found).loc[1].tolist() == [2 / 3, 2 / 5, 3 / 5, 2 / 4, 5 / 8, 8]
    other = confusion_matrix(guess, truth, positive="a")
    assert (other.TPR, other.specificity) == (found.specificity, found.TPR)


def test_classes_match_by_label_whatever_their_order_or_type():
    truth = factor(["no", "yes", "yes"], levels=["yes", "no"])
    assert confusion_matrix(factor(["no", "yes", "yes"]), truth).accuracy == 1
    assert confusion_matrix([False, True, True], [0, 1, 1], positive=True).accuracy == 1
    assert confusion_matrix([100000.0, 2.0], [100000, 2], positive=100000).TP == 1


def test_a_class_that_never_occurs_keeps_its_place():
    assert math.isnan(confusion_matrix([0, 0], [0, 1]).precision)
    only_cases = confusion_matrix(["no", "yes"], ["yes", "yes"])
    assert (only_cases.positive, only_cases.TPR) == ("yes", 0.5)
    assert math.isnan(only_cases.FPR)


def test_several_classes_give_a_rate_each():
    found = confusion_matrix(list("abbcc"), list("aabcc"))
    assert found.TPR.to_dict() == {"a": 0.5, "b": 1, "c": 1}
    assert tidy(found)["precision"].tolist() == [1, 0.5, 1]
    assert confusion_matrix(list("abbcc"), list("aabcc"), positive="b").FPR == 0.25


def test_missing_rows_are_counted_and_said():
    found = confusion_matrix(["a", None, "b"], ["a", "b", "b"])
    assert (found.omitted, nobs(found)) == (1, 2)
    assert "(1 deleted due to missingness)" in str(found)


@pytest.mark.parametrize(
    ("predicted", "truth", "positive", "text"),
    [
        ([], [], None, "No row has both"),
        ([0, 1], [0, 1, 1], None, "has 2 values"),
        ([0.2, 0.7], [0, 1], None, "not scores"),
        ([0, 1], ["no", "yes"], None, "same labels"),
        (["no", "yes"], ["no", "yes"], "Yes", "Did you mean 'yes'"),
        (pd.Series([0, 1]), pd.Series([0, 1], [1, 0]), None, "different indexes"),
        (np.arange(200_000), np.arange(200_000), None, "Are these class labels"),
    ],
)
def test_refusals(predicted, truth, positive, text):
    with pytest.raises(RStyleError, match=text):
        confusion_matrix(predicted, truth, positive)
