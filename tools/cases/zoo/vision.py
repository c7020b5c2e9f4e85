"""Classifiers, segmenters and image filters."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
import torch.utils.bundled_inputs
import torchvision
from torch import Tensor, nn
from torchvision import models as tv

from tools.cases.inputs import images
from tools.cases.weights import randomise
from tools.cases.zoo.case import Case, scripted, traced, vision


def squeezenet() -> Case:
    # It has no normalisation layers, so the gain alone keeps the signal alive through ReLUs.
    return scripted(randomise(tv.squeezenet1_1(num_classes=20), gain=1.5), images(96))


def small_convnext() -> nn.Module:
    block = tv.convnext.CNBlockConfig
    stages = [block(24, 48, 1), block(48, 96, 1), block(96, 192, 2), block(192, None, 1)]
    return tv.ConvNeXt(stages, stochastic_depth_prob=0.1, num_classes=20)


def small_vit() -> nn.Module:
    return tv.VisionTransformer(64, 8, 2, 4, hidden_dim=64, mlp_dim=128, num_classes=20)


def small_swin() -> nn.Module:
    return tv.SwinTransformer([4, 4], 24, [2, 2], [2, 4], [4, 4], num_classes=20)


def lraspp() -> nn.Module:
    return tv.segmentation.lraspp_mobilenet_v3_large(weights_backbone=None, num_classes=5)


def deeplabv3() -> nn.Module:
    return tv.segmentation.deeplabv3_mobilenet_v3_large(
        weights_backbone=None, num_classes=5, aux_loss=True
    )


def timm_model(name: str, **config: Any) -> Callable[[], nn.Module]:
    def make() -> nn.Module:
        import timm

        return timm.create_model(name, num_classes=20, **config)

    return make


class UNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.top = nn.Sequential(nn.Conv2d(3, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU())
        self.middle = nn.Sequential(
            nn.MaxPool2d(2), nn.Conv2d(8, 16, 3, padding="same"), nn.GroupNorm(4, 16), nn.ELU()
        )
        self.bottom = nn.Sequential(
            nn.AvgPool2d(2),
            nn.Conv2d(16, 16, 3, padding=2, dilation=2),
            nn.LeakyReLU(0.2, inplace=True),
            nn.Dropout2d(),
            nn.Upsample(scale_factor=2.0, mode="bilinear", align_corners=True),
        )
        self.up = nn.ConvTranspose2d(32, 8, 4, stride=2, padding=1)
        self.out = nn.Conv2d(16, 3, 1)

    def forward(self, x: Tensor) -> Tensor:
        top = self.top(x)
        middle = self.middle(top)
        y = self.up(torch.cat([middle, self.bottom(middle)], 1))
        y = F.pad(y, [0, top.size(3) - y.size(3), 0, top.size(2) - y.size(2)])
        return self.out(torch.cat([top, y], 1)).softmax(1)


class StyleTransfer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.Sequential(
            nn.ReflectionPad2d(2),
            nn.Conv2d(3, 8, 5, stride=2),
            nn.InstanceNorm2d(8, affine=True),
            nn.ReLU(),
            nn.Conv2d(8, 16, 3, stride=2, padding=1, padding_mode="replicate"),
        )
        self.residual = nn.Sequential(
            nn.Conv2d(16, 16, 3, padding=1, padding_mode="reflect"),
            nn.InstanceNorm2d(16),
            nn.PReLU(16),
        )
        self.up = nn.Sequential(
            nn.ConvTranspose2d(16, 8, 3, stride=2, padding=1, output_padding=1),
            nn.ReLU(),
            nn.Conv2d(8, 12, 3, padding=1),
            nn.PixelShuffle(2),
            nn.Tanh(),
        )

    def forward(self, x: Tensor) -> Tensor:
        y = self.down(x)
        y = self.up(y + self.residual(y))
        skip = F.interpolate(x, size=y.shape[2:], mode="bicubic", align_corners=False)
        return ((y + 0.2 * skip + 1) * 127.5).clamp(0, 255)


def preprocess() -> Case:
    """The uint8 camera frame to normalised tensor pipeline, scripted into the model."""
    t = torchvision.transforms
    steps = nn.Sequential(
        t.ConvertImageDtype(torch.float32),
        t.Resize([40], antialias=True),
        t.CenterCrop(32),
        t.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
    )
    return scripted(steps, lambda: (torch.randint(0, 256, (1, 3, 60, 80), dtype=torch.uint8),))


MODELS: dict[str, Callable[[], Case]] = {
    "mobilenet_v2": vision(tv.mobilenet_v2, 224, scripted),
    "mobilenet_v2_traced": vision(lambda: tv.mobilenet_v2(width_mult=0.25), 96, traced),
    "mobilenet_v3_small": vision(tv.mobilenet_v3_small, 224, scripted),
    "mobilenet_v3_small_traced": vision(tv.mobilenet_v3_small, 96, traced),
    "resnet18": vision(tv.resnet18, 224, scripted),
    "efficientnet_b0": vision(tv.efficientnet_b0, 224, scripted),
    "squeezenet": squeezenet,
    "shufflenet": vision(lambda: tv.shufflenet_v2_x0_5(num_classes=20), 96, scripted),
    "shufflenet_traced": vision(lambda: tv.shufflenet_v2_x0_5(num_classes=20), 96, traced),
    "convnext": vision(small_convnext, 64, scripted),
    "vit": vision(small_vit, 64, scripted),
    "vit_traced": vision(small_vit, 64, traced),
    "swin": vision(small_swin, 64, scripted),
    "swin_traced": vision(small_swin, 64, traced),
    "timm_mobilevit": vision(timm_model("mobilevit_xxs"), 64, traced),
    "timm_deit": vision(timm_model("deit_tiny_patch16_224", img_size=64, depth=2), 64, scripted),
    "lraspp": vision(lraspp, 96, scripted),
    "deeplabv3": vision(deeplabv3, 96, scripted),
    "unet": vision(UNet, 33, scripted),
    "unet_traced": vision(UNet, 32, traced),
    "style_transfer": vision(StyleTransfer, 32, scripted),
    "style_transfer_traced": vision(StyleTransfer, 32, traced),
    "preprocess": preprocess,
}
