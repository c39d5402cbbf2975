"""Cuts Markdown into chunks that parse alone, so that a finished one is never parsed again.

The cuts depend on the text only, not on how it arrived: a stored reply has the chunks that it streamed as.
"""

import re
from dataclasses import dataclass

from agent.text.markdown import ends_in_formula
from tui.transcript.lines import BLANK, Line, seam
from tui.transcript.markdown import Pins, render_markdown

_LIMIT = 2_000  # characters; past it, a list, a fence or a paragraph is cut at the next fair place
_HARD_LIMIT = 3 * _LIMIT
_FENCE = re.compile(r"(\s*(?:[-+*] +|\d+[.)] +)?)(`{3,}(?=[^`]*$)|~{3,})(.*)")
_ITEM = re.compile(r"(?:[-+*]|\d{1,9}[.)])\s")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+$")


@dataclass(frozen=True, slots=True)
class Chunk:
    source: str
    spaced: bool = True  # False where it carries on from the chunk before
    pins: Pins = ()

    @property
    def estimate(self) -> int:
        return self.source.count("\n") + len(self.source) // 120

    def lines(self, width: int) -> list[Line]:
        lines = render_markdown(self.source, width, self.pins)
        if lines and not self.source.endswith("\n"):  # cut within a line
            lines[-1] = lines[-1]._replace(ending=" " if self.source.endswith(" ") else "")
        return [BLANK, *lines] if lines and self.spaced else lines


class Splitter:
    def __init__(self) -> None:
        self._finished: list[Chunk] = []
        self._open = ""  # the open chunk's whole lines
        self._pending = ""  # and the start of its next one
        self._spaced = True
        self._previous = ""
        self._in_list = False
        self._fence = ""  # the marks that opened the fence that we are in
        self._fence_indent = 0
        self._reopening = ""  # what the next chunk must start with, to carry on a fence or a table

    @property
    def chunks(self) -> list[Chunk]:
        rest = (self._open + self._pending).removesuffix("\n")
        return [*self._finished, Chunk(rest + "\n", self._spaced)] if rest.strip() else list(self._finished)

    def feed(self, text: str) -> None:
        text, start = self._pending + text, 0
        while True:
            if end := text.find("\n", start, start + _LIMIT) + 1:
                self._add(text[start:end])
            elif len(text) - start >= _LIMIT:
                end = seam(text, start, _LIMIT)
                self._add(text[start:end])
                self._cut(spaced=False)
            else:
                break
            start = end
        self._pending = text[start:]

    def _add(self, line: str) -> None:
        if self._fence:
            marks = line.strip()
            closes = marks.startswith(self._fence) and not marks.strip(self._fence[0])
            if closes and line.index(marks) < self._fence_indent + 4:
                line = line.lstrip() if self._open.startswith(self._reopening) else line
                self._fence = self._reopening = ""
            elif len(self._open) > _LIMIT:
                self._cut(spaced=False)
        elif line.strip():
            self._cut_before(line)
            if fence := _FENCE.match(line):
                self._fence, self._fence_indent = fence[2], len(fence[1])
                self._reopening = f"{fence[2]}{fence[3][:40]}\n"
            elif "|" in self._previous and _TABLE_RULE.match(line):
                self._reopening = self._previous + line
        else:
            self._reopening = ""
        if line.strip() or len(self._open) <= _HARD_LIMIT:
            self._open += line
        self._previous = line

    def _cut_before(self, line: str) -> None:
        after_blank, size = not self._previous.strip(), len(self._open)
        is_item, at_margin = bool(_ITEM.match(line)), not line[0].isspace()
        next_item = is_item and self._in_list
        if at_margin and (after_blank or is_item):
            self._in_list = is_item
        in_table = self._reopening or _TABLE_RULE.match(line)
        if size <= _HARD_LIMIT and ends_in_formula(self._open):
            return
        if size > _HARD_LIMIT or (size > _LIMIT and at_margin and not in_table):
            self._cut(spaced=(after_blank and not next_item) or bool(self._reopening))
        elif after_blank and at_margin and not next_item:
            self._cut(spaced=True)

    def _cut(self, *, spaced: bool) -> None:
        if self._open.strip():
            self._finished.append(Chunk(self._open, self._spaced))
            self._spaced = spaced
        self._open = self._reopening
