"""Pixels to tensors, by the very code that prepares a camera's frames on a phone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mrt import _native
from mrt._enums import Filter, Fit, PixelFormat, YuvEncoding


class Image:
    """A frame or a bitmap, whose planes are used in place if they are contiguous."""

    def __init__(
        self,
        format: PixelFormat,
        *planes: NDArray[np.uint8],
        degrees: int = 0,
        mirror: bool = False,
        encoding: YuvEncoding = YuvEncoding.BT601_VIDEO,
    ) -> None:
        """Each plane has the shape [height, width] or [height, width, channels].

        A clockwise turn by `degrees`, and then a swap of left and right, make it upright.
        """
        if not planes or any(p.dtype != np.uint8 or p.ndim not in (2, 3) for p in planes):
            raise TypeError("an image's planes are arrays of uint8, of rank 2 or 3")
        # mrt only points to them.
        self._planes = [_native.pack(np.ascontiguousarray(plane)) for plane in planes]
        self._handle = _native.image_new(format, planes[0].shape[1], planes[0].shape[0])
        for index, plane in enumerate(planes):
            pixel_stride = plane[:1, :1].size
            strides = pixel_stride * plane.shape[1], pixel_stride
            _native.image_set_plane(self._handle, index, self._planes[index], *strides)
        _native.image_set_orientation(self._handle, degrees, mirror)
        _native.image_set_yuv_encoding(self._handle, encoding)


@dataclass(frozen=True, kw_only=True)
class Transform:
    """How an image becomes a tensor. By default it is stretched, and gives RGB from 0 to 1."""

    region: tuple[int, int, int, int] = (0, 0, 0, 0)
    """The left, top, width and height of the only part of the upright image to use."""
    fit: Fit = Fit.STRETCH
    fit_size: tuple[int, int] = (0, 0)
    """The width and height to fit, if not the tensor's. It is then centred, and cut or padded."""
    filter: Filter = Filter.BILINEAR
    padding: int = 0
    """The colour around a letterbox, as 0xRRGGBB."""
    mean: Sequence[float] = (0,)
    std: Sequence[float] = (1,)
    """An element is (byte / 255 - mean) / std. Both have one number, or both have three."""
    blue_first: bool = False
    channels_last: bool = False

    def __call__(
        self, image: Image, width: int, height: int, channels: int = 3, dtype: DTypeLike = "float32"
    ) -> NDArray[Any]:
        """A batch of one, with 3 channels or 1 of grey. uint8 gives the bytes themselves."""
        shape = (height, width, channels) if self.channels_last else (channels, height, width)
        tensor = np.empty((1, *shape), np.dtype(dtype).name)
        _native.image_to_tensor(image._handle, self._handle(), tensor)
        return tensor

    def placement(self, image: Image, width: int, height: int) -> tuple[int, int, int, int]:
        """The left, top, width and height of the image in such a tensor: for mapping boxes back."""
        return _native.image_placement(image._handle, self._handle(), width, height)

    def _handle(self) -> _native.Transform:
        handle = _native.transform_new()
        _native.transform_set_region(handle, *self.region)
        _native.transform_set_fit(handle, self.fit, *self.fit_size)
        _native.transform_set_filter(handle, self.filter)
        _native.transform_set_padding(handle, self.padding)
        _native.transform_set_normalization(handle, self.mean, self.std)
        _native.transform_set_channels(handle, self.blue_first, self.channels_last)
        return handle
