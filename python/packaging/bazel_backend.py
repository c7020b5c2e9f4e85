"""Lets pip build the wheel from a checkout, with tools/bazel."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    # pip's checkout is temporary, so neither a server nor its outputs should outlive it.
    with tempfile.TemporaryDirectory() as scratch:
        bazel = ["tools/bazel", "--batch", f"--output_base={scratch}/output"]
        subprocess.run(
            [*bazel, "build", f"--symlink_prefix={scratch}/", "//python:wheel"], check=True
        )
        (wheel,) = Path(scratch, "bin/python/wheel").iterdir()
        shutil.copyfile(wheel, Path(wheel_directory, wheel.name))
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    version = re.findall(r'VERSION = "(.+)"', Path("c_api/version.bzl").read_text())[0]
    archive = Path(sdist_directory, f"mrt-{version}.tar.gz")
    facts = f"mrt-{version}/PKG-INFO:Metadata-Version: 2.4\nName: mrt\nVersion: {version}\n"
    git = ["git", "archive", f"--prefix=mrt-{version}/", f"--add-virtual-file={facts}"]
    subprocess.run([*git, f"--output={archive}", "HEAD"], check=True)
    return archive.name
