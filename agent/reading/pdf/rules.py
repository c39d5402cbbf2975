"""The rules among a page's edges."""

from agent.reading.pdf.shapes import Edge, Rule, turning

_TOUCHING = 2.5  # points


def rules_of(edges: list[Edge], angle: int) -> tuple[list[Rule], list[Rule]]:
    """The level ones and the upright ones, for text that is written at this angle."""
    cos, sin = turning(angle)
    level, upright = [], []
    for edge in edges:
        (x1, y1), (x2, y2) = ((x * cos + y * sin, x * sin - y * cos) for x, y in edge)
        if abs(y1 - y2) < 1 and abs(x1 - x2) > _TOUCHING:
            level.append(Rule(y1, min(x1, x2), max(x1, x2)))
        elif abs(x1 - x2) < 1 and abs(y1 - y2) > _TOUCHING:
            upright.append(Rule(x1, min(y1, y2), max(y1, y2)))
    return _merged(level), _merged(upright)


def _merged(pieces: list[Rule]) -> list[Rule]:
    """A rule may be drawn a cell at a time, or as a thin box."""
    bands: list[list[Rule]] = []
    for piece in sorted(pieces):
        if bands and piece.at - bands[-1][0].at < _TOUCHING:
            bands[-1].append(piece)
        else:
            bands.append([piece])
    rules: list[Rule] = []
    for band in bands:
        for index, piece in enumerate(sorted(band, key=lambda piece: piece.start)):
            if index and piece.start < rules[-1].end + _TOUCHING:
                rules[-1] = rules[-1]._replace(end=max(rules[-1].end, piece.end))
            else:
                rules.append(piece)
    return rules
