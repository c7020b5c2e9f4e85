"""Writes small torch.export archives, with seeded random weights.

Each case has model.pt2, as exported, and where PyTorch can, model.core.pt2, decomposed to core
ATen. The expected result is the first's, which the second must agree with. Keyword arguments come
last in inputs.pt, and dynamic shapes are other than those of the export. A model with state has a
second call, in next_inputs.pt and next_expected.pt.
"""

import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.export import ExportedProgram

from tools.cases.export_zoo import control_flow, networks, quantized, signatures
from tools.cases.export_zoo.case import Case
from tools.cases.export_zoo.signatures import Report
from tools.cases.exporter import export
from tools.cases.folder import TOLERANCE, write_call, write_tolerance
from tools.cases.inputs import Args
from tools.cases.results import check_informative, tensors_in, to_plain


def save(program: ExportedProgram, path: Path) -> None:
    """Save a program, with the folders taken out of its stack traces."""
    for module in program.graph_module.modules():
        for node in module.graph.nodes:
            if trace := node.meta.get("stack_trace"):
                node.meta["stack_trace"] = re.sub(r'File "[^"]*/', 'File "', trace)
    torch.export.save(program, path)


@torch.no_grad()
def run_fresh(case: Case, path: Path, calls: list[Args]) -> list[Any]:
    """Load an archive and make the calls in order, on copies of their arguments."""
    module = torch.export.load(path).module()
    results = []
    for values in calls:
        args, kwargs = case.split(to_plain(values))
        result = module(*args, **kwargs)
        results.append(to_plain(vars(result) if isinstance(result, Report) else result))
    return results


def write_case(make: Callable[[], Case], folder: Path) -> None:
    with torch.no_grad():
        case = make()
    args, kwargs = case.split((case.example or case.sample)())
    program = torch.export.export(
        case.module, args, kwargs, dynamic_shapes=case.dynamic, strict=case.strict
    )
    save(program, folder / "model.pt2")

    calls = [sample() for sample in (case.sample, case.follow_up) if sample]
    *results, other = run_fresh(case, folder / "model.pt2", [*calls, case.sample()])
    check_informative(results[0], other)
    if case.decomposes:
        save(program.run_decompositions(), folder / "model.core.pt2")
        decomposed = run_fresh(case, folder / "model.core.pt2", calls)
        for got, want in zip(tensors_in(decomposed), tensors_in(results), strict=True):
            allowed = case.tolerance * float(want.abs().max())
            torch.testing.assert_close(got, want, rtol=0, atol=allowed)

    for prefix, values, result in zip(("", "next_"), calls, results, strict=False):
        write_call(folder, values, result, prefix)
    if case.tolerance != TOLERANCE:
        write_tolerance(folder, case.tolerance)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    families = (networks, control_flow, signatures, quantized)
    models = {name: make for family in families for name, make in family.MODELS.items()}
    export(__doc__, models, write_case)
