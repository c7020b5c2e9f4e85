"""Checks a seeded sample of OpInfo's calls as torch.export writes them, in both of its forms.

    tools/bazel build //c_api:libmrt.so && tools/python -m tools.conformance.exported

Each program's reference is its own run in PyTorch. The check fails if mrt gives another result, or
refuses a program without saying that it is unsupported.
"""

import argparse
import fnmatch
import io
import logging
import random
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stderr, suppress
from typing import Any

import torch
from torch.utils import _pytree as pytree

from tools.conformance import cases, compare
from tools.conformance.export import Call, loaded, saved
from tools.conformance.library import MISSING_OPERATOR, UNSUPPORTED, Library, MrtError


class Caller(torch.nn.Module):
    """Its parameters are the call's tensors, and its results the leaves of the call's."""

    def __init__(self, call: Call) -> None:
        super().__init__()
        self.call = call

    def forward(self, *tensors: torch.Tensor) -> list[Any]:
        bound: Any = self.call.with_tensors(list(tensors))
        return pytree.tree_leaves(bound.function(*bound.args, **bound.kwargs))


def forms(call: Call) -> dict[str, Any]:
    """As many of the two as PyTorch can make."""
    programs = {}
    with suppress(Exception), redirect_stderr(io.StringIO()):
        program = torch.export.export(Caller(call), loaded(saved(tuple(call.tensors()))))
        programs["as exported"] = program
        programs["decomposed"] = program.run_decompositions()
    return programs


def check(library: Library, entry: str, program: Any, arguments: bytes) -> bool:
    """Returns whether PyTorch could save and run the program, and raises for a difference."""
    file = io.BytesIO()
    random_state = torch.get_rng_state()
    try:
        torch.export.save(program, file)
        want = program.module()(*loaded(arguments))
    except Exception:
        return False
    got = loaded(library.run(file.getvalue(), arguments))
    compare.compare_structure(got, want)
    if compare.UNINITIALISED.search(entry) or not torch.equal(random_state, torch.get_rng_state()):
        return True

    def determined(leaves: list[Any]) -> Any:
        result: Any = leaves[0] if len(leaves) == 1 else leaves
        if entry == "argsort":  # Its dimension is in the graph, and not among the arguments.
            return result.flatten().sort().values
        return compare.invariants(entry, loaded(arguments), result)

    compare.compare_values(determined(got), determined(want))
    return True


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    option = parser.add_argument
    option("--only", nargs="+", default=["*"], metavar="PATTERN", help="entries, as in 'linalg.*'")
    option("--entries", type=int, metavar="N", help="take N of those entries")
    option(
        "--sample", type=int, default=1, metavar="N", help="take N samples of each for each dtype"
    )
    option("--dtypes", nargs="+", default=["float32", "int64"], metavar="DTYPE")
    option("--seed", type=int, default=0, help="of the choice of entries and samples")
    option("--verbose", action="store_true", help="list refusals")
    return parser.parse_args()


def chosen_calls(options: argparse.Namespace) -> Iterator[tuple[str, str, Call]]:
    entries = [
        entry
        for entry in cases.entries()
        if any(fnmatch.fnmatchcase(entry.full_name, pattern) for pattern in options.only)
    ]
    if options.entries is not None and options.entries < len(entries):
        entries = random.Random(options.seed).sample(entries, options.entries)
    sampling = cases.Sampling(options.sample, options.seed)
    for entry in entries:
        for dtype in options.dtypes:
            for index, sample in sampling.of(cases.samples_of(entry, getattr(torch, dtype))):
                yield entry.full_name, f"{dtype} sample {index}", cases.call_of(entry.op, sample)


def main() -> None:
    options = parse_options()
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    torch.set_num_threads(1)
    library = Library()
    counts: Counter[str] = Counter()
    for entry, label, call in chosen_calls(options):
        for form, program in forms(call).items():
            try:
                counts["passed"] += check(library, entry, program, saved(tuple(call.tensors())))
            except (compare.Mismatch, MrtError) as error:
                status = error.status if isinstance(error, MrtError) else None
                outcome = "refused" if status in (MISSING_OPERATOR, UNSUPPORTED) else "failed"
                counts[outcome] += 1
                if outcome == "failed" or options.verbose:
                    reason = str(error).splitlines()[0]
                    print(f"{outcome}: {entry}, {label}, {form}: {reason}", flush=True)
    print(f"{counts['passed']} passed, {counts['refused']} refused, {counts['failed']} failed")
    sys.exit(0 if counts["passed"] > 0 and counts["failed"] == 0 else 1)


if __name__ == "__main__":
    main()
