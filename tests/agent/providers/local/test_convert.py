import gguf
import numpy as np
import pytest

from agent.providers.local.convert import convert, is_convertible
from agent.providers.local.header import Header, read_header
from tests.agent.providers.local.tiny_model import TENSORS, write_gguf, write_repository

ROUNDING = 0.14  # a little over one step of a four-bit scale from -1 to 1


def tensors_of(path):
    return {t.name: gguf.dequantize(t.data, t.tensor_type) for t in gguf.GGUFReader(path).tensors}


@pytest.mark.parametrize("dtype", ["BF16", "F16", "F32"])
def test_weights_survive_within_rounding(tmp_path, dtype):
    tensors = tensors_of(write_gguf(tmp_path, dtype=dtype))
    assert len(tensors) == len(TENSORS)
    assert np.allclose(tensors["output_norm.weight"], TENSORS["norm"], atol=0.005)
    assert np.allclose(tensors["token_embd.weight"], TENSORS["embed_tokens"], atol=0.01)
    assert np.allclose(tensors["blk.0.ffn_down.weight"], TENSORS["layers.0.mlp.down_proj"], atol=ROUNDING)


@pytest.mark.parametrize(("part", "head_start"), [("q", 0), ("q", 32), ("k", 0)])
def test_the_halves_of_each_rotary_head_are_interleaved(tiny_gguf, part, head_start):
    head = slice(head_start, head_start + 32)
    converted = tensors_of(tiny_gguf)[f"blk.0.attn_{part}.weight"][head]
    original = TENSORS[f"layers.0.self_attn.{part}_proj"][head]
    assert np.allclose(converted[0::2], original[:16], atol=ROUNDING)
    assert np.allclose(converted[1::2], original[16:], atol=ROUNDING)


def test_the_header_gives_the_window_and_the_tokenizer(tiny_gguf):
    assert read_header(tiny_gguf) == Header(window=2048, tokenizer="smollm", chat_template="")


def test_a_conversion_that_is_stopped_leaves_nothing(tmp_path):
    write_repository(tmp_path)
    before = set(tmp_path.iterdir())
    steps = convert(tmp_path, tmp_path / "model.gguf")
    next(steps)
    assert not (tmp_path / "model.gguf").exists()
    steps.close()
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(
    "change",
    [{"architectures": ["Qwen3ForCausalLM"]}, {"rope_scaling": {"factor": 8}}, {"head_dim": 128}],
)
def test_other_architectures_are_not_convertible(tmp_path, change):
    write_repository(tmp_path, **change)
    assert not is_convertible(tmp_path)


def test_a_llama_with_another_tokenizer_is_not_convertible(tmp_path):
    write_repository(tmp_path)
    (tmp_path / "tokenizer.json").write_text('{"pre_tokenizer": null}')
    assert not is_convertible(tmp_path)
