"""Checks the marks in mrt's signatures against what PyTorch's operators do to their arguments.

The optimiser trusts those marks, and PyTorch's own are incomplete.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
from torch.utils import _pytree as pytree

from tools.conformance import inventory
from tools.conformance.export import Call, loaded, saved, trace

SAMPLES_TO_WATCH = 40


@dataclass(frozen=True)
class OperatorCall:
    name: str  # With the overload.
    before: dict[str, Any]  # Copies of the arguments, by name.
    arguments: dict[str, Any]
    result: Any
    is_random: bool


@dataclass(frozen=True, order=True)
class Access:
    operator: str
    parameter: str
    written: bool  # Otherwise a result shares the argument's storage.


def _run(node: Any, inputs: list[Any]) -> OperatorCall:
    schema = torch._C.parse_schema(node.schema())
    arguments = dict(zip((argument.name for argument in schema.arguments), inputs, strict=True))
    before = pytree.tree_map_only(torch.Tensor, torch.clone, arguments)
    function = torch._C._get_operation_overload(schema.name, schema.overload_name)[0]
    name = f"{schema.name}.{schema.overload_name}".rstrip(".")
    random_state = torch.get_rng_state()
    result = function(**arguments)
    is_random = not torch.equal(random_state, torch.get_rng_state())
    return OperatorCall(name, before, arguments, result, is_random)


def operator_calls(call: Call) -> Iterator[OperatorCall]:
    """Runs a trace of the call one operator at a time."""
    graph = trace(call)._get_method("forward").inlined_graph
    values = dict(zip(list(graph.inputs())[1:], loaded(saved(call.tensors())), strict=True))
    for node in graph.nodes():
        inputs = [values[value] for value in node.inputs()]
        outputs = list(node.outputs())
        if node.kind() == "prim::Constant":
            result = node.output().toIValue()
        elif node.kind() in ("prim::ListConstruct", "prim::TupleConstruct"):
            result = inputs
        elif node.kind() == "prim::ListUnpack":
            result = inputs[0] if len(outputs) != 1 else inputs[0][0]
        else:
            step = _run(node, inputs)
            result = step.result
            yield step
        values.update(zip(outputs, result if len(outputs) != 1 else [result], strict=True))


def tensors_in(value: Any) -> list[torch.Tensor]:
    return [leaf for leaf in pytree.tree_leaves(value) if torch.is_tensor(leaf)]


def _storages(value: Any) -> set[int]:
    return {tensor.untyped_storage()._cdata for tensor in tensors_in(value)}


def _contents(value: Any) -> list[Any]:
    return [(tensor.shape, tensor.detach().numpy().tobytes()) for tensor in tensors_in(value)]


def observe(call: Call) -> Iterator[Access]:
    for step in operator_calls(call):
        for name, argument in step.arguments.items():
            others = [other for key, other in step.arguments.items() if key != name]
            if _storages(argument) & _storages(others):
                continue  # There is no telling which of the two was touched.
            if _contents(argument) != _contents(step.before[name]):
                yield Access(step.name, name, written=True)
            elif _storages(argument) & _storages(step.result):
                yield Access(step.name, name, written=False)


@cache
def _signatures() -> dict[str, str]:
    return {op.name: op.signature for op in inventory.operators() if op.symbol}


def is_marked(access: Access) -> bool:
    """An operator with no signature cannot be run, and so needs no mark."""
    signature = _signatures().get(access.operator)
    marks = "!?" if access.written else "&!^"
    return not signature or bool(re.search(rf"\b{access.parameter}: [\w\[\]]+[{marks}]", signature))
