"""Exports single operators on large tensors, for race.py to find those with slow loops."""

from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from benchmarks.workloads.case import Workload, write_case
from tools.cases.exporter import export
from tools.cases.inputs import Args


class Formula(nn.Module):
    def __init__(self, formula: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.formula = formula

    def forward(self, x: Tensor) -> Tensor:
        return self.formula(x)


def on(sample: Callable[[], Tensor], formula: Callable[[Tensor], Tensor]) -> Workload:
    def build() -> tuple[nn.Module, Args]:
        model = formula if isinstance(formula, nn.Module) else Formula(formula)
        return model, (sample(),)

    return build


def features() -> Tensor:
    return torch.rand(1, 32, 96, 96) + 0.1


def rows() -> Tensor:
    return torch.randn(512, 512)


def photograph() -> Tensor:
    return torch.rand(1, 3, 480, 640)


def frame() -> Tensor:
    return torch.randint(256, (1, 3, 480, 640), dtype=torch.uint8)


def sound() -> Tensor:
    return torch.randn(1, 16, 16000)


def spectrum() -> Tensor:
    return torch.randn(257, 500, dtype=torch.complex64)


UNARY = "exp log log10 log1p log2 expm1 sqrt rsqrt sin cos atan erf tanh sigmoid floor round sign"


ACTIVATIONS = "mish softplus elu selu celu gelu silu hardswish logsigmoid softsign leaky_relu"


ORDER = torch.randperm(512, generator=torch.Generator().manual_seed(0))


WORKLOADS: dict[str, Workload] = {
    **{name: on(features, getattr(torch, name)) for name in UNARY.split()},
    **{name: on(features, getattr(F, name)) for name in ACTIVATIONS.split()},
    "pow": on(features, lambda x: x**0.3),
    "atan2": on(features, lambda x: torch.atan2(x, x + 1)),
    "remainder": on(features, lambda x: x % 0.3),
    "where": on(rows, lambda x: torch.where(x > 0, x, x * 0.1)),
    "masked_fill": on(rows, lambda x: x.masked_fill(x < 0, 0.0)),
    "masked_select": on(rows, lambda x: x[x > 1]),
    "nonzero": on(rows, lambda x: (x > 1).nonzero()),
    "half_and_back": on(features, lambda x: x.half().float()),
    "to_bytes": on(photograph, lambda x: (x * 255).to(torch.uint8)),
    "from_bytes": on(frame, lambda x: x.float()),
    "transpose": on(rows, lambda x: x.t().contiguous()),
    "interleave_channels": on(photograph, lambda x: x.permute(0, 2, 3, 1).contiguous()),
    "flip": on(photograph, lambda x: x.flip(3)),
    "roll": on(features, lambda x: x.roll((3, 3), (2, 3))),
    "repeat_interleave": on(rows, lambda x: x.repeat_interleave(2, 1)),
    "stack_last": on(rows, lambda x: torch.stack([x, x], -1)),
    "pad_reflect": on(sound, lambda x: F.pad(x, (200, 200), "reflect")),
    "pixel_shuffle": on(features, nn.PixelShuffle(2)),
    "unfold": on(features, nn.Unfold(3)),
    "index_columns": on(rows, lambda x: x[:, ORDER]),
    "gather": on(rows, lambda x: x.gather(1, ORDER.expand(512, 512))),
    "index_add": on(rows, lambda x: x.index_add(0, ORDER, x)),
    "sum_channels": on(features, lambda x: x.sum(1)),
    "max_channels": on(features, lambda x: x.max(1)[0]),
    "argmax_channels": on(features, lambda x: x.argmax(1)),
    "argmax_rows": on(rows, lambda x: x.argmax(1)),
    "softmax_channels": on(features, lambda x: x.softmax(1)),
    "log_softmax": on(rows, lambda x: x.log_softmax(1)),
    "logsumexp": on(rows, lambda x: x.logsumexp(1)),
    "variance": on(rows, lambda x: x.var(1)),
    "normalize": on(features, F.normalize),
    "cumsum": on(rows, lambda x: x.cumsum(1)),
    "topk": on(rows, lambda x: x.flatten().topk(100)[0]),
    "sort": on(rows, lambda x: x.sort(1)[0]),
    "cdist": on(rows, lambda x: torch.cdist(x[:200, :64], x[200:, :64])),
    "group_norm": on(features, nn.GroupNorm(8, 32)),
    "instance_norm": on(features, nn.InstanceNorm2d(32)),
    "max_pool": on(features, nn.MaxPool2d(3, 1, 1)),
    "avg_pool": on(photograph, nn.AvgPool2d(3, 1, 1)),
    "adaptive_pool": on(features, nn.AdaptiveAvgPool2d(7)),
    "nearest": on(features, lambda x: F.interpolate(x, scale_factor=2.0)),
    "bilinear": on(photograph, lambda x: F.interpolate(x, (720, 960), mode="bilinear")),
    "bicubic": on(photograph, lambda x: F.interpolate(x, (720, 960), mode="bicubic")),
    "antialias": on(photograph, lambda x: F.interpolate(x, 224, mode="bilinear", antialias=True)),
    "grid_sample": on(
        photograph,
        lambda x: F.grid_sample(x, x[:, :2].permute(0, 2, 3, 1) * 0.1, align_corners=False),
    ),
    "blur": on(photograph, nn.Conv2d(3, 3, 5, padding=2, groups=3)),
    "conv_to_one_channel": on(features, nn.Conv2d(32, 1, 3, padding=1)),
    "conv_odd_width": on(features, nn.Conv2d(32, 65, 1)),
    "conv_grouped": on(features, nn.Conv2d(32, 32, 3, padding=1, groups=8)),
    "conv_transposed": on(features, nn.ConvTranspose2d(32, 16, 4, 2, 1)),
    "conv_long_filter": on(sound, nn.Conv1d(16, 16, 101, groups=16)),
    "rfft": on(rows, lambda x: torch.view_as_real(torch.fft.rfft(x))),
    "istft": on(spectrum, lambda x: torch.istft(x, 512, window=torch.hann_window(512))),
    "complex_abs": on(spectrum, torch.abs),
    "complex_angle": on(spectrum, torch.angle),
    "complex_product": on(spectrum, lambda x: x * x),
    "matmul_float64": on(rows, lambda x: x.double() @ x.double()),
    "batched_small_matmul": on(rows, lambda x: x.view(-1, 4, 4) @ x.view(-1, 4, 4)),
}


if __name__ == "__main__":
    export(__doc__, WORKLOADS, partial(write_case, onnx=False))
