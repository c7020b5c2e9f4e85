"""Decoders, audio and streaming."""

import math
from collections.abc import Callable
from typing import Optional

import torch
import torch.nn.functional as F
import torch.utils.bundled_inputs
from torch import Tensor, nn

from tools.cases.inputs import normal, tokens
from tools.cases.zoo.case import Case, plain


class Seq2Seq(nn.Module):
    """A GRU encoder, and an attention decoder that searches greedily or with a beam."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.embed = nn.Embedding(40, 24)
        self.encoder = nn.GRU(24, 24, batch_first=True)
        self.decoder = nn.GRUCell(48, 24)
        self.out = nn.Linear(24, 40)

    def step(self, token: Tensor, state: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        weights = torch.bmm(memory, state.unsqueeze(2)).softmax(1)
        context = torch.einsum("bto,bth->bh", weights, memory)
        state = self.decoder(torch.cat([self.embed(token), context], 1), state)
        return F.log_softmax(4 * self.out(state), -1), state

    def greedy(self, state: Tensor, memory: Tensor, limit: int) -> tuple[list[int], Tensor]:
        words = [1]
        scores = torch.zeros([0])
        while len(words) <= limit:
            log_probs, state = self.step(torch.tensor([words[-1]]), state, memory)
            word = int(log_probs.argmax(1).item())
            words.append(word)
            scores = torch.cat([scores, log_probs[:, word]])
            if word == 2:
                break
        return words, scores

    def beam(self, state: Tensor, memory: Tensor, limit: int) -> tuple[list[int], Tensor]:
        paths = torch.ones(self.width, 1, dtype=torch.long)
        scores = torch.full([self.width], float("-inf"))
        scores[0] = 0.0
        state, memory = state.repeat(self.width, 1), memory.expand(self.width, -1, -1)
        for _ in range(limit):
            log_probs, state = self.step(paths[:, -1], state, memory)
            scores, flat = (scores.unsqueeze(1) + log_probs).flatten().topk(self.width)
            parent = torch.div(flat, 40, rounding_mode="floor")
            paths = torch.cat([paths[parent], (flat % 40).unsqueeze(1)], 1)
            state = state.index_select(0, parent)
            if bool((paths[:, -1] == 2).all()):
                break
        words: list[int] = paths[0].tolist()
        return words, scores

    def forward(self, ids: Tensor, limit: int = 8) -> tuple[list[int], Tensor]:
        lengths = (ids != 0).sum(1)
        packed = nn.utils.rnn.pack_padded_sequence(self.embed(ids), lengths, batch_first=True)
        encoded, state = self.encoder(packed)
        memory, _ = nn.utils.rnn.pad_packed_sequence(encoded, batch_first=True)
        if self.width == 1:
            return self.greedy(state[0], memory, limit)
        return self.beam(state[0], memory, limit)


class MelFrontEnd(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        edges = 700 * (torch.exp(torch.linspace(0, math.log(1 + 8000 / 700), 42)) - 1)
        hertz = torch.linspace(0, 8000, 201).unsqueeze(1)
        rising = (hertz - edges[:-2]) / (edges[1:-1] - edges[:-2])
        falling = (edges[2:] - hertz) / (edges[2:] - edges[1:-1])
        self.register_buffer("filters", torch.minimum(rising, falling).clamp(min=0))

    def forward(self, audio: Tensor) -> Tensor:
        audio = audio[:, 1:] - 0.97 * audio[:, :-1]
        spectrum = torch.stft(audio, 400, 160, window=torch.hann_window(400), return_complex=True)
        mel = (spectrum.abs().pow(2.0).transpose(1, 2) @ self.filters).clamp(min=1e-10).log10()
        mel = torch.maximum(mel, mel.max() - 8.0)
        return (mel - mel.mean(1, keepdim=True)) / mel.std(1, keepdim=True)


class Denoiser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("window", torch.hann_window(128))
        self.mask = nn.Sequential(nn.Conv1d(130, 130, 3, padding=1), nn.BatchNorm1d(130), nn.GLU(1))

    def forward(self, audio: Tensor) -> Tensor:
        spectrum = torch.stft(audio, 128, 32, window=self.window, return_complex=True)
        parts = torch.view_as_real(spectrum).permute(0, 3, 1, 2).flatten(1, 2)
        masked = spectrum * self.mask(parts).sigmoid()
        return torch.istft(masked, 128, 32, window=self.window, length=audio.size(1))


class Streaming(nn.Module):
    """Keeps state in attributes; forward feeds several chunks so one call exercises it."""

    state: Optional[tuple[Tensor, Tensor]]

    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv1d(4, 8, 3)
        self.cell = nn.LSTMCell(8, 8)
        self.register_buffer("context", torch.zeros(1, 4, 2))
        self.state = None
        self.frames = 0

    @torch.jit.export
    def reset(self) -> None:
        self.context.zero_()
        self.state = None
        self.frames = 0

    @torch.jit.export
    def step(self, chunk: Tensor) -> Tensor:
        window = torch.cat([self.context, chunk], 2)
        self.context.copy_(window[:, :, -2:])
        state = self.cell(self.conv(window).relu().amax(2), self.state)
        self.state = state
        self.frames += chunk.size(2)
        return state[0]

    def forward(self, audio: Tensor) -> tuple[Tensor, int]:
        return torch.stack([self.step(chunk) for chunk in audio.chunk(4, 2)]), self.frames


MODELS: dict[str, Callable[[], Case]] = {
    "seq2seq_greedy": plain(lambda: Seq2Seq(1), tokens(40, 7)),
    "seq2seq_beam": plain(lambda: Seq2Seq(3), tokens(40, 7)),
    "mel": plain(MelFrontEnd, normal(1, 4000)),
    "denoiser": plain(Denoiser, normal(1, 1024)),
    "streaming": plain(Streaming, normal(1, 4, 32), "step", "reset"),
}
