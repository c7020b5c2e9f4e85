"""Runs the mrt command on folders of cases, and compares its results with PyTorch's."""

import argparse
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

import torch

from tools.cases.compare import Mismatch, compare
from tools.cases.folder import settings_of

TIME_LIMIT_S = 60


def name_of(model: Path) -> str:
    return f"{model.parent.name}/{model.name}"


def models_in(root: Path, only: Sequence[str]) -> list[Path]:
    """Those that have an expected result."""
    return [
        model
        for model in sorted(root.glob("*/model.*"))
        if model.with_name("expected.pt").exists()
        and any(fnmatch(name_of(model), pattern) for pattern in only)
    ]


def check(mrt: str, model: Path, result: Path) -> None:
    case = model.parent
    settings = settings_of(case)
    command = [mrt, "run", str(model), "--method", settings.method]
    command += ["--inputs", str(case / "inputs.pt"), "--output", str(result), *settings.flags]
    result.unlink(missing_ok=True)
    try:
        done = subprocess.run(command, capture_output=True, timeout=TIME_LIMIT_S, check=False)
    except subprocess.TimeoutExpired:
        raise Mismatch(f"no answer in {TIME_LIMIT_S} s") from None
    if done.returncode != 0:
        message = " ".join(done.stderr.decode(errors="replace").split())
        raise Mismatch(f"exit {done.returncode}: {message[:200]}")
    try:
        got = torch.load(result)
    except Exception as error:  # torch.load has no one error type.
        raise Mismatch(f"torch.load cannot read the result: {str(error)[:200]}") from None
    compare(got, torch.load(case / "expected.pt"), settings.tolerance)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mrt", help="the mrt executable")
    parser.add_argument("roots", type=Path, nargs="+", help="folders of cases")
    parser.add_argument("--only", nargs="+", default=["*"], help="patterns for CASE/FILE")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)

    models = []
    for root in options.roots:
        if not models_in(root, ["*"]):
            parser.error(f"{root} holds no case")
        models += models_in(root, options.only)
    if not models:
        parser.error("no case matches")
    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for model in models:
            try:
                check(options.mrt, model, Path(scratch) / "result.pt")
            except Mismatch as mismatch:
                failed += 1
                print(f"FAIL {name_of(model)}: {mismatch}", flush=True)
    print(f"{len(models) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
