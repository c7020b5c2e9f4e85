"""Converts each reference model to .mrt, and checks the result as tools.cases.check would.

    conversion_checks.py MRT ROOT... [--runner COMMAND] [--only PATTERN...]

With a runner, such as another CPU's `mrt` under qemu, that is what runs the converted files.
"""

import argparse
import filecmp
import json
import os
import shlex
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from tools.cases.check import check, models_in, name_of
from tools.cases.compare import Mismatch
from tools.conformance.inventory import SOURCES
from tools.conformance.inventory import operators as operators_of_mrt
from tools.generate import operator_table

KNOWN = list(
    operator_table.consequences(operators_of_mrt(), operator_table.read_rules(SOURCES), SOURCES)
)


def run(*command: object, **environment: str) -> str:
    words = list(map(str, command))
    done = subprocess.run(
        words, capture_output=True, text=True, env=os.environ | environment, check=False
    )
    if done.returncode != 0:
        raise Mismatch(f"{words[1]} exits with {done.returncode}: {done.stderr[:300]}")
    return done.stdout


def operators(mrt: str, model: Path) -> set[str]:
    return {op["name"] for op in json.loads(run(mrt, "info", model, "--json"))["operators"]}


def is_deterministic(mrt: str, model: Path, converted: Path) -> None:
    again = converted.with_name("again.mrt")
    # This fills new memory with other bytes than last time.
    run(mrt, "convert", model, "--output", again, MALLOC_PERTURB_="90")
    if not filecmp.cmp(converted, again, shallow=False):
        raise Mismatch("a second conversion gives other bytes")


def is_foreseen(mrt: str, model: Path, converted: Path) -> None:
    """A selection for the original must hold whatever the passes make of it."""
    listed = {operator_table.base_of(name) + ".*" for name in operators(mrt, model)}
    chosen = operator_table.closure(listed, KNOWN)
    needed = operators(mrt, converted)
    if absent := {
        op for op in needed if chosen.isdisjoint({op, operator_table.base_of(op) + ".*"})
    }:
        raise Mismatch(f"no operator says that it may become {sorted(absent)}")


def check_converted(mrt: str, runner: Path | None, model: Path, scratch: Path) -> None:
    for name in ("inputs.pt", "expected.pt", "case.json"):
        (scratch / name).symlink_to(model.with_name(name).resolve())
    converted = scratch / "model.mrt"
    run(mrt, "convert", model, "--output", converted)
    check(str(runner or mrt), converted, scratch / "result.pt")
    if not runner:
        is_deterministic(mrt, model, converted)
        is_foreseen(mrt, model, converted)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mrt")
    parser.add_argument("roots", type=Path, nargs="+")
    parser.add_argument("--runner", type=shlex.split)
    parser.add_argument("--only", nargs="+", default=["*"], help="patterns for CASE/FILE")
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    passed = failed = 0
    for model in (model for root in options.roots for model in models_in(root, options.only)):
        with tempfile.TemporaryDirectory() as scratch:
            runner = None
            if options.runner:
                runner = Path(scratch, "runner")
                runner.write_text(f'#!/bin/sh\nexec {shlex.join(options.runner)} "$@"\n')
                runner.chmod(0o700)
            try:
                check_converted(options.mrt, runner, model, Path(scratch))
                passed += 1
            except Mismatch as mismatch:
                failed += 1
                print(f"FAIL {name_of(model)}: {mismatch}", flush=True)
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
