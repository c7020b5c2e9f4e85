"""Writes bindings.ptl, with one method for each thing that Java and Swift must get right.

tools/python -m testdata.models.bindings
"""

from typing import Any, Optional

import torch
from torch import Tensor, nn

from testdata.models.generate import lite, without_debug_records, write_zip


class Bindings(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv2d(3, 3, 1, bias=False)
        self.conv.weight.data = 2 * torch.eye(3).reshape(3, 3, 1, 1)
        self.embedding = nn.Embedding.from_pretrained(torch.arange(40.0).reshape(10, 4))
        self.kept = torch.zeros(0)

    def forward(self, picture: Tensor) -> Tensor:
        """Doubles it."""
        return self.conv(picture)

    @torch.jit.export
    def channels_last(self, x: Tensor) -> Tensor:
        if x.dim() == 5:
            return x.contiguous(memory_format=torch.channels_last_3d)
        return x.contiguous(memory_format=torch.channels_last)

    @torch.jit.export
    def row_major(self, x: Tensor) -> Tensor:
        return x.contiguous()

    @torch.jit.export
    def transpose(self, x: Tensor) -> Tensor:
        return x.t()

    @torch.jit.export
    def scribble(self, x: Tensor) -> Tensor:
        return x.add_(1).unsqueeze_(0)

    @torch.jit.export
    def swap(self, x: Tensor) -> Tensor:
        """Keeps the argument, and returns the one before."""
        previous = self.kept
        self.kept = x
        return previous

    @torch.jit.export
    def embed(self, indices: Tensor) -> Tensor:
        return self.embedding(indices)

    @torch.jit.export
    def narrow_types(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return x > 0, x.half(), x.to(torch.bfloat16)

    @torch.jit.export
    def lists(
        self, count: int
    ) -> tuple[list[int], list[Tensor], list[Optional[int]], dict[int, list[float]]]:
        optional: list[Optional[int]] = []
        floats: dict[int, list[float]] = {}
        for i in range(count):
            optional.append(i)
            floats[i] = [0.5 for _ in range(i)]
        return list(range(count)), [torch.ones(1) for _ in range(count)], optional, floats

    @torch.jit.export
    def echo(self, value: Any) -> Any:
        return value


if __name__ == "__main__":
    write_zip("bindings.ptl", without_debug_records(lite(torch.jit.script(Bindings().eval()))))
