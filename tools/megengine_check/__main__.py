"""Compares mrt with MegEngine: tools/megengine_python -m tools.megengine_check MRT ZOO

read   mrt runs what MegEngine dumped, and MegEngine runs what mrt writes back: the fixtures, and
       the same networks at full size
write  MegEngine, and mrt, run what mrt writes from PyTorch models
speed  times ResNet-18 on one thread; run it while nothing else does
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from testdata.megengine import generate
from testdata.megengine.networks import make_network
from tools.megengine_check.command import Array, Command, RefusedError

ROOT = Path(__file__).parents[2]
# Of the largest magnitude in each result. Halves round after every layer, and an int8 result may
# be a step or two off, since MegEngine's own kernels round their scales in different ways.
TOLERANCES = {"float16": 5e-3, "int8": 2e-2, "": 1e-4}
MUST_CONVERT = {"arithmetic", "shapes", "writes", "layers", "sequences", "composites", "caching"}
MUST_CONVERT |= {"resnet18", "mobilenet_v2", "lstm", "swin", "vit"}
Verdicts = Iterator[bool]


def error_of(got: Array, want: Array) -> float:
    got, want = got.astype(np.float64), np.atleast_1d(want).astype(np.float64)
    finite = np.isfinite(want)
    if got.shape != want.shape or not np.array_equal(got[~finite], want[~finite], True):
        return np.inf
    return np.abs(got - want)[finite].max(initial=0) / np.abs(want[finite]).max(initial=1e-30)


def judge(name: str, expected: list[Array], **results: list[Array]) -> bool:
    tolerance = next(value for word, value in TOLERANCES.items() if word in name)
    passed, figures = True, ""
    for who, result in results.items():
        errors = [error_of(got, want) for got, want in zip(result, expected, strict=True)]
        wrong = [n for n, error in enumerate(errors) if not error <= tolerance]
        passed &= not wrong
        figures += f"{who} {np.max(errors):.1e}{f' in results {wrong}' if wrong else ''}  "
    print(f"{'ok' if passed else 'FAILED':8}{name:42}{figures}", flush=True)
    return passed


def numbered(arrays: dict[str, Array], prefix: str) -> list[Array]:
    return [value for key, value in arrays.items() if key.startswith(prefix + "/")]


def check_dumps(mrt: Command, stem: Path, size: str, scratch: Path) -> Verdicts:
    arrays = dict(np.load(stem.with_suffix(".npz")))
    inputs = {key[6:]: value for key, value in arrays.items() if key.startswith("input/")}
    for model in sorted(stem.parent.glob(f"{stem.name}.*.mge")):
        copy = scratch / "copy.mge"
        mrt("convert", model, "--output", copy, *(["--strip=all"] if "v1" in model.name else []))
        yield judge(
            f"{size} {model.stem}",
            numbered(arrays, model.suffixes[0][1:]),
            mrt=mrt.run(model, inputs),
            rewritten=generate.run(copy.read_bytes(), inputs),
        )


def check_reading(mrt: Command, zoo: Path, scratch: Path) -> Verdicts:
    for arrays in sorted((ROOT / "testdata/megengine").glob("*.npz")):
        yield from check_dumps(mrt, arrays.with_suffix(""), "small", scratch)
    for stem in generate.write_networks(scratch, small=False):
        yield from check_dumps(mrt, stem, "full", scratch)


def check_writing(mrt: Command, zoo: Path, scratch: Path) -> Verdicts:
    cases = [ROOT / "tools/python", "-m", "tools.megengine_check.torch_cases", scratch, zoo]
    subprocess.run(list(map(str, cases)), check=True, cwd=ROOT)
    written = scratch / "written.mge"
    for model in sorted(scratch.glob("*/model*.ptl")):
        case, name = model.parent, f"{model.parent.name}/{model.name}"
        try:
            report = mrt(
                "convert", model, "--inputs", case / "inputs.pt", "--output", written, "--json"
            )
        except RefusedError as error:
            print(f"{'refused':8}{name:42}{str(error).split(': ', 2)[2].splitlines()[0][:150]}")
            if case.name in MUST_CONVERT:
                yield False
            continue
        arrays = dict(np.load(case / "arrays.npz"))
        ports = zip(json.loads(report)["inputs"], numbered(arrays, "input"), strict=True)
        inputs = {port["name"]: np.atleast_1d(value).astype(port["dtype"]) for port, value in ports}
        try:
            results = generate.run(written.read_bytes(), inputs)
        except RuntimeError as error:
            print(f"{'FAILED':8}{name:42}{str(error).partition('backtrace')[0]}")
            yield False
            continue
        yield judge(
            name, numbered(arrays, "expected"), megengine=results, mrt=mrt.run(written, inputs)
        )


def megengine_milliseconds(model: Path, image: Array, tuned: bool) -> float:
    import megenginelite as lite

    options = lite.LiteOptions()
    options.weight_preprocess = tuned
    network = lite.LiteNetwork(lite.LiteConfig(option=options))
    network.enable_cpu_inplace_mode()
    network.load(str(model))
    if tuned:
        network.set_network_algo_policy(lite.LiteAlgoSelectStrategy.LITE_ALGO_PROFILE)
    network.get_io_tensor("data").set_data_by_copy(image)
    times = []
    for _ in range(13):
        start = time.perf_counter()
        network.forward()
        network.wait()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def check_speed(mrt: Command, zoo: Path, scratch: Path) -> Verdicts:
    image = generate.random_input(1, 3, 224, 224)
    trace = generate.traced(make_network("resnet18", small=False).forward, image)
    forms = {form: generate.FORMS[form] for form in ("v2", "v2_optimized")}
    forms["fused"] = generate.RESNET_FORMS["fused"]
    models = {form: scratch / f"{form}.mge" for form in forms}
    for form, options in forms.items():
        models[form].write_bytes(generate.dump(trace, arg_names=["data"], **options))

    timed = {"ptl": zoo / "resnet18/model.ptl"} | models
    flags = ["--input_dims=1,3,224,224", "--threads=1", "--json"]
    # The fastest call counts: on a shared host, even medians swing by half.
    rounds = [
        {k: json.loads(mrt("bench", m, *flags))["min_ms"] for k, m in timed.items()}
        for _ in range(8)
    ]
    ours = {form: min(each[form] for each in rounds) for form in timed}
    theirs = {
        f"{form}{' tuned' * tuned}": megengine_milliseconds(model, image, tuned)
        for form, model in models.items()
        for tuned in (False, True)
    }
    for who, times in (("mrt", ours), ("MegEngine", theirs)):
        for form, milliseconds in times.items():
            print(f"{who:10}{form:20}{milliseconds:7.1f} ms {milliseconds / ours['ptl']:6.2f}")
    for form in forms:
        yield ours[form] <= 1.1 * ours["ptl"] and ours[form] < min(theirs.values())


def main() -> None:
    checks = {"read": check_reading, "write": check_writing, "speed": check_speed}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("mrt", type=Path, help="the command")
    parser.add_argument("zoo", type=Path, help="the folder of exported PyTorch models")
    parser.add_argument("--only", choices=checks)
    options = parser.parse_args()
    verdicts: list[bool] = []
    for name in [options.only] if options.only else checks:
        with tempfile.TemporaryDirectory() as scratch:
            verdicts += checks[name](Command(options.mrt), options.zoo, Path(scratch))
    print(f"{sum(verdicts)} passed, {verdicts.count(False)} failed")
    sys.exit(not all(verdicts))


main()
