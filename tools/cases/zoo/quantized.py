"""int8 models, and the float forms of two of them."""

from collections.abc import Callable
from typing import Optional

import torch
import torch.nn.functional as F
import torch.utils.bundled_inputs
from torch import Tensor, nn
from torch.ao import quantization as tq
from torchvision import models as tv

from tools.cases.inputs import Sampler, images, normal, tokens
from tools.cases.weights import randomise, vision_weights
from tools.cases.zoo.attention import distilbert
from tools.cases.zoo.case import Case, scripted, traced
from tools.cases.zoo.vision import UNet


def quantize_static(model: nn.Module, sample: Sampler, per_channel: bool = False) -> nn.Module:
    weight = tq.default_per_channel_weight_observer if per_channel else tq.default_weight_observer
    model.qconfig = tq.QConfig(activation=tq.MinMaxObserver, weight=weight)
    tq.prepare(model, inplace=True)
    for _ in range(4):
        model(*sample())
    return tq.convert(model, inplace=True)


def quantized_vision(
    make: Callable[[], nn.Module],
    size: int,
    compile_: Callable[[nn.Module, Sampler], Case],
    per_channel: bool = False,
) -> Callable[[], Case]:
    def build() -> Case:
        model = vision_weights(make(), size, calm=True)
        model.fuse_model()
        return compile_(quantize_static(model, images(size), per_channel), images(size))

    return build


def quantized_fx() -> Case:
    from torch.ao.quantization import quantize_fx

    model, sample = vision_weights(UNet(), 32), images(32)
    model.middle[1].padding = (1, 1)  # Quantized convolutions reject padding="same".
    observed = quantize_fx.prepare_fx(model, tq.get_default_qconfig_mapping("qnnpack"), sample())
    for _ in range(4):
        observed(*sample())
    return traced(quantize_fx.convert_fx(observed), sample)


def quantized_conv1d() -> Case:
    model = nn.Sequential(
        tq.QuantStub(),
        nn.Conv1d(8, 16, 5, stride=2, padding=2),
        nn.ReLU(),
        nn.Conv1d(16, 16, 3, groups=4, dilation=2),
        nn.Hardswish(),
        nn.Flatten(),
        nn.Linear(16 * 12, 16),
        nn.ReLU(),
        nn.Linear(16, 10),
        tq.DeQuantStub(),
    )
    fused = tq.fuse_modules(randomise(model), [["1", "2"], ["6", "7"]])
    return scripted(quantize_static(fused, normal(1, 8, 32)), normal(1, 8, 32))


class Tagger(nn.Module):
    def __init__(self, rnn: Callable[..., nn.Module]) -> None:
        super().__init__()
        self.embed = nn.Embedding(100, 16)
        self.rnn = rnn(16, 24, num_layers=2, batch_first=True, bidirectional=True)
        self.out = nn.Linear(48, 10)

    def forward(self, ids: Tensor) -> Tensor:
        return self.out(self.rnn(self.embed(ids))[0])


def tagger(rnn: Callable[..., nn.Module], dtype: Optional[torch.dtype]) -> Callable[[], Case]:
    def build() -> Case:
        model = randomise(Tagger(rnn))
        if dtype is not None:
            model = tq.quantize_dynamic(model, {nn.LSTM, nn.GRU, nn.Linear}, dtype)
        return scripted(model, tokens(100, 12))

    return build


class Recommender(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.user = nn.Embedding(50, 16)
        self.history = nn.EmbeddingBag(50, 16, mode="sum", include_last_offset=True)

    def forward(self, users: Tensor, items: Tensor, offsets: Tensor) -> Tensor:
        return F.normalize(self.user(users) * self.history(items, offsets))


def recommender(quantize: bool) -> Case:
    model: nn.Module = Recommender().eval()
    if quantize:
        config = tq.float_qparams_weight_only_qconfig
        model = tq.quantize_dynamic(model, {nn.Embedding: config, nn.EmbeddingBag: config})
    offsets = torch.tensor([0, 2, 7, 9])
    return scripted(model, lambda: (torch.randint(50, (3,)), torch.randint(50, (9,)), offsets))


MODELS: dict[str, Callable[[], Case]] = {
    "quant_mobilenet_v2": quantized_vision(tv.quantization.mobilenet_v2, 224, scripted),
    "quant_mobilenet_v3": quantized_vision(tv.quantization.mobilenet_v3_large, 96, scripted),
    "quant_resnet18": quantized_vision(tv.quantization.resnet18, 96, traced, per_channel=True),
    "quant_unet_fx": quantized_fx,
    "quant_conv1d": quantized_conv1d,
    "quant_lstm": tagger(nn.LSTM, torch.qint8),
    "quant_gru": tagger(nn.GRU, torch.qint8),
    "quant_distilbert": lambda: distilbert(quantize=True),
    "quant_recommender": lambda: recommender(quantize=True),
    "recommender": lambda: recommender(quantize=False),
    "lstm": tagger(nn.LSTM, None),
}
