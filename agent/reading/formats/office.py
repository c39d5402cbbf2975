"""What Word and Excel files share: XML parts that refer to each other, and fonts that draw other letters."""

import posixpath
from functools import cache
from typing import Any

from lxml import etree
from mammoth.docx.dingbats import dingbats

from agent.reading.formats.archive import Parts

PRIVATE = 0xF000  # added to the codes of a symbol font
_OFF = ("0", "false", "off", "none")


def parse(xml: bytes | None) -> Any:
    """A part that is absent has nothing in it."""
    return etree.fromstring(
        xml or b"<absent/>", etree.XMLParser(resolve_entities=False, remove_comments=True)
    )


def related(parts: Parts, name: str) -> dict[str, tuple[str, str]]:
    """The kind and the name of each part that this one refers to, by the id that it uses."""
    folder, file = posixpath.split(name)
    return {
        each.get("Id"): (
            each.get("Type", "").rpartition("/")[2],
            posixpath.normpath(posixpath.join("/", folder, each.get("Target", ""))).lstrip("/"),
        )
        for each in parse(parts.get(posixpath.join(folder, "_rels", f"{file}.rels")))
    }


def attribute(element: Any, name: str = "val") -> str:
    """In whichever namespace, since Strict files have their own."""
    pairs = () if element is None else element.items()
    return next((str(value) for key, value in pairs if key.rpartition("}")[2] == name), "")


def is_on(switch: Any) -> bool:
    return switch is not None and attribute(switch) not in _OFF


def drawn(text: str, font: str) -> str:
    """An m in the Symbol font is μ, and a ü in Wingdings is a tick."""
    return text.translate(_glyphs(font.casefold()))


@cache
def _glyphs(font: str) -> dict[int, int]:
    own = {code: glyph for (name, code), glyph in dingbats.items() if name.casefold() == font}
    # Symbol's private codes keep their look when they are pasted into text of another font.
    return own | {PRIVATE + code: glyph for code, glyph in (own or _glyphs("symbol")).items() if code < 256}
