"""Time mrt beside ONNX Runtime and PyTorch's lite interpreter on exported workloads.

Rounds are interleaved, and a figure is the least of the rounds' medians, in ms. A share is mrt's
time over the faster peer's. The run fails if their geometric mean or the worst is above its limit.
A quantized model's peer is mrt on its float32 form, and it stays out of the mean.
"""

import argparse
import json
import statistics
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from torch.jit.mobile import _load_for_lite_interpreter

from benchmarks import timing
from benchmarks.workloads.case import cases_in

ROUND_S = 0.25
Timer = Callable[[], float]


def calls_for(one_call_ms: float) -> int:
    return max(3, min(2000, round(1e3 * ROUND_S / one_call_ms)))


def timer_of(call: Callable[[], Any]) -> Timer:
    return partial(timing.median_ms, call, calls_for(timing.median_ms(call, 1)))


def mrt_timer(model: Path, threads: int) -> Timer:
    def bench(calls: int) -> float:
        inputs = model.with_name("inputs.pt")
        return timing.bench_mrt(model, threads, calls, "--inputs", inputs)["median_ms"]

    return partial(bench, calls_for(bench(1)))


def peer_timers(case: Path, threads: int) -> dict[str, Timer]:
    if (case / "float32.ptl").exists():
        return {"float32": mrt_timer(case / "float32.ptl", threads)}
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
    parser.add_argument("root", type=Path, help="a folder of workloads")
    parser.add_argument("--only", nargs="+", default=["*"], help="patterns of names")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--mean", type=float, default=0.65, help="limit of the geometric mean")
    parser.add_argument("--worst", type=float, default=1.0, help="limit of any one share")
    parser.add_argument("--record", type=Path, help="gets the shares as JSON, for chart.py")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(options.threads)
    torch.set_grad_enabled(False)

    shares: dict[str, float] = {}
    print(f"{'':20}{'mrt':>12}{'its peers':>24}{'share':>8}")
    for case in cases_in(options.root, options.only):
        timers = [mrt_timer(case / "model.ptl", options.threads)]
        timers += peer_timers(case, options.threads).values()
        rounds = [[timer() for timer in timers] for _ in range(options.rounds)]
        best = [min(times) for times in zip(*rounds, strict=True)]
        shares[case.name] = best[0] / min(best[1:])
        figures = "".join(f"{ms:12.3f}" for ms in best)
        print(f"{case.name:20}{figures:36}{shares[case.name]:8.2f}", flush=True)
    if not shares:
        parser.error("no workload matches")
    if options.record:
        options.record.write_text(json.dumps(shares))
    floats = [share for name, share in shares.items() if not name.startswith("quant_")]
    mean = statistics.geometric_mean(floats or shares.values())
    worst = max(shares, key=shares.__getitem__)
    lost = sum(share > 1 for share in shares.values())
    print(f"mean {mean:.2f}; slower on {lost} of {len(shares)}; worst {worst} {shares[worst]:.2f}")
    return int(mean > options.mean or shares[worst] > options.worst)


if __name__ == "__main__":
    sys.exit(main())
