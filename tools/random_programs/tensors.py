"""Random tensor programs, scripted or traced: views, writes, mixed dtypes, layers, quantization.

Each statement is tried as it is written, and kept if PyTorch runs it and its result is determined.
"""

import copy
import random
import re
from dataclasses import dataclass, field
from typing import Any

import torch

from tools.random_programs import tensor_templates as templates

HEADER = """import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.ao.nn import quantized
from torch.utils.mobile_optimizer import optimize_for_mobile
from tools.random_programs.values import filled, tensor"""

DTYPES = ["float32"] * 6 + [
    "int64",
    "int64",
    "float64",
    "float16",
    "int32",
    "uint8",
    "int8",
    "bool",
]
NUMBERS = ["0", "1", "2", "3", "(-1)", "0.5", "2.0", "(-1.5)", "True"]
# mrt takes many dtypes that PyTorch refuses, so only these errors are certain to be shared.
SHARED_ERRORS = re.compile(r"must match|out of range|invalid for input|view size|be cast to the")
FINISHES = [""] * 6 + [
    "FINISH = torch.jit.freeze",
    "FINISH = optimize_for_mobile",
    "FLATBUFFER = True",
]
LARGEST, MOST_ELEMENTS = 500, 3000


def _memory(tensor: Any) -> int:
    return tensor.untyped_storage()._cdata


def _broadcasts(source: Any, target: Any) -> bool:
    pairs = zip(reversed(source.shape), reversed(target.shape), strict=False)
    return source.dim() <= target.dim() and all(size in (1, other) for size, other in pairs)


def _overlaps_itself(tensor: Any) -> bool:
    places = torch.arange(tensor.untyped_storage().size()).as_strided(tensor.shape, tensor.stride())
    return places.unique().numel() < tensor.numel()


@dataclass
class Run:
    """The variables of the first call, as far as the program is written."""

    names: dict[str, Any]
    rounded: list[Any] = field(default_factory=list)  # Tensors whose memory has rounding errors.

    def is_rounded(self, tensor: Any) -> bool:
        return any(_memory(tensor) == _memory(other) for other in self.rounded)


