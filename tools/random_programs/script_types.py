"""The types of one random TorchScript program, and the definitions that they need."""

import random
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Type:
    kind: str  # A plain type's name, a generic's, or NamedTuple, Enum or class.
    parts: tuple["Type", ...] = ()  # A class's fields are f0, f1 and so on.
    name: str = ""  # Of one that the program defines.

    def __str__(self) -> str:
        if self.name or not self.parts:
            return self.name or self.kind
        return f"{self.kind}[{', '.join(map(str, self.parts))}]"

    def holds(self, *kinds: str) -> bool:
        return self.kind in kinds or any(part.holds(*kinds) for part in self.parts)


INT, FLOAT, BOOL, STR, TENSOR = map(Type, ("int", "float", "bool", "str", "Tensor"))
ATOMS = [INT, FLOAT, BOOL, STR]
MEMBERS = ("A", "B", "C")
MEMBER_VALUES = {INT: (4, -1, 2), FLOAT: (0.5, 2.0, -1.0), STR: ("x", "", "a b")}


def list_of(item: Type) -> Type:
    return Type("List", (item,))


def choose_types(rng: random.Random) -> list[Type]:
    """A few, so that values meet. Each comes after its parts."""
    types = [*ATOMS, list_of(INT), *rng.sample([TENSOR, list_of(STR), list_of(FLOAT)], 1)]
    kinds = ["List", "List", "Dict", "Dict", "Tuple", "Tuple", "Optional"]
    if rng.random() < 0.5:  # The lite interpreter refuses most programs that have these.
        kinds += ["NamedTuple", "NamedTuple", "class", "class", "class", "Enum"]
    for number in range(rng.randint(2, 6)):
        kind = rng.choice([*kinds, "Union"])
        parts = rng.choices(types + types[len(ATOMS) :] + types[-1:] * 3, k=rng.randint(1, 3))
        if kind == "Enum":
            parts = [rng.choice(list(MEMBER_VALUES))]
        elif kind == "Union":
            parts = [rng.choice([INT, FLOAT]), rng.choice([STR, list_of(INT)])]
        elif kind == "Dict":
            parts = [rng.choice([STR, STR, INT, INT, FLOAT, BOOL]), parts[0]]
        elif kind in ("List", "Optional"):
            parts = parts[:1]
        if kind == "Optional" and parts[0].kind in ("Optional", "Union"):
            continue
        name = f"{kind.title()}{number}" if kind in ("NamedTuple", "class", "Enum") else ""
        types.append(Type(kind, tuple(parts), name))
    return list(dict.fromkeys(types))


def text_of(type: Type, value: str, types: list[Type]) -> str:
    """An expression for a string that shows all of a value."""
    return f"show{types.index(type)}({value})" if type.holds("class", "Tensor") else f"str({value})"


def _shown(type: Type, types: list[Type]) -> str:
    match type.kind:
        case "Tensor":
            return "str(annotate(List[int], v.tolist()))"
        case "List":
            return f"str([{text_of(type.parts[0], 'x', types)} for x in v])"
        case "Dict":
            return f"str([(k, {text_of(type.parts[1], 'x', types)}) for k, x in v.items()])"
        case "Optional":
            return f"'None' if v is None else {text_of(type.parts[0], 'v', types)}"
    field = "v.f{}" if type.name else "v[{}]"
    return " + ".join(text_of(part, field.format(i), types) for i, part in enumerate(type.parts))


def _class(type: Type) -> Iterator[str]:
    fields = [f"f{i}: {part}" for i, part in enumerate(type.parts)]
    if type.kind == "Enum":
        yield f"class {type}(Enum):"
        values = zip(MEMBERS, MEMBER_VALUES[type.parts[0]], strict=True)
        yield from (f"    {member} = {value!r}" for member, value in values)
    elif type.kind == "NamedTuple":
        yield f"class {type}(NamedTuple):"
        yield from (f"    {field}" for field in fields)
    elif type.kind == "class":
        yield f"class {type}:"
        yield f"    def __init__(self, {', '.join(fields)}):"
        yield from (f"        self.{field} = f{i}" for i, field in enumerate(fields))
        yield f"    def swap(self, new: {type.parts[0]}) -> {type.parts[0]}:"
        yield from ("        old = self.f0", "        self.f0 = new", "        return old")
        yield from ("    @property", f"    def first(self) -> {type.parts[0]}:")
        yield "        return self.f0"
        yield from (
            f"    def __getitem__(self, i: int) -> {type.parts[-1]}:",
            f"        return self.f{len(fields) - 1}",
        )
        yield from ("    def __len__(self) -> int:", f"        return {len(fields)}")
        if type.parts[0] in (INT, FLOAT, STR):
            yield f"    def __lt__(self, other: '{type}') -> bool:"
            yield "        return self.f0 < other.f0"


def definitions(types: list[Type]) -> Iterator[str]:
    """The classes, and for each type N the functions showN, sameN and seenN."""
    for number, type in enumerate(types):
        yield from _class(type)
        if type.holds("class", "Tensor"):
            yield f"def show{number}(v: {type}) -> str:"
            yield f"    return {_shown(type, types)}"
        yield f"def same{number}(v: {type}) -> {type}:"
        yield "    return v"
        yield f"def seen{number}(log: List[str], v: {type}) -> {type}:"
        yield f"    log.append({text_of(type, 'v', types)})"
        yield "    return v"
