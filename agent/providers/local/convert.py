"""Turns a safetensors model of SmolLM2's architecture into a quantised GGUF file."""

import json
from collections.abc import Generator
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

from agent.history.messages import Json

CONFIG, TOKENIZER, TENSORS = "config.json", "tokenizer.json", "model.safetensors"

_Type = gguf.GGMLQuantizationType
_QUANTISATION = _Type.Q4_0  # little over half the size of Q8_0, and faster on a CPU
_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_ROWS_AT_ONCE = 1024
_UNSUPPORTED_OPTIONS = (
    "rope_scaling",
    "attention_bias",
    "mlp_bias",
    "rope_interleaved",
    "quantization_config",
)


def is_convertible(folder: Path) -> bool:
    """Judges by the two small files, so that the large one need not be downloaded."""
    config, tokenizer = _read_json(folder / CONFIG), _read_json(folder / TOKENIZER)
    splitters = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    return (
        config.get("architectures") == ["LlamaForCausalLM"]
        and "rope_theta" in config
        and not any(config.get(option) for option in _UNSUPPORTED_OPTIONS)
        and config.get("head_dim") in (None, config["hidden_size"] // config["num_attention_heads"])
        and [splitter["type"] for splitter in splitters] == ["Digits", "ByteLevel"]
    )


def convert(folder: Path, target: Path) -> Generator[tuple[int, int], None, None]:
    """Yields the bytes read and their total after each short step. `target` appears only when it is whole."""
    config = _read_json(folder / CONFIG)
    tensors = _read_tensors(folder / TENSORS, config["num_hidden_layers"])
    done, total = 0, sum(tensor.nbytes for tensor in tensors.values())
    partial = target.with_name(f"{target.name}.part")
    writer = gguf.GGUFWriter(partial, "llama")
    try:
        _describe_network(writer, config)
        _describe_tokenizer(writer, config, _read_json(folder / TOKENIZER))
        for name, tensor in tensors.items():
            kind = _output_type(name, tensor)
            block_length, block_bytes = gguf.GGML_QUANT_SIZES[kind]
            size = tensor.size // block_length * block_bytes
            writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for name, tensor in tensors.items():
            rows, pieces = _in_rotary_order(name, tensor, config), []
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                piece = rows[start : start + _ROWS_AT_ONCE]
                pieces.append(gguf.quantize(_as_float32(piece), _output_type(name, tensor)))
                done += piece.nbytes
                yield done, total
            writer.write_tensor_data(np.concatenate(pieces))
        writer.close()
        partial.replace(target)
    finally:
        try:
            writer.close()
        finally:
            partial.unlink(missing_ok=True)


def _read_json(path: Path) -> Json:
    return dict(json.loads(path.read_bytes()))


def _read_tensors(path: Path, layers: int) -> dict[str, NDArray[np.generic]]:
    """Views of the file, under llama.cpp's names. It holds a length, a JSON index, then the numbers."""
    data = np.memmap(path, np.uint8, "r")
    body = 8 + int.from_bytes(data[:8].tobytes(), "little")
    if body > len(data):
        raise ValueError("not a safetensors file")
    index = json.loads(data[8:body].tobytes())
    index.pop("__metadata__", None)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    tensors = {}
    for name, entry in index.items():
        start, end = entry["data_offsets"]
        numbers = np.asarray(data[body + start : body + end]).view(_STORED_AS[entry["dtype"]])
        tensors[f"{names[name.removesuffix('.weight')]}.weight"] = numbers.reshape(entry["shape"])
    return tensors


def _output_type(name: str, tensor: NDArray[np.generic]) -> gguf.GGMLQuantizationType:
    if tensor.ndim == 1:
        return _Type.F32
    # The vocabulary's matrix scores every output token, so rounding costs most there.
    return _Type.Q8_0 if name in ("token_embd.weight", "output.weight") else _QUANTISATION


def _as_float32(numbers: NDArray[np.generic]) -> NDArray[np.float32]:
    if numbers.dtype == np.uint16:  # numpy has no bfloat16, which is the upper half of a float32
        return (numbers.astype(np.uint32) << 16).view(np.float32)
    return numbers.astype(np.float32)


def _in_rotary_order(name: str, tensor: NDArray[np.generic], config: Json) -> NDArray[np.generic]:
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbouring rows."""
    if not name.endswith(("attn_q.weight", "attn_k.weight")):
        return tensor
    head_size = config["hidden_size"] // config["num_attention_heads"]
    within_head = np.arange(head_size).reshape(2, -1).T.ravel()
    head_starts = np.arange(0, len(tensor), head_size)
    return tensor[np.add.outer(head_starts, within_head).ravel()]


def _describe_network(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _describe_tokenizer(writer: gguf.GGUFWriter, config: Json, tokenizer: Json) -> None:
    added = tokenizer["added_tokens"]
    words = {number: word for word, number in tokenizer["model"]["vocab"].items()}
    words |= {token["id"]: token["content"] for token in added}
    kinds = dict.fromkeys(words, gguf.TokenType.NORMAL)
    kinds |= {t["id"]: gguf.TokenType.CONTROL if t["special"] else gguf.TokenType.USER_DEFINED for t in added}
    numbers = range(config["vocab_size"])
    merges = tokenizer["model"]["merges"]  # "a b" in older files, ["a", "b"] in newer ones
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([words.get(number, f"<unused{number}>") for number in numbers])
    writer.add_token_types([kinds.get(number, gguf.TokenType.UNUSED) for number in numbers])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
