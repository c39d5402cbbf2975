"""What was added to a page: a form's answers, stamps, typed text and comments."""

import ctypes
import sys
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from agent.reading.pdf.shapes import Style, Word

_BOXES = {raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON}
_BOX_STYLE = Style("", 10, is_bold=False, is_italic=False, is_fixed=False)
_DRAWN = {raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_STRIKEOUT}
_NO_COMMENT = {raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP}


class Annotations(NamedTuple):
    comments: list[str]
    boxes: list[Word]  # ticked or not, each as a character
    change_the_text: bool  # which pdfium gives only once they are flattened into the page


def read_annotations(page: pdfium.PdfPage) -> Annotations:
    comments, boxes, kinds = [], [], set()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        kinds.add(kind := raw.FPDFAnnot_GetSubtype(annotation := raw.FPDFPage_GetAnnot(page, index)))
        is_shown = not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN
        if is_shown and kind not in _NO_COMMENT:
            comments.append(_value(annotation, b"Contents"))
        elif is_shown and page.formenv and raw.FPDFAnnot_GetFormFieldType(page.formenv, annotation) in _BOXES:
            boxes.append(_box(annotation))
            raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)  # or its tick would be read too
        raw.FPDFPage_CloseAnnot(annotation)
    return Annotations(list(filter(None, comments)), boxes, bool(kinds & _DRAWN))


def _box(annotation: object) -> Word:
    is_ticked = _value(annotation, b"AS") not in ("", "Off")
    raw.FPDFAnnot_GetRect(annotation, box := raw.FS_RECTF())
    baseline = 0.3 * _BOX_STYLE.size - (box.top + box.bottom) / 2
    return Word("☒" if is_ticked else "☐", box.left, box.right, baseline, _BOX_STYLE, sys.maxsize, True)


def _value(annotation: object, key: bytes) -> str:
    length = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    text = (ctypes.c_ushort * (length // 2))()
    raw.FPDFAnnot_GetStringValue(annotation, key, text, length)
    return " ".join(bytes(text)[:-2].decode("utf-16-le", "replace").split())
