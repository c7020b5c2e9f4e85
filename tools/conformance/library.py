"""The little of c_api/mrt.h that runs a model on saved arguments."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path
from typing import Any

UNSUPPORTED, MISSING_OPERATOR, INTERNAL = 4, 5, 12
CHECK_WHEN_REACHED = 2
FORMAT_PT = 0
WriteCallback = ctypes.CFUNCTYPE(ctypes.c_int, c_void_p, c_void_p, c_size_t)


class MrtError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Library:
    """Models stay loaded until the process ends."""

    def __init__(self, path: Path) -> None:
        self._library = ctypes.CDLL(str(path.resolve()))
        self._library.mrt_last_error.restype = ctypes.c_char_p
        self._options = self._new("options_new")
        self._call("options_set_operator_check", self._options, CHECK_WHEN_REACHED)
        self._call("options_set_pass", self._options, b"result_layout", False)
        self._sessions: dict[bytes, c_void_p] = {}

    def _call(self, function: str, *arguments: Any) -> None:
        if status := getattr(self._library, f"mrt_{function}")(*arguments):
            raise MrtError(status, self._library.mrt_last_error().decode())

    def _new(self, function: str, *arguments: Any) -> c_void_p:
        handle = c_void_p()
        self._call(function, *arguments, byref(handle))
        return handle

    @contextmanager
    def _source(self, contents: bytes) -> Iterator[c_void_p]:
        source = self._new("source_copy_memory", contents, c_size_t(len(contents)))
        try:
            yield source
        finally:
            self._library.mrt_source_release(source)

    def _session(self, model: bytes) -> c_void_p:
        if model not in self._sessions:
            with self._source(model) as source:
                handle = self._new("model_load", source, self._options)
            self._sessions[model] = self._new("session_new", handle, 1)
            self._call("session_set_keep_strides", self._sessions[model], True)
        return self._sessions[model]

    def _saved(self, value: c_void_p) -> bytes:
        contents = bytearray()

        def write(_: int, data: int, size: int) -> int:
            contents.extend(ctypes.string_at(data, size))
            return 0

        self._call("value_write", value, FORMAT_PT, WriteCallback(write), None)
        return bytes(contents)

    @contextmanager
    def prepared(self, model: bytes, arguments: bytes) -> Iterator[Callable[[], c_void_p]]:
        """A function that makes the call. Its results live as long as the block."""
        session = self._session(model)
        values: list[c_void_p] = []
        try:
            with self._source(arguments) as source:
                values.append(self._new("value_load", source))
            count = c_size_t()
            self._call("value_count", values[0], byref(count))
            values += (self._new("value_item", values[0], c_size_t(i)) for i in range(count.value))
            items = (c_void_p * count.value)(*values[1:])

            def call() -> c_void_p:
                values.append(self._new("session_call", session, b"forward", items, count))
                return values[-1]

            yield call
        finally:
            for value in values:
                self._library.mrt_value_release(value)

    def cancel(self, model: bytes) -> None:
        self._call("session_cancel", self._session(model))

    def trim(self, model: bytes) -> None:
        self._call("session_trim", self._session(model))

    def run(self, model: bytes, arguments: bytes) -> bytes:
        """The arguments, a tuple, and the result are as torch.save writes them."""
        with self.prepared(model, arguments) as call:
            return self._saved(call())
