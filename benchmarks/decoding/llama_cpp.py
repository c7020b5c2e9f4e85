"""llama.cpp, with kernels that were built for this CPU."""

import json
import os
import subprocess
from pathlib import Path
from typing import ClassVar

import gguf
from safetensors.torch import load_file

from benchmarks.decoding.contest import PROMPT, SLOTS, TOKENS, Times


def write_gguf(model: Path, path: Path) -> None:
    config = json.loads((model / "config.json").read_text())
    heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_name("SmolLM2")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(kv_heads)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokenizer = json.loads((model / "tokenizer.json").read_text())
    vocab, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocab, key=vocab.get))
    kinds = gguf.TokenType
    writer.add_token_types(
        [kinds.CONTROL if i in special else kinds.NORMAL for i in range(len(vocab))]
    )
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weight in load_file(model / "model.safetensors").items():
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring channels, transformers the two halves of a head.
            count = heads if "q_proj" in name else kv_heads
            weight = weight.unflatten(0, (count, 2, -1)).transpose(1, 2).flatten(0, 2)
        values = weight.half() if weight.dim() == 2 else weight.float()
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), values.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


class LlamaCpp:
    name = "llama.cpp"
    KINDS: ClassVar = {"float16": "F16", "int8": "Q8_0", "int4": "Q4_0"}

    def __init__(self, root: Path, model: Path, folder: Path, width: str) -> None:
        self.width, self.file, self._root = width, folder / f"{width}.gguf", root
        halves = folder / "float16.gguf"
        if not halves.exists():
            write_gguf(model, halves)
        if not self.file.exists():
            self._run("llama-quantize", halves, self.file, self.KINDS[width])

    def _run(self, program: str, *arguments: object) -> str:
        kernels = [self._root / f"native/bin/libggml-{part}.so" for part in ("base", "cpu")]
        return subprocess.run(
            [self._root / "bin" / program, *map(str, arguments)],
            env=os.environ | {"LD_PRELOAD": " ".join(map(str, kernels))},
            check=True,
            capture_output=True,
            text=True,
        ).stdout

    def time(self, threads: int) -> Times:
        def milliseconds(*flags: object) -> float:
            common = ("-m", self.file, "-t", threads, "-dev", "none", "-r", 3, "-o", "json")
            return (
                sorted(json.loads(self._run("llama-bench", *common, *flags))[0]["samples_ns"])[1]
                / 1e6
            )

        return Times(
            milliseconds("-p", 0, "-n", TOKENS, "-d", SLOTS - TOKENS) / TOKENS,
            milliseconds("-p", PROMPT, "-n", 0),
        )
