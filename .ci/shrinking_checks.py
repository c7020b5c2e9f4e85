"""Shrinks the weights of each reference model to each width, and runs it.

    shrinking_checks.py MRT ZOO

All must run. In float16 they must be close to the expected result, and the report's layers must
make up most of the file.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import torch

from tools.cases.check import models_in, name_of
from tools.cases.compare import Mismatch, compare
from tools.cases.folder import settings_of

MRT, ZOO = sys.argv[1], Path(sys.argv[2])
ROUNDING = 0.02  # On top of a case's own tolerance, as a share of the largest output.
MOST_UNLISTED = 1_000_000  # Code, biases and other constants.


def run(*words: object) -> str:
    done = subprocess.run([MRT, *map(str, words)], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise Mismatch(f"{words[0]} exits with {done.returncode}: {done.stderr[:300]}")
    return done.stdout


def check(model: Path, scratch: Path) -> None:
    settings = settings_of(model.parent)
    small, result = scratch / "model.mrt", scratch / "result.pt"
    call = ("--method", settings.method, "--inputs", model.with_name("inputs.pt"), *settings.flags)
    for width in ("int4", "int8", "float16"):
        report = json.loads(run("convert", model, "--output", small, "--weights", width, "--json"))
        run("run", small, *call, "--output", result)
    expected = torch.load(model.with_name("expected.pt"))
    compare(torch.load(result), expected, settings.tolerance + ROUNDING)
    unlisted = report["size"] - sum(layer["size"] for layer in report["layers"])
    if unlisted > MOST_UNLISTED:
        raise Mismatch(f"{unlisted} of its bytes are in no layer of the report")


def main() -> int:
    models, failed = models_in(ZOO, ["*"]), 0
    for model in models:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                check(model, Path(scratch))
            except Mismatch as mismatch:
                print(f"{name_of(model)}: {mismatch}", flush=True)
                failed += 1
    print(f"{len(models) - failed} passed, {failed} failed")
    return 1 if failed or not models else 0


if __name__ == "__main__":
    sys.exit(main())
