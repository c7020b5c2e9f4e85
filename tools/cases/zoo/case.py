"""A model of the zoo, scripted or traced."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.utils.bundled_inputs
from torch import nn

from tools.cases.inputs import Sampler, images
from tools.cases.weights import randomise, vision_weights


@dataclass(frozen=True)
class Case:
    """A compiled model and a source of fresh random arguments for its forward."""

    module: torch.jit.ScriptModule
    sample: Sampler
    methods: tuple[str, ...] = ()  # Methods besides forward that the optimizer must keep.


def scripted(model: nn.Module, sample: Sampler, methods: tuple[str, ...] = ()) -> Case:
    return Case(torch.jit.script(model.eval()), sample, methods)


def traced(model: nn.Module, sample: Sampler) -> Case:
    return Case(torch.jit.trace(model.eval(), sample(), strict=False, check_trace=False), sample)


def vision(
    make: Callable[[], nn.Module], size: int, compile_: Callable[[nn.Module, Sampler], Case]
) -> Callable[[], Case]:
    return lambda: compile_(vision_weights(make(), size), images(size))


def plain(make: Callable[[], nn.Module], sample: Sampler, *methods: str) -> Callable[[], Case]:
    return lambda: scripted(randomise(make()), sample, methods)
