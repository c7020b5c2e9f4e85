"""Writes the command's test inputs, with what their usual readers make of them.

tools/python testdata/inputs/generate.py
"""

import wave
from pathlib import Path

import numpy
import torch
from PIL import Image, ImageOps
from torchvision import transforms

HERE = Path(__file__).parent


def write_pictures() -> None:
    picture = Image.fromarray(
        numpy.random.default_rng(0).integers(256, size=(17, 26, 3), dtype="u1")
    )
    prepare = transforms.Compose(
        [
            transforms.Resize(7),
            transforms.CenterCrop(5),
            transforms.ToTensor(),
            transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
        ]
    )
    picture.save(HERE / "colors.bmp")
    picture.quantize(16).save(HERE / "palette.bmp")
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x112] = orientation
        picture.save(HERE / f"turn{orientation}.png", exif=exif)
    prepared = {
        path.stem: prepare(ImageOps.exif_transpose(Image.open(path)).convert("RGB"))[None].numpy()
        for path in sorted([*HERE.glob("*.png"), *HERE.glob("*.bmp")])
    }
    numpy.savez_compressed(HERE / "prepared.npz", **prepared)


class Failing(torch.nn.Module):
    def forward(self) -> None:
        raise NotImplementedError


def main() -> None:
    write_pictures()
    torch.jit.script(Failing()).save(HERE / "failing.pt")
    x = numpy.array([1, 2], dtype="f4")
    numpy.savez(HERE / "by_position.npz", x, 3.0)
    numpy.savez_compressed(HERE / "by_name.npz", shift=1, x=x)
    numpy.savez(HERE / "single.npz", anything=x)
    numpy.save(HERE / "float64.npy", numpy.ones((1, 3, 4, 4)))
    with wave.open(str(HERE / "stereo.wav"), "wb") as sound:
        sound.setparams((2, 2, 16000, 0, "NONE", ""))
        sound.writeframes(numpy.array([[0, -32768], [16384, 8192], [-8192, 0]], "<i2").tobytes())


if __name__ == "__main__":
    main()
