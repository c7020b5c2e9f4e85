"""mrt's files for a Llama model, and what they cost."""

from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoTokenizer

import mrt
from benchmarks import timing
from benchmarks.decoding.contest import PROMPT, SLOTS, TEXT, TOKENS, Times
from examples.llama_step import Step

PROSE = " ".join(topics["objects"].split())  # From Python's reference manual.


@torch.no_grad()
def write_step(model: Path, folder: Path) -> None:
    """The cache is saved with all but its last slot filled, so every call does the same work."""
    tokens = AutoTokenizer.from_pretrained(model)(TEXT, return_tensors="pt").input_ids[:, :SLOTS]
    step = Step(AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32), SLOTS).eval()
    positions = torch.arange(SLOTS)
    step(tokens[:, :-1], positions[:-1])
    for name, span in {"token": slice(SLOTS - 1, SLOTS), "prompt": slice(PROMPT)}.items():
        inputs = tokens[:, span].clone(), positions[span].clone()
        torch.save(inputs, folder / f"{name}.pt")
    traced = torch.jit.trace(step, inputs, check_trace=False)
    traced._save_for_lite_interpreter(str(folder / "step.ptl"))


class Mrt:
    name = "mrt"

    def __init__(self, model: Path, folder: Path, width: str) -> None:
        self.width, self.file, self._model = width, folder / f"{width}.mrt", model
        if not (folder / "step.ptl").exists():
            write_step(model, folder)
        weights = "unchanged" if width == "float32" else width
        timing.mrt("convert", folder / "step.ptl", "--output", self.file, "--weights", weights)

    def _bench(self, inputs: str, threads: int, calls: int) -> dict[str, float]:
        return timing.bench_mrt(self.file, threads, calls, "--inputs", self.file.with_name(inputs))

    def time(self, threads: int) -> Times:
        return Times(
            self._bench("token.pt", threads, TOKENS)["median_ms"],
            self._bench("prompt.pt", threads, 3)["median_ms"],
        )

    def private_bytes(self) -> float:
        """The most that the command holds for a prompt, beside the pages of the mapped file."""
        return self._bench("prompt.pt", 1, 1)["peak_rss_bytes"] - self.file.stat().st_size

    def predictions(self) -> Tensor:
        """Log-probabilities after each of 512 tokens of prose, which are read one at a time."""
        tokens = AutoTokenizer.from_pretrained(self._model)(PROSE).input_ids
        step = mrt.load(self.file)
        logits = [step(np.array([[tokens[i]]]), np.array([i % SLOTS])) for i in range(2 * SLOTS)]
        return torch.from_numpy(np.concatenate(logits)).log_softmax(-1)
