"""Exports the kinds of model that PyTorch Mobile apps ship, with seeded random weights.

Each case has the forms that PyTorch can export: model.pt (source), model.ptl (bytecode), model.ff
(its flatbuffer) and model.opt.ptl (after optimize_for_mobile). The expected result is the full
interpreter's, as the lite one fails on a few, with QNNPACK. A degenerate result fails the export.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torch.utils.bundled_inputs
from torch.utils.mobile_optimizer import MobileOptimizerType, optimize_for_mobile

from tools.cases.exporter import export, first_line
from tools.cases.folder import INT8_TOLERANCE, TOLERANCE, write_call, write_tolerance
from tools.cases.results import check_informative, run_fresh, serialize, tensors_in, to_plain
from tools.cases.zoo import attention, detection, language, quantized, sequences, vision
from tools.cases.zoo.case import Case


def agrees(result: Any, expected: Any) -> bool:
    return all(
        got.shape == want.shape and (got - want).abs().max() <= TOLERANCE * want.abs().max()
        for got, want in zip(tensors_in(result), tensors_in(expected), strict=False)
    )


def write_case(make: Callable[[], Case], folder: Path) -> None:
    with torch.no_grad():
        case = make()
    module, args = case.module, to_plain(case.sample())
    archive = serialize(module)
    expected = run_fresh(archive, args)
    check_informative(expected, run_fresh(archive, case.sample()))

    write_call(folder, args, expected)
    if folder.name.startswith("quant_"):
        write_tolerance(folder, INT8_TOLERANCE)

    def save_optimized(path: str) -> None:
        # On traced models, folding BatchNorm into a convolution without bias loses the
        # folded bias, and the file computes something else. Retry without that pass.
        for blocked in (set(), {MobileOptimizerType.CONV_BN_FUSION}):
            optimized = optimize_for_mobile(module, blocked, list(case.methods))
            if agrees(run_fresh(serialize(optimized), args), expected):
                optimized._save_for_lite_interpreter(path)
                if blocked:
                    print("  model.opt.ptl is made without BatchNorm folding")
                return
        raise RuntimeError("optimize_for_mobile changed the result")

    writers: dict[str, Callable[[str], None]] = {
        "model.pt": module.save,
        "model.ptl": module._save_for_lite_interpreter,
        "model.ff": lambda path: module._save_for_lite_interpreter(path, _use_flatbuffer=True),
        "model.opt.ptl": save_optimized,
    }
    for filename, write in writers.items():
        try:
            write(str(folder / filename))
        except RuntimeError as error:
            (folder / filename).unlink(missing_ok=True)
            print(f"  no {filename}: {first_line(error)}")


if __name__ == "__main__":
    families = (vision, detection, quantized, attention, sequences, language)
    models = {name: make for family in families for name, make in family.MODELS.items()}
    export(__doc__, models, write_case)
