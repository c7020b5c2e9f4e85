"""Sessions of mrt that start afresh and end, and conversion to .mrt."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from ctypes import CFUNCTYPE, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from tools.conformance.export import loaded, saved
from tools.conformance.library import Library

# Calls a method. Returns its result, and its arguments as it left them.
Caller = Callable[[str, tuple[Any, ...]], tuple[Any, tuple[Any, ...]]]


LogCallback = CFUNCTYPE(None, c_void_p, c_int, c_char_p)
SILENCE = LogCallback(lambda *_: None)


class Runtime(Library):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._options = self._new("options_new")  # An app's, with every pass on.
        self._call("options_set_log", self._options, SILENCE, None, None)

    def _owned(self, stack: ExitStack, kind: str, function: str, *arguments: Any) -> c_void_p:
        handle = self._new(f"{kind}_{function}", *arguments)
        stack.callback(getattr(self._library, f"mrt_{kind}_release"), handle)
        return handle

    def converted(self, model: bytes, path: Path) -> bytes:
        with self._source(model) as source:
            self._call("convert", source, self._options, None, bytes(path), None)
        return path.read_bytes()

    @contextmanager
    def session(self, model: bytes) -> Iterator[Caller]:
        def call(method: str, arguments: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
            with ExitStack() as values, self._source(saved(arguments)) as source:
                given = self._owned(values, "value", "load", source)
                count = len(arguments)
                items = [
                    self._owned(values, "value", "item", given, c_size_t(i)) for i in range(count)
                ]
                result = self._new(
                    "session_call",
                    session,
                    method.encode(),
                    (c_void_p * count)(*items),
                    c_size_t(count),
                )
                values.callback(self._library.mrt_value_release, result)
                both = self._owned(
                    values, "value", "new_tuple", (c_void_p * 2)(result, given), c_size_t(2)
                )
                return loaded(self._saved(both))

        with ExitStack() as handles, self._source(model) as source:
            handle = self._owned(handles, "model", "load", source, self._options)
            session = self._owned(handles, "session", "new", handle, 1)
            yield call
