"""Exports more models of the kinds that models.py has, with the layers that it lacks."""

from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torchvision import models as tv

from benchmarks.workloads.case import Workload, write_case
from benchmarks.workloads.models import dynamic_int8, picture, signal, static_int8, transformer
from benchmarks.workloads.vision import First, Residual
from tools.cases.exporter import export
from tools.cases.zoo.vision import timm_model


def generator() -> nn.Module:
    layers: list[nn.Module] = []
    for a, b, stride in ((100, 256, 1), (256, 128, 2), (128, 64, 2), (64, 32, 2)):
        layers += [nn.ConvTranspose2d(a, b, 4, stride, stride - 1), nn.BatchNorm2d(b), nn.ReLU()]
    return nn.Sequential(*layers, nn.ConvTranspose2d(32, 3, 4, 2, 1), nn.Tanh())


def mish_network() -> nn.Module:
    layers: list[nn.Module] = []
    for a, b, stride in ((3, 20, 2), (20, 40, 2), (40, 40, 1), (40, 72, 2), (72, 72, 1)):
        layers += [nn.Conv2d(a, b, 3, stride, 1), nn.BatchNorm2d(b), nn.Mish()]
    return nn.Sequential(*layers)


def volumes() -> nn.Module:
    layers: list[nn.Module] = []
    for a, b, frames in ((3, 16, 1), (16, 32, 2), (32, 64, 2)):
        layers += [nn.Conv3d(a, b, 3, padding=1), nn.ReLU(), nn.MaxPool3d((frames, 2, 2))]
    return nn.Sequential(*layers)


def speech_features() -> nn.Module:
    layers: list[nn.Module] = [nn.Conv1d(1, 128, 10, 5), nn.GroupNorm(128, 128), nn.GELU()]
    for kernel in (3, 3, 3, 2):
        layers += [nn.Conv1d(128, 128, kernel, 2), nn.GELU()]
    return nn.Sequential(*layers, nn.Conv1d(128, 128, 65, padding=32, groups=16))


def heartbeats() -> nn.Module:
    def conv() -> nn.Module:
        return nn.Conv1d(64, 64, 3, padding=1)

    blocks = (Residual(conv(), nn.ReLU(), conv()) for _ in range(4))
    return nn.Sequential(nn.Conv1d(12, 64, 15, 2, 7), nn.ReLU(), nn.MaxPool1d(3, 2, 1), *blocks)


def separator() -> nn.Module:
    def block(gap: int) -> nn.Module:
        depthwise = nn.Conv1d(256, 256, 3, padding=gap, dilation=gap, groups=256)
        inner = [nn.Conv1d(128, 256, 1), nn.PReLU(), nn.GroupNorm(1, 256), depthwise, nn.PReLU()]
        return Residual(*inner, nn.GroupNorm(1, 256), nn.Conv1d(256, 128, 1))

    blocks = (block(2**i) for i in range(6))
    return nn.Sequential(nn.Conv1d(1, 128, 16, 8), *blocks, nn.ConvTranspose1d(128, 1, 16, 8))


def denoiser() -> nn.Module:
    def half() -> list[nn.Module]:
        return [nn.GroupNorm(8, 64), nn.SiLU(), nn.Conv2d(64, 64, 3, padding=1)]

    return nn.Sequential(
        nn.Conv2d(4, 64, 3, padding=1), *(Residual(*half(), *half()) for _ in range(3))
    )


class GatedCausal(nn.Module):
    def __init__(self, gap: int) -> None:
        super().__init__()
        self.gap, self.wide, self.mix = (
            gap,
            nn.Conv1d(32, 64, 2, dilation=gap),
            nn.Conv1d(32, 32, 1),
        )

    def forward(self, x: Tensor) -> Tensor:
        value, gate = self.wide(F.pad(x, [self.gap, 0])).chunk(2, 1)
        return x + self.mix(value.tanh() * gate.sigmoid())


