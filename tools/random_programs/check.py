"""Runs one program in each format, on mrt and on that format's reference.

A program is the text of a Python module that defines `Model`, `CALLS` (pairs of a method's name and
its arguments, for one session) and `TRACED`. It may set `FINISH`, a function such as
torch.jit.freeze to apply before saving, and `FLATBUFFER`, for that form of bytecode.
"""

import copy
import importlib.util
import io
import itertools
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from torch.jit.mobile import _load_for_lite_interpreter

from tools.conformance.library import INTERNAL, MISSING_OPERATOR, MrtError
from tools.random_programs.runtime import Caller, Runtime

FORMATS = (".pt", ".ptl")
REFERENCE = "PyTorch"  # The stage in which a crash or a hang is not mrt's.
NOT_RAISED = "no error"
# PyTorch's own faults, and its refusals of dtypes and of views, many of which mrt takes.
NO_REFERENCE = re.compile(
    r"INTERNAL ASSERT|File a bug report|xpected scalar type|mixed dtype|out tensor to have dtype"
    r"|dtypes match|view size is not compatible|\(Dynamic<\d+>\) are not sortable"
)
FORK = re.compile(r"torch\.jit\.wait\(torch\.jit\.fork\((\w+), ")
NEUTRAL = {"aten::add": 0, "aten::mul": 1}
TOLERANCE = 1e-4  # Of the largest magnitude in a tensor, or of 1.

Calls = list[tuple[str, tuple[Any, ...]]]
_module_numbers = itertools.count()


@dataclass(frozen=True)
class Finding:
    format: str
    kind: str  # Stays the same while the program shrinks.
    details: str


@dataclass
class Verdict:
    compared: list[str] = field(default_factory=list)  # The formats that PyTorch could run.
    finding: Finding | None = None


@dataclass(frozen=True)
class Raised:
    message: str
    is_fault: bool = False  # Of mrt's, whatever the program does.


def _differences_of_tensors(got: Any, want: Any) -> Iterator[str]:
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        yield f"is {got.dtype}{list(got.shape)}, not {want.dtype}{list(want.shape)}"
        return
    if want.is_quantized:
        got, want = got.dequantize(), want.dequantize()
    if want.is_floating_point() and want.numel():
        peak = max(1.0, float(want.nan_to_num(0, 0, 0).abs().max()))
        wrong = ~torch.isclose(got.double(), want.double(), 0, TOLERANCE * peak, equal_nan=True)
    else:
        wrong = got != want
    if wrong.any():
        yield f"has {got[wrong][:4].tolist()} for {want[wrong][:4].tolist()}"


def _differences(got: Any, want: Any, at: str) -> Iterator[str]:
    if isinstance(want, dict) and isinstance(got, dict):
        yield from _differences(list(got.items()), list(want.items()), at)
    elif any(isinstance(got, kind) and isinstance(want, kind) for kind in (list, tuple)):
        for index, pair in enumerate(zip(got, want, strict=False)):
            yield from _differences(*pair, f"{at}[{index}]")
        if len(got) != len(want):
            yield f"{at} has {len(got)} items, not {len(want)}"
    elif torch.is_tensor(got) and torch.is_tensor(want):
        yield from (f"{at} {text}" for text in _differences_of_tensors(got, want))
    # math.isnan and its kin give PyTorch's bools as integers.
    elif got != want if isinstance(got, bool) else repr(got) != repr(want):
        yield f"{at} is {got!r}, not {want!r}"


def _kind_of_error(message: str) -> str:
    return re.sub(r"\[.*?\]|[-\d]+", "", message.strip().splitlines()[0])[:60]


def _disagreement(got: Any, want: Any) -> tuple[str, str] | None:
    """The kind and the details."""
    if isinstance(got, Raised):
        agrees = isinstance(want, Raised) and not got.is_fault
        return None if agrees else (_kind_of_error(got.message), got.message)
    if isinstance(want, Raised):
        return NOT_RAISED, f"PyTorch raises {want.message.strip()}"
    tensors = [
        [item for item in arguments if torch.is_tensor(item)] for _, arguments in (got, want)
    ]
    differences = itertools.chain(
        _differences(got[0], want[0], "result"), _differences(tensors[0], tensors[1], "arguments")
    )
    return next((("another result", text) for text in differences), None)


def _outcomes(call: Caller, calls: Calls) -> list[Any]:
    outcomes: list[Any] = []
    for method, arguments in calls:
        try:
            outcomes.append(call(method, arguments))
        except MrtError as error:
            outcomes.append(Raised(str(error), error.status in (INTERNAL, MISSING_OPERATOR)))
    return outcomes


