"""Networks of the kinds that MegEngine's users deploy, at full size or small enough to commit."""

from collections.abc import Callable
from typing import Any

import megengine
import megengine.functional as F
import megengine.module as M
import numpy as np
from megengine import Tensor
from megengine.quantization import ema_fakequant_qconfig
from megengine.quantization.quantize import quantize, quantize_qat


class Apply(M.Module):
    """Gives `function` its input and then the modules."""

    def __init__(self, function: Callable[..., Any], *parts: M.Module) -> None:
        super().__init__()
        self.function = function
        self.parts = list(parts)

    def forward(self, x: Tensor) -> Any:
        return self.function(x, *self.parts)


def unit(
    inputs: int,
    outputs: int,
    size: int = 1,
    stride: int = 1,
    groups: int = 1,
    activation: Callable[[Tensor], Tensor] = F.relu,
) -> M.Module:
    convolution = M.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)
    return M.Sequential(convolution, M.BatchNorm2d(outputs), Apply(activation))


def linear(x: Tensor) -> Tensor:
    return x


def classifier(channels: int, classes: int) -> list[M.Module]:
    return [M.AdaptiveAvgPool2d(1), Apply(lambda x: F.flatten(x, 1)), M.Linear(channels, classes)]


def resnet18(small: bool) -> M.Module:
    widths = [4, 8] if small else [64, 64, 128, 128, 256, 256, 512, 512]
    layers = [unit(3, widths[0], 7, 2), M.MaxPool2d(3, 2, 1)]
    for before, width in zip(widths[:1] + widths, widths, strict=False):
        stride = width // before
        body = M.Sequential(unit(before, width, 3, stride), unit(width, width, 3, 1, 1, linear))
        skip = M.Identity() if stride == 1 else unit(before, width, 1, stride, 1, linear)
        layers.append(Apply(lambda x, body, skip: F.relu(body(x) + skip(x)), body, skip))
    return M.Sequential(*layers, *classifier(widths[-1], 10 if small else 1000))