class Program:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.is_network = rng.random() < 0.4
        self.taste = rng.random()
        self.traced = rng.random() < 0.4
        self.globals: dict[str, Any] = {}
        exec(HEADER, self.globals)
        self.globals["self"] = torch.nn.Module()
        self.members: list[str] = []
        self.body: list[str] = []
        self.unused: dict[str, None] = {}
        self.run = Run({})

    def _evaluate(self, text: str) -> Any:
        return eval(text, self.globals)

    def _random_tensor(self, sizes: list[int]) -> str:
        """With {} for its seed."""
        order = self.rng.sample(range(len(sizes)), len(sizes))
        order = self.rng.choice([[], [], order, [0, 2, 3, 1] if len(sizes) == 4 else []])
        dtype = "float32" if self.is_network else self.rng.choice(DTYPES)
        return f"tensor({{}}, {sizes}, torch.{dtype}, {order})"

    def _expanded(self, template: str, x: Any) -> str:
        rng, sizes = self.rng, list(x.shape) or [1]
        d, e = (rng.randrange(-len(sizes), len(sizes)) for _ in range(2))
        known = {"d": d, "e": e, "n": sizes[d], "c": sizes[1 % len(sizes)], "last": sizes[-1]}
        known |= {"i": rng.randint(-sizes[d], max(sizes[d] - 1, 0)), "k": rng.randint(1, 3)}
        fields = known | {
            "seed": rng.randrange(100),
            "s": rng.choice(NUMBERS),
            "dtype": f"torch.{rng.choice(DTYPES)}",
            "order": rng.sample(range(x.dim()), x.dim()),
            "shape": rng.sample(sizes, len(sizes)),
            "tail": sizes[rng.randrange(len(sizes)) :],
        }
        template = re.sub(r"<(\w+)>", lambda match: str(fields[match[1]]), template)
        while choice := re.search(r"<([^<>]*)>", template):
            template = template.replace(choice[0], rng.choice(choice[1].split("|")), 1)
        return template

    def _with_members(self, text: str) -> tuple[str, list[str]]:
        members: list[str] = []

        def member(match: re.Match[str]) -> str:
            name, value = f"m{len(self.members) + len(members)}", match[1]
            if not value.startswith("tensor"):
                value = f"filled({self.rng.randrange(100)}, {value})"
            members.append(f"self.{name} = {value}")
            return f"self.{name}"

        return re.sub("«(.*?)»", member, text), members

    def _operands(self) -> dict[str, str]:
        names = list(self.run.names)
        x = names[-1] if self.rng.random() < 0.5 else self.rng.choice(names)
        value = self.run.names[x]
        fitting = [name for name in names if _broadcasts(self.run.names[name], value)]
        fitting = names if self.rng.random() < 0.05 else fitting
        return {"x": x, "y": self.rng.choice(names), "z": self.rng.choice(fitting)}

    def _table(self, x: Any) -> list[str]:
        if x.is_quantized:
            return self.rng.choice([templates.QUANTIZED] * 3 + [templates.VIEWS])
        tables = [templates.VIEWS, templates.EXACT, templates.WRITES] * 3
        tables += [templates.ROUNDED, templates.JUMPING]
        if x.dtype == torch.float32:
            tables += [templates.LAYERS] * (12 if self.is_network else 2) + [templates.QUANTIZING]
        return self.rng.choice(tables)

    def _template(self, table: list[str]) -> str:
        """A program keeps coming back to a few, so that they meet each other."""
        favourites = random.Random(self.taste).sample(table, 2)
        return self.rng.choice(self.rng.choice([favourites, table]))

    def _is_determined(self, table: list[str], run: Run, used: list[str], result: Any) -> bool:
        """Also notes in `run` whether the result has rounding errors."""
        if not torch.is_tensor(result) or not 0 < result.numel() <= MOST_ELEMENTS:
            return False
        inherited = any(run.is_rounded(run.names[name]) for name in used)
        real = result.dequantize() if result.is_quantized else result.double()
        if not real.abs().max() < LARGEST:
            return False
        rounds = table in (templates.ROUNDED, templates.JUMPING) or (real * 256).frac().any()
        if inherited or rounds:
            run.rounded.append(result)
            return result.dtype in (torch.float32, torch.float64) and not (
                "state" in run.names and run.is_rounded(run.names["state"])
            )
        return True

    def _try_statement(self) -> bool:
        """Returns whether the program goes on, which it does not after a statement that raises."""
        rng, operands = self.rng, self._operands()
        x = self.run.names[operands["x"]]
        table = self._table(x)
        text, members = self._with_members(self._expanded(self._template(table), x))
        used = [operands[letter] for letter in re.findall(r"\b[xyz]\b", text)]
        text = re.sub(r"\b[xyz]\b", lambda match: operands[match[0]], text)
        writes = table is templates.WRITES or re.search(r"_\(|inplace=True", text)
        others = [self.run.names[name] for name in used if name != operands["x"]]
        if writes and (_overlaps_itself(x) or _memory(x) in map(_memory, others)):
            return True  # PyTorch's result would depend on the order of its loop.
        jumps = table is templates.JUMPING or re.search(r"gt\(|argmax|long\(", text)
        if jumps and any(self.run.is_rounded(self.run.names[name]) for name in used):
            return True
        if table is not templates.QUANTIZED and any(other.is_quantized for other in others):
            return True
        target = operands["x"] if table is templates.WRITES else f"v{len(self.body)}"
        statement = text if table is templates.WRITES else f"{target} = {text}"

        run = copy.deepcopy(self.run) if writes else Run({**self.run.names}, [*self.run.rounded])
        goes_on = True
        try:
            exec("\n".join(members), self.globals)
            exec(statement, self.globals, run.names)
            if not self._is_determined(table, run, used, run.names[target]):
                return True
        except Exception as error:
            if self.traced or not SHARED_ERRORS.search(str(error)) or rng.random() > 0.05:
                return True
            goes_on = False
        if goes_on and not self.traced and rng.random() < 0.25:
            if table is templates.WRITES:
                statement = f"{rng.choice(['if flag', 'for _ in range(2)'])}: {statement}"
            elif table is templates.VIEWS:
                statement += f" if flag else {text}.clone()"
        self.run = run
        self.members += members
        self.body.append(statement)
        for name in used:
            self.unused.pop(name, None)
        self.unused[target] = None
        return goes_on

    def text(self) -> str:
        rng = self.rng
        sizes = [rng.choice([1, 2, 3, 4, 4, 5, 8]) for _ in range(rng.choice([1, 2, 2, 3, 4]))]
        if self.is_network:
            sizes = [
                rng.randint(1, 2),
                rng.choice([1, 3, 4, 8, 16]),
                *rng.choices([1, 4, 5, 8], k=2),
            ]
        inputs = {
            "b": self._random_tensor(sizes[rng.randint(0, len(sizes)) :]),
            "a": self._random_tensor(sizes),
        }
        if has_state := rng.random() < 0.4:
            state = self._random_tensor(sizes).format(7)
            self.members.append(f"self.register_buffer('state', {state})")
            self.body.append("state = self.state")
            self.run.names["state"] = self._evaluate(state)
        self.run.names |= {name: self._evaluate(text.format(0)) for name, text in inputs.items()}

        length = rng.randint(3, 16)
        goes_on = True
        for _ in range(200):
            if len(self.body) >= length or not (goes_on := self._try_statement()):
                break
        if has_state and goes_on and not self.traced:
            self.body += self._new_state()
        results = [*self.unused, *rng.sample(list(self.run.names), rng.randint(not self.unused, 2))]
        flags = ["", "", ""] if self.traced else ["True", "False", "True"]
        calls = [
            f"('forward', ({inputs['a'].format(seed)}, {inputs['b'].format(seed)}, {flag}))"
            for seed, flag in enumerate(flags)
        ]
        return "\n".join(
            [
                HEADER,
                f"TRACED = {self.traced}",
                rng.choice(FINISHES),
                "class Model(nn.Module):",
                "    def __init__(self):",
                *(f"        {line}" for line in ["super().__init__()", *self.members]),
                f"    def forward(self, a, b{'' if self.traced else ', flag: bool'}):",
                *(f"        {line}" for line in [*self.body, f"return {', '.join(results)},"]),
                f"CALLS = [{', '.join(calls)}]\n",
            ]
        )

    def _new_state(self) -> list[str]:
        state = self.run.names["state"]
        fitting = [
            name
            for name, value in self.run.names.items()
            if (value.shape, value.stride(), value.dtype)
            == (state.shape, state.stride(), state.dtype)
            and not self.run.is_rounded(value)
        ]
        return [f"self.state = {self.rng.choice(fitting)}"]


@torch.no_grad()
def generate(rng: random.Random) -> str:
    return Program(rng).text()
