"""How to load a model."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from mrt import _native
from mrt._enums import Event, Limit, LogLevel, OperatorCheck

# One parameter of a schema: up to a comma that is in no brackets and no quotes.
_PARAMETER = re.compile(r"""(?:\([^)]*\)|\[[^\]]*\]|"[^"]*"|'[^']*'|[^,])+""")


def _operator(schema: str, function: Callable[..., Any]) -> Callable[[list[_native.Value]], Any]:
    """Arguments may be the model's own weights, so only those marked `(a!)` can be written."""
    parameters = _PARAMETER.findall(schema.partition("(")[2])
    written = ["!" in text.partition("=")[0] for text in parameters if text.strip() != "*"]
    return lambda arguments: function(*map(_native.unpack, arguments, written))


@dataclass(frozen=True, kw_only=True)
class Options:
    """For `load`, `inspect` and `convert`.

    Callbacks run on the thread of the load or the call, which raises whatever they raise.
    """

    eval: bool = False
    """Runs the model as after PyTorch's eval(), and not as it was saved."""
    copy: bool = False
    """Copies the file at load, so that it may be rewritten while the model lives."""
    prefer_source: bool = False
    """Runs the TorchScript source in a file that has bytecode too."""
    verify_checksums: bool = False
    """Reads the whole file at load, and refuses it unless its checksums match."""
    half_precision: bool = False
    """On ARMv8.2 and later, layers compute in 16-bit floats, and keep their results so."""
    operator_check: OperatorCheck = OperatorCheck.FORWARD
    """When an operator that mrt lacks is an error."""
    timeout: float | None = None
    """In seconds, for each load, inspection or conversion."""
    limits: Mapping[Limit, int] = field(default_factory=dict)
    """Bounds on what a model may use, in place of the defaults."""
    passes: Mapping[str, bool] = field(default_factory=dict)
    """Switches optimisations, or "all", on or off, in this order."""
    keep_attributes: Sequence[str] = ()
    """Stay out of the compiled code, so that they can be set cheaply, and in a .mrt file."""
    operators: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """Functions by their schemas, such as "my::scale(Tensor x, float k=2.) -> Tensor".

    Each gets all its arguments by position, and returns a tuple for several results.
    """
    replace_weight: Callable[[str, Any], Any] | None = None
    """Sees each named weight, and returns None or another of the same dtype and shape."""
    log: Callable[[LogLevel, str], object] | None = None
    """Gets warnings, and what the model prints, in place of standard error."""
    observer: Callable[[Event, dict[str, Any]], object] | None = None
    """Hears of the start and the end of each load and call."""

    _in_use: set[_native.Options] = field(
        default_factory=set, init=False, repr=False, compare=False
    )

    def cancel(self) -> None:
        """From any thread: ends the work that is using these options now."""
        for handle in self._in_use.copy():
            _native.options_cancel(handle)

    @contextmanager
    def _open(self) -> Iterator[_native.Options]:
        """A new handle for each use, since one that was cancelled stays so."""
        handle = _native.options_new()
        self._apply_settings(handle)
        self._apply_callbacks(handle)
        self._in_use.add(handle)
        try:
            yield handle
        finally:
            self._in_use.remove(handle)

    def _apply_settings(self, handle: _native.Options) -> None:
        _native.options_set_eval(handle, self.eval)
        _native.options_set_copy(handle, self.copy)
        _native.options_set_prefer_source(handle, self.prefer_source)
        _native.options_set_verify_checksums(handle, self.verify_checksums)
        _native.options_set_half_precision(handle, self.half_precision)
        _native.options_set_operator_check(handle, self.operator_check)
        _native.options_set_timeout(handle, self.timeout or 0)
        for limit, value in self.limits.items():
            _native.options_set_limit(handle, limit, value)
        for name, enabled in self.passes.items():
            _native.options_set_pass(handle, name, enabled)
        if isinstance(self.keep_attributes, str):
            raise TypeError("keep_attributes is a list of names, not one name")
        for name in self.keep_attributes:
            _native.options_keep_attribute(handle, name)

    def _apply_callbacks(self, handle: _native.Options) -> None:
        for schema, function in self.operators.items():
            _native.options_add_operator(handle, schema, _operator(schema, function))
        _native.options_set_weight_callback(handle, self.replace_weight)
        if (log := self.log) is not None:
            _native.options_set_log(handle, lambda level, line: log(LogLevel(level), line))
        if (observer := self.observer) is not None:
            _native.options_set_observer(handle, lambda event, facts: observer(Event(event), facts))
