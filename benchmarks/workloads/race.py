"""Time mrt beside ONNX Runtime and PyTorch's lite interpreter on exported workloads.

Rounds are interleaved, and a figure is the least of the rounds' medians, in ms. A share is mrt's
time over the faster peer's. The run fails if their geometric mean or the worst is above its limit.
Quantized models stay out of the mean: their only peer, QNNPACK, is not tuned for x86.
"""

import argparse
import statistics
import sys
import warnings
from collections.abc import Callable
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from torch.jit.mobile import _load_for_lite_interpreter

from benchmarks import timing

ROUND_S = 0.25
Timer = Callable[[], float]


def calls_for(one_call_ms: float) -> int:
    return max(3, min(2000, round(1e3 * ROUND_S / one_call_ms)))


def timer_of(call: Callable[[], Any]) -> Timer:
    return partial(timing.median_ms, call, calls_for(timing.median_ms(call, 1)))


def mrt_timer(case: Path, threads: int) -> Timer:
    def bench(calls: int) -> float:
        report = timing.bench_mrt(
            case / "model.ptl", threads, calls, "--inputs", case / "inputs.pt"
        )
        return report["median_ms"]

    return partial(bench, calls_for(bench(1)))


def peer_timers(case: Path, threads: int) -> dict[str, Timer]:
    args = torch.load(case / "inputs.pt")
    lite = _load_for_lite_interpreter(str(case / "model.ptl"))
    timers = {"lite": timer_of(lambda: lite(*args))}
    if (case / "peer.onnx").exists():
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.force_spinning_stop", "1")
        session = onnxruntime.InferenceSession(case / "peer.onnx", options)
        feed = {
            slot.name: arg.numpy() for slot, arg in zip(session.get_inputs(), args, strict=False)
        }
        timers["onnxruntime"] = timer_of(lambda: session.run(None, feed))
    return timers


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a folder that models.py or operators.py wrote")
    parser.add_argument("--only", nargs="+", default=["*"], help="patterns of names")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--mean", type=float, default=0.65, help="limit of the geometric mean")
    parser.add_argument("--worst", type=float, default=1.0, help="limit of any one share")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(options.threads)
    torch.set_grad_enabled(False)
    torch.backends.quantized.engine = "qnnpack"

    shares: dict[str, float] = {}
    print(f"{'':20}{'mrt':>12}{'lite':>12}{'onnxruntime':>12}{'share':>8}")
    for case in sorted(path.parent for path in options.root.glob("*/expected.pt")):
        if not any(fnmatch(case.name, pattern) for pattern in options.only):
            continue
        timers = [mrt_timer(case, options.threads)]
        timers += peer_timers(case, options.threads).values()
        rounds = [[timer() for timer in timers] for _ in range(options.rounds)]
        best = [min(times) for times in zip(*rounds, strict=True)]
        shares[case.name] = best[0] / min(best[1:])
        figures = "".join(f"{ms:12.3f}" for ms in best)
        print(f"{case.name:20}{figures:36}{shares[case.name]:8.2f}", flush=True)
    if not shares:
        parser.error("no workload matches")
    floats = [share for name, share in shares.items() if not name.startswith("quant_")]
    mean = statistics.geometric_mean(floats or shares.values())
    worst = max(shares, key=shares.__getitem__)
    lost = sum(share > 1 for share in shares.values())
    print(f"mean {mean:.2f}; slower on {lost} of {len(shares)}; worst {worst} {shares[worst]:.2f}")
    return int(mean > options.mean or shares[worst] > options.worst)


if __name__ == "__main__":
    sys.exit(main())
