"""Where a table's columns part."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from itertools import accumulate, pairwise

from agent.reading.pdf.lines import line_of
from agent.reading.pdf.shapes import Line, Sheet, Word, rows_of


def cells_by_row(lines: list[Line], sheet: Sheet) -> list[list[Line]]:
    """Where a cell is full, the next may be a mere space away. It still starts where its column does."""
    rows = [cut_into_cells(row, sheet) for row in rows_of(lines)]
    starts = Counter(round(cell.left, 1) for row in rows for cell in row[1:])
    walls = [x - 0.3 for x, count in starts.items() if count > 1]
    pairs = (pair for row in rows for pair in pairwise(_visible(row)) if _is_over_a_space(*pair))
    edges = Counter(edge for pair in pairs for edge in _edges(*pair))

    def is_apart(before: Word, word: Word) -> bool:
        lines_up = _is_over_a_space(before, word) and any(edges[each] > 2 for each in _edges(before, word))
        return lines_up or any(0 < word.left - x < 0.6 for x in walls)

    return [[part for cell in row for part in _cut(cell, is_apart)] for row in rows]


def _visible(row: list[Line]) -> list[Word]:
    return [word for cell in row for word in cell.words if not word.text.isspace()]


def _is_over_a_space(before: Word, word: Word) -> bool:
    """Figures that are set right may stand very near the next column."""
    follows_figure = before.text[-1] in "0123456789%)" and not word.style.is_fixed
    return follows_figure and word.left - before.right > 0.42 * word.style.size


def _edges(before: Word, word: Word) -> tuple[tuple[str, float], ...]:
    return ("end", round(before.right, 1)), ("start", round(word.left, 1))


def cut_into_cells(row: list[Line], sheet: Sheet) -> list[Line]:
    """Cells may stand closer than any two columns of prose, above all with a rule between them."""
    walls = [rule.at for rule in sheet.upright_rules if rule.start < row[0].y - 2 < rule.end]

    def is_apart(before: Word, word: Word) -> bool:
        space = (0.8 if word.style.is_fixed else 0.55) * max(word.style.size, before.style.size)
        return word.left - before.right > space or any(before.right - 0.5 < x < word.left for x in walls)

    return [cell for line in row for cell in _cut(line, is_apart)]


def cut_at_gaps(line: Line, wider_than: float) -> list[Line]:
    return _cut(line, lambda before, word: word.left - before.right > wider_than)


def _cut(line: Line, is_apart: Callable[[Word, Word], bool]) -> list[Line]:
    parts: list[list[Word]] = [[]]
    before = None
    for word in line.words:
        if not word.text.isspace():
            if before and word.left - before.right > 0.2 * line.size and is_apart(before, word):
                parts.append([])
            before = word
        parts[-1].append(word)
    return [line] if len(parts) == 1 else [line_of(part) for part in parts]


def gaps_between_columns(rows: list[list[Line]]) -> list[float]:
    """Each x that far more rows leave open than cross. Those that cross have a cell over several columns."""
    changes: Counter[float] = Counter()
    for cell in (cell for row in rows for cell in row):
        changes[cell.left] += 1
        changes[cell.right] -= 1
    edges = sorted(x for x in changes if changes[x])
    crossing = list(accumulate(changes[x] for x in edges))
    gaps = []
    for index in range(1, len(edges) - 2):
        if crossing[index - 1] > crossing[index] < crossing[index + 1]:
            x = (edges[index] + edges[index + 1]) / 2
            spanning = sum(row[0].left < x < row[-1].right for row in rows)
            if spanning >= 2.5 * _crossings(x, rows):
                gaps.append(x)
    return _without_false_gaps(gaps, rows)


def _crossings(x: float, rows: list[list[Line]]) -> int:
    """A heading over several columns counts once, however many lines it takes."""
    crossed = [index for index, row in enumerate(rows) if any(cell.left < x < cell.right for cell in row)]
    return 1 if crossed and crossed[-1] < min(4, len(rows) - 3) else len(crossed)


def _without_false_gaps(gaps: list[float], rows: list[list[Line]]) -> list[float]:
    """Two columns that rows seldom fill both of are one.

    Such are figures set right under a header set left, and the words of a loosely justified cell.
    """
    cells = [(number, cell) for number, row in enumerate(rows) for cell in row]
    filled: list[set[int]] = [set() for _ in range(len(gaps) + 1)]
    for number, cell in cells:
        if (column := bisect_right(gaps, cell.left)) == bisect_right(gaps, cell.right):
            filled[column].add(number)
    kept = list(gaps)
    for x in sorted(gaps, key=lambda x: min(cell.left for _, cell in cells if cell.left > x) - x):
        index = kept.index(x)
        before, after = filled[index : index + 2]
        crossing = _crossings(x, rows)
        # A cell that is set midway down its row shares a baseline with no other.
        is_staggered = not crossing and any(
            abs(rows[a][0].y - rows[b][0].y) < 0.8 * rows[a][0].size
            for a in before
            for b in after & {a - 1, a + 1}
        )
        if len(before & after) <= crossing and not is_staggered:
            filled[index : index + 2] = [before | after]
            del kept[index]
    return kept
