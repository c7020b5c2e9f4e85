"""Random programs in TorchScript's language: containers, classes, state and control flow.

Every function appends what it sees to `log`, which the module's methods return.
"""

import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tools.random_programs.expressions import Place, Scope, split
from tools.random_programs.script_types import (
    ATOMS,
    BOOL,
    FLOAT,
    INT,
    STR,
    TENSOR,
    Type,
    choose_types,
    definitions,
    text_of,
)

HEADER = """import math
from enum import Enum
from typing import Any, Dict, Final, List, NamedTuple, Optional, Tuple, Union
import torch
from torch import Tensor, nn
from torch.jit import annotate
TRACED = False
def anything(v: Any) -> Any:
    return v
class Section:
    def __init__(self, log: List[str], name: str = 'section'):
        self.log = log
        self.name = name
    def __enter__(self) -> int:
        self.log.append(self.name)
        return len(self.log)
    def __exit__(self, a: Any, b: Any, c: Any):
        self.log.append('end')"""

# <P> is the place that is written, <K> its first part's type and <V> its last's.
WRITES = {
    "List": """<P>.append(<V>);<P>.append(<V>);<P>.insert(<#>, <V>);<P>.extend(<T>[:2])
        <P>.reverse();<P>.clear();if len(<P>) > 0: <P>[-1] = <V>;if len(<P>) > 1: <P>[1] = <V>
        if len(<P>) > 0: del <P>[0];if len(<P>) > 2: <P>.pop()""",
    "Dict": """<P>[<K>] = <V>;<P>[<K>] = <V>;<P>.update(<T>);<P>.setdefault(<K>, <V>);<P>.clear()
        <P>.pop(<K>, <V>);if len(<P>) > 0: <P>.popitem()
        if len(<P>) > 1: del <P>[list(<P>.keys())[1]]""",
    "Tensor": "<P>.add_(<int> % 9);<P>[0] = <int> % 9;<P>.copy_(<T>.clone());<P>.neg_()",
    "class": "<P>.swap(<K>)",
}
UPDATES = {
    "int": "<P> += <int>;<P> *= <int>",
    "float": "<P> -= <float>;<P> /= 2.0",
    "List": "<P> += <T>[:2]",
    "Tensor": "<P> += 1",
}


@dataclass(frozen=True)
class Function:
    callee: str
    parameters: tuple[Type, ...]
    result: Type


