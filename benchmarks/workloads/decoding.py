"""Traces the prefill and decode steps of a Llama model, such as SmolLM2, for `mrt bench`.

Both take (tokens [1, T], positions [T]), write a 256-slot cache that is held in buffers, and
return the last token's logits. decode's cache is saved with 255 real tokens in it, and a call
rewrites slot 255, so every call does the same work. *.int8.ptl is after quantize_dynamic.
"""

import argparse
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoTokenizer

SLOTS, PROMPT = 256, 128


class Step(nn.Module):
    def __init__(self, llama: nn.Module) -> None:
        super().__init__()
        config, body = llama.config, llama.model
        self.embed, self.layers, self.norm = body.embed_tokens, body.layers, body.norm
        self.head, self.width = llama.lm_head, config.head_dim
        cos, sin = body.rotary_emb(torch.zeros(1), torch.arange(SLOTS)[None])
        self.register_buffer("cos", cos[0])
        self.register_buffer("sin", sin[0])
        for layer in self.layers:
            for name in ("keys", "values"):
                empty = torch.zeros(1, config.num_key_value_heads, SLOTS, self.width)
                layer.register_buffer(name, empty)

    def forward(self, tokens: Tensor, positions: Tensor) -> Tensor:
        cos, sin = self.cos[positions], self.sin[positions]
        visible = torch.arange(SLOTS) <= positions[:, None]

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


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="its folder, or its name on Hugging Face")
    parser.add_argument("output", type=Path, help="a folder")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.backends.quantized.engine = "qnnpack"
    out = options.output
    out.mkdir(parents=True, exist_ok=True)
    llama = AutoModelForCausalLM.from_pretrained(options.model, dtype=torch.float32).eval()
    text = " ".join(f"On day {day} the boat sailed north." for day in range(1, 40))
    ids = AutoTokenizer.from_pretrained(options.model)(text, return_tensors="pt").input_ids[
        :, :SLOTS
    ]
    reference = llama(ids).logits
    step, positions = Step(llama).eval(), torch.arange(SLOTS)
    step(ids[:, :-1], positions[:-1])
    small = torch.ao.quantization.quantize_dynamic(
        step, {nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
    )
    for name, span in {"decode": slice(SLOTS - 1, SLOTS), "prefill": slice(0, PROMPT)}.items():
        args = ids[:, span].clone(), positions[span].clone()
        want = reference[:, span.stop - 1].clone()
        torch.save(args, out / f"{name}_inputs.pt")
        torch.save(want, out / f"{name}_expected.pt")
        for suffix, model in {"ptl": step, "int8.ptl": small}.items():
            traced = torch.jit.trace(model, args, check_trace=False)
            traced._save_for_lite_interpreter(str(out / f"{name}.{suffix}"))
            got = model(*args)
            print(name, suffix, "off by", float((got - want).abs().max()), flush=True)


if __name__ == "__main__":
    main()
