"""Turns one call of a PyTorch function into a lite interpreter model and its arguments."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
from torch.jit.mobile import _load_for_lite_interpreter
from torch.utils import _pytree as pytree

# TorchScript holds these as the integers that are their places here.
DTYPES = [
    *(torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64),
    *(torch.float16, torch.float32, torch.float64),
    *(torch.complex32, torch.complex64, torch.complex128),
    *(torch.bool, torch.qint8, torch.quint8, torch.qint32, torch.bfloat16),
]
MEMORY_FORMATS = [
    *(torch.contiguous_format, torch.preserve_format),
    *(torch.channels_last, torch.channels_last_3d),
]


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any] | str  # A string names a method of the first argument.
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def tensors(self) -> list[torch.Tensor]:
        return [
            leaf for leaf in pytree.tree_leaves((self.args, self.kwargs)) if torch.is_tensor(leaf)
        ]

    def with_tensors(self, tensors: list[torch.Tensor]) -> "Call":
        rest = iter(tensors)
        args, kwargs = pytree.tree_map_only(
            torch.Tensor, lambda _: next(rest), (self.args, self.kwargs)
        )
        return Call(self.function, args, kwargs)


def saved(value: Any) -> bytes:
    file = io.BytesIO()
    torch.save(value, file)
    return file.getvalue()


def loaded(contents: bytes) -> Any:
    return torch.load(io.BytesIO(contents), weights_only=False)


@cache
def lite_module(model: bytes) -> Any:
    return _load_for_lite_interpreter(io.BytesIO(model))


def _typed(value: Any) -> tuple[str, Any]:
    """The TorchScript type of an argument, and the value that is passed for it."""
    for numbered in (DTYPES, MEMORY_FORMATS):
        if isinstance(value, type(numbered[0])):
            return "int", numbered.index(value)
    if torch.is_tensor(value):
        return "Tensor", value
    if type(value) in (int, float, complex, str):
        return type(value).__name__, value
    if isinstance(value, list | tuple):
        (item_type,) = {_typed(item)[0] for item in value} or {"int"}
        return f"List[{item_type}]", [_typed(item)[1] for item in value]
    raise ValueError(f"TorchScript has no type for {value!r}")


@cache
def _compiled(function: Callable[..., Any] | str, source: str) -> bytes | None:
    module = torch.jit._recursive.create_script_module(
        torch.nn.Module(), lambda _: (), share_types=False
    )
    names = {"function": function, "torch": torch, "Tensor": torch.Tensor}
    try:
        module._c._define(module._concrete_type, source, names.get)
        return module._save_to_buffer_for_lite_interpreter()
    except Exception:
        return None


def scripted(call: Call) -> tuple[bytes | None, tuple[Any, ...]]:
    """Arguments are parameters, so that calls of the same types share one model."""
    parameters, passed = ["self"], []
    values: list[Any] = []
    for keyword, value in [*(("", arg) for arg in call.args), *call.kwargs.items()]:
        if value is None or isinstance(value, bool):  # Some functions dispatch on a constant flag.
            text = repr(value)
        elif keyword == "device":
            text = 'torch.device("cpu")'
        else:
            text = f"x{len(values)}"
            type_name, value = _typed(value)
            parameters.append(f"{text}: {type_name}")
            values.append(value)
        passed.append(f"{keyword}={text}" if keyword else text)
    callee = f"{passed.pop(0)}.{call.function}" if isinstance(call.function, str) else "function"
    source = f"def forward({', '.join(parameters)}):\n  return {callee}({', '.join(passed)})\n"
    return _compiled(call.function, source), tuple(values)


def trace(call: Call) -> Any:
    """A module whose parameters are the call's tensors. torch.jit.trace is far slower."""

    def forward(*tensors: torch.Tensor) -> Any:
        bound = call.with_tensors(list(tensors))
        function = call.function
        if isinstance(function, str):
            function = getattr(torch.Tensor, function)
        return function(*bound.args, **bound.kwargs)

    copies = tuple(tensor.clone() for tensor in call.tensors())  # The call may write to them.
    module = torch._C.ScriptModule("__torch__.Caller", torch._C.CompilationUnit(), False)
    module._create_method_from_trace(
        "forward",
        forward,
        copies,
        lambda _: "",
        strict=False,
        force_outplace=False,
        argument_names=[],
        store_inputs=False,
    )
    return module


def traced(call: Call) -> tuple[bytes | None, tuple[Any, ...]]:
    return trace(call)._save_to_buffer_for_mobile(), tuple(call.tensors())


def exports(call: Call) -> Iterator[tuple[bytes, bytes]]:
    """Models that the lite interpreter loads, each with its saved arguments, best first."""
    for method in (scripted, traced):
        try:
            model, arguments = method(call)
            if model is None:
                continue
            lite_module(model)
        except Exception:
            continue
        yield model, saved(arguments)
