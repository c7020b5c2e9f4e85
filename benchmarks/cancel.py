"""Measures how soon a cancel takes effect in long operators.

    tools/bazel build //python && tools/python -m benchmarks.cancel [PATTERN...]

Each operator is cancelled after longer and longer delays, until it finishes first, so that all its
phases are met. Times are those of the calling thread on its core, which other programs do not add
to. The run fails if a cancel takes longer than 200 ms.
"""

import argparse
import fnmatch
import sys
import threading
import time
from collections.abc import Callable, Iterator

import torch
from torch.nn import functional

from tools.conformance.export import Call, exports
from tools.conformance.library import Library, MrtError

LIMIT = 0.2
FIRST_DELAY, GROWTH = 0.02, 2.5
MILLION = 2**20


def call(function: Callable[..., object], *arguments: object, **keywords: object) -> Call:
    return Call(function, arguments, keywords)


def operators() -> Iterator[tuple[str, Callable[[], Call]]]:
    rand, fft, linalg = torch.rand, torch.fft, torch.linalg

    def dominant(size: int) -> torch.Tensor:
        return rand(size, size) + size * torch.eye(size)

    yield "fft", lambda: call(fft.fft, rand(16 * MILLION))
    yield "fft of a prime length", lambda: call(fft.fft, rand(4_000_037))
    yield "irfft", lambda: call(fft.irfft, rand(8 * MILLION + 1))
    yield "fft2", lambda: call(fft.fft2, rand(4096, 4096))
    yield "stft", lambda: call(torch.stft, rand(2 * MILLION), 1024, 64, return_complex=True)
    yield "quantile", lambda: call(torch.quantile, rand(16_000_000), 0.3)
    yield "quantile at many levels", lambda: call(torch.quantile, rand(4096, 64), rand(8192), 1)
    yield "sort", lambda: call(torch.sort, rand(16 * MILLION))
    yield "median", lambda: call(torch.median, rand(32 * MILLION))
    yield "topk", lambda: call(torch.topk, rand(32 * MILLION), 400_000)
    yield "unique", lambda: call(torch.unique, rand(8 * MILLION))
    yield "isin", lambda: call(torch.isin, rand(8 * MILLION), rand(MILLION))
    yield "searchsorted", lambda: call(torch.bucketize, rand(8 * MILLION), torch.arange(1e6) / 1e6)
    yield "histogram", lambda: call(torch.histogram, rand(16 * MILLION), torch.arange(1e6) / 1e6)
    yield "multinomial", lambda: call(torch.multinomial, rand(8 * MILLION), 4 * MILLION)
    yield (
        "multinomial with replacement",
        lambda: call(torch.multinomial, rand(MILLION), 16 * MILLION, True),
    )
    yield "randperm", lambda: call(torch.randperm, 32 * MILLION)
    yield "poisson", lambda: call(torch.poisson, 9 * rand(16 * MILLION))
    yield "eig", lambda: call(linalg.eig, rand(500, 500))
    yield "eig of a large matrix", lambda: call(linalg.eig, rand(3000, 3000))
    yield "eigh", lambda: call(linalg.eigh, rand(700, 700))
    yield "eigh of a large matrix", lambda: call(linalg.eigh, rand(3000, 3000))
    yield "svd", lambda: call(linalg.svd, rand(400, 400))
    yield "svd of a tall matrix", lambda: call(linalg.svdvals, rand(200_000, 100))
    yield "qr", lambda: call(linalg.qr, rand(200_000, 100))
    yield "lu", lambda: call(linalg.lu_factor, rand(4000, 4000))
    yield "cholesky", lambda: call(linalg.cholesky, dominant(4000))
    yield "solve", lambda: call(linalg.solve, dominant(100), rand(100, 200_000))
    yield "inverse", lambda: call(linalg.inv, dominant(1200))
    yield "lstsq", lambda: call(linalg.lstsq, rand(2000, 300), rand(2000, 300))
    yield "matrix_exp", lambda: call(linalg.matrix_exp, rand(1000, 1000))
    yield "matmul", lambda: call(torch.matmul, rand(4096, 4096), rand(4096, 4096))
    yield "matmul of doubles", lambda: call(torch.mm, *rand(2, 2048, 2048, dtype=torch.float64))
    yield "conv2d", lambda: call(torch.conv2d, rand(1, 256, 256, 256), rand(256, 256, 3, 3))
    yield "conv1d, long", lambda: call(torch.conv1d, rand(1, 1, MILLION), rand(1, 1, 16384))
    yield (
        "conv2d, depthwise",
        lambda: call(torch.conv2d, rand(1, 32, 512, 512), rand(32, 1, 63, 63), groups=32),
    )
    yield (
        "conv_transpose2d",
        lambda: call(torch.conv_transpose2d, rand(1, 128, 256, 256), rand(128, 64, 8, 8)),
    )
    yield "max_pool2d", lambda: call(torch.max_pool2d, rand(1, 16, 512, 512), [63, 63], [1, 1])
    yield "attention", lambda: call(functional.scaled_dot_product_attention, *rand(3, 1, 16384, 64))
    yield "cdist", lambda: call(torch.cdist, rand(4, 256), rand(65536, 256), 3.0)
    yield "pdist", lambda: call(torch.pdist, rand(3000, 256))
    yield "logcumsumexp", lambda: call(torch.logcumsumexp, rand(32 * MILLION), 0)
    yield "norm", lambda: call(linalg.vector_norm, rand(32 * MILLION), 2.5)
    yield "var", lambda: call(torch.var, rand(64 * MILLION))
    yield "zeta", lambda: call(torch.special.zeta, 1 + rand(8 * MILLION), rand(8 * MILLION))
    yield "nonzero", lambda: call(torch.nonzero, rand(256, 256, 256))
    yield (
        "interpolate",
        lambda: call(
            functional.interpolate, rand(1, 3, 512, 512), size=[4096, 4096], mode="bicubic"
        ),
    )
    yield (
        "grid_sample",
        lambda: call(torch.grid_sampler, rand(1, 16, 64, 64), rand(1, 1024, 1024, 2), 2, 0, False),
    )


