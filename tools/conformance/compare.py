"""Decides whether mrt's result is PyTorch's."""

import re
from typing import Any

import torch
from torch.utils import _pytree as pytree

# An element may be off by `relative` times itself plus `floor` times the largest in its tensor,
# since a sum that cancels keeps the rounding errors of its terms.
TOLERANCES = {  # relative, floor
    torch.float64: (1e-5, 1e-6),  # These come of float32 inputs.
    torch.float32: (1e-4, 1e-5),
    torch.float16: (4e-3, 2e-3),
    torch.bfloat16: (2e-2, 1e-2),
}

UNINITIALISED = re.compile(r"empty|resize_")


class Mismatch(Exception):
    pass


def _compare_elements(got: torch.Tensor, want: torch.Tensor, dtype: torch.dtype) -> None:
    if got.is_complex():
        got, want = (
            torch.view_as_real(tensor.to(torch.complex128).resolve_conj()) for tensor in (got, want)
        )
    if got.is_floating_point():
        relative, floor = TOLERANCES[dtype.to_real()]
        got, want = got.double(), want.double()
        peak = float(want.nan_to_num(0, 0, 0).abs().max()) if want.numel() else 0
        wrong = ~torch.isclose(got, want, relative, floor * max(peak, 0.1), equal_nan=True)
    else:
        wrong = got != want
    if wrong.any():
        first = f"the first is {got[wrong][0].item()}, not {want[wrong][0].item()}"
        raise Mismatch(f"{int(wrong.sum())} of {wrong.numel()} elements differ; {first}")


def _describe(value: Any) -> Any:
    if torch.is_tensor(value):
        return f"{value.dtype}{list(value.shape)}"
    if isinstance(value, list | tuple):
        return [_describe(item) for item in value]
    return type(value).__name__


def compare_structure(got: Any, want: Any) -> None:
    if _describe(got) != _describe(want):
        raise Mismatch(f"the result is {_describe(got)}, not {_describe(want)}")


def _layout(tensor: torch.Tensor) -> list[int | None]:
    """The strides that lead from one element to another. No view or write can tell the rest."""
    return [
        stride if size > 1 and tensor.numel() > 0 else None
        for size, stride in zip(tensor.shape, tensor.stride(), strict=True)
    ]


def is_dense(tensor: torch.Tensor) -> bool:
    """Whether the elements have neither gaps nor overlaps."""
    return tensor.permute(sorted(range(tensor.dim()), key=tensor.stride)[::-1]).is_contiguous()


def compare_strides(got: Any, want: Any) -> None:
    """They decide whether a later `view` is possible, and whether `reshape` shares memory.

    mrt hands its caller a dense copy of any other view, so only a model can see its strides.
    """
    for actual, expected in zip(pytree.tree_leaves(got), pytree.tree_leaves(want), strict=True):
        if torch.is_tensor(actual) and is_dense(expected) and _layout(actual) != _layout(expected):
            raise Mismatch(
                f"{_describe(actual)} has strides {actual.stride()}, not {expected.stride()}"
            )


def compare_values(got: Any, want: Any) -> None:
    """`want` may be of wider floats."""
    for actual, expected in zip(pytree.tree_leaves(got), pytree.tree_leaves(want), strict=True):
        if actual is not None:
            actual, expected = torch.as_tensor(actual), torch.as_tensor(expected)
            _compare_elements(actual, expected, actual.dtype)


def _svd_invariants(u: torch.Tensor, s: torch.Tensor, vh: torch.Tensor) -> Any:
    rank = s.shape[-1]
    return s, (u[..., :rank] * s.unsqueeze(-2)) @ vh[..., :rank, :], u.mH @ u, vh @ vh.mH


def _eigen_invariants(values: torch.Tensor, vectors: torch.Tensor | None = None) -> Any:
    parts = (
        (values.real.sort().values, values.imag.sort().values) if values.is_complex() else values
    )
    if vectors is None:
        return parts
    wide = vectors.to(torch.complex128)
    rebuilt = (wide * values.unsqueeze(-2)) @ wide.inverse()
    return parts, rebuilt.to(torch.complex64), vectors.norm(dim=-2)


def _pick_invariants(source: torch.Tensor, values: torch.Tensor, indices: torch.Tensor) -> Any:
    """The values, and whether along some dimension the indices lead to them."""

    def lead_there(dim: int) -> bool:
        places = indices if indices.dim() == source.dim() else indices.unsqueeze(dim)
        try:
            return torch.equal(source.gather(dim, places).reshape(values.shape), values)
        except RuntimeError:
            return False

    return values, source.dim() == 0 or any(lead_there(dim) for dim in range(source.dim()))


def invariants(entry: str, arguments: tuple[Any, ...], result: Any) -> Any:
    """What is determined of a result that depends on a choice of signs, of order or among ties."""
    match entry:
        case "linalg.svd":
            return _svd_invariants(*result)
        case "svd":
            return _svd_invariants(result[0], result[1], result[2].mH)
        case "linalg.eig" | "linalg.eigh":
            return _eigen_invariants(*result)
        case "linalg.eigvals":
            return _eigen_invariants(result)
        case "sort" | "topk" | "kthvalue" | "mode":
            return _pick_invariants(arguments[0], *result)
        case "argsort":
            return arguments[0].gather(arguments[1] if arguments[1:] else -1, result)
    return result
