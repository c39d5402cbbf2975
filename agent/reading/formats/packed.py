"""Word, Excel and EPUB files are all zip archives. What is inside tells them apart."""

import io
import zipfile
from collections.abc import Iterable

from agent.errors import ToolError
from agent.reading.document import Document
from agent.reading.formats.archive import Parts, unpack
from agent.reading.kinds import READABLE, Kind
from agent.reading.table import Sheets

_MARKS = {"word/document": Kind.WORD, "xl/workbook.xml": Kind.EXCEL, "META-INF/container.xml": Kind.EPUB}
_MOST_TAGS = {Kind.WORD: 1_500_000, Kind.EPUB: 1_500_000, Kind.EXCEL: 6_000_000}


def read_packed(data: bytes, announced: Kind | None) -> Document | Sheets:
    kind = announced if announced in _MARKS.values() else None
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            kind = _kind_inside(archive.namelist()) or kind
            if kind is None:
                raise ToolError(f"It is binary data (a zip archive), not {READABLE}.")
            return _read(unpack(archive, f"{kind} file", _MOST_TAGS[kind]), kind)
    except ToolError:
        raise
    except Exception as error:  # zipfile and the parsers raise whatever the damage leads them to
        raise ToolError(f"It is a damaged or incomplete {kind or 'zip'} file.") from error


def _kind_inside(names: Iterable[str]) -> Kind | None:
    return next((kind for name in names for mark, kind in _MARKS.items() if name.startswith(mark)), None)


def _read(parts: Parts, kind: Kind) -> Document | Sheets:
    match kind:
        case Kind.WORD:
            from agent.reading.formats.word.document import read_word

            return read_word(parts)
        case Kind.EXCEL:
            from agent.reading.formats.excel.workbook import read_workbook

            return read_workbook(parts)
        case _:
            from agent.reading.formats.epub import read_epub

            return read_epub(parts)
