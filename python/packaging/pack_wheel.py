"""Zips files that Bazel has built into a wheel. The same files give the same bytes."""

import argparse
import base64
import hashlib
import stat
import subprocess
import tempfile
import zipfile
from pathlib import Path

METADATA = """\
Metadata-Version: 2.4
Name: mrt
Version: {version}
Summary: A small, fast runtime for PyTorch Mobile, TorchScript and MegEngine models
Requires-Python: >=3.10
Requires-Dist: numpy>=1.23
"""

WHEEL = """\
Wheel-Version: 1.0
Generator: mrt
Root-Is-Purelib: false
Tag: {tag}
"""


def stripped(strip: str, program: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        # Apple's strip refuses a library without -x, and LLVM's then means the same.
        subprocess.run([strip, "-S", "-x", "-o", f"{folder}/stripped", program], check=True)
        return Path(folder, "stripped").read_bytes()


def record_line(name: str, contents: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(contents)}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("version")
    parser.add_argument("platform")
    parser.add_argument("--strip", required=True)
    parser.add_argument("--command", type=Path, required=True)
    parser.add_argument("--package", type=Path, nargs="+", required=True)
    parser.add_argument("--legal", type=Path, nargs="+", required=True)
    options = parser.parse_args()

    release, tag = f"mrt-{options.version}", f"cp310-abi3-{options.platform}"
    info, command = f"{release}.dist-info", f"{release}.data/scripts/mrt"
    files = {command: stripped(options.strip, options.command)}
    for file in options.package:
        is_library = file.suffix == ".so"
        files[f"mrt/{file.name}"] = (
            stripped(options.strip, file) if is_library else file.read_bytes()
        )
    metadata = METADATA.format(version=options.version)
    for file in options.legal:
        files[f"{info}/licenses/{file.name}"] = file.read_bytes()
        metadata += f"License-File: {file.name}\n"
    files[f"{info}/METADATA"] = metadata.encode()
    files[f"{info}/WHEEL"] = WHEEL.format(tag=tag).encode()
    record = "".join(record_line(*file) for file in files.items()) + f"{info}/RECORD,,\n"
    files[f"{info}/RECORD"] = record.encode()

    with zipfile.ZipFile(options.folder / f"{release}-{tag}.whl", "w") as archive:
        for name, contents in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if name == command else 0o644)) << 16
            archive.writestr(entry, contents, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
