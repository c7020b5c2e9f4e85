"""One turn of one runtime."""

import json
import multiprocessing
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

import torch

from benchmarks.peers.runtimes import PEERS, Inputs, Run

WARMUP_CALLS = 3
MRT = Path(__file__).parents[2] / "bazel-bin/tools/mrt/mrt"


def prepare_torch() -> None:
    torch.set_grad_enabled(False)
    torch.backends.quantized.engine = "qnnpack"  # The one that phones have.


def milliseconds(run: Run) -> float:
    start = time.perf_counter()
    run()
    return 1e3 * (time.perf_counter() - start)


def median_ms(run: Run, calls: int) -> float:
    times = [milliseconds(run) for _ in range(WARMUP_CALLS + calls)]
    return statistics.median(times[WARMUP_CALLS:])


def mrt(*arguments: object) -> str:
    command = [str(word) for word in (MRT, *arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def bench_mrt(model: Path, threads: int, calls: int, *flags: object) -> dict[str, float]:
    """Each turn is a fresh process, so it gives the times of the load and the first call too."""
    counts = ("--threads", threads, "--warmup", WARMUP_CALLS - 1, "--iter", calls)
    return json.loads(mrt("bench", model, *flags, *counts, "--json"))


def start(peer: str, model: Path, threads: int, inputs_file: Path) -> tuple[float, float]:
    prepare_torch()
    inputs: Inputs = torch.load(inputs_file)
    begin = time.perf_counter()
    run = PEERS[peer].load(model, threads, inputs)
    return 1e3 * (time.perf_counter() - begin), milliseconds(run)


def start_afresh(peer: str, model: Path, threads: int, inputs_file: Path) -> tuple[float, float]:
    """The times of the load and of the first call, in a process that has only done its imports."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    with context.Pool(1) as pool:
        return pool.apply(start, (peer, model, threads, inputs_file))


def tensors_in(result: Any) -> list[torch.Tensor]:
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, list | tuple):
        return [tensor for item in result for tensor in tensors_in(item)]
    return [torch.as_tensor(result)]


def check(result: Any, case: Path) -> None:
    """A time counts only with PyTorch's result, to within a share of its largest magnitude."""
    settings = case / "case.json"
    share = json.loads(settings.read_text())["tolerance"] if settings.exists() else 1e-3
    expected = tensors_in(torch.load(case / "expected.pt"))
    for got, want in zip(tensors_in(result), expected, strict=True):
        error = float((got.reshape(want.shape) - want).abs().max() / want.abs().max())
        if not error <= share:
            raise ValueError(f"its result is off by {error:.2g} of the peak")
