"""The four parts of a request as a stacked bar. Each has its own texture, so none depends on colour."""

import os
from itertools import accumulate, pairwise
from typing import NamedTuple

from textual.content import Content

from agent.history.request import Composition

_WIDE = 20


class Part(NamedTuple):
    name: str
    texture: str
    colour: str  # a theme's variable

    @property
    def style(self) -> str:
        """Its own colour shows through the texture, or a light one would look like a gap in the bar."""
        return "" if "NO_COLOR" in os.environ else f"${self.colour} on ${self.colour} 75%"


PARTS = (
    Part("Instructions", "█", "part-instructions"),
    Part("Schemas", "░", "part-schemas"),
    Part("History", "▓", "part-history"),
    Part("Tool results", "▒", "part-results"),
)


def stacked_bar(estimate: Composition, width: int) -> Content:
    """Exactly `width` cells. In a wide bar, a part that is there at all gets at least one."""
    sizes = estimate.parts
    edges = [0, *(round(so_far * width / (estimate.total or 1)) for so_far in accumulate(sizes))]
    cells = [end - start for start, end in pairwise(edges)]
    for at, size in enumerate(sizes):
        if size and not cells[at] and width >= _WIDE:
            cells[cells.index(max(cells))] -= 1
            cells[at] = 1
    return Content.assemble(*((part.texture * n, part.style) for part, n in zip(PARTS, cells, strict=True)))
