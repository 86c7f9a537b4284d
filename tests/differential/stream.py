"""Random runs of the generators, and random points of the distributions."""

import numpy as np

from tests.differential.compare import Problem, text_differences

COUNT = 600


def draws(rng):
    n = int(rng.choice([1, 7, 300, 5000]))
    size = int(rng.choice([2, 30, 64, 250, 5000, 70000]))
    prob = (
        rng.integers(0, 4, min(size, 400))
        + (rng.random() < 0.5) * rng.random(min(size, 400))
        + (np.arange(min(size, 400)) < 2)
    )
    few = min(n, np.count_nonzero(prob))
    return rng.choice(
        [
            f"runif({n})",
            f"rnorm({n}, 3, 2)",
            f"rexp({n}, 0.3)",
            f"rpois({n}, {10 ** rng.uniform(-1, 4):.4f})",
            f"rbinom({n}, {int(10 ** rng.uniform(0, 5))}, {rng.random():.3f})",
            f"sample({size}, {min(n, size)})",
            f"sample({size}, {n}, TRUE)",
            f"sample({len(prob)}, {n}, TRUE, p)",
            f"sample({len(prob)}, {few}, FALSE, p)",
        ]
    ), prob


def problem(rng):
    if rng.random() < 0.6:
        (call, prob), seed = draws(rng), rng.integers(-(10**9), 10**9)
        return Problem(
            f"set.seed({seed}); x <- {call}; cat(sprintf('%.17g', c(x, runif(1))), sep = '\\n')",
            f"set_seed({seed}); x = {call}\nfor v in [*x, *runif(1)]: print('%.17g' % v)",
            {"p": prob},
        )
    name = rng.choice(["pnorm", "qnorm", "pt", "qt", "pf", "qf", "pchisq", "qchisq"])
    lower, logged = rng.random(2) < 0.5
    x = 10 ** rng.uniform(-3, 2.5, 5) * (rng.choice([-1, 1]) if name in ("pnorm", "pt") else 1)
    if name[0] == "q":
        x = -(10 ** rng.uniform(-3, 1, 5)) if logged else rng.uniform(1e-3, 1, 5)
    df = "".join(
        f", {10 ** rng.uniform(0, 3):.1f}" for _ in range({"norm": 0, "f": 2}.get(name[1:], 1))
    )
    return Problem(
        f"print({name}(x{df}, lower.tail = {str(lower).upper()}, log.p = {str(logged).upper()}))",
        f"rprint({name}(x{df}, lower_tail={lower}, log_p={logged}))",
        {"x": x},
    )


def run(rng, count):
    problems = [problem(rng) for _ in range(count)]
    return text_differences(
        [
            p._replace(python=p.python.replace("TRUE", "True").replace("FALSE", "False"))
            for p in problems
        ]
    )
