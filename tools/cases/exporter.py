"""The command line that every exporter of cases has."""

import argparse
import hashlib
import shutil
import sys
import warnings
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import torch

ROOT = Path(__file__).parents[2]
Model = TypeVar("Model")


def first_line(error: Exception) -> str:
    return next((line for line in str(error).splitlines() if line.strip()), repr(error))[:120]


def recipe() -> str:
    """A hash of what the cases depend on: the pinned packages, and our modules that are loaded."""
    files = {Path(vars(module).get("__file__") or "") for module in list(sys.modules.values())}
    sources = sorted(file for file in files if file.is_relative_to(ROOT))
    contents = (file.read_bytes() for file in [ROOT / "tools/environments/oracle.yml", *sources])
    return hashlib.sha256(b"".join(contents)).hexdigest()


def export(
    description: str, models: Mapping[str, Model], write_case: Callable[[Model, Path], None]
) -> None:
    """Writes those of the chosen cases that are missing or stale."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("root", type=Path, help="gets a folder for each case")
    parser.add_argument(
        "--only", nargs="+", choices=models, default=models, metavar="NAME", help="of %(choices)s"
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # Tracer and deprecation warnings, by the hundred.
    torch.set_num_threads(1)
    torch.backends.quantized.engine = "qnnpack"
    current = recipe()
    for name in options.only:
        folder = options.root / name
        stamp = folder / "recipe"
        if stamp.exists():
            if stamp.read_text() == current:
                continue
            shutil.rmtree(folder)
        print("Exporting", name, flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(zlib.crc32(name.encode()))
        write_case(models[name], folder)
        stamp.write_text(current)
