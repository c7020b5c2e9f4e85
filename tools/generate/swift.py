"""Writes the Swift errors, enums and handle classes that mirror mrt.h.

A function becomes a method of the handle that it takes first, or else a static method of the handle
that it makes. A status becomes `throws`, and the parameters that it sets become its result.
"""

import os.path
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from tools.generate.header import Enumerator, Function, Header, Parameter

# The enums that the hand-written API shows, with their summaries. All others are internal.
PUBLIC_ENUMS = {
    "mrt_weights": "What to round the weights of layers to.",
    "mrt_detail": "What a model runs without.",
    "mrt_dtype": "The type of a tensor's elements.",
    "mrt_event": "What an observer hears of.",
    "mrt_filter": "How the pixels of a frame are mixed.",
    "mrt_fit": "How a frame is scaled.",
    "mrt_limit": "A bound on what a model may use. Each case ends with its default.",
    "mrt_log_level": "What a line of the log is.",
    "mrt_model_format": "A format that models are converted to.",
    "mrt_operator_check": "When an operator that this build lacks is an error.",
    "mrt_pixel_format": "The order of a frame's bytes. Alpha is ignored.",
    "mrt_statistic": "A figure on a session's memory.",
    "mrt_value_format": "How a value is stored in a file.",
    "mrt_yuv_encoding": "How YUV stands for colours.",
}
# A public name must not clash with those of an app's other modules.
RENAMED = {
    "mrt_detail": "ModelDetail",
    "mrt_weights": "ModelWeights",
    "mrt_dtype": "DType",
    "mrt_event": "ModelEvent",
    "mrt_filter": "FrameFilter",
    "mrt_fit": "FrameFit",
    "mrt_statistic": "SessionStatistic",
    "MRT_BOOL8": "bool",
}
KEYWORDS = {"default", "in", "internal", "operator", "protocol", "repeat", "self"}
SCALARS = {
    "bool": "Bool",
    "char": "CChar",
    "double": "Double",
    "float": "Float",
    "int": "Int32",
    "size_t": "Int",
    **{f"int{bits}_t": f"Int{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}_t": f"UInt{bits}" for bits in (8, 16, 32, 64)},
}

PREAMBLE = """\
// Written from mrt.h by tools/generate/bindings.py. Do not edit.
// swift-format-ignore-file

internal import CMrt
"""


def camel(name: str) -> str:
    first, *rest = name.lower().split("_")
    word = first + "".join(part.title() for part in rest)
    return f"`{word}`" if word in KEYWORDS else word


def type_name(c_name: str) -> str:
    return RENAMED.get(c_name) or c_name.removeprefix("mrt_").title().replace("_", "")


def indent(lines: list[str]) -> list[str]:
    return [line and "  " + line for line in lines]


def documentation(text: str) -> list[str]:
    return ["/// " + line for line in textwrap.wrap(text, 90)]


def enum_lines(declaration: str, enumerators: list[Enumerator]) -> list[str]:
    prefix = os.path.commonprefix([e.name for e in enumerators]).rpartition("_")[0] + "_"
    cases = []
    for e in enumerators:
        name = RENAMED.get(e.name) or camel(e.name.removeprefix(prefix))
        cases += [*documentation(e.comment), f"case {name} = {e.value}"]
    return [f"{declaration}: Int32, Sendable, CaseIterable {{", *indent(cases), "}"]


def enums(header: Header) -> Iterator[list[str]]:
    for name, enumerators in header.enums.items():
        if name == "mrt_status":
            errors = enum_lines("public enum Code", [e for e in enumerators if e.value != 0])
            yield ["extension MrtError {", *indent(["/// The cause of an error.", *errors]), "}"]
        elif summary := PUBLIC_ENUMS.get(name):
            yield documentation(summary) + enum_lines(f"public enum {type_name(name)}", enumerators)
        else:
            yield enum_lines(f"enum {type_name(name)}", enumerators)


@dataclass(frozen=True)
class Bridge:
    """A C type in Swift. The conversions are formats for the name of a variable."""

    swift: str
    to_c: str = "{}"
    from_c: str = "{}"
    imported: str = ""  # As Swift imports it, if that differs.
    zero: str = "nil"


