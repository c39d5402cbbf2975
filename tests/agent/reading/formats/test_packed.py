import struct

import pytest

from agent.errors import ToolError
from agent.reading.extract import extract
from agent.reading.formats import archive
from tests.fakes.packed import epub, excel, run, word, zipped

FILES = {
    "a.docx": ("Word", lambda: word(f"<w:p>{run('Weirs')}</w:p>")),
    "a.xlsx": ("Excel", lambda: excel([["Weirs"]])),
    "a.epub": ("EPUB", lambda: epub({"a": "Weirs"})),
}
MAIN_PARTS = {"Word": "word/document.xml", "Excel": "xl/workbook.xml", "EPUB": "META-INF/container.xml"}


@pytest.mark.parametrize("name", FILES)
def test_what_is_inside_outranks_the_name(name):
    assert "Weirs" in extract(FILES[name][1](), name="download.pdf", content_type="text/html").text


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", ["cut short", "not XML", "noise", "text"])
def test_a_damaged_file_is_refused_by_its_kind(name, damage):
    kind, make = FILES[name]
    data = {
        "cut short": make()[:-40],
        "not XML": zipped({MAIN_PARTS[kind]: "<a"}),
        "noise": bytes(range(256)),
        "text": b"Not found",
    }[damage]
    with pytest.raises(ToolError, match=f"damaged.* {kind} file"):
        extract(data, name=name)


def claiming(size, kind):
    """A file whose list of contents gives that size for a part of one megabyte."""
    data = bytearray(zipped({MAIN_PARTS[kind]: b" " * 10**6}))
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, size)
    return bytes(data)


@pytest.mark.parametrize("kind", MAIN_PARTS)
def test_a_zip_bomb_is_refused_before_it_is_unpacked(kind):
    with pytest.raises(ToolError, match=f"This {kind} file unpacks to 4,000 MB. The limit is 50 MB"):
        extract(claiming(4 * 10**9, kind))


def test_a_small_file_of_countless_tags_is_refused_before_it_is_parsed():
    with pytest.raises(ToolError, match=r"This Word file has 2,000,\d+ XML tags"):
        extract(word("<w:p/>" * 2_000_000))


def test_a_part_that_understates_its_size_is_not_unpacked():
    with pytest.raises(ToolError, match="damaged"):
        extract(claiming(10, "Word"))


def test_pictures_count_for_nothing(monkeypatch):
    monkeypatch.setattr(archive, "_MOST_BYTES", 2000)
    assert extract(epub({"a": "Weirs"}, others={"cover.jpg": bytes(3000)})).text == "Weirs"


def test_an_old_or_locked_office_file_names_the_remedy():
    with pytest.raises(ToolError, match=r"Save it as \.docx or \.xlsx, without a password"):
        extract(b"\xd0\xcf\x11\xe0" + bytes(100), name="a.xlsx")
