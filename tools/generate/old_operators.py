"""Prints cc/formats/bytecode/old_operators.inc: how old releases called today's operators.

    tools/python -m tools.generate.old_operators > cc/formats/bytecode/old_operators.inc

Standard error lists the operators that old releases had, and that nothing here stands for.
"""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tools.generate.operators import Operator, register
from tools.generate.signatures import NAMESPACES, NEVER_SAVED

ROOT = Path(__file__).parents[2]

# From the first that wrote bytecode. Later ones write it without counts when they backport.
RELEASES = ["1.5.1", "1.6.0", "1.7.1", "1.8.1", "1.9.1", "1.10.2", "1.11.0", "1.12.1", "1.13.1"]
RELEASES += ["2.0.0", "2.1.2"]

PRINT_SCHEMAS = """
import json, torch
print(json.dumps([
    [s.name + "." * bool(s.overload_name) + s.overload_name,
     [[a.name, str(a.type), getattr(a, "has_default_value", bool)()] for a in s.arguments]]
    for s in torch._C._jit_get_all_schemas() if "..." not in str(s)]))
"""


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    has_default: bool  # Only today's matter.

    def accepts(self, old: "Parameter") -> bool:
        given, wanted = (p.type.replace("Scalar", "number") for p in (old, self))
        widened = given.replace("float", "number").replace("int", "number")
        return any(wanted in (type_, f"Optional[{type_}]", "t") for type_ in (given, widened))


Schemas = list[tuple[str, list[Parameter]]]


def schemas_of(*python: object) -> Schemas:
    printed = subprocess.check_output([*map(str, python), "-c", PRINT_SCHEMAS])
    return [
        (name, [Parameter(*parameter) for parameter in parameters])
        for name, parameters in json.loads(printed)
        if name.split("::")[0] in NAMESPACES and not NEVER_SAVED.search(name)
    ]


def places(old: list[Parameter], new: list[Parameter]) -> list[int] | None:
    """Where each old parameter is now, if all the others have defaults."""
    names = [parameter.name for parameter in new]
    by_name = [names.index(p.name) for p in old if p.name in names]
    for choice in (by_name, list(range(min(len(old), len(new))))):
        if (
            len(choice) == len(old)
            and choice == sorted(choice)
            and all(new[i].accepts(p) for i, p in zip(choice, old, strict=True))
            and all(p.has_default or i in choice for i, p in enumerate(new))
        ):
            return choice
    return None


def successors(
    name: str, old: list[Parameter], current: Schemas
) -> Iterator[tuple[str, list[int]]]:
    """The overloads that can take an old operator's arguments, that of its own name first."""
    for other, new in sorted(current, key=lambda schema: schema[0] != name):
        if other == name and len(new) == len(old):
            yield other, list(range(len(old)))
        elif (choice := places(old, new)) is not None:
            yield other, choice


def main() -> None:
    lines = (ROOT / "cc/ops/signatures.txt").read_text().splitlines()[1:]
    known = {op.name: op for op in map(Operator, lines)}
    for source in ROOT.glob("cc/ops/*/**/*.cc"):
        if not source.stem.endswith("_test"):
            register(known, source)
    overloads: dict[str, Schemas] = defaultdict(list)
    for name, parameters in schemas_of(sys.executable):
        if name in known:
            overloads[known[name].base].append((name, parameters))

    rows: dict[tuple[str, str, int], list[int]] = defaultdict(list)
    gone: set[str] = set()
    for index, release in enumerate(RELEASES):
        schemas = schemas_of(ROOT / "tools/old_python", release)
        counts = Counter(name for name, _ in schemas)
        for name, old in schemas:
            if (
                counts[name] > 1
            ):  # Until 1.7, overloads could share a name, which bytecode cannot use.
                continue
            base = name.split(".")[0]
            new, choice = next(successors(name, old, overloads[base]), ("", []))
            if not new:
                gone |= {base} - {op.base for op in known.values()}
            elif new != name or len(old) != len(known[new].types):
                rows[name, new, sum(1 << place for place in choice)].append(index)

    print("// Written by tools/generate/old_operators.py from the schemas of these releases:")
    print(f"// {', '.join(RELEASES)}.")
    for (name, new, pushed), indices in sorted(rows.items()):
        releases = f"{sum(1 << index for index in indices):#0{len(RELEASES) + 2}b}"
        renamed = "" if new == name else new
        print(f'{{"{name}", "{renamed}", {releases}, {pushed:#b}}},')
    print("Gone:", *sorted(gone), file=sys.stderr)


if __name__ == "__main__":
    main()
