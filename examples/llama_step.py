"""A Llama model, such as SmolLM2, with its cache of keys and values in buffers."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class Step(nn.Module):
    """Takes tokens [1, T] and their positions [T], and returns the last token's logits."""

    def __init__(self, llama: nn.Module, slots: int) -> None:
        super().__init__()
        config, body = llama.config, llama.model
        self.embed, self.layers, self.norm = body.embed_tokens, body.layers, body.norm
        self.head, self.width, self.slots = llama.lm_head, config.head_dim, slots
        cos, sin = body.rotary_emb(torch.zeros(1), torch.arange(slots)[None])
        self.register_buffer("cos", cos[0])
        self.register_buffer("sin", sin[0])
        for layer in self.layers:
            for name in ("keys", "values"):
                empty = torch.zeros(1, config.num_key_value_heads, slots, self.width)
                layer.register_buffer(name, empty)

    def forward(self, tokens: Tensor, positions: Tensor) -> Tensor:
        cos, sin = self.cos[positions], self.sin[positions]
        visible = torch.arange(self.slots) <= positions[:, None]

        def split(x: Tensor) -> Tensor:
            return x.unflatten(2, (-1, self.width)).transpose(1, 2)

        def rotate(x: Tensor) -> Tensor:
            low, high = x.chunk(2, -1)
            return x * cos + torch.cat([-high, low], -1) * sin

        x = self.embed(tokens)
        for layer in self.layers:
            attention, y = layer.self_attn, layer.input_layernorm(x)
            layer.keys.index_copy_(2, positions, rotate(split(attention.k_proj(y))))
            layer.values.index_copy_(2, positions, split(attention.v_proj(y)))
            query = rotate(split(attention.q_proj(y)))
            y = F.scaled_dot_product_attention(
                query, layer.keys, layer.values, visible, enable_gqa=True
            )
            x = x + attention.o_proj(y.transpose(1, 2).flatten(2))
            x = x + layer.mlp(layer.post_attention_layernorm(x))
        return self.head(self.norm(x[:, -1]))
