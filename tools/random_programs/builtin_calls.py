"""Random programs of one builtin on numbers, strings or lists, called with many arguments."""

import random
import re
from functools import cache
from typing import Any

import torch

CALLS = 50
VALUES = {
    "int": "0;1;2;3;-1;-2;-3;5;10;-7;65",
    "float": "0.0;-0.0;0.5;1.0;-1.0;2.5;-1.5;3.0;0.1;1e-09;100000.0;inf;-inf;nan",
    "bool": "True;False",
    "str": r"'';'a';'a';'b';'ab';'aa';' ';'a b  ';' Ab,c';'-12';'+3.5e1';'a\tB\n\r\nc';'aXaXaa'",
}
LARGE = "2147483648;-4294967297;9007199254740993;4611686018427387903"
# Elsewhere an integer may be the size of a result, or is narrowed as C++ happens to.
TAKES_LARGE = re.compile(
    r"::(add|sub|div|divmod|floordiv|remainder|neg|abs|min|max|[lg][te]|eq|ne|__.*)$"
)
# Values on which PyTorch hangs or crashes, or leaves the result to its C++ library.
AVOIDED = {
    "count|replace|rsplit": "''",
    "center": r"-\d",
    "remainder|round_to_zero|divmod": "0",
    "sort|angle": "nan",
}

PLAIN = re.compile(r"(List\[|Optional\[)?(int|float|bool|str|number|t)\]?")
# Files, chance, addresses, the process's own state, and nodes of the compiler.
LEFT_OUT = re.compile(
    r"::(save|_|sym_|is_|get_|set_|.*seed|warn|device|id$|percent|format|Size|.*_types?$|can_cast)"
    r"|prim::(?!min|max|abs|rangelist|StringIndex)|Complex"
)


@cache
def _schemas() -> list[Any]:
    return sorted(
        (
            schema
            for schema in torch._C._jit_get_all_schemas()
            if schema.name.startswith(("aten::", "prim::"))
            and ("::__" in schema.name or not LEFT_OUT.search(schema.name))
            and schema.arguments
            and all(PLAIN.fullmatch(str(argument.type)) for argument in schema.arguments)
            and not any("Tensor" in str(result.type) for result in schema.returns)
        ),
        key=str,
    )


def _value(rng: random.Random, type: str, name: str) -> str:
    outer, _, inner = type.removesuffix("]").partition("[")
    if outer == "List":
        return f"[{', '.join(_value(rng, inner, name) for _ in range(rng.randint(1, 5)))}]"
    if outer == "Optional":
        return rng.choice(["None", _value(rng, inner, name)])
    large = type == "int" and TAKES_LARGE.search(name) and rng.random() < 0.1
    avoided = "|".join(values for names, values in AVOIDED.items() if re.search(names, name))
    values = (LARGE if large else VALUES[type]).split(";")
    return rng.choice([value for value in values if not re.fullmatch(avoided, value)])


def generate(rng: random.Random) -> str:
    name = rng.choice(sorted({schema.name for schema in _schemas()}))
    schema = rng.choice([schema for schema in _schemas() if schema.name == name])
    given = [a for a in schema.arguments if not a.has_default_value()]
    given = schema.arguments[: rng.randint(len(given), len(schema.arguments))]
    item = rng.choice(["int", "str", "float"])
    types = [re.sub(r"\bt\b", item, str(argument.type)) for argument in given]
    types = [type.replace("number", rng.choice(["int", "float"])) for type in types]
    names = [f"p{i}" for i in range(len(types))]
    calls = (
        f"('forward', ({', '.join(_value(rng, t, name) for t in types)},))" for _ in range(CALLS)
    )
    lines = [
        "from math import inf, nan",
        "from typing import List, Optional",
        "import torch",
        "TRACED = False",
        "class Model(torch.nn.Module):",
        f"    def forward(self, {', '.join(map('{}: {}'.format, names, types))}):",
        # The lite interpreter's Python binding takes no empty list.
        *(f"        {n} = {n}[1:]" for n, type in zip(names, types, strict=True) if "List" in type),
        f"        return torch.ops.{name.replace('::', '.')}({', '.join(names)}), p0",
        f"CALLS = [{', '.join(calls)}]\n",
    ]
    return "\n".join(lines)
