"""Models that lean on TorchScript's language."""

import enum
from collections.abc import Callable
from typing import NamedTuple, Optional

import torch
import torch.utils.bundled_inputs
from torch import Tensor, nn

from tools.cases.inputs import Args, image, normal
from tools.cases.zoo.case import Case, plain, scripted, vision
from tools.cases.zoo.vision import StyleTransfer

WORDS = [
    "the",
    "quick",
    "brown",
    "fox",
    "jump",
    "over",
    "lazy",
    "dog",
    "play",
    "run",
    "##s",
    "##ed",
    "##ing",
    ",",
    ".",
    "!",
]


class Tokenizer(nn.Module):
    """WordPiece, written with TorchScript strings, lists and dicts."""

    vocab: dict[str, int]
    pieces: list[str]

    def __init__(self) -> None:
        super().__init__()
        self.pieces = ["[PAD]", "[UNK]", "[CLS]", *WORDS]
        self.vocab = {piece: i for i, piece in enumerate(self.pieces)}

    def split_word(self, word: str) -> list[int]:
        ids: list[int] = []
        start = 0
        while start < len(word):
            prefix = "##" if start > 0 else ""
            end = len(word)
            while end > start and prefix + word[start:end] not in self.vocab:
                end -= 1
            if end == start:
                return [self.vocab["[UNK]"]]
            ids.append(self.vocab[prefix + word[start:end]])
            start = end
        return ids

    @torch.jit.export
    def decode(self, ids: list[int]) -> str:
        return " ".join([self.pieces[i] for i in ids]).replace(" ##", "")

    def forward(self, text: str) -> tuple[Tensor, dict[str, int], str]:
        spaced = ""
        for char in text.strip().lower():
            spaced += f" {char} " if ",.!?".find(char) >= 0 else char
        ids = [2]
        counts: dict[str, int] = {}
        for word in spaced.split(" "):  # Without an argument, split cuts UTF-8 sequences.
            if word == "":
                continue
            counts[word] = counts.get(word, 0) + 1
            ids.extend(self.split_word(word))
        return torch.tensor(ids), counts, self.decode(ids)


def sentence() -> Args:
    words = ["The", "quick", "fox", "jumps", "played,", "running", "lazy", "Dogs!", "café"]
    return (" ".join(words[i] for i in torch.randint(len(words), (14,)).tolist()),)


class Prediction(NamedTuple):
    label: str
    score: float
    top: Tensor


class Classifier(nn.Module):
    """A dict in, a NamedTuple out, and an optional argument left to its default."""

    def __init__(self) -> None:
        super().__init__()
        self.linear = nn.Linear(8, 4)
        self.labels = ["cat", "dog", "bird", "fish"]

    def forward(
        self, features: dict[str, Tensor], scale: float, k: Optional[int] = None
    ) -> Prediction:
        if "x" not in features:
            raise ValueError("missing feature x")
        probs = (self.linear(features["x"]) * scale).softmax(0)
        scores, order = probs.sort(descending=True)
        count = k if k is not None else 3
        return Prediction(self.labels[int(order[0])], float(scores[0]), scores[:count])


class Reduction(enum.Enum):
    SUM = 1
    MEAN = 2


class Accumulator:
    def __init__(self, total: Tensor) -> None:
        self.total = total
        self.count = 1

    def add(self, value: Tensor) -> None:
        self.total = self.total + value
        self.count += 1


class UserClass(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        accumulator = Accumulator(x[0])
        with torch.no_grad():
            for row in x[1:]:
                accumulator.add(row)
        return accumulator.total / accumulator.count


class EnumAttribute(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.reduction = Reduction.MEAN

    def forward(self, x: Tensor) -> Tensor:
        return x.sum(0) if self.reduction == Reduction.SUM else x.mean(0)


class UnionArgument(nn.Module):
    def forward(self, x: Tensor, keep: int | float) -> Tensor:
        count = keep if isinstance(keep, int) else int(keep * x.size(0))
        return x[:count].cumsum(0)


@torch.jit.interface
class Stage(nn.Module):
    def forward(self, input: Tensor) -> Tensor:
        pass


class Swappable(nn.Module):
    """A submodule behind an interface is called by name instead of being inlined."""

    stage: Stage

    def __init__(self) -> None:
        super().__init__()
        self.stage = nn.Linear(6, 5)

    def forward(self, x: Tensor) -> Tensor:
        return self.stage.forward(x).tanh()


def bundled_inputs() -> Case:
    case = vision(StyleTransfer, 16, scripted)()
    bundle = torch.utils.bundled_inputs
    samples = [(torch.zeros(1, 3, 16, 16),), (bundle.bundle_randn(1, 3, 16, 16),)]
    samples.append((bundle.bundle_large_tensor(image(16)),))
    module = bundle.bundle_inputs(case.module, samples, info=["zero", "noise", "image"])
    return Case(module, case.sample, ("get_all_bundled_inputs", "get_num_bundled_inputs"))


MODELS: dict[str, Callable[[], Case]] = {
    "tokenizer": plain(Tokenizer, sentence, "decode"),
    "named_tuple": plain(Classifier, lambda: ({"x": torch.randn(8)}, 2.0)),
    "union": plain(UnionArgument, lambda: (torch.randn(4, 6), 3)),
    "interface": plain(Swappable, normal(4, 6)),
    "user_class": plain(UserClass, normal(4, 6)),
    "enum": plain(EnumAttribute, normal(4, 6)),
    "bundled_inputs": bundled_inputs,
}
