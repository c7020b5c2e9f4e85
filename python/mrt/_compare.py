"""Running two forms of one network side by side."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from mrt import _native
from mrt._files import Source
from mrt._model import Model, Session, load
from mrt._options import Options
from mrt._trees import copy_of, map_leaves
from mrt._values import unpack

if TYPE_CHECKING:
    import torch


class LayerDifference(NamedTuple):
    """How far one intermediate result is from the reference's."""

    operator: str
    layers: list[str]
    """The path of its module, or one for each layer that the operator has fused."""
    result_module: str
    shape: list[int]
    error: float
    """The norm of the difference, over that of the reference."""
    largest_difference: float

    @property
    def name(self) -> str:
        return ", ".join(path or "(model)" for path in self.layers)


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` finds. Print it for a table."""

    layers: list[LayerDifference]
    """In the order in which they run."""
    first_divergence: LayerDifference | None
    """The first whose error is above the tolerance."""
    error: float
    """Of the worst item of the result. It is infinite if a shape, an integer or a text differs."""
    largest_difference: float
    agrees: bool
    """Whether that error is within the tolerance."""

    def __repr__(self) -> str:
        def line(row: LayerDifference | Comparison, name: str) -> str:
            mark = ">" if row is self.first_divergence else " "
            return f"{mark}{row.error:8.1e}{row.largest_difference:10.1e}  {_printable(name)}"

        rows = [line(row, f"{row.name}  {row.operator} {row.shape}") for row in self.layers]
        return "\n".join(["    error   largest  layer", *rows, line(self, "(result)")])


def compare(
    reference: Source | Model | torch.nn.Module,
    candidate: Source | Model | torch.nn.Module,
    /,
    *arguments: Any,
    keywords: Mapping[str, Any] | None = None,
    method: str = "forward",
    tolerance: float = 1e-3,
    options: Options | None = None,
) -> Comparison:
    """Runs two files, or a file and the PyTorch module that it came from, and compares each layer.

    Each gets its own copy of the arguments, and a model runs in a new session. A PyTorch module is
    the reference in either position, and runs as it is, so call its `eval()` first.
    """
    if _is_torch_module(candidate):
        reference, candidate = candidate, reference
    expected, actual = (
        _record(model, method, arguments, keywords or {}, options)
        for model in (reference, candidate)
    )
    report = unpack(_native.compare_runs(expected, actual, tolerance))
    layers = [LayerDifference(**step) for step in report["steps"]]
    first = report["first_divergence"]
    return Comparison(
        layers,
        None if first is None else layers[first],
        **report["result"],
        agrees=report["agrees"],
    )


def _is_torch_module(model: object) -> bool:
    return "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module)


def _record(
    model: Any,
    method: str,
    arguments: tuple[Any, ...],
    keywords: Mapping[str, Any],
    options: Options | None,
) -> dict[str, Any]:
    """A run, as `mrt_compare_runs` takes it."""
    arguments, keywords = map_leaves(copy_of, (arguments, keywords))
    if _is_torch_module(model):
        from mrt._torch_run import record  # PyTorch is optional.

        return record(model, method, arguments, keywords)
    session = Session(model) if isinstance(model, Model) else load(model, options).session
    with session.profile(results=True) as runs:
        result = session.call_packed(method, *arguments, **keywords)
    return {"result": result, "steps": [run._asdict() for run in runs]}


def _printable(text: str) -> str:
    """A name from a file must not drive the terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
