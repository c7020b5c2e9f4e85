"""Compiles the formulas of MRT_IDENTITY to the notation that cc/passes/identities.cc reads."""

import ast
import json
import re
from dataclasses import dataclass, field

ARROWS = {
    "=>": "canonical",
    "==": "both",
    ":=": "definition",
    "->>": "epilogue",
    "~>": "fusable",
    "<-": "update",
}
WORDS = ("constant", "last")
SIGNS: dict[type[ast.AST], str] = {
    ast.Add: "aten::add",
    ast.Sub: "aten::sub",
    ast.Mult: "aten::mul",
    ast.Div: "aten::div",
    ast.MatMult: "aten::matmul",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.And: "and",
    ast.Or: "or",
}


@dataclass
class Formula:
    """One side of an identity, or its condition."""

    variables: list[str]  # Shared by the parts of an identity.
    operators: list[str] = field(default_factory=list)  # The outermost is first.
    text: str = ""

    def call(self, name: str, operands: list[ast.expr]) -> str:
        if "::" in name:
            self.operators.append(name)
        return f"( {' '.join([name, *map(self.term, operands)])} )"

    def term(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(value=str(text)):
                return json.dumps(text)
            case ast.Constant() | ast.UnaryOp(op=ast.USub()) | ast.Name(id="_" | "inf"):
                return ast.unparse(node)
            case ast.Name(id=name):
                if name not in self.variables:
                    self.variables.append(name)
                return f"${self.variables.index(name)}"
            case ast.List(elts=items):
                return self.call("list", items)
            case ast.Subscript(value=whole, slice=index):
                return self.call("item", [whole, index])
            case ast.BinOp(left=left, op=sign, right=right):
                return self.call(SIGNS[type(sign)], [left, right])
            case ast.Compare(left=left, ops=[relation], comparators=[right]):
                return self.call(SIGNS[type(relation)], [left, right])
            case ast.BoolOp(op=word, values=values):
                return self.call(SIGNS[type(word)], values)
            case ast.Call(func=callee, args=operands, keywords=[]):
                name = ast.unparse(callee).replace("·", "::")
                return self.call(
                    name if "::" in name or name in WORDS else f"aten::{name}", operands
                )
        raise SyntaxError(f"a formula cannot hold {ast.unparse(node)}")


def formula(source: str, variables: list[str]) -> Formula:
    result = Formula(variables)
    result.text = result.term(ast.parse(source.strip().replace("::", "·"), mode="eval").body)
    return result


@dataclass
class Rule:
    use: str
    pattern: Formula
    result: Formula
    condition: Formula

    def __str__(self) -> str:
        root = self.pattern.operators[0].partition(".")[0]
        return f"{root} {self.use} {self.pattern.text} {self.result.text} {self.condition.text}"


def rules_of(identity: str) -> list[Rule]:
    body, _, condition = identity.partition(" where ")
    left, arrow, right = re.split(f" ({'|'.join(ARROWS)}) ", body, maxsplit=1)

    def rule(use: str, pattern: str, result: str) -> Rule:
        variables: list[str] = []
        matched = formula(pattern, variables)
        bound = len(variables)
        made = Rule(
            use, matched, formula(result, variables), formula(condition or "True", variables)
        )
        if variables[bound:]:
            raise SyntaxError(f"nothing gives {variables[bound]} a value in {identity}")
        return made

    if ARROWS[arrow] == "both":
        return [rule("definition", left, right), rule("canonical", right, left)]
    return [rule(ARROWS[arrow], left, right)]
