"""Times a Python call, or the mrt command."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

WARMUP_CALLS = 3
MRT = Path(__file__).parents[1] / "bazel-bin/tools/mrt/mrt"


def milliseconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return 1e3 * (time.perf_counter() - start)


def median_ms(run: Callable[[], object], calls: int) -> float:
    times = [milliseconds(run) for _ in range(WARMUP_CALLS + calls)]
    return statistics.median(times[WARMUP_CALLS:])


def mrt(*arguments: object) -> str:
    command = [str(word) for word in (MRT, *arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def bench_mrt(model: Path, threads: int, calls: int, *flags: object) -> dict[str, float]:
    """Each turn is a fresh process, so it gives the times of the load and the first call too."""
    counts = ("--threads", threads, "--warmup", WARMUP_CALLS - 1, "--iter", calls)
    return json.loads(mrt("bench", model, *flags, *counts, "--json"))
