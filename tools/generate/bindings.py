"""Rewrites the committed files that follow from mrt.h: the ABI list, and Swift's and Python's.

python3 -m tools.generate.bindings
"""

import sys
from pathlib import Path

from tools.generate import abi, header, python, swift

HEADER = Path("c_api/mrt.h")
ABI = Path("c_api/abi.txt")
SWIFT = Path("swift/Sources/Mrt/Generated.swift")
PYTHON = Path("python/mrt")


def render(declared: header.Header) -> dict[Path, str]:
    return {
        ABI: abi.render(declared, ABI.read_text()),
        SWIFT: swift.render(declared),
        PYTHON / "_enums.py": python.render_enums(declared),
        PYTHON / "_errors.py": python.render_errors(declared),
        PYTHON / "_native.pyi": python.render_stub(declared),
    }


def main() -> None:
    try:
        files = render(header.parse(HEADER.read_text()))
    except ValueError as error:
        sys.exit(str(error))
    for path, text in files.items():
        path.write_text(text)


if __name__ == "__main__":
    main()
