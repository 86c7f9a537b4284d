"""Random data through `summary`, `rstr`, `table`, `factor`, `cut`, `write_csv` and `t_test`."""

import numpy as np

from tests.differential import values
from tests.differential.compare import Problem, text_differences

COUNT = 1500
LETTERS = list("aAbBeEzZ019 _-.<+(éÉèöÖñçßøæł")


def problem(rng):
    n = int(rng.choice([2, 3, 6, 7, 11, 16, 40]))
    x, d = values.vector(rng, n), values.frame(rng, n, rng.integers(1, 7))
    groups = {
        name: values.vector(rng, n, rng.choice(["logical", "character", "factor"]))
        for name in "abg"
    }
    u, v = rng.normal(size=(2, n)) * 10.0 ** rng.integers(-4, 6) + rng.choice([0, 1, 50])
    words = np.array(["".join(rng.choice(LETTERS, rng.integers(1, 4))) for _ in range(n)])
    na, k = rng.choice(["no", "ifany", "always"]), rng.integers(2, 6)
    side, paired = rng.choice(["two.sided", "less", "greater"]), rng.choice(["paired", "var.equal"])
    # R loses the text "NA", and takes a column of "" or "-1" for numbers; rstyle does not.
    e = d.drop(columns=[c for c in d if d[c].astype(object).isin(["NA", "", "b\\s"]).any()]).assign(
        u=u
    )
    form = rng.choice(["csv", "table"])
    choices = [
        ("print(summary(x))", "print(summary(x))", {"x": x}),
        ("print(summary(d))", "print(summary(d))", {"d": d}),
        ("str(x)", "rstr(x)", {"x": x}),
        ("str(d)", "rstr(d)", {"d": d}),
        (f"table(a, useNA = '{na}')", f"print(table(a, useNA='{na}'))", groups),
        (f"table(a, b, useNA = '{na}')", f"print(table(a, b, useNA='{na}'))", groups),
        ("table(a, b, g)", "print(table(a, b, g))", groups),
        ("factor(words)", "rprint(factor(words))", {"words": words}),
        (f"cut(u, {k})", f"rprint(cut(u, {k}))", {"u": u}),
        ("write.csv(d)", "write_csv(d)", {"d": d}),
        ("write.table(d)", "write_table(d)", {"d": d}),
        (
            f"write.{form}(e, 'f'); str(read.{form}('f'))",
            f"write_{form}(e, 'f'); rstr(read_{form}('f'))",
            {"e": e},
        ),
        (f"t.test(u, v, '{side}')", f"print(t_test(u, v, '{side}'))", {"u": u, "v": v}),
        (
            f"t.test(u, v, {paired} = TRUE)",
            f"print(t_test(u, v, {paired.replace('.', '_')}=True))",
            {"u": u, "v": v},
        ),
    ]
    return Problem(*choices[rng.integers(len(choices))])


def run(rng, count):
    return text_differences([problem(rng) for _ in range(count)])
