"""Trains digits.ptl, the model of the README, and writes a held-out picture for it.

    tools/python testdata/digits/train.py

The data is scikit-learn's copy of "Optical Recognition of Handwritten Digits" (E. Alpaydin and
C. Kaynak, UCI Machine Learning Repository, CC BY 4.0).
"""

import io
import zipfile
from pathlib import Path

import torch
import torch.nn.functional as F
from PIL import Image
from sklearn.datasets import load_digits
from torch import Tensor, nn

HERE = Path(__file__).parent
NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
TRAINING_SIZE = 1500


def block(inputs: int, outputs: int, stride: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Digits(nn.Module):
    """Takes pictures of any size, dark on light and from 0 to 1, and gives probabilities."""

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(block(1, 16, 1), block(16, 32, 2))
        self.classifier = nn.Linear(32 * 4 * 4, 10)

    def forward(self, pictures: Tensor) -> Tensor:
        ink = 1 - F.adaptive_avg_pool2d(pictures, 8).mean(1, keepdim=True)
        return self.classifier(self.features(ink).flatten(1)).softmax(1)


def save(model: torch.jit.ScriptModule, path: Path) -> None:
    """Leaves out the debug records, which hold the paths of the machine that exported it."""
    exported = io.BytesIO(model._save_to_buffer_for_lite_interpreter())
    with zipfile.ZipFile(exported) as source, zipfile.ZipFile(path, "w") as target:
        for record in source.infolist():
            if "debug" not in record.filename:
                target.writestr(record, source.read(record))


def main() -> None:
    torch.manual_seed(0)
    data = load_digits()
    pictures = 1 - torch.tensor(data.images, dtype=torch.float32).unsqueeze(1) / 16
    labels = torch.tensor(data.target)

    model = Digits()
    optimizer = torch.optim.Adam(model.parameters(), lr=3e-3)
    for _ in range(15):
        for batch in torch.randperm(TRAINING_SIZE).split(50):
            optimizer.zero_grad()
            F.nll_loss(model(pictures[batch]).log(), labels[batch]).backward()
            optimizer.step()
    model.eval()
    right = model(pictures[TRAINING_SIZE:]).argmax(1) == labels[TRAINING_SIZE:]
    print(f"{int(right.sum())} of {len(right)} held-out digits are right")

    save(torch.jit.script(model), HERE / "digits.ptl")
    seven = pictures[TRAINING_SIZE:][labels[TRAINING_SIZE:] == 7][0, 0]
    picture = Image.fromarray((255 * seven).byte().numpy())
    picture.resize((64, 64), Image.Resampling.NEAREST).save(HERE / "seven.png")
    (HERE / "labels.txt").write_text("".join(f"{name}\n" for name in NAMES))


if __name__ == "__main__":
    main()
