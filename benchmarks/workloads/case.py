"""Writes a workload as a case, with peer.onnx where ONNX can express it."""

from collections.abc import Callable
from pathlib import Path

import torch
from torch import nn

from tools.cases.exporter import first_line
from tools.cases.folder import INT8_TOLERANCE, write_call, write_tolerance
from tools.cases.inputs import Args
from tools.cases.results import run_fresh, serialize

Workload = Callable[[], tuple[nn.Module, Args]]


def write_peer(model: nn.Module, args: Args, path: Path) -> None:
    try:
        torch.onnx.export(model, args, path, dynamo=False, opset_version=20)
    except Exception as error:  # The exporter has no one error type.
        path.unlink(missing_ok=True)
        print(f"  no {path.name}: {first_line(error)}")


@torch.no_grad()
def write_case(workload: Workload, folder: Path, onnx: bool) -> None:
    model, args = workload()
    traced = torch.jit.trace(model.eval(), args, strict=False, check_trace=False)
    traced._save_for_lite_interpreter(str(folder / "model.ptl"))
    write_call(folder, args, run_fresh(serialize(traced), args))
    if folder.name.startswith("quant_"):
        write_tolerance(folder, INT8_TOLERANCE)
    elif onnx:
        write_peer(model, args, folder / "peer.onnx")
