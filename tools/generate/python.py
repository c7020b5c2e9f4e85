"""Writes the low layer of the Python package: an extension's wrappers, its stub, and the enums.

    python3 -m tools.generate.python mrt.h >wrappers.cc

A function keeps its name without `mrt_`. A status becomes an exception, an array takes its length
along, and the parameters that it sets become its result. Any Python value serves for an mrt_value.
"""

import os.path
import sys
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

from tools.generate.header import Enumerator, Function, Header, Parameter, parse

# Only python/native can use these.
NATIVE_ONLY = {
    *("mrt_fail", "mrt_last_error", "mrt_tensor_borrow", "mrt_tensor_mutable_data"),
    *("mrt_value_get_string", "mrt_value_new_string"),
}
RENAMED = {"mrt_dtype": "DType", "MRT_BOOL8": "BOOL", "MRT_ERROR_IO": "FILE"}
# What else an error can be caught as.
BUILT_IN_ERRORS = {
    "MRT_ERROR_INVALID_ARGUMENT": "ValueError",
    "MRT_ERROR_IO": "OSError",
    "MRT_ERROR_NOT_FOUND": "LookupError",
    "MRT_ERROR_OUT_OF_MEMORY": "MemoryError",
    "MRT_ERROR_DEADLINE_EXCEEDED": "TimeoutError",
}
SCALARS = {
    **{"bool": "bool", "const char*": "str", "double": "float", "float": "float"},
    **dict.fromkeys(("int", "size_t", "int32_t", "int64_t", "uint32_t", "uint64_t"), "int"),
}
NOTICE = "Written from mrt.h by tools/generate/bindings.py. Do not edit."

STUB = """\
from collections.abc import Callable, Mapping, Sequence
from typing import Any

def connect(
    array_type: type,
    as_array: Callable[[Any], Any],
    simplify: Callable[[Any], Any],  # Gives a handle, or a built-in value, for any other object.
    compose: Callable[[Value, Any], Any],  # Gives an object for a value without a built-in form.
    errors: Mapping[int, type[Exception]],
    main_thread: int,
    /,
) -> None: ...
def pack(value: Any, /) -> Value: ...
def unpack(value: Value, writable: bool, /) -> Any: ...
def from_dlpack(capsule: object, /) -> Value: ...
def to_dlpack(tensor: Value, /) -> object: ...
"""

ERROR = '''\
class Error(Exception):
    """The base of every error that mrt reports."""

    status: int
    """Its number in mrt.h."""
'''


def type_name(c_name: str) -> str:
    return RENAMED.get(c_name) or c_name.removeprefix("mrt_").title().replace("_", "")


def is_length(parameter: Parameter) -> bool:
    is_named_so = parameter.name in ("count", "rank", "size") or parameter.name.endswith("_count")
    return is_named_so and parameter.type in ("size_t", "size_t*")


def element_of(c_type: str) -> str | None:
    """Of an array that a function reads."""
    if c_type.endswith(" const*"):
        return c_type.removesuffix(" const*")
    element = c_type.removeprefix("const ").removesuffix("*")
    is_plain = element == "void" or element in SCALARS
    return element if is_plain and c_type == f"const {element}*" else None


def arrays_by_length(function: Function) -> dict[str, list[str]]:
    """An array goes with the next length among the parameters, or else with the last."""
    arrays: dict[str, list[str]] = {}
    parameters = function.parameters
    for position, parameter in enumerate(parameters):
        if element_of(parameter.type) or element_of(parameter.type.removesuffix("*")):
            nearest = [*parameters[position:], *reversed(parameters[:position])]
            length = next(filter(is_length, nearest), None)
            if not length:
                raise ValueError(f"{function.name} has no length for {parameter.name}")
            arrays.setdefault(length.name, []).append(parameter.name)
    return arrays


