"""The modules that the .pt2 fixtures are exported from. They need nothing but PyTorch 2.7."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
import torch.ao.quantization.fx._decomposed  # Registers PT2E's operators.
import torch.nn.functional as F
from torch import Tensor, nn, randn
from torch._higher_order_ops.map import map as map_rows
from torch._higher_order_ops.scan import scan
from torch._higher_order_ops.while_loop import while_loop
from torch.export import Dim
from torch.utils import _pytree as pytree

Arguments = tuple[Any, ...]


@dataclass
class Case:
    module: nn.Module
    example: Arguments
    calls: list[Arguments]  # In this order, after one load.
    dynamic: Any = None
    keywords: tuple[str, ...] = ()  # The names by which the last arguments are passed.
    strict: bool = False
    extra_files: dict[str, str] = field(default_factory=dict)

    def split(self, values: Arguments) -> tuple[Arguments, dict[str, Any]]:
        count = len(values) - len(self.keywords)
        return values[:count], dict(zip(self.keywords, values[count:], strict=True))


class Layers(nn.Module):
    """With tied, transposed, unused and non-persistent weights, and a constant."""

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(nn.Conv2d(2, 3, 2), nn.BatchNorm2d(3), nn.ReLU(inplace=True))
        self.features[1].running_var += torch.rand(3)
        self.embed, self.head = nn.Embedding(4, 3), nn.Linear(3, 4)
        self.head.weight = self.embed.weight
        self.turned = nn.Parameter(randn(3, 3).t())
        self.unused = nn.Parameter(randn(2))
        self.register_buffer("größe", randn(4), persistent=False)
        self.shift = randn(3)

    def forward(self, picture: Tensor, word: Tensor) -> Tensor:
        x = self.features(picture).mean((2, 3)) @ self.turned + self.embed(word) + self.shift
        return 1 - self.head(x) * self.größe


def layers() -> Case:
    batch = {0: Dim("batch", max=8)}
    return Case(
        Layers().eval(),
        (randn(2, 2, 3, 3), torch.tensor([0, 1])),
        [(randn(count, 2, 3, 3), torch.arange(count)) for count in (3, 1)],
        (batch, batch),
        extra_files={"notes/labels.txt": "cat\ndog\n"},
    )


class Sizes(nn.Module):
    def forward(self, x: Tensor, pairs: Tensor, limit: Tensor) -> tuple[Tensor, Tensor, int]:
        count = limit.item()
        torch._check(count >= 2)
        torch._check(count <= x.size(0))
        rows = x.size(0)
        return x[:count] / rows**0.5, pairs[1:].view(-1, 2).nonzero(), -rows // 4


def sizes() -> Case:
    return Case(
        Sizes(),
        (randn(6), randn(7), torch.tensor(2)),
        [(randn(5), randn(9).relu(), torch.tensor(3))],
        ({0: Dim("rows", min=4, max=9)}, {0: 2 * Dim("pairs", min=3, max=5) + 1}, None),
    )


class Guarded(nn.Module):
    """Only one side of the branch is exported."""

    def forward(self, x: Tensor, y: Tensor, more: dict[str, Tensor]) -> Tensor:
        z = more["z"]
        is_long = x.size(0) * 2 > y.size(0) + z.size(0) and x.size(0) % 3 != 1
        return torch.cat([x, y, z]) if is_long else -x


class Variadic(nn.Module):
    def forward(self, x: Tensor, *rest: Tensor, **named: dict[str, Tensor]) -> Tensor:
        return Guarded.forward(self, x, rest[0], named["more"])


def guarded(module: nn.Module, strict: bool = False) -> Case:
    def arguments(*counts: int) -> Arguments:
        x, y, z = map(randn, counts)
        return x, y, {"z": z}

    example = arguments(6, 3, 4)
    dynamic = torch.export.ShapesCollection()
    for tensor in pytree.tree_leaves(example):
        dynamic[tensor] = {0: Dim.AUTO}
    return Case(module, example, [arguments(5, 2, 6)], dynamic, ("more",), strict)


class Control(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gain = nn.Parameter(randn(3))

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        chosen = torch.cond(x.sum() > 0, lambda y: y * self.gain, lambda y: y.cos(), (x,))
        turns, grown = while_loop(
            lambda turns, y: y.abs().sum() < 20,
            lambda turns, y: (turns + 1, y * 2),
            (torch.tensor(0), x),
        )
        return chosen, turns, grown


def control() -> Case:
    x = randn(2, 3)
    return Case(Control(), (x,), [(x,), (-x,), (x * 100,)])


class Scans(nn.Module):
    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        last, rows = scan(lambda state, row: (state + row, state * row), x.new_ones(3), x)
        return last, map_rows(lambda row, shift: row - shift, rows, last)


class Regions(nn.Module):
    """Autocast lowers the products, even inside einsum, and leaves or raises the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second, self.norm = nn.Linear(4, 4), nn.Linear(4, 4), nn.LayerNorm(4)
        self.norm.weight.data += randn(4)

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        with torch.no_grad():
            x = x.sin()
        with torch.autocast("cpu", dtype=torch.bfloat16):
            y = self.second(self.first(x))
            with torch.autocast("cpu", enabled=False):
                exact = x @ self.first.weight
            mixed = torch.einsum("ij,kj->ik", x, y)
            return self.norm(y), exact, mixed, torch.cat([x, y]), F.mse_loss(y, y * 2)


