"""Exports the neighbours of operators.py's workloads: other dtypes, layouts and short sides."""

from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from benchmarks.workloads.case import Workload, write_case
from benchmarks.workloads.operators import features, frame, on, photograph, rows, sound, spectrum
from tools.cases.exporter import export


def doubles() -> Tensor:
    return rows().double()


def integers() -> Tensor:
    return torch.randint(1000, (512, 512), dtype=torch.int32)


def pixels() -> Tensor:
    return torch.randint(256, (480, 640, 3), dtype=torch.uint8)


def points() -> Tensor:
    return torch.rand(100_000, 3)


def channels_last() -> Tensor:
    return features().contiguous(memory_format=torch.channels_last)


def resized(mode: str, factor: float) -> Callable[[Tensor], Tensor]:
    return partial(F.interpolate, scale_factor=factor, mode=mode)


WORKLOADS: dict[str, Workload] = {
    **{name: on(features, getattr(torch, name)) for name in ("tan", "lgamma", "sinc", "i0")},
    **{f"float64_{n}": on(doubles, getattr(torch, n)) for n in ("exp", "sin", "tanh", "round")},
    "float64_softmax": on(doubles, lambda x: x.softmax(1)),
    "float64_max": on(doubles, lambda x: x.amax(1)),
    "float64_transpose": on(doubles, lambda x: x.t().contiguous()),
    "float64_rfft": on(doubles, lambda x: torch.fft.rfft(x).real),
    "float16_sum": on(lambda: rows().half(), lambda x: x + x),
    "int32_arithmetic": on(integers, lambda x: x * 3 + x),
    "int32_matmul": on(integers, lambda x: x[:128] @ x[:, :128]),
    "to_int16": on(rows, lambda x: (x * 1000).short()),
    "complex_square": on(spectrum, lambda x: x**2),
    "complex_sum": on(spectrum, lambda x: x.sum(1)),
    "complex_sign": on(spectrum, torch.sgn),
    "complex_matmul": on(spectrum, lambda x: x @ x.T),
    "fft2": on(rows, lambda x: torch.fft.fft2(x).real),
    "mirror_pixels": on(pixels, lambda x: x.flip(1)),
    "pixels_to_planes": on(pixels, lambda x: x.permute(2, 0, 1).contiguous()),
    "pixels_to_grey": on(pixels, lambda x: (x * torch.tensor([0.3, 0.6, 0.1])).sum(2)),
    "byte_quotient": on(frame, lambda x: x // 16),
    "byte_antialias": on(frame, lambda x: F.interpolate(x, 224, mode="bilinear", antialias=True)),
    "rot90": on(photograph, lambda x: x.rot90(1, (2, 3))),
    "every_other_pixel": on(photograph, lambda x: x[..., ::2, ::2].contiguous()),
    "channels_last_shuffle": on(channels_last, nn.PixelShuffle(2)),
    "channels_last_bilinear": on(channels_last, resized("bilinear", 2)),
    "signal_resize": on(sound, resized("linear", 2.5)),
    "signal_max_pool": on(sound, nn.MaxPool1d(4)),
    "signal_overlapping_pool": on(sound, nn.MaxPool1d(3, 2, 1)),
    "signal_filter": on(sound, lambda x: F.conv1d(x.view(1, 1, -1), torch.ones(1, 1, 63))),
    "signal_decimate": on(
        sound, lambda x: F.conv1d(x.view(1, 1, -1), torch.ones(2, 1, 41), stride=3)
    ),
    "conv_colours": on(photograph, nn.Conv2d(3, 3, 1)),
    "conv_edges": on(photograph, lambda x: F.conv2d(x[:, :1], torch.ones(2, 1, 3, 3))),
    "conv_dilated": on(features, nn.Conv2d(32, 32, 3, padding=6, dilation=6)),
    "conv_transposed_depthwise": on(features, nn.ConvTranspose2d(32, 32, 4, 2, 1, groups=32)),
    "point_sums": on(points, lambda x: x.sum(1)),
    "point_norms": on(points, lambda x: x.norm(dim=1)),
    "point_argmax": on(points, lambda x: x.argmax(1)),
    "point_transform": on(points, lambda x: x @ x[:3]),
    "matrix_vector": on(rows, lambda x: x @ x[0]),
    "linear_to_one": on(rows, nn.Linear(512, 1)),
    "outer": on(rows, lambda x: torch.outer(x[0], x[1])),
    "kron": on(rows, lambda x: torch.kron(x[:32, :32], x[:16, :16])),
    "diff": on(rows, torch.diff),
    "mean_of_columns": on(rows, lambda x: x.mean(0)),
    "small_inverses": on(rows, lambda x: (x.view(-1, 4, 4)[:2000] + 9 * torch.eye(4)).inverse()),
}


if __name__ == "__main__":
    export(__doc__, WORKLOADS, partial(write_case, onnx=False))
