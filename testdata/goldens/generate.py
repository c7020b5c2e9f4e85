"""Prints operators.jsonl: a small call of each operator, with the results that PyTorch gives.

    tools/python -m testdata.goldens.generate > testdata/goldens/operators.jsonl

A line is [name, arguments, results]. A tensor is {dtype: sizes, "of": its row-major elements}, with
"strides" unless it is contiguous. An operator has a second line if it was seen with such arguments.
"""

import json
import math
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import torch
import torchvision
from torch.utils import _pytree as pytree

from tools.conformance import aliases, cases, inventory
from tools.conformance.export import Call

LEFT_OUT = re.compile(
    r"empty|resize|as_strided"  # These depend on memory,
    r"|(_|::)(svd|eig|eigh|eigvals|mode)$"  # and these on a choice of sign, order or tie.
    r"|embedding_bag"  # Its last results are for gradients only.
    r"|chalf|TensorList_bins"  # mrt refuses complex32, and OpInfo's unsorted bins.
)
IDEAL_LENGTH = 400
LONGEST = 3000


def encode(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    if isinstance(value, torch.device):
        return {"device": value.type}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if not torch.is_tensor(value):
        return value
    header = {str(value.dtype).removeprefix("torch."): list(value.shape)}
    if not value.is_contiguous():
        header["strides"] = list(value.stride())
    if value.is_quantized:
        header["quantizer"] = [value.q_scale(), value.q_zero_point()]
        value = value.int_repr()
    parts = torch.view_as_real(value.resolve_conj()) if value.is_complex() else value
    elements = [
        float(f"{x:.7g}") if isinstance(x, float) else int(x) for x in parts.flatten().tolist()
    ]
    return header | {"of": encode(elements)}


def shortened(tensor: torch.Tensor) -> torch.Tensor:
    """With few digits, the text holds the inputs exactly."""
    return tensor.round(decimals=2) if tensor.is_floating_point() else tensor


def calls_beyond_opinfo() -> Iterator[Call]:
    """For the families that OpInfo has no entries for."""
    torch.manual_seed(0)
    torch.backends.quantized.engine = "qnnpack"
    corners = torch.rand(8, 2) * 2
    boxes = torch.cat([corners, corners + 2], 1)
    image = torch.randn(1, 2, 4, 4)
    yield Call(torchvision.ops.nms, (boxes, torch.rand(8), 0.4), {})
    yield Call(torchvision.ops.roi_align, (image, torch.tensor([[0, 0.5, 0.3, 3, 2.6]]), 2), {})

    def quantized(x: torch.Tensor) -> torch.Tensor:
        q = torch.quantize_per_tensor(x, 0.0317, 120, torch.quint8)
        return torch.ops.quantized.add(
            q, torch.ops.quantized.mul(q, q, 0.0413, 3), 0.0711, 50
        ).dequantize()

    yield Call(quantized, (image,), {})

    scales, zero_points = torch.tensor([0.03, 0.07]), torch.tensor([2.6, -1.3])
    learnable = (image, scales, zero_points, 1, -8, 7)
    yield Call(torch._fake_quantize_learnable_per_channel_affine, learnable, {})
    per_tensor = (image, scales[:1], zero_points[:1], -8, 7)
    yield Call(torch._fake_quantize_learnable_per_tensor_affine, per_tensor, {})
    on, limits = torch.tensor([1]), torch.tensor([0.5, torch.inf])
    observer = (on, on, -limits, limits, scales, zero_points.int(), 0.1, -8, 7, 0, True, True)
    yield Call(torch.fused_moving_avg_obs_fake_quant, (image[0], *observer), {})


def calls() -> Iterator[Call]:
    yield from calls_beyond_opinfo()
    for entry in cases.entries():
        samples = cases.samples_of(entry, torch.float32) or cases.samples_of(entry, torch.int64)
        for _, sample in cases.Sampling(12, seed=0).of(samples):
            call = cases.call_of(entry.op, sample)
            yield call
            yield call.with_tensors([cases.channels_last(tensor) for tensor in call.tensors()])


def lines_of(call: Call) -> Iterator[tuple[str, bool, str]]:
    """Each with its operator, and whether an argument has strides."""
    call = call.with_tensors([shortened(tensor) for tensor in call.tensors()])
    for step in aliases.operator_calls(call):
        results = step.result if isinstance(step.result, tuple) else [step.result]
        tensors = aliases.tensors_in(results)
        if step.is_random or LEFT_OUT.search(step.name) or any(t.numel() == 0 for t in tensors):
            continue
        # The copies of the arguments have lost any gaps and overlaps, which a view would show.
        pairs = zip(*map(aliases.tensors_in, (step.before, step.arguments)), strict=True)
        if any(copy.stride() != argument.stride() for copy, argument in pairs):
            continue
        # An intermediate result has more digits than the text would keep.
        if all(
            t.is_quantized or torch.equal(t, shortened(t))
            for t in pytree.tree_leaves(step.before)
            if torch.is_tensor(t)
        ):
            line = [step.name, encode(list(step.before.values())), encode(results)]
            yield step.name, "strides" in str(line[1]), json.dumps(line, separators=(",", ":"))


def main() -> None:
    warnings.simplefilter("ignore")
    implemented = inventory.implemented()
    candidates: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for call in calls():
        with suppress(Exception):  # Not every call can be traced.
            for name, is_strided, line in lines_of(call):
                if name in implemented:
                    candidates[name, is_strided].append(line)
    for _, lines in sorted(candidates.items()):
        if lines := [line for line in lines if len(line) <= LONGEST]:
            print(min(lines, key=lambda line: abs(math.log(len(line) / IDEAL_LENGTH))))


if __name__ == "__main__":
    main()
