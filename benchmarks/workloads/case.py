"""Writes a workload as a case, with peer.onnx where ONNX can express it."""

from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import torch
from torch import nn

from tools.cases.exporter import first_line
from tools.cases.folder import INT8_TOLERANCE, write_call, write_tolerance
from tools.cases.inputs import Args
from tools.cases.results import run_fresh, serialize

Workload = Callable[[], tuple[nn.Module, Args]]


@dataclass(frozen=True)
class Quantized:
    """A workload whose peer is its own float32 form."""

    original: Workload
    quantize: Callable[[nn.Module], nn.Module]

    def __call__(self) -> tuple[nn.Module, Args]:
        model, args = self.original()
        return self.quantize(model.eval()), args


def cases_in(root: Path, patterns: list[str]) -> list[Path]:
    cases = sorted(path.parent for path in root.glob("*/expected.pt"))
    return [case for case in cases if any(fnmatch(case.name, pattern) for pattern in patterns)]


def trace(model: nn.Module, args: Args, path: Path) -> torch.jit.ScriptModule:
    traced = torch.jit.trace(model.eval(), args, strict=False, check_trace=False)
    traced._save_for_lite_interpreter(str(path))
    return traced


def write_peer(model: nn.Module, args: Args, path: Path) -> None:
    try:
        torch.onnx.export(model, args, path, dynamo=False, opset_version=20)
    except Exception as error:  # The exporter has no one error type.
        path.unlink(missing_ok=True)
        print(f"  no {path.name}: {first_line(error)}")


@torch.no_grad()
def write_case(workload: Workload, folder: Path, onnx: bool) -> None:
    model, args = workload()
    write_call(folder, args, run_fresh(serialize(trace(model, args, folder / "model.ptl")), args))
    if isinstance(workload, Quantized):
        write_tolerance(folder, INT8_TOLERANCE)
        trace(*workload.original(), folder / "float32.ptl")
    elif onnx:
        write_peer(model, args, folder / "peer.onnx")