@dataclass
class Wrapper:
    """One function, as it is built up parameter by parameter."""

    header: Header
    function: Function
    inputs: list[str] = field(default_factory=list)  # As in the stub.
    handles: dict[str, tuple[str, str]] = field(default_factory=dict)  # Their C and Python forms.
    statements: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)  # Once every input is converted.
    arguments: list[str] = field(default_factory=list)
    results: dict[str, str] = field(default_factory=dict)  # The annotation of each expression.
    release: str = "nullptr"
    user_data: str = ""

    def __post_init__(self) -> None:
        self.name = self.function.name.removeprefix("mrt_")
        self.arrays = arrays_by_length(self.function)
        for parameter in self.function.parameters:
            self.arguments.append(self.argument(parameter.type, parameter.name))
        call = f"{self.function.name}({', '.join(self.arguments)})"
        if self.function.result == "mrt_status":
            self.statements += [*self.checks, f"CheckWithoutGil([&] {{ return {call}; }});"]
        else:
            self.results[f"ToPython({call})"] = self.annotation(self.function.result)

    def handle_of(self, c_type: str) -> str | None:
        name = c_type.removeprefix("const ").removesuffix("*")
        return name if name in self.header.handles else None

    def annotation(self, c_type: str) -> str:
        if self.handle_of(c_type) == "mrt_value":
            return "Any"
        if c_type in self.header.enums:
            return "int"
        if c_type not in SCALARS:
            raise ValueError(f"the Python generator does not know the type {c_type}")
        return SCALARS[c_type]

    def take(self, holder: str, name: str, annotation: str) -> str:
        given = f"given[{len(self.inputs)}]"
        self.statements.append(f"{holder} {name}({given});")
        self.inputs.append(f"{name}: {annotation}")
        return given

    def argument(self, c_type: str, name: str) -> str:
        if c_type == "mrt_release_callback":
            return self.release
        if name == "user_data":
            return self.user_data
        if name in self.arrays and c_type == "size_t":
            self.checks.append(f"const size_t {name} = Count({', '.join(self.arrays[name])});")
            return name
        if element := element_of(c_type):
            return self.array(element, name)
        if c_type.endswith("*") and c_type not in SCALARS and not self.handle_of(c_type):
            return self.output(c_type.removesuffix("*"), name)
        if any(c_type == callback.name for callback in self.header.callbacks):
            self.callback(c_type, name)
        elif (handle := self.handle_of(c_type)) == "mrt_value":
            self.take("In<mrt_value*>", name, "Any")
        elif handle:
            self.handles[handle] = name, self.take(f"In<{handle}*>", name, type_name(handle))
        else:
            self.take(f"In<{c_type}>", name, self.annotation(c_type))
        return f"{name}.get()"

    def array(self, element: str, name: str) -> str:
        if element == "void":
            self.take("Array<void>", name, "Any")
            self.release, self.user_data = "ReleaseLoan", f"{name}.Lend()"
        else:
            self.take(f"Array<{element}>", name, f"Sequence[{self.annotation(element)}]")
        return f"{name}.data()"

    def callback(self, c_type: str, name: str) -> None:
        given = self.take(f"Callback<{c_type}>", name, "Callable[..., object] | None")
        self.release, self.user_data = "nullptr", f"{name}.user_data()"
        if self.function.parameters[0].type[:-1] in self.handles:  # Not const, so it keeps it.
            self.checks.append(f"KeepCallback(given[0], {given});")

    def output(self, c_type: str, name: str) -> str:
        if handle := self.handle_of(c_type):
            self.statements.append(f"Made<{handle}> {name};")
            parents = [given for _, given in self.handles.values() if handle != "mrt_value"]
            self.results[f"{name}.Take({{{', '.join(parents)}}})"] = type_name(handle)
            self.cancel_on_interrupt()
            return f"{name}.address()"
        self.statements.append(f"{c_type} {name} = {{}};")
        if element := element_of(c_type):
            length = next(length for length, arrays in self.arrays.items() if name in arrays)
            annotation = "bytes" if element == "void" else f"list[{self.annotation(element)}]"
            self.results[f"ToPython({name}, {length})"] = annotation
        elif name not in self.arrays:
            self.results[f"ToPython({name})"] = self.annotation(c_type)
        return "&" + name

    def cancel_on_interrupt(self) -> None:
        """Long work takes a handle that can be cancelled, and makes another."""
        for handle, (name, _) in self.handles.items():
            if any(function.name == f"{handle}_cancel" for function in self.header.functions):
                cancel = f"[](void* handle) {{ {handle}_cancel(static_cast<{handle}*>(handle)); }}"
                self.checks.append(f"const CancelOnInterrupt {name}_guard({cancel}, {name}.get());")

    def code(self) -> str:
        body = [*self.statements, f"return Results({', '.join(self.results)});"]
        parameter = "PyObject* const* given" if self.inputs else "PyObject* const*"
        return "\n  ".join([f"Ref {self.name}({parameter}) {{", *body]) + "\n}\n"

    def stub(self) -> str:
        types = list(self.results.values()) or ["None"]
        result = types[0] if len(types) == 1 else f"tuple[{', '.join(types)}]"
        parameters = ", ".join([*self.inputs, "/"] if self.inputs else [])
        return f"def {self.name}({parameters}) -> {result}: ...\n"


