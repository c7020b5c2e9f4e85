"""What the fixtures compute. A release keeps the cases that it can script, save, load and run."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

import torch
from torch import nn

PARAMETERS = "x, y, index, picture, sequence, signal"


def make_inputs() -> list[torch.Tensor]:
    torch.manual_seed(0)
    noise = torch.rand(4, 4)
    return [
        # Positive definite, from 0 to 1, and just short of symmetric, so that nothing ties.
        0.1 * (noise + 1.0001 * noise.t()) + 0.6 * torch.eye(4),
        torch.rand(4, 4) * 0.8 + 0.1,
        torch.tensor([2, 0, 3, 1]),
        torch.randn(1, 4, 6, 6),
        torch.randn(3, 2, 4),
        torch.randn(2, 32),
    ]


# Operators whose results are not determined by their arguments, or that no model calls.
NOT_SWEPT = re.compile(
    r"^_|_$|backward|_forward|thnn|slow_|cudnn|miopen|mkldnn|fbgemm|sparse|nested|native_|empty"
    r"|rand|bernoulli|normal$|poisson|multinomial|binomial|dropout|rrelu|_functional|^resize"
    r"|^(uniform|exponential|geometric|cauchy|set|pin_memory|cuda|copy|lift.*|dequantize|data)$"
    # Quantization's own tools, and special functions, which have not changed since they came.
    r"|qparams|cachemask|^special_|^i0$"
    # The samples are not valid for these, though some releases let them pass.
    r"|cosine_embedding_loss|_pad\dd$|_shift$"
    # The signs and the order of vectors are LAPACK's choice.
    r"|eig|svd$|qr|lstsq|ldl"
)
SAMPLES = {"int": "1", "float": "0.5", "number": "2", "bool": "False", "List[int]": "[1]"}


def type_of(argument: torch._C.Argument) -> str:
    return str(argument.type).replace("Dynamic", "Tensor").replace("Scalar", "number")


def has_default(argument: torch._C.Argument) -> bool:
    try:
        return argument.default_value is not None
    except RuntimeError:  # 1.0 cannot show some of them to Python.
        return True


def swept_operators() -> Iterator[str]:
    """A call of each operator whose required arguments are plain."""
    for schema in schemas():
        namespace, name = schema.name.split("::")
        if namespace != "aten" or NOT_SWEPT.search(name) or "!" in str(schema):
            continue
        tensors = itertools.cycle("xy")
        types = [type_of(a) for a in schema.arguments if not has_default(a)]
        arguments = [
            next(tensors) if type_ == "Tensor" else SAMPLES.get(type_, "")
            for type_ in types
            if not re.search(r"^Optional|\?$", type_)
        ]
        if (
            "x" in arguments
            and all(arguments)
            and any("Tensor" in type_of(r) for r in schema.returns)
        ):
            module = "torch" if hasattr(torch, name) else "torch.ops.aten"
            yield f"{module}.{name}({', '.join(arguments)})"


def schemas() -> list[torch._C.FunctionSchema]:
    if hasattr(torch._C, "_jit_get_all_schemas"):
        return torch._C._jit_get_all_schemas()
    names = {*dir(torch), *dir(torch.Tensor), *dir(torch._C._nn)}
    return [s for name in names for s in torch._C._jit_get_schemas_for_operator("aten::" + name)]


# Mostly operators that were renamed, removed, or given another parameter or meaning.
EXPRESSIONS = [
    "torch.rfft(signal, 1)",
    "torch.rfft(picture, 2, True, False)",
    "torch.irfft(torch.rfft(signal, 1), 1, False, True, [32])",
    "torch.irfft(torch.rfft(picture, 3, True), 3, True)",
    "torch.irfft(torch.rfft(picture, 2, False, False), 2, False, False)",
    "torch.fft(signal.view(2, 16, 2), 1)",
    "torch.ifft(signal.view(4, 8, 2), 2, True)",
    "torch.stft(signal, 8, 4)",
    "torch.ops.aten.stft(signal, 8, 2, 8, torch.hann_window(8), True, True)",
    "torch.view_as_real(torch.stft(signal, 8, return_complex=True))",
    "torch.istft(torch.stft(signal, 8, 4), 8, 4)",
    "torch.fft.irfft(torch.fft.rfft(signal))",
    "torch.symeig(x)[0]",
    "torch.symeig(y, True, False)[1].abs()",
    "torch.svd(y)[1]",
    "torch.linalg.svd(y)[1]",
    "torch.linalg.cholesky_ex(x, check_errors=True)[0]",
    "torch.linalg.matrix_rank(x, 0.7)",
    "torch.matrix_rank(x, 0.7, True)",
    "torch.norm(y)",
    "torch.norm(y, 2, 1)",
    "torch.nansum(y, dtype=torch.float64)",
    "torch.nansum(y, [1], True)",
    "torch.quantile(y, 0.3, 1)",
    "torch.quantile(y, 0.3, 1, False, interpolation='lower')",
    "torch.var(y, [1], correction=2)",
    "y.index_add(0, index, x)",
    "y.index_add(0, index, x, alpha=2)",
    "y.clone().index_add_(0, index, x)",
    "y.index_select(1, index)",
    "y.gather(1, index.view(4, 1))",
    "y.scatter(1, index.view(4, 1), x)",
    "y[index]",
    "y[1:, ::2]",
    "y[y > 0.5]",
    "y.masked_fill(y > 0.5, 2)",
    "torch.where(y > 0.5, x, y)",
    "torch.cat([x, y], 1).t().contiguous().clone()",
    "torch.stack([x, y]).permute(2, 0, 1).reshape(4, -1)",
    "torch.einsum('ij,kj->ik', [x, y])",
    "torch.meshgrid([x[0], y[0]])[1]",
    "torch.repeat_interleave(y, index, 0)",
    "torch.searchsorted(y.sort()[0], x)",
    "torch.unique(index, True)",
    "torch.nonzero(y > 0.5)",
    "torch.zeros_like(y) + torch.ones_like(y) + torch.full_like(y, 2)",
    "torch.full([2], 3) + x[0, :2]",
    "torch.linspace(0, 1) * x[0, 0]",
    "torch.logspace(0, 1, 5) * x[0, 0]",
    "torch.arange(x.size(0))",
    "torch.arange(1, x.size(0))",
    "torch.arange(0, x.size(0), 2)",
    "torch.tensor([x.size(0), 2])",
    "(index + 5) / 2",
    "(index + 5) // 2",
    "index % 3",
    "(index > 1) & (index < 3)",
    "y.to(torch.float64).type_as(x).long()",
    "y * float(x[0, 0]) + int(index[0])",
    "y * (len(y.shape) + y.shape[0] // 3 + 2 ** y.dim())",
    "y.narrow(0, 1, index[0])",
    "F.pad(picture, [1, 2, 0, 1], 'reflect')",
    "F.pad(picture, [1, 1], 'constant', 2.0)",
    "F.interpolate(picture, [4, 9], None, 'bilinear', True)",
    "F.interpolate(picture, [7, 5], None, 'bicubic', False)",
    "F.interpolate(sequence, [7], None, 'linear', False)",
    "F.interpolate(picture, None, 1.5)",
    "F.grid_sample(picture, signal.view(1, 4, 8, 2))",
    "F.affine_grid(y[:2, :3].unsqueeze(0), [1, 1, 3, 3])",
    "F.normalize(y)",
    "F.cross_entropy(y, index)",
    "F.embedding_bag(index.view(2, 2), y)",
    "F.one_hot(index)",
    "F.unfold(picture, [4, 4], [1, 1], [0, 0], [2, 2])",
    "F.scaled_dot_product_attention(sequence, sequence, sequence)",
]

# Each layer, with the call of it.
LAYERS = {
    "nn.Conv1d(2, 3, 2)": "{}(sequence)",
    "nn.Conv2d(4, 4, 3, 2, 1, groups=2)": "{}(picture)",
    "nn.Conv2d(4, 2, 3, padding=1, padding_mode='circular')": "{}(picture)",
    "nn.Conv3d(1, 2, 3)": "{}(picture.unsqueeze(0))",
    "nn.ConvTranspose2d(4, 1, 2, 2)": "{}(picture)",
    "nn.Sequential(nn.Conv2d(4, 2, 1), nn.BatchNorm2d(2), nn.ReLU6(True))": "{}(picture)",
    "nn.InstanceNorm2d(4, affine=True)": "{}(picture)",
    "nn.GroupNorm(2, 4)": "{}(picture)",
    "nn.LayerNorm(4)": "{}(sequence)",
    "nn.LocalResponseNorm(2)": "{}(picture)",
    "nn.Sequential(nn.Linear(4, 3), nn.Dropout(), nn.LogSoftmax(1))": "{}(y)",
    "nn.Linear(4, 2)": "{}(sequence)",
    "nn.Bilinear(4, 4, 2)": "{}(x, y)",
    "nn.Embedding(4, 3)": "{}(index)",
    "nn.EmbeddingBag(4, 3)": "{}(index.view(2, 2))",
    "nn.MaxPool2d(3, 2, 1, ceil_mode=True)": "{}(picture)",
    "nn.AvgPool2d(3, 2, 1)": "{}(picture)",
    "nn.AdaptiveAvgPool2d((2, 3))": "{}(picture)",
    "nn.AdaptiveMaxPool2d(2)": "{}(picture)",
    "nn.Upsample(scale_factor=2.0)": "{}(picture)",
    "nn.Upsample(size=(4, 8), mode='bilinear', align_corners=False)": "{}(picture)",
    "nn.PixelShuffle(2)": "{}(picture)",
    "nn.ReplicationPad2d(1)": "{}(picture)",
    "nn.Sequential(nn.PReLU(), nn.ELU(), nn.LeakyReLU(), nn.Softplus())": "{}(sequence)",
    "nn.GELU()": "{}(sequence)",
    "nn.Sequential(nn.Hardswish(), nn.Hardsigmoid(), nn.SiLU())": "{}(sequence)",
    "nn.LSTM(4, 3, 2, bidirectional=True)": "{}(sequence)[0]",
    "nn.GRU(4, 3, batch_first=True)": "{}(sequence)[0]",
    "nn.LSTMCell(4, 3)": "{}(y)[0]",
    "nn.MultiheadAttention(4, 2)": "{}(sequence, sequence, sequence)[0]",
    "nn.TransformerEncoderLayer(4, 2, 8)": "{}(sequence)",
}

QUANTIZED_LAYERS = {
    "static(nn.Conv2d(4, 4, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2))": "{}(picture)",
    "static(nn.Conv2d(4, 4, 3, groups=4), nn.AdaptiveAvgPool2d(2))": "{}(picture)",
    "static(nn.Conv2d(4, 2, 1), nn.ReLU(), fuse=True)": "{}(picture)",
    "static(nn.BatchNorm2d(4), nn.Hardswish())": "{}(picture)",
    "static(nn.Linear(6, 3))": "{}(picture)",
    "dynamic(nn.Linear(4, 3))": "{}(y)",
    "dynamic(nn.LSTM(4, 3))": "{}(sequence)[0]",
    "dynamic(nn.GRU(4, 3))": "{}(sequence)[0]",
}


# Where mrt does not do as a range of releases did, and the fixtures leave a case out.
KNOWN_DIFFERENCES = [
    # Refused.
    ("gels(", (1, 0), (1, 0)),
    ("pstrf(", (1, 0), (1, 0)),
    ("affine_grid(", (1, 0), (1, 0)),  # Its script has a branch for cuDNN.
    ("AdaptiveMaxPool2d(2)", (1, 0), (1, 0)),  # One size stood for two.
    ("linalg_matrix_rank(x)", (1, 8), (1, 9)),
    ("nansum(y, dtype", (1, 10), (1, 11)),  # The second argument is now the dimensions.
    # As today's PyTorch runs these files.
    ("(index > 1) &", (1, 0), (1, 1)),  # A comparison gave uint8.
    *(
        (f"torch.{name}(", (1, 0), (1, 1))
        for name in ["eq", "ne", "lt", "le", "gt", "ge", "isclose"]
    ),
    ("static(nn.Linear(", (1, 3), (1, 5)),  # QNNPACK flattened the batch,
    ("groups=4), nn.Adaptive", (1, 3), (1, 5)),  # and rounded some results one step away.
    ("fuse=True", (1, 3), (1, 5)),
]


def static(*layers: nn.Module, fuse: bool = False) -> nn.Module:
    tools = torch.quantization
    model = nn.Sequential(tools.QuantStub(), *layers, tools.DeQuantStub()).eval()
    if fuse:
        tools.fuse_modules(model, [["1", "2"]], inplace=True)
    model.qconfig = tools.default_qconfig
    tools.prepare(model, inplace=True)
    model(make_inputs()[3])
    tools.convert(model, inplace=True)
    return model


def dynamic(layer: nn.Module) -> nn.Module:
    model = nn.Sequential(layer).eval()
    return torch.quantization.quantize_dynamic(model, {type(layer)}, dtype=torch.qint8)[0]


def make_layer(expression: str) -> nn.Module:
    torch.manual_seed(0)
    return eval(expression).eval()
