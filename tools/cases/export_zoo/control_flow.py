"""Symbolic sizes, branches and loops."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
import torchvision
from torch import Tensor, nn
from torch._higher_order_ops import map as map_rows
from torch._higher_order_ops import scan, while_loop
from torch.export import Dim

from tools.cases.export_zoo.case import Case, plain
from tools.cases.inputs import normal


class SizeArithmetic(nn.Module):
    """Sizes as operands and results, with Python's rounding of negative numbers."""

    def forward(self, x: Tensor, edges: Tensor, extra: int) -> tuple[Tensor, Tensor, int, int]:
        rows, cols = x.shape
        doubled = torch.cat([x, -x], 1).reshape(2 * rows, cols)[:, : cols // 2] / cols**0.5
        padded = F.pad(edges[1:] - x[:, 0], (0, extra)) * torch.sym_int(cols / 3)
        return doubled, padded * torch.sym_max(cols - 9, 2), -cols // 4, -cols % 4


def size_arithmetic() -> Case:
    rows = Dim("rows", min=2, max=16)
    return Case(
        SizeArithmetic(),
        sample=lambda: (torch.randn(5, 13), torch.randn(6), 7),
        example=lambda: (torch.randn(3, 8), torch.randn(4), 5),
        dynamic=({0: rows, 1: Dim.DYNAMIC}, {0: rows + 1}, Dim.DYNAMIC),
    )


class Detections(nn.Module):
    """Shapes and numbers that come from the data: a mask, nms, nonzero and item."""

    def forward(self, rows: Tensor, limit: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        count = limit.item()
        torch._check(count >= 1)
        torch._check(count <= rows.size(0))
        strong = rows[:, 4] > 0
        corners, scores = rows[strong][:, :2], rows[strong][:, 4]
        boxes = torch.cat([corners, corners + 2], 1)
        kept = boxes[torchvision.ops.nms(boxes, scores, 0.3)]
        return kept, strong.nonzero(), rows[:count] * rows.max().item()


class Branches(nn.Module):
    """A branch on the data, taken each way, and a nested one on a size."""

    def __init__(self) -> None:
        super().__init__()
        self.high, self.low = nn.Linear(6, 4), nn.Linear(6, 4)

    def when_high(self, x: Tensor) -> Tensor:
        return self.high(x).relu()

    def when_low(self, x: Tensor) -> Tensor:
        return torch.cond(x.size(0) > 4, lambda y: y.sin(), lambda y: y.cos(), (self.low(x),))

    def forward(self, x: Tensor) -> list[Tensor]:
        return [torch.cond(y.sum() > 0, self.when_high, self.when_low, (y,)) for y in (x, -x)]


class GreedyDecoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed, self.out = nn.Embedding(20, 8), nn.Linear(8, 20)

    def forward(self, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        def unfinished(step: Tensor, state: Tensor, words: Tensor) -> Tensor:
            return (step < 12) & (state.norm() < 14)

        def advance(step: Tensor, state: Tensor, words: Tensor) -> tuple[Tensor, Tensor, Tensor]:
            word = self.out(state).argmax(0, keepdim=True)
            return step + 1, state + self.embed(word)[0], words.scatter(0, step[None], word)

        start = torch.tensor(0), state, torch.zeros(12, dtype=torch.long)
        step, state, words = while_loop(unfinished, advance, start)
        return step, state, words


class ScanAndMap(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.mix = nn.Linear(6, 6)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        def step(state: Tensor, row: Tensor) -> tuple[Tensor, Tensor]:
            return (self.mix(state) + row).tanh(), state * row

        last, rows = scan(step, x.new_ones(6), x)
        return last, map_rows(lambda row, shift: (row + shift).cumsum(0), rows, last)


class Regions(nn.Module):
    """no_grad and autocast blocks, which the training IR keeps as subgraphs."""

    def __init__(self) -> None:
        super().__init__()
        self.linear = nn.Linear(6, 5)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        with torch.no_grad(), torch.autocast("cpu", enabled=False):
            y = x.sin() + x.cos()
        with torch.autocast("cpu", dtype=torch.bfloat16):
            return y, self.linear(y)


ANY_ROWS: dict[str, Any] = {"example": normal(3, 6), "dynamic": ({0: Dim("rows", min=2, max=64)},)}


MODELS: dict[str, Callable[[], Case]] = {
    "size_arithmetic": size_arithmetic,
    "data_dependent": plain(Detections, lambda: (torch.randn(24, 5), torch.randint(2, 9, ()))),
    "cond": plain(Branches, normal(7, 6), **ANY_ROWS),
    "while_loop": plain(GreedyDecoder, normal(8)),
    "scan_and_map": plain(ScanAndMap, normal(5, 6)),
    "regions": plain(Regions, normal(4, 6), tolerance=0.02),
}
