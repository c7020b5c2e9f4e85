"""Measures .mrt files against the files that they were made from, and prints Markdown tables.

tools/bazel build //tools/mrt //c_api:libmrt.so
tools/python -m benchmarks.converted ZOO
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import torch
from torch.jit.mobile import _load_for_lite_interpreter

from benchmarks.timing import MRT, bench_mrt, median_ms, mrt

MODELS = ("mobilenet_v2", "minilm", "resnet18")
LIBRARY = MRT.parents[2] / "c_api/libmrt.so"
ROUNDS = 7

Figures = dict[str, float]


def interleaved(*turns: Callable[[], Figures]) -> list[Figures]:
    """The medians of each, over rounds in which they take turns."""
    rounds = [[turn() for turn in turns] for _ in range(ROUNDS)]
    return [
        {key: statistics.median(figures[key] for figures in column) for key in column[0]}
        for column in zip(*rounds, strict=True)
    ]


def memory(model: Path, inputs: Path) -> tuple[Figures, Figures]:
    """Of two processes that hold the model at once."""
    command = [sys.executable, Path(__file__).with_name("memory.py"), LIBRARY, model, inputs]
    reports = []
    with ExitStack() as stack:
        for _ in range(2):
            process = subprocess.Popen(
                list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
            assert stack.enter_context(process).stdout and process.stdout
            reports.append(json.loads(process.stdout.readline()))
    return reports[0], reports[1]


def measure_model(case: Path, scratch: Path) -> dict[str, str]:
    original, converted, inputs = case / "model.ptl", scratch / "model.mrt", case / "inputs.pt"
    mrt("convert", original, "--output", converted)
    flatbuffer = partial(_load_for_lite_interpreter, str(case / "model.ff"))
    ours, before, theirs = interleaved(
        partial(bench_mrt, converted, 1, 10, "--inputs", inputs),
        partial(bench_mrt, original, 1, 10, "--inputs", inputs),
        lambda: {"load_ms": median_ms(flatbuffer, 3)},
    )
    first, second = memory(converted, inputs)
    size = converted.stat().st_size
    start = ours["load_ms"] + ours["first_run_ms"]
    return {
        "Open, verified": f"{ours['load_ms']:.2f} ms",
        "Open the `.ptl`": f"{before['load_ms']:.1f} ms",
        "PyTorch opens the flatbuffer": f"{theirs['load_ms']:.1f} ms",
        "Open plus first result, in steady runs": f"{start / ours['median_ms']:.2f}",
        "Steady run, as a share of the `.ptl`'s": f"{ours['median_ms'] / before['median_ms']:.2f}",
        "File size, as a share of the `.ptl`'s": f"{size / original.stat().st_size:.2f}",
        "Private memory, as a share of the file": f"{first['first_session'] / size:.1%}",
        "More for a second session": f"{first['second_session'] / 1024:.0f} KB",
        "Weights that a second process does not share": f"{second['unshared'] / 1024:.0f} KB",
    }


def open_stack_of_layers(width: int, scratch: Path) -> Callable[[], Figures]:
    """Ten layers, so the program is the same at any width."""
    original, converted = scratch / "layers.ptl", scratch / f"layers{width}.mrt"
    layers = torch.nn.Sequential(*(torch.nn.Linear(width, width) for _ in range(10)))
    torch.jit.script(layers)._save_for_lite_interpreter(str(original))
    mrt("convert", original, "--output", converted)
    flags = ("--input_dims", f"1,{width}", "--input_type", "float")
    return partial(bench_mrt, converted, 1, 1, *flags)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zoo", type=Path)
    zoo = parser.parse_args().zoo
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        columns = [measure_model(zoo / name, scratch) for name in MODELS]
        print("| | " + " | ".join(MODELS) + " |\n|---|" + "--:|" * len(MODELS))
        for row in columns[0]:
            print(f"| {row} | " + " | ".join(column[row] for column in columns) + " |")
        small, large = interleaved(*(open_stack_of_layers(n, scratch) for n in (512, 5184)))
        print(f"\nOpen with 10 MB: {small['load_ms']:.2f} ms; with 1 GB: {large['load_ms']:.2f} ms")


if __name__ == "__main__":
    main()
