"""The functions of pdfium that are called for every character or word.

ctypes takes twice as long to check a call's arguments as to make it. These go unchecked, so give them only
integers and ctypes' own pointers. They are too short for it to pay to let go of the interpreter's lock.
"""

import ctypes
from collections.abc import Callable
from typing import Any

from pypdfium2 import raw


def _unchecked(function: Any, returns: Any = ctypes.c_uint) -> Callable[..., Any]:
    return ctypes.cast(function, ctypes.PYFUNCTYPE(returns))


code_at = _unchecked(raw.FPDFText_GetUnicode)
is_unnamed = _unchecked(raw.FPDFText_HasUnicodeMapError)
is_generated = _unchecked(raw.FPDFText_IsGenerated)
owner_of = _unchecked(raw.FPDFText_GetTextObject, ctypes.c_void_p)
get_origin = _unchecked(raw.FPDFText_GetCharOrigin)
get_box = _unchecked(raw.FPDFText_GetLooseCharBox)
get_matrix = _unchecked(raw.FPDFText_GetMatrix)
get_font = _unchecked(raw.FPDFText_GetFontInfo)
size_of = _unchecked(raw.FPDFText_GetFontSize, ctypes.c_double)
