"""Chats with SmolLM2-135M-Instruct, and prints each answer as it comes.

    tools/bazel build //python && tools/python -m examples.chat smollm2.mrt

The first run needs PyTorch and transformers to write that file. Later ones need only mrt and
tokenizers.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

import mrt

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
SLOTS = 1024
LONGEST_ANSWER = 200


def write_model(path: Path, weights: mrt.Weights) -> None:
    import torch
    from transformers import AutoModelForCausalLM

    from examples.llama_step import Step

    step = Step(AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32), SLOTS).eval()
    count = torch.export.Dim("count", max=SLOTS)
    example = (torch.zeros(1, 3, dtype=torch.long), torch.arange(3))
    with torch.no_grad(), tempfile.TemporaryDirectory() as folder:
        program = torch.export.export(step, example, dynamic_shapes=({1: count}, {0: count}))
        torch.export.save(program, exported := Path(folder, "step.pt2"))
        mrt.convert(exported, path, weights=weights)


class Chat:
    def __init__(self, path: Path) -> None:
        self._model = mrt.load(path)
        self._tokenizer = Tokenizer.from_pretrained(NAME)
        self._filled = 0

    def _read(self, tokens: list[int]) -> int:
        """Appends the tokens to the model's cache, and returns the likeliest next one."""
        first, self._filled = self._filled, self._filled + len(tokens)
        return int(self._model(np.array([tokens]), np.arange(first, self._filled)).argmax())

    def answer(self, question: str) -> Iterator[str]:
        turn = f"<|im_start|>user\n{question}<|im_end|>\n<|im_start|>assistant\n"
        prompt, ending = (self._tokenizer.encode(text).ids for text in (turn, "<|im_end|>\n"))
        needed = len(prompt) + LONGEST_ANSWER + len(ending)
        if needed > SLOTS:
            yield "(That is too long for the model's cache.)"
            return
        if self._filled + needed > SLOTS:
            self._filled = 0  # Forgets the earlier turns.
        text = DecodeStream(skip_special_tokens=True)
        token = self._read(prompt)
        for _ in range(LONGEST_ANSWER):
            if token == ending[0]:
                break
            yield text.step(self._tokenizer, token) or ""
            token = self._read([token])
        self._read(ending)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a .mrt file, which is written if it is absent")
    parser.add_argument("--weights", choices=["float16", "int8", "int4"], default="int8")
    options = parser.parse_args()
    if not options.model.exists():
        write_model(options.model, mrt.Weights[options.weights.upper()])
    chat = Chat(options.model)
    print("> ", end="", flush=True)
    for line in sys.stdin:
        for piece in chat.answer(line.strip()):
            print(piece, end="", flush=True)
        print("\n> ", end="", flush=True)


if __name__ == "__main__":
    main()
