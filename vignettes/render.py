"""Render the vignettes: ``python vignettes/render.py [SCRIPT...]``.

A script is a docstring with its title, then cells. ``# %% [markdown]`` starts prose and ``# %%``
starts code, whose ``# R:`` lines give the same call in R. A page shows each code cell with what it
printed and the figures that it left open.
"""

import ast
import contextlib
import io
import re
import sys
import warnings
from pathlib import Path

import matplotlib as mpl

from rstyle import RStyleWarning

FOLDER = Path(__file__).resolve().parent
SCRIPTS = sorted(FOLDER.glob("[0-9]*.py"))


def _fenced(language: str, text: str) -> list[str]:
    return [f"```{language}\n{text}\n```"] if text.strip() else []


def _run(code: str, script: Path, line: int, namespace: dict[str, object]) -> str:
    """What a cell prints. It keeps its place in the script, which the `Call:` line reads."""
    out = io.StringIO()
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(out),
        warnings.catch_warnings(action="ignore"),
    ):
        warnings.simplefilter("always", RStyleWarning)
        warnings.showwarning = lambda text, *_, **__: print(f"Warning: {text}")
        exec(compile("\n" * line + code, str(script), "exec"), namespace)
    return out.getvalue().strip("\n")


def page(script: Path, figures: Path | None = None) -> str:
    """Run a vignette and return its Markdown. Its figures are saved if `figures` is a folder."""
    mpl.use("Agg")
    import matplotlib.pyplot as plt

    source = script.read_text(encoding="utf-8")
    title, _, lead = (ast.get_docstring(ast.parse(source)) or "").partition("\n")
    origin = f"This page is the output of [{script.name}]({script.name})."
    blocks = [f"# {title.removesuffix('.')}", lead.strip(), origin]
    namespace: dict[str, object] = {"__name__": "__main__"}
    marks = list(re.finditer(r"^# %%(.*)\n", source, re.MULTILINE))
    _run(source[: marks[0].start()], script, 0, namespace)
    count = 0
    for mark, stop in zip(marks, [*(m.start() for m in marks[1:]), len(source)], strict=True):
        cell = source[mark.end() : stop]
        if "[markdown]" in mark[1]:
            blocks.append(re.sub(r"^# ?", "", cell, flags=re.MULTILINE).strip())
            continue
        if in_r := re.findall(r"^# R: ?(.*)", cell, re.MULTILINE):
            blocks += _fenced("r", "\n".join(["# In R", *in_r]))
        blocks += _fenced("python", re.sub(r"^# R:.*\n", "", cell, flags=re.MULTILINE).strip())
        blocks += _fenced("text", _run(cell, script, source.count("\n", 0, mark.end()), namespace))
        for number in plt.get_fignums():
            count += 1
            name = f"{script.stem}_{count}.png"
            if figures is not None:
                plt.figure(number).savefig(figures / name, dpi=80)
            blocks.append(f"![Figure {count}](figures/{name})")
        plt.close("all")
    return "\n\n".join(filter(None, blocks)) + "\n"


if __name__ == "__main__":
    (FOLDER / "figures").mkdir(exist_ok=True)
    for path in [Path(name).resolve() for name in sys.argv[1:]] or SCRIPTS:
        for old in FOLDER.glob(f"figures/{path.stem}_*.png"):
            old.unlink()
        path.with_suffix(".md").write_text(page(path, FOLDER / "figures"), encoding="utf-8")
