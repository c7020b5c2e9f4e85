"""One turn of one runtime."""

import multiprocessing
import os
import re
import subprocess
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import torch

from benchmarks.peers.convert import Inputs
from benchmarks.peers.runtimes import PEERS, set_threads
from benchmarks.timing import MRT, milliseconds
from tools.cases.folder import settings_of

T = TypeVar("T")


def prepare(threads: int) -> None:
    """Once for each process."""
    warnings.simplefilter("ignore")
    set_threads(threads)
    torch.set_grad_enabled(False)
    torch.backends.quantized.engine = "qnnpack"  # The one that phones have.


def peak_private_bytes(model: Path, *flags: object) -> int:
    """Linux keeps no peak of a process's anonymous memory, so this polls it as fast as it can."""
    command = [str(word) for word in (MRT, "bench", model, "--threads", 1, *flags)]
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"RssAnon:\s*(\d+)", status))])
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return 1024 * peak


def prepare_pinned(threads: int) -> None:
    """mrt's turns are child processes, and would otherwise start on another core than the peers."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    prepare(threads)


def afresh(threads: int, action: Callable[[], T]) -> T:
    """Runs it in a process that has only done its imports."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    with context.Pool(1, prepare_pinned, (threads,)) as pool:
        return pool.apply(action)


def start(peer: str, model: Path, inputs_file: Path) -> tuple[float, float]:
    """The times of the load and of the first call, on one thread."""
    inputs: Inputs = torch.load(inputs_file)
    begin = time.perf_counter()
    run = PEERS[peer].load(model, 1, inputs)
    return 1e3 * (time.perf_counter() - begin), milliseconds(run)


def tensors_in(result: Any) -> list[torch.Tensor]:
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, list | tuple):
        return [tensor for item in result for tensor in tensors_in(item)]
    return [torch.as_tensor(result)]


def check(result: Any, case: Path) -> None:
    """A time counts only with PyTorch's result, to within a share of its largest magnitude."""
    share = settings_of(case).tolerance
    expected = tensors_in(torch.load(case / "expected.pt"))
    for got, want in zip(tensors_in(result), expected, strict=True):
        error = float((got.reshape(want.shape) - want).abs().max() / want.abs().max())
        if not error <= share:
            raise ValueError(f"its result is off by {error:.2g} of the peak")
