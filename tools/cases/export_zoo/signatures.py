"""State, unusual weights, and containers as arguments and results."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils import _pytree as pytree

from tools.cases.export_zoo.case import Case, plain
from tools.cases.inputs import Args, normal, tokens


class Stream(nn.Module):
    """Writes to a buffer, a view of one, one that is not persistent, and an argument."""

    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv1d(4, 4, 3)
        self.register_buffer("context", torch.randn(1, 4, 2))
        self.register_buffer("peaks", torch.randn(3, 4))
        self.register_buffer("calls", torch.zeros(1), persistent=False)

    def forward(self, chunk: Tensor) -> tuple[Tensor, Tensor]:
        window = torch.cat([self.context, chunk.mul_(2)], 2)
        self.context.copy_(window[:, :, -2:])
        self.peaks[1] += chunk[0].amax(1)
        self.calls += 1
        return self.conv(window) / self.calls, self.peaks.sum(0)


class OddWeights(nn.Module):
    """Tied, transposed, sliced, broadcast, channels-last, empty and unused weights."""

    def __init__(self) -> None:
        super().__init__()
        table = torch.randn(10, 6)
        self.embed, self.head = nn.Embedding(12, 6), nn.Linear(6, 12, bias=False)
        self.head.weight = self.embed.weight
        self.turned = nn.Parameter(table.t())
        self.unused = nn.Parameter(torch.randn(2))
        self.kernel = nn.Parameter(torch.randn(2, 3, 2, 2).to(memory_format=torch.channels_last))
        self.register_buffer("window", table[2:8, 1:3])
        self.register_buffer("row", table[5], persistent=False)
        self.register_buffer("level", torch.randn(1).expand(6))
        self.register_buffer("nothing", torch.zeros(0, 6))
        self.register_buffer("coarse", torch.randn(6).half())
        self.mask = torch.arange(6) % 3 == 0

    def forward(self, ids: Tensor) -> tuple[Tensor, ...]:
        x = torch.cat([self.embed(ids[0]), self.nothing]) + self.row * self.level + self.coarse
        picture = F.conv2d(x.reshape(1, 3, 2, 4), self.kernel) * torch.tensor([1.0, -2.0, 3.0])
        shares = x.masked_fill(self.mask, float("-inf")).softmax(1)
        return self.head(x), x @ self.turned, x @ self.window, picture, 1 - shares


class Best(NamedTuple):
    score: Tensor
    label: Tensor


@dataclass
class Report:
    best: Best
    details: dict[str, Any]


pytree._register_namedtuple(Best, serialized_type_name="export_zoo.Best")


torch.export.register_dataclass(Report, serialized_type_name="export_zoo.Report")


class Structured(nn.Module):
    """Containers, constants and a keyword in; containers, constants and an argument out."""

    def forward(
        self, features: dict[str, Tensor], parts: list[Tensor], scale: float, *, bias: Tensor
    ) -> Report:
        scores = (features["b"] - features["a"]) * scale + torch.cat(parts) + bias
        details = {"halves": list(scores.chunk(2)), "bias": bias, "count": 6, "note": None}
        return Report(Best(*scores.topk(2)), details)


def structured() -> Case:
    def sample() -> Args:
        features = {"b": torch.randn(6), "a": torch.randn(6)}
        return features, [torch.randn(2), torch.randn(4)], 2.5, torch.randn(6)

    return Case(Structured(), sample, keywords=("bias",))


MODELS: dict[str, Callable[[], Case]] = {
    "mutation": plain(Stream, normal(1, 4, 8), follow_up=normal(1, 4, 8)),
    "odd_weights": lambda: Case(OddWeights(), tokens(12, 4)),
    "structured": structured,
}
