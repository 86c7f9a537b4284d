"""anova, drop1, add1, step, profile intervals, influence, vif and broom's tables of lm and glm.

A printed digit can hang on rounding error, as where a term explains exactly nothing. A problem on
which rstyle differs is set aside, and counted, only if R's own printout changes at that word when
its rows are reordered and its predictors are moved in their last bits.

No problem is made where rstyle departs from R on purpose. So a model that may gain terms has all
its margins, as R's ``add1`` loses an interaction whose label it respells; a score test of added
terms has no offset, which R counts twice; and several responses have no weights, which R refuses.
"""

import re
import sys
from decimal import Decimal, InvalidOperation
from itertools import zip_longest

import numpy as np
import pandas as pd

from rstyle import RStyleError
from tests.differential.compare import Problem, text_differences
from tests.reference import R_ERROR, run_python, run_r

COUNT = 1000
_TERMS = ["x1", "x2", "x3", "f", "g", "log(pos)", "I(x1^2)", "x1:x2", "x1:f", "f:g", "flag"]
_FAMILIES = [
    ("binomial", "hit"),
    ('binomial(link="probit")', "hit"),
    ("binomial", "cbind(wins, losses)"),
    ('binomial(link="cloglog")', "cbind(wins, losses)"),
    ("quasibinomial", "cbind(wins, losses)"),
    ("poisson", "count"),
    ("quasipoisson", "count"),
    ('Gamma(link="log")', "size"),
    ("Gamma", "size"),
    ("gaussian", "y"),
]
_MEASURES = [
    "hatvalues", "rstandard", "rstudent", "cooks_distance", "dffits", "dfbetas", "dfbeta",
    "covratio",
]  # fmt: skip
_PERTURBATIONS = 12
_IN_ORDER = """in_order <- function(x) {
  rows <- order(as.integer(rownames(as.matrix(x))))
  if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows]
}
"""


def run(rng, count):
    problems = [_problem(rng) for _ in range(count)]
    printouts = zip(run_r([p.r_program() for p in problems]), map(_ours, problems), strict=True)
    suspects = [
        (p, *both) for p, both in zip(problems, printouts, strict=True) if not _agree(*both)
    ]
    shaken = [_shaken(p, rng).r_program() for p, *_ in suspects for _ in range(_PERTURBATIONS)]
    others = iter(run_r(shaken))
    real = [
        problem
        for problem, theirs, ours in suspects
        if not _is_noise(theirs, ours, [next(others) for _ in range(_PERTURBATIONS)])
    ]
    print(f"inference: R's own answer is noise in {len(suspects) - len(real)}", file=sys.stderr)
    yield from text_differences(real, _agree)


def _ours(problem):
    try:
        return run_python(problem.python, **problem.variables)
    except RStyleError:
        return R_ERROR


def _agree(theirs, ours):
    return theirs == ours or (R_ERROR in theirs and ours == R_ERROR)


def _shaken(problem, rng):
    frame = problem.variables["d"]
    frame = frame.assign(
        **{
            name: frame[name] * (1 + 4e-16 * rng.integers(-2, 3, len(frame)))
            for name in ("x1", "x2", "x3", "y")
        }
    )
    by_row = any(name in problem.python for name in _MEASURES)
    program = problem.r.replace("print(x) }", "print(in_order(x)) }") if by_row else problem.r
    return Problem(_IN_ORDER + program, "", {"d": frame.sample(frac=1, random_state=rng)})


def _is_noise(theirs, ours, shaken):
    """Whether R itself is unsteady at the first word whose meaning differs.

    One entry that is noise about 0 puts its whole column in scientific notation. So words that
    are one number in two notations are passed over, but they alone never make a problem noise.
    """
    words = theirs.split()
    pairs = enumerate(zip_longest(words, ours.split(), fillvalue=""))
    at = next((i for i, (a, b) in pairs if a != b and not _is_respelt(a, b)), None)
    return at is not None and any(s.split()[at : at + 1] != words[at : at + 1] for s in shaken)


