"""Checks plain operators on quantized tensors: each call that PyTorch runs, mrt must run too.

    tools/bazel build //python && tools/python -m tools.conformance.quantized

Operators with a QuantizedCPU kernel get arguments by their schemas. PyTorch keeps no list of the
composite ones that take quantized tensors, so every OpInfo entry's samples are quantized and tried.
"""

import argparse
import fnmatch
import itertools
import re
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import torch
from torch.utils import _pytree as pytree

from tools.conformance import cases, compare, refusals
from tools.conformance.export import Call, exports, lite_module, loaded, saved
from tools.conformance.library import MISSING_OPERATOR, Library, MrtError

SAMPLES_PER_ENTRY = 6
MISSING = {entry for entry, _, cause in refusals.listed() if cause == refusals.MISSING}

# No model of one call reaches these, or can return their result.
UNREACHABLE = re.compile(r"source_Storage|empty\.memory_format|empty_strided|unary_out|qscheme")
# These need packed weights, and the zoo's models check them; or they are `out` forms, which no
# quantized module calls.
LAYERS = re.compile(r"quantized::.*(conv|linear|embedding|rnn|cell|pack|out$|out\.)")
# PyTorch refuses to convert a quantized tensor, but for some layouts ignores the dtype instead.
CONVERSIONS = re.compile(r"to|bfloat16|bool|byte|char|c?double|c?float|c?half|int|long|short")
# These round a real result, which another order of operations may move by one step.
ROUNDING = re.compile(
    r"avg_pool|bilinear|area|mean|std|grid_sampl|gelu|elu|sigmoid|tanh|batch_norm|quantized::"
)

Quantizer = Callable[[torch.Tensor, int], torch.Tensor]


def _per_tensor(dtype: torch.dtype, zero_point: int) -> Quantizer:
    """Each tensor of a call has parameters of its own."""
    return lambda real, place: torch.quantize_per_tensor(
        real, 0.11 + 0.06 * place, zero_point - 7 * place, dtype
    )


def _per_channel(real: torch.Tensor, _: int) -> torch.Tensor:
    axis = min(1, real.dim() - 1)
    steps = torch.arange(real.size(axis))
    return torch.quantize_per_channel(real, 0.1 + 0.01 * steps, steps % 5, axis, torch.qint8)


SCHEMES = {
    "quint8": _per_tensor(torch.quint8, 120),
    "qint8": _per_tensor(torch.qint8, -5),
    "per channel": _per_channel,
}


def _arguments_by_name(name: str, x: torch.Tensor) -> dict[str, list[Any]]:
    """Candidates, of which a parameter takes the first that fits its type."""
    window = [2] * (x.dim() - 2)
    parameter_sizes = {"_prelu_kernel": [x.size(1), 1, 1], "layer_norm": x.shape[1:]}
    same = {
        "self input qtensor qa": [x],
        "qx": [x, [x, x * 2]],
        "other": [x.flip(0) + 0.1, 0.33],
        "qb": [x.mT if name == "matmul" else x.flip(0) + 0.1],
        "b negative_slope": [torch.tensor(-0.7).double(), 0.7],
        "tensors": [[x, x * 2]],
        "dim axis": [1, [1]],
        "dims": [[0, 2]],
        "dimension interpolation_mode padding_mode": [0],
        "zero_point output_zero_point": [50],
        "size": [list(x.shape), 2],
        "step k groups num_groups": [2],
        "kernel_size": [window],
        "output_size": [[3] * len(window)],
        "stride": [window if "pool" in name else list(x.stride())],
        "padding": [[1] * len(window) if "pool" in name else [1, 2] * len(window)],
        "dilation": [[1] * len(window)],
        "normalized_shape": [list(x.shape[1:])],
        "index": [torch.tensor([1, 0, 1])],
        "indices": [[torch.tensor([1])]],
        "mask": [x > 0],
        "value values": [torch.tensor(0.7), 0.7],
        "min threshold": [-0.4],
        "eps scale output_scale": [0.05],
        "weight bias mean var": [torch.rand(parameter_sizes.get(name, x.size(1))) + 0.5],
        "scales": [torch.rand(x.size(1)).double() + 0.5],
        "zero_points": [torch.arange(x.size(1))],
        "grid": [torch.rand(x.size(0), 3, 2, 2) * 2.4 - 1.2],
        "align_corners stable ceil_mode": [True],
        "inplace": [False],
        "dtype": [torch.quint8],
    }
    return {name: values for names, values in same.items() for name in names.split()}


