"""Writes the fixtures whose results depend on which runtime loads them, and how.

tools/python -m testdata.models.meanings
"""

import enum
import importlib
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from testdata.models.generate import HERE, lite, source, without_debug_records, write_zip


class Side(enum.Enum):
    LEFT = 1
    RIGHT = 2


@torch.jit.interface
class Layer(nn.Module):
    def forward(self, input: Tensor) -> Tensor:
        pass


@torch.jit.script
class Beam:
    def __init__(self, score: float) -> None:
        self.score = score

    def __lt__(self, other: "Beam") -> bool:
        return self.score < other.score


class Numbers(nn.Module):
    """To be traced, which stores each number as a tensor."""

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        mean, pixels = x.mean(), (x * 9).to(torch.uint8)
        floored = torch.div(pixels, 2.0, rounding_mode="floor")
        return mean * 2.0, mean + 1.5, mean - 1, pixels / 255.0, pixels.sum() * 0.5, floored


class Executor(nn.Module):
    """Each method takes a [4, 4] tensor, and is checked against torch.jit.load."""

    def __init__(self) -> None:
        super().__init__()
        self.numbers = torch.jit.trace(Numbers(), torch.rand(4, 4))
        self.linear = nn.Linear(4, 4)
        self.listed = nn.ModuleList([nn.Linear(4, 4), nn.ReLU(), nn.Tanh()])
        self.named = nn.ModuleDict({"a": nn.Linear(4, 4), "b": nn.Sigmoid()})
        self.size = (4, 4)
        self.spans = {"none": (0, 0)}

    @torch.jit.export
    def traced(self, x: Tensor) -> Any:
        return self.numbers(x)

    @torch.jit.export
    def autocast(self, x: Tensor) -> Any:
        with torch.autocast("cpu"):
            y = self.linear(x)
            reduced = (y, y.exp(), y.softmax(0), y.sum(), y + y, y.sum(0, dtype=torch.bfloat16))
            with torch.autocast("cpu", enabled=False):
                plain = self.linear(x)
        with torch.autocast("cpu", dtype=torch.float16):
            half = x @ x
        with torch.autocast("cuda"):
            elsewhere = x @ x
        return reduced, plain, half, elsewhere

    @torch.jit.export
    def recorded(self, x: Tensor) -> Tensor:
        with torch.profiler.record_function("block"):
            return x + 1

    @torch.jit.export
    def indexed(self, x: Tensor) -> list[Tensor]:
        results = []
        for index in range(x.dim() + 1):
            listed: Layer = self.listed[index]
            named: Layer = self.named["a" if index > 0 else "b"]
            results.append(named.forward(listed.forward(x)))
        return results

    @torch.jit.export
    def ordered(self, x: Tensor) -> Any:
        beams = [Beam(float(score)) for score in x.flatten()[:13]]
        pairs = [(beam.score > 0.5, beam) for beam in beams]
        rising = sorted(beams)
        beams.sort(reverse=True)
        pairs.sort()
        return [b.score for b in rising], [b.score for b in beams], [p[1].score for p in pairs]

    @torch.jit.export
    def texts(self, x: Tensor) -> Any:
        side = Side.LEFT if x.dim() > 1 else Side.RIGHT
        return str(side), f"{[side, Side.RIGHT]} {(1, side)}", str({"a": side})

    @torch.jit.export
    def hashes(self, x: Tensor) -> Any:
        rank = x.dim()
        return hash((rank, 1)), hash(((rank, -2), True, None)), hash(x.device)

    @torch.jit.export
    def tuples(self, x: Tensor) -> Any:
        spans = [(0, 1)]
        for _ in range(x.dim()):
            spans.append((-1, -1))
        before, self.size = self.size, (8, 8)
        self.spans["all"] = (0, 9)
        return spans, before, self.size, self.spans


class Voice(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gain = 2.0
        self.counts = False
        self.norm = nn.BatchNorm1d(2)
        self.calls = nn.Buffer(torch.zeros(()))

    def forward(self, x: Tensor) -> Tensor:
        if self.counts:
            self.calls += 1
        return self.norm(x[None, :, None].expand(2, 2, 1))[0, :, 0] * self.gain + self.calls


class Settings(nn.Module):
    """Saved in training mode. After eval(), it nearly doubles a vector of two elements."""

    def __init__(self) -> None:
        super().__init__()
        self.voice = Voice()
        self.dropout = nn.Dropout()
        self.name = "default"
        self.steps = [1, 2]

    def forward(self, x: Tensor) -> Tensor:
        return self.dropout(self.voice(x))

    @torch.jit.export
    def advance(self, step: int) -> int:
        print("step", step)
        self.steps.append(step)
        return sum(self.steps)


class Stateless(nn.Module):
    def forward(self, flag: Tensor) -> int:
        """Sets the flag to 1, and waits for `release`."""
        flag.fill_(1)
        while int(flag[0]) == 1:
            pass
        return int(flag[0])

    @torch.jit.export
    def release(self, flag: Tensor) -> None:
        flag.fill_(2)

    @torch.jit.export
    def echo(self, value: Any) -> Any:
        return value

    @torch.jit.export
    def draw(self) -> float:
        return float(torch.rand((), dtype=torch.float64))


def write_executor() -> None:
    write_zip("executor.pt", without_debug_records(source(torch.jit.script(Executor().eval()))))
    loaded, x = torch.jit.load(HERE / "executor.pt"), torch.rand(4, 4)
    names = ("traced", "autocast", "recorded", "indexed", "ordered", "texts", "hashes", "tuples")
    results = {name: getattr(loaded, name)(x) for name in names}
    torch.save((x, results), HERE / "executor.expected.pt")


def write_settings() -> None:
    scripted = torch.jit.script(Settings())
    write_zip("settings.pt", without_debug_records(source(scripted)))
    write_zip("settings.ptl", without_debug_records(lite(scripted)))


def write_stateless() -> None:
    archive = lite(torch.jit.script(Stateless()), _extra_files={"model_name": "stateless"})
    write_zip("stateless.ptl", without_debug_records(archive))


def write_chain() -> None:
    """`forward(k)` gives k * k up to 299, and otherwise -1, by one early return for each."""
    lines = ["import torch", "class Chain(torch.nn.Module):", "  def forward(self, k: int) -> int:"]
    lines += [f"    if k == {k}:\n      return {k * k}" for k in range(300)] + ["    return -1\n"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "chain.py").write_text("\n".join(lines))
        sys.path.insert(0, folder)
        scripted = torch.jit.script(importlib.import_module("chain").Chain())
    write_zip("chain.ptl", without_debug_records(lite(scripted)), method=zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    torch.manual_seed(0)
    with torch.no_grad():
        write_executor()
        write_settings()
        write_chain()
        write_stateless()