def _reference(file: bytes, format: str, calls: Calls, optimise: bool = True) -> list[Any]:
    lite = format == ".ptl"
    module = (_load_for_lite_interpreter if lite else torch.jit.load)(io.BytesIO(file))

    def call(method: str, arguments: tuple[Any, ...]) -> Any:
        arguments = copy.deepcopy(arguments)
        try:
            with torch.jit.optimized_execution(optimise):
                result = (
                    module.run_method(method, *arguments)
                    if lite
                    else getattr(module, method)(*arguments)
                )
        except Exception as error:
            if NO_REFERENCE.search(str(error)):
                raise
            return Raised(str(error))
        return copy.deepcopy((result, arguments))  # A later call may write to the result.

    return _outcomes(call, calls)


def _imported(program: str, folder: Path) -> Any:
    """TorchScript reads source from files, and remembers classes by name."""
    name = f"program{next(_module_numbers)}"
    path = folder / f"{name}.py"
    path.write_text(program)
    specification = importlib.util.spec_from_file_location(name, path)
    assert specification
    sys.modules[name] = module = importlib.util.module_from_spec(specification)
    exec(compile(program, path, "exec"), vars(module))
    return module


def _compiled(module: Any) -> Any:
    model = module.Model().eval()
    if module.TRACED:
        return torch.jit.trace(model, copy.deepcopy(module.CALLS[0][1]), check_trace=False)
    return torch.jit.script(model)


def _finished(module: Any) -> Any:
    model = _compiled(module)
    return module.FINISH(model) if hasattr(module, "FINISH") else model


def _file(model: Any, format: str, flatbuffer: bool = False) -> bytes:
    if format == ".pt":
        return model.save_to_buffer()
    return model._save_to_buffer_for_lite_interpreter(_use_flatbuffer=flatbuffer)


def _first_disagreement(got: list[Any], want: list[Any]) -> tuple[str, str] | None:
    for index, pair in enumerate(zip(got, want, strict=True)):
        if found := _disagreement(*pair):
            return found[0], f"call {index}: {found[1]}"
    return None


def _unoptimised(program: str, folder: Path, format: str) -> list[Any] | None:
    """The outcomes without the executor's passes. Those give a trace its meaning, and so stay."""
    with suppress(Exception):
        # PyTorch optimises a forked function whatever it is told.
        module = _imported(FORK.sub(r"(\1(", program), folder)
        if format == ".pt" and not module.TRACED:
            return _reference(_file(_finished(module), format), format, module.CALLS, False)
    return None


def _is_changed_by_finish(module: Any, format: str, want: list[Any]) -> bool:
    with suppress(Exception):
        if hasattr(module, "FINISH"):
            before = _reference(_file(_compiled(module), format), format, module.CALLS)
            return _first_disagreement(before, want) is not None
    return False


def _promotes_by_neutral_number(node: Any) -> bool:
    if node.kind() not in NEUTRAL or node.output().type().kind() != "TensorType":
        return False
    operand, number = list(node.inputs())[:2]
    return (
        type(constant := number.toIValue()) is int
        and constant == NEUTRAL[node.kind()]
        and operand.type().dtype() == torch.bool
    )


def _may_lose_promotion(module: Any, format: str) -> bool:
    """The executor drops a trace's `bools + 0` or `bools * 1`, and with it the change of dtype."""
    if format != ".pt" or not module.TRACED:
        return False
    return any(map(_promotes_by_neutral_number, _compiled(module).inlined_graph.nodes()))


@dataclass
class Checker:
    runtime: Runtime
    folder: Path
    announce: Callable[[str], None]  # Starts the time limit of a stage.

    def _on_mrt(self, file: bytes, stage: str, calls: Calls) -> list[Any]:
        self.announce(stage)
        try:
            if stage.endswith(".mrt"):
                file = self.runtime.converted(file, self.folder / "model.mrt")
            with self.runtime.session(file) as call:
                return _outcomes(call, calls)
        except MrtError as error:
            return [Raised(str(error), is_fault=True)] * len(calls)
        finally:
            self.announce(REFERENCE)

    def _finding(self, file: bytes, format: str, module: Any, want: list[Any]) -> Finding | None:
        for stage in (format, f"{format} as .mrt"):
            if found := _first_disagreement(self._on_mrt(file, stage, module.CALLS), want):
                return Finding(format, found[0], f"{stage}, {found[1]}")
        return None

    @torch.no_grad()
    def check(self, program: str, formats: tuple[str, ...]) -> Verdict:
        self.announce(REFERENCE)
        verdict = Verdict()
        try:
            module = _imported(program, self.folder)
            model = _finished(module)
        except Exception:
            return verdict
        for format in formats:
            try:
                file = _file(model, format, getattr(module, "FLATBUFFER", False))
                want = _reference(file, format, module.CALLS)
            except Exception:  # PyTorch cannot save, load and run all that it compiles.
                continue
            finding = self._finding(file, format, module, want)
            plain = finding and _unoptimised(program, self.folder, format)
            if plain and _first_disagreement(plain, want):
                want, finding = plain, self._finding(file, format, module, plain)
            if finding and (
                _is_changed_by_finish(module, format, want) or _may_lose_promotion(module, format)
            ):
                continue
            verdict.compared.append(format)
            if finding:
                return replace(verdict, finding=finding)
        return verdict
