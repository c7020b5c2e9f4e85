"""Which operators the sources implement, found as the build finds them."""

from pathlib import Path

from tools.generate import operator_table

OPS = Path(__file__).parents[2] / "cc/ops"


def implemented() -> dict[str, tuple[str, bool]]:
    """For each overload's name: its family, and whether it is derived from another operator."""
    lines = (OPS / "signatures.txt").read_text().splitlines()
    operators = {op.name: op for op in (operator_table.Operator(line) for line in lines[1:])}
    families: dict[str, str] = {}
    for source in sorted(OPS.glob("*/*.cc")):
        operator_table.register(operators, source)
        families = {
            op.symbol: source.parent.name for op in operators.values() if op.symbol
        } | families
    operator_table.derive(list(operators.values()))
    return {
        name: (families[op.symbol], op.form != "kDirect")
        for name, op in operators.items()
        if op.symbol and not op.version
    }
