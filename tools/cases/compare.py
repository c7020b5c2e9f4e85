"""Decides whether a result is the expected one.

Structure, shapes and dtypes must be equal, and so must integers, booleans and strings. A float may
be off by the tolerance times the largest finite magnitude in its tensor.
"""

from typing import Any

import torch

NOISE_FLOOR = 1e-6


class Mismatch(Exception):
    """The result differs from the expected one, or there is none."""


def compare_tensors(got: torch.Tensor, want: torch.Tensor, tolerance: float, at: str) -> None:
    if got.is_quantized and not want.is_quantized:
        got = got.dequantize()
    if got.shape != want.shape or got.dtype != want.dtype:
        raise Mismatch(f"{at} is {got.dtype}{list(got.shape)}, not {want.dtype}{list(want.shape)}")
    if want.is_complex():
        got, want = torch.view_as_real(got), torch.view_as_real(want)
    if not want.is_floating_point():
        if not torch.equal(got, want):
            raise Mismatch(f"{at}: {int((got != want).sum())} of {want.numel()} elements differ")
        return
    tolerance = max(tolerance, 2 * torch.finfo(want.dtype).eps)
    got, want = got.double(), want.double()
    finite = want[want.isfinite()]
    allowed = NOISE_FLOOR + tolerance * (float(finite.abs().max()) if finite.numel() else 0.0)
    wrong = ~torch.isclose(got, want, rtol=0, atol=allowed, equal_nan=True)
    if wrong.any():
        worst = float((got - want)[wrong].abs().max())
        raise Mismatch(f"{at} is off by {worst:.3g}; {allowed:.3g} is allowed")


def compare(got: Any, want: Any, tolerance: float, at: str = "result") -> None:
    if type(got) is not type(want):
        raise Mismatch(f"{at} is a {type(got).__name__}, not a {type(want).__name__}")
    if isinstance(want, torch.Tensor):
        compare_tensors(got, want, tolerance, at)
    elif isinstance(want, float):
        pair = torch.tensor([got, want], dtype=torch.float64)
        compare_tensors(pair[0], pair[1], tolerance, at)
    elif isinstance(want, dict):
        if list(got) != list(want):
            raise Mismatch(f"{at} has keys {list(got)}, not {list(want)}")
        for key in want:
            compare(got[key], want[key], tolerance, f"{at}[{key!r}]")
    elif isinstance(want, (list, tuple)):
        if len(got) != len(want):
            raise Mismatch(f"{at} has {len(got)} items, not {len(want)}")
        for index, item in enumerate(want):
            compare(got[index], item, tolerance, f"{at}[{index}]")
    elif got != want:
        raise Mismatch(f"{at} is {got!r}, not {want!r}")
