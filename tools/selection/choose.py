"""Works out which operators a selective build links, and prints one on each line.

A line is a whole name, or NAME.* for all the overloads of one, or * for everything. A name
after = is of compiled code, which needs nothing that the operator may become.
"""

import argparse
import re
import sys
from pathlib import Path

import yaml

NAME = re.compile(r"\w+::\w+(\.\w+)?")
TRACER_KEYS = {
    "build_features",
    "custom_classes",
    "debug_info",
    "et_kernel_metadata",
    "include_all_non_op_selectives",
    "include_all_operators",
    "kernel_metadata",
    "operators",
}


class BadList(Exception):
    pass


def base_of(name: str) -> str:
    return name.partition(".")[0]


def checked(name: object) -> str:
    if not isinstance(name, str) or not NAME.fullmatch(name):
        raise BadList(f"{name!r} is not the name of an operator, such as aten::add.Tensor")
    return name


def flag(settings: dict[object, object], key: str, default: bool) -> bool:
    value = settings.get(key, default)
    if not isinstance(value, bool):
        raise BadList(f"`{key}` must be true or false, not {value!r}")
    return value


def from_tracer(document: dict[object, object]) -> set[str]:
    """The mapping that PyTorch's model tracer writes. Classes follow from their operators."""
    if unknown := [key for key in document if key not in TRACER_KEYS]:
        raise BadList(f"the key {unknown[0]!r} is unknown; there are {sorted(TRACER_KEYS)}")
    if flag(document, "include_all_operators", False):
        return {"*"}
    operators = document.get("operators") or {}
    if not isinstance(operators, dict):
        raise BadList("`operators` must map names to their settings")
    chosen = set()
    for name, settings in operators.items():
        if not isinstance(settings, dict | None):
            raise BadList(f"the settings of {name!r} must be a mapping")
        every_overload = flag(settings or {}, "include_all_overloads", True)
        chosen.add(base_of(checked(name)) + ".*" if every_overload else checked(name))
    return chosen


def read_list(path: Path) -> set[str]:
    # As bytes, so that the library sees a byte order mark.
    document = yaml.safe_load(path.read_bytes())
    if isinstance(document, dict):
        return from_tracer(document)
    if not isinstance(document, list):
        raise BadList("expected a list of operators, or a mapping with the key `operators`")
    return {base_of(checked(name)) + ".*" for name in document}


def choose(needs: str, listed: set[str]) -> set[str]:
    """`needs` is what needs.cc has printed."""
    lines = [line.partition(" ") for line in needs.splitlines()]
    compiled = {"=" + name for kind, _, name in lines if kind == "compiled"}
    written = {base_of(name) + ".*" for kind, _, name in lines if kind == "written"}
    return compiled | written | listed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", type=Path, nargs="*")
    parser.add_argument("--needs", type=Path)
    options = parser.parse_args()

    listed: set[str] = set()
    for path in options.lists:
        try:
            listed |= read_list(path)
        except (BadList, yaml.YAMLError) as error:
            sys.exit(f"{path}: {error}")
    needs = options.needs.read_text() if options.needs else ""
    print("\n".join(sorted(choose(needs, listed))))


if __name__ == "__main__":
    main()
