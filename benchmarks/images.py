"""Times mrt_image_to_tensor against OpenCV's steps for the same work, on one thread.

    tools/setup oracle opencv && tools/bazel build //c_api:libmrt.so
    ~/.cache/mrt/opencv/bin/python -m benchmarks.images

A 1080p frame becomes a normalised float32 [1, 3, 224, 224]. It fails if OpenCV is ever the faster.
"""

import ctypes
import sys
from collections.abc import Callable
from ctypes import byref, c_size_t, c_void_p
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.timing import milliseconds

WIDTH, HEIGHT, SIDE = 1920, 1080, 224
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
FORMATS = {"RGBA": 0, "BGRA": 1, "RGB": 2, "NV21": 5, "YUV420": 6}
FILTERS = {"bilinear": (0, cv2.INTER_LINEAR), "antialiased": (1, cv2.INTER_AREA)}
FLOAT32 = 6

LIBRARY = ctypes.CDLL(str(Path(__file__).parents[1] / "bazel-bin/c_api/libmrt.so"))
LIBRARY.mrt_last_error.restype = ctypes.c_char_p


def call(name: str, *arguments: Any) -> None:
    passed = [a.ctypes if isinstance(a, np.ndarray) else a for a in arguments]
    if getattr(LIBRARY, "mrt_" + name)(*passed) != 0:
        sys.exit(LIBRARY.mrt_last_error().decode())


def new(name: str, *arguments: Any) -> c_void_p:
    handle = c_void_p()
    call(name, *arguments, byref(handle))
    return handle


def make_frame(format_: str) -> tuple[np.ndarray, list[np.ndarray]]:
    """A smooth picture, as OpenCV takes it and as planes."""
    coarse = np.random.default_rng(0).integers(40, 215, (9, 16, 3), np.uint8)
    rgb = cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
    if "RG" in format_ or "GR" in format_:
        frame = rgb if format_ == "RGB" else cv2.cvtColor(rgb, getattr(cv2, "COLOR_RGB2" + format_))
        return frame, [frame]
    frame = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
    u, v = frame[HEIGHT:].reshape(2, -1)
    if format_ == "YUV420":
        return frame, [frame[:HEIGHT], u, v]
    frame[HEIGHT:] = np.stack([v, u], 1).reshape(-1, WIDTH)
    return frame, [frame[:HEIGHT], frame[HEIGHT:]]


def with_mrt(
    planes: list[np.ndarray], format_: str, filter_: str, degrees: int, out: np.ndarray
) -> Callable[[], None]:
    image = new("image_new", FORMATS[format_], WIDTH, HEIGHT)
    for i, plane in enumerate(planes):
        call("image_set_plane", image, i, plane, *map(c_size_t, (plane.nbytes, 0, 0)))
    call("image_set_orientation", image, degrees, False)
    transform = new("transform_new")
    call("transform_set_filter", transform, FILTERS[filter_][0])
    call("transform_set_normalization", transform, MEAN, DEVIATION, c_size_t(3))
    shape = np.array(out.shape, np.int64)
    tensor = new(
        "tensor_borrow", FLOAT32, shape, None, c_size_t(4), out, c_size_t(out.nbytes), None, None
    )
    return partial(call, "image_to_tensor", image, transform, tensor)


def with_opencv(
    frame: np.ndarray, format_: str, filter_: str, degrees: int, out: np.ndarray
) -> Callable[[], None]:
    """In the cheapest order, and into buffers that are reused."""
    codes = {"NV21": cv2.COLOR_YUV2RGB_NV21, "YUV420": cv2.COLOR_YUV2RGB_I420}
    full = np.empty((HEIGHT, WIDTH, 3), np.uint8)
    small = np.empty((SIDE, SIDE, 4 if "A" in format_ else 3), np.uint8)
    turned = np.empty_like(small)
    channels = [np.empty((SIDE, SIDE), np.uint8) for _ in range(small.shape[2])]
    order = [2, 1, 0] if format_ == "BGRA" else [0, 1, 2]
    tables = (np.arange(256, dtype=np.float32) / 255 - MEAN[:, None]) / DEVIATION[:, None]
    steps = list(zip([channels[i] for i in order], tables, out[0], strict=True))

    def run() -> None:
        source = cv2.cvtColor(frame, codes[format_], full) if format_ in codes else frame
        cv2.resize(source, (SIDE, SIDE), small, interpolation=FILTERS[filter_][1])
        cv2.split(
            cv2.rotate(small, cv2.ROTATE_90_CLOCKWISE, turned) if degrees else small, channels
        )
        for channel, table, plane in steps:
            cv2.LUT(channel, table, plane)

    return run


def main() -> None:
    cv2.setNumThreads(1)
    print(f"| Frame | Filter | Turn | mrt, ms | OpenCV {cv2.__version__}, ms | Ratio |")
    print("|---" * 6 + "|")
    slowest = 0.0
    for format_, filter_, degrees in product(FORMATS, FILTERS, (0, 90)):
        frame, planes = make_frame(format_)
        outputs = np.zeros((2, 1, 3, SIDE, SIDE), np.float32)
        ours = with_mrt(planes, format_, filter_, degrees, outputs[0])
        theirs = with_opencv(frame, format_, filter_, degrees, outputs[1])
        # By turns, and the best of each, so that other load on the machine favours neither.
        best = np.min([(milliseconds(ours), milliseconds(theirs)) for _ in range(40)], axis=0)
        levels = np.abs(outputs[0] - outputs[1]).max() * 255 * DEVIATION.max()
        if levels > 4:
            sys.exit(f"The results differ by {levels:.1f} levels.")
        ratio = best[0] / best[1]
        slowest = max(slowest, ratio)
        print(
            f"| {format_} | {filter_} | {degrees} | {best[0]:.2f} | {best[1]:.2f} | {ratio:.2f} |"
        )
    sys.exit("OpenCV was the faster." if slowest >= 1 else 0)


if __name__ == "__main__":
    main()
