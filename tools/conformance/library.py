"""Runs a model on saved arguments, which keep their strides and offsets that way."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import mrt

MrtError = mrt.Error
INTERNAL = mrt.InternalError.status
MISSING_OPERATOR = mrt.MissingOperatorError.status
UNSUPPORTED = mrt.UnsupportedError.status

OPTIONS = mrt.Options(
    log=lambda level, line: None,
    operator_check=mrt.OperatorCheck.WHEN_REACHED,
    passes={"result_layout": False, "check_facts": True},
)


def saved_by_mrt(value: Any) -> bytes:
    file = io.BytesIO()
    mrt.save_value(value, file)
    return file.getvalue()


class Library:
    """Models stay loaded until the process ends."""

    def __init__(self) -> None:
        self._sessions: dict[bytes, mrt.Session] = {}

    def _session(self, model: bytes) -> mrt.Session:
        if model not in self._sessions:
            self._sessions[model] = mrt.load(model, OPTIONS, threads=1).session
            self._sessions[model].configure(keep_strides=True)
        return self._sessions[model]

    @contextmanager
    def prepared(self, model: bytes, arguments: bytes) -> Iterator[Callable[[], mrt.Value]]:
        """A function that makes the call."""
        session, items = self._session(model), mrt.load_value(arguments).items()
        yield lambda: session.call_packed("forward", *items)

    def cancel(self, model: bytes) -> None:
        self._session(model).cancel()

    def trim(self, model: bytes) -> None:
        self._session(model).trim()

    def run(self, model: bytes, arguments: bytes) -> bytes:
        """The arguments, a tuple, and the result are as torch.save writes them."""
        with self.prepared(model, arguments) as call:
            return saved_by_mrt(call())
