"""Rewrites the committed files that follow from mrt.h: the ABI list and Swift's generated layer.

python3 -m tools.generate.bindings
"""

import sys
from pathlib import Path

from tools.generate import abi, header, swift

HEADER = Path("c_api/mrt.h")
ABI = Path("c_api/abi.txt")
SWIFT = Path("swift/Sources/Mrt/Generated.swift")


def main() -> None:
    try:
        declared = header.parse(HEADER.read_text())
        files = {ABI: abi.render(declared, ABI.read_text()), SWIFT: swift.render(declared)}
    except ValueError as error:
        sys.exit(str(error))
    for path, text in files.items():
        path.write_text(text)


if __name__ == "__main__":
    main()
