"""The package as a whole: its names, its imports, its README and its vignettes."""

import builtins
import inspect
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import rstyle
from tests.reference import run_python

ROOT = Path(__file__).parents[1]
RENDER = runpy.run_path(str(ROOT / "vignettes" / "render.py"))
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def keywords(name):
    """The names that a function takes by keyword, or [] if it takes any."""
    if not inspect.isfunction(function := getattr(rstyle, name)):
        return []
    parameters = inspect.signature(function).parameters.values()
    is_open = any(p.kind == p.VAR_KEYWORD for p in parameters)
    return [] if is_open else [p.name for p in parameters if p.kind != p.VAR_POSITIONAL]


def test_import_star_shadows_no_builtin():
    assert not set(rstyle.__all__) & set(dir(builtins))


def test_every_public_name_has_an_example():
    assert [name for name in rstyle.__all__ if ">>>" not in getattr(rstyle, name).__doc__] == []


@pytest.mark.parametrize("name", list(filter(keywords, rstyle.__all__)))
def test_a_misspelt_argument_is_refused(name):
    longest = max(keywords(name), key=len)
    with pytest.raises(TypeError, match=f"no argument '{longest}q'. Did you mean '{longest}'"):
        getattr(rstyle, name)(**{f"{longest}q": 1})


def test_regression_loads_nothing_heavy():
    program = """
import sys
from rstyle import *
mtcars = data("mtcars")
str(summary(lm("mpg ~ disp + hp", data=mtcars))), str(summary(glm("am ~ wt", binomial, mtcars)))
sample(10), rnorm(5), rpois(3, 20)
print(*{"numba", "matplotlib", "scipy.stats", "tqdm", "tabulate", "dask"} & sys.modules.keys())
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("\n", "")


def test_the_readme_shows_what_its_example_prints():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    code, shown = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", readme, re.S).groups()
    assert run_python(code).strip("\n") == shown.strip("\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("script", RENDER["SCRIPTS"], ids=lambda script: script.stem)
def test_a_vignettes_page_is_current(script):
    page = script.with_suffix(".md").read_text(encoding="utf-8")
    assert RENDER["page"](script) == page, "run: python vignettes/render.py"
    assert all((script.parent / name).exists() for name in re.findall(r"\((figures/.*)\)", page))
