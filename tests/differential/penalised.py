"""glmnet and cv.glmnet at ``thresh = 1e-20``: paths, predictions and curves to five digits.

On a wide multinomial problem R can need over ten million passes, and cuts its path short when they
run out. So it gets a budget. If that runs out, the fits that it reached are compared, and all of
ours, each fold's too, are held to the optimality conditions. The run counts the problems that were
not compared in full.

Where classes or fits tie, the 1e-10 that R leaves unconverged decides a class or `lambda.min`. So a
value of a curve that differs is put to R again at ``thresh = 1e-30``, with the rows in several
orders. It must equal that answer, unless the answer changes with the order.
"""

import json
import warnings
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse
from scipy.special import expit

from rstyle import RStyleError, cv_glmnet, glmnet, set_seed
from tests.models.penalised.optimality import worst_violation
from tests.reference import R_ERROR, r_literal, run_r

COUNT = 200
DIGITS = 1e-5
OPTIMAL = 1e-7
CURVE = ("cvm", "cvsd", "index")
NO_FIT = "R reached not even the first fit, so only the optimality conditions were checked"
ROUNDED = "rounding ended R's path, so only its fits were compared"
REORDERED = "R's converged curve changes with the order of the rows, so those values were left out"
ORDERS = 12
BY_ROW = {"x", "y", "weights", "offset", "foldid"}
VALIDATION = ("type_measure", "nfolds", "grouped", "alignment")
MEASURES = {
    "gaussian": ["mse", "mae", "deviance"],
    "binomial": ["deviance", "class", "auc", "mse", "mae"],
    "poisson": ["deviance", "mse", "mae"],
    "multinomial": ["deviance", "class", "mse", "mae"],
}
R_PROGRAM = """
glmnet.control({control})
set.seed({seed})
unreached <- numeric()
result <- withCallingHandlers({function}({arguments}), warning = function(w) {{
  step <- sub(".*Convergence for ([0-9]+)th lambda.*", "\\\\1", conditionMessage(w))
  if (step != conditionMessage(w)) unreached <<- c(unreached, as.numeric(step))
}})
fit <- if (inherits(result, "cv.glmnet")) result$glmnet.fit else result
if (fit$jerr == -1) stop("{no_fit}")
coefficients <- coef(fit)
if (!is.list(coefficients)) coefficients <- list(coefficients)
s <- sqrt(prod(tail(head(fit$lambda, 3), 2)))
cat(jsonlite::toJSON(list(
  lambda = fit$lambda, dev_ratio = fit$dev.ratio, nulldev = fit$nulldev, df = fit$df,
  coefficients = unlist(lapply(coefficients, as.numeric), use.names = FALSE),
  predictions = as.numeric(predict(fit, x, s = s, type = "response", newoffset = {offset})),
  cvm = as.numeric(result$cvm), cvsd = as.numeric(result$cvsd), index = as.numeric(result$index),
  nzero = as.numeric(result$nzero), unreached = unreached,
  cut_short = fit$jerr < 0 && fit$jerr > -10000
), digits = NA))
glmnet.control(factory = TRUE)
"""


def random_data(rng, family):
    wide = rng.random() < 0.2
    rows = int(rng.integers(50, 70) if wide else rng.integers(80, 200))
    columns = int(rng.integers(80, 130) if wide else rng.integers(2, 16))
    shared = rng.choice([0, 0.3, 0.8])
    x = np.sqrt(1 - shared) * rng.normal(size=(rows, columns))
    x += np.sqrt(shared) * rng.normal(size=(rows, 1))
    is_sparse = rng.random() < 0.2
    if is_sparse:
        x *= rng.random(x.shape) < 0.4
    classes = int(rng.integers(2, 6)) if family == "multinomial" else 1
    link = x[:, :3] @ rng.normal(size=(min(columns, 3), classes)) * 0.6
    if family == "gaussian":
        y = (link[:, 0] + rng.normal(size=rows) + rng.normal()) * 10 ** rng.uniform(-2, 3)
    elif family == "poisson":
        y = rng.poisson(np.exp(0.6 * link[:, 0] + rng.uniform(0, 2))).astype(float)
    elif family == "binomial" and rng.random() < 0.25:
        trials = rng.integers(1, 6, rows)
        successes = rng.binomial(trials, expit(link[:, 0]))
        y = np.column_stack([trials - successes, successes]).astype(float)
    elif family == "binomial":
        y = (rng.random(rows) < expit(link[:, 0])).astype(float)
    else:
        y = (link + rng.gumbel(size=link.shape)).argmax(axis=1)
    x = (x + (0 if is_sparse else rng.normal(size=columns))) * 10 ** rng.uniform(-0.5, 0.5, columns)
    if columns > 3 and rng.random() < 0.15:
        x[:, -1] = 0 if is_sparse else 2.5
    return (sparse.csc_array(x) if is_sparse else x), y, classes


