"""A case is a folder of model files (model.*), inputs.pt, expected.pt and perhaps case.json."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

TOLERANCE = 1e-3
INT8_TOLERANCE = 0.08


@dataclass(frozen=True)
class Settings:
    method: str = "forward"
    flags: list[str] = field(default_factory=list)  # For `mrt run`.
    tolerance: float = TOLERANCE
    note: str = ""


def settings_of(folder: Path) -> Settings:
    """case.json may say more, such as where a model comes from."""
    file = folder / "case.json"
    given = json.loads(file.read_text()) if file.exists() else {}
    return Settings(**{key: given[key] for key in given.keys() & vars(Settings())})


def write_call(folder: Path, arguments: tuple[Any, ...], result: Any, prefix: str = "") -> None:
    torch.save(arguments, folder / f"{prefix}inputs.pt")
    torch.save(result, folder / f"{prefix}expected.pt")


def write_tolerance(folder: Path, tolerance: float) -> None:
    (folder / "case.json").write_text(json.dumps({"tolerance": tolerance}))
