"""Quantized activations, and quantized weights alone."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tools.cases.export_zoo.case import Case
from tools.cases.export_zoo.networks import small_mobilenet_v2, small_resnet
from tools.cases.folder import INT8_TOLERANCE
from tools.cases.inputs import Sampler, images, normal
from tools.cases.weights import randomise, vision_weights


def pt2e(model: nn.Module, sample: Sampler, **config: bool) -> Case:
    from torch.ao.quantization import quantize_pt2e
    from torch.ao.quantization.quantizer import xnnpack_quantizer as xnnpack

    quantizer = xnnpack.XNNPACKQuantizer()
    quantizer.set_global(xnnpack.get_symmetric_quantization_config(**config))
    observed = quantize_pt2e.prepare_pt2e(torch.export.export(model, sample()).module(), quantizer)
    for _ in range(4):
        observed(*sample())
    return Case(quantize_pt2e.convert_pt2e(observed), sample, tolerance=INT8_TOLERANCE)


def pt2e_vision(make: Callable[[], nn.Module], per_channel: bool) -> Callable[[], Case]:
    return lambda: pt2e(vision_weights(make(), 32), images(32), is_per_channel=per_channel)


def perceptron() -> nn.Module:
    return randomise(nn.Sequential(nn.Linear(64, 96), nn.GELU(), nn.Linear(96, 10)))


class WeightOnly(nn.Module):
    """4-bit groups, then 8-bit rows, in the arithmetic that torchao's layers decompose to."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("nibbles", torch.randint(-8, 8, (48, 64), dtype=torch.int8))
        self.register_buffer("zeros", torch.randint(-2, 3, (48, 2), dtype=torch.int8))
        self.register_buffer("group_scales", 0.01 + 0.03 * torch.rand(48, 2))
        self.register_buffer("octets", torch.randint(-128, 128, (10, 48), dtype=torch.int8))
        self.register_buffer("row_scales", 0.001 + 0.002 * torch.rand(10))

    def forward(self, x: Tensor) -> Tensor:
        levels = self.nibbles.view(48, 2, 32).float() - self.zeros.view(48, 2, 1).float()
        x = F.linear(x, (levels * self.group_scales.view(48, 2, 1)).view(48, 64))
        return torch.mm(F.silu(x), self.octets.t().float()) * self.row_scales


MODELS: dict[str, Callable[[], Case]] = {
    "pt2e_mobilenet_v2": pt2e_vision(small_mobilenet_v2, per_channel=True),
    "pt2e_resnet": pt2e_vision(small_resnet, per_channel=False),
    "pt2e_dynamic": lambda: pt2e(perceptron(), normal(3, 64), is_per_channel=True, is_dynamic=True),
    "weight_only": lambda: Case(WeightOnly(), normal(3, 64)),
}
