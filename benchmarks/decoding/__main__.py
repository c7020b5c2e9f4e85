"""Times SmolLM2-135M at each width beside llama.cpp and ONNX Runtime, and measures its accuracy.

benchmarks/decoding/run
"""

import argparse
import statistics
from pathlib import Path

from huggingface_hub import snapshot_download

from benchmarks.decoding.contest import Runtime, Times
from benchmarks.decoding.llama_cpp import LlamaCpp
from benchmarks.decoding.onnx_runtime import OnnxRuntime
from benchmarks.decoding.ours import Mrt


def time_in_turns(runtimes: list[Runtime], threads: int, rounds: int) -> list[Times]:
    turns = [[runtime.time(threads) for runtime in runtimes] for _ in range(rounds)]
    return [
        Times(*map(statistics.median, zip(*own, strict=True))) for own in zip(*turns, strict=True)
    ]


def print_times(runtimes: list[Runtime], times: list[Times]) -> None:
    print("| | File, MB | A token, ms | A prompt, ms |\n|---|--:|--:|--:|")
    for runtime, own in zip(runtimes, times, strict=True):
        peers = [
            theirs
            for peer, theirs in zip(runtimes, times, strict=True)
            if peer.width == runtime.width and not isinstance(peer, Mrt)
        ]
        cells = [f"{own.token:.1f}", f"{own.prompt:.0f}"]
        if isinstance(runtime, Mrt) and peers:
            fastest = map(min, zip(*peers, strict=True))
            cells = [f"{c} ({a / b:.2f})" for c, a, b in zip(cells, own, fastest, strict=True)]
        size = runtime.file.stat().st_size / 1e6
        print(f"| {runtime.name}, {runtime.width} | {size:.0f} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="where tools/setup has put the peers")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--threads", type=int, nargs="*", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    model = Path(snapshot_download(options.model, allow_patterns=["*.json", "*.safetensors"]))
    folder = options.root / "models" / options.model
    folder.mkdir(parents=True, exist_ok=True)

    ours = [Mrt(model, folder, width) for width in ("float32", "float16", "int8", "int4")]
    runtimes: list[Runtime] = [*ours]
    runtimes += [LlamaCpp(options.root, model, folder, width) for width in LlamaCpp.KINDS]
    runtimes += [OnnxRuntime(model, folder, width) for width in OnnxRuntime.WIDTHS]
    for threads in options.threads:
        print(f"\nOn {threads} thread(s), with mrt's share of the fastest peer at its width:\n")
        print_times(runtimes, time_in_turns(runtimes, threads, options.rounds))

    print("\n| | Private memory, MB | Mean KL divergence |\n|---|--:|--:|")
    exact = ours[0].predictions()
    for one in ours[1:]:
        divergence = (exact.exp() * (exact - one.predictions())).sum(-1).mean()
        print(f"| {one.width} | {one.private_bytes() / 1e6:.1f} | {divergence:.2g} |")


if __name__ == "__main__":
    main()