def wrappers(header: Header) -> list[Wrapper]:
    left_out = NATIVE_ONLY | {f"{handle}_release" for handle in header.handles}
    return [Wrapper(header, f) for f in header.functions if f.name not in left_out]


def render_extension(header: Header) -> str:
    functions = wrappers(header)
    includes = ("callbacks", "interrupt", "module", "parameters")
    lines = [
        f"// {NOTICE}",
        *(f'#include "python/native/{name}.h"' for name in includes),
        "namespace mrt::python {",
        "namespace {",
        *(function.code() for function in functions),
        "}  // namespace",
        "void AddGenerated(PyObject* module) {",
        *(
            f'  AddHandleType<{name}, {name}_release>(module, "mrt._native.{type_name(name)}");'
            for name in header.handles
        ),
        "  static PyMethodDef functions[] = {",
        *(f'      Define<{f.name}, {len(f.inputs)}>("{f.name}"),' for f in functions),
        "      {}};",
        "  if (PyModule_AddFunctions(module, functions) < 0) throw Raised();",
        "}",
        "}  // namespace mrt::python",
    ]
    return "\n".join(lines) + "\n"


def render_stub(header: Header) -> str:
    classes = "".join(f"class {type_name(handle)}: ...\n" for handle in header.handles)
    functions = "".join(function.stub() for function in wrappers(header))
    return f"# {NOTICE}\n{STUB}\n{classes}\n{functions}"


def docstring(text: str) -> str:
    lines = textwrap.wrap(f'"""{text}"""', 96) if text else []
    return "".join(f"    {line}\n" for line in lines)


def member_names(enumerators: list[Enumerator]) -> list[str]:
    prefix = os.path.commonprefix([e.name for e in enumerators]).rpartition("_")[0] + "_"
    return [RENAMED.get(e.name) or e.name.removeprefix(prefix) for e in enumerators]


def render_enums(header: Header) -> str:
    blocks = [f'"""{NOTICE}"""\n\nfrom enum import IntEnum\n']
    for name, enumerators in header.enums.items():
        if name != "mrt_status":
            members = zip(member_names(enumerators), enumerators, strict=True)
            body = "".join(f"    {m} = {e.value}\n{docstring(e.comment)}" for m, e in members)
            blocks.append(f"class {type_name(name)}(IntEnum):\n{body}")
    return "\n\n".join(blocks)


def render_errors(header: Header) -> str:
    blocks = [f'"""{NOTICE}"""\n', ERROR]
    errors = [e for e in header.enums["mrt_status"] if e.value != 0]
    for name, e in zip(member_names(errors), errors, strict=True):
        bases = ", ".join(filter(None, ["Error", BUILT_IN_ERRORS.get(e.name)]))
        body = f"{docstring(e.comment)}\n    status = {e.value}\n"
        blocks.append(f"class {type_name(name)}Error({bases}):\n{body}")
    return "\n\n".join(blocks)


if __name__ == "__main__":
    print(render_extension(parse(Path(sys.argv[1]).read_text())), end="")
