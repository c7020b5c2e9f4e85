"""Models that are written for one measurement."""

from functools import partial
from pathlib import Path

import torch
from torch.jit.mobile import _load_for_lite_interpreter

from benchmarks import timing
from benchmarks.peers.tables import Turns


class Loops(torch.nn.Module):
    @torch.jit.export
    def count(self, turns: int) -> int:
        total = 0
        for i in range(turns):
            if i % 3 == 0:
                total += i
            else:
                total -= 1
        return total

    def forward(self, x: torch.Tensor, turns: int) -> torch.Tensor:
        y = x
        for _ in range(turns):
            y = (y * 0.5 + x).relu()
        return y


def loop(method: str, arguments: tuple[object, ...], turns: int, scratch: Path) -> Turns:
    """Nanoseconds for one turn of a scripted loop."""
    model, inputs = scratch / f"{method}.ptl", scratch / f"{method}.pt"
    torch.jit.script(Loops())._save_for_lite_interpreter(str(model))
    torch.save((*arguments, turns), inputs)
    flags = ("--method", method, "--inputs", inputs)
    run = partial(_load_for_lite_interpreter(str(model)).run_method, method, *arguments, turns)
    result = scratch / "result.pt"
    timing.mrt("run", model, *flags, "--output", result)
    torch.testing.assert_close(torch.load(result), run())
    return {
        "mrt": lambda: timing.bench_mrt(model, 1, 5, *flags)["median_ms"] * 1e6 / turns,
        "lite": lambda: timing.median_ms(run, 5) * 1e6 / turns,
    }


def stack(layers: int, scratch: Path) -> Path:
    """A convolution, a normalisation and an activation, that many times over."""
    model = scratch / f"stack{layers}.ptl"
    nn = torch.nn
    blocks = [
        nn.Sequential(nn.Conv2d(32, 32, 3, padding=1), nn.BatchNorm2d(32), nn.ReLU())
        for _ in range(layers)
    ]
    traced = torch.jit.trace(nn.Sequential(*blocks).eval(), torch.ones(1, 32, 28, 28))
    traced._save_for_lite_interpreter(str(model))
    return model


def ten_times_the_layers(scratch: Path) -> dict[str, Turns]:
    models = {"ten times": stack(200, scratch), "once": stack(20, scratch)}

    def figure(model: Path, key: str) -> float:
        return timing.bench_mrt(model, 1, 5, "--input_dims", "1,32,28,28")[key]

    return {
        label: {name: partial(figure, model, key) for name, model in models.items()}
        for label, key in (("20 layers, load", "load_ms"), ("20 layers, call", "median_ms"))
    }
