"""What each runtime is asked to do."""

from pathlib import Path
from typing import NamedTuple, Protocol

SLOTS = 256  # A token is timed near the end of so many.
PROMPT = 128
TOKENS = 32  # How many are timed.
TEXT = " ".join(f"On day {day} the boat sailed north." for day in range(1, 40))


class Times(NamedTuple):
    """In milliseconds."""

    token: float
    prompt: float


class Runtime(Protocol):
    name: str
    width: str
    file: Path

    def time(self, threads: int) -> Times: ...
