"""The `Call:` line, wherever the call was typed."""

import math
import os
import subprocess
import sys
from pathlib import Path

import pytest

import rstyle
from rstyle import data, glm, inverse_gaussian, lm, na_exclude, svm

ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(rstyle.__file__).parents[1])}
START = 'from rstyle import *; cars = data("cars")'
FIT = 'lm("dist~speed", cars.head(20), weights="1/speed")'
CALL = "lm(formula = dist ~ speed, data = cars.head(20), weights = 1/speed)"
cars = data("cars")


def python(*arguments, stdin=None):
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, input=stdin, env=ENVIRONMENT, capture_output=True, text=True
    ).stdout


def test_inside_an_assert():
    assert str(lm("dist~speed", cars.head(20), weights="1/speed").call) == CALL


def test_arguments_take_rs_order_and_spelling():
    f = "dist ~ speed"
    fit = rstyle.lm(na_action=na_exclude, data=cars[2:], formula=f)
    assert fit.call.text(500) == "lm(formula = f, data = cars[2:], na.action = na.exclude)"
    fit = glm(
        f"dist ~ poly(speed, {1 + 1})", inverse_gaussian(link="log"), cars, subset=[1, 2, 9, 20]
    )
    assert fit.call.text(500) == (
        'glm(formula = dist ~ poly(speed, 2), family = inverse.gaussian(link = "log"), '
        "data = cars, subset = c(1, 2, 9, 20))"
    )
    fit = svm("dist ~ speed", cars, cost=(1 + 2) ** 2 / 1e5, scale=True, gamma=math.pi)
    assert "cost = (1 + 2)^2/1e+05" in fit.call.text(500)


def test_calls_without_source_for_the_arguments():
    arguments = {"formula": "dist ~ speed", "data": cars}
    assert str(lm(**arguments).call) == "lm(formula = dist ~ speed, data = <DataFrame>)"
    assert (
        str(next(map(lm, ["dist ~ 1"], [cars], strict=True)).call)
        == "lm(formula = dist ~ 1, data = cars)"
    )


def test_python_dash_c():
    assert CALL in python("-c", f"{START}; print({FIT})")


def test_piped_program_names_the_variable_that_was_loaded():
    program = f'{START}\nalias = cars\nprint(lm("dist ~ speed", data=alias))'
    assert "lm(formula = dist ~ speed, data = alias)" in python("-", stdin=program)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_plain_repl():
    pexpect = pytest.importorskip("pexpect")
    pytest.importorskip("readline")
    environment = {**ENVIRONMENT, "TERM": "dumb", "PYTHON_HISTORY": os.devnull}
    repl = pexpect.spawn(sys.executable, ["-q"], env=environment, encoding="utf-8", timeout=120)

    def enter(text):
        repl.send(text + "\n")
        repl.expect_exact("\n>>> ")
        return repl.before.replace("\r", "")

    repl.expect_exact(">>> ")
    enter(START)
    expected = str(rstyle.summary(lm("dist~speed", cars.head(20), weights="1/speed")))
    assert expected in enter(f"summary({FIT})")
    assert CALL in enter(FIT.replace(", weights", ",\nweights"))
    enter(f"def fit():\n    return {FIT}\n")
    assert CALL in enter("fit()")
    repl.close(force=True)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_repl_of_a_full_terminal():
    pexpect = pytest.importorskip("pexpect")
    environment = {**ENVIRONMENT, "TERM": "xterm", "PYTHON_HISTORY": os.devnull}
    repl = pexpect.spawn(sys.executable, ["-q"], env=environment, encoding="utf-8", timeout=120)
    for line in (START, f"fit = {FIT}", "print(fit.call); exit()"):
        repl.expect_exact(">>> ")
        repl.send(line + "\r")
    assert CALL in repl.read()


def test_ipython_kernel_shows_text_and_figures():
    manager_module = pytest.importorskip("jupyter_client.manager")
    manager = manager_module.KernelManager(kernel_name="python3", ip="127.0.0.1")
    manager.start_kernel(env={k: v for k, v in ENVIRONMENT.items() if k != "MPLBACKEND"})
    client = manager.client()
    client.start_channels()

    def run(cell):
        shown = []
        reply = client.execute_interactive(cell, timeout=120, output_hook=shown.append)
        assert reply["content"]["status"] == "ok"
        return [message["content"]["data"] for message in shown if "data" in message["content"]]

    try:
        client.wait_for_ready(timeout=120)
        run(START)
        expected = str(rstyle.summary(lm("dist~speed", cars.head(20), weights="1/speed")))
        # IPython drops the empty line that ends any repr.
        assert run(f"summary({FIT})") == [{"text/plain": expected.removesuffix("\n")}]
        assert ["image/png" in item for item in run(f"plot(cars); abline({FIT});")] == [True]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
