"""Random TorchScript expressions of a given type.

In a template, <T> stands for an expression of the type that the table calls T, <@T> for a place (a
variable, an attribute or a part of one) and <#> for a small integer.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from tools.random_programs.script_types import (
    ATOMS,
    BOOL,
    FLOAT,
    INT,
    MEMBERS,
    STR,
    Type,
    list_of,
    text_of,
)

Template = tuple[str, dict[str, Type]]

# No -0.0, which PyTorch merges with a constant 0.0 of the same function.
LITERALS = {
    "int": "0;1;2;3;-1;-2;5;7;64;-300;4294967296",
    "float": "0.0;0.5;1.0;-1.5;2.5;0.1;1e-07;123456.789;3e+20",
    "bool": "True;False",
    "str": r"'';'a';'b';'ab';'a b';' Ab,c ';'12';'-3.5';'a\tB\n';'it\'s \"{}\" \\';'aXaXa'",
    "Tensor": "torch.tensor([1, 2]);torch.zeros(2, dtype=torch.long);torch.arange(2)",
}

# These never raise, and their results stay small however often they are applied.
TOTAL = {
    "int": """(<int> + <int>);hash(<str>);hash(<float>);(<int> - <int>);(<int> * <int>)
        (-<int>);abs(<int>);(<int> // 3);(<int> // -2);(<int> % 4);(<int> % -3);(<int> & <int>)
        (<int> | <int>);(<int> ^ <int>);(<int> << 2);(<int> >> 1);min(<int>, <int>)
        max(<int>, <int>);len(<str>);int(<bool>);<str>.find(<str>);<str>.rfind(<str>)
        <str>.count('a');<str>.find('a', 0, <#>);divmod(<int>, 3)[1];sum(<ints>);max(<ints> + [0])
        min([<int>, <int>]);hash(<int>);math.gcd(<int> % 99, 12);int(<int> % 50 / 4)
        math.floor(<int> % 9 / -2);hash((<int>, <bool>));math.ceil(<int> % 9 / 2)
        <ints>.count(<int>);ord((<str> + 'z')[0])""",
    "float": """(<float> + <float>);abs(complex(<int> % 4, 0.0) * 2j)
        float(torch.tensor(<int> % 9).item() * 0.5);(<float> - <int>);(<float> * 0.5);(<int> * 0.25)
        (-<float>);(<float> / 4);(<int> / 8);(<float> // 2.0);(<float> % 1.5);(<float> % -2)
        abs(<float>);float(<int>);float(<bool>);min(<float>, <float>);max(<float>, <int>)
        round(<float>);math.sqrt(abs(<float>));(<int> % 5) ** 2;math.fmod(<float>, 2.0)
        math.copysign(1.0, <float>);math.modf(<float>)[0];sum([<float>, <float>])
        divmod(<float>, 2.0)[1]""",
    "bool": """(<int> < <int>);(<int> < <int> <= <float>);(<int> == <int>);(<int> >= <float>)
        (<float> != <float>);(not <bool>);(<bool> and <bool>);(<bool> or <bool>);(<bool> == <bool>)
        (<bool> ^ <bool>);bool(<int>);(<str> < <str>);(<str> == <str>);(<str> in <str>)
        <str>.startswith(<str>);<str>.isdigit();<str>.endswith(<str>);<str>.islower()
        <str>.isalpha();<str>.istitle();<str>.isspace();(<int> in <ints>);(<int> not in <ints>)
        (<ints> == <ints>);any([<bool>, <bool>]);all(<ints>);math.isfinite(<float>)
        bool(<float>)""",
    "str": """(<str> + <str>)[:12];<str>[<#>:<#>];<str>[::-1];<str>[<#>::2];<str>.upper()
        <str>.lower();<str>.title();<str>.capitalize();<str>.swapcase();<str>.strip()
        <str>.lstrip(<str>);<str>.rstrip('a ');<str>.replace('a', <str>)[:12]
        <str>.center(<#> + 4, '*');<str>.zfill(4);<str>.ljust(3);<str>.rjust(5, '.')
        '{}:{}'.format(<int>, <float>);('%d %s' % (<int>, <bool>));str(<int>)
        str(torch.tensor(<int> % 9).item() + 1);str(<float>);hex(<int>);bin(<int> % 99)
        chr(<int> % 26 + 97);','.join(<str>.split())[:12];'-'.join(<str>.split('a', <#>))[:12]
        <str>.partition('b')[2];<str>.rpartition('a')[0];'|'.join(<str>.rsplit('X', 1))
        <str>.expandtabs(2);'/'.join(<str>.splitlines());''.join(list(<str>)[1:])""",
    "Tensor": """(<T> + <int> % 9);(<T> - <T>);<T>.clone();<T>.flip(0);<T>[:];<T>.view(2)
        torch.tensor([<int>, <int>]);torch.full([2], <int> % 9);<T>.contiguous()""",
    "List": """<T>[<#>:<#>];<T>[:];<T>[::-1];<T>[<#>::-2];<T>[<#>:];(<T> + <T>)[:6]
        (<T> * abs(<#>))[:6];list(<T>);<T>.copy()""",
    "Dict": "<T>.copy();dict(<T>)",
}

# These may raise, or write. Their operands are pure, and a statement logs the result at once.
PARTIAL = {
    "int": """<int> // <int>;<int> % <int>;int(<str>);<str>.index(<str>);ord(<str>);max(<ints>)
        <ints>.index(<int>)""",
    "float": "float(<str>);divmod(<float>, <float>)[1]",
    "str": "<str>[<#>];'{} {}'.format(<int>)",
}


def split(table: str) -> list[str]:
    return [template.strip() for template in re.split("[;\n]", table)]


@dataclass(frozen=True)
class Place:
    text: str
    type: Type
    assignable: bool = True


@dataclass(frozen=True)
class Scope:
    rng: random.Random
    types: list[Type]
    places: list[Place] = field(default_factory=list)
    fewest_items: int = 0

    def extended(self, *places: Place) -> "Scope":
        return replace(self, places=[*self.places, *places])

    def all_places(self) -> Iterator[Place]:
        """With the fields of tuples and objects."""
        pending = list(self.places)
        while pending:
            yield (place := pending.pop())
            type = place.type
            if type.kind in ("Tuple", "NamedTuple", "class"):
                for i, part in enumerate(type.parts):
                    text = f"{place.text}.f{i}" if type.name else f"{place.text}[{i}]"
                    pending.append(Place(text, part, type.kind == "class"))

    def widened(self, type: Type, value: str) -> str:
        return f"same{self.types.index(type)}({value})"

    def built(self, type: Type, depth: int) -> str:
        """A literal or a constructor. Below depth 0, all of it is constant and valid in Python."""
        rng, parts = self.rng, type.parts
        count = rng.randint(self.fewest_items, 3)

        def of(part: Type) -> str:
            return self.expression(part, depth - 1)

        match type.kind:
            case "List":
                items = ", ".join(of(parts[0]) for _ in range(count))
                return f"annotate({type}, [{items}])"
            case "Dict":
                pairs = (f"{of(parts[0])}: {of(parts[1])}" for _ in range(count))
                return f"annotate({type}, {{{', '.join(pairs)}}})"
            case "Tuple":
                return f"({', '.join(map(of, parts))},)"
            case "NamedTuple" | "class":
                return f"{type}({', '.join(map(of, parts))})"
            case "Optional":
                return self.widened(type, of(parts[0]) if rng.random() < 0.6 else "None")
            case "Union":
                return self.widened(type, of(rng.choice(parts)))
            case "Enum":
                return f"{type}.{rng.choice(MEMBERS)}"
        literal = rng.choice(LITERALS[type.kind].split(";"))
        return f"({literal})" if literal.startswith("-") else literal

    def _readings(self, type: Type) -> Iterator[Template]:
        """What other types' values can give of this one."""
        for other in self.types:
            names = {"O": other, "T": type, "K": other.parts[0] if other.parts else other}
            kind, last = other.kind, other.parts[-1:]
            templates = []
            if kind == "List" and last == (type,):
                templates += ["(<O> + [<T>])[0]", "([<T>] + <O>)[-1]"] * (
                    not type.holds("Optional", "Union")
                )
            if kind == "Dict" and last == (type,):
                templates += ["<O>.get(<K>, <T>)"] * 2
            if kind == "Dict" and type.kind == "Optional" and last == type.parts:
                templates += ["<O>.get(<K>)"] * 2
            if kind == "Dict" and type.kind == "List":
                templates += ["list(<O>.values())"] * (last == type.parts)
                templates += ["list(<O>.keys())"] * (other.parts[:1] == type.parts)
            if kind == "class":
                templates += ["<O>.first"] * (other.parts[0] == type) + ["len(<O>)"] * (type == INT)
                templates += ["<O>[0]"] * (last == (type,))
            if kind == "Tuple":
                templates += ["<O>[-1]", "<O>[-1:][0]"] * (last == (type,))
                templates += ["<O>[<int> % 1]"] * ({*other.parts} == {type})
                templates += ["hash(<O>)"] * (
                    type == INT and {*other.parts} <= {INT, BOOL, FLOAT, STR}
                )
            if kind == "List" and last[0] in ATOMS:
                templates += ["<O>.count(<K>)"] * (type == INT) + ["(<O> != <O>)"] * (type == BOOL)
            if kind == "Enum":
                templates += ["<O>.value"] * (last == (type,)) + ["<O>.name"] * (type == STR)
                templates += ["(<O> == <O>)", "(<O> != <O>)"] * (type == BOOL)
            if type == INT and kind in ("List", "Dict"):
                templates += ["len(<O>)"]
            if type == INT and kind == "Tensor":
                templates += ["int(<O>.sum())", "int(<O>[1])"]
            if type == BOOL and kind == "Dict":
                templates += ["(<K> in <O>)"]
            if type == BOOL and kind in ("List", "Dict", "class"):
                templates += ["(<@O> is <@O>)"]
            if type == BOOL and kind == "Optional":
                templates += ["(<O> is None)"]
            if type == STR and other.parts:
                templates += [text_of(other, "<O>", self.types) + "[:12]"]
            yield from ((template, names) for template in templates)

    def _comprehension(self, type: Type, depth: int) -> str:
        names, iterable, places = self.iteration(f"c{depth}_{len(self.places)}")
        inner = self.extended(*places)
        items = [inner.expression(part, depth - 1) for part in type.parts]
        if type.kind == "Dict":
            return f"annotate({type}, {{{items[0]}: {items[1]} for {names} in {iterable}}})"
        return f"annotate({type}, [{items[0]} for {names} in {iterable}])"

    def iteration(self, name: str) -> tuple[str, str, list[Place]]:
        """What to write before and after `in`, and the names that the body may then read."""
        rng = self.rng
        type = rng.choice([type for type in self.types if type.kind in ("List", "Dict")])
        first, last = type.parts[0], type.parts[-1]
        choices = [
            ("range(<int> % 4)", [INT]),
            (f"range(<#>, <#>, {rng.choice([1, 2, -1, -2])})", [INT]),
            ("<str>[:3]", [STR]),
        ]
        # The body may change the container, and so gets a copy.
        if type.kind == "List":
            choices += [("<T>[:4]", [first])] * 2 + [("enumerate(<T>[:4])", [INT, first])]
            choices += [("zip(<T>[:4], <ints>[:])", [first, INT])]
        else:
            choices += [("<T>.items()", [first, last]), ("<T>.values()", [last]), ("<T>", [first])]
        template, types = rng.choice(choices)
        places = [Place(f"{name}{'ab'[i]}", type, False) for i, type in enumerate(types)]
        return (
            ", ".join(place.text for place in places),
            self.fill(template, {"T": type}, 1),
            places,
        )

    def fill(self, template: str, names: dict[str, Type], depth: int) -> str:
        names = {str(atom): atom for atom in ATOMS} | {"ints": list_of(INT)} | names

        def operand(match: re.Match[str]) -> str:
            if match[2] == "#":
                return str(self.rng.randint(-3, 4))
            type = names[match[2]]
            return (match[1] and self.place(type)) or self.expression(type, depth - 1)

        return re.sub(r"<(@?)(\w+|#)>", operand, template)

    def place(self, type: Type) -> str | None:
        texts = [place.text for place in self.all_places() if place.type == type]
        return self.rng.choice(texts) if texts else None

    def expression(self, type: Type, depth: int) -> str:
        """One that neither raises nor writes."""
        rng = self.rng
        if rng.random() < (0.7 if depth <= 0 else 0.3) and (place := self.place(type)):
            return place
        if depth <= 0 or rng.random() < 0.2:
            constant = replace(self, places=[]) if rng.random() < 0.4 else self
            return constant.built(type, depth)
        if type.kind in ("List", "Dict") and rng.random() < 0.2:
            return self._comprehension(type, depth)
        own = ["(<T> if <bool> else <T>)", self.widened(type, "<T>")]
        own += split(TOTAL[type.kind]) if type.kind in TOTAL else []
        own += ["dict(<T>.items())"] * (type.kind == "Dict")
        own += ["list(range(<#>))", "max(<T>, <T>)"] * (type == list_of(INT))
        own += ["sorted(<T>)"] * (type.kind == "List" and type.parts[0] in (INT, FLOAT, STR, BOOL))
        readings = list(self._readings(type))
        if readings and rng.random() < 0.4:
            return self.fill(*rng.choice(readings), depth)
        return self.fill(rng.choice(own), {"T": type}, depth)

    def partial(self) -> tuple[str, Type]:
        """An expression that may raise or write, and its type."""
        type = self.rng.choice(self.types)
        parts = type.parts or (type,)
        templates = {
            "List": "<@T>[<#>];<@T>[0];<@T>[-1];<@T>.pop();<@T>.pop(<#>)",
            "Dict": "<@T>[<K>];<@T>.pop(<K>);<@T>.pop(<K>, <V>);<@T>.setdefault(<K>, <V>)",
            "class": "<@T>.swap(<K>)",
            **PARTIAL,
        }.get(type.kind, "<T>")
        result = {"List": parts[0], "Dict": parts[-1], "class": parts[0]}.get(type.kind, type)
        names = {"T": type, "K": parts[0], "V": parts[-1]}
        return self.fill(self.rng.choice(split(templates)), names, 1), result
