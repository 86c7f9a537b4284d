"""Machines of every type and kernel, and tuning, against e1071.

Support vectors, labels and printouts must be the same, and other numbers within 1e-6. A problem
that differs is run again in R with the last bit of its inputs changed. Only if R's own answer then
moves does it count as noise, and its decision values must still be within the solver's tolerance.
"""

import json
import warnings

import numpy as np
import pandas as pd

import rstyle
from tests.differential.compare import Problem, text_differences
from tests.reference import R_ERROR, r_literal, run_python, run_r

COUNT = 300
TYPES = ["C-classification"] * 3 + ["eps-regression"] * 2
TYPES += ["nu-classification", "nu-regression", "one-classification"]
SHAKES = 8

REPORT = """
p <- predict(fit, new, decision.values = TRUE, probability = fit$compprob)
cat(jsonlite::toJSON(digits = I(17), list(
  text = paste0(capture.output(print(summary(fit))), "\\n", collapse = ""),
  index = fit$index, labels = if (fit$type < 3) as.character(c(fitted(fit), p)) else list(),
  decisions = c(fit$decision.values, attr(p, "decision.values")),
  numbers = c(fit$rho, if (fit$type > 2) p, attr(p, "probabilities"), runif(1))
)))
"""


def random_frame(rng, rows, kind):
    """Predictors that are smooth, rounded, few-valued or factors; and a noisy response."""
    columns = {}
    for j in range(rng.integers(1, 7)):
        values = rng.normal(rng.normal(0, 2), np.exp(rng.normal(0, 0.5)), rows)
        columns[f"x{j}"] = [values, values.round(1), (2 * values).round()][rng.integers(3)]
    x = np.column_stack(list(columns.values()))
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    signal = x @ rng.normal(size=x.shape[1]) + np.sin(2 * x[:, 0])
    signal += rng.normal(0, rng.choice([0.1, 0.5, 2]), rows)
    if rng.random() < 0.3:
        columns["f"] = pd.Categorical(rng.permutation(np.resize(["u", "v", "w"], rows)))
    if kind.endswith("regression"):
        columns["y"] = 3 * signal + 10
    elif kind != "one-classification":
        classes = rng.choice([2, 2, 3, 4, 7])
        codes = np.argsort(np.argsort(signal)) * classes // rows
        columns["y"] = pd.Categorical(rng.permutation([*"abcdefg"])[codes])
    return pd.DataFrame(columns, index=range(1, rows + 1))


def random_options(rng, kind, frame):
    options = {"type": kind, "kernel": str(rng.choice(["radial"] * 3 + ["lin", "poly", "sig"]))}
    choices = {
        "cost": float(f"{10 ** rng.uniform(-1.5, 1.5):.2g}"),
        "gamma": float(f"{10 ** rng.uniform(-2, 0):.2g}"),
        "nu": round(rng.uniform(0.1, 0.7), 2),
        "epsilon": round(rng.uniform(0, 0.5), 2),
        "coef0": round(rng.uniform(-1, 1), 1),
        "degree": float(rng.integers(1, 5)),
    }
    options |= {name: value for name, value in choices.items() if rng.random() < 0.6}
    if rng.random() < 0.15:
        options["shrinking"] = False
    if rng.random() < 0.15:
        options["tolerance"] = float(rng.choice([1e-2, 1e-5]))
    if rng.random() < 0.15 and options["kernel"] == "radial":
        options["scale"] = False
    if rng.random() < 0.2 and kind != "one-classification":
        options["probability"] = True
    if rng.random() < 0.3 and kind == "C-classification":
        weights = {frame["y"].iloc[0]: round(rng.uniform(0.2, 4), 1)}
        options["class_weights"] = "inverse" if rng.random() < 0.3 else weights
    return options


def spelt(options):
    """The arguments as R code and as Python code. A dict goes in the variable `w`."""

    def r_value(value):
        if isinstance(value, list):
            return f"c({', '.join(map(r_value, value))})"
        return repr(value) if isinstance(value, float) else r_literal(value)

    r, python, setup = [], [], ["", ""]
    for name, value in options.items():
        if isinstance(value, dict):
            setup = [f"w <- c({', '.join(f'{k} = {v}' for k, v in value.items())})\n"]
            setup.append(f"w = {value!r}\n")
        r.append(f"{name.replace('_', '.')} = {'w' if isinstance(value, dict) else r_value(value)}")
        python.append(f"{name}={'w' if isinstance(value, dict) else repr(value)}")
    return ", ".join(r), ", ".join(python), setup


def machine_problem(rng):
    kind = str(rng.choice(TYPES))
    rows = int(rng.choice([30, 60, 150, 400, 1300], p=[0.25, 0.3, 0.25, 0.15, 0.05]))
    frame = random_frame(rng, rows + 10, kind)
    new, frame = frame.iloc[rows:].reset_index(drop=True), frame.iloc[:rows].copy()
    options = random_options(rng, kind, frame)
    if rng.random() < 0.25:
        options["cross"] = float(rng.integers(2, 8))
    if rng.random() < 0.15 and "y" in frame:  # With no response, e1071 fails on an NA.
        frame.loc[rng.integers(1, rows, 2), "x0"] = np.nan
    r, python, setup = spelt(options)
    formula, seed = "y ~ ." if "y" in frame else "~.", rng.integers(10**6)
    return Problem(
        f"{setup[0]}set.seed({seed})\nfit <- svm({formula}, data = d, {r})\n{REPORT}",
        f"{setup[1]}set_seed({seed})\nkeep(svm({formula!r}, data=d, {python}))",
        {"d": frame, "new": new},
    )


