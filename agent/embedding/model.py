"""Turns texts into vectors. It runs in a child process: loading its libraries would stall the interface."""

import os
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

import numpy
from numpy.typing import NDArray

Vector = NDArray[numpy.float32]
_HEADING = 0.4
_LONGEST = 256  # tokens: as many as the model was trained on


@cache
def load(folder: Path) -> Callable[[str], Vector]:
    """A function from a text to a vector of length 1."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or ONNX Runtime reports its use to Microsoft
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    definition = Tokenizer.from_file(folder / "tokenizer.json")
    definition.padding, definition.truncation = None, Truncation(max_length=_LONGEST)
    tokenizer = definition.compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the other cores are for the interface, and for a local model
    weights = folder / "model_quantized.onnx"
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    def direction(text: str) -> Vector:
        # One at a time: a batch is no faster on one core, and its texts would affect each other's rounding.
        ids = numpy.array([tokenizer.encode(text.encode(errors="replace").decode()).ids], numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean: Vector = session.run(None, inputs)[0][0].mean(axis=0)
        return mean / numpy.linalg.norm(mean)

    return lru_cache(maxsize=64)(direction)  # neighbours share their heading


def embed(direction: Callable[[str], Vector], heading: str, text: str) -> bytes:
    """One signed byte a dimension. The heading also counts alone: it says what no sentence under it does."""
    vector = direction(f"{heading}: {text}") + _HEADING * direction(heading) if heading else direction(text)
    return bytes((vector * 127 / abs(vector).max()).round().astype(numpy.int8))
