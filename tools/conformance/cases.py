"""Makes test cases of the samples in PyTorch's OpInfo database, and caches them."""

import hashlib
import os
import pickle
import random
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.common_utils import noncontiguous_like

from tools.conformance import aliases, compare
from tools.conformance.export import Call, exports, lite_module, loaded

INVALID = "invalid"  # The group of the inputs that must be refused.
LAYOUTS = "layouts"  # That of the calls which layouts.py makes up.
VIEWS = "strides of views"  # That of the models which return the strides of a result with gaps.

# Gradients, sparse tensors and CUDA's run-time compiler.
OUT_OF_SCOPE = re.compile(r"backward|sparse|jiterator")


@dataclass(frozen=True)
class Case:
    group: str  # A dtype, or one of the three above.
    label: str
    model: bytes
    arguments: bytes


@dataclass(frozen=True)
class Suite:
    cases: list[Case]
    accesses: set[aliases.Access]


@dataclass(frozen=True)
class Sampling:
    count: int | None  # Of each entry's samples for each dtype. None takes all.
    seed: int
    dtypes: tuple[str, ...] = ("float32", "int64", "bool", "float16")
    extended: bool = False  # Whether to take OpInfo's reference inputs, which add extreme values.

    def of(self, samples: list[Any]) -> list[tuple[int, Any]]:
        numbered = list(enumerate(samples))
        if self.count is None or self.count >= len(numbered):
            return numbered
        return random.Random(self.seed).sample(numbered, self.count)


def entries() -> list[Any]:
    return [entry for entry in op_db if not OUT_OF_SCOPE.search(entry.full_name)]


def call_of(function: Callable[..., Any] | str, sample: Any) -> Call:
    kwargs = {name: value for name, value in sample.kwargs.items() if name != "requires_grad"}
    return Call(function, (sample.input, *sample.args), kwargs)


def _is_small(sample: Any) -> bool:
    return all(tensor.untyped_storage().size() < 20_000 for tensor in call_of("", sample).tensors())


def samples_of(entry: Any, dtype: torch.dtype, extended: bool = False) -> list[Any]:
    if not entry.supports_dtype(dtype, "cpu"):
        return []
    torch.manual_seed(0)
    random.seed(0)
    numpy.random.seed(0)
    # entry.sample_inputs would first search the whole stack for a unit test.
    generate = (extended and entry.reference_inputs_func) or entry.sample_inputs_func
    samples = generate(entry, "cpu", dtype, False)
    return [sample for sample in samples if not extended or _is_small(sample)]


def channels_last(tensor: torch.Tensor) -> torch.Tensor:
    """Puts the channels of an image, or the rows of a matrix, innermost."""
    dim = 1 if tensor.dim() > 2 else 0
    return tensor.movedim(dim, -1).contiguous().movedim(-1, dim)


def _reversed(tensor: torch.Tensor) -> torch.Tensor:
    """Puts the first dimension innermost and the last outermost."""
    order = list(reversed(range(tensor.dim())))
    return tensor.permute(order).contiguous().permute(order)


def _variants(
    entry: Any, dtype: torch.dtype, index: int, sample: Any
) -> Iterator[tuple[str, Call]]:
    """float32 gets every variant of a sample; the samples of other dtypes take turns."""
    call = call_of(entry.op, sample)
    tensors = call.tensors()
    thorough = dtype == torch.float32
    if thorough or index % 2 == 0 or not tensors:
        yield "as given", call
    if tensors and (thorough or index % 2 == 1):
        yield "with gaps", call.with_tensors([noncontiguous_like(tensor) for tensor in tensors])
    if thorough and any(tensor.dim() > 1 for tensor in tensors):
        yield "channels last", call.with_tensors([channels_last(tensor) for tensor in tensors])
        # One tensor at a time, which shows whose layout the result follows.
        if len(tensors) > 1 or tensors[0].dim() > 2:
            places = [place for place, tensor in enumerate(tensors) if tensor.dim() > 1]
            place = places[index % len(places)]
            mixed = [*tensors[:place], _reversed(tensors[place]), *tensors[place + 1 :]]
            yield f"tensor {place} permuted", call.with_tensors(mixed)
    # Writing to a tensor whose elements overlap has no defined result.
    if thorough and entry.inplace_variant and tensors and tensors[0].is_contiguous():
        yield "in place", call_of(f"{entry.name}_", sample)


