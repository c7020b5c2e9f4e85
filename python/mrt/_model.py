"""Models, and the sessions that run them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from mrt import _native
from mrt._enums import Statistic
from mrt._errors import InvalidArgumentError
from mrt._files import Source, open_source
from mrt._options import Options
from mrt._values import Value, unpack


def load(source: Source, options: Options | None = None, *, threads: int = 0) -> Model:
    """Loads a model of any format from a path, bytes or a binary file.

    A path is mapped, so its file must not be rewritten while the model lives, unless `options.copy`
    is set. `threads` is for the model's own session; 0 means one for each fast core.
    """
    with (options or Options())._open() as handle:
        return Model(_Code(_native.model_load(open_source(source), handle)), threads)


class _Code:
    """What a model shares with its sessions."""

    def __init__(self, handle: _native.Model) -> None:
        self.handle = handle
        count = _native.model_method_count(handle)
        self.methods = tuple(_native.model_method_name(handle, index) for index in range(count))
        self._descriptions: dict[str, dict[str, Any]] = {}

    def bind(self, method: str, given: tuple[Any, ...], keywords: dict[str, Any]) -> list[Any]:
        """Puts the keywords, and the defaults before them, in their positions."""
        if method not in self._descriptions:
            # Read-only, since a method may write to a default.
            description = _native.model_describe_method(self.handle, method)
            self._descriptions[method] = _native.unpack(description, False)
        signature = self._descriptions[method]["signature"]
        parameters = self._descriptions[method]["parameters"]
        arguments = list(given)
        if unused := keywords.keys() - {
            parameter["name"] for parameter in parameters[len(given) :]
        }:
            name = min(unused)
            is_known = any(parameter["name"] == name for parameter in parameters)
            fault = "was given twice" if is_known else "is unknown"
            raise InvalidArgumentError(f"the argument {name} {fault}: {signature}")
        for parameter in parameters[len(given) :]:
            name = parameter["name"]
            if name in keywords:
                arguments.append(keywords[name])
            elif "default" in parameter:
                arguments.append(parameter["default"])
            else:
                raise InvalidArgumentError(f"the argument {name} is missing: {signature}")
        return arguments


class Model:
    """Code and weights, from `load`. Calling it runs `forward`; other methods go by their names."""

    session: Session
    """The one that the model's own calls use."""

    def __init__(self, code: _Code, threads: int) -> None:
        self._code = code
        self.session = Session(self, threads)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return _native.unpack(self.session._run("forward", arguments, keywords), True)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if "_code" not in vars(self) or name not in self.methods:  # `copy` asks an empty model.
            raise AttributeError(f"the model has no method named {name}")
        return partial(self.session.call, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.methods]

    def __repr__(self) -> str:
        return f"<mrt.Model with the methods {list(self.methods)}>"

    @property
    def methods(self) -> tuple[str, ...]:
        """Their names, with `forward` first."""
        return self._code.methods

    @property
    def metadata(self) -> dict[str, str]:
        """What was set when the model was converted."""
        return unpack(_native.model_metadata(self._code.handle))

    @property
    def warnings(self) -> list[str]:
        """On what has loaded but may not do what you expect, such as live dropout."""
        return unpack(_native.model_warnings(self._code.handle))

    @property
    def has_state(self) -> bool:
        """Whether a call may change what later calls in its session see."""
        return _native.model_has_state(self._code.handle)

    def describe(self, method: str = "forward") -> dict[str, Any]:
        """Its "name", "signature", "result", and "parameters" with "name", "type" and "default"."""
        return unpack(_native.model_describe_method(self._code.handle, method))

    def graph(self, method: str = "forward") -> str:
        """The method as it runs, after optimisation, for people to read."""
        return unpack(_native.model_print_method(self._code.handle, method))

    def weights(self) -> list[dict[str, Any]]:
        """The "bytes" of each "layer" and "dtype", as the model holds them."""
        return unpack(_native.model_weights(self._code.handle))

    def extra_file(self, name: str) -> bytes:
        """One of the `_extra_files` that the model was saved with."""
        return _native.model_extra_file(self._code.handle, name)


class OperatorRun(NamedTuple):
    """One operator of a watched call. The times are on a steady clock."""

    operator: str
    layers: list[str]
    """The path of its module, or one for each layer that it has fused. "" is the root."""
    result_module: str
    """That of the last operator that was fused into it, such as an activation."""
    arguments: str
    shapes: str
    """Its results, in short."""
    operations: float
    """The multiplications and additions of a product, a convolution or an attention, or else 0."""
    start_ns: int
    end_ns: int
    results: list[Any] | None = None
    """Read-only copies, if they were asked for."""

    @property
    def milliseconds(self) -> float:
        return (self.end_ns - self.start_ns) / 1e6


class _Relay:
    """One for each session, whose handle keeps every callback that it was ever given."""

    watcher: Callable[[OperatorRun], object] | None = None

    def __call__(self, step: dict[str, Any]) -> None:
        if self.watcher is not None:
            self.watcher(OperatorRun(**step))


