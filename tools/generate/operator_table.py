"""Writes the C++ table that ties operator signatures to the MRT_OPERATOR symbols of a build.

Forms that are not implemented themselves (in place, `out` and others) are derived here from
those that are. With a selection, the table refers to the selected operators alone.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

REGISTRATION = re.compile(r'^MRT_OPERATOR\(\s*((?:"(?:[^"\\]|\\.)*"\s*)+)', re.MULTILINE)
STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
PARAMETER = re.compile(r"(\w+): ((?:[\w.]|\[.*?\](?=[&!?^]?(?: =|, (?:\w+:|\*|\.)|$)))+)([&!?^]?)")
TENSOR_OPTIONS = ("Optional[int]", "Optional[int]", "Optional[Device]", "Optional[bool]")


@dataclass
class Operator:
    signature: str
    symbol: str | None = None
    form: str = "kDirect"

    def __post_init__(self) -> None:
        self.name, _, rest = self.signature.partition("(")
        parameters, _, results = rest.partition(") -> ")
        self.base = re.split("[.@]", self.name)[0]
        self.version = self.name.partition("@")[2]
        self.results = results.partition(" #")[0]
        positional, _, keywords = parameters.partition("*")
        self.outs = sum(mark == "!" for _, _, mark in PARAMETER.findall(keywords))
        self.types = tuple(type_ for _, type_, _ in PARAMETER.findall(parameters))
        self.writes_self = positional.partition(",")[0].endswith(": Tensor!")


def expand(names: str) -> Iterator[str]:
    """Expands braces as a shell does."""
    if match := re.search(r"\{([^{}]*)\}", names):
        for choice in match[1].split(","):
            yield from expand(names[: match.start()] + choice + names[match.end() :])
    else:
        yield names


def register(operators: dict[str, Operator], source: Path) -> None:
    for literals in REGISTRATION.findall(source.read_text()):
        symbol = "".join(json.loads(literal) for literal in STRING.findall(literals))
        for text in dict.fromkeys(expand(symbol)):
            name = text.partition("(")[0]
            if name in operators and operators[name].symbol:
                sys.exit(f"{source}: {name} is implemented twice")
            if "(" in text:
                operators[name] = Operator(text)
            elif name not in operators:
                sys.exit(f"{source}: {name} has no signature")
            operators[name].symbol = symbol


def sources_of(op: Operator) -> Iterator[tuple[str, tuple[str, ...], str]]:
    """The base names and parameter types that `op` could be derived from, each with its form."""
    if op.outs:
        inputs = op.types[: -op.outs]
        yield op.base, inputs, "kOut"
        yield op.base, inputs + TENSOR_OPTIONS, "kOutAsDType"
        yield op.base + "_", inputs, "kOnCopy"
    elif op.writes_self:
        base = re.sub(r"::__i", "::__", op.base) if op.base.endswith("__") else op.base[:-1]
        yield base, op.types, "kInPlaceView" if "#reshapes" in op.signature else "kInPlace"
    else:
        yield op.base + "_", op.types, "kOnCopy"
        if op.base.endswith("_copy"):
            yield op.base.removesuffix("_copy"), op.types, "kCopyOfView"


def old_forms(operators: dict[str, Operator]) -> Iterator[Operator]:
    """The in-place and `out` forms that go with old meanings, named after the current ones."""
    for old in [op for op in operators.values() if op.version]:
        current = operators[old.name.partition("@")[0]]
        parameters = old.signature.partition("(")[2].partition(") -> ")[0]
        for op in operators.values():
            for base, types, form in sources_of(op):
                if op.version or (base, types) != (current.base, current.types):
                    continue
                if form == "kInPlace" and old.types != current.types:
                    continue  # PyTorch lets gelu_ take `approximate` in a file of any version.
                if form == "kInPlace":
                    written = parameters.replace("Tensor", "Tensor!", 1)
                else:
                    written = parameters.partition(", *")[0] + ", *, out: Tensor!"
                yield Operator(f"{op.name}@{old.version}({written}) -> {old.results}")


def derive(operators: list[Operator]) -> None:
    direct = {(op.base, op.version, op.types): op for op in operators if op.symbol and not op.outs}
    for op in operators:
        for base, types, form in sources_of(op):
            source = direct.get((base, op.version, types))
            if op.symbol or not source or source.results != op.results:
                continue
            if source.writes_self == (form == "kOnCopy"):
                op.symbol, op.form = source.symbol, form


def keep_only(operators: list[Operator], choice: set[str]) -> None:
    unmet = choice - {"*"}
    for op in operators:
        lines = {"*", op.base + ".*", op.name.partition("@")[0]}
        if op.symbol:
            unmet -= lines
        if choice.isdisjoint(lines):
            op.symbol, op.form = None, "kDirect"
    if unmet:
        # Not an error: the app may register them, or the code that names them may be dead.
        names = ", ".join(ascii(line.removesuffix(".*")) for line in sorted(unmet))
        print(f"Note: the selection names operators that mrt lacks: {names}", file=sys.stderr)


def table(operators: list[Operator]) -> Iterator[str]:
    symbols = sorted({op.symbol for op in operators if op.symbol})
    indices = {symbol: index for index, symbol in enumerate(symbols, 1)}
    yield '#include "cc/ops/define.h"'
    yield '#pragma clang diagnostic ignored "-Wundefined-var-template"'
    yield "namespace mrt {\nnamespace {\nconstexpr char kSignatures[] ="
    yield from (f'{json.dumps(op.signature)} "\\0"' for op in operators)
    yield ";\nconstexpr OperatorTable::Entry kEntries[] = {"
    offset = 0
    for op in operators:
        yield f"{{{offset}, {indices.get(op.symbol or '', 0)}, Form::{op.form}}},"
        offset += len(op.signature) + 1
    yield "};\nconstexpr const Implementation* kImplementations[] = {nullptr,"
    yield from (f"&ops::kImplementation<{json.dumps(symbol)}>," for symbol in symbols)
    yield "};\nconstexpr OperatorTable kTable = {kSignatures, kEntries, kImplementations};\n}"
    yield "const OperatorTable& LinkedOperators() { return kTable; }\n}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("signatures", type=Path)
    parser.add_argument("sources", type=Path, nargs="*")
    parser.add_argument("--choice", type=Path, help="as tools/selection/choose.py prints it")
    parser.add_argument("--drop-signatures", action="store_true", help="of what is not chosen")
    options = parser.parse_args()

    lines = options.signatures.read_text().splitlines()
    by_name = {op.name: op for op in (Operator(line) for line in lines if line[0] != "#")}
    for source in options.sources:
        register(by_name, source)
    by_name |= {op.name: op for op in old_forms(by_name) if op.name not in by_name}
    # An old meaning goes just before the current one, and takes its place among the overloads.
    places = {name: place for place, name in enumerate(by_name)}
    operators = sorted(
        by_name.values(),
        key=lambda op: (op.base, places.get(op.name.partition("@")[0], 0), not op.version),
    )
    derive(operators)
    if options.choice:
        keep_only(operators, set(options.choice.read_text().splitlines()))
    if options.drop_signatures:
        operators = [op for op in operators if op.symbol]
    print("\n".join(table(operators)))


if __name__ == "__main__":
    main()
