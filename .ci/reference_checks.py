"""What the reference cases ask for, besides the results that tools.cases.check compares.

    reference_checks.py MRT zoo|public FOLDER

Every file loads with all its functions verified, or is refused as its note says. Bytecode, its
backports and the source agree, and `mrt ops` covers PyTorch's own list of operators.
"""

import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch
import torchvision  # noqa: F401  Its operators are in the detectors.
from torch.jit.mobile import _backport_for_mobile

from tools.cases.check import name_of
from tools.cases.compare import Mismatch, compare
from tools.cases.folder import TOLERANCE, settings_of

MRT, KIND, ROOT = sys.argv[1], sys.argv[2], Path(sys.argv[3])
MEGENGINE = ROOT / "megengine"
Checks = Iterator[tuple[str, Callable[[], None]]]
# All but timm_deit, which PyTorch fails to backport.
VISION = (
    "mobilenet_v2 mobilenet_v2_traced mobilenet_v3_small mobilenet_v3_small_traced resnet18"
    " efficientnet_b0 squeezenet shufflenet shufflenet_traced convnext vit vit_traced swin"
    " swin_traced timm_mobilevit lraspp deeplabv3 ssdlite_traced fasterrcnn_traced"
    " yolo_traced yolo_nms unet unet_traced style_transfer style_transfer_traced preprocess"
)
# PyTorch calls these operators. Here they are instructions, or nothing at all.
INSTRUCTIONS = {"prim::TupleUnpack", "prim::Uninitialized", "prim::unchecked_cast"}


def mrt(*arguments: object, status: int = 0) -> str:
    command = [MRT, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    if done.returncode != status:
        raise Mismatch(f"exit {done.returncode}: {done.stderr[:300]}")
    return done.stdout + done.stderr


def result_of(model: Path, case: Path, scratch: Path, *flags: str) -> object:
    output = scratch / "result.pt"
    mrt("run", model, "--inputs", case / "inputs.pt", "--output", output, *flags)
    return torch.load(output)


def obeys_note(model: Path, scratch: Path) -> None:
    settings = settings_of(model.parent)
    if "must be refused" not in settings.note:
        result_of(model, model.parent, scratch, "--method", settings.method)
    elif "delegate back end" not in mrt("run", model, status=1):
        raise Mismatch("it is not refused by name")


def verifies(model: Path) -> None:
    report = json.loads(mrt("info", model, "--json"))
    errors = [function["error"] for function in report["functions"] if "error" in function]
    if errors or not report["loads"]:
        raise Mismatch(report["load_error"] or errors[0])


def source_agrees(model: Path, scratch: Path) -> None:
    case = model.parent
    compare(result_of(model, case, scratch, "--source"), result_of(model, case, scratch), 1e-5)


def backport_agrees(case: Path, version: int, scratch: Path) -> None:
    old = scratch / "old.ptl"
    if not _backport_for_mobile(str(case / "model.ptl"), str(old), version):
        raise Mismatch("PyTorch could not backport it")
    compare(result_of(old, case, scratch), torch.load(case / "expected.pt"), TOLERANCE)


def lists_operators(case: Path, scratch: Path) -> None:
    listing = scratch / "operators.yaml"
    mrt("ops", case / "model.pt", "--output", listing)
    listed = {line.removeprefix("- ") for line in listing.read_text().splitlines()}
    wanted = set(torch.jit.export_opnames(torch.jit.load(case / "model.pt")))
    if absent := wanted - listed - INSTRUCTIONS:
        raise Mismatch(f"mrt ops leaves out {sorted(absent)}")


def xornet_tells_signs(scratch: Path) -> None:
    points = torch.rand(100_000, 2, generator=torch.Generator().manual_seed(0)) * 2 - 1
    torch.save(points, scratch / "points.pt")
    mrt("run", MEGENGINE / "xornet.mge", scratch / "points.pt", "--output", scratch / "result.pt")
    negative = torch.load(scratch / "result.pt").argmax(1) == 1
    share = float((negative == (points.prod(1) < 0)).double().mean())
    print(f"xornet.mge tells the sign of {share:.1%} of the points")
    if share < 0.98:
        raise Mismatch("that is below 98%")


def is_refused(model: Path, cause: str) -> None:
    if cause not in (message := mrt("info", model, status=1)):
        raise Mismatch(message)


def public_checks(scratch: Path) -> Checks:
    yield "xornet.mge", partial(xornet_tells_signs, scratch)
    yield "legacy.mge", partial(is_refused, MEGENGINE / "legacy.mge", "legacy mgb000")
    yield "pickle.mge", partial(is_refused, MEGENGINE / "pickle.mge", "megengine.save")
    for model in sorted(ROOT.glob("cases/*/model.*")):
        if model.with_name("expected.pt").exists():
            yield f"{name_of(model)} verifies", partial(verifies, model)
        else:
            yield f"{name_of(model)} obeys its note", partial(obeys_note, model, scratch)


def zoo_checks(scratch: Path) -> Checks:
    for model in sorted(ROOT.glob("*/model.*")):
        yield f"{name_of(model)} verifies", partial(verifies, model)
        if model.suffix != ".pt":
            yield f"{name_of(model)} from its source", partial(source_agrees, model, scratch)
        elif model.with_suffix(".ptl").exists():
            yield f"{name_of(model)} operators", partial(lists_operators, model.parent, scratch)
    for name in VISION.split():
        for version in range(4, 8):
            yield f"{name} as v{version}", partial(backport_agrees, ROOT / name, version, scratch)


def main() -> int:
    warnings.simplefilter("ignore")
    torch.backends.quantized.engine = "qnnpack"

    checks = {"zoo": zoo_checks, "public": public_checks}[KIND]
    passed = failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for name, check in checks(Path(scratch)):
            try:
                check()
                passed += 1
            except Mismatch as mismatch:
                failed += 1
                print(f"FAIL {name}: {mismatch}", flush=True)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
