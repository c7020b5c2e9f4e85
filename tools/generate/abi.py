"""The list of all that compiled programs rely on. It can only grow."""

from tools.generate.header import Header

PREAMBLE = "# The ABI of mrt.h. tools/generate/bindings.py adds lines; none may change or go.\n"


def entries(header: Header) -> set[str]:
    return (
        {f"function {f.name} {f.prototype()}" for f in header.functions}
        | {f"callback {f.name} {f.prototype()}" for f in header.callbacks}
        | {f"enum {name} {e.name} = {e.value}" for name, enum in header.enums.items() for e in enum}
    )


def render(header: Header, committed: str) -> str:
    current = entries(header)
    lost = sorted(set(committed.removeprefix(PREAMBLE).splitlines()) - current)
    if lost:
        raise ValueError("\n  ".join(["mrt.h breaks the ABI. It no longer has:", *lost]))
    return PREAMBLE + "".join(entry + "\n" for entry in sorted(current))
