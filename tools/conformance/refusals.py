"""The committed list of the calls that mrt may refuse. Any other refusal fails a run."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

LIST = Path(__file__).with_suffix(".tsv")
MISSING = "an operator is missing"


class Refusal(NamedTuple):
    entry: str
    group: str
    cause: str


def listed() -> Counter[Refusal]:
    """How often a run over all samples meets each."""
    rows = (line.split("\t") for line in LIST.read_text().splitlines()[1:])
    return Counter({Refusal(*key): int(count) for *key, count in rows})


def surprises(met: Counter[Refusal], allowed: Counter[Refusal], is_whole: bool) -> Iterator[str]:
    """A run over some of the samples may meet fewer than are allowed, but a whole one may not."""
    for refusal in sorted(met | allowed):
        count, most = met[refusal], allowed[refusal]
        if count > most or (is_whole and count < most):
            entry, group, cause = refusal
            yield f"{entry}, {group}: {count} refused, and {LIST.name} has {most}: {cause}"
