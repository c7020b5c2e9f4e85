"""Object detectors."""

from collections.abc import Callable

import torch
import torch.utils.bundled_inputs
import torchvision
from torch import Tensor, nn
from torchvision import models as tv

from tools.cases.inputs import image
from tools.cases.weights import fit_batch_norm, randomise
from tools.cases.zoo.case import Case, scripted, traced, vision


def picture() -> Tensor:
    return image(160)[0].sigmoid()


def detector_weights(model: nn.Module) -> nn.Module:
    return fit_batch_norm(randomise(model), [picture() for _ in range(4)], calm=True)


def ssdlite() -> nn.Module:
    model = tv.detection.ssdlite320_mobilenet_v3_large(
        weights_backbone=None, num_classes=5, detections_per_img=10, topk_candidates=50
    )
    detector_weights(model)
    for block in model.head.classification_head.module_list:
        block[-1].weight.mul_(0.3)  # Saturated scores would tie, and their order be arbitrary.
    return model


def faster_rcnn() -> nn.Module:
    model = tv.detection.fasterrcnn_mobilenet_v3_large_320_fpn(
        weights_backbone=None, rpn_post_nms_top_n_test=30, box_detections_per_img=10
    )
    model.roi_heads.box_head = tv.detection.faster_rcnn.TwoMLPHead(256 * 7 * 7, 32)
    model.roi_heads.box_predictor = tv.detection.faster_rcnn.FastRCNNPredictor(32, 5)
    detector_weights(model)
    model.roi_heads.box_predictor.cls_score.weight.mul_(2)  # Spreads the scores apart.
    # Pretrained checkpoints use FrozenBatchNorm2d, which compiles to plain arithmetic.
    for parent in list(model.modules()):
        for name, norm in list(parent.named_children()):
            if isinstance(norm, nn.BatchNorm2d):
                frozen = torchvision.ops.FrozenBatchNorm2d(norm.num_features, norm.eps)
                frozen.load_state_dict(norm.state_dict())
                setattr(parent, name, frozen)
    return model


class SinglePicture(nn.Module):
    """Gives a torchvision detector the tensors-only signature that tracing needs."""

    def __init__(self, detector: nn.Module) -> None:
        super().__init__()
        self.detector = detector

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        found = self.detector([x])[0]
        return found["boxes"], found["scores"], found["labels"]


class Detections(nn.Module):
    """A scripted list-of-dicts interface around a traced detector."""

    def __init__(self, detector: nn.Module) -> None:
        super().__init__()
        self.core = traced(SinglePicture(detector), lambda: (picture(),)).module

    def forward(self, pictures: list[Tensor]) -> list[dict[str, Tensor]]:
        results: list[dict[str, Tensor]] = []
        for x in pictures:
            boxes, scores, labels = self.core(x)
            results.append({"boxes": boxes, "scores": scores, "labels": labels})
        return results


def detection(make: Callable[[], nn.Module]) -> Callable[[], Case]:
    return lambda: scripted(make(), lambda: ([picture()],))


def conv_bn_silu(inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.SiLU(inplace=True))


class Yolo(nn.Module):
    """Space-to-depth stem, pyramid pooling, a top-down neck and anchor decoding."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv_bn_silu(12, 16, 3, 2), conv_bn_silu(16, 32, 3, 2))
        self.coarse = conv_bn_silu(32, 32, 3, 2)
        self.pool = nn.MaxPool2d(5, 1, 2)
        self.pyramid = conv_bn_silu(96, 32)
        self.up = nn.Upsample(scale_factor=2.0)
        self.neck = conv_bn_silu(64, 32)
        self.heads = nn.ModuleList(nn.Conv2d(32, 3 * 9, 1) for _ in range(2))
        self.register_buffer("anchors", 8 + 24 * torch.rand(2, 3, 2))

    def decode(self, raw: Tensor, level: int) -> Tensor:
        batch, _, rows, cols = raw.shape
        y = raw.view(batch, 3, 9, rows, cols).permute(0, 1, 3, 4, 2).contiguous().sigmoid()
        gy, gx = torch.meshgrid(torch.arange(rows), torch.arange(cols), indexing="ij")
        grid = torch.stack((gx, gy), 2).expand(1, 3, rows, cols, 2).float()
        y[..., 0:2] = (y[..., 0:2] * 2 - 0.5 + grid) * (8 << level)
        y[..., 2:4] = (y[..., 2:4] * 2) ** 2 * self.anchors[level].view(1, 3, 1, 1, 2)
        return y.view(batch, -1, 9)

    def forward(self, x: Tensor) -> tuple[Tensor, list[Tensor]]:
        cells = [x[..., ::2, ::2], x[..., 1::2, ::2], x[..., ::2, 1::2], x[..., 1::2, 1::2]]
        fine = self.fine(torch.cat(cells, 1))
        coarse = self.coarse(fine)
        pooled = self.pool(coarse)
        coarse = self.pyramid(torch.cat([coarse, pooled, self.pool(pooled)], 1))
        features = [self.neck(torch.cat([self.up(coarse), fine], 1)), coarse]
        raws: list[Tensor] = []
        for level, head in enumerate(self.heads):
            raws.append(head(features[level]))
        return torch.cat([self.decode(raw, i) for i, raw in enumerate(raws)], 1), raws


class YoloWithNms(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.net = Yolo()

    def forward(self, x: Tensor) -> Tensor:
        rows = self.net(x)[0][0]
        rows = rows[rows[:, 4] > 0.5]
        centre, extent, objectness, classes = rows.split([2, 2, 1, 4], 1)
        score, label = (classes * objectness).max(1)
        boxes = torch.cat([centre - extent / 2, centre + extent / 2], 1)
        keep = torchvision.ops.batched_nms(boxes, score, label, 0.45)[:10]
        return torch.cat([boxes, score[:, None], label[:, None].float()], 1)[keep]


MODELS: dict[str, Callable[[], Case]] = {
    "ssdlite": detection(ssdlite),
    "ssdlite_traced": detection(lambda: Detections(ssdlite())),
    "fasterrcnn": detection(faster_rcnn),
    "fasterrcnn_traced": detection(lambda: Detections(faster_rcnn())),
    "yolo_traced": vision(Yolo, 64, traced),
    "yolo_nms": vision(YoloWithNms, 64, scripted),
}
