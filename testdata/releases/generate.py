"""Writes the installed release's fixtures, each with that release's own results in a .npz file.

    for release in testdata/releases/[12].*; do
      tools/old_python "${release##*/}" -m testdata.releases.generate
    done

With an empty folder as its argument, it leaves a model for each single case there too.
"""

from __future__ import annotations

import contextlib
import multiprocessing
import sys
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy
import torch
import torch.nn.functional as F  # noqa: F401  The cases use it.

from testdata.releases import cases

RELEASE = torch.__version__.split("+")[0].split(".post")[0]
VERSION = tuple(int(number) for number in RELEASE.split(".")[:2])
HERE = Path(__file__).parent / RELEASE
INPUTS = cases.make_inputs()


@dataclass(frozen=True)
class Case:
    call: str
    layer: str = ""  # It stands for the {} in the call.


def forward_source(chosen: list[Case]) -> str:
    calls = "".join(case.call.format(f"self.layer{i}") + ", " for i, case in enumerate(chosen))
    return f"def forward(self, {cases.PARAMETERS}):\n    return ({calls}x)\n"


def build(chosen: list[Case], way: str) -> torch.jit.ScriptModule:
    # A class for each model, since PyTorch keeps compiled methods with the class.
    class Model(torch.nn.Module if way == "traced" else torch.jit.ScriptModule):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            for i, case in enumerate(chosen):
                if case.layer:
                    setattr(self, f"layer{i}", cases.make_layer(case.layer))
            if way != "traced":
                self.define(forward_source(chosen))

    if way == "traced":
        scope = dict(globals())
        exec(forward_source(chosen), scope)
        Model.forward = scope["forward"]
        return torch.jit.trace(Model().eval(), tuple(INPUTS), check_trace=False)
    if way == "optimized":
        from torch.utils.mobile_optimizer import optimize_for_mobile

        return optimize_for_mobile(Model().eval())
    return Model().eval()


def write(chosen: list[Case], way: str, path: Path) -> None:
    """The results are those of the saved file, in the runtime that an app would load it with."""
    module = build(chosen, way)
    if path.suffix == ".pt":
        module.save(str(path))
        loaded = torch.jit.load(str(path))
    else:
        from torch.jit.mobile import _load_for_lite_interpreter

        module._save_for_lite_interpreter(str(path))
        loaded = _load_for_lite_interpreter(str(path))
    with torch.no_grad():
        results = loaded(*[tensor.clone() for tensor in INPUTS])
    arrays = {}
    for case, result in zip(chosen, results):  # noqa: B905  It is newer than these Pythons.
        parts = result if isinstance(result, (tuple, list)) else [result]
        for i, part in enumerate(parts):
            arrays[f"{case.call.format(case.layer)} #{i}"] = part.detach().numpy()
    numpy.savez_compressed(f"{path}.npz", **arrays)


def in_child(action: Callable[..., None], *arguments: object) -> bool:
    """An old release may crash on what it should refuse, and cannot fork once it has computed."""
    child = multiprocessing.Process(target=action, args=arguments)
    child.start()
    child.join()
    return child.exitcode == 0


def write_each(singles: dict[Path, Case], way: str) -> None:
    for path, case in singles.items():
        if not path.exists():
            path.touch()
            with contextlib.suppress(Exception):
                write([case], way, path)


def write_fixture(name: str, candidates: list[Case], scratch: Path) -> None:
    way = name.split(".")[1]
    gaps = [text for text, first, last in cases.KNOWN_DIFFERENCES if first <= VERSION <= last]
    candidates = [c for c in candidates if not any(text in c.call + c.layer for text in gaps)]
    singles = {scratch / f"{i}.{name}": case for i, case in enumerate(candidates)}
    while not all(path.exists() for path in singles):
        in_child(write_each, singles, way)
    chosen = [case for path, case in singles.items() if Path(f"{path}.npz").exists()]
    print(f"{RELEASE}/{name}: {len(chosen)} cases", flush=True)
    if chosen and not in_child(write, chosen, way, HERE / name):
        sys.exit("The cases work apart, but not together.")


def main() -> None:
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    if VERSION >= (1, 3):
        torch.backends.quantized.engine = "qnnpack"  # As on phones.
    HERE.mkdir(exist_ok=True)
    numpy.savez(HERE / "inputs.npz", *[tensor.numpy() for tensor in INPUTS])
    expressions = [Case(call) for call in cases.EXPRESSIONS]
    swept = [Case(call) for call in sorted(set(cases.swept_operators()))]
    layers = [Case(call, layer) for layer, call in cases.LAYERS.items()]
    quantized = [Case(call, layer) for layer, call in cases.QUANTIZED_LAYERS.items()]
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(sys.argv[1] if len(sys.argv) > 1 else temporary)
        # A .ptl file holds the source too. Python could first load one in 1.7.
        richest = "ptl" if VERSION >= (1, 7) else "pt"
        write_fixture(f"operators.scripted.{richest}", swept + expressions, scratch)
        write_fixture(f"layers.scripted.{richest}", layers, scratch)
        write_fixture(f"quantized.scripted.{richest}", quantized, scratch)
        write_fixture("layers.traced.pt", layers + expressions, scratch)
        write_fixture("quantized.traced.pt", quantized, scratch)
        if richest == "ptl":
            write_fixture("layers.traced.ptl", layers, scratch)
            write_fixture("layers.optimized.ptl", layers[:12], scratch)


if __name__ == "__main__":
    main()
