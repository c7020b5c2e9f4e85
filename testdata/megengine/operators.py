"""Graphs with one output for each use of an operator. Each takes two inputs of SHAPE."""

from collections.abc import Iterator
from typing import Any

import megengine.functional as F
import numpy as np
from megengine import Tensor
from megengine.core._imperative_rt.core2 import apply
from megengine.core.ops import builtin
from megengine.core.tensor import dtype

SHAPE = (2, 4, 5, 6)
Outputs = Iterator[tuple[str, Tensor]]


def call(operator: Any, *inputs: Tensor) -> Tensor:
    return apply(operator, *inputs)[0]


def weight(*shape: int) -> Tensor:
    return Tensor(np.random.randn(*shape).astype(np.float32))


def ints(*values: int) -> Tensor:
    return Tensor(values, dtype=np.int32)


def elementwise(a: Tensor, b: Tensor) -> Outputs:
    x, y = a[0, 0, :3] * 3, b[0, 0, 0] * 3
    unit, positive, halves = F.tanh(x) * 0.9, F.abs(x) + 1.25, F.floor(x * 2) / 2
    i, j = (x * 9).astype("int32"), (y * 2).astype("int32") * 2 + 1
    modes = {
        "relu abs ceil cos exp expm1 floor negate sigmoid sin tanh fast_tanh erf erfc h_swish "
        "silu gelu sinh cosh asinh softplus relu6 hsigmoid logsigmoid square sign": [x],
        "acos asin atanh erfinv tan": [unit],
        "log log1p acosh sqrt": [positive],
        "erfcinv": [unit + 1],
        "round": [halves],
        "add floor_div max min mod mul sub switch_gt0 true_div log_sum_exp fuse_add_relu "
        "fuse_add_sigmoid fuse_add_tanh fuse_add_h_swish atan2 prelu": [x, y],
        "pow": [positive, y],
        "lt leq eq": [halves, F.floor(y)],
        "cond_leq_mov cond_lt_mov fuse_mul_add3": [halves, F.floor(y), x],
        "clip": [x, -positive, unit],
        "fuse_mul_add4": [x, y, unit, y * y],
        "add sub mul floor_div mod max min lt leq eq switch_gt0 fuse_add_relu": [i, j],
        "relu abs negate relu6 sign square": [i],
        "shl shr": [i, F.abs(j)],
        "rmulh": [(i << 23) + j, (j << 26) + i],
        "and or xor": [x > 0, y > 0],
        "not": [x > 0],
    }
    for names, inputs in modes.items():
        for name in names.split():
            result = call(builtin.Elemwise(name), *inputs)
            yield f"{name}_{np.dtype(inputs[0].dtype).name}", result
    for name in ("eq", "neq", "lt", "leq"):
        yield f"is_{name}", call(builtin.ElemwiseMultiType(name, "bool"), halves, F.floor(y))
    yield "isnan", F.isnan(F.log(x))
    yield "isinf", F.isinf(1 / F.ceil(x / 9))
    yield "powc", positive**-1.5
    yield "where", F.where(x > 0, x, unit)
    for name in ("uint8", "int8", "int16", "float16", "bool"):
        yield f"to_{name}", (F.abs(halves) * 3.3).astype(name)


