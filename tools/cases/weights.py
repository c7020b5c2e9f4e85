"""Random weights that keep every layer's result informative."""

import math
from typing import Any

import torch
import torch.utils.bundled_inputs
from torch import nn

from tools.cases.inputs import image


@torch.no_grad()
def randomise(model: nn.Module, gain: float = 1.0) -> nn.Module:
    """Replace initial values (zeros, ones, tiny scales) that would hide a wrong kernel."""
    for name, weight in model.named_parameters():
        if name.endswith(("layer_scale", "gamma")):
            weight.uniform_(0.2, 0.6)
        elif weight.min() == weight.max():
            weight.add_(0.1 * torch.randn_like(weight))
    for layer in model.modules():
        if isinstance(layer, (nn.Conv1d, nn.Conv2d, nn.Linear)):
            layer.weight.normal_(0.0, gain / math.sqrt(layer.weight[0].numel()))
    return model.eval()


@torch.no_grad()
def fit_batch_norm(model: nn.Module, *batch: Any, calm: bool = False) -> nn.Module:
    """Set BatchNorm statistics from one batch, then perturb them at random.

    A calm network amplifies rounding errors less, as int8 models and detectors require.
    """
    norms = [m for m in model.modules() if isinstance(m, (nn.BatchNorm1d, nn.BatchNorm2d))]
    for norm in norms:
        norm.momentum = 1.0
        norm.bias.add_(0.8 if calm else 0.5)  # Most units stay active, so errors do not blow up.
        if not calm:
            norm.weight[::8] *= 3  # A few loud channels reach the upper limit of ReLU6.
        norm.train()
    if norms:
        model(*batch)
    for norm in norms:
        norm.running_var.add_(0.01).mul_(torch.empty_like(norm.weight).uniform_(0.8, 1.25))
        norm.running_mean.add_(0.1 * norm.running_var.sqrt() * torch.randn_like(norm.weight))
    return model.eval()


def vision_weights(model: nn.Module, size: int, calm: bool = False) -> nn.Module:
    return fit_batch_norm(randomise(model), image(size, batch=4), calm=calm)
