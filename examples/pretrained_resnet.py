"""Exports a pretrained ResNet-18, and checks that mrt classifies real photographs as PyTorch does.

    tools/bazel build //tools/mrt && tools/python examples/pretrained_resnet.py

The weights come from Hugging Face. mrt reads and resizes the JPEG files itself.
"""

import subprocess
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

import timm
import torch
from PIL import Image
from torchvision import transforms

MRT = Path(__file__).parents[1] / "bazel-bin/tools/mrt/mrt"
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
PREPARE = transforms.Compose(
    [
        transforms.Resize(256),
        transforms.CenterCrop(224),
        transforms.ToTensor(),
        transforms.Normalize(MEAN, STD),
    ]
)


def main() -> int:
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    labels = timm.data.ImageNetInfo().label_descriptions()
    failed = 0
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        exported, labels_file = Path(folder, "resnet18.ptl"), Path(folder, "labels.txt")
        torch.jit.script(model)._save_for_lite_interpreter(str(exported))
        labels_file.write_text("\n".join(labels))
        for name in ("china.jpg", "flower.jpg"):
            photograph = str(files("sklearn.datasets.images") / name)
            scores = model(PREPARE(Image.open(photograph)).unsqueeze(0))
            expected = scores[0].topk(5).indices.tolist()
            command = [str(MRT), "run", str(exported), photograph, "--labels", str(labels_file)]
            command += ["--resize", "256", "--crop", "224"]
            command += ["--mean", ",".join(map(str, MEAN)), "--std", ",".join(map(str, STD))]
            table = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
            print(f"{name}: PyTorch's best classes are {expected}\n{table}")
            failed += [int(row.split()[0]) for row in table.splitlines()[1:]] != expected
    print(f"{2 - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