def indexing(a: Tensor, b: Tensor) -> Outputs:
    picks = F.argmax(b[0, :3, 0, :4], 1)
    keys: dict[str, Any] = {
        "slice": np.s_[1:, :, -4:100:2],
        "backwards": np.s_[0, ::-1, 3:0:-2, -2::-3],
        "element": np.s_[1, -1, 2, 3],
        "from_the_end": np.s_[0, ..., 1, -2],
        "computed": np.s_[0, picks[0] :, picks[1]],
        "vector": np.s_[:, ints(3, 0, -2), 1:3],
        "vectors": np.s_[:, ints(0, 1, 2), picks],
        "vectors_apart": np.s_[ints(1, 0, 1), ::-2, ints(0, 2, 4)],
    }
    for name, key in keys.items():
        yield name, a[key]
        changed = a + 0.5
        changed[key] = b[key]
        yield f"set_{name}", changed.sum(3)
    spans = [(1, True, True, False, False)]
    yield "incr", call(builtin.IncrSubtensor(spans), a, b[:, :2], ints(1), ints(3))
    rows = [(0, False, False, False, True), (2, False, False, False, True)]
    add_at = builtin.IndexingIncrMultiAxisVec(rows)
    yield "incr_vectors", call(add_at, a, b[0, :3, :4], ints(1, 1, 0), ints(2, 2, 4))
    yield "mesh", call(builtin.MeshIndexing(rows), a, ints(1, 0, 1), ints(4, 2))
    yield "one_hot", F.indexing_one_hot(a, F.argmin(b, 1), 1, keepdims=True)
    yield "gather", F.gather(a[0, 0], 1, F.argsort(b[0, 0]))
    yield from zip(("taken", "taken_at"), F.cond_take(b[0] > 0.5, a[0]), strict=True)
    yield from zip(("part0", "part1", "part2"), F.split(a, [1, 3], 2), strict=True)
    yield "concat", F.concat([a[0], b[1, :, :2]], -2)
    yield "dimshuffle", call(builtin.Dimshuffle([3, -1, 1, 2]), a[:1])
    yield "axes", F.squeeze(F.expand_dims(a[:1, :, :1], (1, 5)), (0, 3))
    yield "reshape", a[0].reshape(3, -1, 2)
    yield "broadcast", F.broadcast_to(a[0, 0, :, :1], b.shape)
    yield "shape", call(builtin.GetVarShape(), a[:, :1], b[0, :, :, :1])
    yield "extent", call(builtin.GetVarShape(-2), a)
    for mode in ("constant", "reflect", "replicate"):
        yield f"pad_{mode}", F.nn.pad(a[0], ((1, 0), (0, 0), (2, 3)), mode, 1.5)
    yield "copy", call(builtin.Identity(), a[1, 1])


def reductions(a: Tensor, b: Tensor) -> Outputs:
    for mode in ("sum", "sum_sqr", "product", "min", "max", "mean"):
        yield mode, call(builtin.Reduce(mode, 2), a[:, :2])
        yield f"{mode}_to_shape", call(builtin.Reduce(mode), a, ints(1, 4, 1, 6))
        yield f"{mode}_int", call(builtin.Reduce(mode, 1), (a[0, 0] * 4).astype("int32"))
    yield "sum_all", a.sum()
    matrix, coarse = a[0, 0], F.floor(b[0, 0])
    yield "argmax", F.argmax(coarse, 1, keepdims=True)
    yield "argmin", F.argmin(coarse, 0)
    for down in (False, True):
        yield from zip((f"sort{down}", f"sort_at{down}"), F.sort(coarse, down), strict=True)
        yield from zip((f"top{down}", f"top_at{down}"), F.topk(matrix, 3, down), strict=True)
        yield f"kth{down}", call(builtin.TopK("kth_only"), matrix, ints(-2 if down else 2))
        for exclusive in (False, True):
            yield f"cumsum{down}{exclusive}", call(builtin.Cumsum(1, exclusive, down), matrix)
        steps = builtin.Linspace(down, comp_node=a.device)
        yield f"linspace{down}", call(steps, a[0, 0, 0, :1], b[0, 0, 0, :1], ints(5))
    yield "softmax", F.softmax(a[0], 1)
    yield "dot", F.dot(matrix[0], coarse[1])
    yield "matmul", F.matmul(matrix, b[0, 0], transpose_a=True)
    yield "batched_matmul", F.matmul(a[0], b[0], transpose_b=True)
    yield "inverse", F.matinv(matrix[:3, :3] + Tensor(4 * np.eye(3), dtype=np.float32))


