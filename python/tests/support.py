"""What the tests share. They run from any folder, on whichever mrt is installed."""

import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

import numpy as np

import mrt

ROOT = Path(__file__).parents[2]
MODELS = ROOT / "testdata/models"
FOREVER = 2**62  # Turns of the toolbox's `count`.


def load(name: str, **options: Any) -> mrt.Model:
    return mrt.load(MODELS / name, mrt.Options(**options), threads=1)


def floats(*numbers: float) -> Any:
    return np.array(numbers, np.float32)


def run_script(script: str) -> subprocess.CompletedProcess[str]:
    """In a process of its own, for what involves signals or the interpreter's exit."""
    prelude = "import os, signal, threading, time\nfrom support import *\n"
    return subprocess.run(
        [sys.executable, "-c", prelude + textwrap.dedent(script)],
        cwd=Path(__file__).parent,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
