"""Separates the `<think>` passage that some local models write before their answer."""

from collections.abc import Iterator
from typing import Literal

_OPEN, _CLOSE = "<think>", "</think>"


class ThinkTags:
    """Only a tag at the very start counts, so an answer may mention one. A tag can span chunks."""

    def __init__(self) -> None:
        self._place: Literal["start", "thought", "gap", "answer"] = "start"
        self._held = ""

    def split(self, chunk: str, *, is_last: bool = False) -> Iterator[tuple[bool, str]]:
        """Pieces of text, each with whether it is thought."""
        text, self._held = self._held + chunk, ""
        if self._place == "start":
            opening = text.lstrip()
            if opening.startswith(_OPEN):
                self._place, text = "thought", opening.removeprefix(_OPEN)
            elif _OPEN.startswith(opening) and not is_last:
                self._held = text
                return
            else:
                self._place = "answer"
        if self._place == "thought":
            thought, closed, text = text.partition(_CLOSE)
            if closed:
                self._place = "gap"
            elif not is_last and (at := thought.rfind("<")) >= 0 and _CLOSE.startswith(thought[at:]):
                thought, self._held = thought[:at], thought[at:]
            if thought:
                yield True, thought
        if self._place == "gap" and (text := text.lstrip()):
            self._place = "answer"
        if text:
            yield False, text
