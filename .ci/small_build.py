"""Builds the arm64 library for mobilenet_v2 alone, as docs/small.md tells users to, and tries it.

small_build.py MRT ZOO
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import torch

from tools.cases.compare import compare
from tools.cases.folder import TOLERANCE

MRT, ZOO = sys.argv[1], Path(sys.argv[2])
MOST_BYTES = 600_000
BUILD = """load("//c_api:selection.bzl", "mrt_selection")

mrt_selection(name = "mobilenet", models = ["model.mrt"], formats = ["mrt"])
"""


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True)


def build(package: Path) -> None:
    (package / "BUILD").write_text(BUILD)
    flags = ("--config=arm64", "--symlink_prefix=bazel-arm64-", "--noshow_progress")
    run("tools/bazel", "build", *flags, f"--selection=//{package}:mobilenet", "//c_api:libmrt.so")
    run("llvm-strip-19", "-o", package / "libmrt.so", "bazel-arm64-bin/c_api/libmrt.so")
    compiler = ("clang-19", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-Ic_api")
    run(*compiler, ".ci/score.c", package / "libmrt.so", "-o", package / "score")


def score(package: Path, model: Path) -> subprocess.CompletedProcess[bytes]:
    (picture,) = torch.load(ZOO / "mobilenet_v2/inputs.pt")
    qemu = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-E", f"LD_LIBRARY_PATH={package}"]
    command = [*qemu, str(package / "score"), str(model)]
    return subprocess.run(command, input=picture.numpy().tobytes(), capture_output=True)


def expect_refusal(package: Path, model: Path, *words: str) -> None:
    message = score(package, model).stderr.decode()
    if not all(word in message for word in words):
        sys.exit(f"{model} should be refused with {words}, but the error is: {message}")


def main(package: Path) -> None:
    for case, name in (("mobilenet_v2", "model.mrt"), ("squeezenet", "other.mrt")):
        run(MRT, "convert", ZOO / case / "model.ptl", "--output", package / name)
    build(package)

    done = score(package, package / "model.mrt")
    if done.returncode != 0:
        sys.exit(done.stderr.decode())
    scores = torch.frombuffer(bytearray(done.stdout), dtype=torch.float32).reshape(1, -1)
    compare(scores, torch.load(ZOO / "mobilenet_v2/expected.pt"), TOLERANCE)
    expect_refusal(package, package / "other.mrt", "aten::cat", "aten::max_pool2d", "mrt_selection")
    expect_refusal(package, ZOO / "mobilenet_v2/model.ptl", 'Add "bytecode"', "mrt_selection")

    size = (package / "libmrt.so").stat().st_size
    print(f"The stripped library has {size} bytes; the limit is {MOST_BYTES}.")
    sys.exit(size >= MOST_BYTES)


if __name__ == "__main__":
    folder = Path(Path(tempfile.mkdtemp(prefix="small_build_", dir=".")).name)
    try:
        main(folder)
    finally:
        shutil.rmtree(folder)
