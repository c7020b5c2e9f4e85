"""Operators as cc/ops/signatures.txt and the macros of cc/ops/define.h describe them.

Forms that are not implemented themselves (in place, `out` and others) are derived from those that
are.
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

STATEMENT = re.compile(r'^MRT_(\w+)\(\s*((?:"(?:[^"\\]|\\.)*"\s*)+)', re.MULTILINE)
STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
PARAMETER = re.compile(
    r"(\w+): ((?:[\w.]|\[.*?\](?=[&!?^]?%?(?: =|, (?:\w+:|\*|\.)|$)))+)([&!?^]?)"
)
# cc/ops/signature.h explains them. Only the compiler reads the first set.
COMPILER_TRAITS = {"#dropout", "#item", "#outline", "#strides", "#view", "#view_or_copy", "#widens"}
TRAITS = COMPILER_TRAITS.union(
    ["#blind", "#effect", "#elementwise", "#epilogue", "#raises", "#random", "#reshapes"]
)
TENSOR_OPTIONS = ("Optional[int]", "Optional[int]", "Optional[Device]", "Optional[bool]")


@dataclass
class Operator:
    signature: str
    symbol: str | None = None
    form: str = "kDirect"
    source: "Operator | None" = None  # Of a derived form.
    type_rule: str | None = None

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

    @property
    def traits(self) -> set[str]:
        return set(re.findall(r" (#\w+)", self.signature))

    def state(self, facts: Iterable[str]) -> None:
        """Each is a trait, or the name of a parameter with its mark, which is `=` for none."""
        for fact in facts:
            if fact.startswith("#"):
                if fact not in TRAITS:
                    sys.exit(f"{self.name} has the unknown trait {fact}")
                self.signature += "" if fact in self.traits else f" {fact}"
                continue
            found = [each for each in PARAMETER.finditer(self.signature.partition(") -> ")[0])]
            found = [each for each in found if each[1] == fact[:-1]]
            if not found:
                sys.exit(f"{self.name} has no parameter {fact[:-1]}")
            start, end = found[0].span(3)
            self.signature = self.signature[:start] + fact[-1].strip("=") + self.signature[end:]


def expand(names: str) -> Iterator[str]:
    """Expands braces as a shell does."""
    if match := re.search(r"\{([^{}]*)\}", names):
        for choice in match[1].split(","):
            yield from expand(names[: match.start()] + choice + names[match.end() :])
    else:
        yield names


def statements(source: Path, macro: str) -> Iterator[str]:
    """The first argument of each use of MRT_`macro`."""
    for name, literals in STATEMENT.findall(source.read_text()):
        if name == macro:
            yield "".join(json.loads(literal) for literal in STRING.findall(literals))


def register(operators: dict[str, Operator], source: Path) -> None:
    own = []
    for symbol in statements(source, "OPERATOR"):
        for text in dict.fromkeys(expand(symbol)):
            name = text.partition("(")[0]
            if name in operators and operators[name].symbol:
                sys.exit(f"{source}: {name} is implemented twice")
            if "(" in text:
                operators[name] = Operator(text)
            elif name not in operators:
                sys.exit(f"{source}: {name} has no signature")
            operators[name].symbol = symbol
            own.append(operators[name])
    for macro in ("FACTS", "TRAITS"):
        for statement in statements(source, macro):
            names, *facts = statement.split()
            for op in named(own, names, source):
                op.state(facts)
                if macro == "FACTS":
                    op.type_rule = statement


def named(own: list[Operator], names: str, source: Path) -> Iterator[Operator]:
    for name in expand(names):
        found = [op for op in own if name in (op.name, op.base + ".*")]
        if not found:
            sys.exit(f"{source} states facts of {name}, which it does not implement")
        yield from found


def sources_of(op: Operator) -> Iterator[tuple[str, tuple[str, ...], str]]:
    """The base names and parameter types that `op` could be derived from, each with its form."""
    if op.outs:
        inputs = op.types[: -op.outs]
        yield op.base, inputs, "kOut"
        yield op.base, inputs + TENSOR_OPTIONS, "kOutAsDType"
        yield op.base + "_", inputs, "kOnCopy"
    elif op.writes_self:
        base = re.sub(r"::__i", "::__", op.base) if op.base.endswith("__") else op.base[:-1]
        yield base, op.types, "kInPlace"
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


def inherit(op: Operator, source: Operator, form: str) -> None:
    if form == "kInPlace" and "#view" in source.traits:
        form = "kInPlaceView"
        op.state(["#reshapes"])
    op.symbol, op.form, op.source = source.symbol, form, source
    op.state(sorted(source.traits & {"#blind", "#dropout", "#elementwise", "#random", "#strides"}))
    marks = {name: mark for name, _, mark in PARAMETER.findall(source.signature)}
    op.state(name + "?" for name, mark in marks.items() if mark == "?")
    op.state(name + "&" for name, mark in marks.items() if mark == "^" and form == "kOnCopy")
    if form in ("kInPlaceView", "kCopyOfView"):
        op.type_rule = source.type_rule


def derive(operators: list[Operator]) -> None:
    direct = {(op.base, op.version, op.types): op for op in operators if op.symbol and not op.outs}
    for op in operators:
        for base, types, form in sources_of(op):
            source = direct.get((base, op.version, types))
            if op.symbol or not source or source.results != op.results:
                continue
            if source.writes_self == (form == "kOnCopy"):
                inherit(op, source, form)


def read_operators(signatures: Path, sources: list[Path]) -> list[Operator]:
    """By base name, with overloads in the order in which to try them."""
    lines = signatures.read_text().splitlines()
    by_name = {op.name: op for op in (Operator(line) for line in lines if line[0] != "#")}
    for source in sources:
        register(by_name, source)
    by_name |= {op.name: op for op in old_forms(by_name) if op.name not in by_name}
    # An old meaning goes just before the current one, and takes its place among the overloads.
    places = {name: place for place, name in enumerate(by_name)}
    operators = sorted(
        by_name.values(),
        key=lambda op: (op.base, places.get(op.name.partition("@")[0], 0), not op.version),
    )
    derive(operators)
    return operators
