"""A model of the zoo, and how to export it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from torch import nn

from tools.cases.folder import TOLERANCE
from tools.cases.inputs import Args, Sampler
from tools.cases.weights import randomise


@dataclass(frozen=True)
class Case:
    """A model, a source of fresh random arguments for its forward, and how to export it."""

    module: nn.Module
    sample: Sampler
    example: Sampler | None = None  # The arguments to export with, if their shapes differ.
    dynamic: Any = None  # The dynamic_shapes of torch.export.
    keywords: tuple[str, ...] = ()  # The names by which the last arguments are passed.
    follow_up: Sampler | None = None  # The arguments of a second call, if there is state.
    strict: bool = False
    decomposes: bool = True
    tolerance: float = TOLERANCE

    def split(self, values: Args) -> tuple[Args, dict[str, Any]]:
        count = len(values) - len(self.keywords)
        return values[:count], dict(zip(self.keywords, values[count:], strict=True))


def plain(make: Callable[[], nn.Module], sample: Sampler, **options: Any) -> Callable[[], Case]:
    return lambda: Case(randomise(make()), sample, **options)
