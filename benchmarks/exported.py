"""Times .pt2 files: their load against PyTorch's, and their calls against those of .ptl files.

    tools/bazel build //tools/mrt && tools/python -m benchmarks.exported FOLDER [WORKLOAD...]

Models are exported into FOLDER once, as case folders. Times are medians of interleaved rounds on
one thread, and mrt starts in a fresh process each time.
"""

import argparse
import logging
import statistics
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torchvision
from torch.ao.quantization import quantize_pt2e
from torch.ao.quantization.quantizer import xnnpack_quantizer

from benchmarks.timing import bench_mrt, median_ms
from benchmarks.workloads.models import WORKLOADS

Workload = Callable[[], tuple[torch.nn.Module, tuple[Any, ...]]]
FORMS = ("model.ptl", "model.pt2", "model.core.pt2")
CALLS = 10


def mobilenet_v2() -> tuple[torch.nn.Module, tuple[Any, ...]]:
    return torchvision.models.mobilenet_v2(), (torch.randn(1, 3, 224, 224),)


def write_case(workload: Workload, folder: Path) -> None:
    torch.manual_seed(0)
    model, arguments = workload()
    program = torch.export.export(model.eval(), arguments)
    folder.mkdir(parents=True, exist_ok=True)
    torch.export.save(program, folder / "model.pt2")
    torch.export.save(program.run_decompositions(), folder / "model.core.pt2")
    traced = torch.jit.trace(model, arguments, strict=False, check_trace=False)
    traced._save_for_lite_interpreter(str(folder / "model.ptl"))
    torch.save(model(*arguments), folder / "expected.pt")
    torch.save(arguments, folder / "inputs.pt")


def write_int8(folder: Path, path: Path) -> None:
    quantizer = xnnpack_quantizer.XNNPACKQuantizer()
    quantizer.set_global(xnnpack_quantizer.get_symmetric_quantization_config(is_per_channel=True))
    arguments = torch.load(folder / "inputs.pt")
    model = quantize_pt2e.prepare_pt2e(torch.export.load(folder / "model.pt2").module(), quantizer)
    model(*arguments)
    torch.export.save(torch.export.export(quantize_pt2e.convert_pt2e(model), arguments), path)


def medians(folder: Path, files: tuple[str, ...], figure: str, rounds: int) -> list[float]:
    flags = ("--inputs", folder / "inputs.pt")
    times = [
        [bench_mrt(folder / file, 1, CALLS, *flags)[figure] for file in files]
        for _ in range(rounds)
    ]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def report_mobilenet(folder: Path, rounds: int) -> None:
    if not (folder / "int8.pt2").exists():
        write_case(mobilenet_v2, folder)
        write_int8(folder, folder / "int8.pt2")
    (ours,) = medians(folder, ("model.pt2",), "load_ms", rounds)
    theirs = median_ms(lambda: torch.export.load(folder / "model.pt2"), rounds)
    print(f"MobileNetV2 loads in {ours:.1f} ms, {ours / theirs:.2f} of torch.export.load's time.")
    floats, integers = medians(folder, ("model.pt2", "int8.pt2"), "median_ms", rounds)
    print(f"Quantized by PT2E, it runs in {integers / floats:.2f} of its {floats:.1f} ms.\n")


def report_workloads(workloads: dict[str, Workload], root: Path, rounds: int) -> None:
    print("| Model | .ptl | As exported | Decomposed |\n|---|--:|--:|--:|")
    shares = []
    for name, workload in workloads.items():
        if not (root / name / "inputs.pt").exists():
            write_case(workload, root / name)
        lite, *exported = medians(root / name, FORMS, "median_ms", rounds)
        shares.append([time / lite for time in exported])
        print(f"| {name} | {lite:.2f} ms | {shares[-1][0]:.2f} | {shares[-1][1]:.2f} |", flush=True)
    for label, summary in (("Geometric mean", statistics.geometric_mean), ("Worst", max)):
        cells = (f"{summary(column):.2f}" for column in zip(*shares, strict=True))
        print(f"| {label} | | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    # Modules that were quantized eagerly do not export.
    names = options.names or [name for name in WORKLOADS if not name.startswith("quant_")]
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)
    with torch.no_grad():
        report_mobilenet(options.folder / "mobilenet_v2", options.rounds)
        report_workloads({name: WORKLOADS[name] for name in names}, options.folder, options.rounds)


if __name__ == "__main__":
    main()
