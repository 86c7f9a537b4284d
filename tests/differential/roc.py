"""Curves, areas, coordinates, intervals and tests against pROC, printout for printout."""

import numpy as np
import pandas as pd

from tests.differential.compare import Problem, text_differences
from tests.reference import R_ERROR

COUNT = 600
# rprint shows NaN as NA, and pROC gives NULL where there are no points.
_R_HELPERS = """
show <- function(t) if (!is.null(t) && nrow(t)) { t[is.na(t)] <- NA; print(t) }
"""
_PYTHON_HELPERS = """
def show(t):
    if len(t):
        rprint(t)
"""
_MEASURES = ["threshold", "sp", "se", "accuracy", "tp", "fn", "npv", "1-ppv", "lr_pos", "youden"]


def _code(value, language):
    if isinstance(value, list):
        items = ", ".join(_code(item, language) for item in value)
        return f"c({items})" if language == "r" else f"[{items}]"
    if isinstance(value, bool):
        return str(value).upper() if language == "r" else str(value)
    return f'"{value}"' if isinstance(value, str) else f"{value:.15g}"


class _Script:
    """The same statements in both languages."""

    def __init__(self):
        self.text = {"r": _R_HELPERS, "python": _PYTHON_HELPERS}

    def add(self, template, function, *positional, **named):
        for language in self.text:
            spell = (lambda n: n.replace("_", ".")) if language == "r" else str
            first = [f'"{p}"' if "~" in p and language == "python" else p for p in positional]
            rest = [f"{spell(name)}={_code(value, language)}" for name, value in named.items()]
            call = f"{spell(function)}({', '.join(first + rest)})"
            self.text[language] += template.format(call) + "\n"


def _pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def _data(rng):
    n = _pick(rng, 8, 12, 20, 26, 32, 41, 80, 300)
    case = rng.permutation(np.r_[[True, False] * 3, rng.random(n - 6) < rng.uniform(0.2, 0.8)])
    labels = _pick(rng, [0, 1], [2.5, -1.0], ["no", "yes"], ["b", "B"], [False, True])
    y = np.array(labels)[case.astype(int)]
    y = pd.Categorical(y, labels) if y.dtype.kind == "U" and rng.random() < 0.5 else y
    frame = pd.DataFrame({"y": y}, index=pd.RangeIndex(1, n + 1))
    for name in "ab":
        scores = rng.normal(size=n) + case * _pick(rng, 0, 1, 1, 1, 3, -1)
        frame[name] = scores.round(_pick(rng, 0, 1, 12))
        if rng.random() < 0.2:
            frame.loc[rng.integers(1, n + 1), name] = np.nan
    return frame, labels


def _region(rng, whole):
    bounds = rng.choice([0, 0.2, 0.25, 0.5, 0.63, 0.8, 0.9, 1], 2, replace=False) * whole
    return {
        "partial_auc": bounds.round(6).tolist(),
        "partial_auc_focus": _pick(rng, "sp", "sensitivity"),
        "partial_auc_correct": bool(rng.random() < 0.3),
    }


def _problem(rng):
    frame, labels = _data(rng)
    whole, script, options = _pick(rng, 1, 1, 100), _Script(), {}
    if rng.random() < 0.3:
        options["direction"] = _pick(rng, "<", ">")
    if rng.random() < 0.2:
        options["levels"] = labels[::-1]
    if whole == 100:
        options["percent"] = True
    if rng.random() < 0.3:
        options |= _region(rng, whole)
    forms = _pick(
        rng,
        *[(("y", "a"), ("y", "b")), (("y ~ a", "d"), ("y ~ b", "d"))] * 2,
        (("y", "a"), ("y ~ b", "d")),
    )
    script.add("{}", "set_seed", str(rng.integers(1000)))
    script.add("r = {}", "roc", *forms[0], **options)
    script.add("s = {}", "roc", *_pick(rng, forms[1], forms[1], ("y ~ b", "e")), **options)
    script.add("{}", "print", "r")
    script.add("print({})", "auc", "r", **_region(rng, whole))
    script.add("show({})", "coords", "r", x=_pick(rng, "all", "local maximas"))
    best = {
        "best_method": _pick(rng, "youden", "c"),
        "best_weights": _pick(rng, [1, 0.5], [2, 0.3]),
    }
    script.add("show({})", "coords", "r", x="best", ret=_pick(rng, "all", _MEASURES[:3]), **best)
    measure = _pick(rng, "threshold", "specificity", "sensitivity", "fpr", "recall", "tp", "fp")
    at = rng.choice([0, 0.25, 0.5, 0.77, 1], rng.integers(1, 4))
    at = at * (1 if measure in ("threshold", "tp", "fp") else whole)
    ret = rng.choice(_MEASURES, 3, replace=False).tolist()
    script.add("show({})", "coords", "r", x=at.tolist(), input=measure, ret=ret)
    resampling = {"boot_n": 30, "boot_stratified": bool(rng.random() < 0.6)}
    method = {"method": "bootstrap"} if rng.random() < 0.3 else {}
    level = _pick(rng, 0.95, 0.9, 0.995)
    script.add("print({})", "ci_auc", "r", conf_level=level, **resampling, **method)
    if rng.random() < 0.15:
        focus = _pick(rng, "specificity", "sensitivity")
        method = {"method": focus, focus: 0.75 * whole}
    alternative = _pick(rng, "two.sided", "less", "greater")
    test = {"alternative": alternative, "conf_level": level, **resampling, **method}
    script.add("print({})", "roc_test", "r", "s", **test)
    other = frame.assign(y=frame["y"].array[::-1], b=frame["b"].array[::-1]).iloc[1:]
    variables = {"d": frame, "e": other.set_axis(pd.RangeIndex(1, len(frame)))}
    return Problem(script.text["r"], script.text["python"], variables | dict(frame.items()))


def run(rng, count):
    cut_short = []

    def same(theirs, ours):
        # pROC 1.19 fails on a replicate of one class, which its manual says is passed over.
        before, _, error = theirs.partition(R_ERROR)
        if "missing value where TRUE/FALSE needed" in error:
            cut_short.append(error)
            return ours.startswith(before) and "non-stratified" in ours[len(before) :]
        return theirs == ours

    yield from text_differences([_problem(rng) for _ in range(count)], same)
    print(f"roc: pROC failed midway in {len(cut_short)} problems, compared up to there")