def cases_of(group: str, label: str, call: Call) -> Iterator[Case]:
    """Yields a case if the lite interpreter accepts or refuses the call, as its group says."""
    for model, arguments in exports(call):
        try:
            lite_module(model)(*loaded(arguments))
            refused = False
        except Exception as error:
            refused = True
            if group == INVALID:
                label += ": " + str(error).splitlines()[0][:200]
        if refused == (group == INVALID):
            yield Case(group, label, model, arguments)
            return


@torch.jit.script
def _strides(tensor: torch.Tensor) -> torch.Tensor:
    """Scripted, since a trace would keep them as constants."""
    counts = [size > 1 and tensor.numel() > 0 for size in tensor.size()]
    return torch.tensor([tensor.stride(dim) if counts[dim] else 0 for dim in range(tensor.dim())])


def _view_case(entry: Any, label: str, call: Call) -> Iterator[Case]:
    def results(*args: Any, **kwargs: Any) -> list[torch.Tensor]:
        return aliases.tensors_in(entry.op(*args, **kwargs))

    def strides(*args: Any, **kwargs: Any) -> tuple[torch.Tensor, ...]:
        return tuple(map(_strides, results(*args, **kwargs)))

    try:
        has_gaps = not all(map(compare.is_dense, results(*call.args, **call.kwargs)))
    except Exception:  # Not every variant of a sample is valid.
        return
    if has_gaps:
        yield from cases_of(VIEWS, label, Call(strides, call.args, call.kwargs))


def _make_suite(entry: Any, group: str, sampling: Sampling) -> Suite:
    suite = Suite([], set())
    if group == INVALID:
        errors = list(entry.error_inputs_func(entry, "cpu")) if entry.error_inputs_func else []
        for index, error in sampling.of(errors):
            call = call_of(entry.op, error.sample_input)
            suite.cases.extend(cases_of(INVALID, f"input {index}", call))
        return suite
    if group == VIEWS:
        for index, sample in sampling.of(samples_of(entry, torch.float32)):
            for variant, call in _variants(entry, torch.float32, index, sample):
                if not isinstance(call.function, str):
                    suite.cases.extend(_view_case(entry, f"sample {index}, {variant}", call))
        return suite
    dtype = getattr(torch, group)
    for index, sample in sampling.of(samples_of(entry, dtype, sampling.extended)):
        for variant, call in _variants(entry, dtype, index, sample):
            suite.cases.extend(cases_of(group, f"sample {index}, {variant}", call))
        if dtype == torch.float32 and index < aliases.SAMPLES_TO_WATCH:
            with suppress(Exception):  # Not every call can be traced.
                suite.accesses.update(aliases.observe(call_of(entry.op, sample)))
    return suite


def _cache_folder(sampling: Sampling) -> Path:
    """Named after all that the cases depend on."""
    sources = [
        Path(__file__).with_stem(name).read_text() for name in ("aliases", "cases", "export")
    ]
    choice = (sampling.count, sampling.seed, sampling.extended)
    key = hashlib.sha256(repr((sources, torch.__version__, choice)).encode()).hexdigest()[:16]
    default = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "mrt")
    return Path(os.environ.get("MRT_CACHE", default), "conformance", key)


def _cached_suite(entry: Any, group: str, sampling: Sampling) -> Suite:
    path = _cache_folder(sampling) / f"{entry.full_name}.{group}.pickle"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f"{os.getpid()}.tmp")
        unfinished.write_bytes(pickle.dumps(_make_suite(entry, group, sampling)))
        unfinished.replace(path)
    return pickle.loads(path.read_bytes())


def suite_of(entry: Any, sampling: Sampling) -> Suite:
    parts = [_cached_suite(entry, group, sampling) for group in (*sampling.dtypes, VIEWS, INVALID)]
    return Suite(
        [case for part in parts for case in part.cases],
        {access for part in parts for access in part.accesses},
    )
