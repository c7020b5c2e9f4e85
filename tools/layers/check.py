"""Checks each #include against the table of layers in docs/architecture.md.

A row names folders, and under "Uses" what their files may include besides those folders. A name
covers all that lies below it, except what has a row of its own. Tests may use any layer.
"""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).parents[2]
INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+?)[">]')
Layers = dict[str, list[str]]


def layers_in(page: str) -> Layers:
    table = page.partition("| Folder | Job | Uses |\n")[2].partition("\n\n")[0]
    layers: Layers = {}
    for row in table.splitlines()[1:]:
        folders, _, uses = (re.findall("`(.+?)`", cell) for cell in row.split("|")[1:4])
        layers |= dict.fromkeys(folders, folders + uses)
    return layers


def ancestry(path: str) -> list[str]:
    return [path, *map(str, PurePosixPath(path).parents)]


def layer_of(path: str, layers: Layers) -> str | None:
    return next((name for name in ancestry(path) if name in layers), None)


def may_include(layer: str, header: str, layers: Layers) -> bool:
    owner = layer_of(header, layers)
    return any(
        name in layers[layer] and layer_of(name, layers) == owner for name in ancestry(header)
    )


def violations(sources: Mapping[str, str], layers: Layers) -> Iterator[str]:
    for path, text in sources.items():
        if path.endswith("_test.cc"):
            continue
        layer = layer_of(path, layers)
        if not layer:
            yield f"{path} is in no layer"
            continue
        for number, line in enumerate(text.splitlines(), 1):
            if not (match := INCLUDE.match(line)):
                continue
            header = "c_api/mrt.h" if match[1] == "mrt.h" else match[1]
            if ".." in header.split("/"):
                yield f"{path}:{number}: give {header} from the root"
            elif layer_of(header, layers) and not may_include(layer, header, layers):
                yield f"{path}:{number}: {layer} may not use {header}"


def main(paths: Iterable[str]) -> int:
    layers = layers_in((ROOT / "docs/architecture.md").read_text())
    sources = {path: (ROOT / path).read_text() for path in paths}
    named = sorted({name for names in layers.values() for name in names})
    faults = [f"there is no {name}" for name in named if not (ROOT / name).exists()]
    faults += violations(sources, layers)
    print(*faults, f"{len(sources)} files, {len(faults)} against docs/architecture.md", sep="\n")
    return 0 if sources and not faults else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
