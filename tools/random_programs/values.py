"""Tensors and layers for random programs, which import this.

Elements are small multiples of a quarter, so that sums and products are exact in any order.
"""

from typing import Any

import torch
from torch.ao.nn import quantized


def tensor(seed: int, sizes: list[int], dtype: Any = torch.float32, order: Any = None) -> Any:
    """`order` lists the dimensions as they lie in memory."""
    steps = torch.randint(-8, 9, sizes, generator=torch.Generator().manual_seed(seed))
    if dtype == torch.bool:
        steps = steps > 0
    values = (steps / 4 if dtype.is_floating_point else steps).to(dtype)
    if order:
        return values.permute(order).contiguous().permute(torch.tensor(order).argsort().tolist())
    return values


def filled(seed: int, layer: Any) -> Any:
    if isinstance(layer, quantized.Linear | quantized.Conv2d):
        sizes = list(layer.weight().shape)
        weight = torch.quantize_per_tensor(tensor(seed, sizes), 0.25, 0, torch.qint8)
        layer.set_weight_bias(weight, tensor(seed + 1, sizes[:1]))
        layer.scale, layer.zero_point = 1 / 64, 128
        return layer
    for number, (name, weight) in enumerate(layer.state_dict().items()):
        values = tensor(seed + number, list(weight.shape))
        weight.copy_(values.abs() + 0.5 if name.endswith("running_var") else values / 2)
    return layer.eval().requires_grad_(False)
