"""Networks for pictures, and what comes before and after them."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tools.cases.zoo.detection import conv_bn_silu


class First(nn.Module):
    """Keeps the first of a model's results."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: Tensor) -> Tensor:
        result = self.model(x)
        return next(iter(result.values())) if isinstance(result, dict) else result[0]


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


class SplitStage(nn.Module):
    """A detector's stage: split the channels, refine one half, and join every step's result."""

    def __init__(self, inputs: int, outputs: int, depth: int) -> None:
        super().__init__()
        half, conv = outputs // 2, conv_bn_silu
        self.enter = nn.Sequential(conv(inputs, outputs, 3, 2), conv(outputs, outputs))
        self.steps = nn.ModuleList(
            Residual(conv(half, half, 3), conv(half, half, 3)) for _ in range(depth)
        )
        self.leave = conv((2 + depth) * half, outputs)

    def forward(self, x: Tensor) -> Tensor:
        parts = list(self.enter(x).chunk(2, 1))
        for step in self.steps:
            parts.append(step(parts[-1]))
        return self.leave(torch.cat(parts, 1))


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        conv = conv_bn_silu
        self.fine = nn.Sequential(conv(3, 16, 3, 2), SplitStage(16, 32, 1), SplitStage(32, 64, 2))
        self.coarse = SplitStage(64, 128, 2)
        self.pyramid, self.neck = conv(384, 128), conv(192, 64, 3)
        self.heads = nn.ModuleList(nn.Conv2d(width, 144, 1) for width in (64, 128))

    def forward(self, x: Tensor) -> Tensor:
        fine = self.fine(x)
        pooled = [self.coarse(fine)]
        for _ in range(2):
            pooled.append(F.max_pool2d(pooled[-1], 5, 1, 2))
        coarse = self.pyramid(torch.cat(pooled, 1))
        fine = self.neck(torch.cat([F.interpolate(coarse, scale_factor=2.0), fine], 1))
        raw = torch.cat(
            [head(y).flatten(2) for head, y in zip(self.heads, (fine, coarse), strict=True)], 2
        )
        bins, classes = raw.split([64, 80], 1)
        edges = bins.unflatten(1, (4, 16)).softmax(2) * torch.arange(16.0).view(16, 1)
        return torch.cat([edges.sum(2), classes.sigmoid()], 1)


class UNet(nn.Module):
    def __init__(self, widths: tuple[int, ...] = (16, 32, 64, 128)) -> None:
        super().__init__()

        def block(inputs: int, outputs: int) -> nn.Module:
            first, second = (nn.Conv2d(n, outputs, 3, padding=1) for n in (inputs, outputs))
            return nn.Sequential(first, nn.BatchNorm2d(outputs), nn.ReLU(), second, nn.ReLU())

        self.down = nn.ModuleList(block(a, b) for a, b in zip((3, *widths), widths, strict=False))
        rising = list(zip(widths[::-1], widths[-2::-1], strict=False))
        self.up = nn.ModuleList(nn.ConvTranspose2d(a, b, 2, 2) for a, b in rising)
        self.join = nn.ModuleList(block(2 * b, b) for _, b in rising)
        self.out = nn.Conv2d(widths[0], 4, 1)

    def forward(self, x: Tensor) -> Tensor:
        skips = [self.down[0](x)]
        for block in self.down[1:]:
            skips.append(block(F.max_pool2d(skips[-1], 2)))
        y = skips.pop()
        for up, join in zip(self.up, self.join, strict=True):
            y = join(torch.cat([up(y), skips.pop()], 1))
        return self.out(y).softmax(1)


def style_transfer() -> nn.Module:
    def layer(inputs: int, outputs: int, kernel: int, stride: int = 1) -> list[nn.Module]:
        conv = nn.Conv2d(inputs, outputs, kernel, stride)
        return [nn.ReflectionPad2d(kernel // 2), conv, nn.InstanceNorm2d(outputs, affine=True)]

    layers = [*layer(3, 16, 9), nn.ReLU(), *layer(16, 32, 3, 2), nn.ReLU()]
    layers += [Residual(*layer(32, 32, 3), nn.ReLU(), *layer(32, 32, 3)) for _ in range(4)]
    layers += [nn.Upsample(scale_factor=2.0), *layer(32, 16, 3), nn.ReLU()]
    return nn.Sequential(*layers, *layer(16, 3, 9)[:2])


def super_resolution() -> nn.Module:
    layers: list[nn.Module] = [nn.Conv2d(3, 24, 5, padding=2), nn.PReLU(24)]
    for _ in range(4):
        layers += [nn.Conv2d(24, 24, 3, padding=1), nn.PReLU(24)]
    return nn.Sequential(*layers, nn.Conv2d(24, 27, 3, padding=1), nn.PixelShuffle(3))


def video() -> nn.Module:
    layers: list[nn.Module] = []
    for a, b in ((3, 24), (24, 48), (48, 96)):
        layers += [nn.Conv3d(a, b, (1, 3, 3), (1, 2, 2), (0, 1, 1)), nn.ReLU()]
        layers += [nn.Conv3d(b, b, 3, padding=1, groups=b), nn.Conv3d(b, b, 1), nn.ReLU()]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool3d(1), nn.Flatten(), nn.Linear(96, 10))


class CameraFrame(nn.Module):
    def forward(self, frame: Tensor) -> Tensor:
        x = frame.permute(2, 0, 1)[None].float() / 255
        x = F.pad(F.interpolate(x, size=(360, 640), mode="bilinear"), [0, 0, 12, 12], value=0.45)
        mean, std = torch.tensor([0.48, 0.46, 0.41]), torch.tensor([0.23, 0.22, 0.22])
        return (x - mean.view(3, 1, 1)) / std.view(3, 1, 1)


class Masks(nn.Module):
    """What follows a segmenter: enlarge the scores, and pick a class and a confidence."""

    def forward(self, scores: Tensor) -> tuple[Tensor, Tensor]:
        large = F.interpolate(scores, size=(512, 512), mode="bilinear")
        return large.softmax(1).amax(1), (large.argmax(1) == 3).float().mean()
