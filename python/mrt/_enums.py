"""Written from mrt.h by tools/generate/bindings.py. Do not edit."""

from enum import IntEnum


class Kind(IntEnum):
    NONE = 0
    BOOL = 1
    INT = 2
    FLOAT = 3
    COMPLEX = 4
    STRING = 5
    DEVICE = 6
    TENSOR = 7
    LIST = 8
    TUPLE = 9
    DICT = 10
    OBJECT = 11
    ENUM_MEMBER = 12


class DType(IntEnum):
    UINT8 = 0
    INT8 = 1
    INT16 = 2
    INT32 = 3
    INT64 = 4
    FLOAT16 = 5
    FLOAT32 = 6
    FLOAT64 = 7
    COMPLEX32 = 8
    COMPLEX64 = 9
    COMPLEX128 = 10
    BOOL = 11
    """One byte each, 0 or 1."""
    QINT8 = 12
    QUINT8 = 13
    QINT32 = 14
    BFLOAT16 = 15


class PixelFormat(IntEnum):
    RGBA = 0
    """Android's ARGB_8888 bitmaps."""
    BGRA = 1
    """Core Video's 32BGRA."""
    RGB = 2
    GRAY = 3
    NV12 = 4
    """A plane of Y, and one of U and V in pairs: Core Video's BiPlanar."""
    NV21 = 5
    """A plane of Y, and one of V and U in pairs."""
    YUV420 = 6
    """Planes of Y, U and V, which may overlap: Android's YUV_420_888."""


class YuvEncoding(IntEnum):
    BT601_VIDEO = 0
    """The default, with the colours of PyTorch's TensorImageUtils."""
    BT601_FULL = 1
    """As in JPEG."""
    BT709_VIDEO = 2
    BT709_FULL = 3


class Fit(IntEnum):
    STRETCH = 0
    """To just that size."""
    CROP = 1
    """In proportion, to cover it."""
    LETTERBOX = 2
    """In proportion, to lie inside it."""


class Filter(IntEnum):
    BILINEAR = 0
    """Of four pixels, as OpenCV's INTER_LINEAR."""
    ANTIALIASED = 1
    """Of all that a pixel covers, as PIL's BILINEAR and torchvision."""
    NEAREST = 2
    """The one under a pixel's centre."""


class ValueFormat(IntEnum):
    PT = 0
    """For torch.load. An object becomes a dict, and an enum member its value."""
    NPY = 1
    """For numpy.load. One tensor."""


class Limit(IntEnum):
    MODEL_MEMORY = 0
    """Bytes of tensors made at load. Half the device's memory."""
    SESSION_MEMORY = 1
    """Bytes of each session's values and live results. The same."""
    CALL_DEPTH = 2
    """1,000"""
    GRAPH_SIZE = 3
    """Operations in a method, with its calls inlined. 2,000,000"""
    INFLATED_BYTES = 4
    """Of all the compressed records in an archive. 4 GiB"""
    LOAD_STEPS = 5
    """Loop turns and calls in __setstate__ methods. 10,000,000"""
    LOAD_MILLISECONDS = 6
    """In those methods. 30,000"""


class OperatorCheck(IntEnum):
    FORWARD = 0
    """At load, if a live branch of `forward` has it. The default."""
    EVERYTHING = 1
    """At load, wherever it is."""
    WHEN_REACHED = 2
    """Only when a call gets to it."""


class LogLevel(IntEnum):
    INFO = 0
    """What a model prints."""
    WARNING = 1
    """Each of mrt_model_warnings, during the load."""


class Event(IntEnum):
    LOAD_STARTED = 0
    LOAD_ENDED = 1
    LOAD_FAILED = 2
    CALL_STARTED = 3
    CALL_ENDED = 4
    CALL_FAILED = 5


class ModelFormat(IntEnum):
    MRT = 0
    """Compiled, with packed weights. It runs on every CPU."""
    MGE = 1
    """A MegEngine graph."""


class Detail(IntEnum):
    SOURCE_LOCATIONS = 0
    OPERATOR_NAMES = 1
    VARIABLE_NAMES = 2
    WEIGHT_NAMES = 3


class Weights(IntEnum):
    UNCHANGED = 0
    FLOAT16 = 1
    INT8 = 2
    INT4 = 3


class Statistic(IntEnum):
    LIVE_BYTES = 0
    """In tensors, those of live results too."""
    PEAK_LIVE_BYTES = 1
    CACHED_BYTES = 2
    """Kept for later calls."""
    SYSTEM_ALLOCATIONS = 3
    """Times that the system was asked for a tensor's memory."""
