"""Networks for sound and sensors."""

import torch
from torch import Tensor, nn

from benchmarks.workloads.vision import Residual


def vocoder() -> nn.Module:
    def block(width: int, kernel: int, dilation: int) -> nn.Module:
        conv = nn.Conv1d(width, width, kernel, padding=kernel // 2 * dilation, dilation=dilation)
        return Residual(nn.LeakyReLU(0.1), conv)

    layers: list[nn.Module] = [nn.Conv1d(80, 128, 7, padding=3)]
    for width, rate in ((64, 8), (32, 8), (16, 4)):
        layers += [
            nn.LeakyReLU(0.1),
            nn.ConvTranspose1d(2 * width, width, 2 * rate, rate, rate // 2),
        ]
        layers += [block(width, 3, 1), block(width, 5, 2), block(width, 7, 6)]
    return nn.Sequential(*layers, nn.Conv1d(16, 1, 7, padding=3), nn.Tanh())


class Conformer(nn.Module):
    """One block, with attention written out as most research code has it."""

    def __init__(self, width: int = 144) -> None:
        super().__init__()
        self.halves = nn.ModuleList(
            nn.Sequential(
                nn.LayerNorm(width),
                nn.Linear(width, 4 * width),
                nn.SiLU(),
                nn.Linear(4 * width, width),
            )
            for _ in range(2)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.qkv, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.conv = nn.Sequential(
            nn.Conv1d(width, 2 * width, 1),
            nn.GLU(1),
            nn.Conv1d(width, width, 31, padding=15, groups=width),
            nn.BatchNorm1d(width),
            nn.SiLU(),
            nn.Conv1d(width, width, 1),
        )

    def forward(self, x: Tensor) -> Tensor:
        x = x + 0.5 * self.halves[0](x)
        q, k, v = self.qkv(self.norms[0](x)).unflatten(2, (3, 4, -1)).permute(2, 0, 3, 1, 4)
        heard = (q @ k.transpose(2, 3) / 6).softmax(3) @ v
        x = x + self.mix(heard.transpose(1, 2).flatten(2))
        x = x + self.conv(self.norms[1](x).transpose(1, 2)).transpose(1, 2)
        return self.norms[2](x + 0.5 * self.halves[1](x))


class DenoiserStep(nn.Module):
    """One 10 ms frame of a streaming model, whose state goes in and out."""

    def __init__(self) -> None:
        super().__init__()
        self.enter, self.leave = nn.Linear(161, 128), nn.Linear(128, 161)
        self.gru = nn.GRU(128, 128, 2)

    def forward(self, frame: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        y, state = self.gru(self.enter(frame.abs().log1p()).relu(), state)
        return frame * self.leave(y).sigmoid(), state


class LogMel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("window", torch.hann_window(400))
        self.register_buffer("filters", torch.rand(80, 201))

    def forward(self, wave: Tensor) -> Tensor:
        power = torch.stft(wave, 400, 160, window=self.window, return_complex=True).abs() ** 2
        level = (self.filters @ power).clamp(min=1e-10).log10()
        return (torch.maximum(level, level.max() - 8) + 4) / 4


def policy() -> nn.Module:
    layers: list[nn.Module] = []
    for a, b in ((48, 256), (256, 128), (128, 64)):
        layers += [nn.Linear(a, b), nn.ELU()]
    return nn.Sequential(*layers, nn.Linear(64, 12))
