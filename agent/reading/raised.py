"""Raised and lowered characters as plain text."""

import re

_NEEDS_NO_RAISING = re.compile(r"[\[(].*[\])]|st|nd|rd|th|[^\w]+")
_SIMPLE = re.compile(r"[-−+]?[\d.,–]*\w")


def shifted(written: str, before: str, is_raised: bool) -> str:
    """10^5 and $450^2 must not run together. H2O may."""
    text = " ".join(written.split())
    if not text or _NEEDS_NO_RAISING.fullmatch(text):
        return written
    if not is_raised and text.isdecimal() and before[-1:].isalpha():
        return text
    mark = "^" if is_raised else "_"
    space = " " if written[-1].isspace() else ""
    return f"{mark}{text}{space}" if _SIMPLE.fullmatch(text) else f"{mark}({text}){space}"
