"""Time rstyle beside R and the Python peers, and print a Markdown table."""

import argparse
import importlib
import pkgutil
import sys

from benchmarks import workloads
from benchmarks.harness import measure


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def main() -> bool:
    areas = [found.name for found in pkgutil.iter_modules(workloads.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", help=f"default: all of {', '.join(areas)}")
    parser.add_argument("-k", default="", help="only workloads whose name contains this")
    parser.add_argument("--huge", action="store_true", help="also the workloads that take minutes")
    arguments = parser.parse_args()
    print("| Workload | rstyle | Peak memory | Others | Ratio to the fastest | Target |")
    print("|---|--:|--:|---|--:|--:|")
    wrong = False
    for area in arguments.areas or areas:
        for workload in importlib.import_module(f"benchmarks.workloads.{area}").WORKLOADS:
            if arguments.k not in workload.name or workload.huge > arguments.huge:
                continue
            outcome = measure(workload)
            others = dict(sorted(outcome.seconds.items(), key=lambda item: item[1]))
            ours = others.pop("rstyle")
            ratio = min(others.values()) / ours
            exempt = ours < workload.exempt_below
            cells = [
                workload.name,
                duration(ours),
                f"{outcome.peak / 1e6:.0f} MB",
                ", ".join(
                    f"{name} {duration(seconds)}{' (DISAGREES)' * (name in outcome.disagreeing)}"
                    for name, seconds in others.items()
                ),
                f"{ratio:.1f}×"
                if ratio >= workload.target or exempt
                else f"**{ratio:.2f}×** (short)",
                f"under {duration(workload.exempt_below)}" if exempt else f"{workload.target:.2g}×",
            ]
            print("| " + " | ".join(cells) + " |", flush=True)
            wrong = wrong or bool(outcome.disagreeing)
    return wrong


if __name__ == "__main__":
    sys.exit(main())