def shuffled(x: Tensor, branch: M.Module) -> Tensor:
    batch, channels, height, width = x.shape
    pairs = x.reshape(batch * channels // 2, 2, height * width).transpose(1, 0, 2)
    halves = pairs.reshape(2, -1, channels // 2, height, width)
    return F.concat([halves[0], branch(halves[1])], 1)


def shufflenet(small: bool) -> M.Module:
    def separable(inputs: int, outputs: int, stride: int) -> M.Module:
        return M.Sequential(unit(inputs, inputs, 3, stride, inputs, linear), unit(inputs, outputs))

    before, stages = (4, [(12, 1)]) if small else (24, [(116, 3), (232, 7), (464, 3)])
    layers = [unit(3, before, 3, 2), M.MaxPool2d(3, 2, 1)]
    for width, repeats in stages:
        half = width // 2
        left = separable(before, half, 2)
        right = M.Sequential(unit(before, half), separable(half, half, 2))
        layers.append(Apply(lambda x, a, b: F.concat([a(x), b(x)], 1), left, right))
        for _ in range(repeats):
            layers.append(Apply(shuffled, M.Sequential(unit(half, half), separable(half, half, 1))))
        before = width
    features, classes = (16, 10) if small else (1024, 1000)
    return M.Sequential(*layers, unit(before, features), *classifier(features, classes))


def mobilenet(small: bool) -> M.Module:
    # The expansion, the width, the repeats and the stride of each stage.
    stages = [(1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1)]
    stages += [(6, 160, 3, 2), (6, 320, 1, 1)]
    before, features, classes = 32, 1280, 1000
    if small:
        stages, before, features, classes = [(3, 6, 2, 2)], 4, 16, 10
    layers = [unit(3, before, 3, 2, 1, F.relu6)]
    for expansion, width, repeats, stride in stages:
        for repeat in range(repeats):
            wide = before * expansion
            block = M.Sequential(
                *([unit(before, wide, activation=F.relu6)] if expansion > 1 else []),
                unit(wide, wide, 3, 1 if repeat else stride, wide, F.relu6),
                unit(wide, width, activation=linear),
            )
            layers.append(Apply(lambda x, block: x + block(x), block) if repeat else block)
            before = width
    layers.append(unit(before, features, activation=F.relu6))
    return M.Sequential(*layers, *classifier(features, classes))


def focus(x: Tensor) -> Tensor:
    return F.concat([x[..., row::2, column::2] for column in (0, 1) for row in (0, 1)], 1)


def decoded(raw: Tensor, stride: int) -> Tensor:
    height, width = raw.shape[2], raw.shape[3]
    xs = F.broadcast_to(F.arange(width).reshape(1, -1), (height, width))
    ys = F.broadcast_to(F.arange(height).reshape(-1, 1), (height, width))
    boxes = F.flatten(raw, 2).transpose(0, 2, 1)
    boxes[..., :2] = (boxes[..., :2] + F.stack([xs, ys], 2).reshape(1, -1, 2)) * stride
    boxes[..., 2:4] = F.exp(boxes[..., 2:4]) * stride
    boxes[..., 4:] = F.sigmoid(boxes[..., 4:])
    return boxes


def yolox(small: bool) -> M.Module:
    width, classes = (4, 3) if small else (64, 80)

    def silu(inputs: int, size: int, stride: int = 1) -> M.Module:
        return unit(inputs, width, size, stride, 1, F.silu)

    def pyramid(x: Tensor) -> Tensor:
        return F.concat([x] + [F.max_pool2d(x, size, 1, size // 2) for size in (5, 9)], 1)

    def detect(x: Tensor, stem: M.Module, deeper: M.Module, *heads: M.Module) -> Any:
        fine = stem(x)
        coarse = deeper(fine)
        joined = F.concat([F.vision.interpolate(coarse, scale_factor=2, mode="nearest"), fine], 1)
        boxes = F.concat([decoded(heads[0](joined), 4), decoded(heads[1](coarse), 8)], 1)
        return boxes, boxes[..., 5:].max(2) * boxes[..., 4]

    return Apply(
        detect,
        M.Sequential(Apply(focus), silu(12, 3), silu(width, 3, 2)),
        M.Sequential(silu(width, 3, 2), Apply(pyramid), silu(3 * width, 1)),
        *[M.Sequential(silu(n * width, 3), M.Conv2d(width, 5 + classes, 1)) for n in (2, 1)],
    )


def transposed(small: bool) -> M.Module:
    width = 4 if small else 64
    return M.Sequential(
        unit(3, width, 3, 2),
        unit(width, width, 3, 2, activation=F.leaky_relu),
        M.ConvTranspose2d(width, width, 4, 2, 1),
        M.BatchNorm2d(width),
        M.ReLU(),
        M.ConvTranspose2d(width, width, 3, 2, 1, output_padding=1),
        M.ConvTranspose2d(width, width, 2, groups=2),
        M.ConvTranspose2d(width, 2, 3, dilation=2, bias=False),
        Apply(F.tanh),
    )


def int8(small: bool) -> M.Module:
    width = 8 if small else 64
    body = M.Sequential(
        M.ConvBnRelu2d(width, width, 3, 1, 1, groups=width), M.ConvBn2d(width, width, 1)
    )
    network = M.Sequential(
        M.QuantStub(),
        M.ConvBnRelu2d(3, width, 3, 2, 1),
        M.MaxPool2d(2),
        Apply(lambda x, body, add: add(x, body(x)), body, M.Elemwise("fuse_add_relu")),
        Apply(lambda x, f, join: join([x, f(x)], 1), M.Elemwise("h_swish"), M.Concat()),
        M.ConvRelu2d(2 * width, width, 3, 2, 1, groups=2),
        M.AdaptiveAvgPool2d(2),
        Apply(lambda x: F.flatten(x, 1)),
        M.Linear(4 * width, 10),
        M.DequantStub(),
    )
    quantize_qat(network, qconfig=ema_fakequant_qconfig)
    calibrate(network)
    return quantize(network)


def calibrate(network: M.Module) -> None:
    """Gives norms and observers real statistics, which keeps deep networks from fading out."""
    for module in network.modules():
        if isinstance(module, M.BatchNorm2d):
            module.momentum = 0.0
            M.init.uniform_(module.weight, 0.5, 1.5)
        if getattr(module, "bias", None) is not None:
            M.init.uniform_(module.bias, -0.3, 0.3)
    network.train()
    network(Tensor(np.random.randn(4, 3, 64, 64).astype(np.float32)))
    network.eval()


NETWORKS = {f.__name__: f for f in (resnet18, shufflenet, mobilenet, yolox, transposed, int8)}


def make_network(name: str, small: bool) -> M.Module:
    np.random.seed(0)
    megengine.random.seed(0)
    network = NETWORKS[name](small)
    if name != "int8":
        calibrate(network)
    network.eval()
    return network
