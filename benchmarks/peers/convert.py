"""From a case's TorchScript file to each peer's own format, with the peer's default settings.

The converters are imported on use: they take seconds, and their results are kept between runs.
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

import torch
from torch.fx.experimental.proxy_tensor import make_fx

Inputs = tuple[Any, ...]


def as_graph(source: Path, inputs: Inputs) -> torch.nn.Module:
    """The model's operators without its control flow, as they would be traced from Python."""
    module = torch.jit.load(source)
    # A traced model computes its shapes in tensors, which may become constants here.
    trace = make_fx(
        lambda *arguments: module(*arguments), pre_dispatch=True, _error_on_data_dependent_ops=False
    )
    with torch.jit.optimized_execution(False):
        graph = trace(*inputs)
    graph.graph.eliminate_dead_code()
    graph.recompile()
    return graph


def to_onnx(source: Path, inputs: Inputs, target: Path) -> None:
    names = [f"in{i}" for i in range(len(inputs))]
    torch.onnx.export(torch.jit.load(source), inputs, str(target), input_names=names, dynamo=False)


def to_executorch(source: Path, inputs: Inputs, target: Path) -> None:
    from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
    from executorch.exir import to_edge_transform_and_lower

    exported = torch.export.export(as_graph(source, inputs), inputs)
    lowered = to_edge_transform_and_lower(exported, partitioner=[XnnpackPartitioner()])
    target.write_bytes(lowered.to_executorch().buffer)


def to_litert(source: Path, inputs: Inputs, target: Path) -> None:
    """Pictures go in channels-last, as LiteRT's own models take them."""
    program = target.with_suffix(".pt2")
    torch.export.save(torch.export.export(as_graph(source, inputs), inputs), program)
    script = Path(__file__).with_name("litert_converter.py")
    command = [Path(sys.prefix) / "litert/bin/python", "-P", script, program, target]
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def additive(mask: torch.Tensor) -> torch.Tensor:
    return (torch.where(mask, 0.0, -1e30) if mask.dtype == torch.bool else mask).squeeze()


def to_ncnn(source: Path, inputs: Inputs, target: Path) -> None:
    """The target is the graph, and the weights lie beside it.

    ncnn lacks the operators that prepare an attention mask, so inputs after the first are built in.
    It reads any mask as a matrix of floats.
    """
    graph, first = as_graph(source, inputs), inputs[0]
    for node in graph.graph.nodes:
        if node.target == torch.ops.aten.scaled_dot_product_attention.default and node.args[3:]:
            with graph.graph.inserting_before(node):
                node.update_arg(3, graph.graph.call_function(additive, (node.args[3],)))
    graph.recompile()

    class FirstInputOnly(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.graph = graph

        def forward(self, x: torch.Tensor) -> Any:
            return self.graph(x, *inputs[1:])

    traced = target.with_name("traced.pt")
    torch.jit.trace(FirstInputOnly(), first).save(traced)
    shape = f"{list(first.shape)}{'f32' if first.is_floating_point() else 'i64'}".replace(" ", "")
    outputs = (f"ncnnparam={target}", f"ncnnbin={target.with_suffix('.bin')}")
    command = ["pnnx", str(traced), f"inputshape={shape}", "fp16=0", *outputs]
    subprocess.run(command, check=True, capture_output=True, cwd=target.parent)


def to_mnn(source: Path, inputs: Inputs, target: Path) -> None:
    onnx = target.with_suffix(".onnx")
    to_onnx(source, inputs, onnx)
    # MNN's mnnconvert script would install a package and report the conversion to its makers.
    script = "import sys, _tools; _tools.mnnconvert(sys.argv)"
    flags = ["-f", "ONNX", "--modelFile", str(onnx), "--MNNModel", str(target)]
    command = [sys.executable, "-c", script, *flags]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    if not target.exists():
        raise ValueError(" ".join(log.splitlines()[-2:]))
