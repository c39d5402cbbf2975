"""A model of SmolLM2's architecture with random weights, small enough to make in a test."""

import json

import numpy as np
from gguf.vocab import bytes_to_unicode

from agent.providers.local.convert import convert

CONFIG = {
    "architectures": ["LlamaForCausalLM"],
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "max_position_embeddings": 2048,
    "rms_norm_eps": 1e-5,
    "rope_theta": 100000,
    "vocab_size": 264,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
_SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
TOKENIZER = {
    "added_tokens": [{"id": n, "content": word, "special": True} for n, word in enumerate(_SPECIAL)],
    "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
    "model": {
        "vocab": {word: n for n, word in enumerate([*_SPECIAL, *bytes_to_unicode().values(), "ab"])},
        "merges": [["a", "b"]],
    },
}
_SHAPES = {
    "embed_tokens": (264, 64),
    "norm": (64,),
    "layers.0.input_layernorm": (64,),
    "layers.0.post_attention_layernorm": (64,),
    "layers.0.self_attn.q_proj": (64, 64),
    "layers.0.self_attn.k_proj": (32, 64),
    "layers.0.self_attn.v_proj": (32, 64),
    "layers.0.self_attn.o_proj": (64, 64),
    "layers.0.mlp.gate_proj": (96, 64),
    "layers.0.mlp.up_proj": (96, 64),
    "layers.0.mlp.down_proj": (64, 96),
}
_random = np.random.default_rng(0)
TENSORS = {name: _random.uniform(-1, 1, shape).astype("<f4") for name, shape in _SHAPES.items()}
_ENCODINGS = {
    "F32": lambda tensor: tensor,
    "F16": lambda tensor: tensor.astype("<f2"),
    "BF16": lambda tensor: (tensor.view("<u4") >> 16).astype("<u2"),
}


def repository(dtype="BF16", **config):
    index, body = {"__metadata__": {"format": "pt"}}, b""
    for name, tensor in TENSORS.items():
        data = _ENCODINGS[dtype](tensor).tobytes()
        offsets = [len(body), len(body) + len(data)]
        index[f"model.{name}.weight"] = {"dtype": dtype, "shape": tensor.shape, "data_offsets": offsets}
        body += data
    head = json.dumps(index).encode()
    return {
        "config.json": json.dumps(CONFIG | config).encode(),
        "tokenizer.json": json.dumps(TOKENIZER).encode(),
        "model.safetensors": len(head).to_bytes(8, "little") + head + body,
    }


def write_repository(folder, **options):
    for name, content in repository(**options).items():
        (folder / name).write_bytes(content)


def write_gguf(folder, **options):
    write_repository(folder, **options)
    target = folder / "tiny modèle.gguf"
    list(convert(folder, target))
    return target
