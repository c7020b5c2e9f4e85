"""Reads the declarations of mrt.h. It knows that header's style, and refuses any other."""

import re
from dataclasses import dataclass

COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
# An enumerator, or a comment together with the line break before it, if it starts its line.
ENUM_PART = re.compile(r"(\n\s*)?/\*(.*?)\*/|(MRT_\w+)\s*=\s*(-?\d+)", re.DOTALL)


@dataclass(frozen=True)
class Parameter:
    type: str
    name: str


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: list[Parameter]

    def prototype(self) -> str:
        return f"({', '.join(p.type for p in self.parameters)}) -> {self.result}"


@dataclass
class Enumerator:
    name: str
    value: int
    comment: str


@dataclass(frozen=True)
class Header:
    handles: list[str]
    enums: dict[str, list[Enumerator]]
    callbacks: list[Function]
    functions: list[Function]


def parse_function(name: str, result: str, parameters: str) -> Function:
    declarations = [] if parameters == "void" else parameters.split(",")
    pairs = (declaration.strip().rpartition(" ") for declaration in declarations)
    return Function(name, result, [Parameter(type_, name) for type_, _, name in pairs])


def parse_enumerators(name: str, body: str) -> list[Enumerator]:
    enumerators: list[Enumerator] = []
    leading = ""
    for own_line, comment, enumerator, value in ENUM_PART.findall(body):
        text = " ".join(comment.replace("\n", " \n").replace(" * ", " ").split())
        if enumerator:
            enumerators.append(Enumerator(enumerator, int(value), leading))
            leading = ""
        elif own_line or not enumerators:
            leading = text
        else:
            enumerators[-1].comment = text
    if len(enumerators) != len(COMMENT.sub("", body).strip().rstrip(",").split(",")):
        raise ValueError(f"each member of {name} needs a decimal number of its own")
    return enumerators


def parse(text: str) -> Header:
    enums = {
        name: parse_enumerators(name, body)
        for name, body in re.findall(r"typedef MRT_ENUM\((\w+)\) ?\{(.*?)\} \1;", text, re.DOTALL)
    }
    header = Header([], enums, [], [])
    code = re.sub(r'^(#.*|extern "C" \{|\})$', "", COMMENT.sub("", text), flags=re.MULTILINE)
    for statement in " ".join(code.split()).replace("( ", "(").split(";"):
        statement = statement.strip()
        if match := re.fullmatch(r"typedef struct (\w+) \1", statement):
            header.handles.append(match[1])
        elif match := re.fullmatch(r"typedef (.+?) \(\*(\w+)\) ?\((.*)\)", statement):
            header.callbacks.append(parse_function(match[2], match[1], match[3]))
        elif match := re.fullmatch(r"MRT_API (.+?) (\w+)\((.*)\)", statement):
            header.functions.append(parse_function(match[2], match[1], match[3]))
        elif statement and not any(statement.endswith("} " + name) for name in enums):
            raise ValueError(f"mrt.h has a declaration of an unknown style: {statement}")
    return header
