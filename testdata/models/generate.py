"""Writes the small models that the tests load, and what PyTorch computes with them.

tools/python testdata/models/generate.py
"""

import copy
import enum
import io
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Optional

import numpy
import torch
import torch.utils.bundled_inputs
from PIL import Image
from torch import Tensor, nn
from torch.jit.mobile import _backport_for_mobile_to_buffer
from torch.utils.mobile_optimizer import optimize_for_mobile

HERE = Path(__file__).parent

LIBRARY = torch.library.Library("example", "DEF")
LIBRARY.define("scale(Tensor x, float factor=2.) -> Tensor")
LIBRARY.define("halves(Tensor x) -> (Tensor, Tensor)")
LIBRARY.define("unused(Tensor x) -> Tensor")


class ConvNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 8, 3, 2, 1), nn.BatchNorm2d(8), nn.ReLU6(True))
        self.branch = nn.Sequential(
            nn.Conv2d(8, 8, 3, 1, 1, groups=8, bias=False),
            nn.BatchNorm2d(8),
            nn.Hardswish(True),
            nn.Conv2d(8, 8, 1),
        )
        self.head = nn.Sequential(nn.Flatten(), nn.Dropout(), nn.Linear(8, 5))

    def forward(self, x: Tensor) -> Tensor:
        x = self.stem(x)
        y = self.branch(x)
        y += x
        return self.head(y.relu().mean([2, 3], keepdim=True))


