"""Times the workloads on an arm64 phone through adb, or on an arm64 board through ssh.

It builds the mrt command, exports the models, and copies them over one at a time. Each result is
compared with PyTorch's first. Times are medians in ms; half precision is followed by its error.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import torch

from benchmarks.workloads.case import cases_in
from tools.cases.compare import compare
from tools.cases.folder import settings_of
from tools.cases.results import tensors_in

ROOT = Path(__file__).parents[2]
CACHE = Path(
    os.getenv("MRT_CACHE") or Path(os.getenv("XDG_CACHE_HOME") or Path.home() / ".cache") / "mrt"
)
# Android has another C library, so the command brings its own, and its loader.
LOADER = "ld-linux-aarch64.so.1"
LIBRARIES = [LOADER, "libc.so.6", "libm.so.6", "libpthread.so.0", "libgcc_s.so.1", "libz.so.1"]


@dataclass(frozen=True)
class Device:
    host: str | None  # For ssh. Without one, adb chooses, or ANDROID_SERIAL does.

    @property
    def folder(self) -> str:
        return "/tmp/mrt_benchmark" if self.host else "/data/local/tmp/mrt_benchmark"

    def shell(self, command: str, given: bytes = b"") -> bytes:
        # Without a terminal, both pass bytes through unchanged.
        remote = ["ssh", "-T", "--", self.host] if self.host else ["adb", "shell", "-T"]
        return subprocess.check_output([*remote, command], input=given)

    def put(self, file: Path) -> None:
        self.shell(
            f"cat >{self.folder}/{file.name} && chmod 755 {self.folder}/{file.name}",
            file.read_bytes(),
        )

    def mrt(self, *arguments: object) -> bytes:
        words = shlex.join([*map(str, arguments), "--inputs", "inputs.pt"])
        return self.shell(f"cd {self.folder} && ./{LOADER} --library-path . ./mrt {words}")

    def result(self, *flags: str) -> object:
        self.mrt("run", "model.ptl", "--output", "result.pt", *flags)
        with tempfile.TemporaryFile() as file:
            file.write(self.shell(f"cat {self.folder}/result.pt"))
            file.seek(0)
            return torch.load(file)


def install(device: Device) -> None:
    flags = ["--config=manylinux_arm64", "--symlink_prefix=bazel-device-", "--noshow_progress"]
    subprocess.run([ROOT / "tools/bazel", "build", *flags, "//tools/mrt"], check=True, cwd=ROOT)
    device.shell(f"mkdir -p {device.folder}")
    device.put(ROOT / "bazel-device-bin/tools/mrt/mrt")
    for name in LIBRARIES:
        device.put(next(file for file in (CACHE / "sysroot_aarch64").rglob(name) if file.exists()))


def measure(device: Device, case: Path, calls: int) -> str:
    device.put(case / "model.ptl")
    device.put(case / "inputs.pt")
    expected = torch.load(case / "expected.pt")
    compare(device.result(), expected, settings_of(case).tolerance)
    pairs = zip(tensors_in(device.result("--half-precision")), tensors_in(expected), strict=True)
    error = max(float((got - want).abs().max() / want.abs().max()) for got, want in pairs)
    times = [
        json.loads(
            device.mrt("bench", "model.ptl", "--json", "--iter", calls, *threads, *precision)
        )["median_ms"]
        for precision in ([], ["--half-precision"])
        for threads in (["--threads", "1"], [])
    ]
    return f"{case.name:22}{''.join(f'{ms:12.3f}' for ms in times)}{error:10.1e}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ssh", metavar="HOST", help="a board, in place of adb's phone")
    parser.add_argument("--only", nargs="+", help="names of workloads")
    parser.add_argument("--calls", type=int, default=20)
    options = parser.parse_args()
    device, root = Device(options.ssh), CACHE / "workloads/models"
    only = ["--only", *options.only] if options.only else []
    device.shell("true")  # Fails now if there is none.
    subprocess.run(
        [sys.executable, "-m", "benchmarks.workloads.models", root, *only], check=True, cwd=ROOT
    )
    try:
        install(device)
        titles = ("1 thread", "fast cores", "half, 1", "half, fast")
        print(f"{'':22}{''.join(f'{title:>12}' for title in titles)}{'error':>10}")
        for case in cases_in(root, options.only or ["*"]):
            print(measure(device, case, options.calls), flush=True)
    finally:
        device.shell(f"rm -rf {device.folder}")


if __name__ == "__main__":
    main()