class Generator:
    def __init__(self, header: Header) -> None:
        self.header = header

    def handle_of(self, c_type: str) -> str | None:
        name = c_type.removeprefix("const ").removesuffix("*")
        return name if name in self.header.handles else None

    def bridge(self, c_type: str) -> Bridge:
        if c_type in SCALARS:
            return Bridge(SCALARS[c_type], zero=".init()")
        if c_type == "mrt_status":
            return Bridge(c_type, zero="MRT_OK")
        if c_type in self.header.enums:
            name = type_name(c_type)
            to_c = c_type + "(numericCast({}.rawValue))"
            return Bridge(
                name, to_c, f"try known({name}.self, {{}}.rawValue)", c_type, c_type + "(0)"
            )
        if any(c_type == callback.name for callback in self.header.callbacks):
            return Bridge(c_type + "?")
        if handle := self.handle_of(c_type):
            name = type_name(handle) + "Handle"
            return Bridge(name + "?", "{}?.pointer", name + "({}!)", "OpaquePointer?")
        if c_type == "const char*":
            return Bridge("String", imported="UnsafePointer<CChar>?")
        if c_type in ("void*", "const void*"):
            return Bridge("UnsafeMutableRawPointer?" if c_type == "void*" else "UnsafeRawPointer?")
        if c_type == "const char* const*":
            return Bridge("[CString]", "{}.map {{ $0.pointer }}")
        if handle := self.handle_of(c_type.removesuffix(" const*")):
            return Bridge(f"[{type_name(handle)}Handle]", "{}.map {{ $0.pointer }}")
        if c_type.startswith("const ") and c_type.endswith("*"):
            item = self.bridge(c_type.removeprefix("const ").removesuffix("*"))
            return Bridge(f"UnsafePointer<{item.imported or item.swift}>?")
        raise ValueError(f"the Swift generator does not know the type {c_type}")

    def is_output(self, parameter: Parameter) -> bool:
        pointee, star, _ = parameter.type.rpartition("*")
        is_plain = pointee in SCALARS or pointee in self.header.enums
        return bool(star) and (is_plain or pointee.endswith("*"))

    def output(self, c_type: str) -> Bridge:
        """Text comes back as a lent pointer, since it may hold zeros."""
        bridge = self.bridge(c_type)
        if c_type == "const char*":
            return Bridge(bridge.imported)
        if self.handle_of(c_type):
            return Bridge(bridge.swift[:-1], from_c=bridge.from_c, imported=bridge.imported)
        return bridge

    def owner(self, function: Function) -> str | None:
        parameters = function.parameters
        if function.result != "mrt_status" or not parameters:
            return None
        made = self.handle_of(parameters[-1].type[:-1]) if self.is_output(parameters[-1]) else None
        if made and function.name.startswith(made + "_"):
            return made
        return self.handle_of(parameters[0].type) or made

    def method(self, function: Function, owner: str) -> list[str]:
        is_static = self.handle_of(function.parameters[0].type) != owner
        inputs, variables, arguments, outputs = [], [], [], {}
        parameters = function.parameters[0 if is_static else 1 :]
        for parameter, following in zip_longest(parameters, parameters[1:]):
            name = camel(parameter.name)
            if self.is_output(parameter):
                bridge = outputs[name] = self.output(parameter.type[:-1])
                variables.append(f"var {name}: {bridge.imported or bridge.swift} = {bridge.zero}")
                arguments.append("&" + name)
            else:
                bridge = self.bridge(parameter.type)
                inputs.append(f"{name.strip('`')}: {bridge.swift}")
                arguments.append(bridge.to_c.format(name))
                if bridge.swift == "String" and following != Parameter("size_t", "size"):
                    variables.append(f"try checkNoZero(in: {name})")
                elif ".pointer" in bridge.to_c:
                    variables.append(f"defer {{ withExtendedLifetime({name}) {{}} }}")
        if not is_static:
            arguments.insert(0, "pointer")

        is_tuple = len(outputs) > 1
        types = [f"{name}: {b.swift}" if is_tuple else b.swift for name, b in outputs.items()]
        values = [bridge.from_c.format(name) for name, bridge in outputs.items()]
        wrap = "({})" if is_tuple else "{}"
        name = camel(function.name.removeprefix(owner + "_").removeprefix("mrt_"))
        result = " -> " + wrap.format(", ".join(types)) if outputs else ""
        body = [*variables, f"try throwIfFailed({function.name}({', '.join(arguments)}))"]
        if outputs:
            body.append("return " + wrap.format(", ".join(values)))
        signature = f"func {name}({', '.join(inputs)}) throws{result} {{"
        return ["static " * is_static + signature, *indent(body), "}"]

    def handle(self, handle: str) -> list[str]:
        members = [
            "let pointer: OpaquePointer",
            "",
            "init(_ pointer: OpaquePointer) { self.pointer = pointer }",
            f"deinit {{ {handle}_release(pointer) }}",
        ]
        for function in self.header.functions:
            if self.owner(function) == handle:
                members += ["", *self.method(function, handle)]
        name = type_name(handle) + "Handle"
        return [f"final class {name}: @unchecked Sendable {{", *indent(members), "}"]


def render(header: Header) -> str:
    blocks = [*enums(header), *map(Generator(header).handle, header.handles)]
    return PREAMBLE + "".join("\n" + "\n".join(block) + "\n" for block in blocks)
