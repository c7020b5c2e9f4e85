"""Exports pretrained models with torch.export, and compares mrt with the modules themselves.

    tools/bazel build //c_api:libmrt.so
    tools/old_python 2.14.1 -m examples.pretrained_exported [MODEL...]

The weights come from Hugging Face. Each program is checked as exported and decomposed, and each
exporter below shows how an app would make its model file.
"""

import argparse
import io
import logging
import multiprocessing
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.export import Dim, ExportedProgram, export
from transformers.integrations.executorch import TorchExportableModuleWithStaticCache

from tools.conformance.library import Library

TOLERANCE = 1e-3  # As a share of the result's largest magnitude.
TEXT = "The ferry leaves the harbour at dawn, unless the fog is too thick to see the pier."


@dataclass
class Export:
    program: ExportedProgram
    calls: list[tuple[tuple[Tensor, ...], Tensor]]  # In order, each with PyTorch's result.
    field: str | None = None  # Where that lies in the program's result, if it is a record.


def classifier(name: str) -> Export:
    model = transformers.AutoModelForImageClassification.from_pretrained(name).eval()
    picture = torch.nn.functional.interpolate(torch.randn(1, 3, 14, 14), 224, mode="bicubic")
    return Export(export(model, (picture,)), [((picture,), model(picture).logits)], "logits")


def minilm() -> Export:
    name = "sentence-transformers/all-MiniLM-L6-v2"
    model = transformers.AutoModel.from_pretrained(name).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)

    def encode(*texts: str) -> tuple[Tensor, Tensor]:
        batch = tokenizer(list(texts), padding=True, return_tensors="pt")
        return batch.input_ids, batch.attention_mask

    sizes = {0: Dim("batch"), 1: Dim("length", max=511)}
    program = export(model, encode(TEXT, "Fog."), dynamic_shapes=(sizes, sizes))
    batches = [encode("Fog."), encode(TEXT, "At dawn.", TEXT * 2), encode(TEXT * 20)]
    calls: list[Any] = [(batch, model(*batch).last_hidden_state) for batch in batches]
    return Export(program, calls, "last_hidden_state")


def whisper() -> Export:
    name = "openai/whisper-tiny"
    model = transformers.WhisperForConditionalGeneration.from_pretrained(name).eval()
    model.config.use_cache = False
    processor = transformers.AutoProcessor.from_pretrained(name)
    sweep = (torch.arange(48_000) / 400).square().sin().numpy()
    features = processor(sweep, sampling_rate=16_000, return_tensors="pt").input_features
    tokens = processor.tokenizer(TEXT, return_tensors="pt").input_ids

    def keywords(count: int) -> dict[str, Tensor]:
        return {"input_features": features, "decoder_input_ids": tokens[:, :count].clone()}

    sizes = {"input_features": None, "decoder_input_ids": {1: Dim("count", max=447)}}
    program = export(model, (), keywords(6), dynamic_shapes=sizes)
    calls = [(tuple(keywords(n).values()), model(**keywords(n)).logits) for n in (4, 17)]
    return Export(program, calls, "logits")


def smollm2() -> Export:
    """One program reads the prompt, and then a token at a time. Its cache is the model's state."""
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()
    tokens = transformers.AutoTokenizer.from_pretrained(name)(TEXT, return_tensors="pt").input_ids
    logits = model(tokens, use_cache=False).logits

    def span(start: int, end: int) -> tuple[Tensor, Tensor]:
        return tokens[:, start:end].clone(), torch.arange(start, end)

    model.generation_config.update(use_cache=True, cache_implementation="static")
    cached = TorchExportableModuleWithStaticCache(model, batch_size=1, max_cache_len=64)
    count = Dim("count", min=1, max=63)
    example = dict(zip(("input_ids", "cache_position"), span(0, 3), strict=True))
    sizes = {"input_ids": {1: count}, "cache_position": {0: count}}
    program = export(cached, (), example, dynamic_shapes=sizes, strict=True)
    steps = [(0, 10), *((place, place + 1) for place in range(10, tokens.size(1)))]
    return Export(program, [(span(start, end), logits[:, start:end]) for start, end in steps])


EXPORTERS: dict[str, Callable[[], Export]] = {
    "resnet50": lambda: classifier("microsoft/resnet-50"),
    "vit": lambda: classifier("google/vit-base-patch16-224"),
    "minilm": minilm,
    "whisper": whisper,
    "smollm2": smollm2,
}


def written(write: Callable[[Any, io.BytesIO], None], value: Any) -> bytes:
    file = io.BytesIO()
    write(value, file)
    return file.getvalue()


def largest_error(case: Export, program: ExportedProgram) -> float:
    library, model = Library(), written(torch.export.save, program)
    errors = []
    for arguments, want in case.calls:
        result = torch.load(io.BytesIO(library.run(model, written(torch.save, arguments))))
        got = result[case.field] if case.field else result
        errors.append((got - want).abs().max() / want.abs().max() if got.shape == want.shape else 1)
    return float(torch.tensor(errors).max())


def check(name: str) -> None:
    torch.manual_seed(0)
    with torch.no_grad():
        case = EXPORTERS[name]()
        errors = [
            largest_error(case, each) for each in (case.program, case.program.run_decompositions())
        ]
    print(f"| {name} | {len(case.calls)} | {errors[0]:.0e} | {errors[1]:.0e} |", flush=True)
    sys.exit(not all(error <= TOLERANCE for error in errors))


def passes(name: str) -> bool:
    """In a process of its own, as a Library keeps its models."""
    process = multiprocessing.get_context("fork").Process(target=check, args=(name,))
    process.start()
    process.join()
    return process.exitcode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"of {', '.join(EXPORTERS)}")
    options = parser.parse_args()
    if unknown := set(options.models) - set(EXPORTERS):
        parser.error(f"there is no model named {unknown.pop()}")
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(1)

    print("| Model | Calls | Error as exported | Error decomposed |\n|---|--:|--:|--:|", flush=True)
    verdicts = [passes(name) for name in options.models or EXPORTERS]
    print(f"{sum(verdicts)} passed, {verdicts.count(False)} failed")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