def _is_respelt(first, second):
    """Whether one word is scientific and one is not, and they agree in all shared digits."""
    try:
        a, b = Decimal(first), Decimal(second)
        place = max(a.as_tuple().exponent, b.as_tuple().exponent)
        return (
            ("e" in first) != ("e" in second) and 0 not in (a, b) and 2 * abs(a - b) <= 10.0**place
        )
    except InvalidOperation, TypeError:
        return False


def _with_margins(terms):
    """The terms and the main effects of their interactions, main effects first."""
    mains = [part for term in terms for part in term.split(":")]
    return list(dict.fromkeys([*mains, *terms]))


def _frame(rng, by_row):
    n = 2000 if not by_row and rng.random() < 0.08 else int(rng.choice([25, 40, 80, 200]))
    x1, x2, x3 = rng.normal(size=(3, n))
    f, g = (rng.permutation(np.resize(list(levels), n)) for levels in ("abc", "uv"))
    signal = rng.normal(0, 0.4) * x1 + rng.normal(0, 0.3) * x2 + 0.4 * (f == "b")
    trials = rng.integers(3, 15, n)
    wins = rng.binomial(trials, 1 / (1 + np.exp(-signal)))
    frame = pd.DataFrame(
        {
            "y": (signal + rng.normal(size=n)) * 10.0 ** rng.integers(-2, 4),
            "y2": x2 + rng.normal(size=n),
            "y3": rng.normal(size=n),
            "hit": rng.binomial(1, 1 / (1 + np.exp(-signal))),
            "wins": wins,
            "losses": trials - wins,
            "count": rng.poisson(np.exp(1 + signal)),
            "size": rng.gamma(6, np.exp(signal / 3)),
            "x1": x1,
            "x2": x2 + 0.5 * x1,
            "x3": x3 * 10.0 ** rng.integers(-2, 4),
            "pos": rng.uniform(1, 5, n),
            "f": pd.Categorical(f, ordered=rng.random() < 0.2),
            "g": pd.Categorical(g),
            "flag": rng.random(n) < 0.5,
            "w": rng.integers(1, 4, n).astype(float),
            "w0": rng.integers(0, 6, n).astype(float),
        },
        index=range(1, n + 1),
    )
    if rng.random() < 0.2:
        frame.loc[rng.integers(1, n + 1, 2), str(rng.choice(["x1", "x2"]))] = np.nan
    return frame


def _pick(rng, *options):
    return options[rng.integers(len(options))]


