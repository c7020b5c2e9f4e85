"""The runtimes that mrt is compared with, each behind the same two steps: convert, then load."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import MNN
import ncnn
import numpy as np
import onnxruntime
import torch
from ai_edge_litert.interpreter import Interpreter
from executorch.extension.pybindings import portable_lib as executorch
from torch.jit.mobile import _load_for_lite_interpreter

from benchmarks.peers import convert
from benchmarks.peers.convert import Inputs

Run = Callable[[], Any]


@dataclass(frozen=True)
class Peer:
    file: str
    # From that file and a thread count to a function that runs it on the inputs.
    load: Callable[[Path, int, Inputs], Run]
    # Writes the file from model.pt, unless the case comes with it.
    convert: Callable[[Path, Inputs, Path], None] | None = None

    def model(self, case: Path, inputs: Inputs, converted: Path) -> Path:
        if not self.convert:
            return case / self.file
        source, target = case / "model.pt", converted / case.name / self.file
        if not target.exists() or target.stat().st_mtime < source.stat().st_mtime:
            target.parent.mkdir(parents=True, exist_ok=True)
            self.convert(source, inputs, target)
        return target


def set_threads(threads: int) -> None:
    """For the peers that have one pool for the process. PyTorch's keeps its first size."""
    torch.set_num_threads(threads)
    executorch._unsafe_reset_threadpool(threads)


def narrowed(inputs: Inputs) -> list[Any]:
    """As arrays, for the peers that have no 64-bit integers."""
    return [(x.int() if x.dtype == torch.int64 else x).numpy() for x in inputs]


def load_lite(model: Path, _threads: int, inputs: Inputs) -> Run:
    module = _load_for_lite_interpreter(str(model))
    return lambda: module(*inputs)


def load_jit(model: Path, _threads: int, inputs: Inputs) -> Run:
    module = torch.jit.load(model)
    return lambda: module(*inputs)


def load_onnx(model: Path, threads: int, inputs: Inputs) -> Run:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(str(model), options, ["CPUExecutionProvider"])
    feed = {slot.name: x.numpy() for slot, x in zip(session.get_inputs(), inputs, strict=True)}
    return lambda: session.run(None, feed)


def load_executorch(model: Path, _threads: int, inputs: Inputs) -> Run:
    module = executorch._load_for_executorch(str(model))
    return lambda: module.forward(inputs)


def load_litert(model: Path, threads: int, inputs: Inputs) -> Run:
    interpreter = Interpreter(str(model), num_threads=threads)
    call = interpreter.get_signature_runner()
    arrays = [x.transpose(0, 2, 3, 1).copy() if x.ndim == 4 else x for x in narrowed(inputs)]
    feed = {f"args_{i}": array for i, array in enumerate(arrays)}
    return lambda: [result for _, result in sorted(call(**feed).items())]


def load_ncnn(model: Path, threads: int, inputs: Inputs) -> Run:
    net = ncnn.Net()
    net.opt.num_threads = threads
    if net.load_param(str(model)) != 0 or net.load_model(str(model.with_suffix(".bin"))) != 0:
        raise ValueError("it cannot load what pnnx wrote")
    feed = ncnn.Mat(narrowed(inputs)[0][0]).clone()  # It has no batch dimension.
    outputs = sorted(net.output_names())

    def run() -> list[Any]:
        with net.create_extractor() as extractor:
            extractor.input("in0", feed)
            return [np.array(extractor.extract(name)[1]) for name in outputs]

    return run


def load_mnn(model: Path, threads: int, inputs: Inputs) -> Run:
    config = {"backend": "CPU", "numThread": threads, "precision": "high"}
    runtime = MNN.nn.create_runtime_manager((config,))
    names = [f"in{i}" for i in range(len(inputs))]
    module = MNN.nn.load_module_from_file(
        str(model), names, [], runtime_manager=runtime, shape_mutable=False, rearrange=True
    )
    types = {"float32": MNN.expr.float, "int32": MNN.expr.int}
    feed = [
        MNN.expr.const(x, list(x.shape), MNN.expr.NCHW, types[x.dtype.name])
        for x in narrowed(inputs)
    ]
    return lambda: [result.read().copy() for result in module.forward(feed)]


PEERS = {
    "lite": Peer("model.ptl", load_lite),
    "lite-optimized": Peer("model.opt.ptl", load_lite),
    "onnxruntime": Peer("onnxruntime/model.onnx", load_onnx, convert.to_onnx),
    "executorch": Peer("executorch/model.pte", load_executorch, convert.to_executorch),
    "litert": Peer("litert/model.tflite", load_litert, convert.to_litert),
    "ncnn": Peer("ncnn/model.param", load_ncnn, convert.to_ncnn),
    "mnn": Peer("mnn/model.mnn", load_mnn, convert.to_mnn),
    "torch.jit": Peer("model.pt", load_jit),
}
