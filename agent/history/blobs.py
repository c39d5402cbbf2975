"""Bytes that a log keeps beside its entries, such as a fetched PDF or an image."""

from dataclasses import dataclass
from typing import Self

from agent.history.sources import content_hash


@dataclass(unsafe_hash=True)
class Blob:
    """An entry stores only the hash. The store keeps the bytes, once, for as long as something names them."""

    hash: str

    def __post_init__(self) -> None:
        self.unstored: bytes | None = None  # held only until the entry is stored

    @classmethod
    def of(cls, data: bytes) -> Self:
        blob = cls(content_hash(data))
        blob.unstored = data
        return blob


@dataclass(frozen=True, slots=True)
class Image:
    """Exactly as it is sent."""

    blob: Blob
    media_type: str
    width: int
    height: int
    size: int  # bytes
    page: int = 0  # of a PDF; none for a picture
