"""Runs one OpInfo entry's cases on mrt and on PyTorch's lite interpreter."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.utils import _pytree as pytree

from tools.conformance import aliases, compare
from tools.conformance.cases import INVALID, LAYOUTS, VIEWS, Case, Suite
from tools.conformance.export import lite_module, loaded
from tools.conformance.library import INTERNAL, MISSING_OPERATOR, UNSUPPORTED, Library, MrtError
from tools.conformance.refusals import MISSING, Refusal

PASSED, REFUSED, FAILED = "passed", "refused", "failed"
MARKS = "alias marks"

# PyTorch's errors for calls that mrt gives a meaning to.
VALID_HERE = re.compile(
    # mrt computes a result and then copies it to `out`, which may overlap an input or be wider.
    r"tensor and the written-to tensor|is not resizable|ComplexDouble.*'out'"
    r"|mask with dtype Byte"  # Old models have such masks.
)


@dataclass
class Report:
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)  # By group and outcome.
    failures: list[str] = field(default_factory=list)
    refusals: Counter[Refusal] = field(default_factory=Counter)

    def fail(self, group: str, description: str) -> None:
        self.counts[group, FAILED] += 1
        self.failures.append(description)

    def add(self, other: "Report") -> None:
        self.counts.update(other.counts)
        self.failures += other.failures
        self.refusals.update(other.refusals)

    def total(self, wanted: str) -> int:
        return sum(count for (_, outcome), count in self.counts.items() if outcome == wanted)

    def table(self) -> str:
        rows = ["| Cases | Passed | Refused by name | Failed | Share passed |", "|---" * 5 + "|"]
        for group in sorted({group for group, _ in self.counts}):
            counts = [self.counts[group, outcome] for outcome in (PASSED, REFUSED, FAILED)]
            cells = [group, *(f"{count:,}" for count in counts), f"{counts[0] / sum(counts):.1%}"]
            rows.append(f"| {' | '.join(cells)} |")
        return "\n".join(rows)


def _in_float64(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.double() if tensor.is_floating_point() else tensor


def _compare(entry: str, case: Case, got: Any) -> None:
    oracle = lite_module(case.model)
    arguments = loaded(case.arguments)
    random_state = torch.get_rng_state()
    want = oracle(*arguments)
    compare.compare_structure(got, want)
    compare.compare_strides(got, want)
    if case.group == LAYOUTS:
        return
    if case.group == VIEWS:
        compare.compare_values(got, want)
        return
    if compare.UNINITIALISED.search(entry) or not torch.equal(random_state, torch.get_rng_state()):
        return
    got = compare.invariants(entry, arguments, got)
    try:
        compare.compare_values(got, compare.invariants(entry, arguments, want))
    except compare.Mismatch:
        # The rounding error may be PyTorch's. Then it agrees with mrt when it works in float64.
        with suppress(compare.Mismatch, RuntimeError):
            arguments = pytree.tree_map_only(torch.Tensor, _in_float64, loaded(case.arguments))
            compare.compare_values(got, compare.invariants(entry, arguments, oracle(*arguments)))
            return
        raise


def _check_case(library: Library, entry: str, case: Case, report: Report) -> None:
    name = f"{entry}, {case.group} {case.label}"
    is_valid = case.group != INVALID
    try:
        result = library.run(case.model, case.arguments)
        if not is_valid:
            raise compare.Mismatch("it was not refused")
        _compare(entry, case, loaded(result))
    except compare.Mismatch as mismatch:
        return report.fail(case.group, f"{name}: {mismatch}")
    except MrtError as error:
        # A missing operator refuses everything, which proves nothing about its checks.
        if error.status == MISSING_OPERATOR or (error.status == UNSUPPORTED and is_valid):
            cause = MISSING if error.status == MISSING_OPERATOR else str(error).splitlines()[0]
            report.refusals[Refusal(entry, case.group, cause)] += 1
            report.counts[case.group, REFUSED] += 1
            return
        if is_valid or error.status == INTERNAL:
            return report.fail(case.group, f"{name}: {error}")
    report.counts[case.group, PASSED] += 1


def check(library: Library, entry: str, suite: Suite, announce: Callable[[str], None]) -> Report:
    report = Report()
    for case in suite.cases:
        if VALID_HERE.search(case.label):
            continue
        announce(f"{case.group} {case.label}")
        _check_case(library, entry, case, report)
    for access in sorted(suite.accesses):
        if aliases.is_marked(access):
            report.counts[MARKS, PASSED] += 1
        else:
            verb = "writes" if access.written else "aliases"
            report.fail(
                MARKS, f"{access.operator} {verb} `{access.parameter}`, which is not marked so"
            )
    return report
