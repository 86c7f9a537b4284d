import argparse
import importlib
import pkgutil
import sys
from pathlib import Path

import numpy as np

MODULES = {
    found.name: importlib.import_module(f"tests.differential.{found.name}")
    for found in pkgutil.iter_modules([str(Path(__file__).parent)])
    if found.name != "__main__"
}
AREAS = {name: module for name, module in MODULES.items() if hasattr(module, "COUNT")}

parser = argparse.ArgumentParser(prog="python -m tests.differential")
parser.add_argument("areas", nargs="*", help=f"default: all of {', '.join(AREAS)}")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--count", type=int, help="problems per area; default: the area's own")
parser.add_argument("--show", type=int, default=3, help="differences to print per area")
arguments = parser.parse_args()

total = 0
for name in arguments.areas or AREAS:
    count = arguments.count or AREAS[name].COUNT
    differences = list(AREAS[name].run(np.random.default_rng(arguments.seed), count))
    for difference in differences[: arguments.show]:
        print(difference, end="\n\n")
    print(f"{name}: {count} problems, {len(differences)} differences", flush=True)
    total += len(differences)
sys.exit(total > 0)
