"""Holds long text as UTF-8.

One curly quote makes Python spend two bytes on every character of a string, and one emoji four. A long
conversation's results are most of the app's memory, and few of them are read at any one time.
"""

from functools import lru_cache
from typing import Any, TypeVar

_LONG = 500  # characters
_Class = TypeVar("_Class", bound=type)


class _Packed:
    __slots__ = ("characters", "utf8")

    def __init__(self, text: str) -> None:
        self.characters = len(text)
        # A copy, because `encode` shrinks a far larger block, and keeping that leaves a hole beside it.
        self.utf8 = bytearray(text.encode(errors="surrogatepass"))

    def __len__(self) -> int:
        return self.characters


@lru_cache(maxsize=8)
def unpacked(packed: _Packed) -> str:
    return packed.utf8.decode(errors="surrogatepass")


def packable(cls: _Class) -> _Class:
    """For a dataclass without slots: its `text` reads as a string, whether or not it is packed."""

    def read(holder: Any) -> str:
        text: str | _Packed = vars(holder)["text"]
        return unpacked(text) if isinstance(text, _Packed) else text

    setattr(cls, "text", property(read, lambda holder, text: vars(holder).update(text=text)))  # noqa: B010
    return cls


def pack(holder: Any) -> None:
    if len(text := holder.text) > _LONG and not text.isascii():
        vars(holder)["text"] = _Packed(text)


def held_text(holder: Any) -> Any:
    """Its text as it is held, perhaps packed: good for `len`, and as the `text` of a packable class."""
    return vars(holder)["text"]
