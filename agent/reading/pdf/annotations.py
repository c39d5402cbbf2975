"""What was added to a page: a form's answers, stamps, typed text and comments."""

import ctypes
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

_DRAWN = {raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_STRIKEOUT}
_NO_COMMENT = {raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP}


class Annotations(NamedTuple):
    comments: list[str]
    change_the_text: bool  # which pdfium gives only once they are flattened into the page


def read_annotations(page: pdfium.PdfPage) -> Annotations:
    comments, kinds = [], set()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        kinds.add(kind := raw.FPDFAnnot_GetSubtype(annotation := raw.FPDFPage_GetAnnot(page, index)))
        if kind not in _NO_COMMENT and not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            comments.append(_contents(annotation))
        raw.FPDFPage_CloseAnnot(annotation)
    return Annotations(list(filter(None, comments)), bool(kinds & _DRAWN))


def _contents(annotation: object) -> str:
    length = raw.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0)
    text = (ctypes.c_ushort * (length // 2))()
    raw.FPDFAnnot_GetStringValue(annotation, b"Contents", text, length)
    return " ".join(bytes(text)[:-2].decode("utf-16-le", "replace").split())