def indented(lines: Iterator[str] | list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _is_sortable(type: Type) -> bool:
    if type.kind == "class":
        return type.parts[0] in (INT, FLOAT, STR)
    return type in ATOMS or (type.kind == "Tuple" and all(part in ATOMS for part in type.parts))


@dataclass(frozen=True)
class Body:
    """Writes the statements of one function."""

    rng: random.Random
    functions: list[Function]
    returned: str  # A template, in which <R> is an expression of the type `result`.
    result: Type
    numbers: Iterator[int]
    containers: bool = False  # Whether `self` has `cells` and `named`.
    in_loop: bool = False

    def _name(self) -> str:
        return f"v{next(self.numbers)}"

    def _declare(self, scope: Scope, type: Type, value: str) -> Iterator[str]:
        name = self._name()
        yield f"{name}: {type} = {value}"
        scope.places.append(Place(name, type))

    def _new_variable(self, scope: Scope, _: int) -> Iterator[str]:
        type = self.rng.choice(scope.types + scope.types[len(ATOMS) :])
        yield from self._declare(scope, type, scope.expression(type, 2))

    def _partial(self, scope: Scope, _: int) -> Iterator[str]:
        value, type = scope.partial()
        yield from self._declare(scope, type, f"seen{scope.types.index(type)}(log, {value})")

    def _call(self, scope: Scope, depth: int, function: Function | None = None) -> Iterator[str]:
        if not function and not self.functions:
            yield from self._write(scope, depth)
            return
        function = function or self.rng.choice(self.functions)
        arguments = [scope.expression(type, 1) for type in function.parameters]
        if self.rng.random() < 0.2:
            arguments = [f"p{i}={argument}" for i, argument in reversed(list(enumerate(arguments)))]
        listed = ", ".join(["log", *arguments])
        call = f"{function.callee}({listed})"
        if self.rng.random() < 0.1 and function.callee.startswith("function"):
            call = f"torch.jit.wait(torch.jit.fork({function.callee}, {listed}))"
        yield from self._declare(scope, function.result, call)

    def _assign(self, scope: Scope, _: int) -> Iterator[str]:
        places = [place for place in scope.all_places() if place.assignable]
        place = self.rng.choice(places)
        others = [other.text for other in places if other.type == place.type and other != place]
        templates = ["<P> = <T>"] * 3 + split(UPDATES.get(place.type.kind, "<P> = <T>"))
        templates += [f"<P>, {other} = {other}, <P>" for other in others[:1]]
        yield scope.fill(
            self.rng.choice(templates).replace("<P>", place.text), {"T": place.type}, 3
        )

    def _write(self, scope: Scope, depth: int) -> Iterator[str]:
        places = [place for place in scope.all_places() if place.type.kind in WRITES]
        if not places:
            yield from self._new_variable(scope, depth)
            return
        place = self.rng.choice(places)
        parts = place.type.parts or (INT,)
        templates = split(WRITES[place.type.kind])
        if place.type.kind == "List" and _is_sortable(parts[0]):
            templates += ["<P>.sort()", "<P>.sort(reverse=<bool>)"]
        if place.type.kind == "List" and parts[0] in ATOMS:
            templates += ["if len(<P>) > 1: <P>.remove(<P>[1])"]
        template = self.rng.choice(templates).replace("<P>", place.text)
        yield scope.fill(template, {"T": place.type, "K": parts[0], "V": parts[-1]}, 2)

    def _log(self, scope: Scope, _: int) -> Iterator[str]:
        type = self.rng.choice(scope.types)
        yield f"log.append({text_of(type, scope.expression(type, 2), scope.types)})"

    def _take_apart(self, scope: Scope, depth: int) -> Iterator[str]:
        kinds = ("Tuple", "NamedTuple", "Optional", "Union")
        type = self.rng.choice([type for type in scope.types if type.kind in kinds] or [INT])
        value, name = scope.expression(type, 1), self._name()
        if type.kind in ("Tuple", "NamedTuple"):
            places = [Place(self._name(), part) for part in type.parts]
            if self.rng.random() < 0.3:
                yield f"{places[0].text}, *{name} = {value}"
                yield f"log.append(str(len({name})))"
                scope.places.append(places[0])
                return
            yield f"{', '.join(place.text for place in places)}, = {value}"
            scope.places.extend(places)
            return
        yield f"{name} = {value}"
        if type.kind in ("Optional", "Union"):
            test = f"isinstance({name}, {type.parts[0]})"
            yield f"if {test if type.kind == 'Union' else f'{name} is not None'}:"
            yield from self._block(scope.extended(Place(name, type.parts[0], False)), depth)
            yield "else:"
            rest = [Place(name, part, False) for part in type.parts[1:]]
            yield from self._block(scope.extended(*rest), depth)

    def _inspect(self, scope: Scope, depth: int) -> Iterator[str]:
        """Forgets a value's type, and asks for it again."""
        name, type = self._name(), self.rng.choice(scope.types)
        other = self.rng.choice(scope.types)
        yield f"{name} = anything({scope.expression(other, 1)})"
        yield f"if {scope.expression(BOOL, 1)}: {name} = anything({scope.expression(type, 1)})"
        yield f"log.append(str(torch.jit.isinstance({name}, {self.rng.choice(scope.types)})))"
        yield f"if torch.jit.isinstance({name}, {type}):"
        yield from self._block(scope.extended(Place(name, type, False)), depth)

    def _section(self, scope: Scope, _: int) -> Iterator[str]:
        if not any(type.kind == "class" for type in scope.types):
            yield from self._log(scope, 0)  # Its class alone would rule out the lite interpreter.
            return
        name = self._name()
        yield f"with Section(log) as {name}:"
        yield from indented(self._write(scope.extended(Place(name, INT, False)), 0))

    def _branch(self, scope: Scope, depth: int) -> Iterator[str]:
        for keyword in ["if", *["elif"] * self.rng.choice([0, 0, 0, 1, 2])]:
            yield f"{keyword} {scope.expression(BOOL, 2)}:"
            yield from self._block(scope.extended(), depth)
        if self.rng.random() < 0.5:
            yield "else:"
            yield from self._block(scope.extended(), depth)

    def _loop(self, scope: Scope, depth: int) -> Iterator[str]:
        name = self._name()
        if self.rng.random() < 0.25:
            yield f"{name} = 0"
            yield f"while {self.rng.choice(['True', scope.expression(BOOL, 1)])}:"
            yield from indented([f"{name} += 1", f"if {name} > 3: break"])
            places = [Place(name, INT, False)]
        else:
            names, iterable, places = scope.iteration(name)
            yield f"for {names} in {iterable}:"
        yield from replace(self, in_loop=True)._block(scope.extended(*places), depth)

    def _leave(self, scope: Scope, _: int) -> Iterator[str]:
        exits = [self.returned] * 2 + ["raise ValueError(<str>)", "assert <bool>, 'no'"]
        exits += ["break", "continue"] * 3 * self.in_loop
        yield f"if {scope.expression(BOOL, 2)}:"
        yield "    " + scope.fill(self.rng.choice(exits), {"R": self.result}, 2)

    def _visit_cells(self, scope: Scope, depth: int) -> Iterator[str]:
        if not self.containers:
            yield from self._write(scope, depth)
            return
        name, cell = self._name(), self.functions[-1]
        head = self.rng.choice(
            [
                f"for {name} in self.cells:",
                f"for {name}i, {name} in enumerate(self.cells[1:]):",
                f"for {name}k, {name} in self.named.items():",
                f"{name}: AnyCell = self.cells[<int> % 2]",
                f"{name}: AnyCell = self.named['p' if <bool> else 'q']",
            ]
        )
        yield scope.fill(head, {}, 2)
        call = self._call(scope.extended(), depth, replace(cell, callee=f"{name}.forward"))
        yield from indented(call) if head.startswith("for") else call

    def statements(self, scope: Scope, count: int, depth: int) -> Iterator[str]:
        writers: list[Callable[[Scope, int], Iterator[str]]]
        writers = [self._new_variable, self._assign, self._log] * 3 + [self._write] * 5
        writers += [self._call, self._call, self._partial, self._leave, self._visit_cells]
        writers += [self._branch, self._loop, self._loop, self._take_apart] * (depth < 2)
        writers += [self.rng.choice([self._inspect, self._section])] * (depth < 2)
        writers += [self._leave] * 2 * self.in_loop
        # Each program has a kind of statement that it is full of.
        writers += [random.Random(str(scope.types)).choice(list(dict.fromkeys(writers)))] * 12
        for _ in range(count):
            yield from self.rng.choice(writers)(scope, depth + 1)

    def _block(self, scope: Scope, depth: int) -> list[str]:
        return indented(self.statements(scope, self.rng.randint(1, 3), depth))

    def whole(self, scope: Scope, count: int) -> Iterator[str]:
        yield from self.statements(scope, count, 0)
        for place in self.rng.sample(scope.places, len(scope.places) * 2 // 3):
            yield f"log.append({text_of(place.type, place.text, scope.types)})"
        yield scope.fill(self.returned, {"R": self.result}, 2)


class Program:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.types = choose_types(rng)
        self.constants = Scope(rng, self.types)
        # PyTorch tells the types of some values from their items.
        self.filled = replace(self.constants, fewest_items=1)
        self.calls: list[str] = []

    def _some_types(self, count: int, *without: str) -> tuple[Type, ...]:
        types = [type for type in self.types if not type.holds(*without)]
        return tuple(self.rng.choices(types + types[len(ATOMS) :] * 2, k=count))

    def _signature(self, callee: str) -> Function:
        return Function(
            callee, (INT, *self._some_types(self.rng.randint(0, 2))), *self._some_types(1)
        )

    def _head(
        self, name: str, first: str, function: Function, result: str
    ) -> tuple[str, list[Place]]:
        places = [Place(f"p{i}", type) for i, type in enumerate(function.parameters)]
        parameters = ", ".join([first, *(f"{place.text}: {place.type}" for place in places)])
        return f"def {name}({parameters}) -> {result}:", places

    def _inner(
        self, name: str, function: Function, callable: list[Function], state: list[Place]
    ) -> list[str]:
        first = "self, log: List[str]" if state else "log: List[str]"
        head, places = self._head(name, first, function, str(function.result))
        body = Body(self.rng, callable, "return <R>", function.result, itertools.count())
        return [head, *indented(body.whole(self.constants.extended(*state, *places), 3))]

    def _entry(
        self, name: str, callable: list[Function], state: list[Place], count: int
    ) -> list[str]:
        # Python and the C interface each have their own form for these.
        foreign = ("class", "Enum", "NamedTuple")
        (result,) = self._some_types(1, *foreign)
        function = Function(
            name, (INT, BOOL, *self._some_types(2, *foreign, "Optional", "Union")), result
        )
        for _ in range(4 if name == "forward" else 1):
            arguments = (self.filled.built(type, -1) for type in function.parameters)
            self.calls.append(f"({name!r}, ({', '.join(arguments)}))")
        head, places = self._head(name, "self", function, f"Tuple[List[str], {result}]")
        containers = any(function.callee.startswith("self.cell") for function in callable)
        body = Body(self.rng, callable, "return log, <R>", result, itertools.count(), containers)
        lines = body.whole(self.constants.extended(*state, *places), count)
        return [head, "    log: List[str] = []", *indented(lines)]

    def _module(self, name: str, count: int, children: list[str]) -> tuple[list[str], list[Place]]:
        """The start of its class, and its attributes."""
        state = [Place(f"self.a{i}", type) for i, type in enumerate(self._some_types(count))]
        lines = [f"{place.text.removeprefix('self.')}: {place.type}" for place in state]
        flat = [type for type in self.types if type.kind == "Tuple" and set(type.parts) <= {*ATOMS}]
        fixed = self.rng.choice(flat * 4 + ATOMS)
        lines += [f"fixed: Final[{fixed}]", "def __init__(self):", "    super().__init__()"]
        state.append(Place("self.fixed", fixed, False))
        for place in state:
            scope = self.filled if place.type.holds("Union") else self.constants
            lines.append(f"    {place.text} = {scope.built(place.type, -1)}")
        return [f"class {name}(nn.Module):", *indented(lines + indented(children))], state

    def _pickling(self, state: list[Place]) -> Iterator[str]:
        """Code that runs at load, and may leave attributes sharing a value."""
        types = ", ".join(str(place.type) for place in state)
        yield from ("@torch.jit.export", f"def __getstate__(self) -> Tuple[{types}]:")
        yield f"    return {', '.join(place.text for place in state)},"
        yield from ("@torch.jit.export", f"def __setstate__(self, state: Tuple[{types}]) -> None:")
        yield from (f"    {place.text} = state[{i}]" for i, place in enumerate(state))
        yield from indented(["self.training = False", "log: List[str] = []"])
        body = Body(self.rng, [], "return None", INT, itertools.count())
        yield from indented(body.statements(self.constants.extended(*state), 3, 1))

    def lines(self) -> Iterator[str]:
        rng = self.rng
        yield HEADER
        yield from definitions(self.types)
        functions: list[Function] = []
        for number in range(rng.randint(0, 2)):
            function = self._signature(f"function{number}")
            yield from self._inner(function.callee, function, functions, [])
            functions.append(function)

        children, inner_state = [], []
        if rng.random() < 0.4:
            cell = self._signature("self.cell")
            start, state = self._module("Cell", 2, [])
            method = self._inner("forward", cell, functions, state)
            yield from (*start, *indented(method))
            yield from ("@torch.jit.interface", "class AnyCell(nn.Module):")
            yield from indented([method[0], "    pass"])
            children = [
                "self.cell = Cell()",
                f"self.cells = nn.ModuleList([Cell(), {rng.choice(['Cell()', 'self.cell'])}])",
                "self.named = nn.ModuleDict({'p': Cell(), 'q': Cell()})",
            ]
            for owner in ("self.cell.", "self.cells[1]."):
                inner_state.append(replace(state[0], text=state[0].text.replace("self.", owner)))
            functions.append(cell)

        start, state = self._module("Model", rng.randint(1, 4), children)
        yield from start
        if not children and rng.random() < 0.2:
            yield from indented(self._pickling(state[:-1]))
        state += inner_state
        yield from indented(self._entry("forward", functions, state, rng.randint(4, 10)))
        if rng.random() < 0.5:
            yield from indented(["@torch.jit.export", *self._entry("other", functions, state, 3)])
        elif rng.random() < 0.3 and TENSOR not in self.types:
            # Freezing overlooks writes to a tensor in a container, and makes it a constant.
            yield "FINISH = torch.jit.freeze"
        yield f"FLATBUFFER = {rng.random() < 0.2}"
        rng.shuffle(self.calls)
        yield f"CALLS = [{', '.join(self.calls)}]"


def generate(rng: random.Random) -> str:
    return "\n".join(Program(rng).lines()) + "\n"
