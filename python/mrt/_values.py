"""The values that have no built-in form in Python, and how the extension meets them."""

from __future__ import annotations

import enum
import keyword
import sys
import threading
from collections import namedtuple
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrt import _native
from mrt._enums import DType, Kind
from mrt._errors import Error


@dataclass(frozen=True)
class Device:
    """A `torch.device`."""

    name: str


@dataclass
class Object:
    """An instance of a TorchScript class, such as "__torch__.Box".

    Its attributes go in the order of their class.
    """

    class_name: str
    attributes: dict[str, Any]


@dataclass(frozen=True)
class EnumMember:
    """A member of a TorchScript enum. As an argument, an `enum.Enum` serves too."""

    class_name: str
    value: int | float | str


class Value:
    """Any value, as mrt holds it. It serves wherever the value would, and is not converted again.

    Unlike arrays, its tensors keep their places in the storage that they share.
    """

    def __init__(self, value: Any) -> None:
        self._handle = _native.pack(value)

    def unpack(self) -> Any:
        """Its form in Python, on the same memory."""
        return _native.unpack(self._handle, True)

    def items(self) -> list[Value]:
        """The items of a list or a tuple, the values of a dict, or the attributes of an object."""
        count = _native.value_count(self._handle)
        return [Value(_native.value_item(self._handle, index)) for index in range(count)]


class Quantization(NamedTuple):
    """An element stands for (element - zero point) * scale."""

    scales: Sequence[float]
    zero_points: Sequence[float]
    axis: int | None = None
    """None for one scale. Otherwise there is one for each index of this axis."""


class Tensor(Value):
    """A tensor of any dtype. Results have this form only if NumPy lacks theirs.

    `torch.from_dlpack` takes one without a copy, unless it is quantized.
    """

    def __init__(self, tensor: Any, quantization: Quantization | None = None) -> None:
        """Shares an array's memory. With `quantization`, it is of uint8, int8 or int32."""
        if quantization:
            scales, zero_points, axis = quantization
            axis = -1 if axis is None else axis
            tensor = _native.tensor_new_quantized(tensor, scales, zero_points, axis)
        super().__init__(tensor)
        self._dtype = DType(_native.tensor_dtype(self._handle))

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(_native.tensor_shape(self._handle)[0])

    @property
    def quantization(self) -> Quantization | None:
        if self.dtype not in (DType.QINT8, DType.QUINT8, DType.QINT32):
            return None
        scales, zero_points, axis = _native.tensor_quantization(self._handle)
        return Quantization(scales, zero_points, None if axis == -1 else axis)

    def to(self, dtype: DType) -> Tensor:
        """A row-major copy in another dtype. A quantized tensor is dequantized."""
        return Tensor(_native.tensor_convert(self._handle, dtype))

    def numpy(self) -> NDArray[Any]:
        """An array on the same memory, or a float32 or complex64 copy if NumPy lacks the dtype."""
        if isinstance(array := self.unpack(), np.ndarray):
            return array
        return self.to(DType.COMPLEX64 if self.dtype == DType.COMPLEX32 else DType.FLOAT32).numpy()

    def __dlpack__(
        self,
        *,
        stream: None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("mrt's tensors are on the CPU")
        return _native.to_dlpack((self.to(self.dtype) if copy else self)._handle)

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0  # The CPU.

    def __repr__(self) -> str:
        return f"<mrt.Tensor {self.dtype.name.lower()}{list(self.shape)}>"


def call_operator(name: str, /, *arguments: Any, seed: int = 0) -> Any:
    """Runs one of PyTorch's operators, such as "aten::softmax", outside any model.

    As in PyTorch, a result may be a view of an argument, and "aten::add_" writes to one.
    """
    return unpack(_native.call_operator(name, arguments, seed))


def unpack(handle: _native.Value) -> Any:
    return _native.unpack(handle, True)


def _from_torch(torch: Any, tensor: Any) -> Any:
    if not tensor.is_quantized:
        return _from_dlpack(tensor.detach().resolve_conj().resolve_neg())
    if tensor.qscheme() == torch.per_tensor_affine:
        return Tensor(tensor.int_repr(), Quantization([tensor.q_scale()], [tensor.q_zero_point()]))
    scales, zero_points = tensor.q_per_channel_scales(), tensor.q_per_channel_zero_points()
    quantization = Quantization(scales.tolist(), zero_points.tolist(), tensor.q_per_channel_axis())
    return Tensor(tensor.int_repr(), quantization)


def _from_dlpack(tensor: Any) -> _native.Value:
    try:
        capsule = tensor.__dlpack__(max_version=(1, 0))
    except TypeError:  # It predates versions, as the protocol foresees.
        capsule = tensor.__dlpack__()
    return _native.from_dlpack(capsule)


def _usable_copy(array: NDArray[Any]) -> NDArray[Any]:
    """For negative strides, another byte order, or elements that are not aligned."""
    if array.dtype.name.upper() not in DType.__members__ or array.dtype.kind not in "biufc":
        raise TypeError(f"mrt has no tensors of {array.dtype}")
    return np.array(array, dtype=array.dtype.newbyteorder("="), order="C")


def _simplify(value: Any) -> Any:
    match value:
        case Value():
            return value._handle
        case np.ndarray():
            return _usable_copy(value)
        case np.generic():
            return value.item()
        case Device(name):
            return _native.value_new_device(name)
        case Object(class_name, attributes):
            return _native.value_new_object(class_name, [*attributes], [*attributes.values()])
        case EnumMember(class_name, member_value):
            return _native.value_new_enum_member(class_name, member_value)
        case enum.Enum():
            return value.value
        case Mapping():
            return dict(value)
        case range():
            return list(value)
    if torch := sys.modules.get("torch"):  # Nobody has its objects without it.
        if isinstance(value, torch.Tensor):
            return _from_torch(torch, value)
        if isinstance(value, torch.device):
            return Device(str(value))
    if hasattr(value, "__dlpack__"):
        return _from_dlpack(value)
    raise TypeError(f"mrt has no value of type {type(value).__name__}")


@lru_cache
def _named_tuple(class_name: str, fields: tuple[str, ...]) -> Any:
    name = class_name.rpartition(".")[2]
    is_usable = name.isidentifier() and not keyword.iskeyword(name)
    return namedtuple(name if is_usable else "Result", fields, rename=True)


def _compose(handle: _native.Value, contents: Any) -> Any:
    kind = _native.value_kind(handle)
    if kind == Kind.TENSOR:
        return Tensor(handle)
    if kind == Kind.DEVICE:
        return Device(contents)
    class_name = _native.value_class_name(handle)
    if kind == Kind.ENUM_MEMBER:
        return EnumMember(class_name, contents[0])
    names = tuple(unpack(_native.value_key(handle, index)) for index in range(len(contents)))
    if kind == Kind.TUPLE:  # Bytecode may name the class alone.
        return tuple(contents) if None in names else _named_tuple(class_name, names)(*contents)
    return Object(class_name, {name or str(i): contents[i] for i, name in enumerate(names)})


_native.connect(
    np.ndarray,
    np.asarray,
    _simplify,
    _compose,
    {error.status: error for error in Error.__subclasses__()},
    threading.main_thread().ident or 0,
)
