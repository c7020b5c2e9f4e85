"""Exports pretrained models, and compares mrt with PyTorch's lite interpreter on real inputs.

    tools/bazel build //tools/mrt
    tools/python examples/pretrained.py --speech SPEECH.wav [MODEL...]

The weights come from Hugging Face. SPEECH.wav is a few seconds of English: mono, 16 bits, 16 kHz.
Each exporter below shows how an app would make its model file.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import warnings
import wave
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import timm
import torch
import transformers
from PIL import Image
from torch import Tensor, nn
from torch.jit.mobile import _load_for_lite_interpreter

MRT = Path(__file__).parents[1] / "bazel-bin/tools/mrt/mrt"
PHOTOGRAPH = str(files("sklearn.datasets.images") / "china.jpg")
SENTENCES = [
    "The ferry leaves the harbour at dawn, unless the fog is too thick to see the pier.",
    "A boat departs early in the morning when the weather allows it.",
    "Compound interest rewards patience.",
]


@dataclass
class Export:
    module: Any
    inputs: tuple[object, ...]
    describe: Callable[[Tensor], str]  # What a person would read from the result.
    tolerance: float = 1e-3  # As a share of the result's largest magnitude.


class Calling(nn.Module):
    """Tracing needs tensors in and out, where these models use keywords and records."""

    def __init__(self, model: nn.Module, call: Callable[..., Tensor]) -> None:
        super().__init__()
        self.model, self.call = model.eval(), call

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.call(self.model, *inputs)


def trace(model: nn.Module, call: Callable[..., Tensor], *inputs: Tensor) -> Any:
    return torch.jit.trace(Calling(model, call).eval(), inputs, check_trace=False)


class Greedy(nn.Module):
    """Appends the likeliest token until the text ends. `step` scores the next one."""

    def __init__(self, step: nn.Module, end: int) -> None:
        super().__init__()
        self.step, self.end = step, end

    def forward(self, tokens: Tensor, context: Tensor, count: int) -> Tensor:
        for _ in range(count):
            best = self.step(tokens, context).argmax(-1, keepdim=True)
            tokens = torch.cat([tokens, best], 1)
            if int(best) == self.end:
                break
        return tokens


class Transcriber(nn.Module):
    def __init__(self, encoder: nn.Module, decoder: Greedy) -> None:
        super().__init__()
        self.encoder, self.decoder = encoder, decoder

    def forward(self, features: Tensor, prompt: Tensor, count: int) -> Tensor:
        return self.decoder(prompt, self.encoder(features), count)


def read_speech(path: Path) -> Tensor:
    with wave.open(str(path)) as file:
        if (file.getnchannels(), file.getsampwidth(), file.getframerate()) != (1, 2, 16_000):
            sys.exit(f"{path} must be mono, with 16 bits at 16 kHz")
        samples = bytearray(file.readframes(file.getnframes()))
    return torch.frombuffer(samples, dtype=torch.int16) / 32768


def resnet50(_: Path) -> Export:
    model = timm.create_model("resnet50.a1_in1k", pretrained=True).eval()
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    labels = timm.data.ImageNetInfo().label_descriptions()
    picture = prepare(Image.open(PHOTOGRAPH)).unsqueeze(0)
    return Export(torch.jit.script(model), (picture,), lambda scores: labels[int(scores.argmax())])


def vit(_: Path) -> Export:
    name = "google/vit-base-patch16-224"
    model = transformers.AutoModelForImageClassification.from_pretrained(name)
    prepare = transformers.AutoImageProcessor.from_pretrained(name)
    picture = prepare(Image.open(PHOTOGRAPH), return_tensors="pt").pixel_values
    module = trace(model, lambda model, x: model(x).logits, picture)
    return Export(module, (picture,), lambda scores: model.config.id2label[int(scores.argmax())])


def minilm(_: Path, quantized: bool = False) -> Export:
    def embed(model: nn.Module, tokens: Tensor, mask: Tensor) -> Tensor:
        states = model(input_ids=tokens, attention_mask=mask).last_hidden_state
        return nn.functional.normalize((states * mask.unsqueeze(-1)).sum(1))

    def describe(vectors: Tensor) -> str:
        alike, unlike = (vectors[1:] @ vectors[0]).tolist()
        return f"similarities {alike:.1f} and {abs(unlike):.1f}"

    name = "sentence-transformers/all-MiniLM-L6-v2"
    model = transformers.AutoModel.from_pretrained(name).eval()
    if quantized:
        model = torch.ao.quantization.quantize_dynamic(model, {nn.Linear})
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    batch = tokenizer(SENTENCES, padding=True, return_tensors="pt")
    inputs = (batch.input_ids, batch.attention_mask)
    # A value that rounds the other way moves a whole step, and later layers amplify that.
    return Export(trace(model, embed, *inputs), inputs, describe, 0.08 if quantized else 1e-3)


def distilgpt2(_: Path) -> Export:
    def score(model: nn.Module, tokens: Tensor, _: Tensor) -> Tensor:
        return model(tokens, use_cache=False, logits_to_keep=1).logits[:, -1]

    name = "distilbert/distilgpt2"
    model = transformers.AutoModelForCausalLM.from_pretrained(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    prompt = tokenizer("The ferry leaves the harbour", return_tensors="pt").input_ids
    nothing = torch.zeros(0)
    module = torch.jit.script(Greedy(trace(model, score, prompt, nothing), tokenizer.eos_token_id))
    return Export(module, (prompt, nothing, 12), lambda tokens: tokenizer.decode(tokens[0]))


def whisper(speech: Path) -> Export:
    def score(model: Any, tokens: Tensor, heard: Tensor) -> Tensor:
        states = model.model.decoder(tokens, encoder_hidden_states=heard, use_cache=False)
        return model.proj_out(states.last_hidden_state[:, -1])

    name = "openai/whisper-tiny"
    model = transformers.WhisperForConditionalGeneration.from_pretrained(name)
    processor = transformers.AutoProcessor.from_pretrained(name)
    samples = read_speech(speech).numpy()
    features = processor(samples, sampling_rate=16_000, return_tensors="pt").input_features
    start = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
    prompt = torch.tensor([processor.tokenizer.convert_tokens_to_ids(start)])
    encoder = trace(model.model.encoder, lambda model, x: model(x).last_hidden_state, features)
    step = trace(model, score, prompt, encoder(features))
    module = torch.jit.script(Transcriber(encoder, Greedy(step, model.config.eos_token_id)))
    describe = partial(processor.decode, skip_special_tokens=True)
    return Export(module, (features, prompt, 40), lambda tokens: describe(tokens[0]))


def wav2vec2(speech: Path) -> Export:
    name = "facebook/wav2vec2-base-960h"
    model = transformers.AutoModelForCTC.from_pretrained(name)
    processor = transformers.AutoProcessor.from_pretrained(name)
    samples = read_speech(speech).numpy()
    sound = processor(samples, sampling_rate=16_000, return_tensors="pt").input_values
    module = trace(model, lambda model, x: model(x).logits, sound)
    return Export(module, (sound,), lambda scores: processor.decode(scores[0].argmax(-1)))


EXPORTERS: dict[str, Callable[[Path], Export]] = {
    "resnet50": resnet50,
    "vit": vit,
    "minilm": minilm,
    "minilm_int8": partial(minilm, quantized=True),
    "distilgpt2": distilgpt2,
    "whisper": whisper,
    "wav2vec2": wav2vec2,
}


def compare(name: str, export: Export, rounds: int, folder: Path) -> bool:
    model, inputs, output = folder / "model.ptl", folder / "inputs.pt", folder / "output.pt"
    export.module._save_for_lite_interpreter(str(model))
    torch.save(export.inputs, inputs)
    lite = _load_for_lite_interpreter(str(model))

    def mrt(verb: str, *flags: object) -> bytes:
        words = (MRT, verb, model, "--inputs", inputs, "--threads", 1, *flags)
        return subprocess.run(list(map(str, words)), check=True, stdout=subprocess.PIPE).stdout

    mrt("run", "--output", output)
    got, want = torch.load(output), lite(*export.inputs)
    allowed = export.tolerance if want.is_floating_point() else 0
    error = float((got - want).abs().max() / want.abs().max()) if got.shape == want.shape else 1

    ours, theirs = [], []
    for _ in range(rounds):
        ours.append(json.loads(mrt("bench", "--warmup", 0, "--iter", 1, "--json"))["median_ms"])
        start = time.perf_counter()
        lite(*export.inputs)
        theirs.append(1e3 * (time.perf_counter() - start))
    times = f"{min(ours):.0f} ms | {min(ours) / min(theirs):.2f}" if rounds else " | "
    print(f"| {name} | {error:.0e} | {times} | {json.dumps(export.describe(got))} |", flush=True)
    return error <= allowed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"of {', '.join(EXPORTERS)}")
    parser.add_argument("--speech", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=3, help="timed calls; the fastest counts")
    options = parser.parse_args()
    if unknown := set(options.models) - set(EXPORTERS):
        parser.error(f"there is no model named {unknown.pop()}")
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(1)
    torch.backends.quantized.engine = "qnnpack"  # The one that phones have.

    print("| Model | Error | mrt | Share of the lite interpreter's time | Result |")
    print("|---|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        verdicts = [
            compare(name, EXPORTERS[name](options.speech), options.rounds, Path(folder))
            for name in options.models or EXPORTERS
        ]
    print(f"{sum(verdicts)} passed, {verdicts.count(False)} failed")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
