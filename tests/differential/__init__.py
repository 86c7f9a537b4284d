"""Seeded random problems, run in real R and in rstyle. Run by hand; see docs/development.md.

Each module but `compare` is one area. It has ``COUNT`` and ``run(rng, count)``, which yields a
description of each difference that it finds.
"""
