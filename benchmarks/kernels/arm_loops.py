"""Reads the inner loops of the arm64 kernels: fails if one spills, and estimates their speed.

    tools/bazel build --config=arm64 --symlink_prefix=bazel-arm64- //cc/kernels:kernels_test
    tools/python benchmarks/kernels/arm_loops.py bazel-arm64-bin/cc/kernels/kernels_test

An estimate is llvm-mca's: the cycles that the loop's multiplications alone would take, as a share
of the cycles of the whole loop. It takes every load to hit the first cache.
"""

import re
import subprocess
import sys
from collections.abc import Iterator

# llvm-mca has no model of its own for the last three, so the server cores of their design stand in.
CORES = {
    "Cortex-A53": "cortex-a53",
    "Cortex-A55": "cortex-a55",
    "Cortex-A76": "neoverse-n1",
    "Cortex-A710": "neoverse-n2",
    "Cortex-X3": "neoverse-v2",
}

# A kernel's functions, and the first of the cores that runs them.
KERNELS = {
    "float32 product": (r"baseline::.*Tile<.*::Run\(mrt::kernels::Product", 0),
    "float16 product": (r"dot_product::.*MultiplyTile", 1),
    "8-bit product, `smlal`": (r"baseline::.*Tile<.*ByteProduct", 0),
    "8-bit product, `sdot`": (r"dot_product::.*Tile<.*ByteProduct", 1),
    "8-bit product, `usmmla`": (r"i8mm::.*Tile<.*ByteProduct", 3),
}

MULTIPLY = re.compile(r"(fml[as]|smlal2?|sdot|usmmla)\s")
BRANCH = re.compile(r"(b|b\.\w+|bl|blr|br|cbn?z|tbn?z|ret)\b")
SPILL = re.compile(r"(ld|st)\w+\s+[qd]\d.*\[(sp|x29, #-)")

Code = list[str]


def output_of(*command: str, text: str = "") -> str:
    return subprocess.run(command, input=text, check=True, capture_output=True, text=True).stdout


def functions(binary: str) -> Iterator[tuple[str, dict[int, str]]]:
    listing = output_of("llvm-objdump-19", "-dC", "--no-show-raw-insn", binary)
    for name, body in re.findall(r"^\w+ <(.*mrt::kernels::.*)>:\n((?:.+\n)+)", listing, re.M):
        lines = re.findall(r"^ *(\w+):\s+(.*)", body, re.M)
        yield name, {int(address, 16): instruction for address, instruction in lines}


def inner_loops(function: dict[int, str]) -> Iterator[Code]:
    """Runs of instructions from the target of a backward branch to it, with no loop inside."""
    previous_end = -1
    for end, instruction in function.items():
        target = re.search(r"0x(\w+) <", instruction)
        if not (BRANCH.match(instruction) and target) or instruction.startswith("bl"):
            continue
        if previous_end < (start := int(target[1], 16)) <= end and start in function:
            previous_end = end
            yield [function[address] for address in range(start, end, 4)]


def multiplications(code: Code) -> Code:
    return [instruction for instruction in code if MULTIPLY.match(instruction)]


def cycles(code: Code, core: str, field: str) -> float:
    body = "\n".join(instruction for instruction in code if not BRANCH.match(instruction))
    report = output_of("llvm-mca-19", "-mtriple=aarch64", f"-mcpu={core}", text=body)
    return float(re.findall(rf"{field}:\s+(\S+)", report)[0])


def share_of_peak(loop: Code, core: str) -> float:
    turns = 100  # llvm-mca's default.
    least = cycles(multiplications(loop), core, "Block RThroughput")
    return least * turns / cycles(loop, core, "Total Cycles")


def main() -> None:
    everything = list(functions(sys.argv[1]))
    spilling = []
    print(f"| Inner loop | {' | '.join(CORES)} |\n|---|{'---|' * len(CORES)}")
    for kernel, (pattern, first_core) in KERNELS.items():
        # The main loop of each function is the one that does the most for its length.
        main_loops = {
            name: max(loops, key=lambda loop: len(multiplications(loop)) ** 2 / len(loop))
            for name, function in everything
            if re.search(pattern, name) and (loops := [x for x in inner_loops(function) if x])
        }
        spilling += [name for name, loop in main_loops.items() if any(map(SPILL.match, loop))]
        largest = max(main_loops.values(), key=lambda loop: len(multiplications(loop)))
        shares = [
            f"{share_of_peak(largest, core):.2f}" if i >= first_core else ""
            for i, core in enumerate(CORES.values())
        ]
        print(f"| {kernel} | {' | '.join(shares)} |")
    if spilling:
        sys.exit("The inner loops of these functions spill registers:\n" + "\n".join(spilling))


if __name__ == "__main__":
    main()
