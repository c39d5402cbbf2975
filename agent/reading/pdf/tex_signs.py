"""The signs in TeX's fonts for mathematics that older PDFs leave unnamed, by their codes."""

from functools import lru_cache

_SIGNS = {
    ("CMEX", "LMMATHEXTENSION"): {
        "∑": b"PX", "∏": b"QY", "∫": b"RZ", "√": b"pqrs", "|": b"\x0c", "‖": b"\x0d",
        "(": b"\x00\x10\x12", ")": b"\x01\x11\x13!",
        "[": b'\x02\x14h"', "]": b"\x03\x15i#", "{": b"\x08\x1an(", "}": b"\x09\x1bo)",
    },
    ("CMSY", "LMMATHSYMBOLS"): {
        "∓": b"\x07", "⊙": b"\x0c", "≪": b"\x1c", "≫": b"\x1d", "≃": b"'", "′": b"0", "\u0338": b"6",
        "⊤": b">", "⟨": b"h", "⟩": b"i", "‖": b"k", "↦": b"7",
    },
    ("CMMI", "LMMATHITALIC"): {"ε": b"\x0f", "⋆": b"?", "ℓ": b"`"},
    ("MSBM",): {"ℂ": b"C", "ℕ": b"N", "ℚ": b"Q", "ℝ": b"R", "ℤ": b"Z", "E": b"E", "P": b"P"},
}  # fmt: skip


def tex_sign(font: str, code: int) -> str:
    signs = next((signs for names, signs in _SIGNS.items() if font.upper().startswith(names)), {})
    return next((sign for sign, codes in signs.items() if code < 256 and code in codes), "")


@lru_cache(maxsize=256)
def hangs(font: str) -> bool:
    """The large signs are placed by their tops, where other glyphs are placed by their feet."""
    return font.upper().startswith(("CMEX", "LMMATHEXTENSION"))