def _fits(value: Any, type: str) -> bool:
    is_list = isinstance(value, list)
    return is_list == ("List" in type) and (is_list or torch.is_tensor(value) == ("Tensor" in type))


def _calls_by_schema(name: str) -> Iterator[Call]:
    namespace, _, name = name.partition("::")
    base, _, overload = name.partition(".")
    function = getattr(getattr(torch.ops, namespace), base)
    axes = int(match[1]) if (match := re.search(r"(\d)d", base)) else 2
    torch.manual_seed(0)
    rows = torch.randn(2, 4, *[5, 6, 3][:axes]) * 2
    for x in (rows, rows.movedim(1, -1).contiguous().movedim(-1, 1)):
        candidates = _arguments_by_name(name, x)
        arguments = {}
        for parameter in getattr(function, overload or "default")._schema.arguments:
            wanted = parameter.name in ("min", "dim") or (
                parameter.name == "dtype" and "empty_" in name
            )
            if not parameter.is_out and (wanted or not parameter.has_default_value()):
                fitting = (v for v in candidates[parameter.name] if _fits(v, str(parameter.type)))
                arguments[parameter] = next(fitting)
        # Defaults that were left out make the later arguments keywords.
        values = [(parameter.name, value) for parameter, value in arguments.items()]
        yield Call(function, (values[0][1],), dict(values[1:]))


def _calls_of_entry(entry: Any) -> Iterator[Call]:
    samples = cases.samples_of(entry, torch.float32)
    for _, sample in cases.Sampling(SAMPLES_PER_ENTRY, seed=0).of(samples):
        yield cases.call_of(entry.op, sample)
        if entry.inplace_variant:
            yield cases.call_of(f"{entry.name}_", sample)


def _eagerly(call: Call) -> Any:
    call = call.with_tensors(
        [tensor.clone(memory_format=torch.preserve_format) for tensor in call.tensors()]
    )
    function = call.function
    return (getattr(torch.Tensor, function) if isinstance(function, str) else function)(
        *call.args, **call.kwargs
    )


def _follows_channels(call: Call, result: Any) -> bool:
    """PyTorch lets some views part the scales from their channels, which has no meaning to keep."""
    if not any(torch.is_tensor(leaf) and leaf.is_quantized for leaf in pytree.tree_leaves(result)):
        return True
    reals = [tensor.dequantize() if tensor.is_quantized else tensor for tensor in call.tensors()]
    try:
        got, want = pytree.tree_map(torch.dequantize, (result, _eagerly(call.with_tensors(reals))))
        torch.testing.assert_close(got, want, rtol=0, atol=0.1)
    except (AssertionError, RuntimeError):
        return False
    return True


def _quantized(call: Call, with_out: bool) -> Iterator[tuple[str, Call]]:
    """In each scheme that PyTorch takes: with the first float tensor quantized, and with all."""
    tensors = call.tensors()
    floats = [place for place, tensor in enumerate(tensors) if tensor.dtype == torch.float32]
    choices = dict.fromkeys([tuple(floats[:1]), tuple(floats)])
    for (scheme, quantize), places in itertools.product(SCHEMES.items(), choices):
        try:
            changed = call.with_tensors(
                [quantize(t, place) if place in places else t for place, t in enumerate(tensors)]
            )
            result = _eagerly(changed)
        except Exception:
            continue
        if scheme == "per channel" and not (
            _follows_channels(changed, result) or "empty" in str(call.function)
        ):
            continue
        if with_out:
            out = result.clone().fill_(0)
            changed = Call(changed.function, changed.args, changed.kwargs | {"out": out})
        if any(
            t.is_quantized
            for t in pytree.tree_leaves([changed.tensors(), result])
            if torch.is_tensor(t)
        ):
            yield f"{scheme} for tensors {list(places)}", changed


