"""Sources of random arguments."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
import torch.utils.bundled_inputs
from torch import Tensor

Args = tuple[Any, ...]


Sampler = Callable[[], Args]


def image(size: int, batch: int = 1) -> Tensor:
    """Smooth blobs plus noise: unlike white noise, this survives global pooling."""
    blobs = F.interpolate(torch.randn(batch, 3, 4, 4), size=size, mode="bilinear")
    return blobs + 0.3 * torch.randn(batch, 3, size, size)


def images(size: int) -> Sampler:
    return lambda: (image(size),)


def normal(*shape: int) -> Sampler:
    return lambda: (torch.randn(shape),)


def tokens(vocab: int, length: int) -> Sampler:
    return lambda: (torch.randint(3, vocab, (1, length)),)


def padded_tokens(vocab: int, length: int) -> Sampler:
    """Token ids and an attention mask whose last quarter is padding."""

    def sample() -> Args:
        mask = (torch.arange(length) < length * 3 // 4).long().unsqueeze(0)
        return torch.randint(3, vocab, (1, length)) * mask, mask

    return sample