def random_problem(rng):
    """The function to call and its arguments."""
    family = str(rng.choice(list(MEASURES), p=[0.35, 0.25, 0.2, 0.2]))
    x, y, classes = random_data(rng, family)
    rows, columns = x.shape
    factors = rng.uniform(0.3, 3, columns)
    factors[0] *= rng.random() < 0.5
    optional = {
        "weights": (0.3, rng.uniform(0.2, 3, rows)),
        "offset": (0.25, 0.3 * rng.normal(size=(rows, classes)).squeeze()),
        "penalty_factor": (0.3, factors),
        "standardize": (0.25, False),
        "intercept": (0.15, False),
        "nlambda": (0.7, int(rng.integers(6, 40))),
        "lambda_min_ratio": (0.3, float(10 ** rng.uniform(-2, -1))),
        "lambda_": (0.15, 10 ** rng.uniform(-2, 0, 6) * (y.std() if family == "gaussian" else 0.5)),
        "lower_limits": (0.1 * (classes == 1), float(rng.choice([0, -0.1]))),
        "upper_limits": (0.1 * (classes == 1), rng.uniform(0.05, 1, columns)),
        "exclude": (0.1 * (columns > 3), 2),
        "dfmax": (0.05, columns // 2 + 1),
    }
    arguments = {"x": x, "y": y, "family": family, "alpha": float(rng.choice([1, 1, 0.5, 0.1, 0]))}
    arguments |= {name: value for name, (share, value) in optional.items() if rng.random() < share}
    if "dfmax" in arguments:
        arguments["pmax"] = columns
    (extra,) = rng.spawn(1)
    if family == "multinomial" and extra.random() < 0.25:
        arguments["y"] = np.eye(classes)[y] + extra.poisson(0.4, (rows, classes))
    if rng.random() < 0.6:
        return glmnet, arguments
    return cv_glmnet, arguments | {
        "type_measure": str(rng.choice(MEASURES[family])),
        "nfolds": int(rng.integers(3, 7)),
        "grouped": bool(rng.random() < 0.8),
        "alignment": "fraction" if rng.random() < 0.1 and "lambda_" not in arguments else "lambda",
    }


def r_program(function, arguments, seed, control="thresh = 1e-20, maxit = 1e6"):
    x = arguments["x"]
    matrix = (
        f"as({r_literal(x.toarray())}, 'CsparseMatrix')" if sparse.issparse(x) else r_literal(x)
    )
    others = [
        f"{name.rstrip('_').replace('_', '.')} = {r_literal(value)}"
        for name, value in arguments.items()
        if name != "x"
    ]
    return f"x <- {matrix}" + R_PROGRAM.format(
        seed=seed,
        control=control,
        no_fit=NO_FIT,
        function=function.__name__.replace("_", "."),
        arguments=", ".join(["x", *others]),
        offset=r_literal(arguments["offset"]) if "offset" in arguments else "NULL",
    )


def our_answer(function, arguments, seed):
    set_seed(seed)
    with warnings.catch_warnings(action="ignore"):
        result = function(**arguments)
    fit = getattr(result, "glmnet_fit", result)
    tables = fit.coef()
    tables = tables.values() if isinstance(tables, dict) else [tables]
    s = np.sqrt(fit.lambda_[1] * fit.lambda_[2])
    predictions = fit.predict(arguments["x"], s, "response", newoffset=arguments.get("offset"))
    answer = {
        "lambda": fit.lambda_,
        "dev_ratio": fit.dev_ratio,
        "nulldev": [fit.nulldev],
        "coefficients": np.array([table.to_numpy().T for table in tables]),
        "df": fit.df,
        "predictions": predictions.to_numpy().ravel("F"),
    }
    if result is not fit:
        answer |= {"cvm": result.cvm, "cvsd": result.cvsd, "nzero": result.nzero}
        answer |= {"index": result.index["Lambda"]}
    return answer


def ended_by_rounding(ours, theirs):
    """With a limit at zero, glmnet ends a path where its deviance rises, even by one last bit."""
    rise = np.diff(theirs["dev_ratio"])[-1]
    return -1e-13 < rise < 0 and len(ours["lambda"]) > len(theirs["lambda"])


def first_fits(answer, count):
    by_fit = {"lambda", "dev_ratio", "df", "cvm", "cvsd", "nzero"}
    cut = {name: values[:count] if name in by_fit else values for name, values in answer.items()}
    return cut | {"coefficients": answer["coefficients"][:, :count]}


def folds_of(arguments, seed):
    set_seed(seed)
    with warnings.catch_warnings(action="ignore"):
        return cv_glmnet(**arguments).foldid


def on_rows(arguments, rows):
    return arguments | {name: arguments[name][rows] for name in arguments.keys() & BY_ROW}


def every_path(function, arguments, seed):
    """The fit of all the rows, and that without each fold, each with its arguments."""
    whole = {name: value for name, value in arguments.items() if name not in VALIDATION}
    parts = [whole]
    with warnings.catch_warnings(action="ignore"):
        if function is cv_glmnet:
            folds = folds_of(arguments, seed)
            parts += [on_rows(whole, folds != fold) for fold in np.unique(folds)]
        return [(glmnet(**part), part) for part in parts]


def breach(paths):
    worst = max(worst_violation(fit, **part) for fit, part in paths)
    return None if worst < OPTIMAL else f"a fit breaches the optimality conditions by {worst:.2g}"


def surely_reached(paths, theirs):
    """R does not say which fold fell short, so a curve counts only as far as every fold got."""
    if not (reached := min(theirs["unreached"]) - 1):
        return 0
    least = max(fit.lambda_[:reached][-1] for fit, _ in paths)
    return min(reached, np.count_nonzero(paths[0][0].lambda_ >= least))


def unfinished_difference(problem, ours, theirs):
    """The comparison for a problem in which one of R's paths ran out of passes."""
    paths = every_path(*problem)
    if found := breach(paths):
        return found
    shared, count = surely_reached(paths, theirs), len(theirs["lambda"])
    if theirs["cut_short"][0]:  # If only a fold fell short, the paths must end alike.
        ours = first_fits(ours, count)
    for name in ours.keys() & {"cvm", "cvsd"}:
        ours[name], theirs[name] = ours[name][:shared], theirs[name][:shared]
    left_out = ("index", "predictions") if count < 3 else ("index",)
    return first_difference({k: v for k, v in ours.items() if k not in left_out}, theirs)


def first_difference(ours, theirs):
    for name, values in ours.items():
        a, b = np.asarray(values, dtype=float), np.array(theirs[name], dtype=float)
        if a.size != b.size:
            return f"{name} has {a.size} values, and R's has {b.size}"
        b = b.reshape(a.shape)
        # Each fit's coefficients count against the largest of that fit.
        largest = abs(b).max(axis=(0, 2), keepdims=True) if a.ndim == 3 else abs(b).max()
        scale = abs(b) if name in ("lambda", "cvm", "cvsd") else largest
        rounding = 1e-14 if name == "dev_ratio" else 1e-12 * abs(b).max()  # It is 1 less a ratio.
        excess = abs(a - b) - DIGITS * scale - rounding
        if not (excess <= 0).all():
            at = np.unravel_index(excess.argmax(), a.shape)
            return f"{name}{list(map(int, at))} is {a[at]:.9g}, and R's is {b[at]:.9g}"
    return None


def difference_from(output, function, arguments, number):
    """The first difference, or None; and why the comparison was not in full, or None."""
    try:
        ours = our_answer(function, arguments, number)
    except RStyleError as error:
        return (None, "both refused") if R_ERROR in output else (f"rstyle refused: {error}", None)
    if NO_FIT in output:
        return breach(every_path(function, arguments, number)), NO_FIT
    if R_ERROR in output:
        return output, None
    theirs, reason = json.loads(output), None
    if theirs["unreached"]:
        difference = unfinished_difference((function, arguments, number), ours, theirs)
        return difference, "R ran out of passes, so the optimality conditions checked the rest"
    if ended_by_rounding(ours, theirs):
        ours, reason = first_fits(ours, len(theirs["lambda"])), ROUNDED
    difference = first_difference(ours, theirs)
    if difference and difference.startswith(CURVE):
        differences, reasons = zip(*by_fold(function, arguments, number), strict=True)
        if ROUNDED in reasons:
            rest = first_difference({k: v for k, v in ours.items() if k not in CURVE}, theirs)
            reason = "rounding ended a fold's path in R, so the folds' fits stood for the curve"
            return next(filter(None, [rest, *differences]), None), reason
        difference, changes = converged_difference(arguments, number, ours, theirs)
        return difference, REORDERED if changes else reason
    return difference, reason


def converged_curves(arguments, number):
    """R's curves at its tightest threshold, in several orders of the rows, as far as each got."""
    rng, folds = np.random.default_rng(number), folds_of(arguments, number)
    orders = [rng.permutation(len(folds)) for _ in range(ORDERS)]
    problems = [on_rows(arguments | {"foldid": folds}, order) for order in orders]
    control, paths = "thresh = 1e-30, maxit = 1e5", every_path(cv_glmnet, arguments, number)
    outputs = run_r([r_program(cv_glmnet, problem, number, control) for problem in problems])
    curves = [json.loads(output) for output in outputs if R_ERROR not in output]
    for curve in (curve for curve in curves if curve["unreached"]):
        count = surely_reached(paths, curve)
        curve |= {"cvm": curve["cvm"][:count], "cvsd": curve["cvsd"][:count], "index": []}
    return curves


def converged_difference(arguments, number, ours, theirs):
    """The first difference once R has converged, and whether the rows' order changed a value."""
    curves, changes = converged_curves(arguments, number), False
    ours, theirs = dict(ours), dict(theirs)
    for name in (name for name in CURVE if len(ours[name]) == len(theirs[name])):
        mine, settled = np.array(ours[name], dtype=float), np.array(theirs[name], dtype=float)
        kept = np.full(len(mine), True)
        for at in np.flatnonzero(abs(mine - settled) > DIGITS * abs(settled)):
            if answers := [curve[name][at] for curve in curves if at < len(curve[name])]:
                settled[at], kept[at] = answers[0], np.ptp(answers) <= DIGITS * abs(answers[0])
        ours[name], theirs[name], changes = mine[kept], settled[kept], changes or not kept.all()
    return first_difference({k: v for k, v in ours.items() if np.size(v)}, theirs), changes


def by_fold(function, arguments, number):
    """The comparison of the fit without each fold."""
    parts = [part for _, part in every_path(function, arguments, number)[1:]]
    outputs = run_r([r_program(glmnet, part, number) for part in parts])
    pairs = zip(outputs, parts, strict=True)
    return [difference_from(output, glmnet, part, number) for output, part in pairs]


def run(rng, count):
    problems = [(*random_problem(rng), number) for number in range(count)]
    programs = [r_program(*problem) for problem in problems]
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(run_r, [programs[: count // 2], programs[count // 2 :]])
    apart = defaultdict(list)
    for (function, arguments, number), output in zip(problems, first + second, strict=True):
        difference, reason = difference_from(output, function, arguments, number)
        if reason:
            apart[reason].append(number)
        if difference:
            shown = {name: getattr(v, "shape", v) for name, v in arguments.items()}
            sparsity = "sparse " * sparse.issparse(arguments["x"])
            yield f"problem {number}: {sparsity}{function.__name__}({shown})\n{difference}"
    print(f"penalised: {count - sum(map(len, apart.values()))} of {count} compared in full")
    for reason, numbers in apart.items():
        print(f"penalised: in {len(numbers)}, {reason}: problems {numbers}")
