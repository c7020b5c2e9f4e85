"""Which operators the sources implement, found as the build finds them."""

from functools import cache
from pathlib import Path

from tools.generate.operators import Operator, read_operators, statements

OPS = Path(__file__).parents[2] / "cc/ops"
SOURCES = sorted(OPS.glob("*/*.cc"))


@cache
def operators() -> list[Operator]:
    return read_operators(OPS / "signatures.txt", SOURCES)


def implemented() -> dict[str, tuple[str, bool]]:
    """For each overload's name: its family, and whether it is derived from another operator."""
    families = {name: path.parent.name for path in SOURCES for name in statements(path, "OPERATOR")}
    return {
        op.name: (families[op.symbol], op.form != "kDirect")
        for op in operators()
        if op.symbol and not op.version
    }
