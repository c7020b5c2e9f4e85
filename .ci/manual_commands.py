"""Runs the shell examples of the manual, each page's in a folder with the files that they name.

manual_commands.py MRT
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

MRT, ROOT = Path(sys.argv[1]).resolve(), Path.cwd()
# Benchmarks, what other checks run, and commands that name the reader's own folders.
NOT_RUN = re.compile(
    r"benchmarks|tools/\w*python|bazel test|cc/fuzz|pip install|swift run|/path/to|//app:"
)


class Classifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Conv2d(3, 32, 8, 8), nn.ReLU(), nn.Conv2d(32, 32, 1))

    def forward(self, data: Tensor) -> Tensor:
        return self.layers(data).mean([2, 3])


def write_files(folder: Path) -> None:
    model, picture = Classifier().eval(), torch.rand(1, 3, 224, 224)
    torch.jit.script(model)._save_for_lite_interpreter(str(folder / "model.ptl"))
    torch.export.save(torch.export.export(model, (picture,)), folder / "model.pt2")
    for name in "arguments.pt", "example.pt":
        torch.save((picture,), folder / name)
    np.save(folder / "image.npy", picture.numpy())
    Image.new("RGB", (400, 300), "teal").save(folder / "photo.jpg")
    for flags in "small.mrt --weights int8", "model.mge --inputs example.pt":
        command = [str(MRT), "convert", "model.ptl", "--output", *flags.split()]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def commands_of(page: Path) -> list[str]:
    blocks = "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))
    return [line for line in blocks.replace("\\\n", "").splitlines() if not NOT_RUN.search(line)]


def passes(page: Path, files: Path) -> bool:
    commands = commands_of(page)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(files, folder, dirs_exist_ok=True)
        for entry in ROOT.iterdir():
            Path(folder, entry.name).symlink_to(entry)
        # Bazel would take this folder for another workspace, and build everything again.
        script = "\n".join(
            [f'tools/bazel() {{ (cd {ROOT} && command tools/bazel "$@"); }}', *commands]
        )
        done = subprocess.run(
            ["bash", "-exc", script],
            cwd=folder,
            env=os.environ | {"PATH": f"{MRT.parent}:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
        )
    print(f"{page.name}: {len(commands)} commands")
    if done.returncode != 0:
        print(done.stdout, done.stderr)
    return done.returncode == 0


def main() -> int:
    with tempfile.TemporaryDirectory() as files:
        write_files(Path(files))
        pages = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
        results = [passes(page, Path(files)) for page in pages if commands_of(page)]
    return int(not results or not all(results))


if __name__ == "__main__":
    sys.exit(main())
