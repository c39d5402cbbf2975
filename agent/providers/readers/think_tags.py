"""Separates the `<think>` passage that some local models write before their answer."""

from collections.abc import Iterator
from typing import Literal

_TAGS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
}


def without_unopened_thought(text: str) -> str:
    """Some templates write the opening tag into the prompt, so that only the closing one is streamed."""
    thought, closed, answer = text.partition("\n</think>\n")
    return answer.lstrip() if closed and "<think>" not in thought and "```" not in thought else text


class ThinkTags:
    """Only a tag at the very start counts, so an answer may mention one. A tag can span chunks."""

    def __init__(self) -> None:
        self._place: Literal["start", "thought", "gap", "answer"] = "start"
        self._held = ""
        self._close = ""

    def split(self, chunk: str, *, is_last: bool = False) -> Iterator[tuple[bool, str]]:
        """Pieces of text, each with whether it is thought."""
        text, self._held = self._held + chunk, ""
        if self._place == "start":
            opening = text.lstrip()
            if tag := next(filter(opening.startswith, _TAGS), None):
                self._place, self._close, text = "thought", _TAGS[tag], opening.removeprefix(tag)
            elif not is_last and any(tag.startswith(opening) for tag in _TAGS):
                self._held = text
                return
            else:
                self._place = "answer"
        if self._place == "thought":
            thought, closed, text = text.partition(self._close)
            if closed:
                self._place = "gap"
            elif (
                not is_last
                and (at := thought.rfind(self._close[0])) >= 0
                and self._close.startswith(thought[at:])
            ):
                thought, self._held = thought[:at], thought[at:]
            if thought:
                yield True, thought
        if self._place == "gap" and (text := text.lstrip()):
            self._place = "answer"
        if text:
            yield False, text