class Snapshot:
    """A session's state at one moment, from `Session.save`. It never changes."""

    def __init__(self, handle: _native.Snapshot) -> None:
        self._handle = handle


class Session:
    """A model's state, working memory and threads. Calling it runs `forward`.

    Calls release the GIL. Those on one session take turns, so give each thread its own to run in
    parallel. Ctrl-C ends a call on the main thread.
    """

    def __init__(self, model: Model, threads: int = 0) -> None:
        """`threads` counts the caller's; 0 means one for each fast core."""
        self._start(model._code, threads)

    def _start(self, code: _Code, threads: int) -> None:
        self._code = code
        self._handle = _native.session_new(self._code.handle, threads)
        self._relay = _Relay()
        # While a call waited for mrt's own lock, Ctrl-C would cancel the one that holds it.
        self._turn = threading.RLock()

    def _run(self, method: str, given: tuple[Any, ...], keywords: dict[str, Any]) -> _native.Value:
        arguments = self._code.bind(method, given, keywords) if keywords else given
        with self._turn:
            return _native.session_call(self._handle, method, arguments)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return _native.unpack(self._run("forward", arguments, keywords), True)

    def call(self, method: str, /, *arguments: Any, **keywords: Any) -> Any:
        """Runs a method. One that writes to its argument writes to your array."""
        return _native.unpack(self._run(method, arguments, keywords), True)

    def call_packed(self, method: str, /, *arguments: Any, **keywords: Any) -> Value:
        """As `call`, for a result that only goes on to another call or to a file."""
        return Value(self._run(method, arguments, keywords))

    def get_attribute(self, name: str) -> Any:
        """A copy of an attribute, by a dotted name such as "encoder.gain"."""
        with self._turn:
            return unpack(_native.session_get_attribute(self._handle, name))

    def set_attribute(self, name: str, value: Any) -> None:
        """Gives the attribute a copy of the value, in this session alone and until it is reset."""
        _native.session_set_attribute(self._handle, name, value)

    def configure(
        self,
        *,
        timeout: float | None = None,
        seed: int | None = None,
        keep_strides: bool | None = None,
        half_precision: bool | None = None,
    ) -> None:
        """Changes the settings that are given, for later calls.

        Args:
            timeout: in seconds, for each call. 0, as at first, means none.
            seed: of random operators, which is 0 at first. They do not draw PyTorch's numbers.
            keep_strides: results keep the layout that they were computed in, and not row-major.
            half_precision: layers may multiply in 16-bit floats, on CPUs that are faster at it.
        """
        if timeout is not None:
            _native.session_set_timeout(self._handle, timeout)
        if seed is not None:
            _native.session_set_seed(self._handle, seed)
        if keep_strides is not None:
            _native.session_set_keep_strides(self._handle, keep_strides)
        if half_precision is not None:
            _native.session_set_half_precision(self._handle, half_precision)

    def cancel(self) -> None:
        """From any thread: the call that is running, if there is one, raises CancelledError."""
        _native.session_cancel(self._handle)

    def reset(self) -> None:
        """Puts the attributes back to how the file has them."""
        _native.session_reset(self._handle)

    def save(self) -> Snapshot:
        """The attributes as they are now. No tensor is copied until a call writes to it."""
        with self._turn:
            return Snapshot(_native.session_save(self._handle))

    def restore(self, snapshot: Snapshot) -> None:
        """Goes back to a snapshot, which may be from any session of the same model."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"expected a Snapshot, not {type(snapshot).__name__}")
        _native.session_restore(self._handle, snapshot._handle)

    def fork(self, threads: int = 0) -> Session:
        """A new session with this one's state, and the default settings."""
        fork = Session.__new__(Session)
        fork._start(self._code, threads)
        fork.restore(self.save())
        return fork

    def trim(self) -> None:
        """Returns the memory that is kept for later calls to the system."""
        _native.session_trim(self._handle)

    def statistic(self, statistic: Statistic) -> int:
        """A figure on the session's memory."""
        return _native.session_statistic(self._handle, statistic)

    @contextmanager
    def watch(
        self, watcher: Callable[[OperatorRun], object], *, results: bool = False
    ) -> Iterator[None]:
        """Calls `watcher` after each operator during the block. What it raises ends the call."""
        if self._relay.watcher is not None:
            raise InvalidArgumentError("the session is being watched or profiled already")
        _native.session_set_watcher(self._handle, results, self._relay)
        self._relay.watcher = watcher
        try:
            yield
        finally:
            self._relay.watcher = None
            _native.session_set_watcher(self._handle, False, None)

    @contextmanager
    def profile(self, *, results: bool = False) -> Iterator[list[OperatorRun]]:
        """Gives a list, which collects the operators that run during the block."""
        runs: list[OperatorRun] = []
        with self.watch(runs.append, results=results):
            yield runs