def _parameters(tensor: torch.Tensor) -> Any:
    if tensor.qscheme() == torch.per_tensor_affine:
        return float(torch.tensor(tensor.q_scale())), tensor.q_zero_point()  # Kernels use float32.
    vectors = tensor.q_per_channel_scales(), tensor.q_per_channel_zero_points()
    axis = tensor.q_per_channel_axis() if len(vectors[0]) > 1 else None
    return axis, *(vector.tolist() for vector in vectors)


def _compare(name: str, got: Any, want: Any) -> None:
    compare.compare_structure(got, want)
    # PyTorch replaces some `out` tensors, and cannot permute a per-channel one to see its layout.
    if not name.endswith("out"):
        with suppress(RuntimeError):
            compare.compare_strides(got, want)
    if compare.UNINITIALISED.search(name):
        return
    if re.search("sort|topk", name) and isinstance(want, tuple):  # Ties may have any index.
        got, want = got[0], want[0]
    for actual, expected in zip(pytree.tree_leaves(got), pytree.tree_leaves(want), strict=True):
        if not (torch.is_tensor(expected) and expected.is_quantized):
            compare.compare_values(actual, expected)
        elif _parameters(actual) != _parameters(expected):
            raise compare.Mismatch(f"it has {_parameters(actual)}, not {_parameters(expected)}")
        elif expected.numel():
            steps = int((actual.int_repr().long() - expected.int_repr().long()).abs().max())
            if steps > bool(ROUNDING.search(name)):
                raise compare.Mismatch(f"it is off by {steps} steps")


def _runnable(call: Call) -> Iterator[tuple[bytes, bytes, Any]]:
    """A model, its arguments and the lite interpreter's result, if it has one."""
    with suppress(Exception):
        for model, arguments in exports(call):
            with suppress(Exception):
                want = loaded(saved(lite_module(model)(*loaded(arguments))))
                return iter([(model, arguments, want)])
    return iter([])


def check(library: Library, name: str, calls: Iterator[Call]) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    for number, real_call in enumerate(calls):
        for label, call in _quantized(real_call, with_out=name.endswith("out") and "::" in name):
            for model, arguments, want in _runnable(call):
                try:
                    _compare(name, loaded(library.run(model, arguments)), want)
                    outcomes["passed"] += 1
                except (compare.Mismatch, MrtError) as error:
                    if getattr(error, "status", None) == MISSING_OPERATOR and name in MISSING:
                        continue
                    outcomes["failed"] += 1
                    print(
                        f"FAILED {name}, call {number}, {label}: {str(error).splitlines()[0]}",
                        flush=True,
                    )
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "--only", default="*", metavar="PATTERN", help="as in 'aten::eq.*' or 'flip'"
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    library = Library()
    kernels = {
        name: _calls_by_schema(name)
        for name in sorted(torch._C._dispatch_get_registrations_for_dispatch_key("QuantizedCPU"))
        if re.match("aten::|quantized::", name)
        and not UNREACHABLE.search(name)
        and not LAYERS.match(name)
    }
    entries = {
        entry.full_name: _calls_of_entry(entry)
        for entry in cases.entries()
        if not CONVERSIONS.fullmatch(entry.full_name)
    }
    total: Counter[str] = Counter()
    for name, calls in (kernels | entries).items():
        if fnmatch.fnmatchcase(name, options.only):
            outcomes = check(library, name, calls)
            total += outcomes + Counter(["operators"] * bool(outcomes))
            if name in kernels and not outcomes:
                total["failed"] += 1
                print(f"FAILED {name}: PyTorch ran none of its calls")
    print("{passed} calls of {operators} operators passed, {failed} failed".format_map(total))
    sys.exit(0 if total["passed"] and not total["failed"] else 1)


if __name__ == "__main__":
    main()
