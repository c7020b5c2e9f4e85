"""The runtimes that mrt is compared with, each behind the same two steps: convert, then load."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from torch.jit.mobile import _load_for_lite_interpreter

Inputs = tuple[Any, ...]
Run = Callable[[], Any]


@dataclass(frozen=True)
class Peer:
    # From a case's folder and a scratch folder to the file that the peer runs.
    convert: Callable[[Path, Path, Inputs], Path]
    # From that file and a thread count to a function that runs it on the inputs.
    load: Callable[[Path, int, Inputs], Run]


def as_shipped(name: str) -> Callable[[Path, Path, Inputs], Path]:
    return lambda case, _scratch, _inputs: case / name


def load_lite(model: Path, threads: int, inputs: Inputs) -> Run:
    torch.set_num_threads(threads)
    module = _load_for_lite_interpreter(str(model))
    return lambda: module(*inputs)


def load_jit(model: Path, threads: int, inputs: Inputs) -> Run:
    torch.set_num_threads(threads)
    module = torch.jit.load(model)
    return lambda: module(*inputs)


def convert_to_onnx(case: Path, scratch: Path, inputs: Inputs) -> Path:
    model = scratch / f"{case.name}.onnx"
    torch.onnx.export(torch.jit.load(case / "model.pt"), inputs, str(model), dynamo=False)
    return model


def load_onnx(model: Path, threads: int, inputs: Inputs) -> Run:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Otherwise its idle threads would spin through the next runtime's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(str(model), options, ["CPUExecutionProvider"])
    feed = {slot.name: x.numpy() for slot, x in zip(session.get_inputs(), inputs, strict=True)}
    return lambda: session.run(None, feed)


PEERS = {
    "lite": Peer(as_shipped("model.ptl"), load_lite),
    "lite-optimized": Peer(as_shipped("model.opt.ptl"), load_lite),
    "onnxruntime": Peer(convert_to_onnx, load_onnx),
    "torch.jit": Peer(as_shipped("model.pt"), load_jit),
}
