"""ONNX Runtime, with the files of its own builder for language models."""

import json
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path

import onnxruntime_genai as genai

from benchmarks.decoding.contest import PROMPT, SLOTS, TEXT, TOKENS, Times
from benchmarks.timing import milliseconds


class OnnxRuntime:
    name = "ONNX Runtime"
    WIDTHS = ("int8", "int4")

    def __init__(self, model: Path, folder: Path, width: str) -> None:
        self.width, self.file = width, folder / f"onnx_{width}/model.onnx.data"
        if not self.file.exists():
            builder = [sys.executable, "-m", "onnxruntime_genai.models.builder"]
            flags = ["-i", str(model), "-o", str(self.file.parent), "-p", width, "-e", "cpu"]
            subprocess.run(builder + flags, check=True, cwd=folder, capture_output=True)

    def time(self, threads: int) -> Times:
        config = genai.Config(str(self.file.parent))
        session = {"intra_op_num_threads": threads}
        config.overlay(json.dumps({"model": {"decoder": {"session_options": session}}}))
        model = genai.Model(config)
        tokens = genai.Tokenizer(model).encode(TEXT)
        parameters = genai.GeneratorParams(model)
        parameters.set_search_options(max_length=SLOTS + TOKENS, min_length=SLOTS, do_sample=False)
        prompts = []
        for _ in range(3):
            generator = genai.Generator(model, parameters)
            prompts.append(milliseconds(partial(generator.append_tokens, tokens[:PROMPT])))
        generator.append_tokens(tokens[PROMPT : SLOTS - TOKENS])
        steps = [milliseconds(generator.generate_next_token) for _ in range(TOKENS)]
        return Times(statistics.median(steps), statistics.median(prompts))
