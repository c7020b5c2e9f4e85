"""Sessions of mrt that start afresh and end, and conversion to .mrt."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mrt
from tools.conformance.export import loaded, saved
from tools.conformance.library import saved_by_mrt

# Calls a method. Returns its result, and its arguments as it left them.
Caller = Callable[[str, tuple[Any, ...]], tuple[Any, tuple[Any, ...]]]

OPTIONS = mrt.Options(log=lambda level, line: None)  # An app's.
CHECKED = mrt.Options(log=lambda level, line: None, passes={"check_facts": True})


class Runtime:
    def converted(self, model: bytes, path: Path) -> bytes:
        mrt.convert(model, path, OPTIONS)
        return path.read_bytes()

    @contextmanager
    def session(self, model: bytes) -> Iterator[Caller]:
        # Half of the models have the compiler's facts checked, which changes their code.
        session = mrt.load(model, CHECKED if zlib.crc32(model) % 2 else OPTIONS, threads=1).session

        def call(method: str, arguments: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
            given = mrt.load_value(saved(arguments))
            return loaded(saved_by_mrt((session.call_packed(method, *given.items()), given)))

        yield call
