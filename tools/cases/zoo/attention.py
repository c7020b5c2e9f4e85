"""Transformers, for text and speech."""

from collections.abc import Callable

import torch
import torch.utils.bundled_inputs
from torch import Tensor, nn
from torch.ao import quantization as tq

from tools.cases.inputs import Sampler, normal, padded_tokens
from tools.cases.weights import randomise
from tools.cases.zoo.case import Case, plain, traced


class Positional(nn.Module):
    """Calls a Hugging Face model with positional arguments and keeps the named outputs."""

    def __init__(self, model: nn.Module, inputs: list[str], outputs: list[str]) -> None:
        super().__init__()
        self.model, self.inputs, self.outputs = randomise(model), inputs, outputs

    def forward(self, *args: Tensor) -> tuple[Tensor, ...]:
        result = self.model(**dict(zip(self.inputs, args, strict=True)))
        return tuple(result[name] for name in self.outputs)


TEXT_INPUTS = ["input_ids", "attention_mask"]


def bert(layers: int, hidden: int, heads: int, vocab: int, length: int, attention: str) -> Case:
    from transformers import BertConfig, BertModel

    config = BertConfig(
        vocab_size=vocab,
        hidden_size=hidden,
        num_hidden_layers=layers,
        num_attention_heads=heads,
        intermediate_size=4 * hidden,
        attn_implementation=attention,
    )
    model = Positional(BertModel(config), TEXT_INPUTS, ["last_hidden_state", "pooler_output"])
    return traced(model, padded_tokens(vocab, length))


def distilbert(quantize: bool) -> Case:
    from transformers import DistilBertConfig, DistilBertForQuestionAnswering

    config = DistilBertConfig(vocab_size=200, dim=64, n_layers=2, n_heads=4, hidden_dim=128)
    model: nn.Module = Positional(
        DistilBertForQuestionAnswering(config), TEXT_INPUTS, ["start_logits", "end_logits"]
    )
    if quantize:
        model = tq.quantize_dynamic(model.eval(), {nn.Linear})
    return traced(model, padded_tokens(200, 16))


def gpt2(width: int) -> tuple[nn.Module, Sampler]:
    from transformers import GPT2Config, GPT2LMHeadModel

    config = GPT2Config(
        vocab_size=200,
        n_positions=32,
        n_embd=width,
        n_layer=2,
        n_head=4,
        initializer_range=0.1,
        bos_token_id=1,
        eos_token_id=2,
        use_cache=False,
    )
    return Positional(GPT2LMHeadModel(config), TEXT_INPUTS, ["logits"]), padded_tokens(200, 16)


def small_llama(use_cache: bool) -> nn.Module:
    from transformers import LlamaConfig, LlamaForCausalLM

    config = LlamaConfig(
        vocab_size=200,
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        use_cache=use_cache,
    )
    return LlamaForCausalLM(config)


def llama() -> Case:
    model = Positional(small_llama(use_cache=False), TEXT_INPUTS, ["logits"])
    return traced(model, padded_tokens(200, 16))


def whisper(width: int, layers: int) -> tuple[nn.Module, Sampler]:
    from transformers import WhisperConfig, WhisperForConditionalGeneration

    config = WhisperConfig(
        vocab_size=200,
        num_mel_bins=20,
        d_model=width,
        encoder_layers=layers,
        decoder_layers=layers,
        encoder_attention_heads=4,
        decoder_attention_heads=4,
        encoder_ffn_dim=2 * width,
        decoder_ffn_dim=2 * width,
        max_source_positions=30,
        max_target_positions=16,
        pad_token_id=0,
        bos_token_id=1,
        eos_token_id=2,
        decoder_start_token_id=1,
        use_cache=False,
    )
    inputs = ["input_features", "decoder_input_ids"]
    model = Positional(WhisperForConditionalGeneration(config), inputs, ["logits"])
    return model, lambda: (torch.randn(1, 20, 60), torch.randint(3, 200, (1, 6)))


def wav2vec2() -> Case:
    from transformers import Wav2Vec2Config, Wav2Vec2ForCTC

    config = Wav2Vec2Config(
        hidden_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        intermediate_size=128,
        conv_dim=(32,) * 7,
        num_conv_pos_embeddings=16,
        num_conv_pos_embedding_groups=4,
    )
    return traced(Positional(Wav2Vec2ForCTC(config), ["input_values"], ["logits"]), normal(1, 8000))


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(100, 32)
        layer = nn.TransformerEncoderLayer(32, 4, 64, batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, 2)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        y = self.encoder(self.embed(ids), src_key_padding_mask=mask == 0)
        return y * mask.unsqueeze(-1)  # Padded rows differ between PyTorch's own code paths.


MODELS: dict[str, Callable[[], Case]] = {
    "minilm": lambda: bert(6, 384, 12, 30522, 128, "sdpa"),
    "bert": lambda: bert(2, 64, 4, 200, 16, "eager"),
    "distilbert": lambda: distilbert(quantize=False),
    "gpt2": lambda: traced(*gpt2(64)),
    "llama": llama,
    "whisper": lambda: traced(*whisper(64, layers=2)),
    "wav2vec2": wav2vec2,
    "transformer_encoder": plain(Encoder, padded_tokens(100, 12)),
    "transformer_encoder_traced": lambda: traced(randomise(Encoder()), padded_tokens(100, 12)),
}
