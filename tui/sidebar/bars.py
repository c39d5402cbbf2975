"""The four parts of a request as a stacked bar. Each has its own texture, so none depends on colour."""

from dataclasses import astuple
from typing import NamedTuple

from textual.content import Content

from agent.request import Composition


class Part(NamedTuple):
    name: str
    texture: str
    style: str


PARTS = (
    Part("Instructions", "█", "$part-instructions"),
    Part("Schemas", "░", "$part-schemas"),
    Part("History", "▓", "$part-history"),
    Part("Tool results", "▒", "$part-results"),
)


def stacked_bar(estimate: Composition, width: int) -> Content:
    """Exactly `width` cells. A part that is there at all gets one, if there are enough to go round."""
    sizes = astuple(estimate)
    least = 1 if width >= 2 * len(PARTS) else 0
    cells = [max(size * width // estimate.total, least) if size else 0 for size in sizes]
    if any(sizes):
        cells[sizes.index(max(sizes))] += width - sum(cells)
    return Content.assemble(*((part.texture * n, part.style) for part, n in zip(PARTS, cells, strict=True)))
