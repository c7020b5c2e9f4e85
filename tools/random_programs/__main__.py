"""Runs random programs on mrt and on PyTorch, and prints each that they differ on, shrunk.

    tools/bazel build //python
    tools/python -m tools.random_programs language --seed 1 --minutes 20

`language`, `tensors` and `builtins` are generators; `kept` is the programs in testdata/programs.
"""

import argparse
import gc
import itertools
import math
import random
import sys
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import torch

from tools.random_programs import builtin_calls, language, tensors
from tools.random_programs.check import FORMATS, NOT_RAISED, Finding
from tools.random_programs.shrink import shrink
from tools.random_programs.worker import Worker

GENERATORS = {
    "language": language.generate,
    "tensors": tensors.generate,
    "builtins": builtin_calls.generate,
}
KEPT = Path(__file__).parents[2] / "testdata/programs"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    option = parser.add_argument
    option("kind", choices=[*GENERATORS, "kept"])
    option("--seed", type=int, default=0, help="of the first program; the next has one more")
    length = parser.add_mutually_exclusive_group().add_argument
    length("--count", type=int, metavar="N")
    length("--minutes", type=float, default=math.inf, metavar="M")
    option("--shrink-seconds", type=float, default=30, metavar="S", help="for each finding")
    options = parser.parse_args()
    if options.kind in GENERATORS and options.count is None and options.minutes == math.inf:
        parser.error("a generator needs --count or --minutes")
    return options


def programs(kind: str, first_seed: int) -> Iterator[tuple[str, str]]:
    """Each with the name that finds it again."""
    if kind in GENERATORS:
        for seed in itertools.count(first_seed):
            yield f"{kind} --seed {seed} --count 1", GENERATORS[kind](random.Random(seed))
    for path in sorted(KEPT.glob("*.program")):
        yield path.name, path.read_text()


def report(worker: Worker, name: str, program: str, finding: Finding, seconds: float) -> None:
    def fails(smaller: str) -> bool:
        nonlocal finding
        found = worker.check(smaller, (finding.format,)).finding
        if not found or found.kind != finding.kind:
            return False
        finding = found
        return True

    program = shrink(program, fails, seconds, keep_uses=finding.kind == NOT_RAISED)
    print(f"FAILED {name}: {finding.details}\n{program if seconds else ''}", flush=True)


def main() -> None:
    options = parse_options()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    gc.freeze()  # Or each worker would copy PyTorch's whole heap to look for garbage in it.
    deadline = time.monotonic() + 60 * options.minutes
    counts: Counter[str] = Counter()
    with closing(Worker()) as worker:
        for name, program in itertools.islice(programs(options.kind, options.seed), options.count):
            verdict = worker.check(program)
            counts.update(["programs", *verdict.compared])
            if verdict.finding:
                counts["failed"] += 1
                report(worker, name, program, verdict.finding, options.shrink_seconds)
            if time.monotonic() > deadline:
                break
    compared = ", ".join(f"{counts[format]} compared as {format}" for format in FORMATS)
    print(f"{counts['programs']} programs, {compared}, {counts['failed']} failed")
    # Programs that PyTorch refuses prove nothing.
    needed = counts["programs"] * (0.5 if options.kind in GENERATORS else 1)
    sys.exit(0 if not counts["failed"] and counts[".pt"] >= needed > 0 else 1)


if __name__ == "__main__":
    main()
