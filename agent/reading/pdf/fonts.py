"""The style and the angle of a character, from pdfium."""

import ctypes
import math
import re
from functools import lru_cache

from pypdfium2 import raw

from agent.reading.pdf.calls import get_font, get_matrix, size_of
from agent.reading.pdf.shapes import Style

_BOLD = re.compile(r"bold|black|heavy|demi|medi(?!um)|\.BI?\b|-Bd|^(CM|SF|EC)\w*BX|^CMB\d|TBI?$", re.I)
_ITALIC = re.compile(r"ital|obli|\.B?I\b|It$|^(CM|SF|EC)(BX)?(TI|SL|MI)", re.I)
_FIXED = re.compile(r"mono(?!type)|courier|consol|menlo|typewriter|^(CM|SF|EC)TT|NimbusMon|t1?xtt|zi4", re.I)
_SUBSET = re.compile(r"^[A-Z]{6}\+|\+\w\w$")
_FIXED_FLAG, _ITALIC_FLAG, _BOLD_FLAG = 1, 1 << 6, 1 << 18
_Name = ctypes.c_char * 128
_NAME_LENGTH = ctypes.c_ulong(ctypes.sizeof(_Name))
_ANGLE_STEP = 15  # degrees; coarse enough that a crooked scan's text is level


def setting_of(text_page: object, index: int) -> tuple[Style, int]:
    matrix, name, flags = raw.FS_MATRIX(), _Name(), ctypes.c_int()
    get_matrix(text_page, index, ctypes.byref(matrix))
    get_font(text_page, index, name, _NAME_LENGTH, ctypes.byref(flags))
    size = size_of(text_page, index)
    return _setting(name.value, flags.value, size, matrix.a, matrix.b, matrix.c, matrix.d)


@lru_cache(maxsize=1024)
def _setting(
    name: bytes, flags: int, size: float, a: float, b: float, c: float, d: float
) -> tuple[Style, int]:
    """The letters `a` to `d` are the matrix that scales and turns the font."""
    font = _SUBSET.sub("", name.decode(errors="replace"))
    style = Style(
        font,
        max(round(abs(size * (a * d - b * c)) / (math.hypot(a, b) or 1), 1), 1),
        is_bold=bool(flags & _BOLD_FLAG or _BOLD.search(font)),
        is_italic=bool(flags & _ITALIC_FLAG or _ITALIC.search(font)),
        is_fixed=bool(flags & _FIXED_FLAG or _FIXED.search(font)),
    )
    return style, round(math.degrees(math.atan2(b * size, a * size)) / _ANGLE_STEP) * _ANGLE_STEP % 360