class DenseBlock(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.steps = nn.ModuleList(nn.Conv2d(32 + 12 * i, 12, 3, padding=1) for i in range(4))
        self.leave = nn.Conv2d(80, 32, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        parts = [x]
        for step in self.steps:
            parts.append(F.leaky_relu(step(torch.cat(parts, 1)), 0.2))
        return x + 0.2 * self.leave(torch.cat(parts, 1))


def enlarger() -> nn.Module:
    ends = nn.Conv2d(3, 32, 3, padding=1), nn.Conv2d(32, 3, 3, padding=1)
    return nn.Sequential(
        ends[0], DenseBlock(), DenseBlock(), nn.Upsample(scale_factor=2.0), ends[1]
    )


class TextReader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.look = nn.Sequential()
        for a, b, across in ((1, 32, 2), (32, 64, 2), (64, 64, 1)):
            self.look.extend([nn.Conv2d(a, b, 3, padding=1), nn.ReLU(), nn.MaxPool2d((2, across))])
        self.read = First(nn.GRU(256, 128, 2, bidirectional=True, batch_first=True))
        self.letters = nn.Linear(256, 97)

    def forward(self, line: Tensor) -> Tensor:
        return self.letters(self.read(self.look(line).flatten(1, 2).transpose(1, 2))).log_softmax(
            -1
        )


class Peaks(nn.Module):
    def forward(self, logits: Tensor) -> Tensor:
        heat = logits.sigmoid()
        return ((F.max_pool2d(heat, 3, 1, 1) == heat) * heat).flatten(2).topk(20)[0]


class Blur(nn.Module):
    def forward(self, frame: Tensor) -> Tensor:
        x = frame.float().div(255).permute(0, 3, 1, 2).flip(1)
        x = F.pad(F.interpolate(x, size=(256, 256), mode="bilinear"), [2, 2, 2, 2], mode="reflect")
        return F.conv2d(x, torch.ones(3, 1, 5, 5) / 25, groups=3).clamp(0, 1) * 255


class Cepstrum(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("window", torch.hamming_window(512))
        self.register_buffer("filters", torch.rand(257, 40))
        self.register_buffer("cosines", torch.randn(40, 13))

    def forward(self, wave: Tensor) -> Tensor:
        frames = (wave[:, 1:] - 0.97 * wave[:, :-1]).unfold(1, 512, 160) * self.window
        x = (torch.fft.rfft(frames).abs().square() @ self.filters + 1e-6).log() @ self.cosines
        return (x - x.mean(1, keepdim=True)) / x.std(1, keepdim=True)


def encoder() -> nn.Module:
    layer = nn.TransformerEncoderLayer(192, 4, 768, batch_first=True, activation="gelu")
    return nn.TransformerEncoder(layer, 3)


GRU = signal(lambda: First(nn.GRU(64, 256, 2, batch_first=True)), (1, 150, 64))
NARROW: dict[str, Any] = {"hidden_size": 256, "num_hidden_layers": 3, "num_attention_heads": 4}
WORKLOADS: dict[str, Workload] = {
    "shufflenet": picture(tv.shufflenet_v2_x1_0, 224),
    "squeezenet": picture(tv.squeezenet1_1, 224),
    "regnet": picture(tv.regnet_y_400mf, 224),
    "googlenet": picture(partial(tv.googlenet, aux_logits=False, init_weights=False), 224),
    "resnext": picture(
        partial(tv.ResNet, tv.resnet.Bottleneck, [1, 1, 1, 1], groups=32, width_per_group=4), 160
    ),
    "deeplab": picture(
        lambda: First(tv.segmentation.deeplabv3_mobilenet_v3_large(weights_backbone=None)), 256
    ),
    "levit": picture(timm_model("levit_128s"), 224),
    "efficientformer": picture(timm_model("efficientformerv2_s0"), 224),
    "poolformer": picture(timm_model("poolformer_s12"), 160),
    "edgenext": picture(timm_model("edgenext_xx_small"), 256),
    "mixnet": picture(timm_model("mixnet_s"), 224),
    "hrnet": picture(timm_model("hrnet_w18_small"), 160),
    "mish_network": picture(mish_network, 256),
    "enlarger": picture(enlarger, 96),
    "generator": signal(generator, (1, 100, 1, 1)),
    "denoiser": signal(denoiser, (1, 4, 32, 32)),
    "volumes": signal(volumes, (1, 3, 8, 56, 56)),
    "text_reader": signal(TextReader, (1, 1, 32, 256)),
    "peaks": signal(Peaks, (1, 17, 128, 128)),
    "blur": lambda: (Blur(), (torch.randint(256, (1, 480, 640, 3), dtype=torch.uint8),)),
    "cepstrum": signal(Cepstrum, (1, 80000)),
    "speech_features": signal(speech_features, (1, 1, 32000)),
    "separator": signal(separator, (1, 1, 16000)),
    "wavenet": signal(lambda: nn.Sequential(*(GatedCausal(2**i) for i in range(8))), (1, 32, 8000)),
    "gru": GRU,
    "lstm_batch": signal(lambda: First(nn.LSTM(64, 128, batch_first=True)), (8, 100, 64)),
    "lstm_small": signal(lambda: First(nn.LSTM(9, 32, 2, batch_first=True)), (1, 512, 9)),
    "heartbeats": signal(heartbeats, (1, 12, 4096)),
    "encoder": signal(encoder, (1, 200, 192)),
    "distilbert": transformer("distilbert", 96, hidden_dim=1024, dim=256, n_layers=3, n_heads=4),
    "qwen_prompt": transformer("qwen2", 64, intermediate_size=768, num_key_value_heads=2, **NARROW),
    "quant_gru": dynamic_int8(GRU),
    "quant_shufflenet": static_int8(tv.quantization.shufflenet_v2_x1_0, 224),
}


if __name__ == "__main__":
    export(__doc__, WORKLOADS, partial(write_case, onnx=True))
