"""Measures ResNet-50's private memory in `org.pytorch` and in PyTorch, and a detector's pauses.

tools/bazel build //benchmarks/bindings:footprint && tools/python -m benchmarks.footprint JAVA
"""

import multiprocessing
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
import torchvision
from torch import Tensor, nn
from torch.jit.mobile import _load_for_lite_interpreter

from benchmarks.retention import MIB, resident_mib

BUILT = Path(__file__).parents[1] / "bazel-bin"
JARS = ("java/mrt.jar", "java/mrt-pytorch.jar", "benchmarks/bindings/footprint.jar")


class Detector(nn.Module):
    """Takes and gives as much as YOLOv5 does."""

    def forward(self, frame: Tensor) -> Tensor:
        return torch.ones(1, 25200, 85) * frame.mean()


def measure_pytorch(path: Path) -> None:
    before = resident_mib()
    module = _load_for_lite_interpreter(str(path))
    with torch.inference_mode():
        module(torch.zeros(1, 3, 224, 224))
    print(f"The lite interpreter holds {(resident_mib() - before) * MIB / 1e6:.0f} MB")


def main(java: str, folder: Path) -> None:
    models = {folder / "a.ptl": torchvision.models.resnet50(), folder / "b.ptl": Detector()}
    for path, model in models.items():
        torch.jit.script(model.eval())._save_for_lite_interpreter(str(path))

    fresh = multiprocessing.get_context("spawn").Process(None, measure_pytorch, args=[*models][:1])
    fresh.start()
    fresh.join()
    jars = ":".join(str(BUILT / jar) for jar in JARS)
    subprocess.run([java, "-XX:+UseG1GC", "-cp", jars, "Footprint", *models], check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
