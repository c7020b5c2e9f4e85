"""Times MobileNetV2 in several spellings, each as a share of the plain one's time.

tools/bazel build //python && tools/python -m benchmarks.spellings
"""

import copy
import io
import statistics
import time
from typing import Any

import torch
import torchvision

import mrt

ROUNDS, CALLS = 30, 5


class CoreBatchNorm(torch.nn.BatchNorm2d):
    def forward(self, x: Any) -> Any:
        parts = self.weight, self.bias, self.running_mean, self.running_var
        return torch.ops.aten._native_batch_norm_legit_no_training(x, *parts, 0.1, self.eps)[0]


class Unsqueezing(torch.nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x.unsqueeze_(0)


def with_core_batch_norm(model: Any) -> Any:
    model = copy.deepcopy(model)
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.__class__ = CoreBatchNorm
    return model


def loaded(script: Any) -> Any:
    return mrt.load(script._save_to_buffer_for_lite_interpreter(), threads=1)


def exported(model: Any, picture: Any) -> Any:
    file = io.BytesIO()
    torch.export.save(torch.export.export(model, (picture,)).run_decompositions(), file)
    return mrt.load(file.getvalue(), threads=1)


def main() -> None:
    plain, picture = torchvision.models.mobilenet_v2().eval(), torch.rand(1, 3, 224, 224)
    half = picture.half()
    runs = {
        "plain": (loaded(torch.jit.script(plain)), picture),
        "core BatchNorm": (loaded(torch.jit.trace(with_core_batch_norm(plain), picture)), picture),
        "final unsqueeze_": (
            loaded(torch.jit.script(torch.nn.Sequential(plain, Unsqueezing()))),
            picture,
        ),
        "core ATen .pt2": (exported(plain, picture), picture),
        "float16": (loaded(torch.jit.script(copy.deepcopy(plain).half())), half),
    }
    times: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(ROUNDS):
        for name, (model, given) in runs.items():
            array = given.numpy()
            model(array)
            start = time.perf_counter()
            for _ in range(CALLS):
                model(array)
            times[name].append((time.perf_counter() - start) / CALLS)
    for name, own in times.items():
        share = statistics.median(a / b for a, b in zip(own, times["plain"], strict=True))
        print(f"{name:18} {1000 * statistics.median(own):6.2f} ms {share:5.2f}")


if __name__ == "__main__":
    main()