def our_report(problem):
    fits = []
    run_python(problem.python, keep=fits.append, **problem.variables)
    (fit,) = fits
    p = fit.predict(problem.variables["new"], decision_values=True, probability=fit.compprob)
    labels = [] if fit.type > 2 else [*fit.fitted, *p.fit]
    extras = p.fit if fit.type > 2 else [] if p.probabilities is None else p.probabilities
    columns = [np.ravel(values, order="F") for values in (fit.decision_values, p.decision_values)]
    return {
        "text": [fit.summary().format()],
        "index": fit.index.tolist(),
        "labels": [label if isinstance(label, str) else str(label).upper() for label in labels],
        "decisions": np.concatenate(columns),
        "numbers": np.concatenate([fit.rho, np.ravel(extras, order="F"), rstyle.runif(1)]),
    }


def distance(first, second):
    """The largest difference, relative to the largest value where that is above 1."""
    a, b = (np.array(values, dtype=float) for values in (first, second))
    return np.abs(a - b).max() / max(1, np.abs(a).max()) if a.shape == b.shape else np.inf


def disagreements(first, second):
    exact = [key for key in ("text", "index", "labels") if first[key] != second[key]]
    return exact + [
        k for k in ("decisions", "numbers") if not distance(first[k], second[k]) <= 1e-6
    ]


def shaken(problem, rng):
    """The problem with its training values moved by a unit in the last place."""
    frame = problem.variables["d"].copy()
    for name in frame.select_dtypes(float):
        frame[name] *= 1 + rng.integers(-1, 2, len(frame)) * 2.0**-52
    return problem._replace(variables={**problem.variables, "d": frame})


def machine_differences(rng, count):
    problems = [machine_problem(rng) for _ in range(count)]
    suspects, refused = [], 0
    for problem, text in zip(problems, run_r([p.r_program() for p in problems]), strict=True):
        try:
            ours = our_report(problem)
        except rstyle.RStyleError as error:
            refused += 1
            if R_ERROR not in text:
                yield f"{problem.python}\nrstyle refused: {error}"
            continue
        if R_ERROR in text:
            yield f"{problem.python}\n{text}"
        elif disagreements(theirs := json.loads(text), ours):
            suspects.append((problem, theirs, ours))

    programs = [shaken(p, rng).r_program() for p, _, _ in suspects for _ in range(SHAKES)]
    repeats, noisy = iter(run_r(programs)), 0
    for problem, theirs, ours in suspects:
        again = [json.loads(next(repeats)) for _ in range(SHAKES)]
        moved = {key for other in again for key in disagreements(theirs, other)}
        spread = max(distance(theirs["decisions"], other["decisions"]) for other in again)
        gap, keys = distance(theirs["decisions"], ours["decisions"]), disagreements(theirs, ours)
        if moved.issuperset(keys) and gap <= max(1e-3, spread):
            noisy += 1
        else:
            yield f"{problem.python}\n{keys} differ, decisions by {gap:.2g}; R's own: {spread:.2g}"
    print(f"svm: of {count} machines, both refuse {refused}, and {noisy} are noise in e1071 itself")


def tuning_problem(rng):
    kind = str(rng.choice(TYPES))
    frame = random_frame(rng, int(rng.choice([40, 70, 150])), kind)
    options = random_options(rng, kind, frame)
    options.pop("class_weights", None)
    if frame.shape[1] == 1:  # e1071 cannot split a frame of one column.
        frame["z"] = rng.normal(size=len(frame))
    grids = {"cost": (-1, 1.5), "gamma": (-2, 0), "epsilon": (-2, -0.5), "nu": (-1, -0.5)}
    for name in rng.choice([*grids], rng.integers(0, 3), replace=False):
        values = 10 ** rng.uniform(*grids[name], rng.integers(2, 4))
        options[str(name)] = [float(f"{value:.2g}") for value in values]
    control = [
        {},
        {"cross": float(rng.integers(2, 8))},
        {"sampling": "fix", "fix": round(rng.uniform(0.5, 0.9), 2)},
        {"sampling": "boot", "nboot": 4.0, "boot_size": round(rng.uniform(0.7, 1.2), 2)},
        {"cross": 3.0, "nrepeat": 2.0},
    ][rng.integers(5)]
    if rng.random() < 0.3 and sum(isinstance(value, list) for value in options.values()) == 2:
        control["random"] = 3.0
    (r, python, _), (r_control, python_control, _) = spelt(options), spelt(control)
    formula, seed = "y ~ ." if "y" in frame else "~.", rng.integers(10**6)
    r_data, python_data = f"{formula}, data = d", f"{formula!r}, data=d"
    if "y" in frame and "f" not in frame and rng.random() < 0.3:
        r_data = python_data = "x, y"
    show = "print(summary(a))\nprint(a$best.model)\nprint(runif(1))\n"
    return Problem(
        f"x <- d[names(d) != 'y']; y <- d$y\nset.seed({seed})\n"
        f"a <- tune.svm({r_data}, {r}, tunecontrol = tune.control({r_control}))\n{show}",
        f"x, y = d.drop(columns='y', errors='ignore'), d.get('y')\nset_seed({seed})\n"
        f"a = tune_svm({python_data}, {python}, tunecontrol=tune_control({python_control}))\n"
        "print(summary(a))\nprint(a.best_model)\nrprint(runif(1))\n",
        {"d": frame},
    )


def run(rng, count):
    with warnings.catch_warnings(action="ignore"):
        yield from machine_differences(rng, count)
    yield from text_differences([tuning_problem(rng) for _ in range(count // 3)])
