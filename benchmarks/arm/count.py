"""Counts the instructions of one steady call of each workload on arm64, under qemu.

A count is no time. It shows loops that are not vectorised: each line names the function that runs
the most instructions on single numbers, with their share of the call.
"""

import argparse
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.workloads.case import cases_in

ROOT = Path(__file__).parents[2]


def build() -> None:
    bazel = [str(ROOT / "tools/bazel"), "build", "--noshow_progress"]
    subprocess.run(
        [*bazel, "--config=arm64", "--symlink_prefix=bazel-arm64-", "//tools/mrt"], check=True
    )
    subprocess.run([*bazel, "//benchmarks/arm:counter.so"], check=True)


def count(case: Path, cpu: str, flags: list[str]) -> str:
    # Only with a log does qemu read the symbols.
    qemu = f"qemu-aarch64 -L /usr/aarch64-linux-gnu -d plugin -cpu {cpu} -plugin".split()
    programs = [
        ROOT / "bazel-bin/benchmarks/arm/counter.so",
        ROOT / "bazel-arm64-bin/tools/mrt/mrt",
    ]
    bench = ["bench", case / "model.ptl", "--inputs", case / "inputs.pt", *flags]
    calls = ["--threads", "1", "--warmup", "0", "--iter", "1"]
    output = subprocess.check_output(list(map(str, qemu + programs + bench + calls)), text=True)
    total, scalar = 0, Counter[str]()
    for line in output.splitlines():
        if line.startswith("counted "):
            _, everything, on_vectors, function = line.split(maxsplit=3)
            total += int(everything)
            scalar[function] = int(everything) - int(on_vectors)
    function, most = scalar.most_common(1)[0]
    name = subprocess.check_output(["c++filt", "--no-params", function], text=True).strip()
    name = name.replace("(anonymous namespace)::", "").replace("mrt::", "")
    shares = f"{1 - scalar.total() / total:10.0%}{most / total:8.0%}"
    return f"{case.name:22}{total / 1e6:10.2f}{shares} {name[:90]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a folder of workloads")
    parser.add_argument("--only", nargs="+", default=["*"], help="patterns of names")
    parser.add_argument("--cpu", default="cortex-a76", help="as qemu names it")
    parser.add_argument("--half-precision", action="store_true")
    options = parser.parse_args()
    flags = ["--half-precision"] if options.half_precision else []
    build()
    print(f"{'':22}{'millions':>10}{'vector':>10}  the most on single numbers")
    with ThreadPoolExecutor(2) as pool:
        cases = cases_in(options.root, options.only)
        for line in pool.map(lambda case: count(case, options.cpu, flags), cases):
            print(line, flush=True)


if __name__ == "__main__":
    main()
