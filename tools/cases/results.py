"""PyTorch's results, in the form that a case stores."""

import io
from collections.abc import Iterator
from typing import Any

import torch
import torch.utils.bundled_inputs
from torch import Tensor

from tools.cases.inputs import Args


def to_plain(value: Any) -> Any:
    """Reduce a result to dense tensors, builtin containers, scalars and strings."""
    if isinstance(value, Tensor):
        dense = value.dequantize() if value.is_quantized else value.detach()
        return dense.clone(memory_format=torch.contiguous_format)
    if isinstance(value, dict):
        return {key: to_plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(to_plain(item) for item in value)
    if isinstance(value, list):
        return [to_plain(item) for item in value]
    return value


def tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, (dict, list, tuple)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from tensors_in(item)


def run_fresh(archive: bytes, args: Args) -> Any:
    """Load a torch.jit.save archive and call it once, without graph optimisation."""
    with torch.no_grad(), torch.jit.optimized_execution(False):
        return to_plain(torch.jit.load(io.BytesIO(archive))(*to_plain(args)))


def check_informative(result: Any, other: Any) -> None:
    """Raise unless the results for two different inputs would expose a wrong kernel."""
    pairs = list(zip(tensors_in(result), tensors_in(other), strict=False))
    if not pairs:
        raise ValueError("the output holds no tensor")
    for first, second in pairs:
        if first.numel() == 0 or not first.isfinite().all():
            raise ValueError("an output is empty or not finite")
        scale = first.abs().max()
        if scale < 1e-2:
            raise ValueError("an output is nearly zero")
        comparable = first.is_floating_point() and first.shape == second.shape
        if comparable and (first - second).abs().max() < 0.02 * scale:
            raise ValueError("an output barely depends on the input")


def serialize(module: torch.jit.ScriptModule) -> bytes:
    archive = io.BytesIO()
    torch.jit.save(module, archive)
    return archive.getvalue()
