"""Times mrt beside other runtimes in one run, with their rounds interleaved.

Every runtime gets the same weights, inputs and threads, and must give the expected result. A figure
is the median, over the rounds, of each round's median. Start it with benchmarks/peers/run.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import torch

from benchmarks.peers import chart, measure, scripted
from benchmarks.peers.contest import Contest
from benchmarks.peers.runtimes import PEERS
from benchmarks.peers.tables import Row, Turns, interleave, print_table

MODELS = ["mobilenet_v2", "mobilenet_v3_small", "resnet18", "efficientnet_b0", "minilm"]
PARTS = ["steady", "quantized", "start", "source", "loops", "memory", "scaling"]


def counted(threads: int) -> str:
    return "1 thread" if threads == 1 else f"{threads} threads"


class Benchmark:
    """Has a method for each of PARTS."""

    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.contests = {name: self.contest(name, options.peers) for name in options.models}

    def contest(self, model: str, peers: list[str]) -> Contest:
        return Contest(self.options.cases / model, peers, self.options.converted, self.scratch)

    def table(self, title: str, rows: Mapping[str, Turns]) -> None:
        print_table(title, {name: interleave(x, self.options.rounds) for name, x in rows.items()})

    def each_model(self, title: str, turns: Callable[[Contest], Turns]) -> None:
        self.table(title, {name: turns(contest) for name, contest in self.contests.items()})

    def calls(self, contest: Contest, threads: int, other: Contest | None = None) -> Row:
        return measure.afresh(threads, partial(contest.steady, threads, self.options.rounds, other))

    def steady(self) -> None:
        tables = {}
        for threads in self.options.threads:
            rows = {name: self.calls(contest, threads) for name, contest in self.contests.items()}
            tables[counted(threads)] = rows
            print_table(f"A call on {counted(threads)}, ms", rows)
            if shares := [x["mrt"] / x["onnxruntime"] for x in rows.values() if "onnxruntime" in x]:
                mean = statistics.geometric_mean(shares)
                print(f"\nGeometric mean of the shares of onnxruntime's time: {mean:.2f}")
        if self.options.chart:
            chart.draw(tables, self.options.chart)

    def quantized(self) -> None:
        quantized = self.contest("quant_mobilenet_v2", ["lite", "lite-optimized"])
        floats = self.contest("mobilenet_v2", [])
        rows = {counted(n): self.calls(quantized, n, floats) for n in self.options.threads}
        print_table("A call of quant_mobilenet_v2, ms", rows)

    def start(self) -> None:
        self.each_model("Load and first result in a fresh process, ms", Contest.first_result)

    def source(self) -> None:
        self.each_model("Load of the TorchScript source, ms", Contest.source_load)
        self.each_model("A call of mrt from each kind of file, ms", Contest.source_call)

    def loops(self) -> None:
        integers = scripted.loop("count", (), 100_000, self.scratch)
        tensors = scripted.loop("forward", (torch.ones(16),), 5_000, self.scratch)
        self.table(
            "One turn of a scripted loop, ns",
            {"integers, with a branch": integers, "three operators on 16 elements": tensors},
        )

    def memory(self) -> None:
        print_table("Memory", {name: x.memory() for name, x in self.contests.items()}, shares=False)

    def scaling(self) -> None:
        batches = {f"{name}, call": x.ten_times_the_batch() for name, x in self.contests.items()}
        self.table(
            "Ten times the batch or the layers, ms",
            batches | scripted.ten_times_the_layers(self.scratch),
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/peers/run", description=__doc__)
    parser.add_argument("--cases", type=Path, required=True, help="keeps the exported models")
    parser.add_argument("--converted", type=Path, required=True, help="keeps the peers' files")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--models", nargs="+", default=MODELS)
    peers = [name for name in PEERS if name != "torch.jit"]
    parser.add_argument("--peers", nargs="*", choices=peers, default=peers)
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--chart", type=Path, help="a picture of the steady calls, such as x.svg")
    options = parser.parse_args()
    models = [*options.models, "mobilenet_v2", "quant_mobilenet_v2"]
    exporter = [sys.executable, "-m", "tools.cases.zoo", options.cases, "--only", *models]
    subprocess.run(exporter, check=True)
    measure.prepare(threads=1)
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(options, Path(scratch))
        for part in options.parts:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
