"""Times mrt beside other runtimes in one run, with their rounds interleaved.

    tools/bazel build //tools/mrt && tools/python -m benchmarks.peers CASES

CASES holds a folder for each model, with model.ptl, model.opt.ptl, model.pt, inputs.pt and
expected.pt. Every runtime gets the same weights, inputs and threads, and must give the expected
result. A figure is the median, over the rounds, of each round's median.
"""

import argparse
import statistics
import tempfile
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import torch
from torch.jit.mobile import _load_for_lite_interpreter

from benchmarks.peers import measure
from benchmarks.peers.runtimes import PEERS, Run

MODELS = ["mobilenet_v2", "mobilenet_v3_small", "resnet18", "efficientnet_b0", "minilm"]

Turns = Mapping[str, Callable[[], float]]
Row = dict[str, float]


def interleave(turns: Turns, rounds: int) -> Row:
    results = [{name: turn() for name, turn in turns.items()} for _ in range(rounds)]
    return {name: statistics.median(result[name] for result in results) for name in turns}


def print_table(title: str, rows: dict[str, Row]) -> None:
    """The first column is mrt's. Each other also gives mrt's time as a share of its own."""
    columns = list(dict.fromkeys(name for row in rows.values() for name in row))

    def cell(row: Row, name: str) -> str:
        if name not in row:
            return "not run"
        ratio = "" if name == columns[0] else f" ({row[columns[0]] / row[name]:.2f})"
        return f"{row[name]:.2f}{ratio}"

    print(f"\n{title}\n\n| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for label, row in rows.items():
        print(f"| {label} | {' | '.join(cell(row, name) for name in columns)} |", flush=True)


class Contest:
    """One model, ready in every runtime that gives its result."""

    def __init__(self, case: Path, peers: list[str], threads: int, scratch: Path) -> None:
        self.case, self.threads, self.inputs_file = case, threads, case / "inputs.pt"
        result = scratch / "result.pt"
        measure.mrt("run", case / "model.ptl", "--inputs", self.inputs_file, "--output", result)
        measure.check(torch.load(result), case)

        inputs = torch.load(self.inputs_file)
        self.ready: dict[str, tuple[Path, Run]] = {}
        for name in peers:
            try:
                model = PEERS[name].convert(case, scratch, inputs)
                run = PEERS[name].load(model, threads, inputs)
                measure.check(run(), case)
                self.ready[name] = model, run
            except Exception as error:  # Converters have no one error type.
                print(f"{name} cannot run {case.name}: {str(error).strip().splitlines()[0][:200]}")

    def mrt(self, file: str, calls: int, *keys: str) -> float:
        flags = ("--inputs", self.inputs_file)
        report = measure.bench_mrt(self.case / file, self.threads, calls, *flags)
        return sum(report[key] for key in keys)

    def start(self, peer: str, model: Path, steps: int) -> float:
        return sum(measure.start_afresh(peer, model, self.threads, self.inputs_file)[:steps])

    def steady(self, calls: int) -> Turns:
        return {
            "mrt": partial(self.mrt, "model.ptl", calls, "median_ms"),
            "mrt from .pt": partial(self.mrt, "model.pt", calls, "median_ms"),
        } | {name: partial(measure.median_ms, run, calls) for name, (_, run) in self.ready.items()}

    def first_result(self) -> Turns:
        return {"mrt": partial(self.mrt, "model.ptl", 1, "load_ms", "first_run_ms")} | {
            name: partial(self.start, name, model, 2) for name, (model, _) in self.ready.items()
        }

    def source_load(self) -> Turns:
        return {
            "mrt": partial(self.mrt, "model.pt", 1, "load_ms"),
            "torch.jit": partial(self.start, "torch.jit", self.case / "model.pt", 1),
        }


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
    return {
        "mrt": lambda: measure.bench_mrt(model, 1, 5, *flags)["median_ms"] * 1e6 / turns,
        "lite": lambda: measure.median_ms(run, 5) * 1e6 / turns,
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", type=Path)
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument(
        "--peers", nargs="+", choices=PEERS, default=[name for name in PEERS if name != "torch.jit"]
    )
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--calls", type=int, default=5, help="timed calls in each round")
    parser.add_argument("--steady-only", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    measure.prepare_torch()

    def table(title: str, contests: dict[str, Turns]) -> None:
        rows = {name: interleave(turns, options.rounds) for name, turns in contests.items()}
        print_table(title, rows)

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        contests = {
            name: Contest(options.cases / name, options.peers, options.threads, scratch)
            for name in options.models
        }
        table(
            f"A steady call, ms, threads: {options.threads}",
            {name: contest.steady(options.calls) for name, contest in contests.items()},
        )
        if options.steady_only:
            return
        table(
            "Load and first result in a fresh process, ms",
            {name: contest.first_result() for name, contest in contests.items()},
        )
        table(
            "Load of the TorchScript source in a fresh process, ms",
            {name: contest.source_load() for name, contest in contests.items()},
        )
        table(
            "One turn of a scripted loop, ns",
            {
                "integers, with a branch": loop("count", (), 100_000, scratch),
                "three operators on 16 elements": loop(
                    "forward", (torch.ones(16),), 5_000, scratch
                ),
            },
        )


if __name__ == "__main__":
    main()
