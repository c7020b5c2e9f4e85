"""Shrinks pretrained models, and compares each size, time and result with those in float32.

tools/bazel build //python && tools/python -m benchmarks.weights --speech SPEECH.wav
"""

import argparse
import statistics
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import torch

import mrt
from benchmarks.timing import milliseconds
from examples.pretrained import EXPORTERS, Export

WIDTHS = ("unchanged", "float16", "int8", "int4")


def compare(name: str, export: Export, folder: Path, rounds: int) -> bool:
    """Returns whether float16 and int8 say what float32 does."""
    original = folder / "model.ptl"
    export.module._save_for_lite_interpreter(str(original))
    files = [folder / f"{name}_{width}.mrt" for width in WIDTHS]
    for width, file in zip(WIDTHS, files, strict=True):
        mrt.convert(original, file, weights=mrt.Weights[width.upper()])
    calls = [partial(mrt.load(file, threads=1), *export.inputs) for file in files]
    results = [torch.from_dlpack(call()) for call in calls]
    turns = [[milliseconds(call) for call in calls] for _ in range(rounds)]
    exact = results[0]
    for i, result in enumerate(results[1:], 1):
        size = files[i].stat().st_size / files[0].stat().st_size
        time = statistics.median(turn[i] / turn[0] for turn in turns)
        error = f"{(result - exact).norm() / exact.norm():.1g}" if exact.is_floating_point() else ""
        said = (
            "the same"
            if export.describe(result) == export.describe(exact)
            else export.describe(result)
        )
        print(f"| {name}, {WIDTHS[i]} | {size:.2f} | {time:.2f} | {error} | {said} |", flush=True)
    return len({export.describe(result) for result in results[:3]}) == 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--models", nargs="+", choices=EXPORTERS, default=["resnet50", "minilm", "whisper"]
    )
    parser.add_argument("--speech", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| | Size | Time | Error | Result |\n|---|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        verdicts = [
            compare(name, EXPORTERS[name](options.speech), Path(folder), options.rounds)
            for name in options.models
        ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
