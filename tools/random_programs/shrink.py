"""Makes a program smaller for as long as it keeps its fault."""

import ast
import re
import time
from collections.abc import Callable, Iterator
from typing import Any

COPY = re.compile(r"^ +(v\d+) = (\w+)\n", re.MULTILINE)


def _without_unused(tree: ast.Module) -> str:
    """Drops the functions and classes that nothing names."""
    while True:
        named = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} | {"Model"}
        used = [node for node in tree.body if getattr(node, "name", "Model") in named]
        if len(used) == len(tree.body):
            return ast.unparse(tree) + "\n"
        tree = ast.Module(used, [])


def _shorter(items: list[Any]) -> Iterator[list[Any]]:
    """Without long runs of items first, and later items before those that they may need."""
    run = len(items)
    while run:
        for end in range(len(items), 0, -run):
            yield items[: max(end - run, 0)] + items[end:]
        run //= 2


def _smaller_blocks(block: list[ast.stmt]) -> Iterator[list[ast.stmt]]:
    last = block[-1:] if isinstance(block[-1], ast.Return) else []
    if not isinstance(block[0], ast.Pass):
        for rest in _shorter(block[: len(block) - len(last)]):
            yield rest + last or [ast.Pass()]
    for index, statement in enumerate(block):
        if isinstance(statement, ast.If | ast.For | ast.While):
            for inner in filter(None, (statement.body, statement.orelse)):
                yield block[:index] + inner + block[index + 1 :]


def _smaller_expressions(expression: Any) -> Iterator[ast.expr]:
    match expression:
        case ast.IfExp(_, body, orelse) | ast.BinOp(body, _, orelse):
            yield from (body, orelse)
        case ast.Call(ast.Name("filled" | "tensor")):  # Weights and inputs stay as they are.
            pass
        case ast.Call(ast.Attribute(value), arguments):
            yield from (value, *arguments[:2])
        case ast.Call(_, operands) | ast.BoolOp(_, operands):
            yield from operands
        case ast.Subscript(value) | ast.UnaryOp(_, value):
            yield value
        case ast.List(items) | ast.Tuple(items) if len(items) > 1:
            yield from (type(expression)(rest) for rest in _shorter(items) if rest)


def _smaller(value: Any, expressions: bool) -> Iterator[Any]:
    if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
        yield from _smaller_blocks(value)
    elif expressions and isinstance(value, list):
        for index, item in enumerate(value):
            for other in _smaller_expressions(item):
                yield [*value[:index], other, *value[index + 1 :]]
    elif expressions:
        yield from _smaller_expressions(value)


def _fields(node: ast.AST) -> Iterator[tuple[ast.AST, str]]:
    """Outer before inner, and later before earlier. It sees the changes that its user makes."""
    for name in node._fields:
        if name not in ("annotation", "returns", "targets") and hasattr(node, name):
            if not isinstance(node, ast.Module):
                yield node, name
            value = getattr(node, name)
            for child in reversed(value) if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from _fields(child)


def shrink(program: str, fails: Callable[[str], bool], seconds: float, keep_uses: bool) -> str:
    """With `keep_uses`, expressions stay whole: mrt need not raise for a result that is unused."""
    deadline = time.monotonic() + seconds
    tried = {program}

    def improves(tree: ast.Module, node: ast.AST, name: str, expressions: bool) -> bool:
        nonlocal program
        original = getattr(node, name)
        for value in _smaller(original, expressions):
            setattr(node, name, value)
            text = _without_unused(tree)
            if text not in tried and time.monotonic() < deadline:
                tried.add(text)
                if fails(text):
                    program = text
                    return True
        setattr(node, name, original)
        return False

    for expressions in (False, not keep_uses, not keep_uses):
        tree = ast.parse(program)
        for node, name in _fields(tree):
            while time.monotonic() < deadline and improves(tree, node, name, expressions):
                pass
    while (copy := COPY.search(program)) and time.monotonic() < deadline:
        shorter = re.sub(rf"\b{copy[1]}\b", copy[2], program.replace(copy[0], ""))
        if not fails(shorter):
            break
        program = shorter
    return program
