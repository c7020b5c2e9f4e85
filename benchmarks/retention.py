"""Measures the resident memory that kept results, and one outsized call, leave behind.

tools/python -m benchmarks.retention
"""

import ctypes
import re
import tempfile
from ctypes import byref, c_int64, c_void_p
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

MIB = 1 << 20
FLOATS_IN_MIB = MIB // 4
LIBRARY = ctypes.CDLL(str(Path(__file__).parents[1] / "bazel-bin/c_api/libmrt.so"))


class Funnel(nn.Module):
    """Works on six times as many floats as it returns."""

    def forward(self, floats: int) -> Tensor:
        return torch.ones(6, floats).exp().sum(0).neg()


def new(function: str, *arguments: Any) -> c_void_p:
    handle = c_void_p()
    if status := getattr(LIBRARY, f"mrt_{function}")(*arguments, byref(handle)):
        raise RuntimeError(f"mrt_{function} failed with status {status}")
    return handle


def call(session: c_void_p, floats: int) -> c_void_p:
    return new("session_call", session, b"forward", byref(new("value_new_int", c_int64(floats))), 1)


def resident_mib() -> float:
    return int(re.findall(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def main(path: Path) -> None:
    torch.jit.script(Funnel()).save(str(path))
    model = new("model_load", new("source_open_path", bytes(path)), None)

    session = new("session_new", model, 1)
    LIBRARY.mrt_value_release(call(session, FLOATS_IN_MIB))
    before = resident_mib()
    kept = [call(session, FLOATS_IN_MIB) for _ in range(100)]
    print(f"{len(kept)} kept results of 1 MiB hold {resident_mib() - before:.0f} MiB")

    for large in (4, 40):
        session = new("session_new", model, 1)
        before = resident_mib()
        LIBRARY.mrt_value_release(call(session, large * FLOATS_IN_MIB))
        peak = resident_mib() - before
        for _ in range(10):
            LIBRARY.mrt_value_release(call(session, 1000))
        after = resident_mib() - before
        print(f"A first call leaves {peak:.0f} MiB cached, and ten small calls {after:.0f} MiB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "model.pt"))
