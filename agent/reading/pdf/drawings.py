"""What is drawn on a page besides its text: rules, shaded areas and pictures."""

import ctypes
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from agent.reading.pdf.glyphs import turning
from agent.reading.pdf.shapes import Rule

_Point = tuple[float, float]
_Edge = tuple[_Point, _Point]
_MOST_OBJECTS = 20_000  # a map or a scatter plot may have millions
_MOST_SEGMENTS = 500
_TOUCHING = 2.5  # points


class Drawings(NamedTuple):
    edges: list[_Edge]
    segments: int
    pictured: float  # the share of the page that images cover


def read_drawings(page: pdfium.PdfPage) -> Drawings:
    edges: list[_Edge] = []
    area, segments = 0.0, 0
    shapes = (raw.FPDFPage_GetObject(page.raw, index) for index in range(raw.FPDFPage_CountObjects(page)))
    for shape, matrix in islice(_drawings(shapes, pdfium.PdfMatrix()), _MOST_OBJECTS):
        if raw.FPDFPageObj_GetType(shape) == raw.FPDF_PAGEOBJ_IMAGE:
            area += abs(matrix.a * matrix.d - matrix.b * matrix.c)
        elif _is_inked(shape):
            segments += (count := raw.FPDFPath_CountSegments(shape))
            edges += _edges(shape, matrix) if count <= _MOST_SEGMENTS else ()
    return Drawings(edges, segments, area / (page.get_width() * page.get_height() or 1))


def _drawings(shapes: Iterator[object], outer: pdfium.PdfMatrix) -> Iterator[tuple[object, pdfium.PdfMatrix]]:
    """Paths and images, with what takes their coordinates to the page's."""
    for shape in shapes:
        kind = raw.FPDFPageObj_GetType(shape)
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM):
            raw.FPDFPageObj_GetMatrix(shape, own := raw.FS_MATRIX())
            matrix = pdfium.PdfMatrix.from_raw(own).multiply(outer)
            if kind == raw.FPDF_PAGEOBJ_FORM:
                parts = range(raw.FPDFFormObj_CountObjects(shape))
                yield from _drawings((raw.FPDFFormObj_GetObject(shape, each) for each in parts), matrix)
            else:
                yield shape, matrix


def _is_inked(path: object) -> bool:
    """Word processors and browsers put white boxes behind text."""
    is_filled, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, is_filled, is_stroked)
    raw.FPDFPageObj_GetFillColor(path, *(colour := [ctypes.c_uint() for _ in "rgba"]))
    return bool(is_stroked.value or (is_filled.value and min(part.value for part in colour[:3]) < 255))


def _edges(path: object, matrix: pdfium.PdfMatrix) -> Iterator[_Edge]:
    x, y = ctypes.c_float(), ctypes.c_float()
    points = []
    for index in range(raw.FPDFPath_CountSegments(path)):
        raw.FPDFPathSegment_GetPoint(segment := raw.FPDFPath_GetPathSegment(path, index), x, y)
        points.append((matrix.on_point(x.value, y.value), raw.FPDFPathSegment_GetType(segment)))
    return ((start, end) for (start, _), (end, kind) in pairwise(points) if kind == raw.FPDF_SEGMENT_LINETO)


def rules_of(edges: list[_Edge], angle: int) -> tuple[list[Rule], list[Rule]]:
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