class Stream(nn.Module):
    """Writes to a view of a buffer, to one that is not persistent, and to an argument."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("peaks", randn(2, 3))
        self.register_buffer("calls", torch.zeros(1), persistent=False)

    def forward(self, chunk: Tensor) -> Tensor:
        self.peaks[1] += chunk.mul_(2)
        self.calls += 1
        return self.peaks.sum(0) / self.calls


class Best(NamedTuple):
    score: Tensor
    label: Tensor


@dataclass
class Report:
    best: Best
    details: dict[Any, Any]
    note: Tensor | None = None


pytree._register_namedtuple(Best, serialized_type_name="cases.Best")
torch.export.register_dataclass(Report, serialized_type_name="cases.Report")


class Structured(nn.Module):
    def forward(self, last: Report, parts: list[Tensor], *, mode: str, scale: float) -> Report:
        scores = (torch.cat(parts) + last.details[7] - last.details[3]) * scale + last.best.score
        details = {"halves": list(scores.chunk(2)), "label": last.best.label, mode: 6, "no": None}
        return Report(Best(*scores.max(0)), details)


def structured() -> Case:
    def arguments() -> Arguments:
        last = Report(Best(randn(()), torch.tensor(1)), {7: randn(4), 3: randn(4)})
        return last, [randn(1), randn(3)], 2.5, "count"

    return Case(Structured(), arguments(), [arguments()], keywords=("scale", "mode"))


@torch.library.custom_op("example::bump", mutates_args=("x",))
def bump(x: Tensor, by: float) -> Tensor:
    return x.add_(by) * 2


bump.register_fake(lambda x, by: torch.empty_like(x))


class Effects(nn.Module):
    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        torch.ops.aten._print("bumping")
        y = x.clone()
        return bump(y, 1.0), bump(y[1:], 2.0), bump(y[:, 1], 4.0), y


class Quantized(nn.Module):
    """The operators that PT2E writes."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("scales", 0.01 + 0.02 * torch.rand(3))
        self.register_buffer("zeros", torch.tensor([0, -7, 30]))

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        ops, levels = torch.ops.quantized_decomposed, (-128, 127, torch.int8)
        whole = ops.quantize_per_tensor(x, 0.01, -5, *levels)
        channels = ops.quantize_per_channel(x, self.scales, self.zeros, 1, *levels)
        chosen = ops.choose_qparams.tensor(x, -128, 127, 1e-6, torch.int8)
        dynamic = ops.quantize_per_tensor.tensor(x, *chosen, *levels)
        grouped = channels.view(3, 4), self.scales.repeat(2).view(3, 2), None
        return (
            ops.dequantize_per_tensor(whole, 0.01, -5, *levels),
            ops.dequantize_per_channel(channels, self.scales, self.zeros, 1, *levels),
            ops.dequantize_per_tensor.tensor(dynamic, *chosen, *levels),
            ops.dequantize_per_channel_group(*grouped, *levels, 2, torch.float32),
            *ops.choose_qparams_symmetric.tensor(x, 0, 255, 1e-6, torch.uint8),
        )


def torchao() -> Case:
    from torchao import quantization as ao

    configs = [
        ao.Int8WeightOnlyConfig(),
        ao.IntxWeightOnlyConfig(torch.int4, ao.PerGroup(8)),
        ao.Int8DynamicActivationIntxWeightConfig(torch.int4, ao.PerGroup(8)),
        ao.Int8DynamicActivationInt8WeightConfig(),
    ]
    module = nn.Sequential(*(nn.Linear(16, 16) for _ in configs))
    for layer, config in zip(module, configs, strict=True):
        ao.quantize_(layer, config)
    return Case(module, (randn(2, 16),), [(randn(2, 16),)])


def plain(make: Callable[[], nn.Module], *shape: int, calls: int = 1) -> Callable[[], Case]:
    return lambda: Case(make(), (randn(shape),), [(randn(shape),) for _ in range(calls)])


# With the first release that can write each.
CASES: dict[str, tuple[Callable[[], Case], tuple[int, int]]] = {
    "layers": (layers, (2, 7)),
    "sizes": (sizes, (2, 7)),
    "guarded": (lambda: guarded(Guarded()), (2, 9)),
    "guarded_variadic": (lambda: guarded(Variadic()), (2, 14)),
    "guarded_strictly": (lambda: guarded(Guarded(), strict=True), (2, 9)),
    "control": (control, (2, 7)),
    "scans": (plain(Scans, 4, 3), (2, 8)),
    "regions": (plain(Regions, 2, 4), (2, 7)),
    "stream": (plain(Stream, 3, calls=2), (2, 7)),
    "structured": (structured, (2, 7)),
    "effects": (plain(Effects, 3, 2), (2, 7)),
    "quantized": (plain(Quantized, 4, 3), (2, 9)),
    "torchao": (torchao, (2, 14)),
}


class Decoder(nn.Module):
    """Its two caches start out equal, and must stay apart."""

    def __init__(self) -> None:
        super().__init__()
        self.mix = nn.Linear(3, 3)
        self.register_buffer("keys", torch.zeros(4, 3))
        self.register_buffer("values", torch.zeros(4, 3))

    def forward(self, x: Tensor, places: Tensor) -> Tensor:
        self.keys.index_copy_(0, places, self.mix(x))
        self.values[:, :2].index_copy_(0, places, x[:, 1:])
        return self.keys.sum(0) - self.values.sum(0)


class Head(nn.Module):
    """One of its weights is the decoder's under another name, and another only has such a name."""

    def __init__(self, decoder: Decoder) -> None:
        super().__init__()
        self.borrowed, self.mix = decoder.mix, nn.Linear(3, 3)

    def forward(self, x: Tensor) -> Tensor:
        return self.mix(self.borrowed(x))
