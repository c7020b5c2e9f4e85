"""Gives PyTorch models as folders that need no PyTorch: tools/python -m THIS FOLDER ZOO

Each has model.ptl, inputs.pt, and arrays.npz with PyTorch's results as expected/N and the input
tensors, in order, as input/N.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch

from testdata.megengine.torch_modules import EXPRESSIBLE, SHAPE, save
from tools.cases.results import tensors_in


def save_arrays(folder: Path, inputs: Any, expected: Any) -> None:
    arrays = {}
    for kind, value in (("input", inputs), ("expected", expected)):
        for n, tensor in enumerate(tensors_in(value)):
            arrays[f"{kind}/{n}"] = (tensor.dequantize() if tensor.is_quantized else tensor).numpy()
    np.savez(folder / "arrays.npz", **arrays)


@torch.no_grad()
def main(root: Path, zoo: Path) -> None:
    for kind in EXPRESSIBLE:
        folder = root / kind.__name__.lower()
        folder.mkdir()
        module = save(kind, folder / "model.ptl")
        inputs = torch.randn(SHAPE), torch.randn(SHAPE)
        torch.save(inputs, folder / "inputs.pt")
        save_arrays(folder, inputs, module(*inputs))
    for case in sorted(path.parent for path in zoo.glob("*/model.ptl")):
        folder = root / case.name
        folder.mkdir()
        for name in ("model.ptl", "model.opt.ptl", "inputs.pt"):
            if (case / name).exists():
                (folder / name).symlink_to((case / name).resolve())
        save_arrays(folder, torch.load(case / "inputs.pt"), torch.load(case / "expected.pt"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
