"""Which operators the sources implement, found as the build finds them."""

from pathlib import Path

from tools.generate.operators import read_operators, statements

OPS = Path(__file__).parents[2] / "cc/ops"


def implemented() -> dict[str, tuple[str, bool]]:
    """For each overload's name: its family, and whether it is derived from another operator."""
    sources = sorted(OPS.glob("*/*.cc"))
    families = {name: path.parent.name for path in sources for name in statements(path, "OPERATOR")}
    return {
        op.name: (families[op.symbol], op.form != "kDirect")
        for op in read_operators(OPS / "signatures.txt", sources)
        if op.symbol and not op.version
    }
