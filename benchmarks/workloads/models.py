"""Exports models at the sizes that apps run them, for race.py. The zoo's are mostly too small."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import nn
from torch.ao import quantization as tq
from torchvision import models as tv

from benchmarks.workloads.case import Quantized, Workload, write_case
from benchmarks.workloads.signals import Conformer, DenoiserStep, LogMel, policy, vocoder
from benchmarks.workloads.vision import (
    CameraFrame,
    Detector,
    First,
    Masks,
    UNet,
    style_transfer,
    super_resolution,
    video,
)
from tools.cases.exporter import export
from tools.cases.inputs import Args, image, images, padded_tokens
from tools.cases.weights import fit_batch_norm, randomise
from tools.cases.zoo.attention import TEXT_INPUTS, Positional
from tools.cases.zoo.quantized import quantize_static
from tools.cases.zoo.vision import lraspp, timm_model


def picture(make: Callable[[], nn.Module], size: int) -> Workload:
    def build() -> tuple[nn.Module, Args]:
        model = fit_batch_norm(randomise(make()), image(size, batch=2), calm=True)
        return model, (image(size),)

    return build


def signal(make: Callable[[], nn.Module], *shapes: tuple[int, ...]) -> Workload:
    def build() -> tuple[nn.Module, Args]:
        args = tuple(torch.randn(shape) for shape in shapes)
        return fit_batch_norm(randomise(make()), *args, calm=True), args

    return build


def static_int8(make: Callable[[], nn.Module], size: int) -> Workload:
    def quantize(model: nn.Module) -> nn.Module:
        model.fuse_model()
        return quantize_static(model, images(size), per_channel=True)

    return Quantized(picture(make, size), quantize)


def dynamic_int8(workload: Workload) -> Workload:
    return Quantized(
        workload, partial(tq.quantize_dynamic, qconfig_spec={nn.Linear, nn.LSTM, nn.GRU})
    )


def transformer(
    kind: str, length: int, output: str = "last_hidden_state", **config: Any
) -> Workload:
    def build() -> tuple[nn.Module, Args]:
        from transformers import AutoConfig, AutoModel

        settings = AutoConfig.for_model(kind, vocab_size=2000, use_cache=False, **config)
        model = Positional(AutoModel.from_config(settings), TEXT_INPUTS, [output])
        return model, padded_tokens(2000, length)()

    return build


SMALL: dict[str, Any] = {"hidden_size": 384, "num_hidden_layers": 4, "num_attention_heads": 6}


BERT = transformer("bert", 128, intermediate_size=1536, attn_implementation="eager", **SMALL)


LSTM = signal(lambda: First(nn.LSTM(80, 256, 2, bidirectional=True)), (200, 1, 80))


WORKLOADS: dict[str, Workload] = {
    "densenet121": picture(tv.densenet121, 224),
    "ghostnet": picture(timm_model("ghostnet_100"), 224),
    "convnext_atto": picture(timm_model("convnext_atto"), 224),
    "mobilevit_xs": picture(timm_model("mobilevit_xs"), 256),
    "deit_tiny": picture(timm_model("deit_tiny_patch16_224"), 224),
    "swin": picture(lambda: tv.SwinTransformer([4, 4], 48, [2, 2, 2], [3, 6, 12], [7, 7]), 224),
    "lraspp": picture(lambda: First(lraspp()), 384),
    "detector": picture(Detector, 416),
    "unet": picture(UNet, 192),
    "style_transfer": picture(style_transfer, 224),
    "super_resolution": picture(super_resolution, 180),
    "video": signal(video, (1, 3, 8, 112, 112)),
    "camera_frame": lambda: (
        CameraFrame(),
        (torch.randint(256, (720, 1280, 3), dtype=torch.uint8),),
    ),
    "masks": signal(Masks, (1, 21, 64, 64)),
    "vocoder": signal(vocoder, (1, 80, 86)),
    "conformer": signal(lambda: nn.Sequential(*(Conformer() for _ in range(4))), (1, 250, 144)),
    "lstm": LSTM,
    "denoiser_step": signal(DenoiserStep, (1, 1, 161), (2, 1, 128)),
    "log_mel": signal(LogMel, (1, 160000)),
    "policy": signal(policy, (1, 48)),
    "bert_eager": BERT,
    "gpt2_prompt": transformer("gpt2", 128, **SMALL),
    "llama_prompt": transformer(
        "llama", 128, intermediate_size=1024, num_key_value_heads=2, **SMALL
    ),
    "quant_resnet18": static_int8(tv.quantization.resnet18, 224),
    "quant_mobilenet_v3": static_int8(tv.quantization.mobilenet_v3_large, 224),
    "quant_bert": dynamic_int8(BERT),
    "quant_lstm": dynamic_int8(LSTM),
}


if __name__ == "__main__":
    export(__doc__, WORKLOADS, partial(write_case, onnx=True))
