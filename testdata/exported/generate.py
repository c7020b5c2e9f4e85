"""Writes the installed release's .pt2 fixtures, with that release's own results.

    for release in testdata/exported/2.*; do
      tools/old_python "${release##*/}" -m testdata.exported.generate
    done

NAME.pt2 is a program as exported, and NAME.core.pt2 the same decomposed. NAME.calls lists
(method, arguments, result), with dataclasses as dicts.
"""

import copy
import io
import logging
import re
import warnings
from pathlib import Path
from typing import Any

import torch
from torch.export import ExportedProgram

from testdata.exported import cases

RELEASE = torch.__version__.split("+")[0]
VERSION = tuple(int(number) for number in RELEASE.split(".")[:2])
HERE = Path(__file__).parent / RELEASE


def plain(value: Any) -> Any:
    if isinstance(value, cases.Report):
        return plain(vars(value))
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(plain, value))
    return value.detach().clone() if torch.is_tensor(value) else value


def without_folders(program: ExportedProgram) -> ExportedProgram:
    """Takes this machine's folders out of the stack traces."""
    for module in program.graph_module.modules():
        for node in module.graph.nodes:
            if trace := node.meta.get("stack_trace"):
                folders = r'File "[^"]*/(?=site-packages/|testdata/)'
                node.meta["stack_trace"] = re.sub(folders, 'File "', trace)
    return program


def write_case(name: str, case: cases.Case) -> None:
    args, kwargs = case.split(case.example)
    program = torch.export.export(
        case.module, args, kwargs, dynamic_shapes=case.dynamic, strict=case.strict
    )
    forms = {"": program}
    if not name.startswith(("guarded", "regions")):  # Not every release can decompose these.
        forms[".core"] = program.run_decompositions()
    for form, each in forms.items():
        path = HERE / f"{name}{form}.pt2"
        torch.export.save(without_folders(each), path, extra_files=case.extra_files)
    calls = []
    for values in case.calls:
        args, kwargs = case.split(copy.deepcopy(values))
        calls.append(("forward", plain(values), plain(case.module(*args, **kwargs))))
    torch.save(calls, HERE / f"{name}.calls")


def write_programs() -> None:
    from torch.export.pt2_archive._package import package_pt2

    def span(start: int, end: int) -> cases.Arguments:
        return torch.randn(end - start, 3), torch.arange(start, end)

    decoder = cases.Decoder()
    modules: dict[str, Any] = {
        "prefill": decoder,
        "decode": decoder,
        "forward": cases.Head(decoder),
    }
    examples = {"prefill": span(0, 2), "decode": span(0, 1), "forward": (torch.randn(3),)}
    programs = {
        name.replace("forward", "model"): torch.export.export(module, examples[name])
        for name, module in modules.items()
    }
    programs["decode"] = programs["decode"].run_decompositions()
    file = io.BytesIO()
    package_pt2(file, exported_programs={k: without_folders(v) for k, v in programs.items()})
    (HERE / "programs.pt2").write_bytes(file.getvalue())
    steps = [("prefill", span(0, 2)), ("decode", span(2, 3)), ("forward", (torch.randn(3),))]
    steps += [("decode", span(3, 4)), ("prefill", span(1, 3))]
    calls = [(name, values, plain(modules[name](*values))) for name, values in steps]
    torch.save(calls, HERE / "programs.calls")


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    HERE.mkdir(exist_ok=True)
    for name, (make, first_release) in cases.CASES.items():
        if first_release <= VERSION:
            torch.manual_seed(0)
            write_case(name, make())
    if VERSION >= (2, 8):
        write_programs()


if __name__ == "__main__":
    main()
