"""Rows of styled text, and how text is wrapped into them. Rows name roles, so they outlive a theme."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size

from tui.safe_text import printable


class Span(NamedTuple):
    text: str
    roles: str = ""  # separated by spaces; a later one wins
    action: Hashable = None  # what a click on it stands for
    copied: bool = True  # False for decoration


class Line(NamedTuple):
    spans: tuple[Span, ...] = ()
    ending: str = "\n"  # what a copy puts after it: where text was wrapped, the spaces that the break took

    @property
    def text(self) -> str:
        return "".join([span.text for span in self.spans])

    @property
    def width(self) -> int:
        return cell_len(self.text)


BLANK = Line()


def decoration(text: str, roles: str = "") -> Span:
    return Span(text, roles, copied=False)


def wrap(spans: Iterable[Span], width: int) -> list[Line]:
    """Rows of at most `width` cells. Untrusted text passes through here, and loses its control codes."""
    clean = [span._replace(text=printable(span.text).replace("\t", "    ")) for span in spans]
    text = "".join([span.text for span in clean])
    lines, index, offset = [], 0, 0
    for start, end, ending in _breaks(text, max(width, 2)):
        while index < len(clean) and offset + len(clean[index].text) <= start:
            offset += len(clean[index].text)
            index += 1
        lines.append(Line(between(clean, start - offset, end - offset, index), ending))
    return lines


def _breaks(text: str, width: int) -> Iterator[tuple[int, int, str]]:
    start = 0
    for paragraph in text.split("\n"):
        stop = start + len(paragraph)
        while (end := start + _fitting(text[start : min(stop, start + 2 * width + 16)], width)) < stop:
            space = text.rfind(" ", start, end + 1)
            # Scripts without spaces break anywhere, so a distant space is no better than the edge.
            if (
                space > start
                and text[start:space].strip()
                and (end - space < 20 or text[space:end].isascii())
            ):
                yield start, space, " "
                start = space + 1
            else:
                yield start, end, ""
                start = end
        yield start, stop, "\n"
        start = stop + 1


def _fitting(text: str, width: int) -> int:
    """How many of the first characters fit, without splitting a grapheme."""
    if text.isascii():
        return min(len(text), width)
    return len(text) if cell_len(text) <= width else max(1, len(chop_cells(text, width)[0]))


def between(spans: Sequence[Span], start: int, end: int, first: int = 0) -> tuple[Span, ...]:
    """The characters from `start` to `end`, counted from the span at index `first`."""
    kept, offset = [], 0
    for index in range(first, len(spans)):
        if offset >= end:
            break
        text, roles, action, copied = spans[index]
        if part := text[max(start - offset, 0) : end - offset]:
            kept.append(Span(part, roles, action, copied))
        offset += len(text)
    return tuple(kept)


def seam(text: str, start: int, limit: int) -> int:
    """Where to end a piece of a line that is too long to lay out at once: after a sentence, or a word."""
    for mark in (". ", "。", " "):
        if (found := text.rfind(mark, start + limit // 2, start + limit)) >= 0:
            return found + len(mark)
    return start + limit


def shortened(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, max(width - 1, 0)).rstrip() + "…"


def indented(lines: Iterable[Line], first: Span, rest: Span | None = None) -> list[Line]:
    """Puts `first` before the first row and `rest`, by default as many spaces, before the others."""
    rest = rest or Span(" " * cell_len(first.text), copied=first.copied)
    result, prefix = [], first
    for spans, ending in lines:
        result.append(Line((prefix, *spans), ending))
        prefix = rest if ending == "\n" else rest._replace(copied=False)
    return result


def under(spans: Iterable[Span], roles: str) -> tuple[Span, ...]:
    """Gives the spans more roles, which their own override."""
    return tuple([Span(text, f"{roles} {own}", action, copied) for text, own, action, copied in spans])


def banded(lines: Iterable[Line], width: int, role: str) -> list[Line]:
    """Rows on a background that runs the full width, starting one cell in."""
    return [
        Line(
            under((decoration(" "), *line.spans, decoration(" " * (width - 1 - line.width))), role),
            line.ending,
        )
        for line in lines
    ]
