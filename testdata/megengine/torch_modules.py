"""Writes PyTorch models for the writer: tools/python -m testdata.megengine.torch_modules

Each takes two tensors of SHAPE.
"""

import zipfile
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from testdata.models.generate import lite, without_debug_records

SHAPE = (2, 4, 6, 6)


class Arithmetic(nn.Module):
    def forward(self, x: Tensor, y: Tensor) -> list[Tensor]:
        unit, positive, whole = x.tanh() * 0.9, x.abs() + 1.25, (y * 5).long()
        results = [x.sinh(), x.cosh(), x.asinh(), positive.acosh(), unit.atanh(), unit.tan()]
        results += [x.sign(), positive.rsqrt(), positive.log2(), positive.reciprocal(), x**2]
        results += [(whole / 2).round(), x % (y.abs() + 0.5), whole // 3, whole % 3, 2 - x]
        results += [torch.div(x, positive, rounding_mode="trunc"), torch.add(x, y, alpha=3)]
        results += [F.relu6(x * 5), F.hardsigmoid(x), F.hardswish(x), F.softplus(x, 2), F.mish(x)]
        results += [F.elu(x), F.selu(x), F.celu(x, 0.5), F.gelu(x, approximate="tanh"), F.gelu(x)]
        results += [F.logsigmoid(x), F.leaky_relu(x, 0.2), x.clamp(-0.5, 0.25), torch.max(x, y)]
        results += [(x > y) & ~(whole == 1), x.log().isnan(), whole != 0, whole >= 0.5]
        return results + [torch.where(x > 0, x.log(), y), x.masked_fill(y <= 0, -3.0), x, x]


class Shapes(nn.Module):
    def forward(self, x: Tensor, y: Tensor) -> list[Tensor]:
        picks = y.argmax(1)
        results = [x[:, 1:-1, ::2, -1], x[1, 2, 3, 4], x.permute(3, 0, 2, 1), x.movedim(1, -1)]
        results += [x[:1].squeeze(0).unsqueeze(-1), x[:, :1].expand_as(y), x.flip(1, 3)]
        results += [x.roll([1, -2], [1, 3]), x[0].repeat(2, 1, 2, 3), torch.stack([x, y], 2)]
        results += [F.pixel_shuffle(x, 2), F.pixel_unshuffle(x, 2), x.gather(1, picks[:, None])]
        results += [x[:, picks[0, 0]], x[:, picks[0, :2, :1], :, picks[1, 0, :3]]]
        results += [F.pad(x, [1, 2, -1, 3], value=2.0), F.pad(x, [2, 1, 0, 3], mode="reflect")]
        results += [x.sum(), x.mean([1, 3]), x.var(2), x.std([0, 1], False), x.logsumexp(1)]
        results += [F.normalize(x), x.log_softmax(2), x.softmax(1), x.cumsum(2), x.argmin()]
        results += list(x.max(2)) + list(x.topk(2, 1)) + list(x.sort(2, True))
        return results + list(x.chunk(3, 3)) + list(x.unbind(0))


class Writes(nn.Module):
    def forward(self, x: Tensor, y: Tensor) -> dict[str, Tensor]:
        boxes = x * 2
        row = boxes[0]
        boxes[..., :2] = (boxes[..., :2] + y[..., 2:4]).sigmoid()
        boxes[:, 1].relu_()
        canvas = torch.zeros(2, 4, 9, 9)
        canvas[:, :, 1:7, 2:8] = y
        canvas += 1
        return {"boxes": boxes, "row": row + 1, "canvas": canvas, "ones": torch.ones_like(x)}


class Layers(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            [
                nn.Conv2d(4, 6, 3, padding="same", dilation=2, groups=2),
                nn.ConvTranspose2d(4, 3, 3, 2, 1, 1),
                nn.Sequential(nn.Flatten(2), nn.Conv1d(4, 2, 5, 2), nn.MaxPool1d(2)),
                nn.Sequential(nn.Unflatten(1, (2, 2)), nn.Conv3d(2, 3, 2)),
                nn.Sequential(nn.Linear(6, 5), nn.LayerNorm([6, 5]), nn.PReLU(4)),
                nn.GroupNorm(2, 4),
                nn.InstanceNorm2d(4, affine=True),
                nn.BatchNorm2d(4),
                nn.MaxPool2d(3, 2, ceil_mode=True),
                nn.AvgPool2d(3, 2, 1, count_include_pad=False),
                nn.AvgPool2d(3, 2, 1, ceil_mode=True),
                nn.AdaptiveAvgPool2d((4, 5)),
                nn.Upsample(scale_factor=1.7),
                nn.Upsample(size=(9, 4), mode="bilinear"),
                nn.Upsample(size=(9, 4), mode="bilinear", align_corners=True),
                nn.Upsample(scale_factor=2.0, mode="bicubic"),
            ]
        )
        for parameter in self.parameters():
            nn.init.normal_(parameter)

    def forward(self, x: Tensor, y: Tensor) -> list[Tensor]:
        results = [x @ y[0], x @ y[0, 0, 0], torch.baddbmm(x[0], x[1], y[0], beta=2.0)]
        results.append(F.scaled_dot_product_attention(x, y, x, is_causal=True))
        results.append(F.scaled_dot_product_attention(x, y, x, y[0, 0] > -1))
        for layer in self.layers:
            results.append(layer(x))
        return results


class Sequences(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(6, 5, 2, bidirectional=True, batch_first=True, proj_size=3)
        self.gru = nn.GRU(6, 3, 2, bias=False)
        self.rnn = nn.RNN(6, 3, nonlinearity="relu", bidirectional=True)
        self.lstm_cell, self.gru_cell = nn.LSTMCell(6, 6), nn.GRUCell(6, 6)
        self.rnn_cell = nn.RNNCell(6, 2)
        self.attention = nn.MultiheadAttention(6, 2, batch_first=True)
        self.after = nn.TransformerEncoderLayer(6, 2, 8, batch_first=True)
        self.before = nn.TransformerEncoderLayer(6, 2, 8, 0.0, "gelu", 1e-3, True, norm_first=True)

    def forward(self, x: Tensor, y: Tensor) -> list[Tensor]:
        words, rows, start = x[0], x[1, 0], y[1, 0]
        padding = (y[0, :, 0] > 0.5) & (torch.arange(6) > 0)
        output, (hidden, cell) = self.lstm(words)
        results = [output, hidden, cell] + list(self.rnn(words))
        results += list(self.gru(words, y[:, 0, :, :3]))
        results += list(self.lstm_cell(rows, (start, y[1, 1])))
        results += [self.gru_cell(rows, start), self.rnn_cell(rows)]
        attended, weights = self.attention(words, words, words, key_padding_mask=padding)
        assert weights is not None
        future = torch.ones(6, 6, dtype=torch.bool).triu(1)
        results += [attended, weights, self.after(words, future)]
        return results + [self.before(words, None, padding)]


class Composites(nn.Module):
    def forward(self, x: Tensor, y: Tensor) -> list[Tensor]:
        results = [x.addcmul(y, x[0], value=2), x.addcdiv(y, x.abs() + 1), x.lerp(y, 0.3)]
        results += [x.lerp(y, y), F.glu(x, 1), F.threshold(x, 0.2, 5.0), F.rms_norm(x, [6, 6])]
        results += [x[0, 0, 0].outer(y[0, :, 0, 0]), torch.einsum("bhid,bhjd->bhij", x, y)]
        results += [torch.einsum("...ij->j...", x), torch.einsum("ij,ij", x[0, 0], y[0, 0])]
        results.append(torch.einsum("abij,abjk,kl->lai", x, y[:1], x[0, 0, :, :5]))
        results += [F.unfold(x, 3, 2, 1, 2), x.tril(), (x > 0).triu(1), x.rot90(1, [1, 3])]
        results += [x.repeat_interleave(2, 1), F.pad(x, [2, 1, 0, 3], mode="circular")]
        results += [F.interpolate(x, (4, 9), mode="nearest-exact")]
        results += [F.interpolate(x, (4, 9), mode="bilinear", antialias=True)]
        results += [F.interpolate(x, scale_factor=[0.7, 0.4], mode="bicubic", antialias=True)]
        volume = x[None]
        results += [F.max_pool3d(volume, 3, 2, 1), F.adaptive_avg_pool3d(volume, [2, 1, 4])]
        results += [F.avg_pool3d(volume, [2, 3, 2], [2, 3, 2], 1, True, False)]
        results.append(F.interpolate(volume, scale_factor=1.5))
        marked = x + 1
        windows = marked.unfold(2, 3, 2)
        marked.diagonal(1, 2, 3).zero_()
        return results + [windows, marked, y.as_strided([3, 4], [5, 2], 7)]


class Caching(nn.Module):
    tables: dict[int, Tensor]

    def __init__(self) -> None:
        super().__init__()
        self.tables = {}

    def forward(self, x: Tensor, y: Tensor) -> list[Tensor]:
        width = x.size(3)
        if width not in self.tables:
            self.tables[width] = torch.arange(width).sin()
        return [x * self.tables[width], y + 1]


class Inexpressible(nn.Module):
    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        numbers: list[float] = x[0, 0, 0].tolist()
        if y.sum() > 0:
            x = x + numbers[0]
        return F.max_pool2d(x.lgamma() + torch.rand(6), 2, dilation=2)


class Stateful(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.total = nn.Buffer(torch.zeros(1))

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return self.total.add_(x.sum()) + y


class Counting(nn.Module):
    """Its first two results are equal, and no input reaches its state."""

    def __init__(self) -> None:
        super().__init__()
        self.calls = 0

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        self.calls += 1
        return x if self.calls < 3 else y


class Priming(nn.Module):
    """Its state settles at once, but its first result is like no other."""

    def __init__(self) -> None:
        super().__init__()
        self.primed = False

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        result = x if self.primed else y
        self.primed = True
        return result


class Variadic(nn.Module):
    """It can only be traced, which names both parameters after those of layer_norm."""

    def forward(self, *parts: Tensor) -> Tensor:
        return F.layer_norm(parts[0], [6]) - F.layer_norm(parts[1], [6])


EXPRESSIBLE = (Arithmetic, Shapes, Writes, Layers, Sequences, Composites, Caching)


def save(kind: type[nn.Module], path: Path) -> nn.Module:
    torch.manual_seed(0)
    module = kind().eval()
    examples = torch.zeros(SHAPE), torch.zeros(SHAPE)
    compiled = torch.jit.trace(module, examples) if kind is Variadic else torch.jit.script(module)
    with zipfile.ZipFile(path, "w") as archive:
        for name, record in without_debug_records(lite(compiled)).items():
            archive.writestr(zipfile.ZipInfo(name), record, zipfile.ZIP_DEFLATED)
    return module


if __name__ == "__main__":
    for kind in (*EXPRESSIBLE, Inexpressible, Stateful, Counting, Priming, Variadic):
        save(kind, Path(__file__).with_name(f"{kind.__name__.lower()}.ptl"))
