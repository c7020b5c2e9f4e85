"""The measurements on one model of the zoo."""

from functools import partial
from pathlib import Path

import torch

from benchmarks import timing
from benchmarks.peers import measure
from benchmarks.peers.runtimes import PEERS, Run
from benchmarks.peers.tables import Row, Turns, interleave

CALLS = 5  # Timed, in each turn.


class Contest:
    """A model, with its file for each peer that gives its result."""

    def __init__(self, case: Path, peers: list[str], converted: Path, scratch: Path) -> None:
        self.case, self.scratch, self.inputs_file = case, scratch, case / "inputs.pt"
        self.inputs = torch.load(self.inputs_file)
        self.models: dict[str, Path] = {}
        for name in peers:
            try:
                model = PEERS[name].model(case, self.inputs, converted)
                self.checked(name, model, 1)
                self.models[name] = model
            except Exception as error:  # Converters have no one error type.
                print(f"{name} cannot run {case.name}: {str(error).strip().splitlines()[0][:200]}")

    def checked(self, peer: str, model: Path, threads: int) -> Run:
        run = PEERS[peer].load(model, threads, self.inputs)
        measure.check(run(), self.case)
        return run

    def mrt(self, file: str, threads: int, calls: int, *keys: str) -> float:
        report = timing.bench_mrt(self.case / file, threads, calls, "--inputs", self.inputs_file)
        return sum(report[key] for key in keys)

    def steady_mrt(self, file: str, threads: int) -> partial[float]:
        result = self.scratch / "result.pt"
        flags = ("--inputs", self.inputs_file, "--threads", threads, "--output", result)
        timing.mrt("run", self.case / file, *flags)
        measure.check(torch.load(result), self.case)
        return partial(self.mrt, file, threads, CALLS, "median_ms")

    def steady(self, threads: int, rounds: int, other: "Contest | None" = None) -> Row:
        """In a process that is prepared for that many threads. `other` adds mrt on its model."""
        turns = {"mrt": self.steady_mrt("model.ptl", threads)}
        for name, model in self.models.items():
            turns[name] = partial(timing.median_ms, self.checked(name, model, threads), CALLS)
        if other:
            turns[f"mrt, {other.case.name}"] = other.steady_mrt("model.ptl", threads)
        return interleave(turns, rounds)

    def start(self, peer: str, model: Path, steps: int) -> float:
        return sum(measure.afresh(1, partial(measure.start, peer, model, self.inputs_file))[:steps])

    def first_result(self) -> Turns:
        return {"mrt": partial(self.mrt, "model.ptl", 1, 1, "load_ms", "first_run_ms")} | {
            name: partial(self.start, name, model, 2) for name, model in self.models.items()
        }

    def source_call(self) -> Turns:
        return {file: self.steady_mrt(f"model{file}", 1) for file in (".pt", ".ptl")}

    def source_load(self) -> Turns:
        return {
            "mrt": partial(self.mrt, "model.pt", 1, 1, "load_ms"),
            "torch.jit": partial(self.start, "torch.jit", self.case / "model.pt", 1),
        }

    def ten_times_the_batch(self) -> Turns:
        def figure(inputs: Path, calls: int) -> float:
            model = self.case / "model.ptl"
            return timing.bench_mrt(model, 1, calls, "--inputs", inputs)["mean_ms"]

        batch = self.scratch / f"{self.case.name}.batch.pt"
        torch.save(tuple(torch.cat([x] * 10) for x in self.inputs), batch)
        # Both run equally long, so that a busy host weighs on them alike.
        return {
            "ten times": partial(figure, batch, 3),
            "once": partial(figure, self.inputs_file, 30),
        }

    def memory(self) -> Row:
        weights = torch.jit.load(self.case / "model.pt").state_dict().values()
        peak = measure.peak_private_bytes(self.case / "model.ptl", "--inputs", self.inputs_file)
        return {
            "weights, MB": sum(x.nbytes for x in weights) / 1e6,
            "peak private memory, MB": peak / 1e6,
            "blocks from the system in 20 steady calls": self.mrt(
                "model.ptl", 1, 20, "timed_system_allocations"
            ),
        }
