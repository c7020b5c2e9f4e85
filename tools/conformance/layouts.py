"""Calls of every operator on images in several layouts, with arguments made up from its schema.

OpInfo has only vectors or matrices for many operators, which cannot show whose layout a result has.
"""

import itertools
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

from tools.conformance import cases, inventory
from tools.conformance.export import Call

# PyTorch does not check the ranks here, and crashes or computes nonsense.
UNCHECKED = re.compile(r"native_batch_norm|lstm|nuclear_norm")

SHAPE = (2, 4, 3, 3)
ORDERS = {"row-major": (0, 1, 2, 3), "channels last": (0, 2, 3, 1), "permuted": (2, 0, 3, 1)}
# That of the first tensor, and that of the others.
LAYOUTS = [
    ("channels last", "channels last"),
    ("channels last", "row-major"),
    ("row-major", "channels last"),
    ("permuted", "row-major"),
]
GUESSES: dict[str, list[Any]] = {
    "int": [1, 2],
    "float": [0.5],
    "number": [2],
    "bool": [False],
    "List[int]": [[1], [2, 2], [1, 1, 1, 1]],
}


Images = Callable[[int], list[torch.Tensor]]  # The tensors to try for the argument at that place.


def image(shape: tuple[int, ...], layout: str, dtype: torch.dtype) -> torch.Tensor:
    values = torch.rand(shape) * 0.8 + 0.1 if dtype.is_floating_point else torch.randint(2, shape)
    return torch.empty_permuted(shape, ORDERS[layout], dtype=dtype).copy_(values)


def _guesses(argument: Any, place: int, images: Images) -> list[Any]:
    match str(argument.type):
        case "Tensor":
            return images(place)
        case "List[Tensor]":
            return [[images(place)[0], images(place)[0]]]
        case name:
            return [None] if name.startswith("Optional") else GUESSES.get(name, [])


def operator_named(name: str) -> Any:
    base, _, overload = name.removeprefix("aten::").partition(".")
    return getattr(getattr(torch.ops.aten, base), overload or "default")


def _required(operator: Any) -> list[Any]:
    return [a for a in operator._schema.arguments if not a.has_default_value()]


def first_valid_call(operator: Any, images: Images) -> Call | None:
    required = _required(operator)
    guesses = [_guesses(argument, place, images) for place, argument in enumerate(required)]
    for values in itertools.islice(itertools.product(*guesses), 40):
        keywords = {a.name: v for a, v in zip(required, values, strict=True) if a.kwarg_only}
        call = Call(operator, values[: len(values) - len(keywords)], keywords)
        try:
            operator(*call.args, **call.kwargs)
        except Exception:
            continue
        return call
    return None


def _images(layouts: tuple[str, str], place: int) -> list[torch.Tensor]:
    dtypes = (torch.float32, torch.int64, torch.bool)
    return [image(SHAPE, layouts[place > 0], dtype) for dtype in dtypes]


def _calls(name: str) -> Iterator[tuple[str, Call]]:
    """Of one overload, each with a label."""
    operator = operator_named(name)
    tensors = sum("Tensor" in str(argument.type) for argument in _required(operator))
    for layouts in LAYOUTS if tensors > 1 else LAYOUTS[::3]:
        torch.manual_seed(0)
        if call := first_valid_call(operator, partial(_images, layouts)):
            yield f"{name}, {' and '.join(layouts[:tensors])}", call


def overloads() -> list[str]:
    """Those that take a tensor first, and write to no argument."""
    implemented = inventory.implemented()
    return [
        name
        for schema in torch._C._jit_get_all_schemas()
        if (name := f"{schema.name}.{schema.overload_name}".rstrip(".")) in implemented
        and name.startswith("aten::")
        and implemented[name][0] not in ("builtins", "quantized")
        and not schema.is_mutable
        and not UNCHECKED.search(name)
        and any("Tensor" in str(argument.type) for argument in schema.arguments[:1])
    ]


def suite() -> cases.Suite:
    calls = (labelled for name in sorted(overloads()) for labelled in _calls(name))
    made = [case for label, call in calls for case in cases.cases_of(cases.LAYOUTS, label, call)]
    return cases.Suite(made, set())
