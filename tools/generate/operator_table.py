"""Writes the C++ table that ties operator signatures to the MRT_OPERATOR symbols of a build.

With a selection, the table refers only to the selected operators, and to what they may become.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from fnmatch import filter as matching
from pathlib import Path

from tools.generate.identities import Rule, rules_of
from tools.generate.operators import COMPILER_TRAITS, Operator, expand, read_operators, statements

# If a selection has a base name that matches each of the patterns, it gets these lines too.
Consequence = tuple[list[str], set[str]]


def base_of(name: str) -> str:
    return name.partition(".")[0]


def read_rules(sources: list[Path]) -> list[Rule]:
    identities = [each for source in sources for each in statements(source, "IDENTITY")]
    return [rule for each in identities for text in expand(each) for rule in rules_of(text)]


def consequences(
    operators: list[Operator], rules: list[Rule], sources: list[Path]
) -> Iterator[Consequence]:
    for source in sources:
        for statement in statements(source, "BECOMES"):
            patterns, _, names = statement.partition(" -> ")
            lines = {name for word in names.split() for name in expand(word)}
            yield from (([pattern], lines) for pattern in expand(patterns))
    for rule in rules:
        if rule.use != "definition":
            names_used = rule.result.operators + rule.condition.operators
            lines = {name if "." in name else name + ".*" for name in names_used}
            yield [base_of(name) for name in rule.pattern.operators], lines
    for op in operators:
        if op.source and not op.outs:
            yield [op.base], {op.source.name.partition("@")[0]}


def closure(lines: set[str], known: list[Consequence]) -> set[str]:
    bases = [base_of(line) for line in lines]
    added = [more for patterns, more in known if all(matching(bases, each) for each in patterns)]
    grown = lines.union(*added)
    return lines if grown == lines else closure(grown, known)


def keep_only(operators: list[Operator], choice: set[str], known: list[Consequence]) -> None:
    compiled = {line[1:] for line in choice if line.startswith("=")}
    written = {line for line in choice if not line.startswith("=")}
    chosen = compiled | closure(written, known)
    unmet = (compiled | written) - {"*"}
    for op in operators:
        lines = {"*", op.base + ".*", op.name.partition("@")[0]}
        if op.symbol:
            unmet -= lines
        if chosen.isdisjoint(lines):
            op.symbol, op.form, op.type_rule = None, "kDirect", None
    if unmet:
        # Not an error: the app may register them, or the code that names them may be dead.
        names = ", ".join(ascii(line.removesuffix(".*")) for line in sorted(unmet))
        print(f"Note: the selection names operators that mrt lacks: {names}", file=sys.stderr)


def check_names(operators: list[Operator], rules: list[Rule]) -> None:
    known = {name for op in operators if op.symbol for name in (op.name, op.base)}
    for rule in rules:
        for name in rule.pattern.operators + rule.result.operators + rule.condition.operators:
            if name.removesuffix(".default") not in known:
                sys.exit(f"an identity names {name}, which is not implemented")


def without_compiler(op: Operator) -> Operator:
    signature = re.sub(f" ({'|'.join(COMPILER_TRAITS)})\\b", "", op.signature)
    return Operator(signature, op.symbol, op.form)


def numbered(symbols: list[str | None]) -> dict[str | None, int]:
    return {
        symbol: number for number, symbol in enumerate([None, *sorted(set(filter(None, symbols)))])
    }


def addresses(template: str, symbols: dict[str | None, int]) -> str:
    return ",\n".join(
        f"&ops::{template}<{json.dumps(each)}>" if each else "nullptr" for each in symbols
    )


def table(operators: list[Operator], rules: list[Rule]) -> Iterator[str]:
    symbols = numbered([op.symbol for op in operators])
    type_rules = numbered([op.type_rule for op in operators])
    yield '#include "cc/ops/call.h"\n#include "cc/ops/define.h"'
    yield '#pragma clang diagnostic ignored "-Wundefined-var-template"'
    yield "namespace mrt {\nnamespace {\nconstexpr char kSignatures[] ="
    yield from (f'{json.dumps(op.signature)} "\\0"' for op in operators)
    yield ";\nconstexpr OperatorTable::Entry kEntries[] = {"
    offset = 0
    for op in operators:
        yield f"{{{offset}, {symbols[op.symbol]}, Form::{op.form}, {type_rules[op.type_rule]}}},"
        offset += len(op.signature) + 1
    yield "};\nconstexpr const Implementation* kImplementations[] = {"
    yield addresses("kImplementation", symbols)
    yield f"}};\nconstexpr const TypeRule* kTypeRules[] = {{{addresses('kTypeRule', type_rules)}}};"
    yield f"constexpr std::array<const char*, {len(rules)}> kIdentities = {{"
    # Those of one operator stay in the order of their source.
    texts = sorted(map(str, rules), key=lambda text: text.split()[0] + " ")
    yield from (f"{json.dumps(text)}," for text in texts)
    derived = "CallDerived" if any(op.form != "kDirect" for op in operators) else "nullptr"
    yield "};\nconstexpr OperatorTable kTable = {kSignatures, kEntries, kImplementations,"
    yield f"{derived}, kTypeRules, kIdentities}};\n}}"
    yield "const OperatorTable& LinkedOperators() { return kTable; }\n}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("signatures", type=Path)
    parser.add_argument("sources", type=Path, nargs="*")
    parser.add_argument("--choice", type=Path, help="as tools/selection/choose.py prints it")
    parser.add_argument("--no-compiler", action="store_true", help="for .mrt files alone")
    options = parser.parse_args()

    operators = read_operators(options.signatures, options.sources)
    rules = read_rules(options.sources)
    check_names(operators, rules)
    if options.choice:
        known = list(consequences(operators, rules, options.sources))
        keep_only(operators, set(options.choice.read_text().splitlines()), known)
    if options.no_compiler:
        operators, rules = [without_compiler(op) for op in operators if op.symbol], []
    print("\n".join(table(operators, rules)))


if __name__ == "__main__":
    main()
