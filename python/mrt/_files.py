"""Inspecting and converting models' files, and values in files."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import IO, Any, Literal

import numpy as np

from mrt import _native
from mrt._enums import Detail, ModelFormat, ValueFormat, Weights
from mrt._options import Options
from mrt._values import Value, unpack

Path = str | os.PathLike[str]
Source = Path | bytes | bytearray | memoryview | IO[bytes]

_LARGEST_READ = 1 << 20


def open_source(source: Source) -> _native.Source:
    if isinstance(source, str | os.PathLike):
        return _native.source_open_path(os.fsdecode(source))
    if isinstance(source, bytes):
        return _native.source_borrow_memory(np.frombuffer(source, np.uint8))
    if isinstance(source, bytearray | memoryview):  # These may change later.
        return _native.source_copy_memory(np.frombuffer(source, np.uint8))
    if not hasattr(source, "read"):
        raise TypeError(f"expected a path, bytes or a binary file, not {type(source).__name__}")
    return _native.source_read(lambda capacity: source.read(min(capacity, _LARGEST_READ)), 0)


def inspect(source: Source, options: Options | None = None) -> dict[str, Any]:
    """Describes a model's file without running its code. The keys are those of `mrt_inspect`."""
    with (options or Options())._open() as handle:
        return unpack(_native.inspect(open_source(source), handle))


def convert(
    source: Source,
    output: Path,
    options: Options | None = None,
    *,
    format: ModelFormat | None = None,
    weights: Weights | Literal["float16", "int8", "int4"] = Weights.UNCHANGED,
    keep_layers: Iterable[str] = (),
    example_inputs: Sequence[Any] | None = None,
    output_aliases: Mapping[str, str] | None = None,
    metadata: Mapping[str, str] | None = None,
    strip: Iterable[Detail] = (),
    prefer_size: bool = False,
    progress: Callable[[str, int, int], object] | None = None,
) -> dict[str, Any]:
    """Writes a model in another format, and reports on it. A failure leaves an older file whole.

    Args:
        format: by default MGE if `output` ends in .mge, and otherwise MRT.
        weights: for MRT, what to round the weights of layers to. The report then has "layers".
        keep_layers: patterns, such as "layers.*.mlp", of the modules not to round.
        example_inputs: for MGE, the arguments of `forward` to fix the graph for.
        output_aliases: for MGE, further names, each with the output that it stands for.
        metadata: added to the model's own.
        strip: what to leave out.
        prefer_size: stores a weight once even if it is needed both packed and plain.
        progress: gets a stage's name, how much of it is done, and of how much.
    """
    path = os.fsdecode(output)
    if format is None:
        format = ModelFormat.MGE if path.endswith(".mge") else ModelFormat.MRT
    conversion = _native.conversion_new(format)
    if isinstance(weights, str):
        if weights.upper() not in Weights.__members__:
            raise ValueError(f"weights can be float16, int8 or int4, not {weights!r}")
        weights = Weights[weights.upper()]
    _native.conversion_set_weights(conversion, weights)
    for pattern in [keep_layers] if isinstance(keep_layers, str) else keep_layers:
        _native.conversion_add_kept_layers(conversion, pattern)
    if example_inputs is not None:
        if not isinstance(example_inputs, list | tuple):  # An array would give its rows.
            raise TypeError("example_inputs is a list of arguments")
        _native.conversion_set_example_inputs(conversion, example_inputs)
    for alias, name in (output_aliases or {}).items():
        _native.conversion_add_output_alias(conversion, alias, name)
    for key, text in (metadata or {}).items():
        _native.conversion_set_metadata(conversion, key, text)
    for detail in strip:
        _native.conversion_set_keep(conversion, detail, False)
    _native.conversion_set_prefer_size(conversion, prefer_size)
    _native.conversion_set_progress(conversion, progress)
    with (options or Options())._open() as handle:
        return unpack(_native.convert(open_source(source), handle, conversion, path))


def load_value(source: Source) -> Value:
    """Reads what `torch.save`, `numpy.save` or `numpy.savez` wrote. No code in the file is run."""
    return Value(_native.value_load(open_source(source)))


def save_value(value: Any, file: Path | IO[bytes], format: ValueFormat = ValueFormat.PT) -> None:
    """Writes a value for `torch.load`, or one tensor for `numpy.load`."""
    if isinstance(file, str | os.PathLike):
        _native.value_save(value, format, os.fsdecode(file))
    else:
        _native.value_write(value, format, file.write)