class Quantized(nn.Module):
    """Every kind of packed int8 weight."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = torch.ao.quantization.QuantWrapper(
            nn.Sequential(
                nn.Conv2d(3, 12, 3, 2, 1),
                nn.Conv2d(12, 12, 3, 1, 1, groups=12),
                nn.ConvTranspose2d(12, 10, 2, 2),
                nn.Conv2d(10, 18, 3, 1, 1, groups=2),
                nn.AdaptiveAvgPool2d(2),
                nn.Flatten(2),
                nn.Linear(4, 6),
            )
        )
        self.recurrent = nn.LSTM(6, 4, batch_first=True)

    def forward(self, x: Tensor) -> Tensor:
        return self.recurrent(self.layers(x))[0]


class Operands(nn.Module):
    """Every layer but a plain convolution or product that takes packed float weights."""

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.squeeze, self.project = (nn.Conv2d(n, 4, 1) for n in (3, 4, 4))
        self.recurrent = nn.LSTM(4, 4, batch_first=True)
        self.encoder = nn.TransformerEncoderLayer(4, 2, 6, batch_first=True)
        self.table, self.head = nn.Embedding(5, 4), nn.Linear(4, 5, bias=False)
        self.head.weight = self.table.weight

    def forward(self, x: Tensor) -> Tensor:
        x = self.stem(x)
        x = self.project(x * self.squeeze(x.mean([2, 3], keepdim=True)).sigmoid())
        scores = self.head(self.encoder(self.recurrent(x.mean(3).transpose(1, 2))[0]))
        return self.table(scores.argmax(-1)) + scores[..., :4]


class Summary(NamedTuple):
    total: float
    largest: Tensor


class Side(enum.Enum):
    LEFT = "l"
    RIGHT = "r"


@torch.jit.interface
class Stage(nn.Module):
    def forward(self, input: Tensor) -> Tensor:
        pass


class Restored(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.factor = 3

    @torch.jit.export
    def __getstate__(self) -> tuple[int, bool]:
        return self.factor - 1, self.training

    @torch.jit.export
    def __setstate__(self, state: tuple[int, bool]) -> None:
        self.factor = state[0] + 1
        self.training = state[1]

    def forward(self, input: Tensor) -> Tensor:
        return input * self.factor


class Toolbox(nn.Module):
    """One method for each thing that the runtime must get right."""

    stage: Stage

    def __init__(self) -> None:
        super().__init__()
        self.stage = Restored()
        self.linear = nn.Linear(3, 2)
        self.register_buffer("total", torch.zeros(2))
        self.window = self.total[1:]
        self.calls = 0
        self.side = Side.RIGHT
        self.table = {"b": [1.5], "a": [2.5, 3.5]}

    def forward(self, x: Tensor, scale: float = 2.0, shift: Optional[int] = None) -> Tensor:
        return self.stage.forward(x) * scale + (0 if shift is None else shift)

    @torch.jit.export
    def accumulate(self, x: Tensor) -> tuple[Tensor, int]:
        self.total.add_(x)
        self.calls += 1
        return self.window, self.calls

    @torch.jit.export
    def project(self, x: Tensor) -> Tensor:
        return self.linear(x)

    @torch.jit.export
    def weight(self) -> Tensor:
        return self.linear.weight

    @torch.jit.export
    def echo(self, value: Any) -> Any:
        return value

    @torch.jit.export
    def lookup(self, key: str) -> tuple[list[float], bool]:
        if key not in self.table:
            raise KeyError("no key " + key)
        return self.table[key], self.side == Side.RIGHT

    @torch.jit.export
    def count(self, turns: int) -> int:
        total = 0
        for i in range(turns):
            if i % 3 == 0:
                total += i
            else:
                total -= 1
        return total

    @torch.jit.export
    def iterate(self, x: Tensor, turns: int) -> Tensor:
        y = x
        for _ in range(turns):
            y = (y * 0.5 + x).relu()
        return y


class Custom(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        if self.training:
            x = torch.ops.example.unused(x)
        first, second = torch.ops.example.halves(x)
        return torch.ops.example.scale(first) + second

    @torch.jit.export
    def scale(self, x: Tensor) -> Tensor:
        return torch.ops.example.scale(x, 10.0)


class Mean:
    def __init__(self) -> None:
        self.sum = torch.zeros(())
        self.count = 0

    def add(self, x: Tensor) -> None:
        self.sum = self.sum + x
        self.count += 1

    @property
    def value(self) -> Tensor:
        return self.sum / self.count


def summarise(x: Tensor, factor: float = 2.0) -> Summary:
    return Summary(float(x.sum()) * factor, x.max())


class Language(nn.Module):
    """What only source can hold: user classes, properties, `with` and `fork`."""

    def __init__(self) -> None:
        super().__init__()
        self.side = Side.LEFT

    def forward(self, x: Tensor) -> tuple[Tensor, Summary, str, list[list[float]], complex]:
        mean = Mean()
        with torch.no_grad():
            for row in x:
                if bool(row[0] > 100):
                    break
                mean.add(row)
        future = torch.jit.fork(summarise, x)
        rows: list[list[float]] = x.double().tolist()
        text = f"{self.side.name}\t{self.side.value} café {x.size()}"
        return mean.value, torch.jit.wait(future), text, rows, 1.5 - 2j


def without_debug_records(archive: bytes) -> dict[str, bytes]:
    """They hold the paths of the machine that exported the model."""
    with zipfile.ZipFile(io.BytesIO(archive)) as source:
        return {name: source.read(name) for name in source.namelist() if "debug" not in name}


def write_zip(
    name: str,
    records: dict[str, bytes],
    rename: Callable[[str], str] = str,
    method: int = zipfile.ZIP_STORED,
) -> None:
    with zipfile.ZipFile(HERE / name, "w") as archive:
        for path, contents in records.items():
            info = zipfile.ZipInfo(rename(path))
            info.compress_type = method
            with archive.open(info, "w", force_zip64=method != zipfile.ZIP_STORED) as record:
                record.write(contents)


def lite(module: Any, **options: Any) -> bytes:
    return module._save_to_buffer_for_lite_interpreter(**options)


def source(module: Any) -> bytes:
    archive = io.BytesIO()
    torch.jit.save(module, archive)
    return archive.getvalue()


def write_convnet() -> None:
    model = ConvNet()
    for _ in range(20):
        model(torch.randn(4, 3, 9, 9) * 2 + 1)  # Gives the BatchNorms statistics that matter.
    scripted = torch.jit.script(model.eval())
    x = torch.randn(2, 3, 9, 11)
    torch.save((x,), HERE / "convnet.inputs.pt")
    torch.save(model(x), HERE / "convnet.expected.pt")
    torch.save(model.state_dict(), HERE / "checkpoint.pt")

    records = without_debug_records(lite(scripted))
    write_zip("convnet.ptl", records)
    write_zip("convnet.pt", without_debug_records(source(scripted)))
    write_zip("convnet.traced.ptl", without_debug_records(lite(torch.jit.trace(model, x))))
    optimized = optimize_for_mobile(copy.deepcopy(scripted))
    write_zip("convnet.opt.ptl", without_debug_records(lite(optimized)))
    (HERE / "convnet.ff").write_bytes(lite(scripted, _use_flatbuffer=True))
    for version in range(4, 8):
        old = _backport_for_mobile_to_buffer(io.BytesIO(lite(scripted)), version)
        write_zip(f"convnet.v{version}.ptl", without_debug_records(old))

    # As it comes back from a GPU, a rename and the Finder.
    cpu, cuda = b"X\x03\x00\x00\x00cpu", b"X\x06\x00\x00\x00cuda:0"
    travelled = {"__MACOSX/archive/._data.pkl": b"\x00\x05\x16\x07", **records}
    travelled["archive/data.pkl"] = records["archive/data.pkl"].replace(cpu, cuda)
    write_zip(
        "convnet.rezipped.ptl",
        travelled,
        lambda path: path.replace("archive", "mein Modell ä"),
        zipfile.ZIP_DEFLATED,
    )
    future = records["archive/bytecode.pkl"].replace(b"K\x08", b"K\x63", 1)
    write_zip("version99.ptl", {"archive/bytecode.pkl": future, **small(records)})


def write_quantized() -> None:
    torch.manual_seed(0)
    torch.backends.quantized.engine = "qnnpack"
    quantization = torch.ao.quantization
    model = Quantized().eval()
    model.layers.qconfig = quantization.get_default_qconfig("qnnpack")
    model.layers.module[0].qconfig = model.layers.qconfig._replace(
        weight=quantization.default_per_channel_weight_observer
    )
    quantization.prepare(model, inplace=True)(torch.randn(8, 3, 9, 11))
    model = quantization.quantize_dynamic(quantization.convert(model), {nn.LSTM})
    (x,) = torch.load(HERE / "convnet.inputs.pt")
    torch.save(model(x), HERE / "quantized.expected.pt")
    write_zip("quantized.ptl", without_debug_records(lite(torch.jit.trace(model, x))))


def write_operands() -> None:
    torch.manual_seed(0)
    model = Operands().eval()
    (x,) = torch.load(HERE / "convnet.inputs.pt")
    torch.save(model(x), HERE / "operands.expected.pt")
    write_zip("operands.ptl", without_debug_records(lite(torch.jit.trace(model, x))))


def small(records: dict[str, bytes]) -> dict[str, bytes]:
    return {name: data for name, data in records.items() if name.endswith(("version", "data.pkl"))}


def write_toolbox() -> None:
    scripted = torch.jit.script(Toolbox().eval())
    bundle = torch.utils.bundled_inputs
    bundle.augment_model_with_bundled_inputs(scripted, [(torch.tensor([1.0, 2.0]), 10.0, 5)])
    extra = {"model_name": "toolbox", "odd\x1b[2J": 'a "quoted"\nline'}
    write_zip("toolbox.ptl", without_debug_records(lite(scripted, _extra_files=extra)))
    (HERE / "toolbox.ff").write_bytes(lite(scripted, _extra_files=extra, _use_flatbuffer=True))
    write_zip("custom.ptl", without_debug_records(lite(torch.jit.script(Custom().eval()))))


class FromText(torch.jit.ScriptModule):
    """Its debug records name no file, and so no path."""

    def __init__(self, body: str, head: nn.Module | None = None) -> None:
        super().__init__()
        self.head = head
        self.define("def forward(self, x):\n" + body)


def write_debuggable() -> None:
    head = FromText("    y = x + 1\n    return y.view([7])\n")
    model = FromText("    return self.head(x)\n", head)
    (HERE / "debuggable.ptl").write_bytes(lite(model, _save_mobile_debug_info=True))


def write_language() -> None:
    scripted = torch.jit.script(Language().eval())
    x = torch.tensor([[1.0, 2.0], [3.0, 6.0], [101.0, 0.0]])
    mean, summary, *rest = scripted(x)
    write_zip("language.pt", without_debug_records(source(scripted)))
    torch.save((x,), HERE / "language.inputs.pt")
    torch.save((mean, tuple(summary), *rest), HERE / "language.expected.pt")


def write_values() -> None:
    grid = torch.arange(6.0).reshape(2, 3)
    scales, zero_points = torch.tensor([0.5, 0.25]), torch.tensor([1, 2])
    values = {
        "plain": [None, True, -(2**40), 0.5, 1 - 2j, "naïve", torch.device("cpu"), (1, 2)],
        "views": (grid.t(), grid[1], torch.zeros(0, 2)),
        "dtypes": [grid.to(t) for t in (torch.half, torch.bfloat16, torch.bool, torch.cfloat)],
        "per_tensor": torch.quantize_per_tensor(grid, 0.5, 3, torch.quint8),
        "per_channel": torch.quantize_per_channel(grid, scales, zero_points, 0, torch.qint8),
    }
    torch.save(values, HERE / "values.pt")
    numpy.save(HERE / "fortran.npy", numpy.asfortranarray(grid.numpy().astype(">f8")))

    # A red top and a blue bottom, stored on its side as a camera would.
    sideways = Image.new("RGB", (32, 16), "blue")
    sideways.paste("red", (0, 0, 16, 16))
    exif = Image.Exif()
    exif[0x112] = 6
    sideways.save(HERE / "sideways.jpg", exif=exif, quality=95, subsampling=0)


class Layers(nn.Module):
    """One of each kind that `--weights` shrinks, and just large enough for that."""

    def __init__(self) -> None:
        super().__init__()
        self.image = nn.Sequential(
            nn.Conv2d(3, 16, 3),
            nn.ReLU(),
            nn.Conv2d(16, 32, 3),
            nn.ReLU(),
            nn.Conv2d(32, 128, 1),
            nn.Conv2d(128, 16, 2, stride=8, groups=2),
        )
        self.table = nn.Embedding(70, 64)
        self.memory = nn.GRU(64, 64, bias=False)
        self.head = nn.Linear(64, 70)
        self.head.weight = self.table.weight

    def forward(self, picture: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        return self.image(picture.float() / 255), self.head(self.memory(self.table(tokens))[0])


def write_layers() -> None:
    torch.manual_seed(0)
    model = Layers().eval()
    inputs = (torch.randint(256, (1, 3, 28, 28), dtype=torch.uint8), torch.randint(70, (5, 1)))
    write_zip("layers.ptl", without_debug_records(lite(torch.jit.script(model))))
    torch.save(inputs, HERE / "layers.inputs.pt")
    torch.save(model(*inputs), HERE / "layers.expected.pt")


def main() -> None:
    torch.manual_seed(0)
    with torch.no_grad():
        write_convnet()
        write_toolbox()
        write_debuggable()
        write_language()
        write_values()
        write_quantized()
        write_operands()
        write_layers()


if __name__ == "__main__":
    main()
