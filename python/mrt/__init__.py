"""Runs PyTorch Mobile, TorchScript and MegEngine models on the CPU.

    scores = mrt.load("model.ptl")(picture)

NumPy's arrays, and tensors that have DLPack, go in without a copy. Tensors come out as arrays.
"""

from mrt import _native
from mrt._compare import Comparison, LayerDifference, compare
from mrt._enums import (
    Detail,
    DType,
    Event,
    Filter,
    Fit,
    Limit,
    LogLevel,
    ModelFormat,
    OperatorCheck,
    PixelFormat,
    Statistic,
    ValueFormat,
    Weights,
    YuvEncoding,
)
from mrt._errors import (
    CancelledError,
    DeadlineExceededError,
    Error,
    FileError,
    InternalError,
    InvalidArgumentError,
    LimitExceededError,
    MalformedFileError,
    MissingOperatorError,
    ModelRaisedError,
    NotFoundError,
    OutOfMemoryError,
    UnsupportedError,
)
from mrt._files import convert, inspect, load_value, save_value
from mrt._images import Image, Transform
from mrt._model import Model, OperatorRun, Session, Snapshot, load
from mrt._options import Options
from mrt._values import Device, EnumMember, Object, Quantization, Tensor, Value, call_operator

__version__ = _native.version()

__all__ = [
    "CancelledError",
    "Comparison",
    "DType",
    "DeadlineExceededError",
    "Detail",
    "Device",
    "EnumMember",
    "Error",
    "Event",
    "FileError",
    "Filter",
    "Fit",
    "Image",
    "InternalError",
    "InvalidArgumentError",
    "LayerDifference",
    "Limit",
    "LimitExceededError",
    "LogLevel",
    "MalformedFileError",
    "MissingOperatorError",
    "Model",
    "ModelFormat",
    "ModelRaisedError",
    "NotFoundError",
    "Object",
    "OperatorCheck",
    "OperatorRun",
    "Options",
    "OutOfMemoryError",
    "PixelFormat",
    "Quantization",
    "Session",
    "Snapshot",
    "Statistic",
    "Tensor",
    "Transform",
    "UnsupportedError",
    "Value",
    "ValueFormat",
    "Weights",
    "YuvEncoding",
    "call_operator",
    "compare",
    "convert",
    "inspect",
    "load",
    "load_value",
    "save_value",
]

# Tracebacks then show the names to catch them by.
for _error in (Error, *Error.__subclasses__()):
    _error.__module__ = __name__
