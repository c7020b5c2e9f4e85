"""Networks for pictures, sound and text, some with dynamic shapes."""

from collections.abc import Callable

import torch
from torch import nn
from torch.export import Dim
from torchvision import models as tv

from tools.cases.export_zoo.case import Case, plain
from tools.cases.inputs import Sampler, image, images, normal, padded_tokens, tokens
from tools.cases.weights import randomise, vision_weights
from tools.cases.zoo.attention import gpt2, small_llama, whisper
from tools.cases.zoo.detection import Yolo
from tools.cases.zoo.quantized import Tagger
from tools.cases.zoo.sequences import Denoiser
from tools.cases.zoo.vision import StyleTransfer, UNet, small_vit


def vision(make: Callable[[], nn.Module], size: int) -> Callable[[], Case]:
    return lambda: Case(vision_weights(make(), size), images(size))


def small_mobilenet_v2() -> nn.Module:
    stages = [[1, 8, 1, 1], [4, 16, 2, 2], [4, 24, 2, 2]]
    return tv.MobileNetV2(num_classes=10, inverted_residual_setting=stages)


def small_mobilenet_v3() -> nn.Module:
    block = tv.mobilenetv3.InvertedResidualConfig
    stages = [
        block(16, 3, 16, 16, True, "RE", 2, 1, 1.0),
        block(16, 5, 48, 24, True, "HS", 2, 1, 1.0),
        block(24, 5, 72, 24, True, "HS", 1, 1, 1.0),
    ]
    return tv.MobileNetV3(stages, last_channel=64, num_classes=10)


def small_resnet() -> nn.Module:
    block = tv.resnet.BasicBlock
    shortcut = nn.Sequential(nn.Conv2d(16, 32, 1, 2, bias=False), nn.BatchNorm2d(32))
    return nn.Sequential(
        nn.Conv2d(3, 16, 7, 2, 3, bias=False),
        nn.BatchNorm2d(16),
        nn.ReLU(inplace=True),
        nn.MaxPool2d(3, 2, 1),
        block(16, 16),
        block(16, 32, 2, shortcut),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(32, 10),
    )


def small_convnext() -> nn.Module:
    block = tv.convnext.CNBlockConfig
    return tv.ConvNeXt([block(16, 32, 1), block(32, None, 2)], num_classes=10)


def vit_any_batch() -> Case:
    return Case(
        vision_weights(small_vit(), 64),
        sample=lambda: (image(64, batch=3),),
        example=lambda: (image(64, batch=2),),
        dynamic=({0: Dim("batch", max=16)},),
    )


def unet_any_size() -> Case:
    return Case(
        vision_weights(UNet(), 32),
        sample=normal(1, 3, 24, 44),
        example=normal(1, 3, 32, 36),
        dynamic=({2: Dim.DYNAMIC, 3: Dim.DYNAMIC},),
    )


def bert_any_length() -> Case:
    """Exported as it is: keyword arguments in, and a Hugging Face model output out."""
    from transformers import BertConfig, BertModel

    config = BertConfig(
        vocab_size=200,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=4,
        intermediate_size=64,
        max_position_embeddings=64,
        use_cache=False,
    )
    length = {1: Dim("length", max=63)}
    return Case(
        randomise(BertModel(config)),
        sample=padded_tokens(200, 21),
        example=padded_tokens(200, 12),
        dynamic={"input_ids": length, "attention_mask": length},
        keywords=("input_ids", "attention_mask"),
    )


def llama_static_cache(strict: bool) -> Case:
    """One program that reads a prompt of any length, and then a token at a time.

    Without strict, the cache becomes constants that are written, and cannot be decomposed.
    """
    from transformers.integrations.executorch import TorchExportableModuleWithStaticCache

    llama = randomise(small_llama(use_cache=True))
    llama.generation_config.cache_implementation = "static"

    def span(start: int, end: int) -> Sampler:
        return lambda: (torch.randint(3, 200, (1, end - start)), torch.arange(start, end))

    count = Dim("count", min=1, max=31)
    return Case(
        TorchExportableModuleWithStaticCache(llama, batch_size=1, max_cache_len=32),
        sample=span(0, 7),
        example=span(0, 3),
        dynamic={"input_ids": {1: count}, "cache_position": {0: count}},
        keywords=("input_ids", "cache_position"),
        follow_up=span(7, 8),
        strict=strict,
        decomposes=strict,
    )


MODELS: dict[str, Callable[[], Case]] = {
    "mobilenet_v2": vision(small_mobilenet_v2, 32),
    "mobilenet_v3": vision(small_mobilenet_v3, 32),
    "resnet": vision(small_resnet, 32),
    "convnext": vision(small_convnext, 32),
    "swin": vision(lambda: tv.SwinTransformer([4, 4], 16, [2], [2], [4, 4], num_classes=10), 32),
    "yolo": vision(Yolo, 64),
    "style_transfer": vision(StyleTransfer, 32),
    "vit_any_batch": vit_any_batch,
    "unet_any_size": unet_any_size,
    "denoiser": plain(Denoiser, normal(1, 1024)),
    "lstm": plain(lambda: Tagger(nn.LSTM), tokens(100, 3)),
    "bert_any_length": bert_any_length,
    "gpt2": lambda: Case(*gpt2(32)),
    "llama_static_cache": lambda: llama_static_cache(strict=True),
    "llama_written_constants": lambda: llama_static_cache(strict=False),
    "whisper": lambda: Case(*whisper(32, layers=1)),
}
