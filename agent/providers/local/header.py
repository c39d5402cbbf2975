"""Reads the settings at the start of a GGUF file.

`gguf.GGUFReader` builds an array for every word of the vocabulary, which takes seconds. This skips them.
"""

import mmap
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agent.errors import SatchelError

_NUMBER_FORMATS = dict(enumerate("BbHhIif?")) | {10: "Q", 11: "q", 12: "d"}
_STRING, _ARRAY = 8, 9


@dataclass(frozen=True, slots=True)
class Header:
    window: int | None  # the context that the model was trained for
    tokenizer: str
    chat_template: str


def read_header(path: Path) -> Header:
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            settings = _settings(data)
    except OSError as error:
        raise SatchelError(f"Cannot read {path}: {error.strerror}.", "Name a .gguf file.") from error
    except (ValueError, KeyError, OverflowError, RecursionError, struct.error) as error:
        raise SatchelError(
            f"{path} is not a GGUF model, or is damaged.", "Delete it and download it again."
        ) from error
    return Header(
        window=settings.get(f"{settings.get('general.architecture')}.context_length"),
        tokenizer=settings.get("tokenizer.ggml.pre", ""),
        chat_template=settings.get("tokenizer.chat_template", ""),
    )


def _settings(data: mmap.mmap) -> dict[str, Any]:
    magic, _version, _tensors, count = _unpack(data, "4sIQQ")
    if magic != b"GGUF":
        raise ValueError(magic)
    return {_value(data, _STRING): _value(data, *_unpack(data, "I")) for _ in range(count)}


def _value(data: mmap.mmap, kind: int) -> Any:
    if kind == _STRING:
        return data.read(*_unpack(data, "Q")).decode(errors="replace")
    if kind != _ARRAY:
        return _unpack(data, _NUMBER_FORMATS[kind])[0]
    item_kind, length = _unpack(data, "IQ")
    if item_kind in _NUMBER_FORMATS:
        data.seek(data.tell() + length * struct.calcsize(_NUMBER_FORMATS[item_kind]))
    else:
        for _ in range(length):
            _value(data, item_kind)
    return None


def _unpack(data: mmap.mmap, fields: str) -> tuple[Any, ...]:
    return struct.unpack(f"<{fields}", data.read(struct.calcsize(f"<{fields}")))