def layers(a: Tensor, b: Tensor) -> Outputs:
    last = a.transpose(0, 2, 3, 1)
    yield "conv", F.conv2d(a, weight(3, 4, 2, 3), None, (2, 1), (0, 2), (1, 2))
    flipped = builtin.Convolution(mode="convolution", sparse="group")
    yield "conv_flipped", call(flipped, a, weight(2, 1, 2, 3, 2))
    yield "conv_computed", F.conv2d(a, b[:, :, :3, :3] * 2)
    yield "conv_nhwc", call(builtin.Convolution(format="NHWC"), last, weight(3, 2, 3, 4))
    yield "conv3d", F.conv3d(F.expand_dims(a, 1), weight(2, 1, 3, 2, 3), None, 2, (1, 0, 1))
    for mode in ("identity", "relu", "sigmoid", "h_swish"):
        fused = builtin.ConvBias(nonlineMode=mode, dtype="float32", pad_h=1, pad_w=1)
        yield f"conv_{mode}", call(fused, a[:1], weight(4, 4, 3, 3), weight(1, 4, 1, 1))
    yield (
        "deconv",
        F.conv_transpose2d(a[:1], weight(4, 1, 3, 2), None, (2, 3), (1, 0), (1, 2), (1, 1)),
    )
    for mode in ("max", "average", "average_count_exclude_padding"):
        for pad in (1, 2):
            yield f"pool_{mode}{pad}", call(builtin.Pooling(mode, pad, 1, 2, 3, 3, 2), a)
    yield "pool_nhwc", call(builtin.Pooling(format="NHWC"), last)
    yield "adaptive_max", F.adaptive_max_pool2d(a, (3, 4))
    yield "adaptive_average", F.adaptive_avg_pool2d(a, (3, 4))
    plane = a[:1, :2]
    for mode in ("nearest", "bilinear", "bicubic"):
        for size in ((10, 12), (7, 14), (3, 4)):
            yield f"{mode}{size[0]}", F.vision.interpolate(plane, size, mode=mode)
    yield "corners", F.vision.interpolate(plane, (7, 9), align_corners=True)
    warp = Tensor([[[1.3, 0.2, -2.1], [-0.3, 1.6, -1.7], [0.01, 0.02, 1]]], dtype=np.float32)
    for border in ("replicate", "reflect", "reflect_101", "wrap", "constant"):
        yield f"warp_{border}", F.vision.warp_perspective(a, warp, (6, 8), ints(1), border, 0.5)
    scale, shift, mean = (weight(1, 4, 1, 1) for _ in range(3))
    yield "batch_norm", F.batch_norm(a, mean, F.abs(scale), scale, shift, eps=0.01)
    yield "layer_norm", F.layer_norm(a, (5, 6), True, weight(5, 6), weight(5, 6))
    yield "layer_norm_plain", F.layer_norm(a, (6,), False, eps=0.1)
    yield "group_norm", F.group_norm(a, 2, True, weight(4), weight(4))
    yield "instance_norm", F.nn.instance_norm(a, True, weight(4), weight(4))
    yield "general_norm", F.nn.general_norm(a, (1, 2), True, weight(4, 5), weight(4, 5))
    yield "lrn", F.local_response_norm(a, 3, 1.5, 0.4, 0.6)


def quantized(a: Tensor, b: Tensor) -> Outputs:
    # With powers of two for scales, many results lie halfway between two steps.
    x, y = (F.round(a * 32) / 32).astype(dtype.qint8(1 / 16)), b.astype(dtype.qint8(1 / 32))
    result = dtype.qint8(1 / 8)

    def convolve(*shape: int, groups: int = 1, activation: str = "identity") -> Tensor:
        filters = F.round(weight(*shape)).astype(dtype.qint8(1.0))
        bias = weight(1, 4, 1, 1).astype(dtype.qint32(1 / 16))
        return F.quantized.conv_bias_activation(
            x, filters, bias, result, 1, 1, groups=groups, nonlinear_mode=activation
        )

    def each() -> Outputs:
        yield "quantize", x
        yield "requantize", x.astype(result)
        yield "asymmetric", a.astype(dtype.quint8(1 / 32, 100))
        for name in "add fuse_add_relu mul max sub fuse_add_h_swish lt switch_gt0".split():  # noqa: SIM905
            yield name, call(builtin.ElemwiseMultiType("q" + name, result), x[0], y[0])
        for name in ("relu", "abs", "sigmoid", "tanh", "negate", "round", "h_swish"):
            yield name, call(builtin.ElemwiseMultiType("q" + name, result), x[0])
        yield "conv", convolve(4, 4, 3, 3)
        yield "conv_relu", convolve(2, 2, 2, 1, 1, groups=2, activation="relu")
        yield "conv_depthwise", convolve(4, 1, 1, 3, 3, groups=4)
        yield "conv_h_swish", convolve(4, 4, 1, 1, activation="h_swish")
        yield "matmul", F.matmul(x[0, 0], y[0, 0], transpose_b=True)
        yield "max_pool", F.max_pool2d(x, 3, 2, 1)
        yield "average_pool", F.avg_pool2d(x, 2)
        yield "resize", F.vision.interpolate(x[:1], (10, 12))
        yield "concat", F.concat([x[0], x[1]], 1)

    for name, value in each():
        yield name, value.astype("float32")


GRAPHS = {f.__name__: f for f in (elementwise, indexing, reductions, layers, quantized)}