def _problem(rng):
    is_glm = rng.random() < 0.55
    family, response = _pick(rng, *_FAMILIES) if is_glm else (None, "y")
    task = _pick(rng, "anova", "compare", "drop1", "add1", "step", "influence", "other")
    if not is_glm and task in ("anova", "compare") and rng.random() < 0.3:
        response = _pick(rng, "cbind(y, y2)", "cbind(y, y2, y3)")
    terms = [str(term) for term in rng.permutation(_TERMS)]
    size = int(rng.integers(1, 6))
    chosen, spare = terms[:size], terms[size : size + 3]
    if rng.random() < 0.1 and task != "other":
        chosen += ["x1", "x2", "I(x1 + x2)"]
    scoped = task == "add1" or (task in ("drop1", "step") and rng.random() < 0.6)
    if scoped:
        chosen = _with_margins(chosen)
        spare = [term for term in _with_margins(spare) if term not in chosen] or ["pos"]
    ending = _pick(rng, *[""] * 8, " - 1", " + offset(0.01 * pos)")
    extras = f", family={family}" * is_glm
    if "y2" not in response:
        extras += _pick(rng, *[""] * 4, ', weights="w"', ', weights="w0"')
    extras += _pick(rng, *[""] * 5, ", na_action=na_exclude", ', subset="pos > 1.5"')

    def fit(name, used):
        formula = f"{response} ~ {' + '.join(used) or 1}{ending}"
        return f'{name} = {"glm" if is_glm else "lm"}("{formula}", data=d{extras})\n'

    program = fit("fit", chosen)
    tests = ["", "F", "Chisq", *["LRT", "Rao"] * is_glm]
    if task in ("anova", "compare"):
        tests = [*tests, "Cp"] if is_glm or task == "compare" else [""]
    if task in ("add1", "step") and "offset" in ending:
        tests = tests[:4]
    if "y2" in response:
        tests = ["", "Wilks", "Hotelling-Lawley", "Roy", "Spherical"]
    test = _pick(rng, *tests)
    test = f', test="{test}"' if test else ""
    if task == "anova":
        program += f"print(anova(fit{test}{_pick(rng, '', '', ', dispersion=1.5' * is_glm)}))"
    elif task == "compare":
        program += fit("small", chosen[:-1]) + fit("large", chosen + spare[:2])
        models = _pick(rng, "small, fit", "small, fit, large", "large, fit", "fit, large, small")
        program += f"print(anova({models}{test}))"
    elif task in ("drop1", "add1", "step"):
        program += _selection(rng, task, chosen, spare if scoped else [], test)
    elif task == "influence":
        program += _influence(rng, is_glm)
    else:
        program += _other(rng, is_glm)
    return Problem(_in_r(program), program, {"d": _frame(rng, task == "influence")})


def _selection(rng, task, chosen, spare, test):
    options = test + _pick(rng, "", "", "", ", k=3.5", ", scale=2")
    upper = f'"~ . + {" + ".join(spare)}"'
    if task == "drop1":
        scope = ', "~ ."' if spare else ""
        return f"print(drop1(fit{scope}{options}))"
    if task == "add1":
        return f"print(add1(fit, {upper}{options}))"
    scope = (
        _pick(rng, f", {upper}", f', dict(lower="~ {chosen[0]}", upper={upper})') if spare else ""
    )
    directions = ("both", "forward", "backward") if spare else ("backward",)
    direction = _pick(rng, "", "", *(f', direction="{name}"' for name in directions))
    return f"best = step(fit{scope}{direction}{options})\nprint(best)\nrprint(best.anova)"


def _influence(rng, is_glm):
    kind = f'rstandard(fit, type="{"pearson" if is_glm else "predictive"}")'
    return f"rprint({_pick(rng, kind, *(f'{name}(fit)' for name in _MEASURES))})"


def _other(rng, is_glm):
    profiles = [
        "confint(fit)",
        "confint(fit, 1, level=0.9)",
        "confint(fit, level=0.99)",
        'confint(fit, test="Rao")',
    ]
    tables = ["vif(fit)", "tidy(fit, conf_int=True)", "glance(fit)", "extractAIC(fit, k=3)"]
    return f"rprint({_pick(rng, *tables, *profiles * is_glm)})"


_R_PRINT = """
as_na <- function(x) { if (is.numeric(x)) x[is.nan(x)] <- NA; x }
rprint <- function(x) {
  if (identical(class(x), "data.frame")) x[] <- lapply(x, as_na)
  print(as_na(x))
}
"""


def _in_r(program):
    """The same program in R, where NaN is made to print as NA, as `rprint` shows it."""
    program = re.sub(r'"([^"]*~[^"]*)"', r"\1", program)
    program = re.sub(r'(weights|subset)="([^"]*)"', r"\1=\2", program)
    program = re.sub(r"\b(tidy|glance)\((.*)\)\)", r"as.data.frame(broom::\1(\2)))", program)
    for ours, theirs in {
        "dict(": "list(",
        "vif(": "car::vif(",
        "best.anova": "best$anova",
        "True": "TRUE",
        "_": ".",
    }.items():
        program = program.replace(ours, theirs)
    return f"{_R_PRINT}{program}\n"