def latency(run: Callable[[], object], cancel: Callable[[], None], delay: float) -> float | None:
    """From a cancel after `delay` to the end of the call. None if that came first."""
    clock = time.pthread_getcpuclockid(threading.get_ident())
    start = time.clock_gettime(clock)
    ended = threading.Event()
    cancels: list[float] = []

    def watch() -> None:
        while not ended.wait(0.005):
            if (now := time.clock_gettime(clock)) >= start + delay:
                cancel()
                return cancels.append(now)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        run()
    except MrtError as error:
        if "cancelled" not in str(error):
            raise
    finally:
        end = time.clock_gettime(clock)
        ended.set()
        watcher.join()
    return end - cancels[0] if cancels else None


def latencies(library: Library, operator: Call, longest_delay: float) -> Iterator[float]:
    model, arguments = next(exports(operator))
    delay = FIRST_DELAY
    with library.prepared(model, arguments) as run:
        while delay <= longest_delay:
            if (seconds := latency(run, lambda: library.cancel(model), delay)) is None:
                break
            yield seconds
            delay *= GROWTH
    library.trim(model)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="PATTERN")
    parser.add_argument("--longest-delay", type=float, default=5, metavar="SECONDS")
    options = parser.parse_args()
    library = Library()
    worst = 0.0
    print("| Operator | Cancels | Slowest, ms |\n|---|---|---|")
    for name, make in operators():
        if any(fnmatch.fnmatchcase(name, pattern) for pattern in options.patterns):
            times = list(latencies(library, make(), options.longest_delay))
            print(f"| {name} | {len(times)} | {1e3 * max(times):.0f} |", flush=True)
            worst = max(worst, *times)
    sys.exit(0 if 0 < worst <= LIMIT else 1)


if __name__ == "__main__":
    main()
