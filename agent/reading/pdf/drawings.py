"""What is drawn on a page besides its text, and which of its text cannot be seen."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise

import pypdfium2 as pdfium
from pypdfium2 import raw

from agent.reading.pdf.shapes import Box, Edge, Graphic

_MOST_OBJECTS = 20_000  # a map or a scatter plot may have millions
_MOST_SEGMENTS = 500
_SMALL = 30  # points. Few objects that are no longer than this are worth clipping
_UPRIGHT = pdfium.PdfMatrix()
_Object = ctypes.c_void_p


@dataclass(slots=True)
class Drawings:
    page: Box
    edges: list[Edge] = field(default_factory=list)
    graphics: list[Graphic] = field(default_factory=list)
    segments: int = 0
    pictured: float = 0  # the share of the page that images cover
    unseen: set[int] = field(default_factory=set)  # the addresses of text objects
    has_hidden_text: bool = False


def read_drawings(page: pdfium.PdfPage) -> Drawings:
    sheet = _on_page(_UPRIGHT, *page.get_bbox())
    found, inkless, has_inked_text = Drawings(sheet), [], False
    shapes = (raw.FPDFPage_GetObject(page.raw, index) for index in range(raw.FPDFPage_CountObjects(page)))
    for shape, kind, outer, frame in islice(_objects(shapes, _UPRIGHT, sheet), _MOST_OBJECTS):
        if kind != raw.FPDF_PAGEOBJ_TEXT:
            _add_graphic(found, shape, kind, outer, frame)
        elif outer is not _UPRIGHT and not _bounds(shape, outer).meets(_clipped(frame, shape, outer)):
            found.unseen.add(_address(shape))  # a figure may be cropped out of another page
        elif _is_inkless(shape):
            inkless.append((shape, _bounds(shape, outer)))
        else:
            has_inked_text = True
    # White text shows on a colour, and a scan's invisible text says what its picture does.
    for shape, box in inkless if has_inked_text else ():
        if not any(box.meets(graphic.box) for graphic in found.graphics):
            found.unseen.add(_address(shape))
            found.has_hidden_text |= box.width > _SMALL
    found.pictured /= sheet.width * sheet.height or 1
    return found


def _objects(
    shapes: Iterator[_Object], outer: pdfium.PdfMatrix, frame: Box
) -> Iterator[tuple[_Object, int, pdfium.PdfMatrix, Box]]:
    """Each with its kind, what takes its coordinates to the page's, and the box in which it can be seen."""
    for shape in shapes:
        if (kind := raw.FPDFPageObj_GetType(shape)) == raw.FPDF_PAGEOBJ_FORM:
            parts = (raw.FPDFFormObj_GetObject(shape, n) for n in range(raw.FPDFFormObj_CountObjects(shape)))
            yield from _objects(parts, _matrix(shape, outer), _clipped(frame, shape, outer))
        else:
            yield shape, kind, outer, frame


def _add_graphic(found: Drawings, shape: _Object, kind: int, outer: pdfium.PdfMatrix, frame: Box) -> None:
    if kind == raw.FPDF_PAGEOBJ_PATH and not _is_inked(shape):
        return
    box = _bounds(shape, outer)
    if max(box.width, box.height) > _SMALL:
        frame = _clipped(frame, shape, outer)
    if not box.meets(frame):
        return
    box, bends = box.within(frame), 0
    if kind == raw.FPDF_PAGEOBJ_IMAGE:
        found.pictured += box.width * box.height
    elif kind == raw.FPDF_PAGEOBJ_PATH:
        found.segments += (bends := raw.FPDFPath_CountSegments(shape))
        if bends <= _MOST_SEGMENTS:
            edges, bends = _edges(shape, _matrix(shape, outer))
            found.edges += edges
    found.graphics.append(Graphic(box, bends, is_image=kind == raw.FPDF_PAGEOBJ_IMAGE))


def _address(shape: _Object) -> int:
    return ctypes.cast(shape, ctypes.c_void_p).value or 0


def _matrix(shape: _Object, outer: pdfium.PdfMatrix) -> pdfium.PdfMatrix:
    raw.FPDFPageObj_GetMatrix(shape, own := raw.FS_MATRIX())
    return pdfium.PdfMatrix.from_raw(own).multiply(outer)


def _bounds(shape: _Object, outer: pdfium.PdfMatrix) -> Box:
    raw.FPDFPageObj_GetBounds(shape, *(sides := [ctypes.c_float() for _ in range(4)]))
    return _on_page(outer, *(side.value for side in sides))


def _on_page(outer: pdfium.PdfMatrix, left: float, bottom: float, right: float, top: float) -> Box:
    if outer is not _UPRIGHT:
        left, bottom, right, top = outer.on_rect(left, bottom, right, top)
    return Box(left, -top, right, -bottom)


def _clipped(frame: Box, shape: _Object, outer: pdfium.PdfMatrix) -> Box:
    clip = raw.FPDFPageObj_GetClipPath(shape)
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        if 0 < (count := raw.FPDFClipPath_CountPathSegments(clip, path)) <= _MOST_SEGMENTS:
            points = (_point(raw.FPDFClipPath_GetPathSegment(clip, path, index)) for index in range(count))
            xs, ys = zip(*points, strict=True)
            frame = frame.within(_on_page(outer, min(xs), min(ys), max(xs), max(ys)))
    return frame


def _point(segment: object) -> tuple[float, float]:
    raw.FPDFPathSegment_GetPoint(segment, x := ctypes.c_float(), y := ctypes.c_float())
    return x.value, y.value


def _is_filled_with_ink(shape: _Object) -> bool:
    red, green, blue, opacity = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(255)
    raw.FPDFPageObj_GetFillColor(shape, red, green, blue, opacity)
    return opacity.value > 0 and min(red.value, green.value, blue.value) < 255


def _is_inked(path: _Object) -> bool:
    """Word processors and browsers put white boxes behind text."""
    is_filled, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, is_filled, is_stroked)
    return bool(is_stroked.value or (is_filled.value and _is_filled_with_ink(path)))


def _is_inkless(text: _Object) -> bool:
    mode = raw.FPDFTextObj_GetTextRenderMode(text)
    return mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (
        mode == raw.FPDF_TEXTRENDERMODE_FILL and not _is_filled_with_ink(text)
    )


def _edges(path: _Object, matrix: pdfium.PdfMatrix) -> tuple[list[Edge], int]:
    """Its straight edges, and how many of its segments are curved or slanted."""
    segments = (raw.FPDFPath_GetPathSegment(path, n) for n in range(raw.FPDFPath_CountSegments(path)))
    points = [(matrix.on_point(*_point(each)), raw.FPDFPathSegment_GetType(each)) for each in segments]
    edges = [(start, end) for (start, _), (end, kind) in pairwise(points) if kind == raw.FPDF_SEGMENT_LINETO]
    curves = sum(kind == raw.FPDF_SEGMENT_BEZIERTO for _, kind in points) // 3
    return edges, curves + sum(x1 != x2 and y1 != y2 for (x1, y1), (x2, y2) in edges)
